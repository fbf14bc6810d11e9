"""Bringing a crawl's sites and links in line with a decision, by changing only the rows that it touches."""

from collections.abc import Callable, Iterable, Mapping

from topiccrawl.sites.counting import AllVisits
from topiccrawl.sites.tally import site_links, store_tally, stored_keys, stored_tally
from topiccrawl.storage import Page, Site, Skip, StoredStudy
from topiccrawl.storage.crawls import MEMBERS
from topiccrawl.storage.stored_study import index_of
from topiccrawl.urls.sites import own_domain, site_host

_FEW_DOMAINS = 20


def recount(
    view: StoredStudy, before: Mapping[str, Site], after: dict[str, Site], others: list[Site]
) -> None:
    """Write the sites `after`, their own links, and the links of the members whose targets they rename.

    `others` has the crawl's other members.
    """
    sites = {site.site: site for site in others} | after
    members = {name: site for name, site in sites.items() if site.is_member}
    index = index_of(members.values())
    reshaped = _reshaped(before, after, members)
    before = {name: members[name] for name in reshaped - after.keys()} | dict(before)
    after = {name: members[name] for name in reshaped} | after
    renaming = [site for site in view.sites(renames=1) if site.site not in before]
    changed = _renamed([*before.values(), *after.values()], after, [*renaming, *after.values()])
    domains = _domains_around(changed, [*renaming, *after.values()])
    hosts = {site_host(name) for site in changed for name in site.names}
    around = [link for domain in domains for link in view.links(domain=domain)]
    related = {target for target in {link.target for link in around} if _is_related(site_host(target), hosts)}
    sources = {link.source for link in around if link.target in related} - {*before, *after}

    tallies = []
    all_visits = AllVisits(view, index)
    counts = _in_walks(view, [*before.values(), *after.values()])
    for name in (sources | after.keys()) & members.keys():
        site = members[name]
        if is_reshaped := name in reshaped:
            store_tally(view, tally := all_visits.tally(site, counts))
        else:
            tally = stored_tally(view, name) or all_visits.tally(site)
        if name in sources:
            tally.targets = {one: tally.targets[one] for one in _within(tally.targets, domains)}
        elif not site.crawl_state or (is_reshaped and site.pages != tally.pages):
            # A site that was read to its end has nothing left to read when it only loses pages.
            stays_read = site.crawl_state in ("complete", "partial") and 0 < tally.pages < site.pages
            tally.describe(site, site.crawl_state if stays_read else "")
        tallies.append(tally)
    links = site_links(tallies, [*({site.site: site for site in renaming} | sites | after).values()])
    old_links = [link for link in around if link.source in sources]
    old_links += (link for name in before for link in view.links(source=name))
    view.change_web(list(after.values()), before.keys() - after.keys(), links, old_links, is_decision=True)


def _in_walks(view: StoredStudy, sites: list[Site]) -> Callable[[Page], bool]:
    """Which visits count once the `sites` are reshaped. A decision moves the pages of walks, and adds none to them.

    A new member has no walk until the next crawl, so all its stored pages count. The same holds for an excluded
    part that returns to its member.
    """
    if view.crawl != MEMBERS:
        return lambda _: True
    walks = {site.site: stored_keys(view, site.site) for site in sites if site.pages}
    walked = {key for keys in walks.values() for key in keys or ()}
    names = {name for site in sites if site.is_member for name in site.names}
    new = index_of(
        Site(
            site.site, "", subhosts=site.subhosts, aliases=[one for one in site.aliases if not walks.get(one)]
        )
        for site in sites
        if site.site in names and walks.get(site.site) is None
    )
    for name in {name for site in sites for name in site.without}:
        new.add(name, subhosts="/" not in name)
    return lambda visit: (
        visit.skip not in ("", Skip.REDIRECT) or visit.key in walked or bool(new.owner(visit.url, visit.site))
    )


def _renamed(sites: list[Site], after: Mapping[str, Site], renaming: list[Site]) -> list[Site]:
    """The sites whose links may now count under another name. A plain host keeps its links, in or out."""
    hosts = {site_host(site.site) for site in sites}
    renaming = [one for one in renaming if one.aliases or "/" in one.site]
    inside = [one for one in renaming if any(site_host(name) in hosts for name in one.names)]
    holding = {site_host(name) for one in inside for name in one.names}
    return inside + [
        one
        for one in sites
        if one.subhosts or one.aliases or "/" in one.site or one.site not in after or one.site in holding
    ]


def _domains_around(changed: list[Site], renaming: list[Site]) -> set[str]:
    """The domains of the `changed` sites, and those that other names of one site tie to them."""

    def domains_of(site: Site) -> set[str]:
        return {own_domain(site_host(name)) for name in site.names}

    domains = set().union(*map(domains_of, changed))
    tied = [domains_of(site) for site in renaming if site.aliases] if domains else []
    while more := [some for some in tied if some & domains and some - domains]:
        domains = domains.union(*more)
    return domains


def _within(sites: Iterable[str], domains: set[str]) -> list[str]:
    """The sites under the `domains`. A substring test comes first, as looking up a suffix is slow."""
    some = sites if len(domains) > _FEW_DOMAINS else (one for name in domains for one in sites if name in one)
    return [site for site in some if own_domain(site_host(site)) in domains]


def _is_related(host: str, others: set[str]) -> bool:
    return any(host.endswith(other) or other.endswith(host) for other in others)


def _reshaped(before: Mapping[str, Site], after: Mapping[str, Site], members: Mapping[str, Site]) -> set[str]:
    """The members whose pages may not be those in their tallies: new ones, merged ones, and those around them."""

    def shape(site: Site | None) -> object:
        return (site.subhosts, site.aliases, site.without) if site and site.is_member else None

    moving = {name for name in {*before, *after} if shape(before.get(name)) != shape(after.get(name))}
    around = index_of(site for name, site in members.items() if name not in moving)
    sites = [site for some in (before, after) for name, site in some.items() if name in moving]
    fronts = (f"http://{name}/" for site in sites for name in site.names)
    return {*moving, *(around.owner(url) or "" for url in fronts)} & members.keys()
