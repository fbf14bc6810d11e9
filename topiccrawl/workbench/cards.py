"""What a person needs to see of a site in order to judge it without opening it."""

from collections import Counter
from dataclasses import dataclass
from functools import cache, partial
from heapq import nsmallest

from topiccrawl.rules.evidence import EVIDENCE
from topiccrawl.sites.tally import stored_tally
from topiccrawl.storage import Site, SiteLink, StoredStudy
from topiccrawl.storage.stored_study import index_of
from topiccrawl.urls.addresses import page_key
from topiccrawl.urls.sites import site_of
from topiccrawl.workbench.overview import Overview

_LINKERS_SHOWN = 3
_ANCHORS_SHOWN = 3
_ANCHOR_CHARACTERS = 70


@dataclass
class Card:
    site: Site
    standing: str
    title: str
    snippet: str
    linked_from: int
    #: The members that link to it most strongly, each with the words of its links.
    linkers: list[tuple[str, list[str]]]


class Cards:
    """Makes the cards of one screen, and reads each linking member's tally only once for them all."""

    def __init__(self, study: StoredStudy, overview: Overview) -> None:
        self._study = study
        self._overview = overview
        self._tally = cache(partial(stored_tally, study))

    def card(self, site: Site, characters: int = 320) -> Card:
        keys = [page_key(site.url)] if site.url else []
        if site.pages and (tally := self._tally(site.site)):
            keys += nsmallest(3, tally.keys, key=lambda key: (not key.startswith(site.site), len(key)))
        found = self._study.get_pages(keys, text=True)
        page = next((found[key] for key in keys if key in found and found[key].text), None)
        links = strongest(list(self._study.links(target=site.site)))
        title = site.title or (page.title if page else "")
        text = page.text if page else site.evidence.get("snippet", "")
        return Card(
            site,
            self._overview.standing(site),
            title,
            snippet(text.removeprefix(f"{title}\n"), characters),
            len(links),
            [(link.source, self.anchors(link)) for link in links[:_LINKERS_SHOWN]],
        )

    def anchors(self, link: SiteLink) -> list[str]:
        """The commonest words with which one site links to another."""
        if not (tally := self._tally(link.source)):
            return []
        target = self._overview.sites.get(link.target) or Site(link.target, "rejected")
        index = index_of([target])
        hosts = {site_of(f"http://{name}/") for name in target.names}
        outlinks = [
            one for host in sorted(hosts) for one in tally.outlinks(host) if index.owner(one.url, host)
        ]
        counts: Counter[str] = Counter()
        # Looking through all of a member's links is slower, and only links to subhosts need it.
        for outlink in outlinks or tally.links_to(index).get(target.site, []):
            counts[snippet(outlink.anchor, _ANCHOR_CHARACTERS)] += len(outlink.sources)
        del counts[""]
        return [anchor for anchor, _ in counts.most_common(_ANCHORS_SHOWN)]


def headline(site: Site) -> str:
    """The site's reason. Where its grounds are shown too, the rule's name and the links are left out of it."""
    if not site.evidence.get("grounds"):
        return site.reason
    # A site that another rule keeps out has its probability too.
    passed = (
        detail for rule, passes, detail, *_ in site.evidence.get("checks", ()) if rule == EVIDENCE and passes
    )
    reasons = dict.fromkeys([site.reason.removeprefix(f"{EVIDENCE}: "), *passed])
    return "; ".join(reason.partition("; linked ")[0] for reason in reasons)


def strongest(links: list[SiteLink]) -> list[SiteLink]:
    return sorted(links, key=lambda link: -link.weight)


def snippet(text: str, characters: int) -> str:
    """The start of `text`, on one line."""
    line = " ".join(text[: 2 * characters].split())
    return line if len(line) <= characters else f"{line[:characters].rstrip()}…"
