"""Which of a study's sites the user means by a name or an address."""

from collections.abc import Collection
from typing import NamedTuple

from topiccrawl.errors import UserError
from topiccrawl.sites.decisions import CURATED
from topiccrawl.sites.seed import Seed, parse_seed
from topiccrawl.storage import Site, StoredStudy
from topiccrawl.urls.addresses import page_key
from topiccrawl.urls.rollup import takes_subhosts
from topiccrawl.urls.scope import SiteIndex


class Choice(NamedTuple):
    """A site as the user named it, with the user's reason."""

    seed: Seed
    note: str = ""

    @property
    def names(self) -> tuple[str, str]:
        """The folder that it may mean, and the site."""
        return page_key(self.seed.url).rstrip("/"), self.seed.site


def choice_of(written: str | Site, note: str = "") -> Choice:
    """The choice of one of the study's sites, or of the site that a name or an address stands for."""
    if isinstance(written, Site):
        return Choice(Seed(written.site, f"http://{written.site}/", written.url), note)
    seed = parse_seed(written) or parse_seed(f"http://{written}")
    if seed is None:
        raise UserError(f"{written[:80]!r} is not a site's name or a URL")
    return Choice(seed, note)


def named_sites(study: StoredStudy, written: Collection[str]) -> dict[str, Site]:
    """The site of the study that each name or address stands for. One that it does not know refuses them all."""
    sites = study.get_sites(list(written))
    choices = {name: choice_of(name) for name in written if name not in sites}
    known = KnownSites(study, list(choices.values()))
    index = study.site_index() if choices else SiteIndex()
    for name, choice in choices.items():
        site = known.site(choice)
        if site.site not in known.sites:
            if owner := index.owner(choice.seed.url, site.site):
                site = study.get_sites([owner])[owner]
            elif not next(study.links(target=site.site), None):
                raise UserError(f"the study has no site {site.site}. Check the spelling, or include it first")
        sites[name] = site
    return {name: sites[name] for name in written}


class KnownSites:
    """The study's sites that some choices may mean."""

    def __init__(self, study: StoredStudy, choices: list[Choice]) -> None:
        names = [name for choice in choices for name in choice.names]
        self.sites = study.get_sites(names)
        if any(self.sites.keys().isdisjoint(choice.names) for choice in choices):
            wanted = set(names)
            for site in study.sites(renames=1):
                self.sites = dict.fromkeys(wanted.intersection(site.aliases), site) | self.sites
        self.sites |= {site.site: site for site in self.sites.values()}

    def site(self, choice: Choice) -> Site:
        """The known folder or site, under its present name, or else the site that the choice would seed."""
        if found := next(filter(None, map(self.sites.get, choice.names)), None):
            return found
        name = choice.seed.site
        # It gets the narrower scope, until a crawl knows better.
        subhosts = takes_subhosts(name, academic=True)
        return Site(name, "rejected", CURATED, 1, url=choice.seed.front, subhosts=subhosts)
