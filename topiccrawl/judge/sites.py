"""The probability that a site belongs with the examples, from its words, its links and the user's decisions.

`grouping` finds the group of sites around the examples. A site's log-odds are a weighted sum of its membership in that
group, its likeness to the group, and its links with it. Sites in the background teach what is common to all, so the
fewer there are, the more it counts whether a site is as like the group as the group's own sites are.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform

from topiccrawl.judge.arrays import logistic, mask_of, unit
from topiccrawl.judge.features import Profile, Vectors
from topiccrawl.judge.grouping import Clues, imitate, membership, ridge_inverse, spread_corrections

#: The group is found among this many sites, since the cost grows with their cube. A linear model scores the others.
SAMPLE = 600
#: This share of the sample is the sites nearest to the examples, so that even a small group is in it.
NEAREST_SHARE = 0.25
#: Against a background of this many sites, contrast and resemblance count the same. The group's own sites count half.
FEW_SITES = 32
#: Sites on one topic are seldom more alike than this.
HIGH_LIKENESS = 0.25
#: In the group's mean, an example counts for this many other sites.
EXAMPLE_WEIGHT = 3
#: Where no site is an example, the likeliest sites stand in, and together weigh as much as this many examples.
STAND_INS = 5
#: The examples may be on up to this many subjects.
MOST_SUBJECTS = 6

# The weights of the log-odds. docs/admission.md explains each, and docs/measured.md says how they were set.
BASE, MEMBERSHIP, CONTRAST, NEIGHBOURS = -2.5, 0.4, 17.0, 0.3
#: A subject that only some of the examples have is known less well, and its sites start from lower odds.
SIDE_SUBJECT = -1.5
#: These weights are multiplied by a share that nears 1 when the background has few sites (see FEW_SITES).
BASE_OF_FEW, RESEMBLANCE, LINK_BACK = 7.2, 6.5, 2.5
#: What the words of `topic=` add to a site that has them all, and to one that has none.
ON_TOPIC, OFF_TOPIC = 4.0, -2.0
#: A site whose words cannot speak for it can still join by links: by a member's vote, and a link of its own to one.
SILENT_BASE, SILENT_VOTE, SILENT_LINK_BACK = -2.5, 1.0, 2.0
#: A site says too little if it has under this share of the examples' distinct words.
LEAST_WORDS_SHARE = 0.1

_MOST_CORRECTIONS = 500


def log_odds(probability: np.ndarray) -> np.ndarray:
    bounded = np.clip(probability, 0.03, 0.97)
    return np.log(bounded / (1 - bounded))


@dataclass
class Judgement:
    """Each array has a value for each site."""

    probability: np.ndarray
    #: The probability by its words and link targets alone.
    by_content: np.ndarray
    #: Why the site's words could not speak for it: it is in a language that no example has, or it has too few words.
    is_foreign: np.ndarray
    is_terse: np.ndarray


class _Subject(NamedTuple):
    #: The weight of each site in the mean of its group.
    group: np.ndarray
    #: What linking to the group adds to each site's log-odds. Anyone can link, so only similar sites get it in full.
    link_back: np.ndarray
    log_odds: np.ndarray


class SiteJudge:
    """Scores the sites by their own pages, once. `judge` then adds the members' votes, which change more often.

    The order of the sites is that in which they are sampled. `examples` has a weight for each, `excluded` marks the
    counter-examples, and `on_topic` says how fully each has the words of the user's topic, if there is one.
    """

    def __init__(
        self,
        names: Sequence[str],
        profiles: Sequence[Profile],
        examples: np.ndarray,
        excluded: np.ndarray,
        on_topic: np.ndarray | None = None,
    ) -> None:
        self.vectors = Vectors(names, profiles)
        self.examples, self._excluded, self._on_topic = examples, excluded, on_topic
        self._languages = np.array([one.language for one in profiles])
        self._links = _links_among(names, profiles)
        subjects = [self._subject(examples)]
        subjects += (self._subject(some, SIDE_SUBJECT) for some in self._by_subject(examples))
        best = np.argmax([one.log_odds for one in subjects], axis=0)
        self._by_content = np.max([one.log_odds for one in subjects], axis=0)
        self._link_back = np.choose(best, [one.link_back for one in subjects])
        #: The weight of each site in the group's mean.
        self.group = np.max([one.group for one in subjects], axis=0)
        known = {*self._languages[examples > 0]} - {""}
        self._is_foreign = ~np.isin(self._languages, [*known, ""]) & bool(known)
        sizes = np.array([len(one.words) for one in profiles])
        self._is_terse = sizes < LEAST_WORDS_SHARE * np.median(sizes[examples > 0])

    def _by_subject(self, examples: np.ndarray) -> list[np.ndarray]:
        """The examples split by subject, or nothing if they have one. Subjects differ in which sites resemble them."""
        rows = np.flatnonzero(examples == 1)[: SAMPLE // 4]
        if len(rows) < 2 or len(examples) <= len(rows) + 2:
            return []
        likeness = np.delete(self.vectors.centred_likeness(rows), rows, axis=0)
        directions = unit((likeness - likeness.mean(axis=0)).T)
        distance = 1 - directions @ directions.T
        tree = linkage(squareform(distance.clip(0), checks=False), "average")
        sets = fcluster(tree, 1, "distance")
        sets = sets if sets.max() <= MOST_SUBJECTS else fcluster(tree, MOST_SUBJECTS, "maxclust")
        return [mask_of(len(examples), rows[sets == one]) * 1.0 for one in np.unique(sets) if sets.max() > 1]

    def _subject(self, examples: np.ndarray, prior: float = 0) -> _Subject:
        found = self._membership(examples)
        group = (np.maximum(found, examples) + (EXAMPLE_WEIGHT - 1) * examples) * ~self._excluded
        few = FEW_SITES / (FEW_SITES + len(group) - group.clip(max=1).sum() / 2)
        to_group = self.vectors.to_group(group)
        usual = max(group @ to_group / group.sum(), 1e-4)
        # If the group's sites are nearly identical, a new site need not be as alike as they are.
        usual = min(usual, (usual * HIGH_LIKENESS) ** 0.5)
        resemblance = (to_group / usual).clip(0, 2) - 1
        # Where nearly all sites are of the group, the mean of all lies within it, and contrast is mere noise.
        contrast = np.maximum(self._contrast(examples), resemblance.clip(max=0) / 2)
        odds = (
            BASE
            + MEMBERSHIP * log_odds(found)
            + (1 - few) * CONTRAST * contrast
            + few * (BASE_OF_FEW + RESEMBLANCE * resemblance)
        )
        return _Subject(group, few * LINK_BACK * (1 + resemblance.clip(max=0)), odds + prior)

    def _membership(self, examples: np.ndarray) -> np.ndarray:
        """Each site's membership in the group around the examples."""
        vectors, sample = self.vectors, self._sample(examples)
        likeness = vectors.likeness(sample, sample)
        nothing = np.zeros(len(sample))
        clues = Clues(examples[sample], nothing, nothing, np.where(self._excluded[sample], 0, np.nan))
        links = self._links[sample][:, sample].sign().toarray()
        found = membership(_without_language(likeness.clip(0), self._languages[sample]), links, clues)
        if len(sample) == len(examples):
            return found
        dual, slope, offset = imitate(ridge_inverse(likeness, 0.5), found)
        scored = logistic(slope * (vectors.rows @ (dual @ vectors.rows[sample])) + offset)
        scored[sample] = found
        return scored

    def _sample(self, examples: np.ndarray) -> np.ndarray:
        """Sites that the user has named, those nearest to the examples, and the first of the others."""
        named = np.concatenate([np.flatnonzero(some)[: SAMPLE // 4] for some in (examples, self._excluded)])
        nearest = np.argsort(-self.vectors.to_group(examples), kind="stable")[: int(NEAREST_SHARE * SAMPLE)]
        ordered = dict.fromkeys([*named.tolist(), *nearest.tolist(), *range(min(SAMPLE, len(examples)))])
        return np.sort(list(ordered)[:SAMPLE])

    def _contrast(self, examples: np.ndarray) -> np.ndarray:
        """How far each site lies from the mean of all towards the examples, and towards the sites that do too."""
        shares = examples / examples.sum()
        contrast = self.vectors.centred_to_group(shares)
        for _ in range(3):
            alike = contrast.clip(0) * (1 - examples) * ~self._excluded
            contrast = self.vectors.centred_to_group(shares + alike / (alike.sum() + 1e-9))
        return contrast

    def judge(self, votes: sparse.csr_array) -> Judgement:
        """Judge every site. `votes` adds the links from and to members that are not on the sites' first pages."""
        links = self._links.maximum(votes).sign()
        group = self.group.clip(max=1)
        share = group.mean()
        either = links + links.T
        neighbours = log_odds((either @ group + share) / (either.sum(axis=1) + 1)) - log_odds(share)
        voters, back = (group @ votes.sign()).clip(max=2), (links @ group).clip(max=1)
        odds = self._by_content + NEIGHBOURS * neighbours + self._link_back * back
        is_silent = (self._is_foreign | self._is_terse) & (odds < 0)
        if self._on_topic is not None:
            on_topic = np.maximum(odds, BASE) + ON_TOPIC * self._on_topic
            odds = np.where(self._on_topic > 0, on_topic, odds + OFF_TOPIC * ~is_silent)
        by_links = SILENT_BASE + SILENT_VOTE * voters + SILENT_LINK_BACK * back
        probability = logistic(np.where(is_silent, np.maximum(odds, by_links), odds))
        return Judgement(
            with_decisions(self.vectors, probability, np.where(self._excluded, 0, np.nan)),
            logistic(self._by_content),
            is_silent & self._is_foreign,
            is_silent & self._is_terse,
        )


def with_decisions(vectors: Vectors, probability: np.ndarray, decided: np.ndarray) -> np.ndarray:
    """The probabilities after decisions, which are 1, 0 or NaN. Each also moves the sites that are like its own."""
    known = np.flatnonzero(~np.isnan(decided))
    # The decisions that teach most are those that the judge had wrong.
    known = known[np.argsort(-np.abs(decided[known] - probability[known]), kind="stable")[:_MOST_CORRECTIONS]]
    moved = spread_corrections(probability, vectors.centred_likeness(known), known, decided[known])
    return np.where(np.isnan(decided), moved, decided)


def _links_among(names: Sequence[str], profiles: Sequence[Profile]) -> sparse.csr_array:
    number = {name: row for row, name in enumerate(names)}
    pairs = [
        (row, number[name]) for row, one in enumerate(profiles) for name in one.targets if name in number
    ]
    rows, columns = np.array(pairs, int).reshape(-1, 2).T
    return sparse.csr_array((np.ones(len(pairs), np.float32), (rows, columns)), (len(names), len(names)))


def _without_language(likeness: np.ndarray, languages: np.ndarray) -> np.ndarray:
    """The likeness less what any two sites in one language have in common, or each language would be a group."""
    same = languages[:, None] == languages
    differs = ~same & (languages != "") & (languages != "")[:, None]
    same |= ~differs
    np.fill_diagonal(same, False)
    if not (differs.any() and same.any()):
        return likeness
    common = max(0, np.median(likeness[same]) - np.median(likeness[differs]))
    return np.where(same, (likeness - common).clip(0), likeness)
