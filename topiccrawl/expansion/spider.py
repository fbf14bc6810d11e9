"""Joins the crawl of the member sites to Scrapy: its arguments, its provider and its filter pipelines."""

import asyncio
from collections.abc import Mapping
from functools import cached_property
from typing import Any

from scrapy.exceptions import DropItem

from topiccrawl.backlinks.asker import Asker
from topiccrawl.backlinks.provider import load_provider
from topiccrawl.console import say
from topiccrawl.crawl.scrapy_internals import run_pipelines
from topiccrawl.crawl.spider import StudySpider
from topiccrawl.errors import UserError
from topiccrawl.expansion.arguments import ExpandArguments
from topiccrawl.expansion.crawl import MemberCrawl
from topiccrawl.expansion.criteria import FORWARD, Criteria
from topiccrawl.expansion.lists import read_blocklist, read_universities
from topiccrawl.rules.candidate import Candidate, Check
from topiccrawl.sites.registry import stored_seeds
from topiccrawl.storage import StoredStudy
from topiccrawl.storage.crawls import MEMBERS

_LIST_READERS = {"universities": read_universities, "blocklist": read_blocklist}


class ExpansionSpider(MemberCrawl, StudySpider):
    """A subclass adds its `own_steps` to those that the study has been through."""

    def name_crawl(self, study: StoredStudy | None, given: Mapping[str, Any]) -> str:
        return MEMBERS

    @property
    def whole_domains(self) -> bool:
        return bool(self.arguments.unit == "domain")

    def prepare(self, earlier: StoredStudy | None) -> None:
        self.has_known_filters = not self.settings.getdict("ITEM_PIPELINES")
        # The study keeps the content of the user's lists, since the files may move.
        self.kept = dict(earlier.own("criteria").items()) if earlier else {}
        for name, read in _LIST_READERS.items():
            if name in self.remembered.given:
                source = getattr(self.arguments, name)
                self.kept[name] = read(source) if source else ""
        self.asker = self._load_provider()
        steps = self.own_steps if self.asker else {FORWARD}.intersection(self.own_steps)
        self.kept["steps"] = sorted({*self.kept.get("steps", ()), *steps})
        values = self.remembered.values
        own = {name: getattr(self.arguments, name) for name in self.arguments.model_fields_set}
        others = {name: values[name] for name in values.keys() & ExpandArguments.model_fields.keys()}
        self._all_arguments = ExpandArguments.parse(others | own)
        if self._all_arguments.encoder and self._all_arguments.admit == "evidence":
            from topiccrawl.expansion.portraits import load_encoder

            load_encoder(self._all_arguments.encoder)

    def _load_provider(self) -> Asker | None:
        arguments = self.arguments
        if not getattr(arguments, "provider", None):
            return None
        try:
            provider = load_provider(arguments.provider, self.settings)
        except UserError as error:
            if "provider" in self.remembered.given:
                raise
            say(
                f"The provider {arguments.provider} is not asked in this run, and its stored answers stand: {error}"
            )
            return None
        full_counts = provider.full_counts if arguments.full_counts is None else arguments.full_counts
        self.kept |= {"provider": provider.name, "full_counts": full_counts}
        return Asker(self.crawler, provider, arguments.max_queries)

    @cached_property
    def criteria(self) -> Criteria:  # type: ignore[override]
        self.study.own("criteria").put(self.kept)
        criteria = Criteria.of(
            self._all_arguments, self.kept, {seed.site for seed in stored_seeds(self.study)}
        )
        if criteria.arguments.profile == "auto" and not criteria.weighs_evidence:
            profile, share = ("academic", "at least") if criteria.academic else ("open", "under")
            say(f"Profile: {profile}, as {share} a third of the seeds are academic.")
        return criteria

    async def filter(self, candidates: list[Candidate]) -> None:
        """Pass candidates through the item pipelines. They reach no feed, since each plan judges them again."""
        for number, candidate in enumerate(candidates):
            if number % 100 == 99:
                await asyncio.sleep(0)  # A long list must not shut out Ctrl-C.
            try:
                await run_pipelines(self.crawler, candidate)
            except DropItem as dropped:
                candidate.checks.append(Check("pipeline", False, str(dropped)))
