"""Find a topic's pages on a small budget, by following the most promising link first."""

from collections.abc import Mapping
from typing import Any

from topiccrawl.backlinks.asker import Asker
from topiccrawl.backlinks.provider import load_provider
from topiccrawl.crawl.spider import StudySpider
from topiccrawl.crawl.task import Wave
from topiccrawl.errors import UserError
from topiccrawl.focus.arguments import DEFINING, FocusedArguments, topic_crawl
from topiccrawl.focus.crawl import TopicCrawl
from topiccrawl.focus.topic import Topic
from topiccrawl.net import extension
from topiccrawl.net.guard import AddressGuard
from topiccrawl.sites.registry import stored_seeds
from topiccrawl.storage import StoredStudy
from topiccrawl.warc.memento import is_offline


class FocusedSpider(TopicCrawl, StudySpider):
    name = "focused"
    arguments_model = FocusedArguments

    def name_crawl(self, study: StoredStudy | None, given: Mapping[str, Any]) -> str:
        return topic_crawl(study.crawls() if study else {}, given)

    @property
    def needs_seeds(self) -> bool:
        return self._needs_seeds

    def prepare(self, earlier: StoredStudy | None) -> None:
        from topiccrawl.focus.inputs import load_inputs

        arguments = self.arguments
        if earlier and Topic.stored(earlier) and self.remembered.given.keys().isdisjoint(DEFINING):
            # The study keeps what the files held, so they need not be there any more.
            arguments = arguments.model_copy(update=dict.fromkeys(DEFINING))
        self.inputs = load_inputs(arguments, self.settings.get("LINK_SCORER"))
        if arguments.seeds is None and self.inputs.default_seeds:
            self.arguments = self.arguments.model_copy(update={"seeds": "\n".join(self.inputs.default_seeds)})
        self.delay = 0 if is_offline(self.settings) else self.settings.getfloat("DOWNLOAD_DELAY")
        self.asker = None
        if arguments.provider:
            provider = load_provider(arguments.provider, self.settings)
            self.asker = Asker(self.crawler, provider, arguments.max_queries)
        self._needs_seeds = not self.searches or bool(earlier and stored_seeds(earlier))
        if self.asker and self._needs_seeds and self.arguments.seeds is None and not earlier:
            raise UserError(
                "give -a seeds=, or else keywords in -a topic= with scope=web and a provider that is a search "
                "engine: searxng, brave or serper"
            )

    def begin(self, wave: Wave) -> None:
        for host in {host for example in self.topic.examples for host in example.hosts()}:
            extension(self.crawler, AddressGuard).allow_seed(host)
        super().begin(wave)
