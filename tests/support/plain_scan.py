"""Random queries, and their hits by a plain scan of the texts. It shares no code with the search."""

import random
import re
import unicodedata
from itertools import pairwise

_UNSPACED = "\u3005-\u3007\u3041-\u30fa\u30fc-\u30ff\u3400-\u9fff\uac00-\ud7a3"
_WORD = re.compile(rf"[{_UNSPACED}]+|[^\W_{_UNSPACED}]+")
_SPACED_LETTER = rf"[^\W_{_UNSPACED}]"
_STROKES = str.maketrans("øłđħı", "oldhi")


def plain(text):
    text = re.sub("[™℃℉№]", " ", re.sub("[¹²³⁰⁴-⁹]", r" \g<0> ", text))
    bare = re.sub("[\u0300-\u036f\u200b-\u200f\ufe0f\xad]", "", unicodedata.normalize("NFKD", text))
    return unicodedata.normalize("NFC", bare).casefold().translate(_STROKES)


class PlainScan:
    def __init__(self, texts, seed=0):
        """`texts` has each page's text by its URL."""
        self._texts = [text for text in texts.values() if _WORD.search(text)]
        self._plain = {url: plain(text) for url, text in texts.items()}
        self._dice = random.Random(seed)

    def query(self, depth=2):
        """A query as a user would write it, and the URLs of its hits."""
        if not depth or self._dice.random() < 0.45:
            return self._term()
        (left, some), (right, others) = self.query(depth - 1), self.query(depth - 1)
        operator, hits = self._dice.choice(
            [("AND", some & others), ("", some & others), ("OR", some | others), ("NOT", some - others)]
        )
        return f"({left} {operator} {right})", hits

    def _term(self):
        """A word, prefix or phrase from some page, in any case, and with or without its accents."""
        dice = self._dice
        text = dice.choice(self._texts)
        found = list(_WORD.finditer(text))
        first = dice.randrange(len(found))
        words = found[first : first + dice.choice([1, 1, 2, 3])]
        written, is_prefix = text[words[0].start() : words[-1].end()], False
        if _is_unspaced(written[0]):
            start = dice.randrange(len(words[0][0]))
            written = words[0][0][start : start + dice.randint(1, 4)]
        elif is_prefix := dice.random() < 0.25 and written[-2:].isalpha():
            written = written[:-1] or written
        written = dice.choice([str, str.upper, plain])(re.sub('["“”„«»「」『』*＊＂]', " ", written))
        return f'"{written}{"*" * is_prefix}"', self._scan(_WORD.findall(plain(written)), is_prefix)

    def _scan(self, words, is_prefix):
        pattern = words[0] if _is_unspaced(words[0][0]) else rf"(?<!{_SPACED_LETTER}){words[0]}"
        for earlier, word in pairwise(words):
            # Latin letters may touch Chinese ones.
            pattern += rf"[\W_]{'+' if _is_unspaced(earlier[-1]) == _is_unspaced(word[0]) else '*'}{word}"
        if not (is_prefix or _is_unspaced(words[-1][-1])):
            pattern += f"(?!{_SPACED_LETTER})"
        search, longest = re.compile(pattern).search, max(words, key=len)
        return {url for url, text in self._plain.items() if longest in text and search(text)}


def _is_unspaced(character):
    return bool(re.match(f"[{_UNSPACED}]", character))
