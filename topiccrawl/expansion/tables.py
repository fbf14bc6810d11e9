"""The tables that help to tune and curate an expansion."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from typing import Any

from topiccrawl.backlinks.answers import Answers, Evidence
from topiccrawl.expansion.criteria import IN_ORDER
from topiccrawl.expansion.hits import hit_trail, read_hit
from topiccrawl.expansion.report import growth_of
from topiccrawl.rules.candidate import SITE_LIMIT, UNSETTLED, Verdict, verdicts_of
from topiccrawl.rules.domains import DOMAIN_STRUCTURE
from topiccrawl.rules.evidence import NOT_READ
from topiccrawl.rules.kinds import kind_of_address
from topiccrawl.sites.tally import Tally, stored_tally
from topiccrawl.storage import Site, StoredStudy
from topiccrawl.urls.rollup import lies_below
from topiccrawl.urls.sites import site_of

Table = tuple[Sequence[str], list[Sequence[Any]]]

_VALUES = (*range(1, 13), 15, 20, 30, 50, 100)
_VALUES_OF = {
    "min_probability": tuple(number / 10 for number in range(1, 10)),
    # The threshold of a study that the points of version 0.2 have judged.
    "min_evidence": tuple(number / 2 for number in range(2, 17)),
}
#: A near miss reached this share of each threshold, or else has this many members linking to it.
_NEAR_SHARE = 0.5
_NEAR_MEMBERS = 2
_ANCHORS_SHOWN = 3


def likelihood(site: Site) -> float:
    """How likely a judged site is a peer, as a number to sort by. One that a rule keeps out in any case comes last."""
    verdict = _best_verdict(site)
    if verdict is None:
        return -1.0
    if site.probability is not None:
        return site.probability
    share = min((check.found / check.needed for check in verdict.thresholds.values()), default=1)
    if not verdict.failed or "signs" in site.evidence:
        return max(share, -0.5)
    # A site that its domain keeps out ranks below any site that only missed a threshold.
    members = len(site.evidence.get("sources", ()))
    return min(share, 1) * (1 + members) / (2 + members) - (not _only_thresholds(verdict))


def is_unread(site: Site) -> bool:
    """Whether it is out only because it could not be read, or has not been yet."""
    failed = [rule for rule, passed, *_ in site.evidence.get("checks", ()) if not passed]
    return not site.is_member and failed == [NOT_READ]


def _best_verdict(site: Site) -> Verdict | None:
    """The verdict of the step in which the site came nearest, of those with one obstacle at most."""
    judged = [one for one in verdicts_of(site) if one.site == site.site and _one_obstacle(one)]
    return max(judged, key=_closeness, default=None)


def near_misses(study: StoredStudy) -> Table:
    """Rejected sites worth a look, the likeliest first, as a sheet that `include` and `exclude` read back."""
    linked_from = Counter(link.target for link in study.links())
    tally_of = cache(partial(stored_tally, study.shown))
    needed = growth_of(study).min_probability
    found = []
    for site in study.sites(status="rejected"):
        if site.decided or not (best := _best_verdict(site)):
            continue
        members = linked_from[site.site]
        share = _closeness(best) if site.probability is None else min(1, site.probability / needed)
        if share >= _NEAR_SHARE or (members >= _NEAR_MEMBERS and share >= 0) or site.evidence.get("unjudged"):
            reason = "; ".join(f"{rule}: {detail}" for rule, detail in best.failed.items())
            anchors = site.evidence.get("anchors") or _anchors(site, tally_of)
            row = (site.site, "", "", best.step, reason, round(share, 2), members, site.url, site.title)
            described = (
                " | ".join(anchors),
                site.kind or kind_of_address(site.site),
                site.topic_score,
                site.probability,
            )
            is_weighed = site.probability is not None or "signs" in site.evidence
            rank = likelihood(site) if is_weighed else share * (1 + members)
            found.append(((not _only_thresholds(best), -rank, site.site), (*row, *described)))
    columns = ("site", "decision", "note", "step", "reason", "closeness", "linked_from", "url", "title")
    return (*columns, "anchors", "kind", "topic_score", "probability"), [row for _, row in sorted(found)]


def _anchors(site: Site, tally_of: Callable[[str], Tally | None]) -> list[str]:
    """The published rules keep no anchors with their verdicts, so these come from the tallies."""
    tallies = filter(None, map(tally_of, list(site.evidence.get("sources", ()))[:_ANCHORS_SHOWN]))
    anchors = Counter(link.anchor for tally in tallies for link in tally.outlinks(site.site) if link.anchor)
    return [anchor for anchor, _ in anchors.most_common(_ANCHORS_SHOWN)]


def _only_thresholds(verdict: Verdict) -> bool:
    return verdict.failed.keys() <= {
        SITE_LIMIT,
        NOT_READ,
        UNSETTLED,
        *(one.rule for one in verdict.thresholds.values()),
    }


def _one_obstacle(verdict: Verdict) -> bool:
    return _only_thresholds(verdict) or verdict.failed.keys() == {DOMAIN_STRUCTURE}


def _closeness(verdict: Verdict) -> float:
    return min([1.0, *(one.found / one.needed for one in verdict.thresholds.values())])


def thresholds(study: StoredStudy) -> Table:
    """How many sites each step would admit if one of its thresholds had another value, and all else stayed."""
    steps: dict[tuple[int, int], list[Verdict]] = defaultdict(list)
    for site in study.sites():
        for verdict in [] if site.decided and site.is_member else verdicts_of(site):
            steps[IN_ORDER.index(verdict.step), verdict.layer].append(verdict)
    rows = [row for _, judged in sorted(steps.items()) for row in _threshold_rows(judged)]
    return ("step", "layer", "argument", "value", "admitted", "in_use"), rows


def _threshold_rows(judged: list[Verdict]) -> Iterator[Sequence[Any]]:
    in_use = {argument: check.needed for one in judged for argument, check in one.thresholds.items()}
    for argument, needed in in_use.items():
        reach = [(one, _highest_passed(one, argument)) for one in judged]
        for value in sorted({*_VALUES_OF.get(argument, _VALUES), needed}):
            passing = [one for one, highest in reach if value <= highest]
            takers = {one.site for one in passing if one.subhosts}
            admitted = sum(not lies_below(one.site, takers) for one in passing)
            yield judged[0].step, judged[0].layer, argument, value, admitted, value == needed


def _highest_passed(verdict: Verdict, argument: str) -> float:
    """The highest value of the threshold at which the candidate passes every rule."""
    check = verdict.thresholds.get(argument)
    if verdict.failed.keys() - {SITE_LIMIT, check and check.rule}:
        return 0
    return check.found if check else float("inf")


def backlinks(study: StoredStudy) -> Table:
    """All that providers have answered, and for a search hit, whether it proved a link or a bare mention."""
    study = study.shown
    index = study.site_index()
    answers = list(Answers(study))
    rows: list[Sequence[Any]] = []
    for target, provider, answer in answers:
        member = index.host_owner(target)
        for url, evidence, pages in answer.links:
            source = index.owner(url) or site_of(url)
            is_hit = evidence == Evidence.HIT
            outcome = read_hit(url, hit_trail(study, url), index).outcome(member) if is_hit and member else ""
            count = pages if evidence == Evidence.COUNT else None
            rows.append((url, source, target, provider, evidence, count, outcome))
    return ("source_url", "source", "target", "provider", "evidence", "pages", "outcome"), rows
