"""Downloading a release's host graph. An interrupted download goes on where it stopped."""

import re
import threading
from concurrent.futures import CancelledError
from pathlib import Path, PurePosixPath

import requests

from topiccrawl.backlinks.hostgraph.files import listed_parts
from topiccrawl.console import say
from topiccrawl.errors import UserError

RELEASE = re.compile(r"cc-main-[a-z0-9-]+")

_TRIES = 8
_FIRST_WAIT_SECONDS = 0.5
_TIMEOUT_SECONDS = 60
_CHUNK_BYTES = 2**16


def download_graph(base: str, release: str, folder: Path, user_agent: str, stop: threading.Event) -> None:
    """Fetch whatever `folder` lacks of the release's vertices and edges."""
    with requests.Session() as session:
        session.headers.update({"User-Agent": user_agent, "Accept-Encoding": "identity"})
        for kind in ("vertices", "edges"):
            listing = folder / f"{release}-host-{kind}.paths.gz"
            if not listing.exists():
                url = f"{base}/projects/hyperlinkgraph/{release}/host/{listing.name}"
                _download(session, url, listing, stop)
            parts = listed_parts(listing)
            for number, part in enumerate(parts, 1):
                if not (path := folder / kind / PurePosixPath(part).name).exists():
                    say(f"Downloading the {kind} to {folder}: part {number} of {len(parts)}")
                    _download(session, f"{base}/{part}", path, stop)


def _download(session: requests.Session, url: str, path: Path, stop: threading.Event) -> None:
    unfinished = path.with_name(f"{path.name}.part")
    failures = 0
    while True:
        size = _size(unfinished)
        try:
            _append(session, url, unfinished, stop)
            unfinished.replace(path)
            return
        except requests.RequestException as error:
            status = None if error.response is None else error.response.status_code
            failures = 1 if _size(unfinished) > size else failures + 1
            if failures == _TRIES or (status and status < 500 and status != 429):
                cause = f"HTTP {status}" if status else type(error).__name__
                raise UserError(f"cannot download {url}: {cause}") from None
        except OSError as error:
            raise UserError(f"cannot write {unfinished}: {error.strerror}") from error
        if stop.wait(_FIRST_WAIT_SECONDS * 2 ** (failures - 1)):
            raise CancelledError


def _append(session: requests.Session, url: str, unfinished: Path, stop: threading.Event) -> None:
    size = _size(unfinished)
    headers = {"Range": f"bytes={size}-"} if size else {}
    with session.get(url, headers=headers, stream=True, timeout=_TIMEOUT_SECONDS) as response:
        if size and response.status_code == 416:  # nothing is left
            return
        response.raise_for_status()
        unfinished.parent.mkdir(parents=True, exist_ok=True)
        with unfinished.open("ab" if response.status_code == 206 else "wb") as file:
            for chunk in response.iter_content(_CHUNK_BYTES):
                file.write(chunk)
                if stop.is_set():
                    raise CancelledError


def _size(path: Path) -> int:
    return path.stat().st_size if path.exists() else 0
