"""What a reader should know before relying on a study. The report opens with it."""

from collections.abc import Iterator

from topiccrawl.checking.results import CheckResult
from topiccrawl.expansion.flow import Flow
from topiccrawl.expansion.report import growth_of
from topiccrawl.expansion.robustness.result import Robustness
from topiccrawl.judge.sites import FEW_SITES
from topiccrawl.study import Study
from topiccrawl.text.wording import counted

from ..maps.network_map import NetworkMap
from ..methods.past import Past

#: From this share on, unread candidates or members are named at the top.
_MANY_UNREAD = 0.1
#: So are a recall that is surely under this, and a rerun that loses this share of the members.
_LOW_RECALL, _MANY_LOST = 0.5, 0.2
#: Below this modularity, a network is usually said to have no clear communities.
_WEAK_MODULARITY = 0.3


def of_selection(view: Study, flow: Flow, past: Past) -> Iterator[str]:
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
            f"Only {counted(flow.weighed, 'candidate')} could be scored. With so little to hold the seeds against, "
            "the judge leans towards admitting."
        )
    if growth.wants_encoder:
        yield (
            f"{counted(growth.foreign, 'rejected site')} were in languages that no example has, "
            "so the judge could make little of their words."
        )


def of_tests(check: CheckResult | None, robustness: Robustness | None) -> Iterator[str]:
    if not (check and check.precision):
        yield "No random sample has been checked to its end, so it is not known how many members belong."
    else:
        yield from check.changes()
        if not check.recall:
            yield "The check gives no recall, so it is not known how many sites were missed."
        elif check.recall.high < _LOW_RECALL:
            yield "By the check, most of the candidates that belong are not among the members."
        if not check.agreement:
            yield "No site of the check was judged by two coders, so their agreement is not known."
    if not robustness:
        yield "It has not been tested how far the members depend on the seeds and the threshold."
    elif robustness.is_stale:
        yield "The test of robustness is out of date, so no site has a support here."
    else:
        yield from _of_reruns(robustness)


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


def of_map(made: NetworkMap) -> Iterator[str]:
    if made.summary["communities"] > 1 and (modularity := made.summary["modularity"]) < _WEAK_MODULARITY:
        yield f"The communities are only weakly set apart (modularity {modularity:.2f})."
