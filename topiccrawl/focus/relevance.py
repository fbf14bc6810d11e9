"""How likely each page is to belong to the topic, learned from the user's clues and the crawl's own pages.

Pages are TF-IDF vectors. `grouping` finds the topic among a sample of them, which is all pages of a small crawl.
A linear model that imitates its result judges the other pages, and those that come before the next fit.
Where keywords alone give the topic, `subject` then keeps the verdicts on what they name.
"""

import math
from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from topiccrawl.judge.arrays import chunks, logistic, padded, unit, unit_rows
from topiccrawl.judge.grouping import Clues, corrected, imitate, membership, ridge_inverse
from topiccrawl.judge.keywords import Keywords, overall
from topiccrawl.judge.subject import Subject

from .web import Web

SAMPLE = 700  # The topic is found among this many pages, since the cost of grouping grows with their cube.
# This share of the sample is the pages nearest to the clues, so that a rare topic is in it.
NEAREST_SHARE = 0.25
LEAST_WORDS = 3  # A page with fewer distinct words is not learned from.
EXAMPLE_SHARE = 0.3  # The examples keep this share of the topic's centroid, so that the topic cannot drift.
DESCRIPTION_SHARE = 0.15  # The user's own words have this weight in the topic that links are judged by.
IMITATION_PENALTY = 1.5
#: A page of the keywords' group that is off their subject counts as this relevant for its links.
GROUP_LEAD = 0.6
_CHUNK = 5000  # The vectors of this many pages are in memory at once.


class TopicModel:
    """The topic, from its description (keywords or directory entries), its examples and corrected verdicts.

    Its arrays have a value for each word known at the last `fit`. `described` is the description, `query` the
    topic as the user gave it, `centroid` the topic as found, and `background` the rest of the crawl.
    """

    def __init__(self, web: Web, description: Sequence[str] = (), min_cosine: float | None = None) -> None:
        self.web, self._min_cosine = web, min_cosine
        self._description = web.texts.tokenizer.words(" ".join(description))
        self.fit()

    def fit(self) -> None:
        """Learn from every page so far, and judge each one again."""
        web, pages = self.web, self.web.pages
        described = np.array([web.texts.vocabulary[word] for word in self._description], np.int32)
        web.find_templates()
        readable = self._count_words()
        self.described = unit(np.log1p(np.bincount(described, minlength=len(self.idf))) * self.idf)
        self.keywords = Keywords(words := np.unique(described), self.described[words])
        examples = (pages["example"] | (pages["verdict"] >= 0.5)) & (pages["corrected"] != 0) & readable
        example_sum = sum(
            self._vectors(rows).sum(axis=0) for rows in chunks(np.flatnonzero(examples), _CHUNK)
        )
        self.query = unit(self.described + unit(example_sum + np.zeros_like(self.idf))).astype(np.float32)

        sample = self._sample(readable)
        counts = web.page_words(sample)
        prominence = self.keywords.prominence(counts)
        self.keywords.fit(prominence)
        vectors = self._tf_idf(counts)
        # An excluded page is no clue to the keywords' subject, however often it uses them.
        counted = self.keywords.found & (pages["corrected"][sample] != 0)
        clues = Clues(
            examples[sample].astype(float),
            self.keywords.strength(prominence) * counted,
            self.keywords.hits(prominence) * counted,
            pages["corrected"][sample],
        )
        if clues.weights().sum() < 0.5:  # Nothing else matches, so the included pages are the examples.
            clues.examples = (clues.corrected == 1).astype(float)
        cosines = (vectors @ vectors.T).toarray()
        self._has_topic = clues.weights().sum() >= 0.5
        self._subject = None
        if not np.isnan(pages["verdict"][sample]).any():
            found = pages["verdict"][sample]
        elif self._has_topic:
            found = membership(cosines, web.links_among(sample), clues)
            if not clues.examples.any():
                self._subject = Subject(found, cosines, clues, overall(prominence))
        else:
            found = self.keywords.hits(prominence)
        found = corrected(found, cosines, clues.corrected)
        self._imitate(vectors, cosines, found, clues.strength)
        for rows in chunks(np.setdiff1d(np.arange(len(pages)), sample), _CHUNK):
            self._judge(rows)
        pages["cosine"][sample] = vectors @ self.query
        if self._subject:
            self._record(sample, self._subject.relevance, _lead(self._subject.relevance, found))
        else:
            self._record(sample, found, found if self._has_topic else self.keywords.leads(prominence))
        self._find_centroids(vectors, pages["lead"][sample], clues.examples)
        # The centroid guides the crawl, so it covers the whole group. The typical words are those of the subject.
        self._typical = self.centroid
        if subject := self._subject:
            self._typical = subject.relevance @ vectors / (subject.relevance.sum() + 1)

    def judge_new(self, page: int) -> None:
        """Judge a page that was just added. It gives what `_judge` would, without the cost of sparse matrices."""
        if not self._has_topic:
            self._judge(np.array([page]))
            return
        words, counts = self.web.new_page_words(page)
        known = words.searchsorted(len(self.idf))  # The words after these are newer than the last fit.
        values = (1 + np.log(counts[:known])) * self.idf[words[:known]]
        products = values @ self._directions[words[:known]] / max(math.sqrt(values @ values), 1e-9)
        strength = self.keywords.strength_in(words, counts) if self._subject else np.zeros(())
        self._judge_by(page, products, len(words), strength)

    def _judge(self, pages: np.ndarray) -> None:
        """Judge pages that were not in the last fit's sample."""
        counts = self.web.page_words(pages)
        prominence = self.keywords.prominence(counts)
        sizes = np.diff(counts.indptr)
        counts.resize(len(pages), len(self.idf))  # This drops the words that are newer than the last fit.
        products = (self._tf_idf(counts) @ self._directions).T
        self._judge_by(pages, products, sizes, self.keywords.strength(prominence))
        if not self._has_topic:
            self._record(pages, self.keywords.hits(prominence), self.keywords.leads(prominence))

    def _judge_by(
        self, pages: int | np.ndarray, products: np.ndarray, words: int | np.ndarray, strength: np.ndarray
    ) -> None:
        """`products` are those of the pages' vectors with `_directions`, and `words` counts their distinct words."""
        self.web.pages["cosine"][pages], likeness, score, *for_subject = products
        # A page that resembles nothing gets a middling score, and yet is not on the topic.
        resembles = logistic(10 * (likeness / self._least_likeness - 1))
        readable = words >= LEAST_WORDS
        found = readable * resembles * logistic(self._slope * score + self._offset)
        if self._subject:
            to_core, correction = for_subject
            relevance = readable * (self._subject.probability(found, strength, to_core) + correction).clip(
                0, 1
            )
            self._record(pages, relevance, _lead(relevance, found))
        else:
            self._record(pages, found, found)

    def word_weights(self) -> tuple[np.ndarray, np.ndarray]:
        """How much each word speaks for the topic, and for the background, in a text around a link."""
        return self.centroid + DESCRIPTION_SHARE * self.described, self.background

    def typical_words(self, most: int = 10) -> list[str]:
        """The words that best tell the topic as found from the rest of the crawl."""
        lead = self._typical - self.background
        best = np.argsort(-lead, kind="stable")[:most]
        return [self.web.texts.vocabulary.spellings[word] for word in best[lead[best] > 0]]

    def missing_keywords(self) -> list[str]:
        """The user's words that no page uses more than in passing."""
        return [self.web.texts.vocabulary.spellings[word] for word in self.keywords.missing]

    def text_vectors(self, texts: np.ndarray) -> csr_array:
        """The TF-IDF vector of each of these texts."""
        return self.weighted(self.web.texts.counts()[texts])

    def cosines(self, vectors: csr_array) -> np.ndarray:
        """Each row's cosine with the topic as the user gave it."""
        return vectors @ padded(self.query, vectors.shape[1])

    def weighted(self, counts: csr_array) -> csr_array:
        """Rows of word counts as TF-IDF vectors, changed in place. Words newer than the last `fit` are rare."""
        counts.sum_duplicates()
        counts.data *= padded(self.idf, counts.shape[1], self.idf.max())[counts.indices]
        return unit_rows(counts)

    def _count_words(self) -> np.ndarray:
        """Set `idf`, and return which pages have enough words to learn from."""
        size = len(self.web.pages)
        spread, readable = np.zeros(len(self.web.texts.vocabulary.spellings)), np.zeros(size, bool)
        for rows in chunks(np.arange(size), _CHUNK):
            counts = self.web.page_words(rows)
            spread += np.bincount(counts.indices, minlength=len(spread))
            readable[rows] = np.diff(counts.indptr) >= LEAST_WORDS
        self.idf = (1 + np.log((1 + size) / (1 + spread))).astype(np.float32)
        return readable

    def _tf_idf(self, counts: csr_array) -> csr_array:
        counts.data = (1 + np.log(counts.data)) * self.idf[counts.indices]
        return unit_rows(counts)

    def _vectors(self, pages: np.ndarray) -> csr_array:
        return self._tf_idf(self.web.page_words(pages))

    def _sample(self, readable: np.ndarray) -> np.ndarray:
        """The pages to find the topic among: those that the user named, those nearest to them, and any others."""
        pages = self.web.pages
        named = readable & (pages["example"] | ~np.isnan(pages["corrected"]))
        # Copies of one text would vouch for each other, so only the first takes part. This also shuffles them.
        others = np.flatnonzero(readable & ~named)
        others = others[np.unique(pages["fingerprint"][others], return_index=True)[1]]
        others = others[~np.isin(pages["fingerprint"][others], pages["fingerprint"][named])]
        chosen = np.flatnonzero(named)
        chosen = chosen[np.argsort(pages["fingerprint"][chosen], kind="stable")][: SAMPLE // 2]
        room = SAMPLE - len(chosen)
        if len(others) > room:
            nearness = np.concatenate([self._vectors(rows) @ self.query for rows in chunks(others, _CHUNK)])
            nearest = np.argsort(-nearness, kind="stable")[: int(NEAREST_SHARE * room)]
            others = np.concatenate([others[nearest], np.delete(others, nearest)])[:room]
        return np.sort(np.concatenate([chosen, others]))

    def _imitate(
        self, vectors: csr_array, cosines: np.ndarray, found: np.ndarray, strength: np.ndarray
    ) -> None:
        """Fit the linear model, and turn its scores into probabilities by how it does on pages left out."""
        inverse = ridge_inverse(cosines, IMITATION_PENALTY)
        dual, self._slope, self._offset = imitate(inverse, found)
        self.page_model = (dual @ vectors).astype(np.float32)

        total = max(found.sum(), 1e-3)
        centroid = (found @ vectors / total).astype(np.float32)
        directions = [self.query, centroid, self.page_model]
        if subject := self._subject:
            # What the user's corrections did to the sample, they do to the pages that resemble it.
            correction = subject.relevance - subject.probability(found, strength, cosines @ subject.core)
            directions += list(np.array([subject.core, _unshrunk(inverse, correction)], np.float32) @ vectors)
        self._directions = np.column_stack(directions)
        among = (cosines @ found - found)[found >= 0.5] / max(total - 1, 1)
        self._least_likeness = max(0.5 * np.quantile(among, 0.25) if len(among) > 1 else 0.05, 0.005)

    def _find_centroids(self, vectors: csr_array, relevance: np.ndarray, examples: np.ndarray) -> None:
        # Counting one imagined empty page keeps a few doubtful pages from outweighing what the user wrote.
        found = relevance @ vectors / (relevance.sum() + (0.01 if examples.any() else 1))
        share = EXAMPLE_SHARE * examples.any()
        self.centroid = share * (examples @ vectors) / max(examples.sum(), 1) + (1 - share) * found
        self.background = (1 - relevance) @ vectors / ((1 - relevance).sum() + 1)
        # A page that mentions a keyword says nothing until there are others to compare it with.
        if not self._has_topic:
            self.background = (
                vectors.sum(axis=0) * relevance.sum() / (relevance.sum() + 1) / max(len(relevance), 1)
            )

    def _record(self, rows: int | np.ndarray, relevance: np.ndarray, lead: np.ndarray) -> None:
        """Store the verdicts on these pages, except where the user's word, model or cosine decides."""
        pages = self.web.pages
        given = np.where(pages["example"][rows], 1, pages["verdict"][rows])
        given = np.where(np.isnan(pages["corrected"][rows]), given, pages["corrected"][rows])
        is_open = np.isnan(given)
        relevance = np.where(is_open, relevance, given)
        relevant = relevance >= 0.5
        if self._min_cosine is not None:
            relevant = np.where(is_open, pages["cosine"][rows] >= self._min_cosine, relevant)
        pages.set(rows, relevance=relevance, relevant=relevant, lead=np.where(is_open, lead, given))


def _unshrunk(inverse: np.ndarray, values: np.ndarray) -> np.ndarray:
    """The dual weights of a ridge regression, scaled up by as much as it falls short on pages left out."""
    dual = inverse @ values
    left_out = values - dual / np.diag(inverse)
    return dual * max(1, left_out @ values / (left_out @ left_out + 0.1))


def _lead(relevance: np.ndarray, group: np.ndarray) -> np.ndarray:
    """How much a page's links are trusted. The group around a subject links to it, and may prove to be the topic."""
    return np.maximum(relevance, GROUP_LEAD * group)
