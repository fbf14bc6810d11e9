"""Narrowing a topic that has only keywords to the subject that they name.

`grouping` finds the group of pages in which the keywords gather. They may name that group, as "chemistry" does,
or a narrower subject, as "global warming" does among pages on the weather. On a small or mixed web the group may
also be an accident. So the group is the topic only if both of these hold:

- The pages about the keywords are ordinary members of it, and do not stand out.
- Its other members resemble pages that mention the keywords, and not just each other.

Otherwise a page must hold the keywords, and resemble the pages that hold them best.
"""

import numpy as np

from topiccrawl.judge.arrays import logistic
from topiccrawl.judge.grouping import Clues, corrected

#: A page is on a narrow subject from this mean of its strength and its likeness, each as a share of the best page's.
LEAST_CLOSENESS = 0.6
MOST_STANDING_OUT = 0.2  # Pages that stand out further from their group have a subject of their own.
PROMINENCE_WEIGHT = 0.6  # In standing out, a gap in prominence counts as this much of a gap in cosine.
LEAST_SUPPORT = 0.79  # A group with less `_support` is held together by something other than the keywords.
SAME_SUBJECT = 0.3  # Two pages with this cosine are plainly on one subject.
NEIGHBOURS = 10


class Subject:
    """The keywords' subject among some pages. The clues must have some hits.

    `group` is the result of `membership`, and `prominence` that of all keywords together in each page.
    """

    def __init__(self, group: np.ndarray, cosines: np.ndarray, clues: Clues, prominence: np.ndarray) -> None:
        hits, strength = clues.hits, clues.strength
        self._best_strength = strength.max()
        core = hits * (strength / self._best_strength) ** 4
        #: A weight for each page. Any page's likeness is the weighted sum of its cosines with them.
        self.core = core / (cosines @ core).max()

        between = cosines - np.diag(np.diag(cosines))
        members = group >= 0.5
        others = members * group * (1 - hits)
        # One imagined page without the keywords keeps a group of nothing but hits from deciding.
        shares = others / (others.sum() + 1)
        standing_out = _gap_in_cosine(between, core, shares)
        standing_out += PROMINENCE_WEIGHT * (hits / hits.sum() - shares) @ prominence
        support = _support(between, others, members & (strength > 0))
        margin = np.minimum(MOST_STANDING_OUT - standing_out, support - LEAST_SUPPORT)
        #: The probability that the keywords name the whole group.
        self.names_group = float(logistic(80 * margin))

        by_keywords = self.probability(group, strength, cosines @ self.core)
        # An included page vouches for the members that are plainly like it, whatever words they use.
        to_included = cosines[clues.corrected == 1].max(axis=0, initial=0)
        vouched = group * logistic(13 * (to_included / SAME_SUBJECT - 1))
        #: Each page's probability of being on the subject, with the user's corrections.
        self.relevance = corrected(np.maximum(by_keywords, vouched), cosines, clues.corrected)

    def probability(self, group: np.ndarray, strength: np.ndarray, likeness: np.ndarray) -> np.ndarray:
        """The probability that pages are on the subject, from their membership, keyword strength and likeness."""
        closeness = (strength / self._best_strength + likeness) / 2
        narrow = logistic(13 * (closeness - LEAST_CLOSENESS))
        return self.names_group * group + (1 - self.names_group) * narrow


def _gap_in_cosine(between: np.ndarray, core: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """How much more the core's pages resemble each other than the pages that `shares` weighs."""
    to_core = between @ core
    # A core of one page has no pair, so a tenth of an imagined pair is added.
    among = (core @ to_core + 0.1 * SAME_SUBJECT) / (core.sum() ** 2 - core @ core + 0.1)
    return among - shares @ to_core / core.sum()


def _support(between: np.ndarray, others: np.ndarray, mentions: np.ndarray) -> np.ndarray:
    """How like the members without hits are to pages that mention a keyword, as a share of that to any pages.

    Only each member's nearest neighbours count.
    """
    count = min(NEIGHBOURS, max(int(mentions.sum()), 1))
    capped = between.clip(max=SAME_SUBJECT)
    mentioning, nearest = (
        others @ np.partition(cosines, -count, axis=1)[:, -count:].sum(axis=1)
        for cosines in (capped * mentions, capped)
    )
    return mentioning / (nearest + 1e-9)
