"""The URLs of a collection, whatever form it has, as a stream of blocks."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path

from topiccrawl.cores import Cores
from topiccrawl.errors import UserError
from topiccrawl.files.paths import existing_path, named_files, user_path
from topiccrawl.files.sheets import is_workbook
from topiccrawl.files.tables import read_sheets
from topiccrawl.files.text import read_bytes
from topiccrawl.storage import is_mongodb, is_study, open_stored
from topiccrawl.urls.addresses import web_url, without_port
from topiccrawl.warc.captures import ARCHIVE_NAME, Capture, captures
from topiccrawl.warc.unpacking import seekable_files

from .indexes import index_reader, is_held, json_rows
from .lists import listed_urls, table_urls, workbook_urls
from .spellings import at_host
from .streams import line_blocks, unpacked

_URLS_IN_A_BLOCK = 5000
_ARCHIVE_START = (b"WARC/", b"filedesc://")
_LIST_NAME = re.compile(
    r".*\.(?:cdxj?|txt|csv|tsv|xlsx|jsonl?)(?:\.(?:gz|xz|bz2))?|cdx-\d+\.gz", re.IGNORECASE
)


def parts_of(collection: str) -> list[str]:
    """The studies and files that a path, a folder or a pattern names."""
    if is_mongodb(collection):
        return [collection]
    if files := named_files(collection, ARCHIVE_NAME, _LIST_NAME):
        return list(map(str, files))
    if existing_path(collection):
        raise UserError(f"the folder {collection} holds no WARC file, CDX index or URL list")
    raise UserError(f"there is no file {collection}")


def read_urls(source: str, servers: dict[str, set[str]] | None = None) -> Iterator[list[str]]:
    """What one study or file holds. An entry may be blank, a comment, or no URL at all.

    `servers` has the addresses that were sampled. Where an archive says that a page came from one of them, the
    page is given under that address too, and its host is added to the address's names.
    """
    if is_study(source):
        with open_stored(source) as study:
            yield from _in_blocks(page.url for page in study.pages())
        return
    path = user_path(source)
    with unpacked(path) as stream:
        start = stream.peek(16)
        if start.startswith(_ARCHIVE_START) or path.suffix.lower() == ".wacz":
            yield from _in_blocks(_archived_urls(path, servers or {}))
        elif is_workbook(start):
            yield from workbook_urls(read_sheets(read_bytes(path), source))
        elif start:
            yield from _text_urls(line_blocks(stream, source), source)


def _archived_urls(path: Path, servers: dict[str, set[str]]) -> Iterator[str]:
    with seekable_files(path) as files, Cores(captures.__module__) as cores:
        for _, capture in captures(files, cores, Capture._make):
            if capture.kind != "failure" and (not capture.status or is_held(capture.status)):
                yield capture.url
                if capture.address in servers and (url := web_url(capture.url)):
                    servers[capture.address].add(without_port(url.split("/")[2]))
                    yield at_host(url, capture.address)


def _text_urls(blocks: Iterator[list[str]], name: str) -> Iterator[list[str]]:
    first = next(blocks, [])
    opening = next((line for line in map(str.strip, first) if line and not line.startswith("#")), "")
    if re.match(r'\[\s*(?:["\[\]{]|$)', opening):
        return table_urls(json_rows(chain.from_iterable(chain([first], blocks)), name))
    if reader := index_reader(opening, name):
        return map(reader, chain([first], blocks))
    return listed_urls(first, blocks, name)


def _in_blocks(urls: Iterable[str]) -> Iterator[list[str]]:
    rest = iter(urls)
    while block := list(islice(rest, _URLS_IN_A_BLOCK)):
        yield block
