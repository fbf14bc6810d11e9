"""The threshold that sets itself: from a page's cosines with the topic and the background to a verdict."""

from typing import NamedTuple

import numpy as np

EXAMPLE_WEIGHT = 4  # an example counts as this many found pages when the curves are fitted
EXAMPLES_MISSED = 0.1  # the threshold never rejects more of the examples than this
CROWD = 1.5  # this many times more pages below the typical example than above it may be chance


def logistic(log_odds: np.ndarray) -> np.ndarray:
    return 0.5 + 0.5 * np.tanh(0.5 * log_odds)


class Scale(NamedTuple):
    """Turns a page's mean cosines with the topic and with the background into a verdict."""

    #: The contrast at which a page is as likely on the topic as off it, and how fast the odds grow there.
    threshold: float
    steepness: float
    #: The contrast of a typical example, and the spread around it.
    typical: float
    spread: float
    least_cosine: float
    #: The share of other pages among those that pass with less than the typical contrast.
    impurity: float = 0.0

    def judge(self, topic: np.ndarray, background: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each page's relevance, from 0 to 1, and whether it is relevant.

        Relevance is the probability, lowered for pages that pass but are less typical than the examples.
        Those are often a neighbouring kind of page, and at full weight they would lead the crawl off.
        """
        contrasts = contrast(topic, background)
        # A page that resembles nothing has no contrast either way, and is not on the topic.
        resembles = np.minimum(topic / self.least_cosine, 1)
        probability = resembles * logistic((contrasts - self.threshold) * self.steepness)
        typicality = logistic(1.7 * (contrasts - self.typical) / self.spread)
        return probability * (1 - self.impurity * (1 - typicality)), probability >= 0.5


def contrast(topic: np.ndarray, background: np.ndarray) -> np.ndarray:
    return (topic - background) / np.sqrt(topic + background + 0.01)


def fit_scale(topic: np.ndarray, background: np.ndarray, examples: np.ndarray) -> Scale:
    """Expectation-maximisation for two normal curves of one width, with the examples held in the upper."""
    contrasts = contrast(topic, background)
    known, others = contrasts[examples], contrasts[~examples]
    highest, start = np.quantile(known, [EXAMPLES_MISSED, 0.25])
    upper = (others > start).astype(float)
    for _ in range(12):
        found, rest = upper.sum(), len(others) - upper.sum()
        size = EXAMPLE_WEIGHT * len(known) + found
        high = (EXAMPLE_WEIGHT * known.sum() + upper @ others) / size
        low = (1 - upper) @ others / (rest + 1e-6)
        squares = EXAMPLE_WEIGHT * ((known - high) ** 2).sum() + upper @ (others - high) ** 2
        variance = (squares + (1 - upper) @ (others - low) ** 2) / (size + rest) + 1e-5
        steepness = max(high - low, variance**0.5) / variance
        middle = min(highest, (high + low) / 2 - np.log((found + 1) / (rest + 1)) / steepness)
        upper = logistic((others - middle) * steepness)
    least_cosine = max(0.5 * np.quantile(topic[examples], EXAMPLES_MISSED), 1e-3)
    # As many of the topic's pages lie below the typical example as above. A crowd below is another kind.
    typical = float(np.median(known))
    above, below = upper @ (others >= typical), upper @ (others < typical)
    impurity = max(0.0, 1 - (CROWD * above + 3) / (below + 3))
    return Scale(middle, steepness, typical, variance**0.5, least_cosine, impurity)
