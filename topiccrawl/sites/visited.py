"""The sites and links of a crawl that goes page by page, as a topic or a sample does."""

from collections import defaultdict
from zlib import crc32

from topiccrawl.sites.counting import AllVisits
from topiccrawl.sites.decisions import Decisions, crawl_step, sites_revision, visited_reason
from topiccrawl.sites.moves import seed_sites
from topiccrawl.sites.tally import hosts_by_member, site_links, store_tally, stored_tally
from topiccrawl.storage import Site, StoredStudy
from topiccrawl.storage.stored_study import index_of
from topiccrawl.urls.rollup import takes_subhosts
from topiccrawl.urls.sites import front_page


def count_visited_sites(study: StoredStudy, finished: bool = True) -> None:
    """Store the crawl's sites and links. Its members are its seeds and the sites with a page that is on topic."""
    sites = {
        name: seed.site
        for name, seed in seed_sites(study, lambda n: takes_subhosts(n, academic=False)).items()
    }
    seeds = index_of(sites.values())
    step, reason = crawl_step(study), visited_reason(study, "included")
    checksums: dict[str, int] = defaultdict(int)
    for page in study.visits():
        facts = f"{page.key} {page.skip} {page.relevant} {page.wave} {page.fetched_at} {page.changed_at}"
        checksums[page.site] = crc32(facts.encode(errors="replace"), checksums[page.site])
        is_on_topic = not page.skip and page.relevant is not False
        if is_on_topic and page.site not in sites and not seeds.owner(page.url, page.site):
            sites[page.site] = Site(page.site, "included", step, 1, reason, url=front_page(page.url))
    scopes = sorted(
        (site.site, site.subhosts, site.aliases) for site in sites.values() if site.step == "seed"
    )
    decided = None
    while decided != (decided := sites_revision(study)):
        _store(study, dict(sites), finished, checksums, f"{decided} {scopes}")


def _store(
    study: StoredStudy, sites: dict[str, Site], finished: bool, checksums: dict[str, int], scopes: str
) -> None:
    """A member's tally is counted again only if its hosts' `checksums`, or the `scopes` of all sites, have changed."""
    Decisions(study).apply(sites)
    members = [site for site in sites.values() if site.is_member]
    index = index_of(members)
    all_visits = AllVisits(study, index)
    tallies = []
    hosts, common = hosts_by_member(checksums, index), crc32(scopes.encode(errors="replace"))
    earlier, counted = study.own("state").get("tallied", {}), {}
    for site in members:
        counted[site.site] = [common, *(checksums[host] for host in hosts.get(site.site, ()))]
        tally = stored_tally(study, site.site) if earlier.get(site.site) == counted[site.site] else None
        if tally is None:
            store_tally(study, tally := all_visits.tally(site))
        is_open = tally.state in ("capped", "pending")
        tally.describe(site, ("capped" if finished else "pending") if is_open else "")
        tallies.append(tally)
    study.replace_web(sites.values(), site_links(tallies, sites.values()))
    study.own("state").put({"tallied": counted})
