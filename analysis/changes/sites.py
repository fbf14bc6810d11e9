"""Which sites joined, left, moved or died. A verdict that differs for any other cause is unknown."""

from collections import defaultdict
from collections.abc import Iterable
from enum import StrEnum
from typing import NamedTuple

from topiccrawl.storage import Skip

from .links import ComparedLink, LinkChange
from .sides import Side

#: Only these skips show that a site has died. A timeout, a refusal or a server's error may pass.
_DEATHS = (Skip.UNREACHABLE, Skip.NOT_FOUND, Skip.PARKED)
_NAMED = 3


class Change(StrEnum):
    JOINED = "joined"
    LEFT = "left"
    MOVED = "moved"
    DIED = "died"
    UNKNOWN = "unknown"
    STAYED = "stayed"


class SiteChange(NamedTuple):
    #: The site's name in the old study, or in the new one if the old one lacks it.
    site: str
    change: Change
    reason: str
    moved_to: str
    #: How many sites that were read on both sides began, and ceased, to link to it.
    links_gained: int
    links_lost: int


def compare_sites(old: Side, new: Side, links: list[ComparedLink]) -> dict[str, SiteChange]:
    """What became of each member of either study, by its latest name."""
    inbound = defaultdict(list)
    for link in links:
        inbound[link.target].append(link)
    dead = {site for site in old.members if _has_died(site, old, new)}
    changes = {}
    for site in sorted(old.members | new.members):
        name = old.sites[site].site if site in old.sites else site
        moved_to = site if name != site else new.redirect_of(site) if old.was_read(site) else ""
        if site in dead:
            verdict = Change.DIED, f"read in {old.label}; in {new.label}: {new.failure(site)}"
        elif (
            moved_to
            and site in old.members
            and old.was_read(site)
            and old.decided.get(site) == new.decided.get(site)
        ):
            verdict = Change.MOVED, f"it is at {moved_to} in {new.label}"
        elif site in old.members and site in new.members:
            verdict = _in_both(site, old, new)
        elif site in new.members:
            verdict = _in_one(site, Change.JOINED, new, old, inbound[site])
        else:  # The links of a site that has died are gone, so they raise no doubt.
            verdict = _in_one(site, Change.LEFT, old, new, inbound[site], dead)
        kinds = [link.change for link in inbound[site]]
        counts = kinds.count(LinkChange.GAINED), kinds.count(LinkChange.LOST)
        changes[site] = SiteChange(name, *verdict, moved_to, *counts)
    return changes


def _has_died(site: str, old: Side, new: Side) -> bool:
    return old.was_read(site) and not new.was_read(site) and new.failure(site) in _DEATHS


def _in_both(site: str, old: Side, new: Side) -> tuple[Change, str]:
    unread = [f"{side.outcome(site)} in {side.label}" for side in (old, new) if not side.was_read(site)]
    return Change.STAYED, "; ".join(["a member of both", *unread])


def _in_one(
    site: str, change: Change, holder: Side, other: Side, links: list[ComparedLink], dead: Iterable[str] = ()
) -> tuple[Change, str]:
    """The verdict on a member of `holder` alone, which is `change` if links that were seen explain it."""
    if holder.sites[site].status == "seed":
        return Change.UNKNOWN, f"a seed only in {holder.label}"
    if decided := next((side for side in (holder, other) if site in side.decided), None):
        return Change.UNKNOWN, f"your own decision in {decided.label} makes the difference"
    if holder.judge != other.judge:
        return Change.UNKNOWN, f"a member only in {holder.label}, where another judge chose the members"
    if other.is_unread_candidate(site):
        return Change.UNKNOWN, f"a member only in {holder.label}, but {other.outcome(site)} in {other.label}"
    sign = 1 if change == Change.JOINED else -1
    stronger = [link for link in links if sign * (link.new_weight - link.old_weight) > 0]
    causes = [link for link in stronger if not link.doubt]
    gaps = [
        link
        for link in stronger
        if link.doubt
        and link.source not in dead
        and (link.source in other.members or other.is_unread_candidate(link.source))
    ]
    if gaps or (stronger and not causes):
        return Change.UNKNOWN, f"a member only in {holder.label}, but {(gaps or stronger)[0].doubt}"
    if site in other.sites and other.failure(site) and holder.was_read(site):
        return Change.UNKNOWN, f"linked on both sides, but {other.outcome(site)} in {other.label}"
    if not causes:
        verdict = other.sites[site].reason if site in other.sites else "no step found it"
        return Change.UNKNOWN, f"no link to it changed, yet it is no member in {other.label}: {verdict}"
    return change, _told(causes)


def _told(causes: list[ComparedLink]) -> str:
    """Such as `a.org began to link to it; the links from b.org went from 2 to 5`."""
    causes = sorted(causes, key=lambda link: -abs(link.new_weight - link.old_weight))
    words = {LinkChange.GAINED: "{0} began to link to it", LinkChange.LOST: "{0} ceased to link to it"}
    parts = [
        words.get(link.change, "the link from {0} went from {2} to {3}").format(*link) for link in causes
    ]
    return "; ".join(parts[:_NAMED] + [f"{len(parts) - _NAMED} more"] * (len(parts) > _NAMED))
