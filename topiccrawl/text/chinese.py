"""Splitting Chinese into words with jieba, set up so that it prints nothing, shares no state and keeps no cache."""

import io
import re
import warnings
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any

HAN = "\u3400-\u4dbf\u4e00-\u9fff\U00020000-\U000323af"
#: Matches one Chinese character.
HAN_CHARACTER = re.compile(f"[{HAN}]")


def _empty_jieba() -> Any:
    with warnings.catch_warnings(action="ignore"):  # jieba imports pkg_resources and has stale escapes.
        import jieba
    tokenizer = jieba.Tokenizer()
    # Its own `initialize()` would unmarshal whatever lies at a fixed name in the shared temporary folder.
    tokenizer.initialized = True
    return tokenizer


@cache
def _stock_dictionary() -> tuple[dict[str, str], int]:
    """The lines of jieba's dictionary by their first character, and the sum of its words' frequencies."""
    with _empty_jieba().get_dict_file() as file:
        content = file.read()
    lines: dict[str, str] = defaultdict(str)
    for run in re.finditer(r"(.).*\n(?:\1.*\n)*+", content.decode()):
        lines[run[1]] += run[0]
    return dict(lines), sum(map(int, content.split()[1::3]))


class Segmenter:
    """Knows jieba's words and the user's `terms`, each with its frequency or None.

    The words that start with a character are loaded when a text first has it. To load them all takes over half a
    second, which a crawl would pay for one Chinese link.
    """

    def __init__(self, terms: Mapping[str, int | None]) -> None:
        self._jieba = _empty_jieba()
        self._lines, self._jieba.total = _stock_dictionary()
        self._loaded: set[str] = set()
        for term, frequency in terms.items():
            self._load_words_of(term)
            self._jieba.add_word(term, frequency or None)  # A frequency of 0 would change every tokenizer.

    def cut(self, text: str) -> Iterator[str]:
        self._load_words_of(text)
        return self._jieba.cut(text)

    def _load_words_of(self, text: str) -> None:
        if new := set(text) - self._loaded:
            lines = "".join(self._lines.get(character, "") for character in new)
            self._jieba.FREQ.update(self._jieba.gen_pfdict(io.BytesIO(lines.encode()))[0])
            self._loaded |= new
