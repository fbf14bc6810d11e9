"""Keeping a guide in step with a study. A crawl learns only from its stored pages, so it can resume from them."""

import math
from collections import Counter
from collections.abc import Callable, Iterator
from hashlib import blake2b
from itertools import chain, compress

import numpy as np

from topiccrawl.crawl.task import Wave
from topiccrawl.errors import UserError
from topiccrawl.judge.arrays import mask_of
from topiccrawl.pages.language import language_of
from topiccrawl.pages.links import NO_BLOCK
from topiccrawl.sites.seed import Seed
from topiccrawl.storage import Page, StoredStudy
from topiccrawl.storage.crawls import TOPIC
from topiccrawl.storage.rows import reset_crawl_fields, to_json
from topiccrawl.urls.addresses import page_key
from topiccrawl.urls.scope import SiteIndex
from topiccrawl.urls.skips import FREE_SKIPS

from . import snapshot
from .corrections import corrections_of
from .fetched import Fetched, fingerprint
from .guide import Guide
from .topic import Topic

_BATCH = 200
# No URL is chosen while stored pages are read, so links are scored and the topic is relearned more rarely.
_REPLAY_STEP, _REPLAY_GROWTH = 5, 0.3
#: A snapshot is due when the crawl has grown by this many pages and this share, so a kill loses little reading.
_SNAPSHOT_PAGES, _SNAPSHOT_GROWTH = 1500, 0.3


def visits_since(study: StoredStudy, first: int | None, last: int, text: bool = False) -> Iterator[Page]:
    """The topic's visits of the waves from `first` to `last`.

    With no `first`: all of them, and the pages of the study's other crawls. Other topics' pages are left out,
    so that crawling one topic changes no other.
    """
    if first is not None:
        for wave in range(first, last + 1):
            yield from study.visits(text=text, wave=wave)
        return
    keys = set()
    others = (map(_unjudged, view.pages(text=text)) for view in _other_crawls(study))
    for visit in chain(study.visits(text=text), *others):
        if visit.key not in keys:
            keys.add(visit.key)
            yield visit


def stored_pages(study: StoredStudy, keys: list[str], whole: bool = True) -> Iterator[Page]:
    """The topic's visits with these keys, or else other crawls' pages, in order. `whole` adds text and links."""
    views = _other_crawls(study)
    for start in range(0, len(keys), _BATCH):
        pages = study.get_pages(some := keys[start : start + _BATCH], text=whole, links=whole)
        for view in views:
            found = view.get_pages([key for key in some if key not in pages], text=whole, links=whole)
            pages |= {key: _unjudged(page) for key, page in found.items() if not page.skip}
        yield from (pages[key] for key in some if key in pages)


def _other_crawls(study: StoredStudy) -> list[StoredStudy]:
    return [study.of(name) for name in sorted(study.crawls()) if not name.startswith(TOPIC)]


def _unjudged(page: Page) -> Page:
    """Another crawl's page, without what that crawl made of it."""
    reset_crawl_fields(page)
    page.relevance = page.relevant = None
    return page


def _version(page: Page) -> int:
    return fingerprint(f"{page.skip} {'' if page.skip else page.changed_at}")


class Memory:
    """Tells a guide of the study's pages, and the study of the guide's verdicts.

    With `stays_at_seeds`, links are followed within the seeds' sites only. `page_model` is the user's own: it
    gives a text's probability of being on the topic, and `model_version` changes when it does.
    """

    def __init__(
        self,
        study: StoredStudy,
        guide: Guide,
        topic: Topic,
        seeds: list[Seed],
        stays_at_seeds: bool = False,
        page_model: Callable[[str], float] | None = None,
        model_version: str = "",
    ) -> None:
        self.study, self.guide, self.topic, self.page_model = study, guide, topic, page_model
        #: The keys of the visits learned from, and how many pages they gave from each site.
        self.known: set[str] = set()
        self.site_pages: Counter[str] = Counter()
        #: For each stored page: its number in the guide, and its relevance and verdict in the study.
        self._stored: dict[str, tuple[int, float | None, bool | None]] = {}
        self._stays_at_seeds = stays_at_seeds
        self._seed_keys = {page_key(seed.url) for seed in seeds}
        self._example_keys = {page_key(seed.url) for seed in topic.examples}
        self._seed_sites = SiteIndex()
        for seed in seeds:
            self._seed_sites.add(seed.site, subhosts=False)
        self._read_wave: int | None = None
        self._corrections: dict[str, bool] = {}
        self._decided: str | None = None
        guide.reread = lambda urls: map(self._fetched, stored_pages(study, list(map(page_key, urls))))

        tokenizer = guide.web.texts.tokenizer
        # A snapshot is valid only while all of these stay the same.
        causes = [topic.saved_pages, sorted(self._example_keys), sorted(self._seed_keys), stays_at_seeds]
        causes += [
            model_version,
            tokenizer.dictionary,
            sorted(tokenizer.stop_words),
            sorted(guide.web.texts.keywords),
        ]
        self._signature = blake2b(to_json(causes).encode()).hexdigest()
        packed = study.blobs("memory").get("snapshot")
        if not (packed and snapshot.unpack(packed, guide, self._signature)):
            self._start(seeds)
        self._saved_pages = len(guide.web.pages)

    def _start(self, seeds: list[Seed]) -> None:
        # Seeds and examples are added first, so that none counts as found by a link from another.
        entries = [seed.url for seed in (*seeds, *self.topic.examples)]
        self.guide.web.add_targets(list(map(page_key, entries)), entries)
        for number, text in enumerate(self.topic.saved_pages):
            title, *blocks = text.split("\n")
            key, language = f"{number}.invalid/", language_of(text, "")
            self.guide.add(Fetched(key, f"http://{key}", title, blocks, language=language, example=True))

    def read(self, wave: Wave) -> None:
        """Learn from the visits stored since the last call, in the order in which they were made."""
        unread, followed, confirmed = [], set(), list(range(len(self.topic.saved_pages)))
        for visit in visits_since(self.study, self._read_wave, wave.number):
            if visit.key in self.known or not wave.is_done(visit):
                continue
            followed.update(visit.via)
            number = self.guide.web.page_of(visit.key)
            if visit.skip in FREE_SKIPS:
                self._close(visit)
            elif number is not None and self.guide.web.pages["version"][number] == _version(visit):
                confirmed.append(number)
                self._note(visit, number)
            else:
                unread.append((visit.depth > 0, visit.wave, visit.turn, visit.depth, visit.key, visit.skip))
        if self._read_wave is None:
            # The snapshot's other pages have changed since, or were failures that are now tried again.
            self.guide.withdraw(~mask_of(len(self.guide.web.pages), np.array(confirmed, int)))
        self._read_wave = wave.number

        keys = [key for *_, key, skip in sorted(unread) if key not in followed or not skip]
        for number, page in enumerate(stored_pages(self.study, keys), 1):
            self._learn(page)
            if number % _REPLAY_STEP == 0:
                self.guide.catch_up(_REPLAY_GROWTH)
        if self.take_corrections() or not self.guide.is_up_to_date():
            self.guide.relearn()

    def learn(self, page: Page) -> None:
        """Learn from a visit that is about to be stored, and give it its verdict."""
        page.turn = len(self.known)
        self._learn(page)
        if not page.skip:
            self._judge(page)

    def take_corrections(self) -> bool:
        """Pass the user's corrections to the guide, and say whether they have changed. Relearn if so."""
        if self._decided == (decided := self.study.revision(["decided"])):
            return False
        self._decided, self._corrections = decided, corrections_of(self.study)
        corrected = np.full(len(self.guide.web.pages), np.nan, np.float32)
        for key in self._corrections.keys() & self._stored.keys():
            corrected[self._stored[key][0]] = self._corrections[key]
        return self.guide.correct(corrected)

    def check_examples(self) -> None:
        """Stop the crawl if every example has been asked for and the topic is still empty."""
        if self._example_keys <= self.known and not (
            self.topic.from_seeds or self.page_model or self.guide.topic.query.any()
        ):
            raise UserError(
                "no example gave a page with text; `topiccrawl why STUDY URL` tells what became of each"
            )

    def store_verdicts(self, tolerance: float = 0.002) -> int:
        """Write the verdicts that have flipped, or whose relevance has moved by `tolerance`. Counts the flips."""
        if self.take_corrections():
            self.guide.relearn()
        relevance, relevant = (self.guide.web.pages[name].tolist() for name in ("relevance", "relevant"))
        turned = {key for key, (number, _, verdict) in self._stored.items() if verdict != relevant[number]}
        stale = [
            key
            for key, (number, old, _) in self._stored.items()
            if old is None or key in turned or abs(old - relevance[number]) > tolerance
        ]
        for start in range(0, len(stale), _BATCH):
            visits = stored_pages(self.study, stale[start : start + _BATCH], whole=False)
            pages = [page for page in visits if not page.skip]  # A pipeline may have dropped one.
            for page in pages:
                self._judge(page)
            self.study.put_visits(pages)
        return len(turned)

    def is_snapshot_due(self) -> bool:
        growth = len(self.guide.web.pages) - self._saved_pages
        return growth >= max(_SNAPSHOT_PAGES, _SNAPSHOT_GROWTH * self._saved_pages)

    def store_snapshot(self) -> None:
        """Save what the guide has read, if it has read anything since the last time."""
        if self._saved_pages != len(self.guide.web.pages):
            self.study.blobs("memory").put("snapshot", snapshot.pack(self.guide, self._signature))
            self._saved_pages = len(self.guide.web.pages)

    def harvest(self, last: int | None = None) -> tuple[int, int]:
        """How many of the stored pages, or of the `last` of them, are relevant; and how many there are."""
        numbers = np.sort(np.array([number for number, _, _ in self._stored.values()], int))[-(last or 0) :]
        return int(self.guide.web.pages["relevant"][numbers].sum()), len(numbers)

    def _judge(self, page: Page) -> None:
        number, columns = self._stored[page.key][0], self.guide.web.pages
        page.relevance = round(float(columns["relevance"][number]), 4)
        page.relevant = bool(columns["relevant"][number])
        self._stored[page.key] = (number, page.relevance, page.relevant)

    def _learn(self, page: Page) -> None:
        if page.skip in FREE_SKIPS:
            self._close(page)
            return
        self._follow_seed(page)
        fetched = self._fetched(page)
        if self.page_model:
            fetched.verdict = self.page_model(f"{page.title}\n{page.text}") if page.text else 0.0
        self._note(page, self.guide.add(fetched))

    def _close(self, page: Page) -> None:
        for key in (*page.via, page.key):
            self.known.add(key)
            self.guide.close(key)

    def _note(self, page: Page, number: int) -> None:
        self.known.update((*page.via, page.key))
        self._follow_seed(page)
        if not page.skip:
            self._stored[page.key] = (number, page.relevance, page.relevant)
            self.site_pages[page.site] += 1

    def _follow_seed(self, page: Page) -> None:
        """A seed that redirects to another site brings that site into the scope."""
        is_seed = not self._seed_keys.isdisjoint((*page.via, page.key))
        if is_seed and not self._seed_sites.owner(page.url, page.site):
            self._seed_sites.add(page.site, subhosts=False)

    def _fetched(self, page: Page) -> Fetched:
        is_example = not self._example_keys.isdisjoint((*page.via, page.key))
        blocks = page.text.split("\n") if page.text else []
        fetched = Fetched(page.key, page.url, page.title, blocks, via=page.via, version=_version(page))
        fetched.language = page.language
        fetched.example = is_example and not page.skip
        fetched.corrected = self._corrections.get(page.key, math.nan)
        # A pipeline may have changed the text or the links, so that the numbers of the lines no longer fit.
        fetched.headings = {block: level for block, level in page.headings if block < len(blocks)}
        holders = page.link_blocks or []
        if len(holders) != len(page.links) or max(holders, default=0) >= len(blocks):
            holders = [NO_BLOCK] * len(page.links)
        # An example outside the seeds' sites only describes the topic, so its links are not followed.
        is_foreign = is_example and not self._seed_sites.owner(page.url, page.site)
        if is_foreign or "nofollow" in page.robots:
            return fetched
        fetched.links, fetched.link_blocks = page.links, holders
        if self._stays_at_seeds:
            in_scope = [
                self._seed_sites.owner(link.url, link.site) or page_key(link.url) in self._example_keys
                for link in page.links
            ]
            fetched.links = list(compress(page.links, in_scope))
            fetched.link_blocks = list(compress(holders, in_scope))
        return fetched
