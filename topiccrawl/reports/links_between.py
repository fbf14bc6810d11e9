"""The pages and sentences behind a link between two sites. It reads one tally and a few pages, so a click is quick."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import chain, islice, zip_longest
from typing import NamedTuple

from topiccrawl.reports.link_sentences import LinkSentences
from topiccrawl.sites.counting import AllVisits
from topiccrawl.sites.tally import Outlink, Tally, link_strength, stored_tally
from topiccrawl.storage import Page, Site, StoredStudy
from topiccrawl.storage.stored_study import index_of, others_index
from topiccrawl.urls.links import Place
from topiccrawl.urls.redirectors import is_short_link

#: Pages repeat their sentences, so this many are read for each passage that is asked for.
_PAGES_A_PASSAGE = 4


class LinkPassage(NamedTuple):
    #: The URL and title of the linking page.
    page: str
    title: str
    #: Where the link leads.
    url: str
    anchor: str
    #: The sentence around it. It is the anchor where the link stands alone, and empty where it is not known.
    context: str
    place: str
    rel: str
    #: How many of the pages that were looked at have this same link and sentence.
    pages: int = 1

    @property
    def is_sentence(self) -> bool:
        """Whether the context says more than the anchor."""
        return len(self.context) > len(self.anchor)


class LinksBetween(NamedTuple):
    source: str
    target: str
    #: The link strength, and how many pages link. They differ where a link is part of the site's template.
    weight: int
    pages: int
    #: How many of the source's pages were read. With none, its links are unknown.
    pages_read: int
    #: Sentences in the content come first.
    passages: list[LinkPassage]


def links_between(study: StoredStudy, source: str, target: str, limit: int | None = 10) -> LinksBetween:
    """What `source` says where it links to `target`. Both are names as `study.links()` has them.

    `source` may be a candidate too. Its links are in no tally, so they are counted here, which takes longer.
    """
    view = study.shown
    if (site := view.get_sites([source]).get(source)) is None:
        return LinksBetween(source, target, 0, 0, 0, [])
    if site.is_member:
        tally = stored_tally(view, source) or AllVisits(view, view.site_index()).tally(site)
        # Only the sites that it links to can own one of its links, so no others are read.
        sites = list(view.get_sites([link.target for link in view.links(source=source)]).values())
    else:
        tally, sites = AllVisits(view, index_of([site])).tally(site), view.members()
    links = list(_outlinks_to(target, tally, sites))
    by_page = _by_page(tally, links)
    keys = list(islice(by_page, limit and limit * _PAGES_A_PASSAGE))
    pages = view.get_pages(keys, text=True, links=True)
    alike: dict[tuple[str, ...], list[LinkPassage]] = defaultdict(list)
    for key in filter(pages.__contains__, keys):
        for passage in _passages(pages[key], by_page[key]):
            alike[passage.url, passage.anchor, passage.context].append(passage)
    passages = [same[0]._replace(pages=len(same)) for same in alike.values()]
    passages.sort(key=lambda passage: (passage.place != Place.CONTENT, not passage.is_sentence))
    weight = link_strength(links, tally.keys, tally.size, tally.counting) if links else 0
    read = 0 if tally.state == "script-only" and not links else tally.pages
    return LinksBetween(source, target, weight, len(by_page), read, passages[:limit])


def links_to(study: StoredStudy, target: str, sources: int = 3, limit: int = 2) -> list[LinksBetween]:
    """The same for each of the members that link to `target` most strongly."""
    links = sorted(study.links(target=target), key=lambda link: -link.weight)
    return [links_between(study, link.source, target, limit) for link in links[:sources]]


def _outlinks_to(target: str, tally: Tally, sites: list[Site]) -> Iterator[Outlink]:
    """A link within `target` may belong to another of `sites`, such as a person's folder on its host."""
    within = index_of(site for site in sites if site.site == target)
    members, others = index_of(site for site in sites if site.is_member), others_index(sites)
    for host in tally.targets:
        for link in tally.outlinks(host) if host == target or within.may_hold(host) else ():
            if (members.owner(link.url, host) or others.owner(link.url, host) or host) == target:
                yield link


def _by_page(tally: Tally, links: list[Outlink]) -> dict[str, list[Outlink]]:
    """The linking pages by key. The links take turns, so that the many pages of a footer's crowd out no other."""
    links = sorted(links, key=lambda link: (link.place != Place.CONTENT, len(link.sources), link.url))
    turns = zip_longest(*([(source, link) for source in link.sources] for link in links))
    by_page = defaultdict(list)
    for source, link in filter(None, chain.from_iterable(turns)):
        by_page[tally.keys[source]].append(link)
    return by_page


def _passages(page: Page, outlinks: list[Outlink]) -> Iterator[LinkPassage]:
    sentences = LinkSentences(page)
    numbers = {link.url: number for number, link in enumerate(page.links)}
    # The tally has a short link's destination, and the page has the short link.
    short = {link.anchor: number for number, link in enumerate(page.links) if is_short_link(link.url)}
    for outlink in outlinks:
        number = numbers.get(outlink.url, short.get(outlink.anchor))
        link, context = (outlink, "") if number is None else (page.links[number], sentences.around(number))
        yield LinkPassage(page.url, page.title, outlink.url, link.anchor, context, link.place, link.rel)
