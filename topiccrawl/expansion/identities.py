"""Which site a link counts for under `admit=evidence`, once reading has shown moves and chapters."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from msgspec.structs import replace

from topiccrawl.expansion.criteria import Criteria
from topiccrawl.expansion.members import Members
from topiccrawl.expansion.mentions import Mentions
from topiccrawl.expansion.portraits import Reading
from topiccrawl.expansion.walks import Walks
from topiccrawl.rules.dossier import Mention
from topiccrawl.rules.units import front_of, other_name
from topiccrawl.sites.chapters import shares_template
from topiccrawl.sites.moves import present_sites
from topiccrawl.storage import Site
from topiccrawl.urls.sites import site_of


class Identities:
    def __init__(self, criteria: Criteria, walks: Walks) -> None:
        self._criteria = criteria
        self._walks = walks
        self._mentions = Mentions(criteria.universities)
        #: The present sites of those that have moved.
        self.moved: dict[str, Site] = {}
        #: The subhosts that members list and that are sites of their own.
        self.chapters: set[str] = set()
        #: The listed subhosts that share their member's template and so are part of it, each with that member.
        self.sections: dict[str, str] = {}

    def site(self, name: str, front: str, aliases: Iterable[str]) -> Site:
        subhosts = self._criteria.takes_subhosts(name)
        return Site(name, "rejected", url=front, subhosts=subhosts, aliases=sorted({*aliases} - {"", name}))

    def site_at(self, url: str, *, is_a_site: bool = False) -> Site:
        """The site that holds a URL outside the members."""
        units, host = self._mentions.units, site_of(url)
        units.learn(url, host, is_a_site=is_a_site)
        name, path = units.split(url, host)
        return self.site(name, front_of(url, host, name, path), [other_name(name, host)])

    def name_at(self, members: Members, url: str) -> str:
        host = site_of(url)
        name = self._mentions.units.split(url, host)[0]
        if name not in self.chapters and (owner := members.index.owner(url, host)):
            return owner
        return self.moved[name].site if name in self.moved else name

    def is_outside(self, members: Members, name: str, front: str) -> bool:
        """Whether a linked site is a candidate, and not a member or a part of one."""
        if name in self.chapters:
            return name not in members.admitted
        return name not in self.sections and not members.index.owner(front)

    def find_moves(self, read: Iterable[str], members: Members) -> None:
        """Fill in `moved`. A site that the user has merged into another counts as one that has moved there.

        No request goes to an excluded site, so its other names are those that it had when it was excluded.
        """

        def new_site(name: str) -> Site | None:
            walk = self._walks.by_site.get(name)
            # The target of a move is a site too, even where it is a folder.
            return self.site_at(walk.moved_to, is_a_site=True) if walk and walk.moved_to else None

        self.moved = present_sites(read, new_site) | {
            name: site for site in members.excluded.values() for name in site.aliases
        }
        self.moved |= {
            name: members.merged[site.site]
            for name, site in self.moved.items()
            if site.site in members.merged
        }
        self.moved |= {name: self.moved.get(site.site, site) for name, site in members.merged.items()}

    def find_chapters(self, members: Iterable[str], readings: Mapping[str, Reading]) -> None:
        walks = self._walks.by_site
        listed = {host: name for name in members if name in walks for host in sorted(walks[name].listed)}
        self.sections = {
            host: name
            for host, name in listed.items()
            if {host, name} <= readings.keys()
            and shares_template(readings[host].template, readings[name].template)
        }
        self.chapters = listed.keys() - self.sections.keys()

    def mentions_by(self, members: Iterable[str]) -> dict[str, list[Mention]]:
        """The members' links to each site, under the site's present name."""
        tallies = list(map(self._walks.tally, members))
        earlier_names = defaultdict(list)
        for name, site in self.moved.items():
            earlier_names[site.site].append(name)
        found: dict[str, list[Mention]] = defaultdict(list)
        for tally, mentions in zip(tallies, self._mentions.of(tallies), strict=True):
            for name, mention in mentions.items():
                if new := self.moved.get(name):
                    aliases = (*mention.aliases, *new.aliases, *earlier_names[new.site])
                    name, mention = new.site, replace(mention, front=new.url, url=new.url, aliases=aliases)
                # A member's link to its own former address gives no vote. It is kept, as it shows that name.
                found[name].append(replace(mention, vote=None) if name == tally.site else mention)
        return found
