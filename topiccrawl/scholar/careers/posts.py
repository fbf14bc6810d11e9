"""The owner's present post and affiliation, from the lines below their name, their biography and their lists."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from topiccrawl.scholar.careers.institutions import (
    Named,
    Rank,
    institution_id,
    institutions_in,
    is_company,
    unit_in,
)
from topiccrawl.scholar.careers.lists import listed_steps
from topiccrawl.scholar.careers.roles import Step
from topiccrawl.scholar.wording import DEGREE, POST, STUDENT, is_doctorate

_PAST = re.compile(
    r"^.*(?:从事博士后|博士后(?:工作|研究)|访问(?:学者|交流))|毕业(?:院校|学校|于)|就读|曾[任在]"
    r"|\b(?:was|formerly|previous(?:ly)?|received|graduated|incoming|ex(?=-))\b",
    re.IGNORECASE,
)
_CLAUSE_END = re.compile(r"[。；，]|(?<=\w{4})\. ")
_COPYRIGHT = re.compile(r"©|copyright|版权所有", re.IGNORECASE)
_JOINT = re.compile(r"[\s,，|/-]*(?:(?:at|of|in) (?:[Tt]he )?)?(?:The )?")
_FOOTER_LINES = 12


class Affiliation(NamedTuple):
    #: The department with the institution where the page has them side by side, and else one of them.
    text: str = ""
    institution: str = ""
    department: str = ""


def present_parts(lines: Sequence[str]) -> list[str]:
    """The lines without what they say of the past. A field's value may stand on the line after its name."""
    kept = []
    for before, line in zip(["", *lines], lines, strict=False):
        if not (len(before) < 7 and _PAST.match(before)):
            kept += [present for part in _CLAUSE_END.split(line) if (present := _PAST.split(part)[0])]
    return kept


def _capitalised(post: str) -> str:
    if post.islower() or (post.isupper() and len(post) > 3):
        return re.sub("(?<=['’])S", "s", post.title()).replace("Phd", "PhD")
    return post


def _with_unit(lines: Sequence[str], place: int, institution: Named) -> Affiliation:
    """An institution with the unit that stands next to it, on its line or on a neighbouring one."""
    line = lines[place]
    if unit := unit_in(line, institution):
        first, second = sorted([unit, institution], key=lambda name: name.start)
        if _JOINT.fullmatch(line, first.end, second.start):
            return Affiliation(line[first.start : second.end], institution.text, unit.text)
        return Affiliation(institution.text, institution.text, unit.text)
    for near in (*lines[max(0, place - 1) : place], *lines[place + 1 : place + 2]):
        if (unit := unit_in(near)) and not any(name.rank is Rank.SURE for name in institutions_in(near)):
            is_whole_line = len(unit.text) + len(institution.text) + 8 > len(near) + len(line)
            joined = (
                f"{unit.text}, {institution.text}" if unit.text.isascii() else institution.text + unit.text
            )
            return Affiliation(joined if is_whole_line else institution.text, institution.text, unit.text)
    return Affiliation(institution.text, institution.text)


def _affiliation(lines: Sequence[str], wanted: str = "") -> Affiliation | None:
    """The first institution in lines that state no degree, or the fullest mention of the `wanted` one."""
    found = []
    for place, line in enumerate(lines):
        for name in institutions_in(line):
            if institution_id(name.text) == institution_id(wanted):
                found.append(_with_unit(lines, place, name))
            elif not wanted and name.rank is Rank.SURE and (POST.search(line) or not DEGREE.search(line)):
                return _with_unit(lines, place, name)
    return max(
        found,
        key=lambda each: (len(each.department), each.institution == wanted),
        default=Affiliation(wanted, wanted) if wanted else None,
    )


def present_card(card: Sequence[str], told: Sequence[Step]) -> list[str]:
    """What the lines below the name say of the present. The biography may have been updated when they were not."""
    is_doctor = any(is_doctorate(step.role.text) and not (step.is_current or step.role.post) for step in told)
    is_student = any(step.is_current and step.role.is_degree for step in told)
    return [line for line in present_parts(card) if is_student or not (is_doctor and STUDENT.search(line))]


def card_steps(card: Sequence[str], told: Sequence[Step]) -> list[Step]:
    """The posts on a `present_card`, but for those that are `told` elsewhere with their institution."""
    first = next((place for place, line in enumerate(card) if POST.search(line)), len(card))
    steps = [step for step in listed_steps(card[first:]) if step.role.post and not step.end]
    named = [name.text for line in card for name in institutions_in(line) if name.rank is Rank.SURE]
    # A card that names one university is about that, wherever the name stands, unless a degree is from there.
    is_about_one = len(set(map(institution_id, named))) == 1 and not any(map(DEGREE.search, card[:first]))
    if steps and is_about_one and not (steps[0].institution in named or is_company(steps[0].institution)):
        steps[0].institution = named[0]
    current = [step for step in told if step.is_current and step.institution]
    steps = [
        step
        for step in steps
        if not any(step.role.post.casefold() in each.role.post.casefold() for each in current)
    ]
    return [replace(step, is_current=True) for step in steps]


def present_post(
    steps: Sequence[Step], card: Sequence[str], fallback: Sequence[str], lines: Sequence[str]
) -> tuple[str, Affiliation]:
    """The post and where it is held: the first of the `steps` that is not over.

    Where that names no institution, it is looked for on the `card`, in the biography, in `fallback` lines such as the
    page's title, and in the footer of all the `lines`.
    """
    fallback = present_parts(fallback)
    current = [step for step in steps if step.is_current]
    main = next((step for step in current if step.institution and step.role.text), None)
    posts = [step.role.post for step in ([main] if main else []) + current]
    title = next(filter(None, posts), "") or next(
        (post[0] for line in (*card, *fallback) if (post := POST.search(line))), ""
    )
    found = (
        (main and _affiliation([*card, "", main.text], main.institution))
        or _affiliation(card)
        or next(
            (Affiliation(step.institution, step.institution) for step in current if step.institution), None
        )
        or _affiliation(fallback)
        or _affiliation([line for line in lines[-_FOOTER_LINES:] if _COPYRIGHT.search(line)])
        or Affiliation()
    )
    if not found.department:
        units = (unit_in(line) for line in card if not DEGREE.search(line))
        department = next((unit.text for unit in units if unit and unit.text not in found.text), "")
        found = Affiliation(found.text or department, found.institution, department)
    return _capitalised(title), found
