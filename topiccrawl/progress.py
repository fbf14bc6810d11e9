"""Progress lines for long work. Quick work prints none."""

import time
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from topiccrawl.console import say

SECONDS_BETWEEN_LINES = 5
Item = TypeVar("Item")


def progress(verb: str, total: int | None = None, noun: str = "texts") -> Callable[[int], None]:
    """A function to tell how many are done."""
    last_line = time.monotonic()

    def report(done: int) -> None:
        nonlocal last_line
        if time.monotonic() - last_line >= SECONDS_BETWEEN_LINES:
            say(f"{verb} {done:,}{f' of {total:,}' if total else ''} {noun}")
            last_line = time.monotonic()

    return report


def tracked(items: Sequence[Item], verb: str, noun: str = "texts") -> Iterator[Item]:
    report = progress(verb, len(items), noun)
    for done, item in enumerate(items, 1):
        yield item
        report(done)
