"""Counts: in order, and as messages spell them."""

from collections.abc import Collection, Iterable, Mapping
from datetime import date
from itertools import islice


def counted(number: int, noun: str) -> str:
    plural = f"{noun[:-1]}ies" if noun.endswith("ty") else f"{noun}s"
    return f"{number:,} {noun if number == 1 else plural}"


def duration(seconds: float) -> str:
    if seconds < 120:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 7200 else f"{seconds / 3600:.1f} h"


def long_date(iso_date: str) -> str:
    day = date.fromisoformat(iso_date)
    return f"{day.day} {day:%B %Y}"


def highest_first(counts: Mapping[str, float]) -> list[str]:
    """The names by their counts. Ties go by name, so the result does not depend on the order of counting."""
    return sorted(counts, key=lambda name: (-counts[name], name))


def commonest(counts: Mapping[str, float]) -> str:
    return next(iter(counts)) if len(counts) == 1 else highest_first(counts)[0]


def tally(counts: Mapping[str, int]) -> str:
    """Such as `12 not found, 3 timeout`."""
    return ", ".join(f"{counts[name]:,} {name}" for name in highest_first(counts))


def listed(names: Iterable[str], most: int = 5) -> str:
    """Such as `a, b and c`, or `a, b and 7 more`."""
    *first, last = names
    if len(first) > most:
        first, last = first[:most], f"{len(first) + 1 - most:,} more"
    return f"{', '.join(first)} and {last}" if first else last


def some_of(names: Collection[str], noun: str = "site", how: str = "", most: int = 10) -> str:
    """Such as `3 sites: a, b, c`, or with `how`, `3 sites into d: a, b, c`."""
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return f"{counted(len(names), noun)}{how and ' '}{how}: {', '.join(islice(names, most))}{more}"
