"""The demo's web: invented marine-science departments, and the noise that surrounds real ones."""

import random
from collections import defaultdict
from dataclasses import dataclass, field
from html import escape

# For each field: the words of its pages, and names for its hosts.
FIELDS = {
    "coral reefs": ("coral reef bleaching symbiosis lagoon atoll algae spawning", "reef coral atoll lagoon"),
    "polar ice": ("ice glacier arctic antarctic polar shelf permafrost meltwater", "polar ice arctic cryo"),
    "fisheries": ("fisheries stock catch quota aquaculture salmon trawl harvest", "fish aqua stocks salmon"),
    "ocean physics": (
        "circulation eddy currents tides turbulence waves buoy salinity",
        "waves tides eddy flow",
    ),
}
_COMMON_WORDS = "research students project data survey seminar laboratory ocean marine results method".split()
_PLACE_STARTS = "ash birch cliff dun elm fern glen hazel kings lark marl north".split()
_PLACE_ENDS = "bay combe haven mere ness sound".split()
_SUFFIXES = ["edu", "edu", "ac.uk", "edu.au", "ac.nz"]
_FOOTER = ["creativecommons.org/licenses/by/4.0/", "www.facebook.com/sharer.php", "www.google.com/"]
_PAGES = 14


@dataclass
class Department:
    host: str
    subject: str
    #: The URLs that each of its pages links to.
    links: dict[int, list[str]] = field(default_factory=lambda: defaultdict(list))
    #: A host that its pages name without a link, as a search engine will report all the same.
    mentions: str = ""


@dataclass
class DemoWeb:
    seeds: list[str]
    #: HTML by URL.
    pages: dict[str, str]


def demo_web() -> DemoWeb:
    """The same web every time, in which each of the four expansions finds sites in each field."""
    dice = random.Random(1)
    places = dice.sample([start + end for start in _PLACE_STARTS for end in _PLACE_ENDS], 72)
    fields = [_field_web(subject, places, dice) for subject in FIELDS]
    for departments, neighbours in zip(fields, fields[1:] + fields[:1], strict=True):
        _link(departments[0], neighbours[0].host, 3, dice)
        for source in dice.sample(departments, 5):
            _link(source, dice.choice(neighbours).host, 1, dice)
    pages = {}
    for department in (department for departments in fields for department in departments):
        pages.update(_pages(department, dice))
    return DemoWeb([departments[0].host for departments in fields], pages)


def _field_web(subject: str, places: list[str], dice: random.Random) -> list[Department]:
    """One field's departments, its seed first."""
    names = FIELDS[subject][1].split()
    departments = [
        Department(f"{dice.choice(names)}.{places.pop()}.{dice.choice(_SUFFIXES)}", subject)
        for _ in range(18)
    ]
    seed, forward, back = departments[0], departments[1:7], departments[7:12]
    back_forward, forward_back = departments[12:14], departments[14:17]
    departments[17].mentions = seed.host
    for target in forward:
        _link(seed, target.host, dice.randint(3, 8), dice)
        for source in dice.sample([other for other in forward if other is not target], 3):
            _link(source, target.host, dice.randint(1, 5), dice)
    for source in back:
        _link(source, seed.host, dice.randint(3, 6), dice)
        _link(source, dice.choice(forward).host, 2, dice)
        for target in back_forward:
            _link(source, target.host, 11 if source is back[0] else dice.randint(1, 3), dice)
    for source in forward_back:
        for target in dice.sample(forward, 3):
            _link(source, target.host, dice.randint(2, 3), dice)
    university = seed.host.partition(".")[2]
    for general in (f"www.{university}", f"library.{university}", "www.dive-gear-outlet.com"):
        _link(seed, general, 4, dice)
    return departments


def _link(source: Department, host: str, strength: int, dice: random.Random) -> None:
    for number in dice.sample(range(_PAGES), strength):
        source.links[number].append(f"http://{host}{_path(number)}")


def _path(number: int) -> str:
    return f"/page-{number}.html" if number else "/"


def _pages(department: Department, dice: random.Random) -> dict[str, str]:
    words = FIELDS[department.subject][0].split()
    name = f"{department.host.split('.')[1].title()} {department.subject} group"
    menu = "".join(f'<li><a href="{_path(number)}">Page {number}</a>' for number in range(_PAGES))
    footer = " ".join(f'<a href="http://{address}">{address}</a>' for address in _FOOTER)
    pages = {}
    for number in range(_PAGES):
        text = " ".join([*dice.choices(words + _COMMON_WORDS, k=60), department.mentions]).strip()
        links = "".join(
            f'<p>See <a href="{url}">{dice.choice(words)}</a>.' for url in department.links[number]
        )
        title = escape(f"{dice.choice(words).title()} | {name}" if number else name)
        pages[f"http://{department.host}{_path(number)}"] = (
            f"<!doctype html><title>{title}</title><nav><ul>{menu}</ul></nav>"
            f"<main><h1>{title}</h1><p>{text}.{links}</main><footer>Synthetic page. {footer}</footer>"
        )
    return pages
