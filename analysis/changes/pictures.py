"""A comparison's pictures as SVG: the maps in one frame, the flow between communities, and all for print."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from html import escape
from itertools import chain

from ..maps.figure import INCHES, arrange_figure
from ..maps.fonts import FONT_LIST, shorten
from ..maps.network_map import NetworkMap
from ..maps.palette import INK, MUTED, OTHER
from ..maps.picture import Picture, compose
from ..maps.svg import figure_svg
from .communities import Members
from .maps import COLOURS, Maps
from .sites import Change, SiteChange

_WIDTH, _BAR, _GAP, _TOP = 1000, 14, 22, 44
_LEFT, _RIGHT = 340, 660
#: The bars of one side are this high together, without their gaps.
_BARS_HEIGHT = 340
_MOST_COMMUNITIES = 12
_ROOT = re.compile(r'<svg [^>]*viewBox="\S+ \S+ (\S+) (\S+)"[^>]*>')


def map_pictures(maps: Maps) -> list[str]:
    """The old map, the new one and that of the changes. They share a frame, so a site has one place in all."""
    pictures = [compose(network_map) for network_map in maps]
    note = "The sites and links of both studies."
    drawings = list(map(arrange_figure, [*pictures[:2], replace(_changes_first(pictures[2]), caption=note)]))
    lefts, bottoms, rights, tops = zip(*(drawing.frame for drawing in drawings), strict=True)
    frame = min(lefts), min(bottoms), max(rights), max(tops)
    return [figure_svg(replace(drawing, frame=frame)).partition("\n")[2] for drawing in drawings]


def _changes_first(picture: Picture) -> Picture:
    """Labels are given out in the order of the nodes, and the sites that changed should get them."""
    order = picture.nodes.change.isin([Change.STAYED, Change.UNKNOWN]).to_numpy().argsort(kind="stable")
    ends = {end: order.argsort()[picture.links[end]] for end in ("first", "second")}
    return replace(picture, nodes=picture.nodes.iloc[order], links=picture.links.assign(**ends))


@dataclass(frozen=True, order=True)
class _Bar:
    """A community, or the sites that are in none on this side."""

    rank: int
    name: str
    colour: str


def flow_picture(maps: Maps, old: Members, new: Members, sites: Mapping[str, SiteChange]) -> str:
    """Bands from each old community to the new ones, as wide as the sites that they carry."""
    sources, targets = _bars(maps.old, old), _bars(maps.new, new)
    flows: Counter[tuple[_Bar, _Bar]] = Counter()
    for site in sources.keys() | targets.keys():
        change = sites[site].change
        target = targets.get(site) if change != Change.DIED else None
        flows[sources.get(site) or _outside(change), target or _outside(change)] += 1
    scale = _BARS_HEIGHT / flows.total()
    lefts = _stack(flows, 0, sorted({source for source, _ in flows}), scale)

    def height_of_origins(bar: _Bar) -> tuple[bool, float, _Bar]:
        """A community stands level with the old one that gave it most sites, so few bands cross."""
        origins = [source for source, target in flows if target == bar]
        main = max(origins, key=lambda source: (source.rank < _MOST_COMMUNITIES, flows[source, bar], source))
        return bar.rank >= _MOST_COMMUNITIES, lefts[main][0], bar

    rights = _stack(flows, 1, sorted({target for _, target in flows}, key=height_of_origins), scale)
    height = max(top + size * scale for top, size in chain(lefts.values(), rights.values())) + _GAP
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{INCHES}in" viewBox="0 0 {_WIDTH} {height:.0f}" '
        f'font-size="14" font-family="{FONT_LIST}" fill="{INK}">',
        f'<rect width="{_WIDTH}" height="{height:.0f}" fill="#fff"/>',
        *_bands(flows, lefts, rights, scale),
        *_column(lefts, maps.old.options.title, scale, is_left=True),
        *_column(rights, maps.new.options.title, scale, is_left=False),
    ]
    return "\n".join([*parts, "</svg>"])


def _bars(network_map: NetworkMap, members: Members) -> dict[str, _Bar]:
    rest = _Bar(_MOST_COMMUNITIES, "Other communities", OTHER.colour)
    shown = {
        number: _Bar(rank, f"{number} · {network_map.communities.name[number]}", mark.colour)
        for rank, (number, mark) in enumerate(list(network_map.marks.items())[:_MOST_COMMUNITIES])
    }
    return {site: shown.get(number, rest) for number, names in members.items() for site in names}


def _outside(change: Change) -> _Bar:
    if change in (Change.STAYED, Change.MOVED):
        return _Bar(_MOST_COMMUNITIES + 1, "Members without links", OTHER.colour)
    colour = COLOURS[change] if change == Change.UNKNOWN else MUTED
    return _Bar(_MOST_COMMUNITIES + 2 + list(Change).index(change), change.capitalize(), colour)


_Stack = dict[_Bar, tuple[float, int]]


def _stack(flows: Counter[tuple[_Bar, _Bar]], side: int, order: list[_Bar], scale: float) -> _Stack:
    """The top of each bar, and its number of sites."""
    stack, top = {}, float(_TOP)
    for bar in order:
        stack[bar] = top, (size := sum(size for ends, size in flows.items() if ends[side] == bar))
        top += size * scale + _GAP
    return stack


def _bands(flows: Counter[tuple[_Bar, _Bar]], lefts: _Stack, rights: _Stack, scale: float) -> Iterator[str]:
    starts, ends = ({bar: top for bar, (top, _) in stack.items()} for stack in (lefts, rights))
    for source, target in sorted(flows, key=lambda pair: (lefts[pair[0]], rights[pair[1]])):
        size, start, end = flows[source, target] * scale, starts[source], ends[target]
        starts[source], ends[target] = start + size, end + size
        middle = (_LEFT + _RIGHT) // 2
        outside = next((bar for bar in (source, target) if bar.rank > _MOST_COMMUNITIES), source)
        yield (
            f'<path fill="{outside.colour}" fill-opacity=".4" d="M{_LEFT} {start:.1f}'
            f"C{middle} {start:.1f} {middle} {end:.1f} {_RIGHT} {end:.1f}v{size:.1f}"
            f'C{middle} {end + size:.1f} {middle} {start + size:.1f} {_LEFT} {start + size:.1f}z"/>'
        )


def _column(stack: _Stack, title: str, scale: float, is_left: bool) -> Iterator[str]:
    x = _LEFT - _BAR if is_left else _RIGHT
    place = f'x="{x - 8}" text-anchor="end"' if is_left else f'x="{x + _BAR + 8}"'
    yield f'<text {place} y="24" font-weight="bold" font-size="16">{escape(shorten(title, 14))}</text>'
    for bar, (top, size) in stack.items():
        yield f'<rect x="{x}" y="{top:.1f}" width="{_BAR}" height="{size * scale:.1f}" fill="{bar.colour}"/>'
        yield f'<text {place} y="{top + size * scale / 2 + 5:.1f}">{escape(shorten(bar.name, 18.5))} ({size:,})</text>'


def print_figure(old: str, new: str, flow: str) -> str:
    """One figure for a paper: the two maps side by side, over the flow between their communities."""
    parts, top = [], 0.0
    for row in ([old, new], [flow]):
        width = _WIDTH / len(row)
        for place, picture in enumerate(row):
            root = _ROOT.match(picture)
            assert root
            height = width * float(root[2]) / float(root[1])
            box = f'<svg x="{place * width:.0f}" y="{top:.0f}" width="{width:.0f}" height="{height:.0f}"'
            parts.append(
                re.sub(r' (?:width|height)="[^"]*"', "", root[0]).replace("<svg", box) + picture[root.end() :]
            )
        top += height
    return (
        '<?xml version="1.0" encoding="utf-8"?>\n'
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{INCHES}in" height="{INCHES * top / _WIDTH:.2f}in" '
        f'viewBox="0 0 {_WIDTH} {top:.0f}">\n<rect width="100%" height="100%" fill="#fff"/>\n{"".join(parts)}\n</svg>\n'
    )
