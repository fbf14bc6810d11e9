"""Which of the social and code accounts that a site links to are its own."""

import re
from collections import defaultdict
from collections.abc import Iterable

from topiccrawl.rules.anchors import is_front_path, own_labels, squeezed
from topiccrawl.rules.dossier import Mention, Standing

# A button has no words, or the platform's name. Other people's accounts are linked by their names.
_BUTTON = re.compile(
    r"\W*(?:(?:follow|find|like|join) (?:us|me)(?: on)? ?|(?:my|our) )?"
    r"(?:x|bluesky|mastodon|telegram|微博|知乎|b站|抖音)?\W*",
    re.IGNORECASE,
)
#: A page with more buttons of one platform than this is a list of people.
_MOST_BUTTONS = 2


def own_accounts(member: str, title: str, links: Iterable[tuple[str, Mention]]) -> list[str]:
    """The member's own among the accounts of `links`."""
    names = {name for name in (*own_labels(member)[:1], squeezed(title)) if len(name) > 3}
    own: set[str] = set()
    buttons: dict[str, set[str]] = defaultdict(set)
    for account, mention in links:
        if mention.place == "comment":
            continue
        platform, handle = account.partition("/")[0], squeezed(account.rpartition("/")[2])
        if "me" in mention.rel.split() or handle in names:
            own.add(account)
        elif is_front_path(mention.path) and (mention.standing != Standing.CONTENT or 0 in mention.pages):
            words = mention.anchor.lower().replace(platform.partition(".")[0], "").replace("twitter", "")
            if _BUTTON.fullmatch(words) or (len(handle) > 3 and any(handle in name for name in names)):
                buttons[platform].add(account)
    return sorted(own.union(*(found for found in buttons.values() if len(found) <= _MOST_BUTTONS)))
