"""The crawl of one topic: it starts from the seeds, examples and search hits, and then takes the guide's choices."""

import time
from functools import cached_property
from typing import TYPE_CHECKING

from topiccrawl.backlinks.asker import Asker
from topiccrawl.console import say
from topiccrawl.crawl.base import Crawl
from topiccrawl.crawl.hosts import IsFree
from topiccrawl.crawl.task import Budget, Kind, Task, Visit, Wave
from topiccrawl.errors import UserError
from topiccrawl.sites.registry import stored_seeds
from topiccrawl.storage.crawls import TOPIC
from topiccrawl.text.wording import counted, duration
from topiccrawl.urls.addresses import host_of, page_key
from topiccrawl.urls.sites import site_of

from .arguments import FocusedArguments
from .dispatch import Dispatcher
from .search import hit_tasks, parent_tasks
from .topic import Topic

if TYPE_CHECKING:  # These load NumPy, which the other spiders should not wait for.
    from .inputs import Inputs
    from .memory import Memory
    from .monitor import Monitor

_RECENT_PAGES = 100
_CORRECTIONS_SECONDS = 5  # A running crawl looks for the user's corrections this often.


class TopicCrawl(Crawl):
    """A single process learns from each page as it comes. With several workers, the planner learns from the study."""

    arguments: FocusedArguments
    inputs: "Inputs"
    asker: Asker | None
    #: The seconds between two requests to one host.
    delay: float

    #: Whether this process has read the study, which it does after any revisits.
    _has_learned = False
    #: The keys of the examples that have not come yet, and until when the crawl waits for them.
    _examples_due: frozenset[str] = frozenset()
    _waits_until = 0.0
    _next_look = 0.0

    @cached_property
    def topic(self) -> Topic:
        """The topic that the arguments give, or else the stored one, or else the seeds as examples."""
        topic = self.inputs.topic or Topic.stored(self.study)
        if topic and not topic.from_seeds:
            return topic
        return Topic() if self.inputs.page_model else Topic(examples=self.seeds, from_seeds=True)

    @cached_property
    def _memory(self) -> "Memory":
        self.topic.store(self.study)
        strategy = None if self.inputs.has_own_scorer else self.arguments.strategy
        self.study.own("state").put({"crawl": {"strategy": strategy}})
        return self.inputs.new_memory(self.study, self.topic, stored_seeds(self.study))

    @cached_property
    def _dispatcher(self) -> Dispatcher:
        return Dispatcher(self._memory, self._patience, self.arguments.pages_per_site)

    @cached_property
    def _monitor(self) -> "Monitor | None":
        from .monitor import Monitor

        interval = self.arguments.revisit
        return None if interval is None else Monitor(self.study, self.writer, interval)

    @property
    def searches(self) -> bool:
        """Whether the provider is asked for pages on the keywords, so that the crawl needs no seeds."""
        can_search = self.asker and self.asker.provider.searches
        return bool(can_search and self.arguments.topic and self.arguments.scope == "web")

    @property
    def _patience(self) -> float:
        """How long a page may take before its host counts as slow."""
        return 0.5 + 2 * self.delay

    def budget_left(self, wave: Wave) -> Budget:
        """A monitoring run has a budget of its own, or it could never store a new page."""
        if self.arguments.revisit is None:
            return super().budget_left(wave)
        budget = Budget.of(self.arguments.max_pages)
        for (skip, number), count in self.study.count_visits("skip", "wave").items():
            if number >= wave.first:
                budget.charge(skip, count)
        return budget

    async def plan(self, wave: Wave) -> bool:
        if self._monitor and (due := self._monitor.due(wave)):
            say(f"Revisiting {counted(len(due), 'page')}.")
            self.crew.budget = Budget.of(None)
            self.backlog.add(due)
            self.backlog.mark_seen(page.key for page in self.study.pages())
            return False
        budget = self.crew.budget
        entries = self._entries()
        if not self._has_learned and budget.room:
            self._announce(budget.pages)
            entries += await self._ask_provider(wave)
            if not entries and not self.study.count_visits("skip"):
                raise UserError(self._nowhere_to_start())
        self._learn_from_study(wave)
        self.backlog.mark_seen(self._memory.known)
        self.backlog.add(entries)
        if self.crew.alone:
            return self._memory.guide.has_links()
        self._memory.store_verdicts(tolerance=1)
        self.backlog.add(self._dispatcher.next_batch(budget.room))
        return False

    def begin(self, wave: Wave) -> None:
        self._waits_until = time.monotonic() + 4 * self._patience
        if self._monitor:
            self._monitor.begin(wave)

    def top_up(self, is_free: IsFree) -> Task | None:
        # Links cannot be scored before the topic is known, so none is chosen while examples are still arriving.
        if not self._has_learned or (self._examples_due and time.monotonic() < self._waits_until):
            return None
        while task := self._dispatcher.next_task(is_free):
            if self.backlog.claim(key := page_key(task.url)):
                return task
            self._dispatcher.settle(key)  # It is a seed, or a redirect has led there.
        return None

    def may_redirect(self, task: Task, url: str) -> bool:
        if task.depth == 0 or site_of(url) == site_of(task.url):
            return True
        # A redirect that is not followed is kept as a link, and competes with the other links.
        return self.arguments.scope == "web" and self.arguments.pages_per_site is None

    def visited(self, visit: Visit) -> None:
        if visit.redirects:
            visit.page.via = [redirect.key for redirect in visit.redirects]
        if self._monitor:
            self._monitor.visited(visit)
        if not (self.crew.alone and self._has_learned):
            return
        memory, key = self._memory, page_key(visit.task.url)
        self._dispatcher.settle(key)
        self._dispatcher.note_answer(host_of(visit.task.url))
        if time.monotonic() > self._next_look:
            self._next_look = time.monotonic() + _CORRECTIONS_SECONDS
            if memory.take_corrections():
                memory.guide.relearn()
        memory.learn(visit.page)
        if key in self._examples_due:
            self._examples_due -= {key}
            self._waits_until = time.monotonic() + 4 * self._patience
            if not self._examples_due:
                memory.guide.relearn()
                memory.check_examples()
        if memory.is_snapshot_due():
            memory.store_snapshot()

    def finish(self, wave: Wave) -> None:
        self._learn_from_study(wave)
        self._memory.store_verdicts()
        self._memory.store_snapshot()
        super().finish(wave)

    def stopped(self, wave: Wave) -> None:
        if self._has_learned:
            self._memory.store_snapshot()
        super().stopped(wave)

    def progress(self) -> str:
        if not self._has_learned or not self._memory.site_pages:
            return ""
        (found, pages), (lately, recent) = self._memory.harvest(), self._memory.harvest(_RECENT_PAGES)
        return f"{found:,} relevant, harvest rate {found / pages:.0%} (lately {lately / recent:.0%})"

    def summary(self) -> list[str]:
        lines = self._monitor.summary() if self._monitor else []
        if not self._has_learned or not self._memory.site_pages:
            return lines
        guide, (found, pages) = self._memory.guide, self._memory.harvest()
        lines.append(
            f"Relevant: {found:,} of {counted(pages, 'page')}, a harvest rate of {found / pages:.0%}."
        )
        if found:
            lines.append(f"Their typical words: {', '.join(guide.topic.typical_words())}.")
        else:
            missing = ", ".join(guide.topic.missing_keywords()[:10])
            lines += [
                "No page matched" + (f": none says more than a word about {missing}." if missing else "."),
                "Try other keywords, in the pages' language, other seeds, or example pages.",
            ]
        return lines + guide.scorer.summary()

    def next_steps(self) -> list[str]:
        since = f" --since {self._monitor.started}" if self._monitor else ""
        return [
            f"topiccrawl export STUDY pages --relevant --text{since}",
            "topiccrawl why STUDY URL",
            "topiccrawl exclude STUDY URL --page",
        ]

    def _announce(self, pages: int) -> None:
        took = (
            f"about {duration(pages * self.delay)} if one host has them all"
            if self.delay
            else "with no delay"
        )
        name = self.study.crawl.removeprefix(TOPIC)
        say(f"Looking for the topic {name} in up to {counted(pages, 'page')}, {took}.")

    async def _ask_provider(self, wave: Wave) -> list[Task]:
        if not self.asker:
            return []
        study, arguments, tasks = self.study.whole, self.arguments, []
        if arguments.topic and self.searches:
            tasks += await hit_tasks(study, self.asker, arguments.topic, wave, arguments.max_pages)
        return tasks + await parent_tasks(study, self.asker, self.topic.examples, wave, arguments.max_pages)

    def _nowhere_to_start(self) -> str:
        assert self.asker
        name, words = self.asker.provider.name, self.arguments.topic
        cause = self.asker.failure() or f"the provider {name} found no page for {words!r}"
        return f"there is nowhere to start, as {cause}. Give other keywords, or -a seeds="

    def _learn_from_study(self, wave: Wave) -> None:
        self._memory.read(wave)
        self._memory.check_examples()
        self._has_learned = True
        examples = frozenset(page_key(example.url) for example in self.topic.examples)
        self._examples_due = examples - self._memory.known

    def _entries(self) -> list[Task]:
        return [
            Task(seed.url, host_of(seed.url), kind=Kind.of_entry(seed.bare), why=[why])
            for seeds, why in ((self.topic.examples, "it is an example"), (self.seeds, "it is a seed"))
            for seed in seeds
        ]
