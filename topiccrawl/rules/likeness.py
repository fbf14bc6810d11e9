"""How like the seeds a site reads: TF-IDF of words and word pairs, in English and Chinese, with no model."""

import math
import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import pairwise, repeat
from operator import mul
from statistics import median

from topiccrawl.text.words import words

Vector = dict[str, float]

_CHARACTERS_READ = 15_000
_TERMS_KEPT = 400
#: A term that one site alone uses makes it like no other, and is often a mere name.
_LONE_TERM = 0.5
#: The likeliest sites join the seeds' side, this many at a time, because five seeds do not span a topic.
_JOINING, _ROUNDS = 3, 4
#: A site stands out when it is this many times as like the seeds' side as it is like the other sites.
_CONTRAST = 1.4
#: Less is asked where the seeds themselves stand out little: this share of their own contrast.
_SEEDS_MARGIN = 0.8
#: Below this cosine with the seeds' side, a site does not stand out whatever its contrast.
_FLOOR = 0.065
#: Where the seeds are far more or less like each other than usual, the floor stays within these shares of that.
_LEAST_SHARE, _MOST_SHARE = 0.17, 0.35
#: A site well above the floor is at worst on a neighbouring subject, which is this near to being on the topic.
_NEIGHBOURING = 0.85
#: A site this many times above the floor needs no contrast, which no site has where all are on the topic.
_HIGH = 4
_MOST_COMPARED = 50
_TINY = 1e-9
_ENDING = re.compile(r"(?<=[a-z]{4})(?:ical|ics?|ings?|ies|e?s|ed|al|y|e)$")


def count_terms(texts: Iterable[str]) -> dict[str, int]:
    """The commonest words and word pairs of a site's pages."""
    counts: Counter[str] = Counter()
    for text in texts:
        found = words(text[:_CHARACTERS_READ])
        counts.update(found)
        counts.update(map(" ".join, pairwise(found)))
    return dict(counts.most_common(_TERMS_KEPT))


def stems(found: Iterable[str]) -> set[str]:
    """Words less their endings, so that "robotics" finds "robots"."""
    return {_ENDING.sub("", word) for word in found if " " not in word}


class Likeness:
    """Compares each site of `terms` with the `examples` among them. Rare terms count most."""

    def __init__(self, terms: Mapping[str, Mapping[str, int]], examples: Collection[str]) -> None:
        used_by = Counter(term for counts in terms.values() for term in counts)
        # The extra sites keep a term that all of a small study's sites use from counting for nothing.
        rarity = [math.log((len(terms) + 2) / max(count, 1)) for count in range(len(terms) + 2)]
        rarity[1] *= _LONE_TERM
        self._vectors = {
            site: _unit(
                {term: (1 + math.log(count)) * rarity[used_by[term]] for term, count in counts.items()}
            )
            for site, counts in sorted(terms.items())
            if counts
        }
        self._examples = [site for site in self._vectors if site in examples]
        #: The seeds' side: the examples, and the sites that have joined them. It is a dict for the sake of its order.
        self._core = dict.fromkeys(self._examples)
        everything = _sum_of(self._vectors.values())
        self._with_all = {site: _dot(vector, everything) for site, vector in self._vectors.items()}
        # Seeds may span several subjects, so each site is also compared with its nearest example alone.
        compared = self._examples[:_MOST_COMPARED]
        self._nearest = {site: self.nearest(site, compared) for site in self._vectors if site not in examples}
        self._measure()
        for _ in range(_ROUNDS if self._core else 0):
            if not (joining := self._joining()):
                break
            self._core |= dict.fromkeys(joining)
            self._measure()

    def _joining(self) -> list[str]:
        """The next sites for the seeds' side. Each example brings in its share at most, so that none takes over."""
        others = (site for site in self._nearest if site not in self._core and self._ratios[site] >= 1)
        brought = Counter(self._nearest[site][1] for site in self._core if site in self._nearest)
        share = math.ceil(_JOINING * _ROUNDS / len(self._examples)) + 1
        others = (site for site in others if brought[self._nearest[site][1]] < share)
        likeliest = sorted(others, key=lambda site: -self._ratios[site])[: 10 * _JOINING]
        return sorted(likeliest, key=self._breadth, reverse=True)[:_JOINING]

    def _breadth(self, site: str) -> float:
        """A site's likeness to all examples but its nearest: one that shares a seed's town would lead astray."""
        cosines = sorted(
            _dot(self._vectors[site], self._vectors[example]) for example in self._examples[:_MOST_COMPARED]
        )
        return sum(cosines[:-1] or cosines)

    def _measure(self) -> None:
        """Find each site's likeness as a ratio, where 1 is just on the topic."""
        self._sum = _sum_of(self._vectors[site] for site in self._core)
        square, core, cosines, contrasts = _dot(self._sum, self._sum), self._core, {}, {}
        for site, vector in self._vectors.items():
            # No site is compared with itself.
            own = site in core
            inside = _dot(vector, self._sum) - own
            outside = self._with_all[site] - 1 - inside
            rest = square - own * (2 * inside + 1)
            cosines[site] = max(inside, 0) / math.sqrt(rest) if rest > _TINY else 0.0
            others = len(self._vectors) - len(core) - (not own)
            contrasts[site] = inside * max(others, 1) / max(outside * (len(core) - own), _TINY)
        usual = median(cosines[site] for site in core) if len(core) > 1 else 0.0
        floor = min(max(_FLOOR, _LEAST_SHARE * usual), _MOST_SHARE * usual) or _FLOOR
        of_seeds = [contrasts[site] for site in self._examples if cosines[site] > _TINY]
        needed = min(_CONTRAST, _SEEDS_MARGIN * median(of_seeds)) if of_seeds else _CONTRAST
        self._ratios = {
            site: max(
                min(contrasts[site] / needed, cosine / floor),
                min(_NEIGHBOURING, cosine / (1.6 * floor)),
                cosine / (_HIGH * floor),
                self._nearest.get(site, (0.0, ""))[0] / (_HIGH * _FLOOR),
            )
            for site, cosine in cosines.items()
        }

    def score(self, site: str) -> float | None:
        """From 0 to 1, where 0.5 is as likely on the topic as off it. None where there is no text to compare."""
        others = len(self._core) - (site in self._core)
        if site not in self._vectors or not others:
            return None
        odds = self._ratios[site] ** 2
        return odds / (1 + odds)

    def shared_terms(self, site: str, count: int = 3) -> list[str]:
        """The terms that do most to make the site like the seeds."""
        vector, own = self._vectors.get(site, {}), site in self._core
        products = {term: weight * (self._sum.get(term, 0) - own * weight) for term, weight in vector.items()}
        return [
            term
            for term in sorted(products, key=lambda term: -products[term])[:count]
            if products[term] > _TINY
        ]

    def nearest(self, site: str, others: Sequence[str]) -> tuple[float, str]:
        """The highest cosine of the site with one of `others`, and that one."""
        vector = self._vectors.get(site, {})
        known = (other for other in others if other != site and other in self._vectors)
        return max(((_dot(vector, self._vectors[other]), other) for other in known), default=(0.0, ""))


def _unit(vector: Vector) -> Vector:
    length = math.sqrt(sum(weight * weight for weight in vector.values()))
    return {term: weight / length for term, weight in vector.items()}


def _sum_of(vectors: Iterable[Vector]) -> Vector:
    total: Vector = {}
    for vector in vectors:
        for term, weight in vector.items():
            total[term] = total.get(term, 0) + weight
    return total


def _dot(short: Vector, other: Vector) -> float:
    return sum(map(mul, short.values(), map(other.get, short, repeat(0.0))))
