"""The lists of sites that Review offers, held in memory until a site or a decision changes."""

from dataclasses import dataclass, field
from threading import Lock
from typing import TYPE_CHECKING

from topiccrawl.checking.stopping import MistakesLeft, mistakes_left
from topiccrawl.expansion.report import growth_of
from topiccrawl.storage import Site, StoredStudy
from topiccrawl.workbench.overview import Overview

if TYPE_CHECKING:
    from topiccrawl.expansion.review import Learner


@dataclass
class Review:
    lists: dict[str, list[Site]]
    #: The probabilities of the sites that were read, as the decisions since the last judging have moved them.
    probability: dict[str, float] = field(default_factory=dict)
    #: The estimate of the wrong verdicts that are left. Only the learned judge gives one.
    left: MistakesLeft | None = None


class ReviewLists:
    def __init__(self) -> None:
        self._made: tuple[tuple[str, str], Review] | None = None
        self._learner: Learner | None = None
        self._making = Lock()

    def of(self, study: StoredStudy, seen: Overview) -> Review:
        with self._making:
            if not self._made or self._made[0] != seen.version:
                self._made = seen.version, self._make(study, seen)
            return self._made[1]

    def _make(self, study: StoredStudy, seen: Overview) -> Review:
        decided = seen.decided()
        if not (growth := growth_of(study)).judge:
            # Rules learn nothing, so a decision helps most on the likeliest that are out and the weakest that are in.
            ranked = seen.undecided()
            candidates = [site for site in ranked if not site.is_member]
            admitted = [site for site in reversed(ranked) if site.is_member]
            return Review({"candidates": candidates, "admitted": admitted, "decided": decided})

        from topiccrawl.expansion.review import Learner, in_review_order  # SciPy loads slowly.

        self._learner = Learner(study.shown, self._learner)
        read = seen.undecided(unread=False)
        # A copy without text has only the stored probabilities.
        probability = {site.site: site.probability for site in read if site.probability is not None}
        probability |= self._learner.probabilities(seen.sites)
        lists = {
            "uncertain": in_review_order(read, probability, growth.min_probability),
            "not read": seen.undecided(unread=True),
            "ruled out": [site for site in read if site.probability is None],
            "decided": decided,
        }
        nearest, unread = self._learner.nearest(seen.sites), len(lists["not read"])
        return Review(lists, probability, mistakes_left(lists["uncertain"], probability, nearest, unread))
