"""Which of the social and code accounts that a site links to are its own."""

import re
from collections import defaultdict

from topiccrawl.rules.units import Units, is_front_path, squeezed
from topiccrawl.sites.tally import Tally
from topiccrawl.urls.links import Place
from topiccrawl.urls.platforms import is_account
from topiccrawl.urls.sites import host_parts, site_host

# A button has no words, or the platform's name. Other people's accounts are linked by their names.
_BUTTON = re.compile(
    r"\W*(?:(?:follow|find|like|join) (?:us|me)(?: on)? ?|(?:my|our) )?"
    r"(?:x|bluesky|mastodon|telegram|微博|知乎|b站|抖音)?\W*",
    re.IGNORECASE,
)
#: A page with more buttons of one platform than this is a list of people.
_MOST_BUTTONS = 2


def own_accounts(tally: Tally) -> list[str]:
    names = {name for name in map(squeezed, (_own_label(tally.site), tally.title)) if len(name) > 3}
    own: set[str] = set()
    units = Units()
    buttons: dict[str, set[str]] = defaultdict(set)
    for account in filter(is_account, tally.targets):
        platform, handle = account.partition("/")[0], squeezed(account.rpartition("/")[2])
        for link in (link for link in tally.outlinks(account) if link.place != Place.COMMENT):
            is_in_view = link.place in (Place.MENU, Place.FOOTER) or 0 in link.sources
            if "me" in link.rel.split() or handle in names:
                own.add(account)
            elif is_in_view and is_front_path(units.split(link.url, account)[1]):
                words = link.anchor.lower().replace(platform.partition(".")[0], "").replace("twitter", "")
                if _BUTTON.fullmatch(words) or (len(handle) > 3 and any(handle in name for name in names)):
                    buttons[platform].add(account)
    return sorted(own.union(*(found for found in buttons.values() if len(found) <= _MOST_BUTTONS)))


def _own_label(site: str) -> str:
    """The part of a site's name that its owner chose: `reef-lab` for `reef-lab.github.io`."""
    if "/" in site:
        return site.rpartition("/")[2]
    parts = host_parts(site_host(site))
    return parts.below.partition(".")[0] or parts.label
