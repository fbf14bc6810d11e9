"""How far pages are about the user's own words, and whether any page is."""

import numpy as np
from scipy.sparse import csr_array

from topiccrawl.judge.arrays import logistic, row_sums

# A word's prominence in a page is its count over the length of the page's vector of counts. The word that an
# article is named for has about 0.5, and a word that it mentions once about 0.02.
MENTIONED, USED, SUBJECT = 0.04, 0.08, 0.12
# This is added to each page's squared length. Otherwise one mention would be the subject of a short page.
SHORT_PAGE = 200
MOST_KEYWORDS = 10  # More words are a description, and no page needs to hold them all.
BEST_LEAD = 0.8  # While no page is about the keywords, the best one counts as this relevant for its links.
DOUBT = 0.2  # While some keywords are missing, the others give a page at most this relevance.


class Keywords:
    """The words of the topic's description, measured against the pages given to `fit`."""

    def __init__(self, words: np.ndarray, weights: np.ndarray) -> None:
        self.words, self._weights = words, weights
        self._best = 1.0
        #: Whether some page is about the keywords.
        self.found = False
        #: The keywords that no page uses more than in passing.
        self.missing = words

    def prominence(self, counts: csr_array) -> csr_array:
        """A row for each row of word counts, and a column for each keyword."""
        lengths = np.sqrt(row_sums(counts, counts.data**2) + SHORT_PAGE)
        own = np.flatnonzero(np.isin(counts.indices, self.words))
        rows = np.searchsorted(counts.indptr, own, side="right") - 1
        columns = np.searchsorted(self.words, counts.indices[own])
        return csr_array((counts.data[own] / lengths[rows], (rows, columns)), (len(lengths), len(self.words)))

    def fit(self, prominence: csr_array) -> None:
        """Find whether the pages hold the topic at all.

        Keywords may be one subject ("power grid blackout") or a list ("volcano glacier"). Either way nearly all
        must be in use, unless one page is plainly about most of them, as when another is misspelt.
        """
        if not prominence.nnz:
            return
        self._best = float(np.sort(self._saturated(prominence))[-3:] @ _top_shares(prominence.shape[0]))
        self.missing = self.words[prominence.max(axis=0).toarray().ravel() < MENTIONED]
        together = (prominence >= SUBJECT).sum(axis=1).max() > len(self.words) / 2
        complete = len(self.missing) < 0.3 * len(self.words) or len(self.words) > MOST_KEYWORDS
        self.found = bool(together or (complete and overall(prominence).max() >= USED))

    def strength(self, prominence: csr_array) -> np.ndarray:
        """How strongly each page holds the keywords, as a share of the best pages' strength."""
        return self._saturated(prominence) / self._best

    def strength_in(self, words: np.ndarray, counts: np.ndarray) -> np.ndarray:
        """The `strength` of one page, from its distinct words in order, without the cost of sparse matrices."""
        places = words.searchsorted(self.words)
        own = np.append(counts, 0)[places] * (np.append(words, -1)[places] == self.words)
        prominence = own / np.sqrt(counts @ counts + SHORT_PAGE)
        return prominence / (prominence + MENTIONED) @ self._weights / self._best

    def hits(self, prominence: csr_array) -> np.ndarray:
        """The probability that the keywords are each page's subject, from their counts alone."""
        cubed = overall(prominence) ** 3
        hits = logistic(12 * (self.strength(prominence) - 0.5)) * cubed / (cubed + USED**3)
        return hits if self.found else DOUBT * hits

    def leads(self, prominence: csr_array) -> np.ndarray:
        """How much each page's links are trusted while no page is about the keywords. Even a mention counts then."""
        return BEST_LEAD * self.strength(prominence).clip(max=1) ** 2

    def _saturated(self, prominence: csr_array) -> np.ndarray:
        """Each page's weighted sum over the keywords, in which repeating one counts for less than using another."""
        shares = prominence.data / (prominence.data + MENTIONED)
        return row_sums(prominence, shares * self._weights[prominence.indices])


def overall(prominence: csr_array) -> np.ndarray:
    """The prominence of all keywords together."""
    return np.sqrt(row_sums(prominence, prominence.data**2))


def _top_shares(pages: int) -> np.ndarray:
    """The weights of the three strongest pages in their mean, the strongest last."""
    shares = np.array([1.0, 1.0, 2.0])[-pages:]
    return shares / shares.sum()
