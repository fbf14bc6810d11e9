"""Mapping one study again and again as it changes, so that each map looks like the last."""

from threading import Lock

from topiccrawl.study import Study

from ..graphs.studies import PAGE_FIELDS, study_network, study_texts
from ..terms.vocabulary import Vocabulary
from .making import make_map
from .network_map import NetworkMap


class Redrawer:
    """Keeps the last map, from which the next takes its places and colours, and the words of the sites read so far.

    Several threads may ask for the map, each with its own connection to the study.
    """

    def __init__(self) -> None:
        self._lock = Lock()
        self._map: NetworkMap | None = None
        self._revision = ""
        self._pages: dict[str, int] = {}
        self._vocabulary = Vocabulary(lambda _: ())

    def map_of(self, study: Study, field: str = "") -> NetworkMap:
        """The map of the study as it is now. `field` is one that will give the colours."""
        with self._lock:
            revision = f"{study.revision()} {field if field in PAGE_FIELDS else ''}"
            if not self._map or revision != self._revision:
                graph = study_network(study, [field])
                pages = dict(graph.nodes(data="pages"))
                grown = [name for name, count in pages.items() if self._pages.get(name, count) != count]
                self._vocabulary.renew(study_texts(study), grown)
                self._pages |= pages
                self._map = make_map(graph, texts=self._vocabulary, earlier=self._map)
                self._revision = revision
            return self._map

    def start_afresh(self) -> None:
        """Let the next map find its own places, as `topiccrawl map` does."""
        with self._lock:
            self._map = None
