"""What became of each community. Communities are matched by their members.

The search for communities can divide two nearly equal networks differently. So a split or a merge is
reported only where the links between the parts were seen to change.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from enum import StrEnum
from typing import NamedTuple

from topiccrawl.text.wording import counted

from .links import ComparedLink
from .sites import Change, SiteChange

#: Two or more sites are a part of a community if they are this share of its sites that are on both maps.
_PART_SHARE = 0.2
#: A community grew or shrank if it gained or lost this share of its sites.
_GROWTH_SHARE = 0.1

Members = Mapping[int, set[str]]
Pair = tuple[int, int]


class Fate(StrEnum):
    SPLIT = "split"
    MERGED = "merged"
    FORMED = "formed"
    DISSOLVED = "dissolved"
    GREW = "grew"
    SHRANK = "shrank"
    UNKNOWN = "unknown"
    STAYED = "stayed"


class CommunityChange(NamedTuple):
    """An old community and a new one that it went into. A split or a merge has a row for each part."""

    old: int | None
    new: int | None
    change: Fate
    shared: int
    reason: str


def compare_communities(
    old: Members, new: Members, sites: Mapping[str, SiteChange], links: list[ComparedLink]
) -> list[CommunityChange]:
    parts = _parts(old, new, sites)
    outgoing = defaultdict(list)
    for link in links:
        outgoing[link.source].append(link)
    heirs, origins = defaultdict(list), defaultdict(list)
    for (before, after), members in parts.items():
        heirs[before].append(members)
        origins[after].append(members)
    # These are the links between the parts that an old community fell into, and between the parts of a new one.
    old_ties = {number: _ties(groups, outgoing) for number, groups in heirs.items() if len(groups) > 1}
    new_ties = {number: _ties(groups, outgoing) for number, groups in origins.items() if len(groups) > 1}
    rows = []
    for (before, after), members in parts.items():
        if before in old_ties and old_ties[before].new < old_ties[before].old / 2:
            fate = Fate.SPLIT, str(old_ties[before])
        elif after in new_ties and new_ties[after].old < new_ties[after].new / 2:
            fate = Fate.MERGED, str(new_ties[after])
        elif 2 * len(members) <= max(sum(map(len, heirs[before])), sum(map(len, origins[after]))):
            fate = Fate.UNKNOWN, "the maps divide these sites differently, but their links hardly changed"
        else:
            fate = _growth(_changes(old[before], sites), _changes(new[after], sites))
        rows.append(CommunityChange(before, after, fate[0], len(members), fate[1]))
    for number in sorted(old.keys() - heirs.keys()):
        rows.append(_unmatched(number, None, old[number], sites, outgoing))
    for number in sorted(new.keys() - origins.keys()):
        rows.append(_unmatched(None, number, new[number], sites, outgoing))
    return rows


def _parts(old: Members, new: Members, sites: Mapping[str, SiteChange]) -> dict[Pair, set[str]]:
    """For each old and new community, the living sites that they share, if those are enough to be a part."""
    home = {site: number for number, members in new.items() for site in members}
    shared: dict[Pair, set[str]] = defaultdict(set)
    for number, members in old.items():
        for site in members & home.keys():
            if sites[site].change != Change.DIED:
                shared[number, home[site]].add(site)
    kept: Counter[int] = Counter()
    taken: Counter[int] = Counter()
    for (before, after), members in shared.items():
        kept[before] += len(members)
        taken[after] += len(members)

    def is_part(before: int, after: int, size: int) -> bool:
        is_whole = size > kept[before] / 2 or size > taken[after] / 2
        return size >= 2 and (is_whole or size >= _PART_SHARE * max(kept[before], taken[after]))

    return {pair: members for pair, members in sorted(shared.items()) if is_part(*pair, len(members))}


class _Ties(NamedTuple):
    """The share of some groups' link weight that runs between them, on each side."""

    old: float
    new: float

    def __str__(self) -> str:
        return f"the links between the parts went from {self.old:.0%} to {self.new:.0%} of all among them"


def _ties(groups: list[set[str]], outgoing: Mapping[str, list[ComparedLink]]) -> _Ties:
    group_of = {site: number for number, members in enumerate(groups) for site in members}
    links = [link for site in group_of for link in outgoing[site] if link.target in group_of]
    between = _weights(link for link in links if group_of[link.source] != group_of[link.target])
    return _Ties(*(part / (whole or 1) for part, whole in zip(between, _weights(links), strict=True)))


def _weights(links: Iterable[ComparedLink]) -> tuple[int, int]:
    """The summed weight on each side. A link in doubt is taken not to have changed."""
    old = new = 0
    for link in links:
        seen = max(link.old_weight, link.new_weight)
        old += seen if link.doubt else link.old_weight
        new += seen if link.doubt else link.new_weight
    return old, new


def _changes(members: set[str], sites: Mapping[str, SiteChange]) -> Counter[Change]:
    return Counter(sites[site].change for site in members)


def _growth(before: Counter[Change], after: Counter[Change]) -> tuple[Fate, str]:
    joined, gone = after[Change.JOINED], before[Change.LEFT] + before[Change.DIED]
    reason = f"{counted(joined, 'site')} joined, and {gone:,} left or died" if joined or gone else ""
    if abs(joined - gone) < max(1, _GROWTH_SHARE * before.total()):
        return Fate.STAYED, reason
    return Fate.GREW if joined > gone else Fate.SHRANK, reason


def _unmatched(
    old: int | None,
    new: int | None,
    members: set[str],
    sites: Mapping[str, SiteChange],
    outgoing: Mapping[str, list[ComparedLink]],
) -> CommunityChange:
    """A community of one map alone has formed or dissolved if most of its sites, or their links, came or went."""
    changes = _changes(members, sites)
    before, after = _weights(link for site in members for link in outgoing[site] if link.target in members)
    if new is None:
        fate, verb, count = Fate.DISSOLVED, "left or died", changes[Change.LEFT] + changes[Change.DIED]
    else:
        fate, verb, count = Fate.FORMED, "joined", changes[Change.JOINED]
    if count >= len(members) / 2:
        reason = f"{count:,} of its {counted(len(members), 'site')} {verb}"
    elif after < before / 2 if new is None else before < after / 2:
        reason = f"the weight of the links among its sites went from {before:,} to {after:,}"
    else:
        fate, reason = Fate.UNKNOWN, "it is on one map only, but no change that was seen explains that"
    return CommunityChange(old, new, fate, 0, reason)
