"""The demo's web: invented marine scientists and their labs, as untidy as the real web.

Peers are often one page, linked once by name, and some are dead or have moved. What is linked most is no peer:
journals, platforms, a theme's credit, campus services, local businesses and a sponsor.
"""

import random
from dataclasses import dataclass
from urllib.parse import quote

from topiccrawl.demo.markup import SyntheticSite, Voice, anchor, moved_to

# For each field: what its pages are about, and names for its hosts.
FIELDS = {
    "Coral Reef": (
        "coral reef, coral bleaching, reef restoration, algal symbiosis, coral spawning, lagoon habitats, "
        "atoll islands, reef fish, heat stress, coral disease, calcification, larval settlement",
        "reef coral atoll lagoon",
    ),
    "Polar Ice": (
        "sea ice, polar ice, ice shelves, glacier retreat, arctic warming, antarctic meltwater, ice cores, "
        "permafrost, iceberg calving, snow cover, ice sheets, polar expeditions",
        "polar ice arctic cryo",
    ),
    "Fisheries": (
        "fisheries management, stock assessment, catch quotas, salmon farming, aquaculture, trawl surveys, "
        "bycatch, fishing fleets, cod stocks, coastal fisheries, harvest rules, seafood markets",
        "fish aqua stocks salmon",
    ),
    "Ocean Physics": (
        "ocean circulation, mesoscale eddies, tidal mixing, internal waves, turbulence, boundary currents, "
        "salinity fronts, drifting buoys, wind waves, upwelling, overturning circulation, tides",
        "waves tides eddy flow",
    ),
}
#: The four fields are one topic, so their sites have these sentences and some subjects in common.
_RESEARCH = (
    "Our marine research is on {} and {} in a changing ocean.",
    "New ocean observations of {} come from our research cruise.",
    "Our ocean surveys measure {} and {} at sea.",
    "Marine data and climate models link {} to {}.",
    "A thesis in marine science on {}.",
    "How does {} change {} as the ocean climate shifts?",
    "Fieldwork at sea on {}, with marine scientists on a research vessel.",
)
_OF_ALL_FIELDS = (
    "ocean warming, marine ecosystems, ocean observing, sea level, marine heatwaves, seawater chemistry"
).split(", ")
_HISTORY = Voice(
    ("My book is on {} and {}.", "An essay on {}.", "Lectures about {}."),
    "medieval guilds, manuscripts, monastic law, heraldry, crusades, parish records, chivalry".split(", "),
)
_SALES = Voice(
    ("Order {} today.", "Our customers love {} and {}.", "See pricing for {}."),
    "wetsuits, dark mode, gift cards, snorkels, responsive layouts, torches, premium support".split(", "),
)
#: What labs link to beside their peers: for each kind of site, its host, its name and what it talks about.
_NEIGHBOURS = """\
library.{university} | Library | loans, reading rooms, catalogues, printing, theses, opening hours, archives
wellness.{university} | Student Wellness | counselling, sleep, exam nerves, yoga, vaccines, peer support
www.{place}-inn.com | {place} Inn | double rooms, breakfast, parking, weddings, late checkout, the garden bar
www.{place}-gazette.com | {place} Gazette | council votes, roadworks, football, house prices, crime, schools
www.{place}-ferries.com | {place} Ferries | timetables, car decks, return fares, cabins, delays, day trips
www.{place}-choir.org | {place} Choir | rehearsals, sopranos, carols, auditions, concerts, sheet music"""
_NOTICES = ("Ask us about {}.", "Read more on {} and {}.", "What is new in {}?", "A guide to {} and {}.")
_PLACE_STARTS = "ash birch cliff dun elm fern glen hazel kings lark marl north".split()
_PLACE_ENDS = "bay combe haven mere ness sound".split()
_GIVEN_NAMES = "Ada Bram Chen Dara Emil Farah Goran Hana Ivo Jun Kiri Lena Malik Noor Olu Pia".split()
_SUFFIXES = ["edu", "edu", "ac.uk", "edu.au", "ac.nz"]
_LAB_MENU = (
    "Home, People, Research, Publications, News, Teaching, Fieldwork, Data, Seminars, Alumni, Join us, Contact"
).split(", ")
_THEME = "tidy-theme.dev"
_SHOP = "www.dive-gear-outlet.com"


@dataclass
class DemoWeb:
    seeds: list[str]
    #: HTML by URL.
    pages: dict[str, str]


def demo_web() -> DemoWeb:
    """The same web every time, in which each of the four expansions finds sites in each field."""
    dice = random.Random(1)
    places = dice.sample([start + end for start in _PLACE_STARTS for end in _PLACE_ENDS], 72)
    fields = [_Field(subject, places[number::4], dice) for number, subject in enumerate(FIELDS)]
    for one, next_one in zip(fields, fields[1:] + fields[:1], strict=True):
        one.cite(one.seed, next_one.seed, 3)
        for source in dice.sample(one.labs, 5):
            one.cite(source, dice.choice(next_one.labs), 1)
    outsiders = [
        SyntheticSite(_THEME, "Tidy, a theme for labs", _SALES),
        SyntheticSite(_SHOP, "Dive Gear Outlet Ltd", _SALES),
    ]
    pages = {url: moved_to(target) for one in fields for url, target in one.moves.items()}
    for site in [*outsiders, *(site for one in fields for site in one.sites)]:
        pages |= site.pages(dice)
    return DemoWeb([one.seed.address for one in fields], pages)


class _Field:
    def __init__(self, subject: str, places: list[str], dice: random.Random) -> None:
        self._subject, self._dice = subject, dice
        self._voice = Voice(_RESEARCH, [*FIELDS[subject][0].split(", "), *_OF_ALL_FIELDS])
        self._surnames = [place.title() for place in places]
        self.labs = [self._lab(place) for place in places[:15]]
        self.seed = self.labs[0]
        self.sites = list(self.labs)
        self.moves: dict[str, str] = {}
        self._link_labs()
        self._add_people()
        self._add_noise()

    def cite(self, source: SyntheticSite, target: SyntheticSite, pages: int) -> None:
        source.link(target.url(), target.name, self._dice.sample(range(len(source.menu)), pages))

    def _lab(self, place: str) -> SyntheticSite:
        dice, label = self._dice, self._dice.choice(FIELDS[self._subject][1].split())
        name = f"{place.title()} {self._subject} {dice.choice(['Lab', 'Group'])}"
        footer = [
            f"{dice.randint(1, 90)} Harbour Road, {place.title()}",
            anchor(f"https://twitter.com/{place}{label}", "Twitter"),
            anchor(f"https://github.com/{place}-{label}", "GitHub"),
            anchor("https://creativecommons.org/licenses/by/4.0/", "CC BY"),
            f"Powered by {anchor(f'http://{_THEME}/', 'Tidy')}",
        ]
        host = f"{label}.{place}.{dice.choice(_SUFFIXES)}"
        return SyntheticSite(host, name, self._voice, _LAB_MENU, "Welcome to our lab.", footer)

    def _link_labs(self) -> None:
        dice, labs = self._dice, self.labs
        forward, back, back_forward, forward_back = labs[1:5], labs[5:10], labs[10:12], labs[12:14]
        # A search finds this lab, but it does not link.
        labs[14].welcome += f" We once worked with {self.seed.address}."
        for target in forward:
            self.cite(self.seed, target, dice.randint(3, 8))
            for source in dice.sample([other for other in forward if other is not target], 2):
                self.cite(source, target, dice.randint(1, 5))
        for source in back:
            self.cite(source, self.seed, dice.randint(3, 6))
            self.cite(source, dice.choice(forward), 2)
            for target in back_forward:
                source.link(target.url(), target.name)
                for number in range(1, 12 if source is back[0] else dice.randint(1, 3)):
                    source.link(target.url(number), target.menu[number], [number])
        for source in forward_back:
            for target in dice.sample(forward, 3):
                self.cite(source, target, dice.randint(2, 3))

    def _add_people(self) -> None:
        """Add personal sites, each of which the seed links to once."""
        dice, university = self._dice, self.seed.address.partition(".")[2]
        homes = ["{}.github.io"] * 4 + ["{}.com", "{}.me", f"people.{university}/~{{}}", "{}.net", "{}.info"]
        people = []
        for home in homes:
            name = f"{dice.choice(_GIVEN_NAMES)} {self._surnames.pop()}"
            address = home.format(name.replace(" ", "").lower())
            people.append(
                SyntheticSite(address, name, self._voice, welcome="I am a marine scientist. About me:")
            )
        *peers, dead, historian = people
        historian.voice, historian.welcome = _HISTORY, "I am a historian. About me:"
        urls = {person: person.url() for person in people}
        urls[peers[0]] = f"https://www.google.com/url?q={quote(peers[0].url(), safe='')}"
        urls[peers[5]] = f"http://{peers[5].address.removesuffix('.me')}.github.io/"
        self.moves[urls[peers[5]]] = peers[5].url()
        for person in people:
            self.seed.link(urls[person], person.name, [1])
        for person in peers:
            for other in dice.sample([one for one in (*peers, dead, *self.labs[:5]) if one is not person], 3):
                self.cite(person, other, 1)
            person.link(f"https://github.com/{person.name.replace(' ', '')}", "GitHub")
            person.footer.append(anchor(f"http://{_THEME}/", "Tidy theme"))
        self.sites += [*peers, historian]

    def _add_noise(self) -> None:
        seed, university = self.seed, self.seed.address.partition(".")[2]
        for lab in self.labs:
            for number in self._dice.sample(range(len(lab.menu)), 5):
                paper = f"http://www.marine-letters.org/article/{self._dice.randint(10_000, 99_999)}"
                lab.link(paper, "paper", [number])
        seed.link(f"http://www.{university}/", "University", range(4))
        for line in _NEIGHBOURS.format(
            university=university, place=university.partition(".")[0]
        ).splitlines():
            host, name, subjects = line.split(" | ")
            site = SyntheticSite(host, name.title(), Voice(_NOTICES, subjects.split(", ")))
            self.sites.append(site)
            seed.link(site.url(), site.name, range(4))
        seed.link(f"http://{_SHOP}/", "Dive Gear Outlet", range(4), rel="sponsored")
        seed.comments.append(
            f"Great post! {anchor('http://essays-for-cash.org/', 'Sam Writer', 'ugc nofollow')}"
        )
