"""The owner's present post and affiliation, from the lines below their name, their biography and their lists."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from topiccrawl.scholar.careers.institutions import (
    Named,
    Rank,
    institution_id,
    institutions_in,
    may_be_institution,
    unit_in,
)
from topiccrawl.scholar.careers.steps import Step
from topiccrawl.scholar.wording import DEGREE, POST, STUDENT, is_doctorate

_PAST = re.compile(
    r"^.*(?:从事博士后|博士后(?:工作|研究)|访问(?:学者|交流))|毕业(?:院校|学校|于)|就读|曾[任在]"
    r"|\b(?:formerly|previous(?:ly)?|received|graduated|incoming|ex(?=-))\b",
    re.IGNORECASE,
)
_CLAUSE_END = re.compile(r"[。；，]|(?<=\w{4})\. ")
_ACADEMIC_DOMAIN = re.compile(r"^[^/]*//[^/]*?([a-z]{2,20})\.(?:edu|ac)(?:\.[a-z]{2})?(?:[:/]|$)")
_JOINED = re.compile("joined|加入|进入|入职|调入")
_COPYRIGHT = re.compile(r"©|copyright|版权所有", re.IGNORECASE)
_JOINT = re.compile(r"[\s,，|/-]*(?:(?:at|of|in) (?:[Tt]he )?)?(?:The )?")
_CELL_END = re.compile(r" ?[,|@·] ?| at | [-–] ")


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


def post_of(lines: Sequence[str]) -> str:
    return _capitalised(next((found[0] for line in lines if (found := POST.search(line))), ""))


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


def _named_in(lines: Sequence[str], lowest: Rank) -> Affiliation | None:
    """The first institution in lines that state no degree."""
    for place, line in enumerate(lines):
        names = [name for name in institutions_in(line) if name.rank >= lowest]
        is_degree = (
            names
            and DEGREE.search(line)
            and not (POST.search(line) or re.search(r" at |[博硕]士生?导", line))
        )
        if names and not is_degree:
            return _with_unit(lines, place, max(names, key=lambda name: name.rank))
    return None


def _beside_post(card: Sequence[str]) -> Affiliation | None:
    """A name of no known form, such as a company's, after the post or on the next line."""
    for line, below in zip(card, [*card[1:], ""], strict=False):
        if post := POST.search(line):
            rest = line[post.end() :]
            cells = _CELL_END.split(rest)[1:] if rest.strip(" ,") else _CELL_END.split(below)[:1]
            name = next(filter(may_be_institution, cells), "")
            is_subject = name and re.search(
                "Science|Engineering|Math|Physics|Comput|Learning|Biology|Contact", name
            )
            return Affiliation(name, name) if name and not is_subject else None
    return None


def _of_step(step: Step) -> Affiliation:
    start = step.text.index(step.institution) if step.institution in step.text else -1
    if start < 0:
        return Affiliation(step.institution, step.institution)
    return _with_unit(
        [step.text], 0, Named(step.institution, start, start + len(step.institution), Rank.SURE)
    )


def _is_finished_doctorate(step: Step) -> bool:
    return step.is_current is False and is_doctorate(step.role)


def _of_host(lines: Sequence[str], url: str) -> Affiliation | None:
    """An institution, named anywhere on the page, whose name the page's academic domain shortens."""
    if not (domain := _ACADEMIC_DOMAIN.search(url.lower())):
        return None
    letters = re.compile(r"(?:u.*)?" + ".*".join(domain[1]))
    for line in lines:
        if len(line) < 300 and (domain[1] in line.lower() or "Univ" in line):
            for name in institutions_in(line):
                if name.rank is Rank.SURE and letters.match(name.text.lower()):
                    return Affiliation(name.text, name.text)
    return None


def _last_joined(steps: Sequence[Step]) -> Affiliation | None:
    """Who joined an institution, and tells of nothing later, is still there."""
    dated = [step for step in steps if step.start and step.institution]
    last = max(dated, key=lambda step: step.end or 0, default=None)
    return _of_step(last) if last and last.start == last.end and _JOINED.search(last.text) else None


def present_post(
    card: Sequence[str], steps: Sequence[Step], fallback: Sequence[str], lines: Sequence[str], url: str
) -> tuple[str, Affiliation]:
    """The post and where it is held.

    `card` is the lines that present the owner, which come first. Then come the `steps` that are not over, the
    `fallback` lines such as the page's title, and last what all the `lines` say of the site at `url`.
    """
    card, fallback = present_parts(card), present_parts(fallback)
    current = [step for step in steps if step.is_current]
    with_post = [step for step in current if step.post]
    told_post = _capitalised(with_post[0].post) if with_post else ""
    if told_post and not STUDENT.search(told_post) and any(_is_finished_doctorate(step) for step in steps):
        # The biography was updated and the card was not.
        card = [line for line in card if not STUDENT.search(line)]
    # Of two posts on the card, the main one is that with which the biography opens.
    stated = post_of([line for line in card if told_post and told_post.casefold() in line.casefold()] + card)
    title = stated or told_post or post_of(fallback)
    placed = [step for step in with_post or current if step.institution]
    # Of two present posts, the one on the card is the main one.
    placed.sort(key=lambda step: step.post.casefold()[-6:] != title.casefold()[-6:])
    told = _of_step(placed[0]) if placed else None
    if told and (not stated or any(told.institution in line for line in card)):
        on_card = _named_in([line for line in card if told.institution in line or unit_in(line)], Rank.SURE)
        found = (
            on_card if on_card and on_card.institution == told.institution and on_card.department else told
        )
    else:
        found = (
            _named_in(card, Rank.SURE)
            or told
            or _named_in(fallback, Rank.SURE)
            or _named_in([line for line in lines[-12:] if _COPYRIGHT.search(line)], Rank.SURE)
            or _of_host(lines, url)
            or _last_joined(steps)
            or _named_in([line for line in card if line.isascii()], Rank.INSTITUTE)
            or _beside_post(card)
            or Affiliation()
        )
    if (
        told
        and len(told.text) > len(found.text)
        and institution_id(told.institution) == institution_id(found.institution)
    ):
        found = told
    if not found.department:
        units = (unit_in(line) for line in card if not DEGREE.search(line))
        department = next((unit.text for unit in units if unit and unit.text not in found.text), "")
        found = Affiliation(found.text or department, found.institution, department)
    return title, found
