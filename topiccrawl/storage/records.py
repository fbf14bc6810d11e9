"""What a study holds, as plain data."""

from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any, NamedTuple

import msgspec

from topiccrawl.urls.links import Link


def timestamp() -> str:
    """The time now, as a study writes it: ISO 8601 in UTC, which sorts as text."""
    return datetime.now(UTC).isoformat(timespec="seconds")


#: Marks the fields that each crawl keeps for itself. All other fields belong to the capture, which crawls share.
OF_CRAWL = {"of_crawl": True}


@dataclass(slots=True)
class Page:
    """What became of one URL: a stored page, or with `skip` set, the reason why there is none.

    A new field needs only its line here, with a default, and values that JSON gives back unchanged.
    """

    key: str
    url: str
    #: `site_of(url)`, before any roll-up.
    site: str
    status: int = 0
    skip: str = ""
    title: str = ""
    #: The crawl that asked for it, in which of the study's waves, and how many clicks from an entry page.
    crawl: str = ""
    wave: int = 0
    depth: int = 0
    fetched_at: str = ""
    #: When the page was first stored or last seen to differ.
    changed_at: str = ""
    #: A topic's verdict.
    relevance: float | None = None
    relevant: bool | None = None
    #: The main text. `full_text` has the menus and footers too.
    text: str = ""
    # Scrapy's feeds use the serializer.
    links: list[Link] = field(default_factory=list, metadata={"serializer": msgspec.to_builtins})
    #: JSON values that users' own spiders and pipelines keep with the page.
    notes: dict[str, Any] = field(default_factory=dict)
    full_text: str = ""

    #: More about the skip, in words.
    detail: str = ""
    #: html, or the kind of document.
    type: str = "html"
    #: The title without the site's name.
    own_title: str = ""
    #: These five are empty where the page does not say. `published` and `modified` are ISO dates.
    published: str = ""
    modified: str = ""
    author: str = ""
    language: str = ""
    canonical: str = ""
    #: The URLs of the same page in other languages.
    translations: list[str] = field(default_factory=list)
    #: What the page asks of crawlers: nofollow, noindex or noarchive.
    robots: list[str] = field(default_factory=list)
    #: The types of the things that its JSON-LD describes.
    schema_types: list[str] = field(default_factory=list)
    #: Where the page sends a browser on at once.
    refresh: str = ""
    #: A browser has drawn the page, or has tried to.
    rendered: bool = False
    #: The page needs its scripts, and they could not draw it. `detail` says why.
    scripted: bool = False
    #: A checksum of the user's selectors that it was read with, or 0.
    selected: int = 0
    #: The seconds between two requests that its host's robots.txt asked for.
    crawl_delay: float = 0
    #: The addresses of its `mailto:` links.
    mailto: list[str] = field(default_factory=list)
    #: What its markup says of the person whose page it is.
    person: dict[str, Any] = field(default_factory=dict)
    #: The request headers that make the next request for it conditional.
    validators: dict[str, str] = field(default_factory=dict)
    #: A classifier's class for it, and how sure the classifier is.
    predicted: str | None = None
    probability: float | None = None
    #: The profile of the person whose homepage it is, and the signs that it is a homepage.
    profile: dict[str, Any] | None = None
    homepage_signs: list[str] = field(default_factory=list)
    #: Pairs of a line's number in `text` and its heading level; and for each link, the line that holds it.
    headings: list[list[int]] = field(default_factory=list)
    link_blocks: list[int] | None = None
    #: The lists, tables, code and links of `text`, as `pages/structure.py` writes them. It is read with the text.
    structure: str = ""
    #: The page was stored before the main text was told from the rest, and keeps the one text that it has.
    is_format_1: bool = False

    #: Why the crawl chose it, as lines for `why`.
    why: list[str] = field(default_factory=list, metadata=OF_CRAWL)
    #: What the crawl wanted it as, such as a homepage or a revisit.
    role: str = field(default="", metadata=OF_CRAWL)
    #: It is a redirect that came before any host had answered, so it may be the network's and not the site's.
    doubted: bool = field(default=False, metadata=OF_CRAWL)
    #: The keys of the redirects that led to it.
    via: list[str] = field(default_factory=list, metadata=OF_CRAWL)
    #: How many visits its topic had learned from before it.
    turn: int = field(default=0, metadata=OF_CRAWL)
    #: When and in which wave monitoring last asked for it, and its interval as a multiple of the crawl's.
    checked_at: float = field(default=0, metadata=OF_CRAWL)
    checked_wave: int = field(default=0, metadata=OF_CRAWL)
    pace: float = field(default=1, metadata=OF_CRAWL)


@dataclass(slots=True)
class Site:
    """A seed or a candidate, with its verdict."""

    site: str
    #: seed, included or rejected
    status: str
    step: str = ""
    layer: int | None = None
    reason: str = ""
    pages: int = 0
    #: complete, capped, partial, pending, dead, blocked, parked, bad-certificate, script-only, moved,
    #: not-archived or archive-down. It is empty for a rejected site.
    crawl_state: str = ""
    #: The front page, at the address under which the site was seen.
    url: str = ""
    title: str = ""
    #: Hosts below the site are part of it.
    subhosts: bool = False
    #: Its other names: those that it had before it moved, and those of the sites that were merged into it.
    aliases: list[str] = field(default_factory=list)
    #: The folders and hosts inside it that the user has excluded.
    without: list[str] = field(default_factory=list)
    #: Under `admit=evidence`: the probability that it belongs, what kind of site it says it is, how like the
    #: examples it reads (0 to 1), and its own accounts.
    probability: float | None = None
    kind: str = ""
    topic_score: float | None = None
    accounts: list[str] = field(default_factory=list)
    #: The user has decided on it, so no rule's verdict counts.
    decided: bool = False
    #: JSON values behind the verdict: `checks` as [rule, passed, detail], and `sources` with strengths.
    evidence: dict[str, Any] = field(default_factory=dict)
    #: How many of its pages need a browser and have not met one.
    undrawn: int = 0

    @property
    def is_member(self) -> bool:
        return self.status != "rejected"

    @property
    def names(self) -> tuple[str, ...]:
        """Its present name, and then its other ones."""
        return self.site, *self.aliases


class SiteLink(NamedTuple):
    source: str
    target: str
    weight: int
