"""Where the walks of members start, beside their front pages: at the URLs that the user and other members name."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping

from topiccrawl.crawl.task import Kind, Task
from topiccrawl.expansion.members import Members
from topiccrawl.sites.decisions import CURATED, Decisions
from topiccrawl.sites.moves import SeedSite
from topiccrawl.sites.tally import Tally
from topiccrawl.text.wording import highest_first

#: Of a member's URLs that its own layer or a later one links to, only this many are added, and only at the end.
#: With all of them, most hosts would stand idle while a few worked off long lists.
_LATE_ENTRIES = 5


def given_entries(seeds: Mapping[str, SeedSite], decisions: Decisions) -> list[Task]:
    """The entry pages that the user has named, as seeds or in decisions, and those that the seeds have moved to."""
    merged = decisions.merges
    entries = [
        Task(url, merged.get(name, name), kind=Kind.of_entry(seed.bare))
        for name, found in seeds.items()
        for seed in found.seeds
        for url in (seed.front, seed.url)
    ]
    entries += (Task(move.url, name, kind=Kind.ENTRY) for name in seeds for move in seeds[name].moves)
    included = [name for name, decision in decisions.verdicts.items() if decision.include]
    entries += (
        Task(site.url, merged.get(name, name), kind=Kind.of_entry(name not in merged))
        for name, site in decisions.earlier_sites([*included, *merged]).items()
        if name in merged or site.step == CURATED
    )
    return entries


def linked_entries(members: Members, tally: Callable[[str], Tally], with_late: bool) -> list[Task]:
    """The URLs of each member that members of earlier layers link to, and `with_late` the most linked of the others."""
    entries: list[Task] = []
    late: dict[str, Counter[str]] = defaultdict(Counter)
    for name, source in members.admitted.items():
        for target, links in tally(name).links_to(members.index).items():
            if (members.admitted[target].layer or 0) > (source.layer or 0):
                entries += (Task(link.url, target) for link in links)
            elif with_late and target != name:
                late[target].update({link.url: len(link.sources) for link in links})
    return entries + [
        Task(url, name) for name, urls in late.items() for url in highest_first(urls)[:_LATE_ENTRIES]
    ]
