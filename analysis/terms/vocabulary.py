"""The terms of each site: the words that the judge uses, and pairs of them that stand side by side."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import accumulate, chain, filterfalse, pairwise
from typing import NamedTuple

from topiccrawl.judge.wording import (
    SITES_OF_A_THEME,
    count_words,
    is_code,
    line_mark,
    own_lines,
    without_stop_words,
)
from topiccrawl.pages.language import language_of
from topiccrawl.text.chinese import HAN
from topiccrawl.text.words import fold, words

from ..graphs.studies import Texts

_CHARACTERS_A_PAGE, _CHARACTERS_A_SITE = 4000, 20_000
#: If a site has fewer terms than this without its repeated lines, such as its motto, those lines count too.
_FEWEST_TERMS = 5
_SITES_KEPT = 1500
_WORD_OR_MARK = re.compile(r"\w+|\S")
_GAP_IN_CHINESE = re.compile(f"(?<=[{HAN}]) | (?=[{HAN}])")


class SiteTerms(NamedTuple):
    #: How often the site uses each word and each pair of words, in lower case.
    counts: dict[str, int]
    words: tuple[str, ...]
    #: The words that it always writes with a capital first.
    names: frozenset[str]
    #: How it spells the words that it never writes in plain lower case, such as `3D`.
    spellings: dict[str, str]


class Vocabulary:
    """Reads the terms of sites. It caches those of the latest, so that a second map need not read them again."""

    def __init__(self, texts: Texts) -> None:
        self._texts = texts
        self._marks: dict[str, frozenset[int]] = {}
        self._terms = lru_cache(_SITES_KEPT)(self._read)

    def renew(self, texts: Texts, changed: Iterable[str]) -> None:
        """Read from `texts` from now on, and read the `changed` sites again."""
        self._texts = texts
        for name in changed:
            self._marks.pop(name, None)

    def of(self, names: Iterable[str]) -> Iterator[tuple[str, SiteTerms]]:
        """Each of these sites that has any words, with its terms. Lines that several of them share are left out."""
        names = list(names)
        for name in set(names) - self._marks.keys():
            self._marks[name] = frozenset(line_mark(line) for page in self._pages(name) for line in page)
        users = Counter(mark for name in names for mark in self._marks[name])
        for name in names:
            marks = self._marks[name]
            terms = self._terms(name, marks, frozenset(m for m in marks if users[m] >= SITES_OF_A_THEME))
            if terms.counts:
                yield name, terms

    def with_repeats(self, name: str) -> SiteTerms:
        """A site's terms with the lines that it or others repeat, each counted once."""
        pages = self._pages(name)
        lines = {line_mark(line): line for page in pages for line in page}
        return _site_terms(pages, list(filterfalse(is_code, lines.values())))

    def _pages(self, name: str) -> list[list[str]]:
        """The lines of each page, within the limits on characters."""
        texts = [text[:_CHARACTERS_A_PAGE] for text in self._texts(name)]
        starts = accumulate(map(len, texts), initial=0)
        return [text.split("\n") for text, at in zip(texts, starts, strict=False) if at < _CHARACTERS_A_SITE]

    def _read(self, name: str, _marks: frozenset[int], of_themes: frozenset[int]) -> SiteTerms:
        """`_marks` is passed only so that the cache's key changes when the site's text does."""
        pages = self._pages(name)
        terms = _site_terms(pages, list(own_lines(pages, of_themes).values()))
        return terms if len(terms.counts) >= _FEWEST_TERMS else self.with_repeats(name)


def _site_terms(pages: list[list[str]], lines: list[str]) -> SiteTerms:
    """The terms of some `lines` of the `pages`, whose languages say which words are stop words."""
    languages = {language_of("\n".join(page), "") for page in pages}
    counts = without_stop_words(count_words(lines), languages)
    tokens = set(_WORD_OR_MARK.findall(" ".join(lines)))
    spellings = {
        word: token
        for token in sorted(tokens.difference(counts))
        if (word := fold(token)) in counts and word not in tokens
    }
    # German writes every noun with a capital, so there a capital does not mark a name.
    names = frozenset(
        () if "de" in languages else (word for word in spellings if spellings[word][0].isupper())
    )
    pairs = Counter(chain.from_iterable(_pairs(line, counts) for line in lines))
    return SiteTerms(counts | pairs, tuple(counts), names, spellings)


def written(term: str) -> str:
    """A term as its language writes it, which in Chinese is without a space."""
    return _GAP_IN_CHINESE.sub("", term)


def _pairs(line: str, counts: dict[str, int]) -> list[str]:
    """Each two of the counted words with nothing but a space or a hyphen between them."""
    text = fold(line).replace("-", " ")
    if text.isascii():  # Such a line needs no search for each pair.
        return [
            f"{a} {b}"
            for a, b in pairwise(_WORD_OR_MARK.findall(text))
            if a in counts and b in counts and a != b
        ]
    pairs = ((a, b) for a, b in pairwise(words(line)) if a in counts and b in counts and a != b)
    return [f"{a} {b}" for a, b in pairs if f"{a} {b}" in text or a + b in text]
