"""Find a topic's pages on a small budget, by following the most promising link first."""

import time
from collections import Counter
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING

from topiccrawl.components import extension
from topiccrawl.console import say
from topiccrawl.crawl.runner import IsFree
from topiccrawl.crawl.spider import StudySpider
from topiccrawl.crawl.task import Kind, Task, Visit, Wave
from topiccrawl.focus import revisits
from topiccrawl.focus.arguments import FocusedArguments
from topiccrawl.focus.turns import Turns
from topiccrawl.net.guard import AddressGuard
from topiccrawl.urls.addresses import host_of, page_key
from topiccrawl.urls.sites import site_of
from topiccrawl.wording import counted, duration

if TYPE_CHECKING:  # these load NumPy, which `scrapy list` should not wait for
    from topiccrawl.focus.memory import Memory
    from topiccrawl.focus.monitor import Monitor

_LEAST_BATCH, _BATCH_SHARE = 10, 0.05  # for workers that share a crawl
_RECENT_PAGES = 100


class FocusedSpider(StudySpider):
    name = "focused"
    arguments_model = FocusedArguments
    arguments: FocusedArguments

    def prepare(self) -> None:
        from topiccrawl.focus.inputs import load_inputs

        self._inputs = load_inputs(self.arguments, self.settings.get("LINK_SCORER"))
        if self.arguments.seeds is None:
            examples = [
                seed.url.partition("://")[2] if seed.bare else seed.url
                for seed in self._inputs.topic.examples
            ]
            seeds = "\n".join(self._inputs.listed_urls or examples) or None
            self.arguments = self.arguments.model_copy(update={"seeds": seeds})
        self._patience = 0.5 + 2 * self.settings.getfloat("DOWNLOAD_DELAY")
        self._turns = Turns(self._patience)
        #: Handed out and not yet learned from, by key.
        self._pending: dict[str, Task] = {}
        self._pending_sites: Counter[str] = Counter()
        self._examples_due: set[str] = set()
        self._waits_until = 0.0
        self._wave: Wave | None = None
        self._read_wave: int | None = None

    @cached_property
    def memory(self) -> "Memory":
        from topiccrawl.focus.memory import Memory
        from topiccrawl.focus.topic import Topic

        topic = self._inputs.topic or Topic.stored(self.study)
        if (topic.from_seeds or not topic) and not self._inputs.page_model:
            topic = Topic(examples=self.seeds, from_seeds=True)
        topic.store(self.study)
        stays = self.arguments.scope == "seeds"
        return Memory(
            self.study, self._inputs.new_guide(topic), topic, self.seeds, stays, self._inputs.page_model
        )

    @cached_property
    def _monitor(self) -> "Monitor | None":
        from topiccrawl.focus.monitor import Monitor

        interval = self.arguments.revisit
        return None if interval is None else Monitor(self.study, self.run.writer, interval)

    def spent_visits(self) -> dict[str, int]:
        if self.arguments.revisit is None or self._wave is None:
            return super().spent_visits()
        waves = range(self._wave.first, self._wave.number + 1)
        return sum(
            (Counter(self.study.count_visits("skip", wave=n, crawl=self.crawl)) for n in waves), Counter()
        )

    async def plan(self, wave: Wave) -> bool:
        self._wave = wave
        if self._monitor and (due := self._monitor.due(wave)):
            say(f"Revisiting {counted(len(due), 'page')}.")
            self.run.crew.allowance.reset(None)
            self.backlog.add(due)
            self.backlog.mark_seen(page.key for page in self.study.pages())
            return False
        budget = self.run.budget_left()
        self.run.crew.allowance.reset(budget)  # only now is it known which waves count
        if self._read_wave is None and budget and budget.room:
            self._announce(budget.pages)
        self._catch_up(wave)
        self.backlog.mark_seen(self.memory.known)
        self.backlog.add(self._entries())
        if self.run.crew.alone:
            return bool(self.memory.guide.queue)
        self.memory.store_verdicts(tolerance=1)
        self._queue_batch(budget.room if budget else None)
        return False

    def begin(self, wave: Wave) -> None:
        self._wave = wave
        self._waits_until = time.monotonic() + 4 * self._patience
        for example in self._inputs.topic.examples:
            for host in example.hosts():
                extension(self.crawler, AddressGuard).allow_seed(host)
        if self._monitor:
            self._monitor.begin(wave)

    def top_up(self, is_free: IsFree) -> Task | None:
        if self._read_wave is None or (self._examples_due and time.monotonic() < self._waits_until):
            return None
        while task := self._next_task(lambda url: is_free(host_of(url))):
            if self.backlog.claim(key := page_key(task.url)):
                self._turns.start(task.group)
                return task
            self._settle(key)  # a redirect has led there
        return None

    def may_redirect(self, task: Task, url: str) -> bool:
        if task.depth == 0 or not self.run.crew.alone or self._read_wave is None:
            return task.depth == 0 or self.arguments.scope == "web" or host_of(url) == task.group
        site = site_of(url)
        return self.memory.in_scope(url, site) and (site == site_of(task.url) or self._has_room(site))

    def visited(self, visit: Visit) -> None:
        from topiccrawl.focus.memory import keep_outline

        key = page_key(visit.task.url)
        keep_outline(visit)
        revisits.keep_validators(visit)
        if self._monitor:
            self._monitor.visited(visit)
        self._turns.end(visit.task.group)
        self._settle(key)
        if self.run.crew.alone and self._read_wave is not None:
            self.memory.learn(visit.page)
            if key in self._examples_due:
                self._examples_due.remove(key)
                self._waits_until = time.monotonic() + 4 * self._patience
                if not self._examples_due:
                    self.memory.guide.relearn()
                    self.memory.check_examples()

    def finish(self) -> None:
        if self._wave:
            self._catch_up(self._wave)
        self.memory.guide.relearn()
        self.memory.store_verdicts()
        super().finish()

    def progress(self) -> str:
        if self._read_wave is None:
            return ""
        (found, pages), (lately, recent) = self.memory.harvest(), self.memory.harvest(_RECENT_PAGES)
        return (
            f"{found:,} relevant, harvest {found / max(pages, 1):.0%} (lately {lately / max(recent, 1):.0%})"
        )

    def summary(self) -> list[str]:
        lines = self._monitor.summary() if self._monitor else []
        if self._read_wave is None:
            return lines
        found, pages = self.memory.harvest()
        lines.append(
            f"Relevant: {found:,} of {counted(pages, 'page')}, a harvest rate of {found / max(pages, 1):.0%}."
        )
        if not found:
            lines.append(
                "No page matched the topic. Try other keywords, in the pages' language, or example pages."
            )
        return lines + self.memory.guide.scorer.summary()

    def next_steps(self) -> list[str]:
        since = f" --since {self._monitor.started}" if self._monitor else ""
        return [
            f"topiccrawl export STUDY pages{since}",
            "topiccrawl why STUDY URL",
            "topiccrawl map STUDY --out map",
        ]

    def _announce(self, pages: int) -> None:
        seconds = pages * self.settings.getfloat("DOWNLOAD_DELAY")
        took = f"about {duration(seconds)} if one host has them all" if seconds else "with no delay"
        say(f"Looking for the topic in up to {counted(pages, 'page')}, {took}.")

    def _catch_up(self, wave: Wave) -> None:
        """Learn from the visits that earlier runs, or other workers, have stored."""
        self.memory.read(wave, self._read_wave)
        self._read_wave = wave.number
        for key in self._pending.keys() & self.memory.known:
            self._settle(key)

    def _entries(self) -> list[Task]:
        examples = self.memory.topic.examples
        self._examples_due = {page_key(example.url) for example in examples} - self.memory.known
        if not self._examples_due:
            self.memory.check_examples()
        return [
            Task(
                seed.url, host_of(seed.url), kind=Kind.BARE if seed.bare else Kind.ENTRY, notes={"why": [why]}
            )
            for seeds, why in ((examples, "it is an example"), (self.seeds, "it is a seed"))
            for seed in seeds
        ]

    def _queue_batch(self, room: int | None) -> None:
        size = max(_LEAST_BATCH, int(_BATCH_SHARE * len(self.memory.known)))
        while len(self._pending) < min(size, size if room is None else room) and self._next_task(
            lambda _: True
        ):
            pass
        self.backlog.add(self._pending.values())

    def _next_task(self, is_free: Callable[[str], bool]) -> Task | None:
        guide = self.memory.guide
        while url := guide.take(is_free, lambda url: self._turns.is_prompt(host_of(url))):
            key, site = page_key(url), site_of(url)
            if key not in self.memory.known and self._has_room(site):
                depth = int(guide.web.targets["depth"][guide.web.numbers[key]])
                self._pending[key] = Task(url, host_of(url), depth, notes={"why": guide.explain(key)})
                self._pending_sites[site] += 1
                return self._pending[key]
        return None

    def _has_room(self, site: str) -> bool:
        most = self.arguments.pages_per_site
        return most is None or self.memory.site_pages[site] + self._pending_sites[site] < most

    def _settle(self, key: str) -> None:
        if task := self._pending.pop(key, None):
            self._pending_sites[site_of(task.url)] -= 1
