"""The candidates of `admit=evidence`: what the members' tallies and a look at each site say of it."""

from collections import Counter, defaultdict
from collections.abc import Awaitable, Callable, Sequence
from copy import copy, deepcopy
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import filterfalse

from topiccrawl.crawl.task import Kind
from topiccrawl.crawl.walk import digest
from topiccrawl.expansion.criteria import Criteria
from topiccrawl.expansion.looks import Errands, Look, present_sites
from topiccrawl.expansion.members import Members
from topiccrawl.rules import signs
from topiccrawl.rules.accounts import own_accounts
from topiccrawl.rules.candidate import Candidate
from topiccrawl.rules.dossier import Dossier, Mention, pages_by_member
from topiccrawl.rules.keywords import Keywords
from topiccrawl.rules.units import Units
from topiccrawl.rules.yardstick import Yardstick
from topiccrawl.sites.tally import Outlink, Tally
from topiccrawl.study import Site
from topiccrawl.text.wording import commonest, highest_first
from topiccrawl.urls.addresses import origin_of
from topiccrawl.urls.filters import is_file
from topiccrawl.urls.platforms import is_account
from topiccrawl.urls.sites import front_page, site_of, without_mirror

_SERVICES = Keywords.of_services()


@dataclass
class _File:
    """One site's dossier while it is put together."""

    dossier: Dossier
    #: How often each form of its front page, and each of its URLs, was linked.
    fronts: Counter[str] = field(default_factory=Counter)
    urls: Counter[str] = field(default_factory=Counter)
    aliases: set[str] = field(default_factory=set)
    #: The candidate that a back step has made of it.
    found: Candidate | None = None

    @cached_property
    def sources(self) -> dict[str, int]:
        return pages_by_member(self.dossier.mentions)

    @property
    def url(self) -> str:
        return commonest(self.fronts)

    def joined(self, other: "_File") -> "_File":
        """This file with that of a site that has moved here."""
        one, two = self.dossier, other.dossier
        dossier = replace(one, mentions=one.mentions + two.mentions, links_to=two.links_to | one.links_to)
        aliases = {*self.aliases, two.site, *other.aliases} - {one.site}
        return replace(self, dossier=dossier, aliases=aliases, found=self.found or other.found)


@dataclass
class StepMemo:
    """What a step last worked out. A crawl plans many times, mostly with nothing new for the step."""

    #: A digest of the tallies and members that it rests on.
    basis: str
    units: Units
    files: dict[str, _File]
    to_look_at: list[str]
    looks: dict[str, Look] | None = None
    judged: list[Candidate] = field(default_factory=list)


class Dossiers:
    """`tally` gives a member's tally, and `judge` adds the checks to candidates.

    Unless the crawl `goes_on`, no candidate waits for its look.
    """

    def __init__(
        self,
        members: Members,
        criteria: Criteria,
        errands: Errands,
        tally: Callable[[str], Tally],
        judge: Callable[[list[Candidate]], Awaitable[None]],
        goes_on: bool,
        memos: dict[tuple[str, int], StepMemo],
    ) -> None:
        self._members = members
        self._criteria = criteria
        self._errands = errands
        self._tally = tally
        self._judge = judge
        self._goes_on = goes_on
        self._memos = memos
        self._starts = list(members.admitted)
        self._units = Units(criteria.universities)
        self._first_yardstick: Yardstick | None = None

    def site_at(self, url: str, *, named: bool = False) -> Site:
        """The site that holds a URL outside the members."""
        self._units.learn(url, host := site_of(url), named=named)
        name, path = self._units.split(url, host)
        aliases = [alias] if (alias := _mirror_name(name, host)) else []
        subhosts = self._criteria.takes_subhosts(name)
        return Site(name, "rejected", url=_front(url, host, name, path), subhosts=subhosts, aliases=aliases)

    async def candidates(
        self, step: str, layer: int, starts: Sequence[str], linkers: list[Candidate] | None = None
    ) -> list[Candidate]:
        """The judged candidates of a step: the sites that the members `starts` link to, or a back step's `linkers`."""
        members, tallies = self._members, [self._tally(name) for name in starts]
        self._adopt_mirrors(tallies)
        basis = digest(
            [(tally.site, tally.keys, tally.size, tally.targets) for tally in tallies],
            [(site.site, site.url, site.subhosts, site.aliases) for site in members.admitted.values()],
            [example.portrait for example in self._examples],
            (linkers, members.decided, self._units.folders(), self._goes_on),
        )
        memo = self._memos.get((step, layer))
        if memo is None or memo.basis != basis:
            files = self._files(tallies)
            files = files if linkers is None else self._files_of_linkers(linkers, files)
            memo = StepMemo(basis, deepcopy(self._units), files, self._worth_a_look(files, tallies))
            self._memos[step, layer] = memo
        self._units = deepcopy(memo.units)
        looks = {name: self._look(memo.files[name]) for name in memo.to_look_at}
        if looks != memo.looks:
            await self._judge(judged := self._unjudged(memo.files, looks, tallies, step, layer))
            memo.looks, memo.judged = looks, judged
        self._first_yardstick = self._first_yardstick or next((one.yardstick for one in memo.judged), None)
        return memo.judged

    def _files_of_linkers(self, linkers: list[Candidate], linked: dict[str, _File]) -> dict[str, _File]:
        """A file for each of the `linkers`. Those that the members link back to have theirs in `linked`."""
        files = {}
        for candidate in linkers:
            file = files[candidate.site] = linked.get(candidate.site) or _File(Dossier(candidate.site))
            file.found, member = candidate, self._members.admitted.get(candidate.site)
            file.fronts[member.url if member else candidate.url] += 1
            file.aliases.update(filter(None, [_mirror_name(candidate.site, site_of(candidate.url))]))
            # A provider that names a linking host has seen at least one page.
            file.dossier.links_to = {name: max(pages, 1) for name, pages in candidate.sources.items()}
            file.dossier.is_linker = True
        return files

    def _adopt_mirrors(self, tallies: list[Tally]) -> None:
        members = self._members
        for site in sorted({site for tally in tallies for site in tally.targets}):
            if (host := without_mirror(site)) != site and not members.index.host_owner(site):
                members.add_aliases(members.index.host_owner(host), [site])

    def _files(self, tallies: list[Tally]) -> dict[str, _File]:
        """A file for each site outside the members that the tallies link to."""
        index = self._members.index
        # Members link to many of the same URLs, so each URL is looked at once.
        by_url: dict[tuple[str, str], list[tuple[Tally, Outlink]]] = defaultdict(list)
        for tally in tallies:
            for host in filterfalse(index.host_owner, tally.targets):
                for link in tally.outlinks(host):
                    by_url[link.url, host].append((tally, link))
        by_url = {address: links for address, links in by_url.items() if not index.owner(*address)}
        for (url, host), links in by_url.items():
            self._units.learn(url, host, {link.anchor for _, link in links})
        files: dict[str, _File] = {}
        for (url, host), links in by_url.items():
            name, path = self._units.split(url, host)
            file = files.get(name) or files.setdefault(name, _File(Dossier(name)))
            file.dossier.mentions += [_mention(tally, link, path) for tally, link in links]
            file.urls[url] = count = sum(len(link.sources) for _, link in links)
            file.fronts[_front(url, host, name, path)] += count
            if alias := _mirror_name(name, host):
                file.aliases.add(alias)
        return dict(sorted(files.items()))

    def _unjudged(
        self, files: dict[str, _File], looks: dict[str, Look], tallies: list[Tally], step: str, layer: int
    ) -> list[Candidate]:
        files, looks = _under_present_names(files, looks)
        dossiers = {name: self._with_look(file.dossier, looks.get(name)) for name, file in files.items()}
        yardstick = self._yardstick(list(dossiers.values()), tallies)
        candidates = []
        for name, file in files.items():
            if file.found:
                candidate = replace(file.found, site=name, url=file.url, checks=[], signs=[])
            else:
                candidate = Candidate(name, step, layer, file.url, file.sources)
            earlier = looks[name].site.aliases if name in looks else ()
            candidate.aliases = sorted(file.aliases.union(alias for alias in earlier if alias not in files))
            candidate.dossier, candidate.yardstick = dossiers[name], yardstick
            candidates.append(candidate)
        return candidates

    def _yardstick(self, dossiers: list[Dossier], tallies: list[Tally]) -> Yardstick:
        criteria, sizes = self._criteria, {tally.site: tally.size for tally in tallies}
        topic, decided = criteria.arguments.topic or "", self._members.decided
        return Yardstick(
            self._examples, dossiers, sizes, _SERVICES.entry_for, topic, criteria.universities, decided
        )

    @cached_property
    def _examples(self) -> list[Dossier]:
        look, members = self._errands.look_at_member, self._members.admitted
        return [Dossier(name, portrait=look(members[name], self._tally(name))) for name in self._starts]

    def _worth_a_look(self, files: dict[str, _File], tallies: list[Tally]) -> list[str]:
        """The likeliest by their links alone, up to `max_looks`. A site that no text could bring in is left out."""
        criteria, yardstick = self._criteria, self._yardstick([], tallies)
        promises = {}
        for name, file in files.items():
            file.dossier.unread = "its links do not speak for it"
            promise = signs.promise(file.dossier, yardstick, criteria.arguments.min_evidence)
            if (
                promise is not None
                and not criteria.keywords.entry_for(name)
                and file.url not in criteria.ignored
            ):
                promises[name] = promise
                file.dossier.unread = "beyond max_looks"
        return highest_first(promises)[: criteria.arguments.max_looks]

    def _look(self, file: _File) -> Look:
        name = file.dossier.site
        subhosts = self._criteria.takes_subhosts(name)
        site = Site(name, "rejected", url=file.url, subhosts=subhosts, aliases=sorted(file.aliases))
        linked = list(filterfalse(is_file, highest_first(file.urls)))
        # What a site with a name of its own has moved to is a site too, even where that is a folder.
        return self._errands.look(
            site,
            lambda url: self.site_at(url, named=True),
            linked,
            self._criteria.member_pages,
            Kind.of_entry(bool(file.found and file.found.is_bare)),
        )

    def _with_look(self, dossier: Dossier, look: Look | None) -> Dossier:
        if look is None:
            return dossier
        linked, neighbours = {}, set()
        for url in look.portrait.links if look.portrait else ():
            site = site_of(url)
            if (member := self._members.index.owner(url, site)) and member != dossier.site:
                linked[member] = 1
            neighbours.add(member or self._units.split(url, site)[0])
        dossier = copy(dossier)
        dossier.portrait, dossier.unread = look.portrait, look.unread or "max_pages was reached"
        dossier.is_pending = look.is_pending and self._goes_on
        dossier.links_to, dossier.neighbours = linked | dossier.links_to, neighbours
        return dossier

    def describe_starts(self) -> None:
        """Give the seeds and the included sites their kinds and scores, which no step has judged."""
        yardstick = self._first_yardstick or self._yardstick([], [])
        for example in self._examples:
            site = self._members.admitted[example.site]
            site.kind, site.topic_score = yardstick.summary(example)


def accounts_of(tally: Tally) -> list[str]:
    """A member's own social and code accounts."""
    units = Units()
    links = (
        (account, _mention(tally, link, units.split(link.url, account)[1]))
        for account in filter(is_account, tally.targets)
        for link in tally.outlinks(account)
    )
    return own_accounts(tally.site, tally.title, links)


def _mention(tally: Tally, link: Outlink, path: str) -> Mention:
    return Mention(tally.site, path, link.anchor, link.place, link.rel, link.sources)


def _front(url: str, host: str, name: str, path: str) -> str:
    """The front page of the site `name`, at the address that `url` uses. `path` leads from there to `url`."""
    if "/" in host or "/" not in name:
        return front_page(url)
    return url if path in ("", "/") else f"{origin_of(url)}/{name.partition('/')[2]}/"


def _mirror_name(name: str, host: str) -> str:
    """The name of the site `name` on the mirror `host`, or ``""`` if that is its own host."""
    own, slash, folder = name.partition("/")
    return f"{host}{slash}{folder}" if host != own and "/" not in host and without_mirror(host) == own else ""


def _under_present_names(
    files: dict[str, _File], looks: dict[str, Look]
) -> tuple[dict[str, _File], dict[str, Look]]:
    """Join the files of the sites that have moved with those of their new names."""
    present = present_sites(look.site for look in looks.values())
    joined = {name: file for name, file in files.items() if name not in present}
    kept = {name: look for name, look in looks.items() if name not in present}
    for name, file in files.items():
        if site := present.get(name):
            if site.site not in joined:
                joined[site.site] = _File(
                    replace(file.dossier, site=site.site, mentions=[], links_to={}), Counter([site.url])
                )
            joined[site.site] = joined[site.site].joined(file)
            if name in looks:
                kept.setdefault(site.site, looks[name])
    return dict(sorted(joined.items())), kept
