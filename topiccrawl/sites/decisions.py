"""The user's own decisions about sites. They stand above every rule, and outlast every crawl."""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import asdict, dataclass, replace
from typing import Any, NamedTuple

from topiccrawl.errors import UserError
from topiccrawl.sites.recount import recount
from topiccrawl.sites.seed import Seed, parse_seed
from topiccrawl.study import Site, Study
from topiccrawl.study.crawls import TOPIC
from topiccrawl.study.records import timestamp
from topiccrawl.text.wording import counted
from topiccrawl.urls.addresses import page_key
from topiccrawl.urls.rollup import takes_subhosts
from topiccrawl.urls.scope import SiteIndex

#: The rule that a decision is shown as, and the step of a site that no step had found.
CURATION, CURATED = "curation", "curated"
_KIND = "sites"
_NAMED = 10
_READ_ONE_BY_ONE = 50


class Choice(NamedTuple):
    """A site as the user named it, with the user's reason."""

    seed: Seed
    note: str = ""


@dataclass
class Decision:
    include: bool
    note: str
    date: str
    #: The site's row as it was before the first decision about it.
    was: dict[str, Any]
    #: The site that it was merged into, if it was.
    into: str = ""

    def earlier_site(self) -> Site:
        return Site(**self.was)

    def describe(self) -> str:
        note = f" ({self.note})" if self.note else ""
        return f"{'included' if self.include else 'excluded'} by you on {self.date}{note}"


def decisions_of(study: Study) -> dict[str, Decision]:
    return {site: Decision(**decision) for site, decision in study.decisions(_KIND).items()}


def _decisions_among(study: Study, names: Collection[str]) -> dict[str, Decision]:
    stored = study.decisions(_KIND)
    read = stored.get if len(names) < _READ_ONE_BY_ONE else dict(stored.items()).get
    return {name: Decision(**found) for name in names if (found := read(name))}


def store_decisions(study: Study, decisions: Mapping[str, Decision]) -> None:
    study.decisions(_KIND).put({site: asdict(decision) for site, decision in decisions.items()})


def apply_decisions(sites: dict[str, Site], decisions: Mapping[str, Decision]) -> None:
    """Apply the decisions to `sites`, adding those that it lacks. Applying them twice changes nothing."""
    for name, decision in decisions.items():
        site = sites.get(name) or decision.earlier_site()
        evidence = site.evidence | {
            "checks": [one for one in site.evidence.get("checks", ()) if one[0] != CURATION]
        }
        if name not in sites:
            # What the steps once made of it says nothing about today's candidates.
            evidence.pop("verdicts", None)
        site = replace(site, reason=f"{CURATION}: {decision.describe()}", decided=True, evidence=evidence)
        if decision.include:
            site.status = "seed" if site.step == "seed" else "included"
        else:
            site.status, site.crawl_state = "rejected", ""
        sites[name] = site
    for name, decision in decisions.items():
        if decision.into and (target := sites.get(decision.into)):
            target.aliases = sorted({*target.aliases, name, *sites.pop(name).aliases})


def decide(study: Study, choices: list[Choice], include: bool) -> list[str]:
    """Include or exclude the sites, all or none, and tell what was done."""
    known = _Known(study, choices)
    earlier = _decisions_among(study, [known.site(choice).site for choice in choices])
    decisions = {}
    for choice in choices:
        site = known.site(choice)
        was = earlier[site.site].was if site.site in earlier else asdict(site)
        decisions[site.site] = Decision(include, choice.note, timestamp()[:10], was)
    unknown = [name for name in decisions if name not in known.sites]
    if unknown and not include:
        index = study.site_index()
        for name in unknown:
            if (owner := index.owner(decisions[name].was["url"], name)) and owner not in decisions:
                raise UserError(
                    f"{name} is part of the member {owner}, which can be excluded only as a whole"
                )
    _take_effect(study, decisions, {})
    lines = [f"{'Included' if include else 'Excluded'} {_listed(decisions)}."]
    if unknown:
        lines.append(f"New to the study, so check the spelling of {_listed(unknown)}.")
    return lines


def merge(study: Study, choices: list[Choice]) -> list[str]:
    """Make the sites one member, under the name of the first. Withdrawing the others parts them again."""
    known, earlier = _Known(study, choices), decisions_of(study)
    target, *others = {site.site: site for site in map(known.site, choices)}.values()
    if not others:
        raise UserError(f"there is nothing to merge: these are all the site {target.site}")
    decisions = {
        name: replace(one, into=target.site) for name, one in earlier.items() if one.into in known.sites
    }
    decisions = {name: one for name, one in decisions.items() if name not in known.sites}
    for site in (target, *others):
        was = earlier[site.site].was if site.site in earlier else asdict(site)
        into = "" if site is target else target.site
        decisions[site.site] = Decision(True, choices[0].note, timestamp()[:10], was, into)
    _take_effect(study, decisions, {})
    return [f"Merged into {target.site}: {_listed([site.site for site in others])}."]


def unmerge(study: Study, choices: list[Choice]) -> list[str]:
    """Make merged sites their own again. A site that others were merged into parts from them all."""
    names = {name for choice in choices for name in _names(choice)}
    merged = {name: one for name, one in decisions_of(study).items() if one.into}
    undone = {name: one for name, one in merged.items() if name in names}
    undone = undone or {name: one for name, one in merged.items() if one.into in names}
    if not undone:
        raise UserError(f"there is no merge to undo for {_listed([choice.seed.site for choice in choices])}")
    _take_effect(study, {}, undone)
    return [f"No longer merged: {_listed(undone)}."]


def withdraw(study: Study, choices: list[Choice]) -> list[str]:
    """Give the sites the verdicts that they had before the user's."""
    known, decisions = _Known(study, choices), decisions_of(study)
    names = dict.fromkeys(
        next(filter(decisions.__contains__, _names(one)), None) or known.site(one).site for one in choices
    )
    if undecided := [name for name in names if name not in decisions]:
        raise UserError(f"there is nothing to undo for {_listed(undecided)}")
    undone = {name: one for name, one in decisions.items() if name in names or one.into in names}
    _take_effect(study, {}, undone)
    return [f"Left to the rules again: {_listed(undone)}."]


def undoing(study: Study, names: Iterable[str]) -> Callable[[Study], None]:
    """A function that puts the decisions about these sites back as they are now."""
    touched = set(names)
    touched.update(alias for site in study.get_sites(list(touched)).values() for alias in site.aliases)
    earlier = _decisions_among(study, touched)

    def restore(later: Study) -> None:
        now = _decisions_among(later, touched)
        undone = {
            name: one for name, one in now.items() if name not in earlier or one.into != earlier[name].into
        }
        if undone:
            _take_effect(later, {}, undone)
        if taken := {name: one for name, one in earlier.items() if now.get(name) != one}:
            _take_effect(later, taken, {})

    return restore


def choice_of(written: str | Site) -> Choice:
    """The choice of one of the study's sites, or of the site that a name or an address stands for."""
    if isinstance(written, Site):
        return Choice(Seed(written.site, f"http://{written.site}/", written.url))
    seed = parse_seed(written) or parse_seed(f"http://{written}")
    if seed is None:
        raise UserError(f"{written[:80]!r} is not a site's name or a URL")
    return Choice(seed)


def named_sites(study: Study, written: Collection[str]) -> dict[str, Site]:
    """The site of the study that each name or address stands for. One that it does not know refuses them all."""
    sites = study.get_sites(list(written))
    choices = {name: choice_of(name) for name in written if name not in sites}
    known = _Known(study, list(choices.values()))
    index = study.site_index() if choices else SiteIndex()
    for name, choice in choices.items():
        site = known.site(choice)
        if site.site not in known.sites:
            if not (owner := index.owner(choice.seed.url, site.site)):
                raise UserError(f"the study has no site {site.site}. Check the spelling, or include it first")
            site = study.get_sites([owner])[owner]
        sites[name] = site
    return {name: sites[name] for name in written}


class _Known:
    """The study's sites that some choices may mean."""

    def __init__(self, study: Study, choices: list[Choice]) -> None:
        names = [name for choice in choices for name in _names(choice)]
        self.sites = study.get_sites(names)
        if any(self.sites.keys().isdisjoint(_names(choice)) for choice in choices):
            wanted = set(names)
            for site in study.sites(renames=1):
                self.sites = dict.fromkeys(wanted.intersection(site.aliases), site) | self.sites
        self.sites |= {site.site: site for site in self.sites.values()}

    def site(self, choice: Choice) -> Site:
        """The known folder or site, under its present name, or else the site that the choice would seed."""
        if found := next(filter(None, map(self.sites.get, _names(choice))), None):
            return found
        name = choice.seed.site
        # It gets the narrower scope, until a crawl knows better.
        subhosts = takes_subhosts(name, academic=True)
        return Site(name, "rejected", CURATED, 1, url=choice.seed.front, subhosts=subhosts)


def _names(choice: Choice) -> tuple[str, str]:
    return page_key(choice.seed.url).rstrip("/"), choice.seed.site


def _take_effect(study: Study, taken: Mapping[str, Decision], undone: Mapping[str, Decision]) -> None:
    """Store the decisions, and then change the rows that they touch, in every crawl.

    A running crawl looks for new decisions after it has written its own rows, so this order loses none.
    """
    with study.store.atomically():
        store_decisions(study, taken)
        for name in undone:
            study.decisions(_KIND).delete(name)
    targets = [decision.into for decision in (*taken.values(), *undone.values()) if decision.into]
    shown = study.shown.crawl
    for crawl in {shown, *study.crawls()}:
        view = study.of(crawl)
        before = view.get_sites([*taken, *undone, *targets])
        after = {name: replace(site) for name, site in before.items()}
        apply_decisions(after, taken)
        for name, decision in undone.items():
            after[name] = decision.earlier_site()
            if after[name].step == CURATED:
                del after[name]
            if decision.into in after:
                parted = {name, *decision.earlier_site().aliases}
                after[decision.into].aliases = [
                    one for one in after[decision.into].aliases if one not in parted
                ]
        if crawl != shown and undone:  # A decision keeps the earlier row of the shown crawl only.
            _undo_in_other_crawl(view, after, undone)
        recount(view, before, after)


def _undo_in_other_crawl(view: Study, sites: dict[str, Site], undone: Iterable[str]) -> None:
    stored = view.get_sites(list(undone))
    for name in undone:
        old = stored.get(name)
        if old and old.step in ("seed", crawl_step(view)):
            status = "seed" if old.step == "seed" else "included"
            sites[name] = replace(old, status=status, decided=False, reason=visited_reason(view, status))
        else:
            sites.pop(name, None)


def crawl_step(view: Study) -> str:
    """The step of the sites that a crawl other than the members' brings in."""
    return "focused" if view.crawl.startswith(TOPIC) else view.crawl


def visited_reason(view: Study, status: str) -> str:
    relevant = "relevant " if view.crawl.startswith(TOPIC) else ""
    return "a seed" if status == "seed" else f"the {crawl_step(view)} crawl stored a {relevant}page here"


def _listed(names: Collection[str]) -> str:
    more = ", ..." if len(names) > _NAMED else ""
    return f"{counted(len(names), 'site')}: {', '.join(list(names)[:_NAMED])}{more}"
