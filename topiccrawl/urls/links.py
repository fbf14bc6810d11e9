"""A link on a page."""

from enum import StrEnum

import msgspec


class Place(StrEnum):
    """Where on its page a link stands. The values are stored, so they never change."""

    CONTENT = "content"
    MENU = "menu"
    FOOTER = "footer"
    COMMENT = "comment"


#: The anchor of a link that leads to another sitemap. No page can give it, since anchors are trimmed.
SITEMAP_ANCHOR = " sitemap"


class Link(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """One link on a page. A Struct, because it decodes several times as fast as a named tuple."""

    url: str
    #: `site_of(url)`: the target's host or platform account, before any roll-up.
    site: str
    anchor: str
    #: A `Place`. It is empty where it is not known, as on the pages of format 1.
    place: str = ""
    #: The words of its `rel` attribute, in lower case and separated by spaces.
    rel: str = ""


def is_disowning(rel: str) -> bool:
    """Whether a link's `rel` says that the site does not vouch for it."""
    return not {"nofollow", "sponsored", "ugc"}.isdisjoint(rel.split())
