"""The degrees and posts in a list, a name card, or the clauses of a Chinese biography.

Each entry is known by its role. Its institution and dates stand on the role's line, or else on a line close by. A list
keeps to one layout, so they are looked for on one side only: the side on which more of its roles have them.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import takewhile
from statistics import mode
from typing import NamedTuple

from topiccrawl.scholar.careers.institutions import (
    Named,
    Rank,
    institutions_in,
    is_company,
    may_be_institution,
)
from topiccrawl.scholar.careers.roles import Role, Step, field_of, roles_in, without_other_people
from topiccrawl.scholar.names import names_in
from topiccrawl.scholar.years import MONTH, ONLY_DATE, YEAR, years_of
from topiccrawl.text.chinese import HAN_CHARACTER

_REMARK = re.compile(
    r"(?:Co-?)?(?:[Aa]dvis|Supervis|Mentor|Thesis|Dissert|Host|Work|Topic|Project|Duties|Course)|.*[Ii]ncoming"
)
_PLAIN_WORD = re.compile(r"(?<![\w'’-])[a-z]{4,}\b")
_CELL_END = re.compile(
    rf"[,;|()\[\]@·•]| [-–—] | at |\b(?i:(?:{MONTH}|summer|fall|spring|winter)\.? )?\d{{4}}"
)
_REACH, _LONGEST_LINE = 4, 260


class _Line(NamedTuple):
    #: Without other people, and empty for a remark.
    text: str
    roles: list[Role]
    names: list[Named]


def _read(line: str, is_work: bool) -> _Line:
    text = without_other_people(line)
    roles, names = roles_in(text, is_work), institutions_in(text)
    roles = [role for role in roles if not any(name.start <= role.start < name.end for name in names)]
    first = min([len(text), *(role.start for role in roles), *(name.start for name in names)])
    # An entry opens with its parts. A line that takes some words to get to them only describes the work.
    if len(text) > _LONGEST_LINE or _REMARK.match(text) or len(_PLAIN_WORD.findall(text, 0, first)) > 1:
        return _Line("", [], [])
    return _Line(text, roles, names)


def _nearby(lines: list[_Line], shows: Callable[[_Line], int], opens: bool) -> dict[int, int]:
    """For each line with a role that lacks a part, the place of the line close by that `shows` it best.

    Where both sides serve as many roles, the part comes first if it `opens` the list.
    """
    sides: dict[int, dict[int, int]] = {-1: {}, 1: {}}
    for anchor in (place for place, line in enumerate(lines) if line.roles and not shows(line)):
        for side, found in sides.items():
            reach = range(anchor + side, anchor + side * (_REACH + 1), side)
            near = takewhile(lambda place: 0 <= place < len(lines) and not lines[place].roles, reach)
            if shown := [place for place in near if shows(lines[place])]:
                found[anchor] = max(shown, key=lambda place: shows(lines[place]))
    return sides[-1] if len(sides[-1]) + opens > len(sides[1]) else sides[1]


def _rank(line: _Line) -> int:
    return max((Rank.SURE if is_company(name.text) else name.rank for name in line.names), default=0)


def _cell(text: str) -> str:
    """The first cell of `text`, if that can be the name of an institution of no known form, such as a company."""
    cell = _CELL_END.split(text)[0].strip(" .:-–")
    is_town = re.match(r", (?:[A-Z]{2}|USA)\b", text[len(cell) :])
    return cell if may_be_institution(cell) and not (is_town or any(names_in(cell))) else ""


def _cell_beside(text: str, role: Role) -> str:
    """Such a name right after a post, or else at the start of its line."""
    after = re.match(r" ?[,@|–-] ?(.*)", text[role.end :])
    before = text[: role.start] if re.search(r"[,|–-] ?$", text[: role.start]) else ""
    return "" if role.is_degree else (after and _cell(after[1])) or _cell(before)


def _surest(names: Sequence[Named], role: Role) -> str:
    fitting = [name for name in names if not (role.is_degree and is_company(name.text))]
    return max(fitting, key=lambda name: name.rank).text if fitting else ""


def _on_line(line: _Line) -> list[str]:
    """The institution of each role of a line. Roles of one kind that have none between them share it."""
    if "分别" in line.text and len(line.roles) == len(line.names):  # The word means "respectively".
        return [name.text for name in line.names]
    # The institution leads up to a Chinese role, unless the line ends with it.
    end = -1 if HAN_CHARACTER.match(line.roles[-1].text) else 0
    side = 1 if line.names[0].start < line.roles[end].start else -1
    found: list[str] = []
    roles, edge = line.roles[::side], 0 if side > 0 else len(line.text)
    for place, role in enumerate(roles):
        own = [name for name in line.names if min(edge, role.start) <= name.start < max(edge, role.start)]
        is_shared = place and not own and role.is_degree == roles[place - 1].is_degree
        found.append(found[-1] if is_shared else _surest(own, role))
        edge = role.start
    return found[::side]


def _dates(line: _Line, place: int) -> str:
    """The part of a line that dates one of its roles. Of several degrees, each needs its own years."""
    roles = line.roles
    if len(roles) == 1 or (not roles[place].is_degree and len(YEAR.findall(line.text)) < 3):
        return line.text
    if YEAR.search(line.text, 0, roles[0].start):
        return line.text[roles[place - 1].end if place else 0 : roles[place].start]
    return line.text[roles[place].end : roles[place + 1].start if place + 1 < len(roles) else None]


def _places(lines: list[_Line], opens: bool) -> Iterator[tuple[int, list[str], int]]:
    """For each line with roles: its place, their institutions, and the place of the line that names them."""
    placed = _nearby(lines, _rank, opens)
    usual = mode(near - anchor for anchor, near in placed.items()) if placed else 0
    last = -1
    for anchor, line in ((place, line) for place, line in enumerate(lines) if line.roles):
        # One institution may head several entries.
        if (
            usual < 0
            and last in placed
            and all(ONLY_DATE.fullmatch(each.text) for each in lines[last + 1 : anchor])
        ):
            placed.setdefault(anchor, placed[last])
        role, near, due, last = line.roles[0], placed.get(anchor, anchor), anchor + usual, anchor
        # Where the other entries have their institution, a name of any form is one.
        is_due = usual and 0 <= due < len(lines) and (near == anchor or abs(near - anchor) > abs(usual))
        if line.names:
            yield anchor, _on_line(line), anchor
        elif is_due and not lines[due].roles and (cell := _cell(lines[due].text)):
            yield anchor, [cell], due
        elif near != anchor:
            name = _surest([name for name in lines[near].names if name.rank > Rank.GUESSED], role)
            are_degrees = all(each.is_degree for each in line.roles)
            yield anchor, [name] * (len(line.roles) if are_degrees else 1), near
        else:
            yield anchor, [_cell_beside(line.text, line.roles[-1])] * len(line.roles), anchor


def _span(lines: list[_Line], place: int) -> list[int]:
    """The line of a date with its neighbour, where a start and an end each have a line."""
    near = range(max(0, place - 1), min(len(lines), place + 2))
    dates = [each for each in near if len(lines[each].text) < 12 and ONLY_DATE.fullmatch(lines[each].text)]
    return dates if place in dates else [place]


def listed_steps(written: Sequence[str], is_work: bool = False) -> Iterator[Step]:
    """The steps of one list. A list that `is_work` may name more kinds of position."""
    lines = [_read(line, is_work) for line in written]
    opening = [line.text for line in takewhile(lambda line: not line.roles, lines)]
    dated = _nearby(lines, lambda line: bool(YEAR.search(line.text)), any(map(YEAR.search, opening)))
    for anchor, institutions, near in _places(lines, not all(map(ONLY_DATE.fullmatch, opening))):
        line, span = lines[anchor], _span(lines, dated[anchor]) if anchor in dated else []
        text = " ".join(written[place] for place in sorted({anchor, near, *span}))
        for place, (role, institution) in enumerate(zip(line.roles, institutions, strict=False)):
            start, end = years_of(" - ".join(lines[each].text for each in span) or _dates(line, place))
            is_current = bool(start and not end) or "xpected" in text
            yield Step(text, role, institution, field_of(line.text, role, line.names), start, end, is_current)
