"""The links among the sites of listed institutions, each institution's domain taken as one."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

import networkx as nx

from topiccrawl.sites.counting import AllVisits
from topiccrawl.storage import Site, open_stored
from topiccrawl.urls.scope import SiteIndex
from topiccrawl.urls.sites import own_domain, site_host

from .roster import ListEntry

READ_STATES = ("complete", "capped", "partial")


def owner_index(entries: Sequence[ListEntry], members: Iterable[Site] = ()) -> SiteIndex:
    """Which institution owns each site. A listed site stands for its whole domain, if no other is listed on it."""
    by_site, by_domain = defaultdict(set), defaultdict(set)
    for entry in entries:
        for site in entry.sites:
            by_site[site].add(entry.name)
            if "/" not in site:  # An account does not own its platform.
                by_domain[own_domain(site_host(site))].add(entry.name)
    index = SiteIndex()
    for site, names in (by_domain | by_site).items():
        if len(names) == 1:
            index.add(site, subhosts="/" not in site, member=min(names))
    for member in members:
        owners = filter(None, map(index.host_owner, member.aliases))
        if not index.host_owner(member.site) and (owner := next(owners, None)):
            index.add(member.site, subhosts=member.subhosts, member=owner)  # The listed site has moved.
    return index


def link_network(
    location: str, entries: Sequence[ListEntry], nodes: Mapping[str, dict[str, object]]
) -> nx.Graph:
    """The link strengths between `nodes`, both directions summed. Each node gets its `crawl_state`.

    Strengths are counted anew from the pages: a page that links to two hosts of a domain counts once.
    """
    graph = nx.Graph()
    graph.add_nodes_from(nodes.items())
    with open_stored(location) as study:
        members = study.members()
        index = owner_index(entries, members)
        sites_of = defaultdict(list)
        for site in members:
            sites_of[index.host_owner(site.site)].append(site)
        all_visits = AllVisits(study, index)
        for name in nodes:
            tally = all_visits.tally(Site(name, "seed"))
            graph.nodes[name]["crawl_state"] = _crawl_state(sites_of[name], has_pages=bool(tally.pages))
            for target, strength in tally.strengths(index).items():
                if target in nodes:
                    back = graph.get_edge_data(name, target, {"weight": 0})["weight"]
                    graph.add_edge(name, target, weight=back + strength)
    for entry in entries:
        if entry.name in nodes and entry.name not in map(index.host_owner, entry.sites):
            graph.nodes[entry.name]["crawl_state"] = (
                "listed with another's site" if entry.sites else "no site"
            )
    return graph


def _crawl_state(sites: list[Site], has_pages: bool) -> str:
    """The state of the crawl of a whole domain. Where only some of its hosts were crawled, it is partial."""
    states = {site.crawl_state for site in sites if site.subhosts} - {""}
    if has_pages:
        return states.pop() if len(states) == 1 else "partial"
    return min({site.crawl_state for site in sites} - {""}, default="not crawled")
