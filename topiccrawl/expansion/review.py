"""The order of review. It learns from each decision at once, from what the last judging has left in the study."""

from collections.abc import Collection, Mapping, Sequence

import msgspec
import numpy as np

from topiccrawl.judge.features import Profile, Vectors
from topiccrawl.judge.sites import with_decisions
from topiccrawl.storage import Site, StoredStudy

#: This many of the least certain sites get their nearest ones, since the cost grows with all sites for each.
_WITH_NEAREST, _NEAREST = 500, 5


class _Judged(msgspec.Struct):
    profiles: dict[str, Profile] = {}
    probability: dict[str, float] = {}
    #: The sites whose decisions the probabilities have learned from already.
    decided: list[str] = []


def store_profiles(
    study: StoredStudy, profiles: dict[str, Profile], probability: dict[str, float], decided: Collection[str]
) -> None:
    study.blobs("state").put(
        "profiles", msgspec.msgpack.encode(_Judged(profiles, probability, sorted(decided)))
    )


class _RememberingVectors(Vectors):
    """Keeps the likeness of the decided sites to all others, since each decision adds only one site to them."""

    _last: Mapping[int, np.ndarray] = {}

    def centred_likeness(self, columns: np.ndarray) -> np.ndarray:
        new = [column for column in columns.tolist() if column not in self._last]
        known = {
            **self._last,
            **dict(zip(new, super().centred_likeness(np.array(new, int)).T.copy(), strict=True)),
        }
        self._last = {column: known[column] for column in columns.tolist()}
        return np.array(list(self._last.values())).T


class Learner:
    """What is slow to work out is taken from an `earlier` learner, unless a crawl has judged the sites again since."""

    def __init__(self, study: StoredStudy, earlier: "Learner | None" = None) -> None:
        stored = study.blobs("state").get("profiles")
        self._version: int = hash(stored)
        self._judged: _Judged
        self._vectors: Vectors | None = None
        self._nearest: dict[str, list[str]] = {}
        if earlier and earlier._version == self._version:
            self._judged, self._vectors, self._nearest = earlier._judged, earlier._vectors, earlier._nearest
        else:
            self._judged = msgspec.msgpack.decode(stored, type=_Judged) if stored else _Judged()

    def _prepare(self) -> None:
        if self._vectors is None and (profiles := self._judged.profiles):
            self._vectors = _RememberingVectors(list(profiles), list(profiles.values()))

    def nearest(self, sites: Mapping[str, Site]) -> dict[str, list[Site]]:
        """For the sites that the judge was least certain of, those that are most like each."""
        self._prepare()
        if self._vectors and not self._nearest:
            names = list(self._judged.profiles)
            doubts = [abs(self._judged.probability[name] - 0.5) for name in names]
            rows = np.argsort(doubts, kind="stable")[:_WITH_NEAREST]
            for row, likeness in zip(rows, self._vectors.likeness(rows, np.arange(len(names))), strict=True):
                likeness[row] = 0
                best = np.argsort(-likeness)[:_NEAREST]
                self._nearest[names[row]] = [names[other] for other in best if likeness[other] > 0]
        return {name: [sites[one] for one in some if one in sites] for name, some in self._nearest.items()}

    def probabilities(self, sites: Mapping[str, Site]) -> dict[str, float]:
        """The probabilities of the sites that have been read, moved by the decisions since they were judged."""
        judged, known = self._judged.probability, set(self._judged.decided)
        names = list(self._judged.profiles)
        probability, decided = np.array([judged[name] for name in names]), np.full(len(names), np.nan)
        for row, site in enumerate(map(sites.get, names)):
            if site and site.probability is not None:
                probability[row] = site.probability
            # The judge gave 0 to the sites that were excluded then, so a decision that was reversed is a new one.
            if (
                site
                and site.decided
                and (site.site not in known or site.is_member == (judged[site.site] == 0))
            ):
                decided[row] = site.is_member
        if not np.isnan(decided).all():
            self._prepare()
            assert self._vectors
            probability = with_decisions(self._vectors, probability, decided)
        return dict(zip(names, probability.tolist(), strict=True))


def in_review_order(sites: Sequence[Site], probability: Mapping[str, float], threshold: float) -> list[Site]:
    """The undecided sites that have been read, the least certain first: a decision on those teaches most."""
    open_sites = (site for site in sites if site.site in probability and site.probability is not None)
    undecided = (site for site in open_sites if not site.decided and site.status != "seed")
    return sorted(undecided, key=lambda site: (abs(probability[site.site] - threshold), site.site))
