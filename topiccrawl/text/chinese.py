"""jieba, set up so that it prints nothing, shares no state and keeps no cache."""

import warnings
from collections.abc import Mapping
from functools import cache
from typing import Any

HAN = "\u3400-\u4dbf\u4e00-\u9fff\U00020000-\U000323af"


@cache
def _stock_segmenter() -> Any:
    with warnings.catch_warnings(action="ignore"):  # jieba imports pkg_resources and has stale escapes
        import jieba
    stock = jieba.Tokenizer()
    # Not `initialize()`: that unmarshals whatever lies at a fixed name in the shared temporary folder.
    stock.FREQ, stock.total = stock.gen_pfdict(stock.get_dict_file())
    stock.initialized = True
    return stock


def segmenter(dictionary: Mapping[str, int | None]) -> Any:
    """A jieba tokenizer that also knows the terms of `dictionary`."""
    stock = _stock_segmenter()
    if not dictionary:
        return stock
    own = type(stock)()
    own.FREQ, own.total, own.initialized = dict(stock.FREQ), stock.total, True
    for term, frequency in dictionary.items():
        own.add_word(term, frequency or None)  # a frequency of 0 would change every tokenizer
    return own
