"""Splitting Chinese into words with jieba, set up so that it prints nothing and leaves no file behind."""

import logging
import re
import warnings
from collections.abc import Callable, Iterator
from functools import lru_cache
from tempfile import TemporaryDirectory

HAN = "\u3400-\u4dbf\u4e00-\u9fff\U00020000-\U000323af"
#: Matches one Chinese character.
HAN_CHARACTER = re.compile(f"[{HAN}]")


@lru_cache(maxsize=2)  # Loading jieba's dictionary takes about a second.
def segmenter(*terms: tuple[str, int | None]) -> Callable[[str], Iterator[str]]:
    """A function that splits text into jieba's words and the user's `terms`, each with its frequency or None."""
    with warnings.catch_warnings(action="ignore"):  # jieba imports pkg_resources and has stale escapes.
        import jieba
    jieba.setLogLevel(logging.WARNING)
    tokenizer = jieba.Tokenizer()
    # By default jieba would unmarshal whatever lies at a fixed name in the temporary folder that all users share.
    with TemporaryDirectory() as tokenizer.tmp_dir:
        tokenizer.initialize()
    for term, frequency in terms:
        tokenizer.add_word(term, frequency or None)  # A frequency of 0 would change every tokenizer.
    return tokenizer.cut
