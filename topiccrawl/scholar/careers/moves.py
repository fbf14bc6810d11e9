"""The order of a career, and the moves that follow from it. Where the page leaves the order open, there is no move."""

import re
from collections.abc import Iterator, Mapping
from itertools import combinations, permutations
from math import inf
from typing import Any

from topiccrawl.scholar.careers.history import Entry, level_of
from topiccrawl.scholar.careers.institutions import are_one

_LEVELS = {"bachelor": 0, "master": 1, "doctorate": 2}
_AFTER_DOCTORATE = 3
_NEEDS_DOCTORATE = re.compile(r"post\W?doc|professor|lecturer|research scientist|博士?后|教授", re.IGNORECASE)
_PASSING_STAY = re.compile(
    r"intern|visit|guest|adjunct|affiliate|student|assistant$|consultant|访问|客座|兼职|助理$", re.IGNORECASE
)
_TELLS_ORDER = re.compile(r"previous|before|prior|former|earlier|past|after|then", re.IGNORECASE)
_BEFORE_DOCTORATE = re.compile(r"(?:Before|Prior to) (?!th[ai])(?:\w+ ){0,2}(?:Ph\.? ?D|doctora|grad)")
_MOST_STEPS = 30


def _level(entry: Entry) -> float | None:
    """How late in a career a step comes, where its kind or its words tell."""
    if "degree" in entry:
        return _LEVELS.get(level_of(entry["degree"]))
    if _BEFORE_DOCTORATE.match(entry["text"]):
        return _LEVELS["doctorate"] - 0.5
    return _AFTER_DOCTORATE if _NEEDS_DOCTORATE.search(entry["position"]) else None


def _is_earlier(one: Entry, other: Entry) -> bool:
    """Whether the dates, the tense or the levels show that `one` came before `other`."""
    if one["current"] or other["current"]:
        return not one["current"]
    if one["start"] and other["start"]:
        return (one["start"], one["end"] or 0) < (other["start"], other["end"] or 0)
    first, second = _level(one), _level(other)
    return first is not None and second is not None and first < second


def _is_on_the_side(job: Entry, others: list[Entry]) -> bool:
    """Whether a post was held during another step, or only for a short while."""
    if _PASSING_STAY.search(job["position"]):
        return True
    spans = (
        (other["start"], other["end"] or 9999) for other in others if other["start"] and other is not job
    )
    return bool(job["end"]) and any(
        start < job["end"] < end and start <= job["start"] for start, end in spans
    )


def _fills(step: Entry, gap: Entry) -> bool:
    """Whether a whole entry may be the past step of which the page elsewhere states only a part."""
    if gap["institution"]:
        return are_one(gap, step)
    if _level(gap) != _AFTER_DOCTORATE:
        return _level(gap) in (None, _level(step))
    # A past postdoc is of the same level as a present professor, and is another step all the same.
    short, long = sorted((each.get("position", "").casefold() for each in (gap, step)), key=len)
    return _level(step) == _AFTER_DOCTORATE and (not step["current"] or short in long)


def _career(profile: Mapping[str, Any]) -> list[Entry]:
    """The degrees and lasting posts that are over, and the present institution, in the page's order."""
    steps = [step for step in profile["education"] + profile["work"] if step["institution"]][:_MOST_STEPS]
    steps += [
        gap
        for gap in profile.get("gaps", [])[:_MOST_STEPS]
        if not gap["current"] and not any(_fills(step, gap) for step in steps)
    ]
    lasting = [step for step in steps if "degree" in step or not _is_on_the_side(step, steps)]
    # Of two present posts, the one that the page presents its owner by counts.
    present = [step for step in lasting if step["current"] and are_one(step, profile)]
    present = present or [step for step in lasting if step["current"]]
    return sorted(
        present[:1] + [step for step in lasting if not step["current"]],
        key=lambda step: step.get("place", inf),
    )


def _is_in_story(step: Entry) -> bool:
    """Whether a step's place on the page says something of its time. One that the user added may have no place."""
    has_time = step["start"] or step["current"] or _level(step) is not None
    return "place" in step and bool(has_time or _TELLS_ORDER.search(step["text"]))


def _order(career: list[Entry]) -> set[tuple[int, int]]:
    """Each pair of places in `career` whose first step is known to be the earlier."""
    places = range(len(career))
    order = {
        (one, other) for one, other in permutations(places, 2) if _is_earlier(career[one], career[other])
    }
    # A biography goes steadily back or forward in time, so the steps that it tells between two lie between them.
    in_story = [n for n in places if _is_in_story(career[n])]
    for first, last in sorted(order):
        told = sorted(
            (n for n in in_story if min(first, last) <= n <= max(first, last)), reverse=first > last
        )
        pairs = list(combinations(told, 2))
        is_anchored = {first, last} <= set(told) and _level(career[first]) is not None
        if is_anchored and not any((later, earlier) in order for earlier, later in pairs):
            order |= {
                (one, other) for one, other in pairs if not _are_listed_together(career[one], career[other])
            }
    return order


def _is_whole(step: Entry) -> bool:
    return bool(step["institution"] and step.get("position", "degree"))


def _are_listed_together(one: Entry, other: Entry) -> bool:
    """Neither `a researcher at A and B` nor `a postdoc at A and a fellow at B` says which came first."""
    if one["text"] != other["text"] or one.get("degree") != other.get("degree"):
        return False
    start, end = sorted(one["text"].find(step["institution"]) for step in (one, other))
    return not _TELLS_ORDER.search(one["text"], start, end)


def moves_of(profile: Mapping[str, Any]) -> Iterator[tuple[Entry, Entry]]:
    """Each pair of steps at different institutions between which no other step can have come."""
    career = _career(profile)
    order = _order(career)
    for one, other in sorted(order):
        left, joined = career[one], career[other]
        is_next = not any({(one, place), (place, other)} <= order for place in range(len(career)))
        may_be_between = (
            step
            for place, step in enumerate(career)
            if not ({(place, one), (other, place)} & order or are_one(step, left) or are_one(step, joined))
        )
        is_move = _is_whole(left) and _is_whole(joined) and not are_one(left, joined)
        if is_move and is_next and not any(map(_is_whole, may_be_between)):
            yield left, joined
