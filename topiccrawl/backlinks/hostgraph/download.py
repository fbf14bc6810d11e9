"""Downloading a release's host graph. An interrupted download goes on where it stopped."""

import asyncio
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path, PurePosixPath

import aiohttp
from scrapy.settings import BaseSettings

from topiccrawl.backlinks.hostgraph.files import listed_parts
from topiccrawl.console import say
from topiccrawl.errors import UserError
from topiccrawl.net.client import NETWORK_ERRORS, certificate_fault, download_session, failure_of

RELEASE = re.compile(r"cc-main-[a-z0-9-]+")

# A try counts only if it brings no new byte. All waits last ten minutes, or one if the server never answers.
_TRIES = 16
_FIRST_WAIT_SECONDS = 0.5
_LONGEST_WAIT_SECONDS = 60
_TIMEOUT = aiohttp.ClientTimeout(connect=60, sock_read=60)


async def download_graph(base: str, release: str, folder: Path, settings: BaseSettings) -> None:
    """Fetch whatever `folder` lacks of the release's vertices and edges, if the disk has room for it."""
    async with download_session(settings, base, timeout=_TIMEOUT) as session:
        missing: dict[Path, str] = {}
        sizes = []
        for kind in ("vertices", "edges"):
            listing = folder / f"{release}-host-{kind}.paths.gz"
            if not listing.exists():
                url = f"{base}/projects/hyperlinkgraph/{release}/host/{listing.name}"
                await _download(session, url, listing)
            parts = {
                folder / kind / PurePosixPath(part).name: f"{base}/{part}" for part in listed_parts(listing)
            }
            if lacking := {path: url for path, url in parts.items() if not path.exists()}:
                sizes.append(await _bytes_to_come(session, lacking))
                missing |= lacking
        if missing:
            _check_room(folder, sizes)
        for number, (path, url) in enumerate(missing.items(), 1):
            say(f"Downloading Common Crawl's graph: part {number} of {len(missing)}")
            await _download(session, url, path)


async def _bytes_to_come(session: aiohttp.ClientSession, parts: dict[Path, str]) -> int | None:
    """An estimate from the size of a few parts, since those of one kind are alike. None if no size is told."""
    sizes = []
    for url in list(parts.values())[:: len(parts) // 3 or 1]:
        with suppress(*NETWORK_ERRORS, KeyError):
            async with session.head(url, allow_redirects=True, raise_for_status=True) as response:
                sizes.append(int(response.headers["Content-Length"]))
    if not sizes:
        return None
    return sum(sizes) * len(parts) // len(sizes) - sum(_size(_unfinished(path)) for path in parts)


def _check_room(folder: Path, sizes: list[int | None]) -> None:
    free, needed = shutil.disk_usage(folder).free, sum(filter(None, sizes))
    size = "up to 60 GB" if None in sizes else f"about {needed / 1e9:,.1f} GB"
    if needed > free:
        raise UserError(
            f"Common Crawl's graph needs {size} more in {folder}, where {free / 1e9:,.1f} GB are free: "
            "make room, or set COMMONCRAWL_CACHE to a folder on a larger disk"
        )
    say(
        f"Common Crawl's graph has {size} left to download into {folder}, where {free / 1e9:,.1f} GB are free. "
        "Ctrl-C stops it, and the same command goes on from there."
    )


async def _download(session: aiohttp.ClientSession, url: str, path: Path) -> None:
    unfinished = _unfinished(path)
    failures, furthest = 0, _size(unfinished)
    while True:
        try:
            await _append(session, url, unfinished)
            break
        except NETWORK_ERRORS as error:
            if fault := certificate_fault(error):
                raise UserError(
                    f"cannot download {url}: bad certificate ({fault.verify_message}). "
                    "To trust the authority of your institution or proxy, add -s CA_CERTIFICATES=FILE"
                ) from None
            status = error.status if isinstance(error, aiohttp.ClientResponseError) else None
            failures = 0 if _size(unfinished) > furthest else failures + 1
            furthest = max(furthest, _size(unfinished))
            is_refused = status and status < 500 and status != 429
            if is_refused or failures >= (_TRIES if status or furthest else _TRIES // 2):
                cause = f"HTTP {status}" if status else str(failure_of(error, None))
                raise UserError(f"cannot download {url}: {cause}") from None
        await asyncio.sleep(min(_FIRST_WAIT_SECONDS * 2**failures, _LONGEST_WAIT_SECONDS) if failures else 0)
    with _writing(unfinished):
        unfinished.replace(path)


async def _append(session: aiohttp.ClientSession, url: str, unfinished: Path) -> None:
    size = _size(unfinished)
    async with session.get(url, headers={"Range": f"bytes={size}-"} if size else {}) as response:
        if size and response.status == 416:  # The file is whole already.
            return
        response.raise_for_status()
        with _writing(unfinished):
            unfinished.parent.mkdir(parents=True, exist_ok=True)
            file = unfinished.open("ab" if response.status == 206 else "wb")
        try:
            async for chunk in response.content.iter_any():
                with _writing(unfinished):
                    file.write(chunk)
        finally:
            with _writing(unfinished):
                file.close()


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    """The disk and the network both raise `OSError`, and only the network's errors are worth another try."""
    try:
        yield
    except OSError as error:
        raise UserError(f"cannot write {path}: {error.strerror}") from error


def _unfinished(path: Path) -> Path:
    return path.with_name(f"{path.name}.part")


def _size(path: Path) -> int:
    return path.stat().st_size if path.exists() else 0
