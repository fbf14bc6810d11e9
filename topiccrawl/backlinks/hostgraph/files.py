"""The vertex and edge files of a graph, read a block of lines at a time."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from zlib_ng import gzip_ng, zlib_ng

from topiccrawl.errors import UserError

# A block of this size and its arrays stay in the processor's cache.
BLOCK_BYTES = 2**18
_LONGEST_LINE = 1000


class GraphFiles(NamedTuple):
    vertices: list[Path]
    edges: list[Path]


def graph_files(folder: Path) -> GraphFiles:
    """The parts below `folder`, told apart by the word vertices or edges in their path."""
    if unfinished := next(folder.rglob("*.part"), None):
        raise UserError(f"{unfinished} is an unfinished download")
    return GraphFiles(_parts(folder, "vertices"), _parts(folder, "edges"))


def _parts(folder: Path, kind: str) -> list[Path]:
    named = sorted(path for path in folder.rglob("[!.]*") if kind in str(path.relative_to(folder)))
    parts = [path for path in named if path.suffix in (".gz", ".txt") and ".paths" not in path.suffixes]
    if not parts:
        raise UserError(f"{folder} holds no {kind} files, such as {kind}/part-00000.txt.gz")
    for listing in (path for path in named if path.name.endswith(".paths.gz")):
        if (listed := len(listed_parts(listing))) > len(parts):
            raise UserError(f"{folder} holds only {len(parts)} of the {listed} parts in {listing.name}")
    return parts


def listed_parts(listing: Path) -> list[str]:
    """The paths in a `.paths.gz` file."""
    return b"".join(blocks(listing)).decode(errors="replace").split()


def blocks(path: Path) -> Iterator[bytes]:
    """The file's content in blocks of whole lines, each line with its line feed."""
    try:
        with gzip_ng.open(path) if path.suffix == ".gz" else path.open("rb") as stream:
            while block := stream.read(BLOCK_BYTES):
                block += stream.readline(_LONGEST_LINE)
                yield block if block.endswith(b"\n") else block + b"\n"
    except (OSError, EOFError, zlib_ng.error) as error:  # type: ignore[misc]  # its stub is wrong
        raise UserError(f"cannot read {path}, which may be damaged or cut off: {error}") from error
