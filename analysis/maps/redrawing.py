"""Mapping one study again and again as it changes, so that each map looks like the last."""

from contextlib import suppress
from dataclasses import replace
from threading import Lock

from topiccrawl.errors import StudyError
from topiccrawl.expansion.robustness.result import ROBUSTNESS
from topiccrawl.search import search
from topiccrawl.storage import StoredStudy
from topiccrawl.storage.store import FORMAT_VERSION
from topiccrawl.storage.without_text import lacks_text

from ..graphs.studies import PAGE_FIELDS, study_network, study_texts
from ..options import MapOptions
from ..terms.vocabulary import Vocabulary
from .kept_figure import Placement, keep_layout, kept_filter, kept_layout, kept_style
from .making import make_map
from .network_map import NetworkMap


class Redrawer:
    """Keeps the last map, and the words of the sites read so far. The study keeps the layout for the next map.

    Several threads may ask for the map, each with its own connection to the study.
    """

    def __init__(self, writes: bool = True) -> None:
        self._writes = writes
        self._lock = Lock()
        self._map: NetworkMap | None = None
        self._revision = ""
        self._pages: dict[str, int] = {}
        self._vocabulary = Vocabulary(lambda _: ())

    def map_of(self, study: StoredStudy, field: str = "") -> NetworkMap:
        """The map of the study as it is now. `field` is one that will give the colours."""
        with self._lock:
            revision = (
                f"{study.revision()} {study.revision([ROBUSTNESS])} {field if field in PAGE_FIELDS else ''}"
            )
            if not self._map or revision != self._revision:
                graph = study_network(study, [field])
                pages = dict(graph.nodes(data="pages"))
                grown = [name for name, count in pages.items() if self._pages.get(name, count) != count]
                self._vocabulary.renew(study_texts(study), grown)
                self._pages |= pages
                earlier = Placement.of(self._map) if self._map else kept_layout(study)
                self._map = make_map(graph, texts=self._vocabulary, earlier=earlier)
                if earlier:
                    self._keep_places(study, self._map, earlier)
                self._revision = revision
            return self._map

    def _keep_places(self, study: StoredStudy, made: NetworkMap, earlier: Placement) -> None:
        if made.nodes.radius.to_dict() == earlier.nodes.radius.to_dict():
            made.nodes[["x", "y"]] = earlier.nodes[["x", "y"]]
        # Looking at a map must neither migrate a study nor fail on one that cannot be written.
        if self._writes and study.format == FORMAT_VERSION:
            with suppress(StudyError):
                keep_layout(study, Placement.of(made))

    def figure_of(self, study: StoredStudy) -> NetworkMap:
        """The map in the style that the study keeps."""
        style = kept_style(study)
        made = self.map_of(study, style.color)
        # The tag that gave the colours may have been taken off.
        color = style.color if style.color in made.nodes else MapOptions.color
        made = replace(made, options=replace(made.options, color=color, title=style.title))
        if style.search and not lacks_text(study):
            made = made.with_hits(search(study, style.search))
        chosen = kept_filter(study)
        return replace(
            made, options=replace(made.options, only=chosen.entries(made), to_layer=chosen.to_layer)
        )

    def start_afresh(self, study: StoredStudy) -> None:
        """Let the next map find its own places, as `topiccrawl map` does."""
        with self._lock:
            self._map = None
            keep_layout(study, None)
