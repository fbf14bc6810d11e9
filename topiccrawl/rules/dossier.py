"""All that is known of one site under `admit=evidence`, as plain data."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import msgspec

#: How many pages describe a site, however deeply it is crawled. They are all that is read of a candidate.
FIRST_PAGES = 3


class Mention(msgspec.Struct, gc=False):
    """One member's links to a site. A Struct, because a crawl makes one for every such pair."""

    member: str
    #: How many of the member's pages link.
    pages: int
    #: What the links count for, from 0 to 1. None for links that the member does not endorse, as in comments.
    vote: float | None
    #: The place and the words of the link that counts most, and how many sites its page links to.
    place: str
    anchor: str
    listed: int
    #: Whether a link leads to the site's front page.
    is_front: bool
    #: The site's front page as the member spells it, and its most linked URL.
    front: str
    url: str
    #: The site's other names that the links use.
    aliases: tuple[str, ...] = ()


@dataclass
class Portrait:
    """What a site's first pages say of it."""

    title: str
    snippet: str
    language: str
    #: How often it uses each word, less stop words, code and repeated lines.
    terms: dict[str, int]
    #: The pages of other sites that it links to, apart from links that give no vote.
    links: list[str]
    #: The kind of site that its front page's metadata states, if any.
    kind: str = ""
    #: Whether it is only a list of links.
    is_list: bool = False


@dataclass
class Dossier:
    site: str
    mentions: list[Mention] = field(default_factory=list)
    #: In the back steps: for each member that it links to, how many of its pages do.
    links_to: dict[str, int] = field(default_factory=dict)
    #: None if the site was not read, and then `unread` says why.
    portrait: Portrait | None = None
    unread: str = ""
    #: The judge's probability that it belongs, before users' signs.
    probability: float = 0
    #: If its words could not be used, the reason. It is then judged by its links.
    silence: str = ""

    def by_vote(self) -> list[Mention]:
        """Its mentions, the strongest first."""
        return sorted(self.mentions, key=lambda one: (-(one.vote or 0), one.member))

    def anchors(self, count: int = 3) -> list[str]:
        """Its most telling anchors, each once."""
        ranked = sorted(self.by_vote(), key=lambda one: not one.is_front)
        return list(dict.fromkeys(mention.anchor for mention in ranked if mention.anchor))[:count]


@dataclass
class Yardstick:
    """What the candidates are compared with."""

    #: The seeds and the sites that the user has included.
    examples: Sequence[Dossier]
    #: The words of `topic=`.
    topic: str = ""
