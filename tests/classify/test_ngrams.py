import re
from collections import Counter
from itertools import pairwise

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array

from topiccrawl.classify import ngrams
from topiccrawl.classify.ngrams import Ngrams


def table(vocabulary, counts):
    return csr_array(tuple(counts), (len(counts.row_starts) - 1, len(vocabulary.keys))).toarray()


def plain_features(text, wide):
    units = re.findall(r"[a-z0-9]+|\S", text.lower())
    found = [*units, *pairwise(units), *(("stem", unit[:4], 0) for unit in units if len(unit) >= 4)]
    if wide and units:
        found += [("loose", *pair) for span in (2, 3, 4) for pair in zip(units, units[span:], strict=False)]
        found += [("first", units[0], 0), ("last", units[-1], 0), len(units).bit_length()]
    return Counter(found)


@given(st.lists(st.text("abAB1 \n电网!😀", max_size=20), min_size=1, max_size=5), st.booleans())
def test_counts_match_a_plain_count(texts, wide):
    texts = texts * 2  # so that no feature is dropped as rare
    bags = [plain_features(text, wide) for text in texts]
    counts = table(*Ngrams.learn(texts, 10_000, wide))
    expected = sorted([bag[feature] for bag in bags] for feature in set().union(*bags))
    assert sorted(counts.T.tolist()) == expected


@given(st.lists(st.text(max_size=20), min_size=1, max_size=5))
def test_a_text_counts_the_same_in_any_company(texts):
    vocabulary, together = Ngrams.learn([*texts, "word"], 10_000, wide=True)
    alone = [table(vocabulary, vocabulary.counts([text]))[0] for text in texts]
    assert np.array_equal(table(vocabulary, together)[:-1], alone)


def test_spellings_of_one_text_count_alike():
    counts = table(*Ngrams.learn(["Café ＡＢＣ，好", "cafe\u0301\u3000abc,好"], 100, wide=False))
    assert np.array_equal(*counts)


def test_more_texts_than_fit_one_batch():
    counts = table(*Ngrams.learn(["a"] * ngrams._BATCH_TEXTS + ["b"] * 3, 100, wide=False))
    assert sorted(counts.sum(axis=0)) == [3, ngrams._BATCH_TEXTS]


def test_the_commonest_features_are_kept():
    vocabulary, _ = Ngrams.learn(["a", "a", "a", "b", "b", "c"], 2, wide=False)
    assert table(vocabulary, vocabulary.counts(["a", "b", "c"])).sum(axis=1).tolist() == [1, 1, 0]
