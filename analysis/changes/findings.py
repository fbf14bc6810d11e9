"""A comparison in words: what makes the two studies unlike, and then what changed."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import filterfalse

from topiccrawl.text.wording import counted, listed

from .communities import CommunityChange, Fate
from .links import ComparedLink, LinkChange
from .maps import Maps
from .queries import BOTH, QueryChange
from .sides import Side
from .sites import Change, SiteChange

_NAMED = 5
#: A community with fewer sites than this gets no sentence. Its changes are only in the table.
_FEWEST_SITES = 4


def cautions(old: Side, new: Side) -> Iterator[str]:
    """The differences between the two studies that are not differences of the web."""
    if old.judge != new.judge:
        yield (
            f"Different judges chose the members: {old.judge} in {old.label}, and {new.judge} in {new.label}. "
            "So no site is said to have joined or left."
        )
    names = sorted(
        name for name in old.arguments.keys() & new.arguments if old.arguments[name] != new.arguments[name]
    )
    if names:
        values = [f"{name} ({old.arguments[name]}, then {new.arguments[name]})" for name in names]
        yield f"The studies were made with different arguments, which may explain some changes: {listed(values, 20)}."
    for side, other in ((old, new), (new, old)):
        if only := sorted(side.seeds - other.seeds):
            yield f"The seeds differ: only in {side.label} do they include {listed(only)}."
    if decided := sorted({site for site, _ in old.decided.items() ^ new.decided.items()}):
        yield f"Your decisions differ on {listed(decided)}."
    for side in (old, new):
        if side.is_unfinished:
            yield f"The crawl has not finished in {side.label}."
        elif side.growth.is_cut_short or side.growth.without_room:
            yield f"Growth was cut short in {side.label}, so it may lack members."
    if new.date and old.date > new.date:
        yield "The first study is the later one, so every change below runs backwards in time."


def site_findings(old: Side, new: Side, sites: Mapping[str, SiteChange]) -> Iterator[str]:
    by_change = defaultdict(list)
    for row in sorted(sites.values(), key=lambda row: -row.links_gained - row.links_lost):
        by_change[row.change].append(
            f"{row.site} to {row.moved_to}" if row.change == Change.MOVED else row.site
        )
    yield (
        f"Members: {len(old.members):,} in {old.label}, {len(new.members):,} in {new.label}, and "
        f"{len(old.members & new.members):,} in both."
    )
    known = [
        change for change in (Change.JOINED, Change.LEFT, Change.MOVED, Change.DIED) if by_change[change]
    ]
    for change in known:
        yield f"{counted(len(by_change[change]), 'site')} {change}: {listed(by_change[change])}."
    if not known:
        yield "No site is known to have joined, left, moved or died."
    if unknown := by_change[Change.UNKNOWN]:
        yield (
            f"For {counted(len(unknown), 'site')} the change is unknown: each is a member of one study only, "
            "but that may come from what was read or asked for, and not from the web."
        )


def link_findings(links: list[ComparedLink], sites: Mapping[str, SiteChange]) -> Iterator[str]:
    counts = Counter(link.change for link in links)
    gained, lost, unknown = (
        counts[change] for change in (LinkChange.GAINED, LinkChange.LOST, LinkChange.UNKNOWN)
    )
    known = (
        f"{counted(gained, 'link')} between sites {'was' if gained == 1 else 'were'} gained and {lost:,} lost"
    )
    yield (
        (known if gained or lost else "No link is known to have been gained or lost")
        + f"; {counts[LinkChange.STAYED]:,} stayed."
        + f" Unknown: {unknown:,}, where the linking page was not read on both sides." * bool(unknown)
    )
    rises = {
        site: row.links_gained - row.links_lost
        for site, row in sites.items()
        if row.change in (Change.STAYED, Change.MOVED)
    }
    for verb, sign in (("Rose", 1), ("Fell", -1)):
        if ranked := sorted(
            (site for site in rises if sign * rises[site] > 0), key=lambda s: -sign * rises[s]
        ):
            yield f"{verb} most, by linking sites: {listed(f'{site} ({rises[site]:+})' for site in ranked[:_NAMED])}."


def community_findings(maps: Maps, changes: Sequence[CommunityChange]) -> Iterator[str]:
    def old(row: CommunityChange) -> str:
        return f"{row.old} “{maps.old.communities.name[row.old]}”"

    def new(row: CommunityChange) -> str:
        return f"{row.new} “{maps.new.communities.name[row.new]}”"

    def is_slight(row: CommunityChange) -> bool:
        sizes = (maps.old.communities["size"].get(row.old, 0), maps.new.communities["size"].get(row.new, 0))
        return max(sizes) < _FEWEST_SITES

    known = [row for row in changes if row.change not in (Fate.UNKNOWN, Fate.STAYED)]
    sentences = []
    for row in sorted(filterfalse(is_slight, known), key=lambda row: list(Fate).index(row.change)):
        if row.change == Fate.SPLIT:
            sentences.append(
                f"Community {old(row)} split into {listed(new(r) for r in changes if r.old == row.old)}"
            )
        elif row.change == Fate.MERGED:
            sentences.append(
                f"Communities {listed(old(r) for r in changes if r.new == row.new)} merged into {new(row)}"
            )
        else:
            sentences.append(
                f"Community {old(row) if row.new is None else new(row)} {row.change}: {row.reason}"
            )
    sentences = list(dict.fromkeys(sentences))
    for sentence in sentences[: 2 * _NAMED]:
        yield f"{sentence}."
    if untold := len(sentences[2 * _NAMED :]) + sum(map(is_slight, known)):
        yield f"The table of communities has {counted(untold, 'smaller change')}."
    if not known:
        yield "No community is known to have grown, shrunk, split, merged, formed or dissolved."


def word_findings(telling: Mapping[str, list[str]]) -> Iterator[str]:
    return (f"Words that {change}: {', '.join(words)}." for change, words in telling.items() if words)


def query_findings(old: Side, new: Side, rows: Sequence[QueryChange]) -> Iterator[str]:
    if rows and old.kind_of_text != new.kind_of_text:
        yield "One study stores each page's whole text and the other its main text, so their hits differ for that too."
    for row in rows:
        if row.among == BOTH:
            yield (
                f"Search for {row.query}: of the {counted(row.old_sites_read, 'site')} read in both, "
                f"{row.old_sites:,} had a hit in {old.label} ({row.old_hits:,} of {counted(row.old_pages, 'page')}), "
                f"and {row.new_sites:,} in {new.label} ({row.new_hits:,} of {row.new_pages:,})."
            )
