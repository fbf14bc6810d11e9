"""The words that say what a community's sites are about, and set it apart from the other communities."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import chain, pairwise

from topiccrawl.files.shipped import shipped_entries
from topiccrawl.text.words import STOP_WORDS, fold, words

from ..graphs.studies import Texts

_KEYWORDS = 10
_MIN_CONTRAST = 2
_CHARACTERS_A_PAGE = 6000
_CHARACTERS_A_SITE = 15_000
_TERMS_A_SITE = 600
_SKIPPED = STOP_WORDS | shipped_entries("topiccrawl.analysis.communities", "any_site.txt")
_ADDRESS = re.compile(r"(?:https?://|www\.|(?<![\w.-])[\w.-]+@)[!-~]+", re.ASCII)
# Punctuation ends a phrase, so it is kept as a token of its own.
_TOKEN = re.compile(
    r"[^\s!-/:-@\[-`{-~\xa0-\xbf\u2000-\u206f\u3000-\u303f\uff01-\uff0f\uff1a-\uff1f]+|[^ \t-]"
)
_UNSPACED = re.compile("[\u0900-\u1dff\u2e80-\U000323af]")
_GERMAN = re.compile(r" (?:der|die|das|und) ")


@dataclass
class SiteTerms:
    """The terms of one site: its words, and the pairs of words that stand side by side."""

    #: How the site spells the words that it writes in lower case or, like `3D`, with a digit.
    ordinary: dict[str, str] = field(default_factory=dict)
    #: A weight below 1 for each of its commonest terms, which grows ever more slowly with the count.
    weights: dict[str, float] = field(default_factory=dict)


class Vocabulary:
    """The terms of each site. It reads a site once, so a second map of one study can use it again."""

    def __init__(self, texts: Texts) -> None:
        self._texts = texts
        self._sites: dict[str, SiteTerms] = {}

    def renew(self, texts: Texts, changed: Iterable[str]) -> None:
        """Read from `texts` from now on, and read the `changed` sites again."""
        self._texts = texts
        for name in changed:
            self._sites.pop(name, None)

    def site(self, name: str) -> SiteTerms:
        if name not in self._sites:
            self._sites[name] = _read_site(self._texts(name))
        return self._sites[name]


def _read_site(texts: Iterable[str]) -> SiteTerms:
    # A line that stands on several pages, such as a menu's, counts once.
    lines = dict.fromkeys(line for text in texts for line in text[:_CHARACTERS_A_PAGE].splitlines())
    kept = "\n".join(lines)[:_CHARACTERS_A_SITE].split("\n")
    text = "\n".join(_ADDRESS.sub("/", line) if _may_hold_address(line) else line for line in kept)
    if _UNSPACED.search(text):
        tokens = [part for token in _TOKEN.findall(text) for part in _segmented(token)]
    else:
        tokens = _TOKEN.findall(text)
    terms = {token: _term(token) for token in set(tokens)}
    row = list(map(terms.__getitem__, tokens))
    site, counts = SiteTerms(), Counter(filter(None, row))
    counts.update(map(" ".join, filter(all, pairwise(row))))
    # German writes every noun with a capital, so there a capital does not mark a name.
    german = len(_GERMAN.findall(text)) > len(tokens) / 40
    for token in sorted(terms):
        if terms[token] and (german or not token[0].isupper()):
            site.ordinary[terms[token]] = token
    site.weights = {term: count / (count + 5) for term, count in counts.most_common()[:_TERMS_A_SITE]}
    return site


def _may_hold_address(line: str) -> bool:
    """This is many times as fast as the search that it spares."""
    return "@" in line or "://" in line or "www." in line


def _segmented(token: str) -> list[str]:
    return [*words(token), "/"] if _UNSPACED.search(token) else [token]


@lru_cache(maxsize=100_000)
def _term(token: str) -> str:
    """The token in lower case, or nothing if it is punctuation, a number or a word that any site has."""
    term = fold(token)
    if len(term) < 2 or term in _SKIPPED or not any(map(str.isalpha, term)):
        return ""
    if sum(map(str.isdigit, term)) * 2 > len(term):
        return ""
    return term


def community_keywords(
    members: Mapping[int, Sequence[str]], texts: Texts | Vocabulary
) -> dict[int, list[str]]:
    """The best words and two-word phrases of each community that has text.

    A term scores by how many members use it and how often, times the log of how much more that is than
    in the other sites. More than one member must use it, so that no single site names its community.
    The names of people, places and products, which no site writes in lower case, are left out.
    """
    vocabulary = texts if isinstance(texts, Vocabulary) else Vocabulary(texts)
    groups = {
        number: [s for s in map(vocabulary.site, names) if s.weights] for number, names in members.items()
    }
    groups = {number: sites for number, sites in groups.items() if sites}
    if len(groups) < 2:
        return {}  # A lone community has nothing to be set apart from.
    everyone = [site for sites in groups.values() for site in sites]
    in_lower_case: Counter[str] = Counter()
    spelling: dict[str, str] = {}
    for site in everyone:
        in_lower_case.update(site.ordinary.keys())
        spelling |= site.ordinary
    totals = {number: summed_weights(sites) for number, sites in groups.items()}
    overall: Counter[str] = Counter()
    for total in totals.values():
        overall.update(total)

    def ordinariness(term: str) -> float:
        return min(min(1, in_lower_case[word] / (1 + overall[word] / 2)) for word in term.split())

    keywords = {}
    for number, sites in groups.items():
        users, least_users = users_of_terms(sites), min(2, len(sites))
        scores = {}
        for term, weight in totals[number].items():
            if users[term] < least_users:
                continue
            here, elsewhere = weight / len(sites), (overall[term] - weight) / (len(everyone) - len(sites))
            if here > _MIN_CONTRAST * elsewhere:
                contrast = math.log((here + 0.03) / (elsewhere + 0.03))
                # A phrase says more than its words, so it wins where it is nearly as common.
                scores[term] = here * contrast * ordinariness(term) * (2 if " " in term else 1)
        ranked = sorted(filter(scores.get, scores), key=lambda term: (-round(scores[term], 9), term))
        keywords[number] = [_spelt(term, spelling) for term in _distinct(ranked)]
    return keywords


def users_of_terms(sites: Iterable[SiteTerms]) -> Counter[str]:
    return Counter(chain.from_iterable(site.weights for site in sites))


def summed_weights(sites: Iterable[SiteTerms]) -> dict[str, float]:
    """How much each term is used. One site adds less than 1, however often it repeats the term."""
    total: dict[str, float] = defaultdict(float)
    for site in sites:
        for term, weight in site.weights.items():
            total[term] += weight
    return total


def _distinct(terms: Iterable[str]) -> list[str]:
    """The first few of `terms` that repeat no earlier one's word stem."""
    chosen: list[str] = []
    used: set[str] = set()
    for term in terms:
        stems = {word.removesuffix("s")[:5] for word in term.split()}
        if not stems & used:
            chosen.append(term)
            used |= stems
        if len(chosen) == _KEYWORDS:
            break
    return chosen


def _spelt(term: str, spelling: Mapping[str, str]) -> str:
    parts = [spelling[word] for word in term.split()]
    return ("" if all(map(_UNSPACED.search, parts)) else " ").join(parts)
