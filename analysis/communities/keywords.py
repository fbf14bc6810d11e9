"""The words that set a community's pages apart from the other communities'."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np
from gensim.corpora import Dictionary
from gensim.matutils import corpus2csc
from gensim.models import Phrases, TfidfModel
from scipy import sparse

from topiccrawl.text.words import fold, words

from ..graphs.studies import Texts

_KEYWORDS = 10
_MIN_CONTRAST = 2
_CHARACTERS_READ = 3000
_ADDRESS = re.compile(r"(?:https?://|www\.|(?<![\w.-])[\w.-]+@)[!-~]+", re.ASCII)


class _Site(NamedTuple):
    community: int
    vote: float
    text: str
    pages: list[list[str]]


def community_keywords(members: Mapping[int, Sequence[str]], texts: Texts) -> dict[int, list[str]]:
    """The best words and two-word phrases of each community that has text. Members come strongest first.

    A term scores by its weight in the members, times the log of how much higher that is than in the other
    sites. More than one member must use it, so that no single site names its community.
    """
    sites = [
        site
        for community, names in members.items()
        for rank, name in enumerate(names, 1)
        if (site := _read_site(community, rank, texts(name))).pages
    ]
    if len({site.community for site in sites}) < 2:
        return {}  # There is nothing to set a community apart from.
    terms, vectors = _site_vectors([site.pages for site in sites])
    owner, votes = np.array([site.community for site in sites]), np.array([site.vote for site in sites])
    total = votes @ vectors
    floor = 0.05 * vectors.data.mean()
    # A phrase says more than its words, so it wins where it is nearly as common.
    bonus = np.array([1.3 if " " in terms[index] else 1 for index in range(len(terms))])
    keywords = {}
    for community in np.unique(owner).tolist():
        rows = np.flatnonzero(owner == community)
        own, vote = vectors[rows], votes[rows].sum()
        inside, users = votes[rows] @ own, (own > 0).sum(axis=0)
        here, elsewhere = inside / vote, (total - inside) / (votes.sum() - vote)
        telling = (users >= min(2, len(rows))) & (here > _MIN_CONTRAST * elsewhere)
        score = telling * bonus * here * np.log((here + floor) / (elsewhere + floor)) * np.sqrt(users)
        best = np.argsort(-score.round(9), kind="stable")[: 5 * _KEYWORDS]
        text = "\n".join(sites[row].text for row in rows)
        keywords[community] = _spell((terms[index] for index in best if score[index] > 0), text)
    return keywords


def _read_site(community: int, rank: int, texts: Iterable[str]) -> _Site:
    """A site's vote grows slowly with its pages, and falls slowly with its rank in the community."""
    texts = [_ADDRESS.sub(" ", text[:_CHARACTERS_READ]) for text in texts]
    pages = [[word for word in words(text) if len(word) > 1 and not word[0].isdigit()] for text in texts]
    pages = list(filter(None, pages))
    return _Site(community, np.log1p(len(pages)) / np.sqrt(rank), "\n".join(texts), pages)


def _site_vectors(sites: list[list[list[str]]]) -> tuple[Dictionary, sparse.csr_array]:
    """The terms, and a unit TF-IDF row for each site, in which a term counts once a page."""
    phrases = Phrases(
        (page for pages in sites for page in pages), min_count=3, threshold=0.6, scoring="npmi", delimiter=" "
    ).freeze()
    counts = [Counter(term for page in pages for term in {*page, *phrases[page]}) for pages in sites]
    terms = Dictionary([sorted(site) for site in counts], prune_at=None)
    bags = [sorted((terms.token2id[term], count) for term, count in site.items()) for site in counts]
    weighting = TfidfModel(dictionary=terms, wglobal=lambda used, of: np.log(1 + of / used))
    return terms, sparse.csr_array(corpus2csc(weighting[bags], len(terms)).T)


def _spell(terms: Iterable[str], text: str) -> list[str]:
    """The first few of `terms` that repeat no earlier one's word stem, as `text` usually writes them."""
    chosen: list[str] = []
    used: set[str] = set()
    for term in terms:
        stems = {word.removesuffix("s")[:5] for word in term.split()}
        if len(chosen) < _KEYWORDS and not stems & used and (written := _as_written(term, text)):
            chosen.append(written)
            used |= stems
    return chosen


def _as_written(term: str, text: str) -> str:
    """`university texas` as `University of Texas`. Empty for two words that never stand together."""
    between = r"(?:[ -]?| (?:of|for|and|&) )"
    pattern = rf"(?<![a-z]){between.join(map(re.escape, term.split()))}(?![a-z])"
    forms = Counter(found[0] for found in islice(re.finditer(pattern, text, re.IGNORECASE), 30))
    if not forms:
        return "" if " " in term else term
    # A word that is often in lower case is no name, whatever headings do to it.
    plain = [form for form in forms if form == fold(form) and forms[form] >= forms.total() / 4]
    return max(plain or forms, key=forms.__getitem__)
