"""What a reader should know before relying on a study. The report opens with it."""

from collections import Counter
from collections.abc import Iterator

from topiccrawl.checking.results import CheckResult
from topiccrawl.expansion.flow import Flow
from topiccrawl.expansion.report import growth_of
from topiccrawl.expansion.robustness.result import Robustness
from topiccrawl.judge.sites import FEW_SITES
from topiccrawl.storage import StoredStudy
from topiccrawl.text.wording import commonest, counted

from ..maps.network_map import NetworkMap
from ..methods.past import Past

#: Unread candidates, and unread members, get a caution from this share on.
_MANY_UNREAD = 0.1
#: Precision or recall gets a caution if its interval reaches below this.
_LOW_SHARE = 0.5
#: Krippendorff advises against conclusions from an alpha below this.
_LOW_ALPHA = 0.667
#: A rerun gets a caution if it loses this share of the members.
_MANY_LOST = 0.2
#: One site dominates a map if it makes this share of the links, and the map has at least this many.
_DOMINANT_SHARE, _FEWEST_LINKS = 1 / 3, 30
#: Below this modularity, a network is usually said to have no clear communities.
_WEAK_MODULARITY = 0.3


def of_selection(view: StoredStudy, flow: Flow, past: Past) -> Iterator[str]:
    growth = growth_of(view)
    if past.has_later_seeds():
        yield "The seeds have been changed since the last crawl, and these members come from the earlier ones."
    if past.has_later_decisions():
        yield "Some decisions came after the last crawl. The other sites have not been judged again in their light."
    if growth.is_cut_short or growth.without_room:
        yield "A limit ended the growth, and not a lack of further sites."
    if flow.unread_share >= _MANY_UNREAD:
        yield (
            f"Of the {counted(flow.unread + flow.weighed, 'candidate')} that no other rule kept out, "
            f"{flow.unread:,} ({flow.unread_share:.0%}) were not read. Some of them may belong."
        )
    if (silent := sum(not site.pages for site in view.members())) and silent >= _MANY_UNREAD * flow.members:
        yield f"No page was read of {silent:,} of the {counted(flow.members, 'member')}, so the map lacks their links."
    if growth.judge and 0 < flow.weighed < FEW_SITES:
        yield (
            f"Only {counted(flow.weighed, 'candidate')} could be scored. With so few sites to compare the seeds with, "
            "the judge leans towards admitting."
        )
    if growth.wants_encoder:
        yield (
            f"The judge could make little of the words of {counted(growth.foreign, 'rejected site')}, "
            "as no example is in the same language."
        )


def of_tests(check: CheckResult | None, robustness: Robustness | None) -> Iterator[str]:
    if not (check and check.precision):
        yield "No random sample has been checked to its end, so it is not known how many members belong."
    else:
        yield from _of_check(check)
    if not robustness:
        yield "It has not been tested how far the members depend on the seeds and the threshold."
    elif robustness.is_stale:
        yield "The test of robustness is out of date, so the members’ support is not shown."
    else:
        yield from _of_reruns(robustness)


def _of_check(check: CheckResult) -> Iterator[str]:
    yield from check.changes()
    yield from check.gaps()
    if not check.recall:
        yield "The check gives no recall, so it is not known how many sites were missed."
    for share, failure in (
        (check.precision, "most of the members do not belong"),
        (check.recall, "most of the candidates that belong are not among the members"),
    ):
        if share and share.high < _LOW_SHARE:
            yield f"By the check, {failure}."
        elif share and share.low < _LOW_SHARE:
            yield f"The check cannot rule out that {failure}."
    if not (agreement := check.agreement):
        yield "No site of the check was judged by two coders, so their agreement is not known."
        return
    if agreement.alpha is not None and agreement.alpha < _LOW_ALPHA:
        yield f"The check's coders often disagree (Krippendorff's alpha {agreement.alpha:.2f})."
    if agreement.conflicts:
        yield f"The check has {counted(len(agreement.conflicts), 'conflict')} between its coders without a ruling."


def _of_reruns(robustness: Robustness) -> Iterator[str]:
    for rerun in robustness.complete:
        if rerun.others_left >= _MANY_LOST * len(robustness.members):
            variant = rerun.variant
            yield (
                f"The result depends on {f'the seed {variant.seed}' if variant.seed else 'the threshold'}: "
                f"{'without it' if variant.seed else f'at {variant.label}'}, {rerun.others_left:,} "
                f"{'more ' * (rerun.others_left < len(rerun.left))}of the {len(robustness.members):,} members leave."
            )
    if robustness.incomplete:
        yield (
            f"Of the {counted(len(robustness.reruns), 'rerun')} that test robustness, {len(robustness.incomplete)} "
            "could not be completed from the stored pages. The core may be smaller than shown."
        )


def of_map(made: NetworkMap, links_from: Counter[str]) -> Iterator[str]:
    """`links_from` counts each member's links to other members."""
    source, total = commonest(links_from), links_from.total()
    if total >= _FEWEST_LINKS and links_from[source] >= _DOMINANT_SHARE * total:
        yield (
            f"One site, {source}, makes {links_from[source]:,} of the {total:,} links between members, "
            "so the map and its communities depend much on it."
        )
    if made.summary["communities"] > 1 and (modularity := made.summary["modularity"]) < _WEAK_MODULARITY:
        yield f"The communities are only weakly set apart (modularity {modularity:.2f})."
