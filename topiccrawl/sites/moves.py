"""The study's seeds as member sites, with the moves that their front pages have shown."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from topiccrawl.sites.redirects import Trail, leads_back, next_url, trail_of
from topiccrawl.sites.registry import stored_seeds
from topiccrawl.sites.seed import Seed, parse_seed
from topiccrawl.storage import Page, Site, Skip, StoredStudy
from topiccrawl.storage.stored_study import index_of
from topiccrawl.urls.sites import host_parts, site_host, site_of

_PERMANENT = (301, 308)


@dataclass
class SeedSite:
    site: Site
    #: The seeds that name it, each as it is after any move. Its crawl starts from their pages.
    seeds: list[Seed]
    #: The pages that showed the moves. A doubted one is asked for again by the next run.
    moves: list[Page]
    #: The sign-in page that it seemed to have moved to, along with unrelated seeds.
    portal: str = ""


def seed_sites(study: StoredStudy, takes_subhosts: Callable[[str], bool]) -> dict[str, SeedSite]:
    """The crawl's seeds as sites."""
    found: dict[str, SeedSite] = {}
    for given in stored_seeds(study):
        moves: list[Page] = []
        history = _history(given, front_trail(study, given), takes_subhosts, moves)
        seed = history[-1]
        one = found.setdefault(seed.site, SeedSite(_site(seed, takes_subhosts), [], []))
        one.seeds.append(seed)
        one.moves += moves
        site = one.site
        site.subhosts |= seed.whole_domain
        site.aliases = sorted({*site.aliases, *(old.site for old in history)} - {seed.site})
        if site.aliases:
            site.reason = f"a seed, moved from {', '.join(site.aliases)}"
    for name, one in list(found.items()):
        if _is_portal(study, name, one.moves):
            del found[name]
            for given in (seed for seed in stored_seeds(study) if seed.site in one.site.aliases):
                own = [move for move in one.moves if move.site == given.site]
                found[given.site] = SeedSite(_site(given, takes_subhosts), [given], own, portal=name)
    return found


def _is_portal(study: StoredStudy, target: str, moves: list[Page]) -> bool:
    """Whether unrelated seeds have temporary redirects to `target`, while no other site has answered."""
    doubted = {move.site for move in moves if move.doubted and move.status not in _PERMANENT}
    if len({host_parts(site_host(site)).label for site in doubted}) < 2:
        return False
    return study.count_visits("site", skip="").keys() <= {target}


def _site(seed: Seed, takes_subhosts: Callable[[str], bool]) -> Site:
    subhosts = seed.whole_domain or takes_subhosts(seed.site)
    return Site(seed.site, "seed", "seed", 0, "a seed", url=seed.front, subhosts=subhosts)


def _history(
    seed: Seed, trail: Trail, takes_subhosts: Callable[[str], bool], moves: list[Page]
) -> list[Seed]:
    """The seed, then each site that its front page has moved on to. The pages that say so are added to `moves`."""
    history = [seed]
    for visit in trail.visits:
        if visit.skip == Skip.PARKED and len(history) > 1:
            # The seller's page counts as the seed's, so the seed is parked under its own name.
            moves.append(visit)
            return history[:1]
        url = next_url(visit)
        if url and not index_of([_site(history[-1], takes_subhosts)]).owner(url):
            if leads_back(url, visit.url) or not (moved := parse_seed(url, seed.whole_domain)):
                break
            if moved.site in (names := [old.site for old in history]):
                return history[: names.index(moved.site) + 1]
            history.append(moved)
            moves.append(visit)
    return history


def front_trail(study: StoredStudy, seed: Seed) -> Trail:
    """The way from a seed's front page. A page for signing in on another site is not asked for."""
    return trail_of(
        study, seed.front, lambda visit, url: site_of(url) == visit.site or not leads_back(url, visit.url)
    )


def present_sites(names: Iterable[str], new_site: Callable[[str], Site | None]) -> dict[str, Site]:
    """For the `names` that have moved, and the names on their way, the sites that they stand for now.

    `new_site` gives the site to which one has moved. Sites that redirect in a circle keep their names.
    """
    present: dict[str, Site] = {}
    for name in names:
        passed, last = [name], None
        while (site := new_site(passed[-1])) and site.site not in passed:
            passed.append(site.site)
            last = site
        if last and not site:
            present |= dict.fromkeys(passed[:-1], last)
    return present
