"""The T-graph scorer: a link is worth following if it looks like the links that lead towards target pages."""

from typing import NamedTuple

import numpy as np

from topiccrawl.judge.arrays import chunks, padded, thinned

from .meaning import Meaning
from .nodes import LEVELS, Likeness, LinkText, fetched_links, node_links, page_levels
from .relevance import TopicModel
from .scorers import LinkScorer
from .web import Web

HELD_OUT_EVERY = 4
CHECKED_LINKS = 1000
LEVEL_STEP = 4.0  # Each level further from the targets divides a priority by this.
TOPIC_SHARE = 0.1  # Every link gets this share of its anchor's and block's cosines with the topic.
_BATCH = 2000


class HeldOutCheck(NamedTuple):
    """How the graph did on links to held-out targets, mixed with links to other pages."""

    threshold: float = np.inf
    precision: float = 0.0
    recall: float = 0.0
    chance: float = 0.0
    held_out: int = 0

    @property
    def passed(self) -> bool:
        return self.precision > 1.5 * self.chance or self.precision > (1 + self.chance) / 2


class TGraphScorer(LinkScorer):
    """Nodes are links that lead nearer to a target. The graph is built and checked anew as the crawl grows."""

    good_enough = 0.5
    #: The weights of the main heading, the section heading, the sub-heading and the block.
    text_weights = (0.25, 0.25, 0.25, 0.25)
    #: The share of word meaning in each cosine. Exact words have the rest.
    meaning_share = 0.3
    levels = LEVELS
    #: The similarity at which a link matches a node. None takes the best one on the held-out targets.
    min_similarity: float | None = None
    #: If true, only the lowest matched level orders the links, as published. If false, the nodes' success counts too.
    strict_levels = False

    def __init__(self, web: Web, topic: TopicModel, meaning: Meaning) -> None:
        super().__init__(web, topic, meaning)
        self._likeness = Likeness(web, topic, meaning, self.text_weights, self.meaning_share)

    def relearn(self) -> None:
        web = self.web
        targets = web.pages["relevant"] & (web.pages["relevance"] >= 0.5)
        level = page_levels(web, targets, self.levels)
        self.check = self._checked(targets)
        self.nodes = node_links(web, targets, self.levels)
        self._node_levels = np.repeat(np.arange(1, self.levels + 1), list(map(len, self.nodes)))
        if self.check.passed:
            self._node_texts = self._likeness.four_texts(np.concatenate(self.nodes))
            self._records = self._node_records(level)
        # For each folder and shape of URL: how near to a target its pages were. Dead nodes count as nothing.
        nearness = np.where(level < 0, 0, 0.5**level)
        groups = np.concatenate([web.targets[kind][web.pages["target"]] for kind in ("folder", "shape")])
        self._usual = (nearness.sum() + 0.5) / (len(nearness) + 1)
        self._group_records = (np.bincount(groups, np.tile(nearness, 2)) + self._usual) / (
            np.bincount(groups) + 1
        )
        self._matched = np.zeros(0)
        super().relearn()

    def score_links(self, links: np.ndarray) -> np.ndarray:
        self._matched = padded(self._matched, len(self.web.targets), np.inf)
        return np.concatenate([self._score_batch(batch) for batch in chunks(links, _BATCH)])

    def explain(self, target: int) -> list[str]:
        level = self._matched[target]
        match = "lowered by matching no node" if np.isinf(level) else f"raised by matching level {level:.0f}"
        return [f"{match} of the T-graph", *super().explain(target)]

    def summary(self) -> list[str]:
        check, sizes = self.check, ", ".join(str(len(level)) for level in self.nodes)
        if not check.held_out:
            return ["T-graph: not used, because too few relevant pages had known parents to check it."]
        return [
            f"T-graph: {sizes} nodes from level 1 up. On links to {check.held_out} held-out pages it had "
            f"precision {check.precision:.2f} (chance: {check.chance:.2f}) and recall {check.recall:.2f}"
            + ("." if check.passed else ", so it was not used.")
        ]

    def _score_batch(self, links: np.ndarray) -> np.ndarray:
        web, topic = self.web, self.topic
        texts, targets = self._likeness.four_texts(links), web.links["target"][links]
        cosines = topic.cosines(topic.text_vectors(web.links["anchor"][links])) + topic.cosines(
            texts[-1].words
        )
        # Every link gets this low score, so that the crawl goes on where no link matches a node.
        low = TOPIC_SHARE * cosines + web.way_in(targets)
        level, strength = self._match(texts) if self.check.passed else (np.full(len(links), np.inf), 0.0)
        np.minimum.at(self._matched, targets, level)
        if self.strict_levels:
            return (1 + low) * LEVEL_STEP ** -np.minimum(level, self.levels + 1)
        records = self._group_records = padded(self._group_records, len(web.groups.spellings), self._usual)
        return (low + strength) * np.sqrt(
            records[web.targets["folder"][targets]] * records[web.targets["shape"][targets]]
        )

    def _match(self, texts: list[LinkText]) -> tuple[np.ndarray, np.ndarray]:
        """For each link, the lowest level that it matches, and the worth of its best match."""
        similarity = self._likeness.between(texts, self._node_texts)
        matched = similarity >= self.check.threshold
        worth = matched * (1 + similarity) / 2 * (self._records * LEVEL_STEP ** (1 - self._node_levels))
        levels = np.where(matched, self._node_levels, np.inf)
        return levels.min(axis=1, initial=np.inf), worth.max(axis=1, initial=0)

    def _node_records(self, level: np.ndarray) -> np.ndarray:
        """For each node, the share of the followed links like it that did go down a level."""
        links, _, ends = fetched_links(self.web)
        trial = thinned(np.unique(ends, return_index=True)[1], CHECKED_LINKS)
        alike = (
            self._likeness.between(self._likeness.four_texts(links[trial]), self._node_texts)
            >= self.check.threshold
        )
        targets = self.web.links["target"]
        alike &= targets[links[trial], None] != targets[np.concatenate(self.nodes)]
        reached = level[ends[trial], None]
        went_down = alike & (reached >= 0) & (reached < self._node_levels)
        return (went_down.sum(axis=0) + 0.5) / (alike.sum(axis=0) + 2)

    def _checked(self, targets: np.ndarray) -> HeldOutCheck:
        """Build the graph without some targets, and see whether it tells their links from other links."""
        links, _, ends = fetched_links(self.web)
        held_out = np.zeros_like(targets)
        held_out[np.unique(ends[targets[ends]])[1::HELD_OUT_EVERY]] = True
        nodes = node_links(self.web, targets & ~held_out, 1)[0]
        trial = thinned(np.flatnonzero((held_out | ~targets)[ends]), CHECKED_LINKS)
        hits = held_out[ends[trial]]
        if not len(nodes) or not hits.any():
            return HeldOutCheck()
        best = self._likeness.between(
            self._likeness.four_texts(links[trial]), self._likeness.four_texts(nodes)
        ).max(axis=1)
        bars = (
            np.unique(best[hits]).clip(1e-6)
            if self.min_similarity is None
            else np.array([self.min_similarity])
        )
        matched = best >= bars[:, None]
        # Each link to a held-out target stands for those to the targets that built the graph.
        weights = np.where(hits, HELD_OUT_EVERY, 1)
        found, wanted = (matched & hits) @ weights, hits @ weights
        pick = np.argmax(found / (matched @ weights + wanted))
        precision = found[pick] / max(matched[pick] @ weights, 1)
        return HeldOutCheck(
            bars[pick], precision, found[pick] / wanted, wanted / weights.sum(), held_out.sum()
        )
