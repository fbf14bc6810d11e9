"""Which of some hundred pages form the topic, given only how alike they are and a few clues from the user.

A few examples do not say how wide a topic is: five footballers may stand for football or for sport. So many
guesses are made, from narrow to wide, and each is left to settle into a group of pages that resemble each
other. A group is then believed as far as it explains the clues. Examples are likelier to be drawn from a small
group that holds them all than from a large one. A page's probability is its membership, averaged over the groups.
"""

from dataclasses import dataclass

import numpy as np

from topiccrawl.judge.arrays import fit_logistic, logistic

GUESSES = (
    10  # The first guesses at the group have this many sizes, from a hundredth of the pages to nearly all.
)
ROUNDS = 6
#: Two ways to guess. Each is a ridge penalty, and how far the first ranking follows chains of near neighbours
#: rather than direct likeness. A low penalty finds a kind of page, and a high one a broad subject.
STYLES = ((0.7, 0.2), (6.0, 0.9))
LINK_LIKENESS = 0.25  # Links between two pages add at most this much to their likeness.
NEIGHBOURS = 15
#: The share of a page's score that stays with the first ranking, which keeps a group from drifting.
EXAMPLES_HOLD, KEYWORDS_HOLD = 0.2, 0.4
STRAY_CLUES = 0.1  # These are the odds that a clue points at a page outside the topic.
#: A split is noise unless pages are less alike across it than within its sides, by this share.
LEAST_APART = 0.17
#: For each clue, the odds that nearly every page is on the topic, if nothing speaks against it.
WIDEST_PRIOR = 0.15
#: Thresholds on the rate of keyword hits outside a group, as a share of the rate inside. From the first on, the
#: other pages may be on the topic too, and from the second they surely are.
OUTSIDE_HITS = (0.13, 0.17)
CORRECTION_REACH = 16  # A correction moves another page's log-odds by this much, times their likeness.
LEAST_PAGES = 6  # With fewer pages than this, only the widest group is tried.


@dataclass
class Clues:
    """What the user has said, with a value for each page."""

    #: 1 for an example.
    examples: np.ndarray
    #: How strongly the page holds the keywords. The best pages have about 1.
    strength: np.ndarray
    #: The probability that the keywords are the page's subject, from their counts alone.
    hits: np.ndarray
    #: 1 or 0 where the user has corrected the verdict, and else NaN.
    corrected: np.ndarray

    def keyword_weight(self) -> float:
        """How many examples the keywords are worth."""
        return min(2 * float(self.hits.sum()), 5 if self.examples.any() else 10)

    def keyword_share(self) -> float:
        return self.keyword_weight() / self.weights().sum()

    def weights(self) -> np.ndarray:
        """How many examples each page is worth."""
        by_keywords = self.strength**1.7
        return self.examples + self.keyword_weight() * by_keywords / (by_keywords.sum() + 1e-9)


def membership(cosines: np.ndarray, links: np.ndarray, clues: Clues) -> np.ndarray:
    """Each page's probability of being on the topic. `cosines` and `links` have a row and a column for each."""
    weights = clues.weights()
    likeness = cosines - np.diag(np.diag(cosines)) + LINK_LIKENESS * _ties(links)
    widest = _all_that_resemble(likeness, weights)
    groups, prior = widest[:, None], np.ones(1)
    if len(weights) >= LEAST_PAGES:
        scaled = _evened(likeness)
        direct = _standard(_from_the_others(ridge_predictions(scaled, 30), weights))
        chained = _standard(_by_neighbours(likeness, weights))
        settled = np.hstack(
            [
                _settle(
                    ridge_predictions(scaled, penalty), share * chained + (1 - share) * direct, cosines, clues
                )
                for penalty, share in STYLES
            ]
        )
        prior = np.append(_distinctness(likeness, settled, clues), _ordinariness(likeness, direct, weights))
        groups = np.column_stack([settled, groups])

    drawn = groups + STRAY_CLUES * groups.mean(axis=0) + 1e-9
    log_belief = np.log(prior + 1e-30) + weights @ np.log(drawn / drawn.sum(axis=0))
    # Corrected pages are the hardest ones, so even the right group may have them wrong.
    log_belief += np.nansum(np.log(3 - np.abs(groups - clues.corrected[:, None])), axis=0)
    belief = np.exp(log_belief - log_belief.max())
    belief /= belief.sum()
    found = groups @ belief
    # Settling pushes memberships too near to 0 and 1. Averaging with one more round, from all groups, softens them.
    if len(weights) >= LEAST_PAGES and min((found >= 0.5).sum(), (found < 0.5).sum()) >= LEAST_PAGES:
        labels = corrected(np.maximum(found, clues.examples), cosines, clues.corrected)[:, None]
        found = (found + _split(_standard(ridge_predictions(scaled, 1) @ labels), labels)[:, 0]) / 2
    return found + _only_a_part(found, clues.hits) * (widest - found).clip(0)


def _only_a_part(found: np.ndarray, hits: np.ndarray) -> float:
    """The probability that the pages found are only a part of the topic, since the others have hits too.

    Where nearly every page is on the topic, its pages still fall into groups, and one of them has the most hits.
    """
    inside = found >= 0.5
    if hits[inside].sum() < 1:
        return 0.0
    # Five imagined pages without a hit keep one stray hit among a few pages from deciding.
    ratio = hits[~inside].sum() / ((~inside).sum() + 5) / hits[inside].mean()
    return float(np.interp(ratio, OUTSIDE_HITS, (0, 1)))


def ridge_inverse(likeness: np.ndarray, penalty: float) -> np.ndarray:
    """The matrix that turns labels into the dual weights of a ridge regression with an intercept."""
    system = likeness.astype(np.float32) + 1
    np.fill_diagonal(system, 2 + penalty)
    return np.linalg.inv(system)


def imitate(inverse: np.ndarray, found: np.ndarray) -> tuple[np.ndarray, float, float]:
    """The dual weights of a linear model of `found`, and the slope and offset that turn its scores into log-odds.

    `inverse` is a `ridge_inverse`. Slope and offset follow from how the model does on pages left out.
    """
    dual = inverse @ found
    left_out = np.column_stack([found - dual / np.diag(inverse) - 0.5, np.ones(len(found))])
    slope, offset = fit_logistic(left_out, found, np.array([12.0, 0.0]), np.array([0.05, 0.5]))
    return dual, slope, offset + slope * (dual.sum() - 0.5)


def ridge_predictions(likeness: np.ndarray, penalty: float) -> np.ndarray:
    """The matrix that predicts, from the other pages' labels, how far each page's label lies above their mean."""
    inverse = ridge_inverse(likeness, penalty)
    influence = -inverse / np.diag(inverse)[:, None]
    influence -= (influence.sum(axis=1, keepdims=True) + 1) / (len(influence) - 1)
    np.fill_diagonal(influence, 0)
    return influence


def corrected(relevance: np.ndarray, cosines: np.ndarray, corrections: np.ndarray) -> np.ndarray:
    """`relevance` after the user's corrections. Each also moves the pages that are like the corrected one."""
    known = np.flatnonzero(~np.isnan(corrections))
    if not len(known):
        return relevance
    centred = cosines[:, known] - cosines.mean(axis=1)[:, None] - cosines[known].mean(axis=1) + cosines.mean()
    return spread_corrections(relevance, centred, known, corrections[known])


def spread_corrections(
    relevance: np.ndarray, centred: np.ndarray, known: np.ndarray, right: np.ndarray
) -> np.ndarray:
    """Give the pages `known` their `right` relevance, and move each other page by its `centred` likeness to them."""
    right = right.reshape(-1, *[1] * (relevance.ndim - 1))
    errors = np.linalg.solve(centred[known] + np.eye(len(known)), right - relevance[known])
    bounded = relevance.clip(0.02, 0.98)
    moved = logistic(np.log(bounded / (1 - bounded)) + CORRECTION_REACH * centred.clip(0) @ errors)
    result = (relevance + moved - bounded).clip(0, 1)
    result[known] = right
    return result


def _standard(scores: np.ndarray) -> np.ndarray:
    """Each column in standard deviations from its mean."""
    return (scores - scores.mean(axis=0)) / scores.std(axis=0).clip(1e-9)


def _from_the_others(influence: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The weighted mean of each row over the other pages' columns. The diagonal must be zero."""
    return influence @ weights / (weights.sum() - weights).clip(0.3 * weights.sum())


def _all_that_resemble(likeness: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The widest group: every page that is about as like the clues as they are like each other."""
    to_clues, shares = _from_the_others(likeness, weights), weights / weights.sum()
    usual = shares @ to_clues if (weights > 0).sum() > 1 else to_clues.max()
    spread = np.sqrt(shares @ (to_clues - usual) ** 2)
    bar = max(np.clip(usual - 3 * spread, 0.5 * usual, 0.88 * usual), 0.015)
    return np.maximum(logistic(12 * (to_clues / bar - 1)), weights.clip(0, 1) ** 4)


def _evened(likeness: np.ndarray) -> np.ndarray:
    """The likeness, lowered among pages made from one template, which would hide the looser part of a topic."""
    crowding = np.sort(likeness, axis=1)[:, -20:].mean(axis=1).clip(0.01)
    scale = (crowding / crowding.mean()) ** 0.35
    return (likeness / scale / scale[:, None]).clip(max=1)


def _by_neighbours(likeness: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The log of how often a random walk over nearest neighbours leads from each page to a clue."""
    count = min(NEIGHBOURS, len(weights) - 2)
    nearest = np.argpartition(-likeness, count, axis=1)[:, :count]
    graph = np.zeros_like(likeness)
    np.put_along_axis(graph, nearest, np.take_along_axis(likeness, nearest, axis=1).clip(1e-4) ** 2, axis=1)
    graph /= graph.sum(axis=1, keepdims=True)
    graph += graph.T
    degrees = graph.sum(axis=1)
    visits = np.linalg.inv(np.eye(len(graph), dtype=np.float32) - 0.95 * graph / degrees[:, None])
    np.fill_diagonal(visits, 0)
    reached = _from_the_others(visits / visits.sum(axis=1, keepdims=True) / degrees, weights).clip(0)
    return np.log(reached + 0.1 * reached.mean() + 1e-12)


def _ties(links: np.ndarray) -> np.ndarray:
    """How closely links tie each pair of pages. Links in both directions count most, and a hub's links least."""
    ties = links * links.T + 0.25 * (links + links.T)
    np.fill_diagonal(ties, 0)
    scale = np.sqrt(ties.sum(axis=1) + 1)
    return ties / scale / scale[:, None]


def _settle(predict: np.ndarray, ranking: np.ndarray, cosines: np.ndarray, clues: Clues) -> np.ndarray:
    """Guess the group as the top of the `ranking`, and refine it in rounds. Each size of guess gives a column."""
    keywords = clues.keyword_share()
    hold = EXAMPLES_HOLD + keywords * (KEYWORDS_HOLD - EXAMPLES_HOLD)
    first = _standard((2 - keywords) * _standard(ranking) + keywords * _standard(clues.strength))
    sizes = np.geomspace(max(2, 0.01 * len(first)), 0.9 * len(first), GUESSES)
    groups = (np.argsort(np.argsort(-first))[:, None] < sizes).astype(np.float32)
    for _ in range(ROUNDS):
        scores = _standard(predict @ corrected(groups, cosines, clues.corrected).astype(np.float32))
        groups = _split((1 - hold) * scores + hold * first[:, None], groups)
    return groups


def _split(scores: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """New memberships, from two normal curves of one width over the scores of each group and of the rest."""
    high = (groups * scores).sum(axis=0) / (groups.sum(axis=0) + 1e-6)
    low = ((1 - groups) * scores).sum(axis=0) / ((1 - groups).sum(axis=0) + 1e-6)
    variance = (groups * (scores - high) ** 2 + (1 - groups) * (scores - low) ** 2).mean(axis=0) + 1e-6
    return logistic((high - low).clip(0) / variance * (scores - (high + low) / 2))


def _distinctness(likeness: np.ndarray, groups: np.ndarray, clues: Clues) -> np.ndarray:
    """Each group's prior. It is high if the group stands apart from the rest, and nil if the split is noise."""
    inside = (groups > 0.5).astype(np.float32)
    outside = 1 - inside
    size, rest = inside.sum(axis=0), outside.sum(axis=0)
    to_inside = likeness @ inside
    between = (outside * to_inside).sum(axis=0) / (size * rest).clip(1)
    among_inside = (inside * to_inside).sum(axis=0) / (size * (size - 1)).clip(1)
    among_rest = (outside * (likeness @ outside)).sum(axis=0) / (rest * (rest - 1)).clip(1)
    ratio = (between + 1e-6) / (np.sqrt(among_inside * among_rest) + 1e-6)
    apart = (1 - ratio).clip(0)
    # Keywords gather in the core of a topic, where examples spread over it, so they call for wider groups.
    prior = apart**2 * groups.mean(axis=0) ** (1 + 3 * clues.keyword_share())
    return prior / (prior.sum() + 1e-9) * logistic(40 * (apart - LEAST_APART))


def _ordinariness(likeness: np.ndarray, direct: np.ndarray, weights: np.ndarray) -> float:
    """The widest group's prior. Clues that are more alike than other pages, or stand out, were not drawn from all."""
    count = weights.sum()
    among_clues = weights @ likeness @ weights / max(count**2 - weights @ weights, 1e-9)
    among_all = likeness.sum() / len(weights) / (len(weights) - 1)
    as_alike = min(1.0, 1.1 * among_all / max(among_clues, 1e-9)) ** (2 * count)
    standing = max(0.0, weights @ direct / count)
    return WIDEST_PRIOR * count * min(as_alike, np.exp(-count * standing**2 / 2))
