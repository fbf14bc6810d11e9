"""Link strength: how strongly one site links to another."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Literal, NamedTuple

from topiccrawl.rules.candidate import Check
from topiccrawl.urls.addresses import page_key

#: `content` counts linking pages, but a template link once. The others are Thelwall's plain counts.
Counting = Literal["content", "pages", "directories", "hosts", "sites"]

#: In a smaller site, a link on most pages may well be meant each time.
TEMPLATE_MIN_PAGES = 10


class Outlink(NamedTuple):
    url: str
    site: str
    #: The keys of the pages that link to `url`.
    sources: list[str]


def link_strength(links: Sequence[Outlink], site_pages: int, counting: Counting = "content") -> int:
    """The strength of `links`, which lead from one site of `site_pages` pages to one other site.

    >>> links = [Outlink("http://b.org/", "b.org", ["x.a.org/d/1", "x.a.org/d/2", "x.a.org/e/1", "y.a.org/1"])]
    >>> [link_strength(links, 4, counting) for counting in ("pages", "directories", "hosts", "sites")]
    [4, 3, 2, 1]
    """
    sources = {source for link in links for source in link.sources}
    if counting == "sites":
        return 1
    if counting == "hosts":
        return len({source.partition("/")[0] for source in sources})
    if counting == "directories":
        return len({source.partition("?")[0].rpartition("/")[0] for source in sources})
    if counting == "pages" or site_pages < TEMPLATE_MIN_PAGES or len(sources) * 2 <= site_pages:
        return len(sources)
    meant = _pages_beyond_templates(links, site_pages)
    return len(meant) + (len(meant) < len(sources))


def _pages_beyond_templates(links: Sequence[Outlink], site_pages: int) -> set[str]:
    """The pages that link to some URL other than those which stand on most pages of the site."""
    by_target: dict[str, set[str]] = defaultdict(set)
    for link in links:
        by_target[page_key(link.url)].update(link.sources)
    return {source for sources in by_target.values() if len(sources) * 2 <= site_pages for source in sources}


def check_strength(sources: dict[str, int], needed: int) -> Check:
    """Kept when the strength from some one source is at least `needed`."""
    source = min(sources, key=lambda name: (-sources[name], name))
    strength = sources[source]
    verdict = f"at least {needed}" if strength >= needed else f"below {needed}"
    return Check("link strength", strength >= needed, f"{strength} from {source}, {verdict}")
