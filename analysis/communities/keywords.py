"""The words that set a community's pages apart from the other communities'."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from gensim.corpora import Dictionary
from gensim.matutils import corpus2csc
from gensim.models import Phrases, TfidfModel
from scipy import sparse

from topiccrawl.text.chinese import HAN
from topiccrawl.text.words import words

from ..graphs.studies import Texts

_KEYWORDS = 10
_MIN_CONTRAST = 1.5
_CHARACTERS_READ = 3000
_ADDRESS = re.compile(r"(?:https?://|www\.|(?<![\w.-])[\w.-]+@)[!-~]+", re.ASCII)
_SPACE_IN_CHINESE = re.compile(f"(?<=[{HAN}]) (?=[{HAN}])")


def community_keywords(members: Mapping[int, Sequence[str]], texts: Texts) -> dict[int, list[str]]:
    """The best words and two-word phrases of each community that has text.

    Every site has one vote, however many pages it has. A term scores by how much more it weighs in the
    members than in the other sites, times the share of members that use it.
    """
    sites = [
        (community, pages)
        for community, names in members.items()
        for name in names
        if (pages := list(filter(None, map(_page_words, texts(name)))))
    ]
    if not sites:
        return {}
    terms, vectors = _site_vectors([pages for _, pages in sites])
    owner = np.array([community for community, _ in sites])
    total = vectors.sum(axis=0)
    keywords = {}
    for community in np.unique(owner).tolist():
        own = vectors[owner == community]
        count, inside, users = own.shape[0], own.sum(axis=0), (own > 0).sum(axis=0)
        here, elsewhere = inside / count, (total - inside) / max(len(sites) - count, 1)
        telling = (users >= min(2, count)) & (here > _MIN_CONTRAST * elsewhere)
        score = telling * (here - elsewhere) * users / count
        best = np.argsort(-score.round(12), kind="stable")[: 5 * _KEYWORDS]
        keywords[community] = _distinct(terms[index] for index in best if score[index] > 1e-9)
    return keywords


def _page_words(text: str) -> list[str]:
    found = words(_ADDRESS.sub(" ", text[:_CHARACTERS_READ]))
    return [word for word in found if len(word) > 1 and not word[0].isdigit()]


def _site_vectors(sites: list[list[list[str]]]) -> tuple[Dictionary, sparse.csr_array]:
    """The terms, and a unit TF-IDF row for each site, in which a term counts once a page."""
    phrases = Phrases(
        (page for pages in sites for page in pages), min_count=3, threshold=0.5, scoring="npmi", delimiter=" "
    ).freeze()
    counts = [Counter(term for page in pages for term in set(phrases[page])) for pages in sites]
    terms = Dictionary([sorted(site) for site in counts], prune_at=None)
    bags = [sorted((terms.token2id[term], count) for term, count in site.items()) for site in counts]
    weighting = TfidfModel(dictionary=terms, wlocal=np.sqrt, wglobal=lambda used, of: np.log(1 + of / used))
    return terms, sparse.csr_array(corpus2csc(weighting[bags], len(terms)).T)


def _distinct(terms: Iterable[str]) -> list[str]:
    """The first few of `terms` that repeat no word, or word stem, of an earlier one."""
    chosen: list[str] = []
    used: set[str] = set()
    for term in terms:
        stems = {word.removesuffix("s")[:5] for word in term.split()}
        if not stems & used:
            chosen.append(_SPACE_IN_CHINESE.sub("", term))
            used |= stems
    return chosen[:_KEYWORDS]
