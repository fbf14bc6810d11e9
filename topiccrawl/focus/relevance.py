"""How likely each page is to belong to the topic, learned from positive examples and unlabelled pages.

Pages are TF-IDF vectors. A page's contrast is its mean cosine with the topic's pages less its mean cosine
with the rest of the crawl, always leaving the page itself out. Two normal curves fitted to the contrasts
turn them into probabilities, which in turn say which pages are the topic's; a few rounds settle both.
"""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from .columns import padded
from .scale import Scale, fit_scale
from .web import Web

ROUNDS = 3
EXAMPLE_SHARE = 0.3  # of the topic's centroid, however many pages are found: this stops drift
ENOUGH_EXAMPLES = 5  # with fewer, the pages that best match the topic stand in for more
NEAR_BEST = 0.5  # a stand-in has this share of the best three pages' cosine
LEAST_MATCH = 0.03  # and at least this cosine; less is a passing mention
NO_CONTRAST = 0.93  # two groups are one if their cosine with each other is this share of that within them
LEAST_WORDS = 3  # distinct ones, for a page to be learned from
DESCRIPTION_SHARE = 0.15  # of the user's own words, in the topic that links are judged by


def unit(vector: np.ndarray) -> np.ndarray:
    return vector / (np.linalg.norm(vector) or 1.0)


def unit_rows(matrix: csr_array) -> csr_array:
    """`matrix`, with its rows scaled in place to length 1."""
    squares = csr_array((matrix.data**2, matrix.indices, matrix.indptr), shape=matrix.shape)
    lengths = np.sqrt(squares @ np.ones(matrix.shape[1], np.float32))
    matrix.data /= np.repeat(lengths.clip(1e-9), np.diff(matrix.indptr))
    return matrix


class TopicModel:
    """The topic, from its description (keywords or directory entries) and the pages marked as examples.

    Its arrays have a value for each word known at the last `fit`. `query` is the topic as the user gave it,
    `centroid` the topic as found, and `background` the rest of the crawl.
    """

    def __init__(self, web: Web, description: Sequence[str] = (), min_cosine: float | None = None) -> None:
        self.web, self._min_cosine = web, min_cosine
        start = web.texts.add(description)
        self._word_counts = np.bincount(web.texts.word_numbers(start, start + len(description)))
        self.fit()

    def fit(self) -> None:
        """Learn from every page so far, and judge each one again."""
        pages, vectors = self.web.pages, self._vectors()
        readable = np.diff(vectors.indptr) >= LEAST_WORDS
        examples = (pages["example"] | (pages["verdict"] >= 0.5)) & readable
        self.described = unit(np.log1p(padded(self._word_counts, len(self.idf))) * self.idf)
        self.query = unit(self.described + unit(examples @ vectors))
        cosines = pages["cosine"][:] = vectors @ self.query
        bar = (
            max(LEAST_MATCH, NEAR_BEST * np.sort(cosines * ~examples)[-3:].mean())
            if len(pages)
            else LEAST_MATCH
        )
        if examples.sum() < ENOUGH_EXAMPLES:
            examples |= (cosines >= bar) & readable
        if examples.sum() > 1:
            self._settle(vectors, examples, readable)
        else:
            self.centroid = self.query
            self._judge_by_cosine(cosines, bar)
        self._word_weights = self.centroid, self.background
        if not self.background.any():  # too little to judge pages by, and yet better than keywords for links
            weights = (pages["relevance"], (1 - pages["relevance"]) * readable)
            topic, background = (weight @ vectors / (weight.sum() + 1) for weight in weights)
            self._word_weights = topic, background

    def judge(self, page: int) -> None:
        """Judge a page that came after the last `fit`."""
        words = self.web.own_words(page)
        words, counts = np.unique(words[words < len(self.idf)], return_counts=True)
        vector = unit((1 + np.log(counts)) * self.idf[words])
        self.web.pages["cosine"][page] = vector @ self.query[words]
        self._record(page, vector @ self.centroid[words], vector @ self.background[words])

    def word_weights(self) -> tuple[np.ndarray, np.ndarray]:
        """How much each word speaks for the topic, and for the background, in a text around a link."""
        topic, background = self._word_weights
        return topic + DESCRIPTION_SHARE * self.described, background

    def typical_words(self, most: int = 10) -> list[str]:
        """The words that best tell the topic as found from the rest of the crawl."""
        lead = np.subtract(*self._word_weights)
        best = np.argsort(-lead, kind="stable")[:most]
        return [self.web.texts.vocabulary.spellings[word] for word in best[lead[best] > 0]]

    def text_vectors(self, texts: np.ndarray) -> csr_array:
        """The TF-IDF vector of each of these texts."""
        return self.weighted(self.web.texts.counts()[texts])

    def cosines(self, vectors: csr_array) -> np.ndarray:
        """Each row's cosine with the topic as the user gave it."""
        return vectors @ padded(self.query, vectors.shape[1])

    def weighted(self, counts: csr_array) -> csr_array:
        """Rows of word counts as TF-IDF vectors, changed in place. Words newer than the last `fit` are rare."""
        counts.sum_duplicates()
        known = counts.indices < len(self.idf)
        idf = np.where(known, self.idf[counts.indices * known], self.idf[0])
        counts.data = (1 + np.log(counts.data)) * idf
        return unit_rows(counts)

    def _record(self, rows: int | slice, topic: np.ndarray, background: np.ndarray) -> None:
        """Store the verdicts on these pages, except where the user's examples, model or cosine decide."""
        pages = self.web.pages
        relevance, relevant = self._scale.judge(topic, background)
        if self._min_cosine is not None:
            relevant = pages["cosine"][rows] >= self._min_cosine
        given = np.where(pages["example"][rows], 1, pages["verdict"][rows])
        pages["relevance"][rows] = np.where(np.isnan(given), relevance, given)
        pages["relevant"][rows] = np.where(np.isnan(given), relevant, given >= 0.5)

    def _vectors(self) -> csr_array:
        vectors = self.web.page_words()
        size, vocabulary = vectors.shape
        spread = np.bincount(vectors.indices, minlength=vocabulary)
        self.idf = (1 + np.log((1 + size) / (1 + spread))).astype(np.float32)
        vectors.data = (1 + np.log(vectors.data)) * self.idf[vectors.indices]
        return unit_rows(vectors)

    def _settle(self, vectors: csr_array, examples: np.ndarray, readable: np.ndarray) -> None:
        def mean_cosines(weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            """Each page's mean cosine with the other pages, weighted so; and their centroid."""
            weights = (weights * readable).astype(np.float32)
            total = weights @ vectors
            others = (vectors @ total - weights).clip(0) / (weights.sum() - weights).clip(1e-3)
            return others, total / max(weights.sum(), 1e-3)

        to_examples, example_centroid = mean_cosines(examples)
        relevance = examples.astype(float)
        for _ in range(ROUNDS):
            to_found, found_centroid = mean_cosines(relevance)
            to_background, self.background = mean_cosines((1.01 - relevance) * ~examples)
            to_topic = EXAMPLE_SHARE * to_examples + (1 - EXAMPLE_SHARE) * to_found
            self.centroid = EXAMPLE_SHARE * example_centroid + (1 - EXAMPLE_SHARE) * found_centroid
            self._scale = fit_scale(to_topic[readable], to_background[readable], examples[readable])
            self._record(slice(None), to_topic, to_background)
            relevance = self.web.pages["relevance"].astype(float)
        # Where nearly every page is on the topic there is no background, and the split above is noise.
        kept, rejected = readable & self.web.pages["relevant"], readable & ~self.web.pages["relevant"]
        is_noise = not rejected.any()
        if rejected.sum() > 1 and kept.sum() > 1:
            to_kept, to_rejected = mean_cosines(kept)[0], mean_cosines(rejected)[0]
            within = (to_kept[kept].mean() * to_rejected[rejected].mean()) ** 0.5
            is_noise = to_kept[rejected].mean() >= NO_CONTRAST * within
        if is_noise:
            usual = to_examples[examples]
            bar = np.clip(usual.mean() - 3 * usual.std(), 0.5 * usual.mean(), 0.85 * usual.mean())
            self.centroid = example_centroid
            self._judge_by_cosine(to_examples, max(bar, 1e-3))

    def _judge_by_cosine(self, cosines: np.ndarray, bar: float) -> None:
        self.background = np.zeros_like(self.centroid)
        threshold = bar / (bar + 0.01) ** 0.5
        self._scale = Scale(threshold, 10 / threshold, typical=0, spread=1, least_cosine=bar / 2)
        self._record(slice(None), cosines, np.zeros_like(cosines))
