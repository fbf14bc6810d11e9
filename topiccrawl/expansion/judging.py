"""One judging of the sites that have been read: what the judge is given, and what it finds."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cached_property, lru_cache
from zlib import crc32

import numpy as np
from scipy import sparse

from topiccrawl.expansion.portraits import Reading
from topiccrawl.expansion.review import store_profiles
from topiccrawl.judge.features import MOST_WORDS, Profile
from topiccrawl.judge.links import Cues, LinkJudge
from topiccrawl.judge.sites import STAND_INS, SiteJudge
from topiccrawl.rules.dossier import Dossier, Mention
from topiccrawl.storage import StoredStudy
from topiccrawl.text.names import is_personal_name
from topiccrawl.text.words import words
from topiccrawl.urls.sites import host_parts, site_host

#: The vote of a member that is no example has this weight, for a site that is yet to be read.
_LATER_VOTE = 0.4
#: A word of the topic finds the words that start with this many of its letters, so "robots" finds "robotics".
_STEM = 5
#: A site uses a word often if it does so at least twice, and this share of the times of its commonest word.
_OFTEN = 0.15
_ANCHOR_WORDS = 4
_NAME_PARTS = re.compile(r"[a-z]{3,}")


class Judging:
    """`mentions` has the members' links by site, and `linkers` the members that providers say each site links to.

    The slow part of the judge is taken from `earlier` if the profiles and the examples are the same.
    """

    def __init__(
        self,
        readings: Mapping[str, Reading],
        examples: Collection[str],
        excluded: Collection[str],
        mentions: Mapping[str, Sequence[Mention]],
        linkers: Mapping[str, Collection[str]],
        site_of: Callable[[str], str],
        topic: str,
        earlier: "Judging | None",
    ) -> None:
        # The order of a hash gives the judge a sample that changes little as sites are added.
        self.names = names = sorted(readings, key=lambda name: (crc32(name.encode()), name))
        self.rows = {name: row for row, name in enumerate(names)}
        self._readings, self._mentions, self._starts = readings, mentions, examples
        for name, reading in readings.items():
            reading.profile = reading.profile or _profile(name, reading, site_of)
        self._profiles = [readings[name].profile for name in names]
        on_topic = np.array([_on_topic(one.words, topic) for one in self._profiles]) if words(topic) else None
        is_out = np.array([name in excluded for name in names], bool)
        weights = self._example_weights(is_out, on_topic)
        self._basis = self._profiles, weights.tolist(), is_out.tolist()
        self.probability: dict[str, float] = dict.fromkeys(names, 0.0)
        #: The sites that are judged by their links, for their language or for lack of words.
        self.foreign: set[str] = set()
        self.terse: set[str] = set()
        self.judge: SiteJudge | None = None
        if weights.any():
            is_same = earlier and earlier._basis == self._basis
            self.judge = (earlier and is_same and earlier.judge) or SiteJudge(
                names, self._profiles, weights, is_out, on_topic
            )
            self._judgement = self.judge.judge(self._votes(linkers))
            self.probability = dict(zip(names, self._judgement.probability.tolist(), strict=True))
            self.foreign = {names[row] for row in np.flatnonzero(self._judgement.is_foreign)}
            self.terse = {names[row] for row in np.flatnonzero(self._judgement.is_terse)}

    def _example_weights(self, is_out: np.ndarray, on_topic: np.ndarray | None) -> np.ndarray:
        """Each site's weight as an example. If all seeds are mere lists, the sites on the topic or in them stand in."""
        is_start = np.array([name in self._starts for name in self.names], bool)
        weights = is_start * np.array(
            [not self._readings[name].portrait.is_list for name in self.names], float
        )
        if weights.any():
            return weights
        is_open = ~is_start & ~is_out
        if on_topic is not None and (on_topic * is_open).any():
            weights = on_topic**2 * is_open
        else:
            votes = (self._mentions.get(name, ()) for name in self.names)
            weights = (
                np.array([sum(one.member in self._starts for one in some) for some in votes]) ** 2.0 * is_open
            )
        return (weights * STAND_INS / max(weights.sum(), 1e-9)).clip(max=1)

    def _votes(self, linkers: Mapping[str, Collection[str]]) -> sparse.csr_array:
        rows = self.rows
        cast = [
            (rows[one.member], row, one.vote)
            for name, row in rows.items()
            for one in self._mentions.get(name, ())
            if one.vote and one.member in rows
        ]
        cast += (
            (rows[name], rows[member], 1)
            for name in linkers.keys() & rows
            for member in rows.keys() & linkers[name]
        )
        voters, sites, votes = np.array(cast).reshape(-1, 3).T
        return sparse.csr_array((votes, (voters.astype(int), sites.astype(int))), (len(rows), len(rows)))

    # The sites that have not been read

    @cached_property
    def _link_judge(self) -> LinkJudge:
        names = [name for name in self.names if name not in self._starts and name in self._mentions]
        cues = [self._cues(Dossier(name, list(self._mentions[name]))) for name in names]
        return LinkJudge(cues, np.array([self.probability[name] for name in names]))

    def _cues(self, dossier: Dossier) -> Cues:
        voters = [one for one in dossier.mentions if one.vote]
        # Half of a vote is for being linked at all, so that several long lists outweigh one short one.
        votes = sum(
            (1 if one.member in self._starts else _LATER_VOTE) * (1 + (one.vote or 0)) / 2 for one in voters
        )
        best = max(dossier.mentions, key=lambda one: (one.is_front, one.vote or 0), default=None)
        traits = _traits(dossier.site, best.member, best.place, best.anchor, best.is_front) if best else []
        is_front = any(one.is_front for one in voters) or bool(dossier.links_to)
        return Cues(votes + len(dossier.links_to), is_front, traits)

    def rate_by_links(self, dossiers: Sequence[Dossier]) -> None:
        """Give each dossier the probability that the links to its site suggest."""
        found = self._link_judge.probability(list(map(self._cues, dossiers)))
        for dossier, probability in zip(dossiers, found.tolist(), strict=True):
            dossier.probability = probability

    # What the study keeps

    def topic_score(self, name: str) -> float | None:
        if not self.judge or name in self.foreign or name in self.terse:
            return None
        return round(float(self._judgement.by_content[self.rows[name]]), 2)

    def store(self, study: StoredStudy, decided: Collection[str]) -> None:
        """Keep what Review needs to learn from further decisions. Those on the `decided` sites are learned already."""
        store_profiles(study, dict(zip(self.names, self._profiles, strict=True)), self.probability, decided)


def _profile(name: str, reading: Reading, site_of: Callable[[str], str]) -> Profile:
    terms = reading.portrait.terms
    commonest = {word: terms[word] for word in sorted(terms, key=lambda word: -terms[word])[:MOST_WORDS]}
    targets = sorted({*map(site_of, reading.portrait.links)} - {name})
    return Profile(commonest, targets, reading.portrait.language, reading.meaning)


def _on_topic(terms: Mapping[str, int], topic: str) -> float:
    """From 0 to 1. Three of the topic's words are enough, and one that a site uses only in passing counts in part."""
    stems = {word[:_STEM] for word in words(topic)}
    counts = dict.fromkeys(stems, 0)
    for word, count in terms.items():
        if word[:_STEM] in stems:
            counts[word[:_STEM]] += count
    often = max(2, _OFTEN * max(terms.values(), default=0))
    return min(1, sum(min(count / often, 1) for count in counts.values()) / min(len(stems), 3))


@lru_cache(maxsize=100_000)
def _traits(site: str, member: str, place: str, anchor: str, is_front: bool) -> list[str]:
    """Words for what a site's name and its best link may have in common with those of other sites."""
    parts = host_parts(site_host(site))
    traits = [f"name {word}" for word in _NAME_PARTS.findall(f"{parts.below} {parts.label}")]
    shape = "name" if is_personal_name(anchor) else min(len(anchor.split()), _ANCHOR_WORDS)
    traits += [
        f"suffix {parts.suffix}",
        f"from {member}",
        f"place {place}",
        f"front {is_front}",
        f"shape {shape}",
    ]
    return traits + [f"anchor {word}" for word in words(anchor)[:_ANCHOR_WORDS]]
