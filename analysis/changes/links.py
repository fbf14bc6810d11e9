"""Which links were gained and lost. A link that is missing from what we did not read is unknown."""

from collections.abc import Iterator, Mapping
from enum import StrEnum
from typing import NamedTuple

from .sides import Scope, Side

_READ_STATES = ("complete", "partial")


class LinkChange(StrEnum):
    GAINED = "gained"
    LOST = "lost"
    STAYED = "stayed"
    UNKNOWN = "unknown"


class ComparedLink(NamedTuple):
    source: str
    target: str
    old_weight: int
    new_weight: int
    #: Why the two weights cannot be compared. It is empty where they can.
    doubt: str

    @property
    def change(self) -> LinkChange:
        if self.old_weight and self.new_weight:
            return LinkChange.STAYED
        if self.doubt:
            return LinkChange.UNKNOWN
        return LinkChange.GAINED if self.new_weight else LinkChange.LOST


def compare_links(old: Side, new: Side) -> list[ComparedLink]:
    """Every link to a site that is a member of either study."""
    scopes = {
        site: Scope([side.sites[site] for side in (old, new) if site in side.sites])
        for site in sorted(old.members | new.members)
    }
    return [link for source in scopes for link in _links_from(source, scopes, old, new)]


def _links_from(source: str, scopes: Mapping[str, Scope], old: Side, new: Side) -> Iterator[ComparedLink]:
    before, after = old.links.get(source, {}), new.links.get(source, {})
    if not (targets := sorted((before.keys() | after.keys()) & scopes.keys())):
        return
    unread = why_not_read(source, old, new)
    for target in targets:
        weights, doubt = {old: before.get(target, 0), new: after.get(target, 0)}, unread
        # The link is weaker or missing in `other`, and stronger in `seen`.
        other, seen = sorted(weights, key=weights.__getitem__)
        # However much else is unread, a page that both studies read shows whether it has the link.
        is_shown = bool(
            unread
            and not weights[other]
            and source in old.members
            and source in new.members
            and other.has_read(source, seen.links_into(source, scopes[target])[1])
        )
        if is_shown or (not unread and weights[old] != weights[new]):
            # One study may count a link for a folder or an alias, and the other the same link for its host.
            found, _ = other.links_into(source, scopes[target])
            weights[other] = max(weights[other], min(found, weights[seen]))
            if is_shown:
                doubt = unread if weights[other] else ""
            elif weights[other] < weights[seen]:
                doubt = _why_hidden(source, scopes[target], seen, other)
        yield ComparedLink(source, target, weights[old], weights[new], doubt)


def why_not_read(site: str, old: Side, new: Side) -> str:
    """What keeps `site` from counting as read on both sides, if anything does."""
    for side in (old, new):
        if site not in side.members and not side.is_unread_candidate(site):
            return f"{site} is no member in {side.label}"
        if side.sites[site].crawl_state not in _READ_STATES:
            return f"{site} was {side.outcome(site)} in {side.label}"
    for side, other in ((old, new), (new, old)):
        # A page that neither study could read makes no difference between them.
        if (
            side.sites[site].crawl_state == "partial"
            and side.captures(site).failed & other.captures(site).read
        ):
            return f"pages of {site} could not be read in {side.label}"
    return ""


def _why_hidden(source: str, target: Scope, seen: Side, other: Side) -> str:
    """A doubt, if the pages that `other` failed to read may hold a link that is stronger in `seen`."""
    if not other.has_failures(source):
        return ""
    there = other.captures(source)
    if there.failed <= seen.captures(source).failed:
        return ""
    _, holders = seen.links_into(source, target)
    is_shown = holders & there.read or other.sites[source].crawl_state == "complete"
    if holders & there.failed or not is_shown:
        return f"it may be on a page of {source} that could not be read in {other.label}"
    return ""
