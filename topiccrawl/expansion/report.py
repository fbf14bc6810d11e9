"""A study's verdicts in a few lines: the candidates of each step, and how many each filter removed."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from topiccrawl.expansion.flow import as_ruled, is_candidate
from topiccrawl.rules.candidate import SITE_LIMIT, verdicts_of
from topiccrawl.rules.evidence import NOT_READ
from topiccrawl.sites.decisions import CURATION, MERGES, Decisions
from topiccrawl.storage import Site, StoredStudy
from topiccrawl.storage.crawls import MEMBERS
from topiccrawl.storage.log import collection_of
from topiccrawl.storage.stored_study import index_of
from topiccrawl.text.wording import counted, listed, tally

_ADMITTED = ""
_FOREIGN_WORTH_AN_ENCODER = 3
#: How many of the sites that joined or left have their reasons shown: in a first run, and in a later one.
_NAMED_AT_FIRST, _NAMED = 5, 20


class StepState(NamedTuple):
    """How far the provider has answered about the sites whose backlinks a step needs."""

    provider: str
    targets: int
    unanswered: int
    #: How many answers are known to miss something, by cause.
    gaps: Mapping[str, int]


class Growth(NamedTuple):
    """How the members were last judged, and which limits cut their growth short."""

    #: The judge's name. It is empty unless the learned judge chose the members.
    judge: str = ""
    encoder: str | None = None
    min_probability: float = 0.5
    #: How many candidates have been read, how many wait for that, and whether `max_looks` keeps them waiting.
    read: int = 0
    waiting: int = 0
    is_cut_short: bool = False
    #: How many rejected sites are in a language that no example has.
    foreign: int = 0
    unsettled: Sequence[str] = ()
    #: How many passing candidates `max_sites` keeps out.
    without_room: int = 0

    @property
    def wants_encoder(self) -> bool:
        return self.foreign >= _FOREIGN_WORTH_AN_ENCODER and not self.encoder


def growth_of(study: StoredStudy) -> Growth:
    stored = study.own("state")
    if (without_room := stored.get("without_room")) is None:  # Format 2 has only the steps' counts.
        without_room = sum(counts.get(SITE_LIMIT, 0) for _, counts in stored.get("fates", ()))
    return Growth(**stored.get("growth", {}), without_room=without_room)


def store_report(study: StoredStudy, sites: list[Site], states: Mapping[str, StepState]) -> None:
    """Keep each step's counts, so that `status` need not read every candidate, and how far the log had come."""
    fates = {"fates": list(_fates(study, sites).items()), "merged": _merged(study)}
    without_room = sum(site.reason.startswith(f"{SITE_LIMIT}:") for site in sites)
    study.own("state").put(
        {"steps": states, "entries": len(study.log), "without_room": without_room, **fates}
    )


def _merged(study: StoredStudy) -> str:
    """The revision of the merges. No other decision changes the steps' counts."""
    return study.revision([collection_of(MERGES)])


def step_states(study: StoredStudy) -> dict[str, StepState]:
    """The steps that the crawl has taken, also those that found nothing."""
    return {step: StepState(*state) for step, state in study.own("state").get("steps", {}).items()}


def verdict_lines(study: StoredStudy) -> list[str]:
    if not (members := study.members()):
        return []
    seeds = counted(sum(site.status == "seed" for site in members), "seed")
    crawls = tally(Counter(site.crawl_state for site in members))
    lines = [f"Sites: {counted(len(members), 'member')} ({crawls}), of them {seeds}."]
    silent = [one for one in members if one.status == "seed" and not one.pages and one.evidence.get("skips")]
    if silent:
        causes = (f"{one.site} ({tally(one.evidence['skips'])})" for one in silent)
        lines.append(f"  Seeds that gave no page: {listed(causes)}.")
    states, fates = step_states(study), _current_fates(study)
    for step in dict.fromkeys([*states, *fates]):
        lines.append(_step_line(step, Counter(fates.get(step))))
        if step in states and states[step].targets:
            lines += _provider_lines(states[step])
    lines += _growth_lines(growth_of(study))
    decisions = Decisions(study)
    decided = Counter("included" if one.include else "excluded" for one in decisions.verdicts.values())
    if decided := decided + Counter(merged=len(decisions.merges)):
        lines.append(f"  curation: {tally(decided)}.")
    is_read = any(site.pages for site in members) and all(site.crawl_state != "pending" for site in members)
    if is_read and study.shown.crawl == MEMBERS and not fates and not next(study.links(), None):
        lines.append("  The seeds' pages link to no other site, so there were no candidates.")
    return lines


def _growth_lines(growth: Growth) -> list[str]:
    lines = []
    if growth.is_cut_short:
        lines.append(
            f"  Growth was cut short by max_looks={growth.read}, with {counted(growth.waiting, 'candidate')} "
            "not read. A higher -a max_looks= goes on from here."
        )
    elif growth.waiting:
        lines.append(f"  Waiting to be read: {counted(growth.waiting, 'candidate')}.")
    if growth.without_room:
        lines.append(
            f"  Growth was cut short by max_sites, with {counted(growth.without_room, 'passing candidate')} "
            "left waiting. A higher -a max_sites= goes on from here."
        )
    if growth.unsettled:
        lines.append(f"  Left out, as they kept joining and leaving in turn: {listed(growth.unsettled)}.")
    if growth.wants_encoder:
        lines.append(
            f"  {growth.foreign:,} rejected sites are in languages that no example has. To compare them by meaning, "
            "install the neural extra and add -a encoder=default, or include one peer in each language."
        )
    return lines


def change_lines(study: StoredStudy, earlier: Collection[str]) -> list[str]:
    sites = {site.site: site for site in study.members()}
    joined, left = member_changes(sites | study.get_sites(sorted({*earlier} - sites.keys())), earlier)
    return [
        *_listing("Joined", joined, _NAMED if earlier else _NAMED_AT_FIRST),
        *_listing("Left", left, _NAMED),
    ]


def member_changes(
    sites: Mapping[str, Site], earlier: Collection[str]
) -> tuple[list[tuple[str, str]], list[tuple[str, str]]]:
    """Who has joined and who has left since the members were `earlier`, each with the reason."""
    members = {name: site for name, site in sites.items() if site.is_member}
    holders = index_of(members.values())

    def fate(name: str) -> str:
        if name in sites:
            return sites[name].reason
        holder = holders.owner(f"http://{name}/")
        return f"now part of {holder}" if holder else "no step reaches it any more"

    joined = [site for name, site in members.items() if name not in earlier and site.status != "seed"]
    joined.sort(key=lambda site: (-(site.probability or 0), site.site))
    gone = sorted(name for name in earlier if name not in members)
    return [(site.site, site.reason) for site in joined], [(name, fate(name)) for name in gone]


def store_earlier_members(study: StoredStudy, names: Collection[str]) -> None:
    study.own("run").put({"members": sorted(names)})


def earlier_members(study: StoredStudy) -> set[str] | None:
    """The members as the latest run found them, if it has noted them."""
    names = study.own("run").get("members")
    return None if names is None else set(names)


def _listing(verb: str, sites: list[tuple[str, str]], most: int) -> list[str]:
    if not sites:
        return []
    lines = [f"{verb}: {counted(len(sites), 'site')}."]
    lines += (f"  {name}: {reason}" for name, reason in sites[:most])
    if more := [name for name, _ in sites[most:]]:
        lines.append(f"  and {len(more):,} more" + (f": {', '.join(more)}" if most == _NAMED else ""))
    return lines


def step_counts(study: StoredStudy) -> dict[str, tuple[int, Counter[str]]]:
    """For each step, how many candidates it admitted, and how many each rule removed."""
    return {
        step: (counts.pop(_ADMITTED, 0), Counter(counts)) for step, counts in _current_fates(study).items()
    }


def _current_fates(study: StoredStudy) -> dict[str, Counter[str]]:
    stored = study.own("state")
    is_current = stored.get("merged") == _merged(study)
    return dict(stored.get("fates")) if is_current else _fates(study, study.sites())


def _fates(study: StoredStudy, sites: Iterable[Site]) -> dict[str, Counter[str]]:
    """For each step, its candidates by the rule that removed them, before any decision of the user's.

    Hosts that rolled up are not counted.
    """
    fates: dict[str, Counter[str]] = defaultdict(Counter)
    for site in (ruled for now, ruled in as_ruled(study, sites) if is_candidate(now, ruled)):
        # Of a site's verdicts in several hops of a step, the last counts.
        steps = {one.step: one.failed for one in verdicts_of(site) if one.site == site.site}
        for step, failed in steps.items():
            fates[step][next(iter(failed), _ADMITTED if site.is_member else CURATION)] += 1
        if not steps:  # Another kind of crawl has found the site, or its row was kept without its verdicts.
            fates[site.step][_ADMITTED if site.is_member else site.reason.partition(":")[0]] += 1
    return fates


def _step_line(step: str, fates: Counter[str]) -> str:
    line = f"  {step}: {counted(fates.total(), 'candidate')}, {fates[_ADMITTED]:,} admitted"
    line += f", {fates[NOT_READ]:,} not read" if fates[NOT_READ] else ""
    removed = {f"by {rule}": count for rule, count in fates.items() if rule not in (_ADMITTED, NOT_READ)}
    return f"{line}; removed {tally(removed)}." if removed else f"{line}."


def _provider_lines(state: StepState) -> list[str]:
    gaps = f" ({tally(state.gaps)})" if state.gaps else ""
    answered = f"{state.targets - state.unanswered:,} of {counted(state.targets, 'site')}"
    lines = [f"    {state.provider} has answered for {answered}{gaps}."]
    if state.unanswered:
        provider = state.provider.partition(":")[0]
        lines.append(
            f"    The step is incomplete. A run with the provider {provider} goes on, for up to max_queries more."
        )
    return lines
