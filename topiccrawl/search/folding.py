"""What a word is for a search: the same for a page and for a query.

Folded text has no case and no accents. Its words are parted by ASCII spaces and signs alone, which is all that
FTS5's `ascii` tokenizer knows. In scripts that need no spaces each character is a word, so a Chinese word is found
as a phrase, wherever a dictionary would have cut it.
"""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import accumulate

from topiccrawl.text.chinese import HAN

#: Patterns for one character of folded text: one that belongs to a word, and one that does not.
LETTER, SEPARATOR = r"[^\0-/:-`{-\x7f]", r"[\0-/:-`{-\x7f]"

# Chinese, Japanese, Thai, Lao, Tibetan, Myanmar and Khmer; and Korean, which joins its particles to the word.
_UNSPACED = re.compile(f"[{HAN}\u3005-\u3007\u3041-\u30ff\u0e00-\u109f\u1780-\u17ff\uac00-\ud7a3]")
#: Stands on both sides of each character of those scripts.
_EDGE = "\x01"
#: A word that stands for a space or sign between two of them, so that 中国 is not found in 其中，国家.
_GAP = "\xb7"
_BEFORE_GAP = re.compile(rf"{_EDGE}(?!{_EDGE}){SEPARATOR}(?={SEPARATOR}*?{_EDGE})")
_BEYOND_ASCII = re.compile(r"[^\0-\x7f]+")
_WORD = re.compile(f"{LETTER}+")
# Unicode does not take these letters apart, as it does é: ø, ł, đ and ı.
_LETTER_WITH_STROKE = re.compile(r"LATIN SMALL LETTER (?:DOTLESS )?([A-Z])(?: WITH .*)?")


def _is_accent(mark: str) -> bool:
    """Accents and the optional vowel points of Hebrew and Arabic, but not the vowel signs of Indic scripts."""
    kind = unicodedata.combining(mark)
    return kind == 1 or 10 <= kind <= 36 or kind >= 200 or "VARIATION SELECTOR" in unicodedata.name(mark, "")


def _fold_character(character: str) -> str:
    category = unicodedata.category(character)
    # Of the invisible characters, only the operators of formulas part two words.
    if (category == "Cf" and not "\u2061" <= character <= "\u2064") or character == "\N{ARABIC TATWEEL}":
        return ""
    if category[0] not in "LNM":
        return " "
    parts = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", character).casefold())
    folded = ""
    for part in unicodedata.normalize("NFC", "".join(part for part in parts if not _is_accent(part))):
        if unicodedata.category(part)[0] not in "LNM":
            folded += " "
        elif _UNSPACED.match(part):
            folded += f"{_EDGE}{part}{_EDGE}"
        else:
            plain = _LETTER_WITH_STROKE.fullmatch(unicodedata.name(part, ""))
            folded += plain[1] if plain else part
    # A raised number is a footnote's mark, and no part of the word before it.
    is_raised = category == "No" and unicodedata.decomposition(character).startswith("<super>")
    return f" {folded} " if is_raised else folded


class _Folded(dict[int, str]):
    def __missing__(self, code: int) -> str:
        return self.setdefault(code, _fold_character(chr(code)))


_FOLDED = _Folded()


def composed(text: str) -> str:
    """`text` as `fold` and `spans` take it: each accented letter is one character, however it was typed."""
    return unicodedata.normalize("NFC", text.replace(_EDGE, " "))


def fold(text: str) -> str:
    if text.isascii():
        return text.lower()
    folded = _BEYOND_ASCII.sub(lambda run: run[0].translate(_FOLDED), text).lower()
    return _BEFORE_GAP.sub(_EDGE + _GAP, folded)


def words_of(text: str) -> list[str]:
    """The folded words of any text.

    >>> words_of("Łódź's CAFÉ, 机器人")
    ['lodz', 's', 'cafe', '机', '器', '人']
    """
    return _WORD.findall(fold(composed(text)))


def spans(pattern: re.Pattern[str], text: str) -> Iterator[tuple[int, int]]:
    """Where in `text` the matches of `pattern` in its folded form stand."""
    found = (match.span() for match in pattern.finditer(fold(text)))
    if text.isascii():
        return found
    ends = list(accumulate(map(len, map(_FOLDED.__getitem__, map(ord, text)))))
    # A match takes in all of its last character, and the accents after it.
    return (
        (bisect_right(ends, start), bisect_right(ends, ends[bisect_left(ends, end)])) for start, end in found
    )
