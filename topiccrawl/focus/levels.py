"""The levels of a T-graph: target pages, the pages that link to them, and so on up."""

import numpy as np

from .web import Web

LEVELS = 3
NODES_PER_LEVEL = 60


def page_levels(web: Web, targets: np.ndarray, levels: int = LEVELS) -> np.ndarray:
    """Each page's distance in links to one of `targets` (a mask of pages); -1 for a dead node, which has none."""
    level = np.where(targets, 0, -1)
    sources, ends = fetched_links(web)[1:]
    for distance in range(1, levels + 1):
        above = sources[level[ends] == distance - 1]
        level[above[level[above] < 0]] = distance
    return level


def node_links(web: Web, targets: np.ndarray, levels: int = LEVELS) -> list[np.ndarray]:
    """For level 1 and up, the links that go one level down, thinned evenly to NODES_PER_LEVEL."""
    level = page_levels(web, targets, levels)
    links, sources, ends = fetched_links(web)
    downward = (level[ends] >= 0) & (level[sources] == level[ends] + 1)
    return [thinned(links[downward & (level[sources] == n)], NODES_PER_LEVEL) for n in range(1, levels + 1)]


def fetched_links(web: Web) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The links between fetched pages, with the pages at both ends."""
    ends = web.targets["page"][web.links["target"]]
    links = np.flatnonzero(ends >= 0)
    return links, web.links["page"][links], ends[links]


def thinned(values: np.ndarray, most: int) -> np.ndarray:
    return values if len(values) <= most else values[np.linspace(0, len(values) - 1, most).astype(int)]
