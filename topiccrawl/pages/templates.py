"""A site's template: the lines that open or close most of its main texts, and that no single page shows to be such."""

from collections import Counter
from collections.abc import Iterable

#: How many of a site's pages show its template well enough.
SAMPLE_SIZE = 50
_LEAST_PAGES = 4
_LEAST_SHARE = 0.6
_EDGE_LINES = 40


class Template:
    """Learned from main texts of one site. It depends on which texts they are, and not on their order."""

    def __init__(self, texts: Iterable[str]) -> None:
        # A page under several URLs counts once.
        pages = [text.split("\n") for text in set(texts) if text]
        least = max(_LEAST_PAGES, _LEAST_SHARE * len(pages))
        counts = Counter(line for lines in pages for line in {*lines[:_EDGE_LINES], *lines[-_EDGE_LINES:]})
        self._repeated = {line for line, count in counts.items() if count >= least}

    def own_lines(self, text: str) -> slice:
        """The lines of `text` between the template's. Repeated lines among them stay, as a paper in two lists does."""
        lines = text.split("\n") if self._repeated else []
        own = [number for number, line in enumerate(lines) if line not in self._repeated]
        return slice(own[0], own[-1] + 1) if own else slice(0, None)
