"""Who links to some hosts: their ids, then one pass over all edges, then the names of the sources."""

import re
import threading
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import CancelledError, ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import NamedTuple, TypeVar

from topiccrawl.backlinks.hostgraph.files import GraphFiles, blocks
from topiccrawl.backlinks.hostgraph.lines import LinePicker
from topiccrawl.console import say, show_status
from topiccrawl.cores import usable_cores
from topiccrawl.errors import UserError

#: A few sites have millions of linking hosts. These limits bound the memory that a search takes.
MAX_HOSTS_PER_TARGET = 100_000
MAX_HOSTS = 1_000_000

_MAX_THREADS = 4
_PARTS_BETWEEN_REPORTS = 16

Found = TypeVar("Found")


class Linking(NamedTuple):
    hosts: list[str]
    #: Whether more hosts link to the target than the limits allow.
    cut: bool


def linking_hosts(
    files: GraphFiles, targets: Mapping[str, bool], stop: threading.Event
) -> dict[str, Linking]:
    """The hosts that link to each target that is in the graph. `targets` says which take in their subhosts."""
    owners: dict[bytes, list[str]] = defaultdict(list)
    for part in _each_part(files.vertices, partial(_target_ids, targets), "Finding the sites", stop):
        for vertex, target in part:
            owners[vertex].append(target)
    if not owners:
        return {}
    limit = min(MAX_HOSTS_PER_TARGET, MAX_HOSTS // len(targets))
    sources: dict[str, dict[bytes, None]] = {target: {} for named in owners.values() for target in named}
    scan = partial(_sources, LinePicker(owners, column=1), dict(owners), limit)
    for found in _each_part(files.edges, scan, "Reading the edges", stop):
        for target, vertices in found.items():
            if len(sources[target]) <= limit:
                sources[target].update(vertices)
    kept = {target: list(vertices)[:limit] for target, vertices in sources.items()}
    picker = LinePicker({vertex for vertices in kept.values() for vertex in vertices}, column=0)
    names: dict[bytes, str] = {}
    for named in _each_part(files.vertices, partial(_names, picker), "Naming the hosts", stop):
        names.update(named)
    try:
        return {
            target: Linking([names[vertex] for vertex in vertices], len(sources[target]) > limit)
            for target, vertices in kept.items()
        }
    except KeyError as missing:
        raise UserError(
            f"no vertices file has the id {missing.args[0].decode()}: parts are missing, or of another release"
        ) from None


def _each_part(
    parts: list[Path], read: Callable[[Iterable[bytes]], Found], doing: str, stop: threading.Event
) -> Iterator[Found]:
    """What `read` makes of each part's blocks, in order. Unpacking and numpy let threads run side by side."""

    def until_stopped(path: Path) -> Iterator[bytes]:
        for block in blocks(path):
            if stop.is_set():
                raise CancelledError
            yield block

    def read_part(path: Path) -> Found:
        try:
            return read(until_stopped(path))
        except ValueError:
            raise UserError(
                f"{path} is not part of a host graph, whose lines have two columns (a domain graph will not do)"
            ) from None

    threads = min(_MAX_THREADS, usable_cores())
    with ThreadPoolExecutor(threads) as pool:
        for start in range(0, len(parts), threads):  # Few are read at a time, so that results do not pile up.
            line = f"{doing}: part {start + 1} of {len(parts)}"
            (say if start and start % _PARTS_BETWEEN_REPORTS < threads else show_status)(line)
            yield from pool.map(read_part, parts[start : start + threads])


def _reversed(host: str) -> str:
    return ".".join(reversed(host.split(".")))


def _target_ids(targets: Mapping[str, bool], part: Iterable[bytes]) -> list[tuple[bytes, str]]:
    """The ids of each target's host, of its `www.` form, which newer releases keep, and of its subhosts."""
    searches = []
    for target, subhosts in targets.items():
        name = _reversed(target).encode()
        below = rb"\.[^\t\n]+" if subhosts else rb"\.www"
        searches.append((target, name, re.compile(rb"\t" + re.escape(name) + rb"(?:" + below + rb")?\n")))
    found = []
    for block in part:
        # Names are sorted, so a block's first and last tell which targets it can hold.
        _, first = block[: block.index(b"\n")].split(b"\t")
        _, last = block[block.rfind(b"\n", 0, -1) + 1 : -1].split(b"\t")
        for target, name, pattern in searches:
            if first[: len(name)] <= name <= last:
                for match in pattern.finditer(block):
                    found.append((block[block.rfind(b"\n", 0, match.start()) + 1 : match.start()], target))
    return found


def _sources(
    picker: LinePicker, owners: Mapping[bytes, list[str]], limit: int, part: Iterable[bytes]
) -> dict[str, dict[bytes, None]]:
    """For each target, the ids that link to it from outside: at most one more than `limit`."""
    found: dict[str, dict[bytes, None]] = defaultdict(dict)
    for block in part:
        for source, vertex in picker.pick(block):
            for target in owners[vertex]:
                if len(found[target]) <= limit and target not in owners.get(source, ()):
                    found[target][source] = None
    return found


def _names(picker: LinePicker, part: Iterable[bytes]) -> dict[bytes, str]:
    return {vertex: _reversed(name.decode()) for block in part for vertex, name in picker.pick(block)}
