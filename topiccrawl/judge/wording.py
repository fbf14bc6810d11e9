"""The words by which a site is judged: those of its own prose, in any language."""

import re
import sys
from collections import Counter
from collections.abc import Container, Iterable, Mapping, Sequence
from zlib import crc32

from topiccrawl.text.stop_words import stop_words_of
from topiccrawl.text.words import words

#: A line that this many sites have comes from a theme.
SITES_OF_A_THEME = 3
_DIGIT = re.compile(r"\d")
_NUMBERS = re.compile(r"[.,:/ -]*+\d[\d.,:/ -]*")
_ADDRESS = re.compile(r"(?<!\S)\S*(?:://|@|\\)\S*")
_MARKS_OF_CODE = re.compile(r"[{}\[\]=;<>_$\\|#*^]|\w\(|\(\)|::|->|^\s*(?://|/\*)")
#: Each match of that pattern holds one of these bytes, which are far quicker to count.
_BYTES_OF_CODE = rb"{}[]=;<>_$\|#*^(:/"
#: A line is code, or a formula, if it has a mark of code for every so many characters.
_CHARACTERS_PER_MARK = 18
#: A repeated line that is shorter than this, less its numbers, is a label such as "Read more".
_LABEL_BYTES = 60
#: Repeated prose is dropped if the site's own is this many times as long.
_OWN_PER_REPEATED = 2
#: Any real text in a language has at least this many of its stop words.
_LEAST_STOP_WORDS = 5


def line_mark(line: str) -> int:
    """A hash of a line without its numbers, so that its repeats share it even where dates and counts differ."""
    return crc32(_with_numbers_as("0", line))


def _with_numbers_as(filler: str, line: str) -> bytes:
    return (_NUMBERS.sub(filler, line) if _DIGIT.search(line) else line).encode(errors="replace")


def is_code(line: str) -> bool:
    encoded = line.encode(errors="replace")
    needed = len(encoded) / _CHARACTERS_PER_MARK
    at_most = len(encoded) - len(encoded.translate(None, _BYTES_OF_CODE))
    return at_most > needed and len(_MARKS_OF_CODE.findall(line)) > needed


def own_lines(pages: Sequence[Sequence[str]], of_themes: Container[int]) -> dict[int, str]:
    """The lines of a site's pages by their marks, less code and the lines that it repeats or that are `of_themes`.

    A long line that stands on two pages only, as a post's start does on the front page, counts once. A site that
    has little but repeated prose keeps it.
    """
    marked = [(line_mark(line), line) for lines in pages for line in lines]
    repeats = Counter(mark for mark, _ in marked)
    lines = {mark: line for mark, line in marked if not is_code(line)}
    repeated = {mark for mark in lines if repeats[mark] > 1 or mark in of_themes}
    labels = {mark for mark in repeated if len(_with_numbers_as("", lines[mark])) < _LABEL_BYTES}
    prose = {mark for mark in repeated - labels if repeats[mark] > 2 or mark in of_themes}
    sizes = Counter[bool]()
    for mark in lines.keys() - labels:
        sizes[mark in prose] += len(lines[mark])
    dropped = labels | prose if sizes[False] > _OWN_PER_REPEATED * sizes[True] else labels
    return {mark: line for mark, line in lines.items() if mark not in dropped}


def count_words(lines: Iterable[str]) -> Counter[str]:
    plain = (_ADDRESS.sub(" ", one) if "://" in one or "@" in one or "\\" in one else one for one in lines)
    return Counter(words("\n".join(plain)))


def without_stop_words(
    counts: Mapping[str, int], languages: Iterable[str], kept: Container[str] = ()
) -> dict[str, int]:
    """The counts without the stop words of `languages` and of English, which most sites use too. `kept` words stay."""
    dropped = {word for one in {"en", *languages} for word in stop_words_of(one).intersection(counts)}
    # Interning saves memory, since thousands of sites hold mostly the same words.
    return {sys.intern(word): n for word, n in counts.items() if word not in dropped or word in kept}


def confirmed_language(language: str, counts: Mapping[str, int]) -> str:
    """The language that a site's pages were taken for, or nothing if its text lacks that one's stop words."""
    stop_words = stop_words_of(language)
    is_latin = 2 * sum(map(str.isascii, counts)) > len(counts)
    has_few = len(stop_words & counts.keys()) < min(_LEAST_STOP_WORDS, len(counts) / 4)
    is_doubtful = language != "en" and stop_words and is_latin and has_few
    return "" if is_doubtful else language
