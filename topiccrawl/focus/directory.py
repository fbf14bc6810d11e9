"""The entries under a category of a web directory: a DMOZ RDF dump, or Curlie's download."""

import gzip
import html
import re
import tarfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import IO, NamedTuple
from urllib.parse import unquote

from topiccrawl.errors import UserError

MOST_ENTRIES = 20_000
_CHUNK_BYTES = _LONGEST_RECORD = 1 << 22
_SITE_PREFIX = re.compile(r"^(?:https?://[^/]+/(?:en/)?)?/?(?:top/)?")
# The dumps hold characters that XML forbids, so they are read with patterns and not with a parser.
_RECORD = re.compile(
    r"""<Topic\s[^>]*?id=(["'])(.*?)\1|<ExternalPage\s[^>]*?about=(["'])(.*?)\3[^>]*>((?:[^<]|<(?!/?ExternalPage))*+)"""
)
_FIELD = re.compile(r"<(?:\w+:)?(Title|Description|topic)>([^<]*)")
_CDATA = re.compile(r"<!\[CDATA\[(.*?)]]>")


class Entry(NamedTuple):
    url: str
    title: str
    description: str


def read_category(path: Path, category: str) -> list[Entry]:
    """The entries of `category` and those below it; evenly thinned if they are over MOST_ENTRIES."""
    wanted = _plain(unquote(category))
    if not wanted:
        raise UserError("name a category, such as category=Sports/Soccer")
    try:
        is_curlie = path.is_dir() or path.suffix == ".tsv" or tarfile.is_tarfile(path)
        entries, step = [], 1
        for number, entry in enumerate((_curlie_entries if is_curlie else _dmoz_entries)(path, wanted)):
            if number % step == 0:
                entries.append(entry)
            if len(entries) > MOST_ENTRIES:
                entries, step = entries[::2], step * 2
    except (OSError, EOFError, tarfile.TarError, zlib.error) as error:
        raise UserError(
            f"cannot read the directory {path}: {getattr(error, 'strerror', None) or error}"
        ) from error
    if not entries:
        raise UserError(
            f"{path} has no entries under {category}. Check the name, and that the file is DMOZ's "
            "content.rdf.u8 or Curlie's tab-separated download, not saved again by another program"
        )
    return entries


def _plain(category: str) -> str:
    """`Top/Arts/Fine Art/`, `arts: fine_art` and the category's web address all give `arts/fine_art`."""
    steps = re.split(r"\s*[/:>]\s*", _SITE_PREFIX.sub("", category.strip().lower()))
    return "/".join(filter(None, steps)).replace(" ", "_").removeprefix("top/")


def _is_under(category: str, wanted: str) -> bool:
    return f"{_plain(category)}/".startswith(f"{wanted}/")


def _dmoz_entries(path: Path, wanted: str) -> Iterator[Entry]:
    topic, last_word = "", max(re.findall(r"\w+", wanted), key=len, default="")
    for chunk in _whole_records(path):
        if not _is_under(topic, wanted) and last_word not in chunk.lower():
            continue
        for record in _RECORD.finditer(_CDATA.sub(lambda data: html.escape(data[1]), chunk)):
            if record[1]:
                topic = html.unescape(record[2])
                continue
            fields = {name: html.unescape(value).strip() for name, value in _FIELD.findall(record[5])}
            if _is_under(fields.get("topic", topic), wanted):
                yield Entry(html.unescape(record[4]), fields.get("Title", ""), fields.get("Description", ""))


def _whole_records(path: Path) -> Iterator[str]:
    with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as stream:
        rest = b""
        while data := stream.read(_CHUNK_BYTES):
            whole, end, rest = (rest[-_LONGEST_RECORD:] + data).rpartition(b"</ExternalPage>")
            yield (whole + end).decode(errors="replace")


def _curlie_entries(path: Path, wanted: str) -> Iterator[Entry]:
    categories = {
        row[0] for row in _curlie_rows(path, "-s.tsv") if len(row) > 1 and _is_under(row[1], wanted)
    }
    if categories:
        yield from (
            Entry(*row[:3]) for row in _curlie_rows(path, "-c.tsv") if len(row) > 3 and row[3] in categories
        )


def _curlie_rows(path: Path, ending: str) -> Iterator[list[str]]:
    for stream in _curlie_files(path, ending):
        with stream:
            for line in stream:
                yield line.decode("utf-8-sig", errors="replace").rstrip("\r\n").split("\t")


def _curlie_files(path: Path, ending: str) -> Iterator[IO[bytes]]:
    if path.is_dir():
        yield from (file.open("rb") for file in sorted(path.rglob(f"*{ending}")))
    elif path.suffix == ".tsv":
        yield path.with_name(path.name[: -len(ending)] + ending).open("rb")
    else:
        with tarfile.open(path, "r|*") as archive:
            wanted = (member for member in archive if member.isfile() and member.name.endswith(ending))
            yield from filter(None, map(archive.extractfile, wanted))
