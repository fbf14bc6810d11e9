"""Starting the sites that finished members have brought in, while the slow members are still being crawled."""

import time
from dataclasses import replace

from topiccrawl.crawl.task import Work
from topiccrawl.expansion.plan import Plan
from topiccrawl.urls.addresses import page_key

_MOST_SECONDS_UNPLANNED = 15


class EarlyTiming:
    """Says when a plan in mid-wave is worth making. A `stamp` stands for what is open and what is decided."""

    def __init__(self) -> None:
        self._last_seen = self._last_planned = ""
        self.restart()

    def restart(self) -> None:
        self._changed_at = time.monotonic()

    def is_due(self, stamp: str) -> bool:
        last_seen, self._last_seen = self._last_seen, stamp
        if last_seen in ("", self._last_planned):
            self.restart()
        # While sites keep ending, the wave may be about to end too, and a plan would only be in its way.
        is_overdue = time.monotonic() - self._changed_at > _MOST_SECONDS_UNPLANNED
        if stamp == self._last_planned or not (stamp == last_seen or is_overdue):
            return False
        self._last_planned = stamp
        return True


def early_work(plan: Plan, open_groups: set[str], room: int) -> list[Work]:
    """The work that need not wait for `open_groups`, as far as it fits the `room` that `max_pages` leaves."""
    criteria = plan.judging.criteria
    busy = open_groups & plan.crawled.keys()
    blocking, layer = busy | plan.blocking(), plan.first_open_layer()
    # The sites that are being crawled keep all that they may still need.
    room -= sum(criteria.pages_allowed(plan.crawled[name]) for name in busy)
    # At `max_sites`, the slow sites' candidates may yet push others out, whose pages would be in vain.
    is_full = len(plan.crawled) >= criteria.arguments.max_sites
    works = []
    for work in plan.open_work(sorted(plan.crawled.keys() - busy)):
        site, budget = plan.crawled[work.group], work.budget
        sources = site.evidence.get("sources") or {"": 0}
        assert budget
        if (site.layer or 0) > layer:
            if is_full or max(sources, key=sources.__getitem__) in blocking:
                continue
            # Entries that are yet to come will take the place of its last pages, so it leaves room for them.
            budget.pages -= criteria.pages_allowed(site) // 2
        work.tasks = [replace(task, early=True) for task in work.tasks]
        if 0 < budget.room <= room:
            room -= budget.room
            works.append(work)
    # Work is not added to a group that is open, so each errand gets a group of its own.
    for task in list(plan.growth.errands.due.values())[: max(room, 0)]:
        group = f"{task.group} errand {page_key(task.url)}"
        works.append(Work(group, [replace(task, group=group)]))
    return works
