"""All that is known of one site under `admit=evidence`, as plain data."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cache, cached_property, lru_cache
from operator import countOf

import msgspec

from topiccrawl.rules.anchors import Wording, is_front_path, shares_a_word, wording_of
from topiccrawl.rules.kinds import Kind, KindGuess, KindJudge, kind_named, phrase_counts
from topiccrawl.rules.likeness import count_terms
from topiccrawl.text.chinese import HAN
from topiccrawl.urls.links import Place

_SNIPPET_LENGTH = 240
_PHRASES_READ = 4000
_CREDIT = re.compile(
    r"\b(?:themes?|templates?|powered by|design(?:ed)? by|(?:built|made) with|hosted (?:by|on)|web ?design)\b"
    r"|技术支持|模板|建站",
    re.IGNORECASE,
)
_HAN = re.compile(f"[{HAN}]")


class Standing(IntEnum):
    """How far a link's place and `rel` make it the site's own word, from not at all to fully."""

    #: In a comment, paid for, or a credit for the site's design.
    NONE = 0
    FOOTER = 1
    NOFOLLOW = 2
    MENU = 3
    CONTENT = 4


_TEMPLATE_STANDINGS = (Standing.MENU, Standing.FOOTER)


@lru_cache(maxsize=10_000)
def standing_of(place: str, rel: str, anchor: str) -> Standing:
    words = rel.split()
    if place == Place.COMMENT or "ugc" in words or "sponsored" in words:
        return Standing.NONE
    if place in (Place.MENU, Place.FOOTER) and ("designer" in words or _CREDIT.search(anchor)):
        return Standing.NONE
    if place == Place.FOOTER:
        return Standing.NONE if "nofollow" in words else Standing.FOOTER
    if "nofollow" in words:
        return Standing.NOFOLLOW
    return Standing.MENU if place == Place.MENU else Standing.CONTENT


class Mention(msgspec.Struct, gc=False):
    """One member's links to one URL of a site. A Struct, because a plan makes one for every such URL."""

    member: str
    #: What follows the site's name in the URL's key.
    path: str
    anchor: str
    place: str
    rel: str
    #: The pages that link, by their numbers in the member's tally. Its front page is 0.
    pages: Collection[int]
    #: It follows from the place, the `rel` and the anchor.
    standing: Standing = Standing.NONE

    def __post_init__(self) -> None:
        self.standing = standing_of(self.place, self.rel, self.anchor)


def pages_by_member(mentions: Iterable[Mention]) -> dict[str, int]:
    pages: dict[str, set[int]] = defaultdict(set)
    for mention in mentions:
        pages[mention.member].update(mention.pages)
    return {member: len(pages[member]) for member in sorted(pages)}


class Portrait(msgspec.Struct, array_like=True):
    """What a site's first pages say of it."""

    title: str
    snippet: str
    language: str
    terms: dict[str, int]
    #: How many typical phrases of each kind of site its front page has.
    phrases: dict[str, int]
    #: The pages of other sites that it links to in its own word.
    links: list[str]


def portray(
    title: str, texts: Sequence[str], whole_front: str, language: str, links: Iterable[str]
) -> Portrait:
    """`texts` are the main texts of a site's first pages. Its menus tell its kind, so `whole_front` has them too."""
    lines = [line for text in texts for line in text[:_PHRASES_READ].splitlines()]
    snippet = next((line for line in lines if len(line.encode()) > 80), " ".join(lines[:8]))
    sample = "".join(lines[:40])
    if 5 * len(_HAN.findall(sample)) > len(sample):
        language = "zh"
    phrases = phrase_counts(f"{whole_front[:_PHRASES_READ]}\n{whole_front[-_PHRASES_READ // 8 :]}")
    terms = count_terms([title, *texts])
    return Portrait(title, snippet[:_SNIPPET_LENGTH], language[:2], terms, phrases, sorted(set(links)))


@dataclass
class Dossier:
    site: str
    #: The members' links to it.
    mentions: list[Mention] = field(default_factory=list)
    #: For each member that it links to, how many of its pages do.
    links_to: dict[str, int] = field(default_factory=dict)
    #: The other sites that its first pages link to.
    neighbours: Collection[str] = ()
    #: None where it was not read, and then `unread` says why.
    portrait: Portrait | None = None
    unread: str = ""
    #: The look at it has yet to be taken.
    is_pending: bool = False
    #: A back step has brought it up, for its links to members.
    is_linker: bool = False

    @cached_property
    def meant(self) -> list[Mention]:
        """The mentions that are the members' own word."""
        return [mention for mention in self.mentions if mention.standing]

    @cached_property
    def meant_pages(self) -> dict[str, int]:
        """For each member, how many of its pages have a meant link."""
        return pages_by_member(self.meant)

    @cached_property
    def in_templates(self) -> Collection[str]:
        """The members that link to it from a menu or a footer."""
        return {one.member for one in self.meant if one.standing in _TEMPLATE_STANDINGS} or ()

    @cached_property
    def wordings(self) -> list[tuple[Wording, Mention]]:
        """How each meant link presents the site, the strongest first."""
        wording = cache(lambda anchor, path: wording_of(anchor, path, self.site, is_name=_is_name(anchor)))
        found = [(wording(one.anchor, one.path), one) for one in self.meant]
        return sorted(found, key=lambda pair: (-pair[0], -len(pair[1].pages), pair[1].member, pair[1].path))

    @cached_property
    def _names(self) -> list[str]:
        # The anchor of an inner page says what the whole site is only if the site's address agrees.
        return [
            mention.anchor
            for wording, mention in self.wordings
            if (mention.anchor and is_front_path(mention.path))
            or (wording == Wording.AS_A_SITE and shares_a_word(mention.anchor, self.site))
        ]

    @cached_property
    def _houses_people(self) -> bool:
        inner = (kind_named(one.anchor) for one in self.meant if not is_front_path(one.path))
        return 2 * countOf(inner, Kind.PERSON) >= len(self.meant) > 0

    def guess_kind(self, judge: KindJudge) -> KindGuess:
        title, phrases = (self.portrait.title, self.portrait.phrases) if self.portrait else ("", None)
        return judge.guess(self.site, self._names, title, phrases, self._houses_people)

    def anchors(self, count: int = 3) -> list[str]:
        """Its most telling anchors, each once."""
        ranked = [mention for _, mention in self.wordings] or self.mentions
        return list(dict.fromkeys(mention.anchor for mention in ranked if mention.anchor))[:count]


def _is_name(anchor: str) -> bool:
    return kind_named(anchor) not in (None, Kind.SERVICE, Kind.PROJECT, Kind.EVENT)
