"""The chapters of a site: subhosts that it lists side by side, and that may each be a site of its own."""

from collections.abc import Collection, Iterable

from topiccrawl.urls.links import Link, Place
from topiccrawl.urls.sites import is_front_page, without_mirror

#: Fewer subhosts on one page are no list.
_LEAST_LISTED = 3
#: These name a part of a site, whatever it looks like.
_PARTS = frozenset(
    """account admin api app apps blog cdn chat cloud community data dev doc docs download downloads events files forum
    forums git help jobs lists login mail media news search shop static status store support wiki www""".split()
)
#: A subhost whose menus and footers have this share of its parent's links is a part of the parent.
_SHARED_TEMPLATE = 0.5


def listed_chapters(site: str, links: Iterable[Link]) -> set[str]:
    """The subhosts of `site` whose front pages one page lists."""
    ending = f".{site}"
    hosts = {link.site for link in links if link.site.endswith(ending) and is_front_page(link.url)}
    hosts = {
        host for host in hosts if host.removesuffix(ending) not in _PARTS and without_mirror(host) == host
    }
    return hosts if len(hosts) >= _LEAST_LISTED else set()


def template_of(site: str, links: Iterable[Link]) -> set[str]:
    """The links of a page's menus and footers, with those within its own host as bare paths."""
    return {
        link.url.split("/", 3)[3] if link.site == site else link.url
        for link in links
        if link.place in (Place.MENU, Place.FOOTER)
    } - {""}


def shares_template(own: Collection[str], parent: Collection[str]) -> bool:
    """Whether a subhost's template is its parent's, as that of an edition or a section is."""
    shared = sum(link in parent for link in own)
    return bool(own) and shared >= _SHARED_TEMPLATE * max(len(own), len(parent) / 2)
