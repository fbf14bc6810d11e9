"""The flow chart from candidates to members."""

from collections import Counter
from typing import NamedTuple

from topiccrawl.expansion.flow import Flow
from topiccrawl.expansion.report import step_counts
from topiccrawl.rules.evidence import EVIDENCE, KIND
from topiccrawl.storage import StoredStudy
from topiccrawl.text.wording import listed

from ..methods.selection import rejections, why_waiting


class FlowBox(NamedTuple):
    #: The number of sites, which is negative where they leave.
    sites: int
    label: str
    note: str = ""


class Level(NamedTuple):
    """A total, and the sites that leave or join on the way to the next."""

    total: FlowBox
    ways: list[FlowBox]


def flow_chart(view: StoredStudy, flow: Flow) -> list[Level]:
    rejected = {
        rule: FlowBox(-count, f"rejected {cause}", f"Rule: {rule}") for count, rule, cause in rejections(flow)
    }
    if flow.kinds:
        rejected[KIND] = rejected[KIND]._replace(note=f"Rule: {KIND} ({_spelt(flow.kinds)})")
    too_unlikely = rejected.pop(EVIDENCE, None)
    unread = [
        FlowBox(-flow.unreadable, "could not be read", _spelt(flow.unreadable_by_cause)),
        FlowBox(-flow.waiting, why_waiting(view)),
    ]
    by_hand = [
        FlowBox(-flow.taken_out, "excluded by hand"),
        FlowBox(flow.put_in, "included by hand", "From the candidates that were rejected or unread"),
        FlowBox(flow.added, "added by hand", "Found by no step"),
        FlowBox(flow.seeds, "given as seeds"),
        FlowBox(-flow.seeds_excluded, "of the seeds excluded by hand"),
    ]
    steps = step_counts(view)
    found_by = f"Found by the {listed(steps)} step{'s' * (len(steps) > 1)}" if steps else ""
    levels = [
        Level(FlowBox(flow.candidates, "candidates", found_by), list(rejected.values())),
        Level(FlowBox(flow.unread + flow.weighed, "left to be judged"), unread),
        Level(FlowBox(flow.weighed, "read and scored"), [too_unlikely] if too_unlikely else []),
        Level(FlowBox(flow.admitted, "admitted by the rules"), by_hand),
    ]
    levels = [Level(total, [way for way in ways if way.sites]) for total, ways in levels]
    # A middle level that nothing leaves would only repeat the next one's total.
    shown = [level for level in levels if level.ways or level in (levels[0], levels[-1])]
    return [*shown, Level(FlowBox(flow.members, "members"), [])]


def _spelt(counts: Counter[str]) -> str:
    return "; ".join(f"{name}: {count:,}" for name, count in counts.most_common())
