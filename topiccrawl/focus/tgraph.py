"""The T-graph: what the links that lead towards target pages look like, level by level."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from .meaning import Meaning
from .relevance import TopicModel
from .scorers import LinkScorer
from .web import Web

LEVELS = 3
NODES_PER_LEVEL = 60
HELD_OUT_EVERY = 4
CHECKED_LINKS = 1000
_BATCH = 2000


def page_levels(web: Web, targets: np.ndarray, levels: int = LEVELS) -> np.ndarray:
    """Each page's distance in links to one of `targets` (a mask of pages); -1 for a dead node, which has none."""
    level = np.where(targets, 0, -1)
    sources, ends = _fetched_links(web)[1:]
    for distance in range(1, levels + 1):
        above = sources[level[ends] == distance - 1]
        level[above[level[above] < 0]] = distance
    return level


def node_links(web: Web, targets: np.ndarray, levels: int = LEVELS) -> list[np.ndarray]:
    """For level 1 and up, the links that go one level down, thinned evenly to NODES_PER_LEVEL."""
    level = page_levels(web, targets, levels)
    links, sources, ends = _fetched_links(web)
    downward = (level[ends] >= 0) & (level[sources] == level[ends] + 1)
    return [_thinned(links[downward & (level[sources] == n)], NODES_PER_LEVEL) for n in range(1, levels + 1)]


def _fetched_links(web: Web) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The links between fetched pages, with the pages at both ends."""
    ends = web.targets["page"][web.links["target"]]
    links = np.flatnonzero(ends >= 0)
    return links, web.links["page"][links], ends[links]


def _thinned(values: np.ndarray, most: int) -> np.ndarray:
    return values if len(values) <= most else values[np.linspace(0, len(values) - 1, most).astype(int)]


class Check(NamedTuple):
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
    """A link that matches a node of level n has a priority between 4^-n and twice that, by its similarity.

    A link that matches none waits below all levels, where it gains by its words' cosine with the topic
    and by lying near a seed.
    """

    uses_meaning = True
    good_enough = 0.5
    #: Of the main heading, the section heading, the sub-heading and the block.
    text_weights = (0.25, 0.25, 0.25, 0.25)
    #: Of word meaning in each cosine, beside exact words.
    meaning_share = 0.3
    levels = LEVELS
    #: The similarity at which a link matches a node. None takes the best one on the held-out targets.
    min_similarity: float | None = None

    def __init__(self, web: Web, topic: TopicModel, meaning: Meaning) -> None:
        super().__init__(web, topic, meaning)
        self.check = Check()
        self.nodes: list[np.ndarray] = []

    def relearn(self) -> None:
        targets = self.web.pages["relevant"]
        self.check = self._checked(targets)
        self.nodes = node_links(self.web, targets, self.levels)
        self._node_texts = self._four_texts(np.concatenate(self.nodes))
        super().relearn()

    def score_links(self, links: np.ndarray) -> np.ndarray:
        batches = (links[start : start + _BATCH] for start in range(0, len(links), _BATCH))
        return np.concatenate([self._score_batch(batch) for batch in batches])

    def explain(self, target: int) -> list[str]:
        priority = float(self.priorities(np.array(target)))
        if priority < 4.0**-self.levels:
            return ["it matched no node of the T-graph, so it waited until no matching link was left"]
        level = int(np.ceil(-np.log(priority) / np.log(4) - 1e-6))
        return [f"it matched level {level} of the T-graph with a strength of {priority * 4**level - 1:.2f}"]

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
        texts = self._four_texts(links)
        anchors = self.topic.cosines(self.topic.text_vectors(self.web.links["anchor"][links]))
        parents = self.web.pages["cosine"][self.web.links["page"][links]]
        on_topic = (anchors + self.topic.cosines(texts[-1].words) + parents) / 3
        near_seed = self.web.targets["reach"][self.web.links["target"][links]] ** (1 / 3)
        priorities = (on_topic + near_seed) * 4.0 ** -(self.levels + 1)
        if self.check.passed:
            similarity = self._similarity(texts, self._node_texts)
            bounds = np.cumsum([0, *map(len, self.nodes)])
            for level in range(self.levels, 0, -1):
                best = similarity[:, bounds[level - 1] : bounds[level]].max(axis=1, initial=0)
                matched = best >= self.check.threshold
                priorities[matched] = (1 + (best + on_topic)[matched] / 2) * 4.0**-level
        return priorities

    def _checked(self, targets: np.ndarray) -> Check:
        """Build the graph without some targets, and see whether it tells their links from other links."""
        links, _, ends = _fetched_links(self.web)
        held_out = np.zeros_like(targets)
        held_out[np.unique(ends[targets[ends]])[1::HELD_OUT_EVERY]] = True
        nodes = node_links(self.web, targets & ~held_out, 1)[0]
        trial = _thinned(np.flatnonzero((held_out | ~targets)[ends]), CHECKED_LINKS)
        hits = held_out[ends[trial]]
        if not len(nodes) or not hits.any():
            return Check()
        best = self._similarity(self._four_texts(links[trial]), self._four_texts(nodes)).max(axis=1)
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
        return Check(bars[pick], precision, found[pick] / wanted, wanted / weights.sum(), held_out.sum())

    def _four_texts(self, links: np.ndarray) -> list["_Texts"]:
        *headings, blocks = self.web.link_texts(links)
        distinct = [np.unique(texts, return_inverse=True) for texts in headings]
        vectors = [(self.topic.text_vectors(texts), rows) for texts, rows in distinct]
        vectors.append((self._surrounding_words(links, blocks), np.arange(len(links))))
        return [
            _Texts(words, self.meaning.of_texts(words) if self.meaning else None, rows)
            for words, rows in vectors
        ]

    def _surrounding_words(self, links: np.ndarray, blocks: np.ndarray) -> csr_array:
        """The anchor, and those words of its block that are nearer to it in meaning than the block's average."""
        counts = self.web.texts.counts()
        around, anchors = counts[blocks], counts[self.web.links["anchor"][links]]
        if self.meaning:
            sizes = np.diff(around.indptr)
            rows = np.repeat(np.arange(len(links)), sizes)
            nearness = np.einsum(
                "ij,ij->i", self.meaning.of_words(around.indices), self.meaning.of_texts(anchors)[rows]
            )
            around.data *= nearness >= (np.bincount(rows, nearness, len(links)) / sizes.clip(1))[rows] - 1e-6
            around.eliminate_zeros()
        return self.topic.weighted(around + anchors)

    def _similarity(self, links: list["_Texts"], nodes: list["_Texts"]) -> np.ndarray:
        """The weighted mean of the four cosines, with a row for each link and a column for each node."""
        total = np.zeros((len(links[0].rows), len(nodes[0].rows)), np.float32)
        for weight, link, node in zip(self.text_weights, links, nodes, strict=True):
            node.words.resize(node.words.shape[0], link.words.shape[1])
            cosines = (link.words @ node.words.T).toarray()
            if link.meanings is not None and node.meanings is not None:
                cosines += self.meaning_share * ((link.meanings @ node.meanings.T).clip(0) - cosines)
            total += weight / sum(self.text_weights) * cosines[:, node.rows][link.rows]
        return total


class _Texts(NamedTuple):
    """One of the four texts of some links: the distinct ones as vectors, and each link's row among them."""

    words: csr_array
    meanings: np.ndarray | None
    rows: np.ndarray
