"""Keeping the names of a study's communities in a copy that has no text to find them in."""

from contextlib import suppress

from topiccrawl.errors import UserError
from topiccrawl.storage import StoredStudy

from ..graphs.studies import KEYWORDS, study_network, study_texts
from .making import make_map


def copy_keywords(source: StoredStudy, copy: StoredStudy) -> None:
    """Store each community's keywords with its members, for the map of the study and that of each topic."""
    for crawl in {source.shown.crawl, *(source.topic(name).crawl for name in source.topics())}:
        view = source.of(crawl)
        with suppress(UserError):  # Sites without links have no map.
            found = make_map(study_network(view), texts=study_texts(view))
            keywords = found.communities.keywords
            kept = {keywords[number]: sites for number, sites in found.members().items() if keywords[number]}
            copy.of(crawl).own(KEYWORDS).put(kept)
