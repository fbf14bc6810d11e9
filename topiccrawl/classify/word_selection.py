"""Selecting words: by the chi-square test, or by growing a community for each class in the words' network."""

from collections.abc import Mapping, Sequence
from math import ceil

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from .options import CommunityOptions

MOST_REMOVALS = 2


def chi_square(present: csr_array, in_class: np.ndarray) -> np.ndarray:
    """Chi-square of each word's 2x2 table with each class, negative where the class avoids the word.

    `present` is texts by words and `in_class` is texts by classes, both of zeros and ones.
    """
    texts, class_sizes = len(in_class), in_class.sum(axis=0, dtype=float)
    together = (present.T @ in_class).astype(float)
    frequency = together.sum(axis=1, keepdims=True)
    excess = together * texts - frequency * class_sizes
    margins = frequency * (texts - frequency) * class_sizes * (texts - class_sizes)
    return texts * excess * np.abs(excess) / np.maximum(margins, 1)


def best(scores: np.ndarray, count: int) -> np.ndarray:
    """The places of the `count` highest scores above zero, highest first."""
    positive = np.flatnonzero(scores > 0)
    return positive[np.argsort(-scores[positive], kind="stable")[:count]]


def select_by_chi_square(present: csr_array, in_class: np.ndarray, size: int) -> list[np.ndarray]:
    """For each class, its share of the `size` words that go most with any one class."""
    scores = chi_square(present, in_class)
    chosen = best(scores.max(axis=1), size)
    owners = scores[chosen].argmax(axis=1)
    return [chosen[owners == label] for label in range(in_class.shape[1])]


class _Network:
    """Two words are linked once for each text that holds both.

    The links are never listed, as they grow with the square of a text's length. All of a word's links
    into a set of words are one product with the table of texts by words.
    """

    def __init__(self, present: csr_array, in_class: np.ndarray, published: bool) -> None:
        self.present, self.by_word, self.published = present, present.T.tocsr(), published
        self.class_links = self.by_word @ np.c_[in_class, np.ones(len(in_class), np.float32)]

    def links(self, members: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Words by communities: the links into each community, and those to members of the others."""
        sets = np.c_[members, members.any(axis=1)].astype(np.float32)
        in_text = self.present @ sets
        # Unless `published`, a long text counts no more than a short one, and a text links its words to its class.
        weight = np.ones_like(in_text[:, -1:]) if self.published else 1 / np.maximum(in_text[:, -1:], 1)
        links = self.by_word @ (in_text * weight) - (self.by_word @ weight) * sets
        if not self.published:
            links += self.class_links
        links = links.clip(min=0)
        return links[:, :-1], (links[:, -1:] - links[:, :-1]).clip(min=0)

    def scores(self, members: np.ndarray) -> np.ndarray:
        """Words by communities: links in, less links out."""
        inner, outer = self.links(members)
        if self.published:
            return inner - outer
        # Otherwise the links out are those to the average other community, and the unit is the chance variation.
        outer /= max(members.any(axis=0).sum() - 1, 1)
        return (inner - outer) / np.sqrt(inner + outer + 1e-3)


def select_by_communities(
    present: csr_array,
    in_class: np.ndarray,
    size: int,
    seeds: Mapping[int, Sequence[int]],
    options: CommunityOptions,
) -> list[np.ndarray]:
    """For each class, the words of its community, best first. Merged classes have the same words.

    `seeds` maps a class to its seed words. Any other class starts from its best words by chi-square.
    """
    seeded = _seeds(chi_square(present, in_class), size, seeds, options.seeds_per_class)
    members = seeded.copy()
    community_of = np.arange(in_class.shape[1])
    removals = np.zeros(len(members), int)
    _merge(members, seeded, community_of, options.merge_overlap)
    in_community = in_class @ np.eye(len(community_of), dtype=np.float32)[community_of]
    network = _Network(present, in_community, options.published)
    scores = network.scores(members)
    while _add_best(members, scores, removals < MOST_REMOVALS, size, options.words_per_round):
        scores = network.scores(members)
        weak = members & ~seeded & (scores <= 0)
        if weak.any():
            members &= ~weak
            removals += weak.any(axis=1)
            scores = network.scores(members)
    inner, outer = network.links(members)
    members |= members.any(axis=1, keepdims=True) & (inner > options.border_share * (inner + outer))
    _merge(members, seeded, community_of, options.merge_overlap)
    order = np.argsort(-scores, axis=0, kind="stable")
    return [order[members[order[:, community], community], community] for community in community_of]


def _seeds(scores: np.ndarray, size: int, given: Mapping[int, Sequence[int]], per_class: int) -> np.ndarray:
    classes = scores.shape[1]
    seeded = np.zeros(scores.shape, bool)
    for label, words in given.items():
        seeded[list(words), label] = True
    automatic = [label for label in range(classes) if not given.get(label)]
    room = size - seeded.any(axis=1).sum()
    for label in automatic:
        seeded[best(scores[:, label], max(1, min(per_class, room // len(automatic)))), label] = True
    return seeded


def _add_best(members: np.ndarray, scores: np.ndarray, allowed: np.ndarray, size: int, count: int) -> int:
    """Let each community take its best free words, up to `size` words in all. Returns how many joined."""
    taken = members.any(axis=1)
    scores = np.where(members.any(axis=0), scores, 0)
    favourite = np.where(allowed & ~taken, scores.argmax(axis=1), -1)
    room = start = max(size - int(taken.sum()), 0)
    for community in range(members.shape[1]):
        # The last places are shared evenly.
        share = min(count, ceil(room / (members.shape[1] - community)))
        joining = best(np.where(favourite == community, scores[:, community], 0), share)
        members[joining, community] = True
        room -= len(joining)
    return start - room


def _merge(members: np.ndarray, seeded: np.ndarray, community_of: np.ndarray, threshold: float) -> None:
    """Move communities whose Jaccard overlap passes `threshold` into the first of them."""
    chosen = members[members.any(axis=1)].astype(np.float32)
    shared, sizes = chosen.T @ chosen, chosen.sum(axis=0)
    _, groups = connected_components(shared > threshold * (sizes[:, None] + sizes - shared))
    for community, group in enumerate(groups):
        if (first := int(np.argmax(groups == group))) != community:
            community_of[community_of == community] = first
            for table in (members, seeded):
                table[:, first] |= table[:, community]
                table[:, community] = False
