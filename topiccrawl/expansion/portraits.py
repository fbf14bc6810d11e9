"""The portraits of the sites that have been read, each made of its first pages."""

from collections import Counter
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from typing import TYPE_CHECKING, Any

from topiccrawl.console import say
from topiccrawl.crawl.walk import Walk
from topiccrawl.expansion.arguments import encoder_name
from topiccrawl.judge.wording import (
    SITES_OF_A_THEME,
    confirmed_language,
    count_words,
    line_mark,
    own_lines,
    without_stop_words,
)
from topiccrawl.rules.dossier import Portrait
from topiccrawl.rules.evidence import vote_of
from topiccrawl.rules.kinds import stated_kind
from topiccrawl.sites.chapters import template_of
from topiccrawl.storage import Page, StoredStudy
from topiccrawl.text.wording import commonest
from topiccrawl.text.words import words

if TYPE_CHECKING:
    from topiccrawl.models.encoder import Encoder

_CHARACTERS_READ, _CHARACTERS_ENCODED = 20_000, 800
_SNIPPET_LENGTH = 240
_LINKS_KEPT = 400
#: A site is only a list of links if it has this many, and they make up this share of its text.
_LINKS_OF_A_LIST, _LINKED_SHARE = 10, 0.8


@cache
def load_encoder(name: str) -> "Encoder":
    from topiccrawl.models.encoder import Encoder

    name = encoder_name(name)
    say(f"Loading the encoder {name}.")
    return Encoder(name, pooling="mean")


@dataclass
class Reading:
    """A site's first pages, as far as they are needed after they have been read."""

    keys: list[str]
    portrait: Portrait
    #: The links of its front page's template.
    template: set[str]
    #: The encoder's vector of its text.
    meaning: list[float] = field(default_factory=list)
    #: What the judge takes of the portrait. It is kept here until the portrait changes.
    profile: Any = None


class Portraits:
    def __init__(self, study: StoredStudy, topic: str, encoder: str | None) -> None:
        self._study = study
        self._topic_words = frozenset(words(topic))
        self._encoder = encoder
        self.readings: dict[str, Reading] = {}
        self._sites_with: dict[int, tuple[str, ...]] = {}
        self._themes: set[int] = set()
        #: The reruns of `robustness` share their readings here.
        self.shared: dict[Hashable, Any] | None = None

    def update(self, walks: Mapping[str, Walk]) -> None:
        """Portray the sites whose first pages are new, and again those with a line that turns out to be a theme's."""
        due = {name: list(walk.first_pages.values()) for name, walk in walks.items() if walk.first_pages}
        due = {
            name: keys
            for name, keys in due.items()
            if name not in self.readings or self.readings[name].keys != keys
        }
        while due:
            themes = set()
            for name, keys in due.items():
                self.readings[name], marks = self._read(walks[name], keys, self.readings.get(name))
                for mark in marks:
                    if name not in (others := self._sites_with.get(mark, ())):
                        self._sites_with[mark] = (*others, name)
                themes |= {mark for mark in marks if len(self._sites_with[mark]) >= SITES_OF_A_THEME}
            self._themes |= themes
            stale = sorted({name for mark in themes for name in self._sites_with.pop(mark)} & walks.keys())
            due = {name: self.readings[name].keys for name in stale}

    def _read(self, walk: Walk, keys: list[str], earlier: Reading | None) -> tuple[Reading, set[int]]:
        """The reading, and the marks of its lines that are not known to be a theme's."""
        if self.shared is None:
            return self._portray(walk, keys, earlier)
        marks = self._once(("marks", *keys), lambda: self._marks(keys))
        basis = *keys, walk.extent, frozenset(self._themes.intersection(marks))
        reading, own_marks = self._once(basis, lambda: self._portray(walk, keys, earlier))
        return replace(reading), own_marks  # Each run gives its own copy a `profile`.

    def _marks(self, keys: list[str]) -> list[int]:
        pages = self._study.get_pages(keys, text=True).values()
        return [line_mark(line) for page in pages for line in _lines_of(page)]

    def _portray(self, walk: Walk, keys: list[str], earlier: Reading | None) -> tuple[Reading, set[int]]:
        found = self._study.get_pages(keys, text=True, links=True)
        pages = [found[key] for key in keys]
        lines = own_lines(list(map(_lines_of, pages)), self._themes)
        titles = list(dict.fromkeys(page.title for page in pages))
        languages: Counter[str] = Counter()
        for page in pages:
            languages[page.language] += len(page.text[:_CHARACTERS_READ]) * bool(page.language)
        outside = [link for page in pages for link in page.links if not walk.holds(link.url, link.site)]
        links = list(dict.fromkeys(link.url for link in outside if vote_of(link.place, link.rel, 1)))
        snippet = next(
            (line for line in lines.values() if len(line.encode()) > 80), " ".join(list(lines.values())[:8])
        )
        counts = count_words([*titles, *lines.values()])
        portrait = Portrait(
            pages[0].title,
            snippet[:_SNIPPET_LENGTH],
            confirmed_language(commonest(languages), counts),
            without_stop_words(counts, languages, self._topic_words),
            links[:_LINKS_KEPT],
            stated_kind(pages[0].schema_types),
            len(links) >= _LINKS_OF_A_LIST and _linked_share(pages) >= _LINKED_SHARE,
        )
        reading = Reading(keys, portrait, template_of(pages[0].site, pages[0].links))
        if self._encoder:
            known = earlier.meaning if earlier and earlier.keys == keys else None
            reading.meaning = known or self._once(tuple(keys), lambda: self._meaning(pages))
        return reading, lines.keys() - self._themes

    def _once(self, key: Hashable, make: Callable[[], Any]) -> Any:
        if self.shared is None:
            return make()
        if key not in self.shared:
            self.shared[key] = make()
        return self.shared[key]

    def _meaning(self, pages: Sequence[Page]) -> list[float]:
        texts = [f"{page.title}. {page.text[:_CHARACTERS_ENCODED]}" for page in pages]
        return load_encoder(self._encoder).encode(texts).mean(axis=0).round(4).tolist()


def _lines_of(page: Page) -> list[str]:
    return page.text[:_CHARACTERS_READ].split("\n")


def _linked_share(pages: Sequence[Page]) -> float:
    linked = sum(
        len(link.anchor)
        for page in pages
        for link, line in zip(page.links, page.link_blocks or (), strict=False)
        if line >= 0
    )
    return linked / max(sum(len(page.text) for page in pages), 1)
