"""The links among the sites of listed institutions, each institution's domain taken as one."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

import networkx as nx

from topiccrawl.study import Site, open_study
from topiccrawl.urls.scope import SiteIndex
from topiccrawl.urls.sites import own_domain, site_host

from .roster import Entry

READ_STATES = ("complete", "capped")
_NOT_CRAWLED = "not crawled"


def owner_index(entries: Sequence[Entry], members: Iterable[Site] = ()) -> SiteIndex:
    """Whose each site is. A listed site stands for its whole domain, unless another is listed there too."""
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
    study_location: str, entries: Sequence[Entry], nodes: Mapping[str, dict[str, object]]
) -> nx.Graph:
    """The link strengths between `nodes`, both directions summed. Each node gets its `crawl_state`."""
    weights: Counter[tuple[str, str]] = Counter()
    states = defaultdict(set)
    with open_study(study_location) as study:
        members = study.members()
        owner = owner_index(entries, members).host_owner
        for site in members:
            states[owner(site.site)].add(site.crawl_state or _NOT_CRAWLED)
        for link in study.links():
            source, target = owner(link.source), owner(link.target)
            if source and target and source != target and source in nodes and target in nodes:
                weights[min(source, target), max(source, target)] += link.weight
    graph = nx.Graph()
    for name, attributes in nodes.items():
        own = states.get(name, {_NOT_CRAWLED})
        graph.add_node(
            name, **attributes, crawl_state=next((s for s in READ_STATES[::-1] if s in own), min(own))
        )
    graph.add_weighted_edges_from((*pair, weight) for pair, weight in sorted(weights.items()))
    return graph
