"""`admit=strength` and the co-link baseline: the candidates are the linked hosts, and only links are counted."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence

from topiccrawl.expansion.back import Inlinks
from topiccrawl.expansion.members import Members
from topiccrawl.expansion.rule import Rule
from topiccrawl.rules.candidate import Candidate
from topiccrawl.rules.strength import STRENGTH
from topiccrawl.sites.moves import present_sites
from topiccrawl.sites.seed import parse_seed
from topiccrawl.sites.tally import Tally
from topiccrawl.storage import Site
from topiccrawl.storage.stored_study import index_of
from topiccrawl.text.wording import commonest
from topiccrawl.urls.scope import SiteIndex
from topiccrawl.urls.sites import front_page, site_of


class ByStrength(Rule):
    def site_at(self, url: str) -> Site:
        return Site(site_of(url), "rejected", url=front_page(url))

    def start(self, members: Members, earlier: Members) -> None:
        super().start(members, earlier)
        #: Linking hosts that are crawled to count their links.
        self._measured: dict[str, Site] = {}

    async def linked(self, step: str, layer: int, sources: Sequence[str]) -> list[Candidate]:
        tallies, index = list(map(self._walks.tally, sources)), self._members.index
        merged = {
            name: site for name, site in self._members.merged.items() if not index.host_owner(site.site)
        }
        wholes = {site.site for site in merged.values()}

        def found(moved: Mapping[str, Site]) -> list[Candidate]:
            linked = linked_sites(tallies, index, step, layer, {**moved, **merged})
            return [one for one in linked if one.site not in wholes or any(one.sources.values())]

        candidates = await self._check(found({}))
        return await self._check(found(moved)) if (moved := self._moves(candidates)) else candidates

    def _moves(self, candidates: list[Candidate]) -> dict[str, Site]:
        """The new sites of the passing candidates that have moved, by their old names."""

        def new_site(name: str) -> Site | None:
            if not ((walk := self._walks.by_site.get(name)) and (url := walk.moved_to)):
                return None
            seed = parse_seed(url)
            return Site(seed.site, "rejected", url=seed.front) if seed else self.site_at(url)

        return present_sites((one.site for one in candidates if not one.failed), new_site)

    async def linking(
        self,
        found: Mapping[str, Inlinks],
        targets: Sequence[str],
        candidate_of: Callable[[Inlinks], Candidate],
    ) -> list[Candidate]:
        judged = {one.site: one for one in await self._check(list(map(candidate_of, found.values())))}
        if hosts := self._worth_measuring(found, judged):
            sites = {host.site: Site(host.site, "rejected", url=host.url) for host in hosts}
            self._measured |= sites
            index = index_of([*self._members.admitted.values(), *sites.values()])
            for host in hosts:
                host.add_tally(self._walks.tally(host.site), index, set(targets))
            judged |= {one.site: one for one in await self._check(list(map(candidate_of, hosts)))}
        return [judged[name] for name in sorted(judged)]

    def _worth_measuring(
        self, found: Mapping[str, Inlinks], judged: Mapping[str, Candidate]
    ) -> list[Inlinks]:
        """The hosts that only lack a count of their links: first those that link to most of the set."""
        hosts = [
            inlinks
            for name, inlinks in found.items()
            if name not in self._members.admitted
            and (failed := judged[name].failed)
            and judged[name].fails_only(STRENGTH)
            and inlinks.may_have(failed.needed)
        ]
        hosts.sort(key=lambda inlinks: (-len(inlinks.uncounted), inlinks.site))
        return hosts[: self._criteria.arguments.max_measured]

    def crawled(self) -> Mapping[str, Site]:
        members = self._members
        measured = {name: site for name, site in self._measured.items() if not members.index.host_owner(name)}
        return members.admitted | measured

    def to_deepen(self, is_open: Callable[[str], bool]) -> Mapping[str, Site]:
        """The earliest unfinished layer. Its counts must be final first, as a link may prove to be a template."""
        sites = {name: site for name, site in self.crawled().items() if is_open(name)}
        first = min((site.layer or 0 for site in sites.values() if site.is_member), default=0)
        return {name: site for name, site in sites.items() if (site.layer or 0) <= first}


def linked_sites(
    tallies: Iterable[Tally], index: SiteIndex, step: str, layer: int, moved: Mapping[str, Site] | None = None
) -> list[Candidate]:
    """The candidates of a forward step, by name: the sites other than members that the `tallies` link to."""
    new_names, aliases = SiteIndex(), defaultdict(list)
    strengths: dict[str, dict[str, int]] = defaultdict(dict)
    fronts: dict[str, Counter[str]] = defaultdict(Counter)
    for old, new in (moved or {}).items():
        new_names.add(new.site)
        new_names.add(old, member=new.site)
        aliases[new.site].append(old)
        fronts[new.site][new.url] += 1
    for tally in tallies:
        for site, strength in tally.strengths(index, new_names).items():
            if site in aliases:
                strengths[site][tally.site] = strength
            elif site in tally.targets and not index.host_owner(site):
                strengths[site][tally.site] = strength
                target = tally.targets[site]
                if not index.folder_owners(site):
                    fronts[site][target.front] += target.front_links
                    continue
                for link in tally.outlinks(site):
                    if not index.owner(link.url, site):
                        fronts[site][front_page(link.url)] += len(link.sources)
    return [
        Candidate(
            site, step, layer, commonest(seen), strengths[site] or {site: 0}, aliases=aliases.get(site, [])
        )
        for site, seen in sorted(fronts.items())
    ]
