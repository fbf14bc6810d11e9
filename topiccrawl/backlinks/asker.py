"""Asking a run's provider, be it an API or local data, for what the study does not hold yet."""

from collections.abc import Iterable
from contextlib import suppress
from urllib.parse import quote

from scrapy.crawler import Crawler

from topiccrawl.backlinks.answers import Answer, Answers
from topiccrawl.backlinks.inquiry import Failures, Inquiry
from topiccrawl.backlinks.middleware import BacklinkMiddleware, InquiryEnded, inquiry_request
from topiccrawl.backlinks.provider import ApiProvider, BulkProvider, Provider, Search, Target, site_languages
from topiccrawl.console import say
from topiccrawl.crawl.task import Wave
from topiccrawl.errors import UserError
from topiccrawl.storage import StoredStudy
from topiccrawl.text.wording import counted


class Asker:
    def __init__(self, crawler: Crawler, provider: Provider, max_queries: int | None) -> None:
        self.provider = provider
        self._crawler = crawler
        self._max_queries = max_queries

    @property
    def _failures(self) -> Failures:
        """This run's failures. The crew's memo keeps them, since another worker may make the next plan."""
        memo = self._crawler.spider.crew.memo  # type: ignore[union-attr]
        if isinstance(failures := memo.get("provider failures", {}), dict):
            failures = memo["provider failures"] = Failures(**failures)
        return failures

    def open_targets(self, targets: Iterable[Target], answers: Answers, wave: Wave) -> list[Target]:
        """The targets that there is more to ask about, and that have not failed in this run."""

        def is_open(site: str) -> bool:
            answer = answers.of(self.provider.name, site)
            return not answer.complete or (self.provider.renews and answer.waves[0] < wave.first)

        asked_no_more = self._failures.refused
        return [target for target in targets if target.site not in asked_no_more and is_open(target.site)]

    async def ask(self, study: StoredStudy, targets: list[Target], wave: Wave) -> bool:
        """Store the answers, which count from the next wave on. False if nothing could be asked."""
        answers = Answers(study)
        targets = self.open_targets(targets, answers, wave)
        if self._failures.stop or not targets:
            return False
        if isinstance(self.provider, BulkProvider):
            for site, answer in (await self._look_up(self.provider, targets, study)).items():
                answers.replace(self.provider.name, site, answer, wave.number)
        elif isinstance(self.provider, ApiProvider):
            limit = self.provider.max_queries if self._max_queries is None else self._max_queries
            if (queries := limit - answers.pages_since(self.provider.name, wave.first)) <= 0:
                return False
            say(f"Asking {self.provider.name} who links to {counted(len(targets), 'site')}.")
            self.provider.languages = site_languages(study, targets)
            await self._inquire(
                Inquiry(self.provider, targets, answers, self._failures, wave=wave.number, queries=queries)
            )
        if self._failures.stop:
            say(f"Warning: {self.failure()}. The crawl goes on with the answers that it has.")
        return True

    async def search(self, study: StoredStudy, words: str, wave: Wave, pages: int) -> list[str]:
        """The URLs on the first `pages` pages of a search engine's results. The study keeps them."""
        assert isinstance(self.provider, ApiProvider)
        answers, target = Answers(study, collection="searches"), Search(quote(" ".join(words.split())))
        known = answers.of(self.provider.name, target.site)
        queries = min(pages - len(known.waves), pages if self._max_queries is None else self._max_queries)
        if queries > 0 and not known.complete and not self._failures.stop:
            say(f"Asking {self.provider.name} for pages on {words!r}.")
            await self._inquire(
                Inquiry(self.provider, [target], answers, self._failures, wave=wave.number, queries=queries)
            )
            if failure := self.failure():
                say(f"Warning: {failure}.")
        return [link.url for link in answers.of(self.provider.name, target.site).links]

    async def _look_up(
        self, provider: BulkProvider, targets: list[Target], study: StoredStudy
    ) -> dict[str, Answer]:
        say(f"Looking up who links to {counted(len(targets), 'site')}, with the provider {provider.name}.")
        try:
            found = await provider.look_up(targets, study)
        except UserError as error:
            self._failures.stop = str(error).rstrip(".")
            return {}
        return {target.site: found.get(target.site) or Answer() for target in targets}

    async def _inquire(self, inquiry: Inquiry) -> None:
        if not self._crawler.get_downloader_middleware(BacklinkMiddleware):
            raise UserError("BacklinkMiddleware is switched off, and no provider can be asked without it")
        with suppress(InquiryEnded):
            await self._crawler.engine.download_async(inquiry_request(inquiry))

    def failure(self) -> str:
        """What went wrong in this run, if anything did."""
        if self._failures.stop:
            return f"the provider {self.provider.name} stopped: {self._failures.stop}"
        if not self._failures.refused:
            return ""
        (site, reason), *others = self._failures.refused.items()
        more = f" and {len(others)} more" if others else ""
        return f"the provider {self.provider.name} gave no answer for {site}{more}: {reason}"
