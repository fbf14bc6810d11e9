"""Text as lower-case content words: no stop words, bare numbers or single letters."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache, cached_property, lru_cache

from topiccrawl.files.shipped import shipped_entries

from .chinese import HAN, segmenter

# Kana, Thai, Lao, Myanmar and Khmer have no spaces and no dictionary here: character pairs stand for words.
_UNSPACED = "\u3041-\u30fa\u30fc-\u30ff\u0e01-\u0e4e\u0e81-\u0ecd\u1000-\u103f\u1780-\u17d3"
# Lowers ASCII letters and blanks ASCII punctuation in one pass, leaving other characters' bytes alone.
_ASCII_WORDS = bytes(b if b > 127 else ord(chr(b).lower() if chr(b).isalnum() else " ") for b in range(256))

STOP_WORDS = shipped_entries("topiccrawl.text", "stop_words.txt")
_SHORT_CHUNK = 16  # A run of more characters is a sentence without spaces, and is not worth caching.
_LETTERS = frozenset("abcdefghijklmnopqrstuvwxyz")


def fold(text: str) -> str:
    """`text` in lower case, with full-width forms, ligatures and accents each in one spelling."""
    return unicodedata.normalize("NFKC", text).lower()


@cache
def _runs() -> re.Pattern[str]:
    """Matches a run of Chinese, a run of another unspaced script, or a word of any other alphabet."""
    # `\w` leaves out the vowel signs of Indic scripts, Arabic and Hebrew.
    marks = "".join(chr(c) for c in range(0x300, 0x2000) if is_mark(chr(c)))
    letter = rf"[^\W_{HAN}{_UNSPACED}]"
    return re.compile(
        rf"([a-z0-9]*+[{HAN}][a-z0-9{HAN}]*)|([{_UNSPACED}]+)|({letter}(?:{letter}|[{marks}])*)"
    )


def is_mark(character: str) -> bool:
    """Whether `character` is an accent or vowel sign that belongs to the letter before it."""
    return unicodedata.category(character).startswith("M")


class Tokenizer:
    """Splits text into words.

    `dictionary` holds Chinese terms to keep whole, each with its frequency or None. `stop_words` are
    dropped along with the built-in ones.
    """

    def __init__(
        self, dictionary: Mapping[str, int | None] | None = None, stop_words: Iterable[str] = ()
    ) -> None:
        self.dictionary = {fold(term): frequency for term, frequency in (dictionary or {}).items()}
        self.stop_words = frozenset(map(fold, stop_words))
        self._dropped = STOP_WORDS | _LETTERS | self.stop_words
        self._split_short = lru_cache(maxsize=50_000)(self._split)

    def words(self, text: str) -> list[str]:
        """The content words of `text`, in order."""
        dropped = self._dropped
        return [token for token in self.tokens(text) if token not in dropped and not token.isdigit()]

    def is_content(self, token: str) -> bool:
        """Whether `words` keeps this one of the `tokens`."""
        return token not in self._dropped and not token.isdigit()

    def tokens(self, text: str) -> list[str]:
        """Every word and number of `text`, in order and in lower case, stop words included."""
        chunks = text.encode(errors="replace").translate(_ASCII_WORDS).decode().split()
        if text.isascii():
            return chunks
        tokens = []
        for chunk in chunks:
            if chunk.isascii():
                tokens.append(chunk)
            else:
                tokens += self._split_short(chunk) if len(chunk) <= _SHORT_CHUNK else self._split(chunk)
        return tokens

    def _split(self, chunk: str) -> list[str]:
        tokens: list[str] = []
        for chinese, unspaced, word in _runs().findall(fold(chunk.replace("\u00ad", "").replace("™", " "))):
            if chinese:
                tokens += self._segment(chinese)
            elif unspaced:
                tokens += (unspaced[i : i + 2] for i in range(len(unspaced) - 1))
            else:
                tokens.append(word)
        return tokens

    @cached_property
    def _segment(self) -> Callable[[str], Iterator[str]]:
        return segmenter(*self.dictionary.items())


words = Tokenizer().words
