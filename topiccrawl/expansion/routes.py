"""Where the walk of each member starts: its front page, and the URLs that other members link to."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping

from topiccrawl.crawl.task import Kind, Task
from topiccrawl.crawl.walk import Route, Walk
from topiccrawl.expansion.looks import Errands
from topiccrawl.study import Site
from topiccrawl.text.wording import highest_first
from topiccrawl.urls.addresses import page_key
from topiccrawl.urls.scope import SiteIndex

#: Links from a site's own or a later layer are known only after its crawl. Every host would stand idle while a few
#: worked off long lists of them, so only the most linked URLs are added then.
LATE_ENTRIES = 5
#: Of several spellings of a page, the one with most ways to try is taken.
_PREFERENCE = {Kind.BARE: 0, Kind.ENTRY: 1}


def routes_of(
    members: Mapping[str, Site],
    index: SiteIndex,
    walks: Mapping[str, Walk],
    given: Iterable[Task],
    errands: Errands,
) -> dict[str, Route]:
    """`walks` are the members' walks so far, and `given` are entries from elsewhere, such as the seeds' URLs."""
    entries: dict[str, set[tuple[str, str]]] = {
        name: {(site.url, Kind.ENTRY)} for name, site in members.items()
    }
    late: dict[str, Counter[str]] = defaultdict(Counter)
    for task in given:
        if task.group in entries:
            entries[task.group].add((task.url, task.kind))
    for name, source in members.items():
        for target, links in walks[name].tally.links_to(index).items() if source.is_member else ():
            if target == name or not members[target].is_member:
                continue
            if (members[target].layer or 0) > (source.layer or 0):
                entries[target].update((link.url, Kind.PAGE) for link in links)
            else:
                late[target].update({link.url: len(link.sources) for link in links})
    return {
        name: Route(
            sorted(entries[name], key=lambda entry: (_PREFERENCE.get(Kind(entry[1]), 2), entry[0])),
            _late_entries(late[name], walks[name]),
            errands.short_links(walks[name].tally),
        )
        for name in members
    }


def _late_entries(links: Counter[str], walk: Walk) -> list[str]:
    """Those that the walk reaches in any case, or cannot come to, are left out, so that they cause no second walk."""
    if not walk.progress.takes_late:
        return []
    most_linked = highest_first(links)[:LATE_ENTRIES]
    reached = set(walk.tally.keys[: walk.progress.before_late]) if most_linked else set()
    return [url for url in most_linked if page_key(url) not in reached]
