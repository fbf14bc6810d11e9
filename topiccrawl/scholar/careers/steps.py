"""Degrees and posts, each with its institution and years, from one sentence or one entry of a list.

A statement is cut at each degree, post or verb such as `joined`. What stands between one and the next is about
the first; one with no institution of its own shares its neighbour's, as in `MS and PhD from Harlow University`.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from topiccrawl.scholar.careers.institutions import Named, Rank, institutions_in, may_be_institution
from topiccrawl.scholar.careers.mentions import Mention, mention_of_entry, mentions_in, without_other_people
from topiccrawl.scholar.names import names_in
from topiccrawl.scholar.wording import DEGREE, STUDENT
from topiccrawl.scholar.years import MONTH, YEAR, years_of
from topiccrawl.text.chinese import HAN, HAN_CHARACTER


@dataclass
class Step:
    """One degree or post. Its texts are stretches of `text`, and empty where that does not state them."""

    text: str
    is_education: bool
    #: The degree or the position.
    role: str = ""
    institution: str = ""
    field: str = ""
    start: int | None = None
    end: int | None = None
    #: None where neither the dates nor the tense tell.
    is_current: bool | None = None
    #: The words for the post that the step gives its holder, such as `PhD student`.
    post: str = ""


_PAST = r"""\b(?:was|were|previous(?:ly)?|formerly|before|prior|received|obtained|earned|completed|finished|got|did
    |graduated|worked|interned|spent|served|held|holds?|studied|ex)\b|曾|历任|毕业|获"""
_TENSE = re.compile(
    rf"""(?P<now>\b(?:am|is|currently|now|ha(?:ve|s)\ been(?!\ (?:fortunate|lucky))|work)\b|['’]m\b|现[任为在]|目前)
        |(?P<later>\b(?:will|incoming)\b)|{_PAST}""",
    re.IGNORECASE | re.VERBOSE,
)
_FIELD_AFTER = re.compile(
    rf"""(?:\ (?:degrees?|student|candidate|stud(?:y|ies)))?(?:\ ?\((?:[Hh]ons\.?|\d{{4}})\))?
        (?:,?\ in\ (?!the\b|\d)|\ of\ |,?\ (?:\d{{4}},\ )?(?=[A-Z]\w)|\ ?\((?=[A-Z])|\n)
        ([A-Za-z](?:[A-Za-z&/\ -]|(?<=Comp|Elec|Mech)\.)*?)
        (?=\ (?:from|at|in|with|under|where|and\ (?:an?|the|my|his|her|in)|advised|degree|(?i:{MONTH}))\b|\ -
            |\ ?(?:[^A-Za-z&/\ -]|$))""",
    re.VERBOSE,
)
_CHINESE_FIELD = re.compile(rf"(?:获得?|攻读)?([{HAN}]{{2,16}}?)(?:专业|学科|方向|(?=\W*$))")
_PLACE_OR_DATE = re.compile(rf"(?i:{MONTH})$|Present|Expected|Univ|Dep|Hono")
_FIELD_BEFORE = re.compile(r"\b(?:an?|year) ((?:[A-Z]\w+ (?:and )?){1,4})$")
_OPENS_WITH_DATE = re.compile(r"(?:\w{3,9}\.? )?\d{4}.*\|")
_WITHIN = re.compile(r"(?: \(\w+\))?(?:,? (?:at|in|of)\b.*|,? |.*\n|, .{0,40}, )")
_LONGEST_JOINT = 45


def _surest(names: list[Named]) -> list[Named]:
    """The first of the names that are most surely an institution, if there are any."""
    return [max(names, key=lambda name: name.rank)] if names else []


def _employers(text: str, names: list[Named]) -> list[Named]:
    """The institution of a post, or all of them in `an intern at A, B and C`."""
    if not names:
        return []
    first, (best,) = names[0], _surest(names)
    # `At Polarworks, after Stanford` names the employer first. `At the Vision Lab at Stanford` names it last.
    is_employer = first.rank is not Rank.GUESSED or text.endswith("at ", 0, first.start)
    if is_employer and not _WITHIN.fullmatch(text[first.end : best.start]):
        best = first
    listed = [best]
    for name in names[names.index(best) + 1 :]:
        joint = text[listed[-1].end : name.start]
        is_listed = re.fullmatch(r"(?: \(.*\)| with [^,]*|[| ]*)(?:,|,? and|、) ?(?:at )?(?:the )?", joint)
        if is_listed and name.rank is Rank.SURE and (" and " in text[listed[-1].end :] or "、" in joint):
            listed.append(name)
    return listed


def _field(text: str, mention: Mention, names: list[Named]) -> str:
    if not mention.role.isascii():
        before = [name.end for name in names if name.end <= mention.start]
        stretch = re.sub(
            r"^.*(?:学院|系|实验室|研究[所院])", "", text[max(before, default=0) : mention.start], flags=re.S
        )
        found = _CHINESE_FIELD.search(stretch) if before or "专业" in stretch else None
        return found[1] if found and not re.search("[获于在读得毕]|学位|研究生", found[1]) else ""
    found = _FIELD_AFTER.match(text, mention.end) or _FIELD_BEFORE.search(text, 0, mention.start)
    if not found or any(name.start < found.end(1) and found.start(1) < name.end for name in names):
        return ""
    field = found[1].strip(" -")
    is_role = DEGREE.match(text, found.start(1)) or STUDENT.search(f"{mention.role} {field}")
    return "" if is_role or _PLACE_OR_DATE.match(field) else field


def _cell_as_institution(text: str, taken: str) -> str:
    """In a list, a cell that is neither role, field nor date names the institution."""
    first, *later = text.split("\n")
    # What follows the dates on a line of their own is the town.
    lines = [
        line
        for line in [first, *later]
        if not YEAR.search(line) or (line is first and not _OPENS_WITH_DATE.match(line))
    ]
    cells = (cell.strip(" .-–") for cell in re.split(r"[,;|\n()]| [-–] ", "\n".join(lines)))
    unclaimed = (cell for cell in cells if cell not in taken and not any(names_in(cell)))
    return next(filter(may_be_institution, unclaimed), "")


def _tense(text: str, place: int) -> bool | None:
    """Whether the last sign of time before `place` speaks of the present."""
    signs = list(_TENSE.finditer(text, 0, place))
    if len(signs) > 1 and signs[-1]["now"] and signs[-2]["later"]:
        return False
    return bool(signs[-1]["now"]) if signs else None


def _share_with_neighbours(text: str, mentions: list[Mention], steps: list[list[Step]]) -> None:
    """Complete `BS and MS in Physics from Harlow University in 2001 and 2003, respectively`."""
    for place in reversed(range(len(steps) - 1)):
        step, following = steps[place][0], steps[place + 1][0]
        joint = text[mentions[place].end : mentions[place + 1].start]
        if step.is_education != following.is_education or len(joint) > _LONGEST_JOINT + len(step.field):
            continue
        if not step.institution and not re.search(r"\b(?:then|before|after|where)\b|;", joint):
            step.institution = following.institution
            if len(joint) < 12:
                step.field = step.field or following.field
                if not step.is_education and step.start is None:
                    step.start, step.end = following.start, following.end
    undated = [step for step, *_ in steps if step.is_education and step.role and step.start is None]
    last = steps[-1][0]
    if (
        undated
        and last.start != last.end
        and last.end
        and re.search(r"\d{4},? and \d{4}", text[mentions[-1].end :])
    ):
        undated[-1].start = undated[-1].end = last.start
        last.start = last.end


def _join_verbs_to_roles(steps: list[list[Step]]) -> Iterator[Step]:
    """`Graduated from A with a PhD` and `joined B as a lecturer` are one step each."""
    for place, (step, *others) in enumerate(steps):
        following = steps[place + 1][0] if place + 1 < len(steps) else None
        is_verb = not (step.role or step.post)
        is_same_kind = following and following.role and step.is_education == following.is_education
        if following and is_verb and is_same_kind and not (following.institution and step.institution):
            following.institution = following.institution or step.institution
            if following.start is None:
                following.start, following.end = step.start, step.end
        else:
            yield from (step, *others)


def _stretches(text: str, mentions: list[Mention]) -> Iterator[tuple[int, int]]:
    """The part of `text` that is about each mention. It follows an English one, and leads up to a Chinese role."""
    for place, mention in enumerate(mentions):
        is_last = place + 1 == len(mentions)
        if mention.role.isascii() or not HAN_CHARACTER.match(text, mentions[0].start):
            yield mention.start, len(text) if is_last else mentions[place + 1].start
        else:
            yield mentions[place - 1].end if place else 0, len(text) if is_last else mention.end


def _step(statement: str, text: str, mention: Mention, dated: str, is_prose: bool) -> Step:
    """A mention's step, still without its institution and field. `dated` is the text that holds its years."""
    start, end = years_of(dated) if dated else (None, None)
    is_current = _tense(text, mention.end)
    if start and (end is None or start != end or not is_prose):
        is_current = end is None
    student = STUDENT.match(text, mention.start) if mention.is_education else None
    # `A first-year PhD` is a student.
    is_post = not mention.is_education or (is_current and text.endswith("year ", 0, mention.start))
    post = student[0] if student else mention.role.rpartition("、")[2] if is_post else ""
    return Step(statement, mention.is_education, mention.role, "", "", start, end, is_current, post)


def steps_in(statement: str, is_prose: bool, is_education: bool = False) -> list[Step]:
    """The degrees and posts of one statement. A list's entry that names neither is one step of `is_education`."""
    text = without_other_people(statement)
    mentions = mentions_in(text) or ([] if is_prose else [mention_of_entry(text, is_education)])
    if not mentions:
        return []
    names, opening = institutions_in(text), text[: mentions[0].start]
    is_chinese = bool(HAN_CHARACTER.match(text, len(opening)))
    steps: list[list[Step]] = []
    for mention, (start, end) in zip(mentions, _stretches(text, mentions), strict=True):
        dated = text[start:end]
        if not YEAR.search(dated):
            dated = opening if not (steps and is_prose) and YEAR.search(opening) else ""
        step = _step(statement, text, mention, dated, is_prose)
        if mention.is_education and mention.role:
            step.field = _field(text, mention, names)
        own = [name for name in names if start <= name.start < end]
        if not own and (is_chinese or not is_prose):
            own = [name for name in names if name.end <= (mention.start if is_chinese else len(opening))][-2:]
        found = [name.text for name in (_surest(own) if mention.is_education else _employers(text, own))]
        if not (is_prose or names) and (mention.role or "\n" not in text):
            found = [_cell_as_institution(text, f"{step.field} {mention.role}")]
        steps.append([replace(step, institution=name) for name in found or [""]])
    _share_with_neighbours(text, mentions, steps)
    # 分别 pairs the degrees with the institutions in order, as `respectively` does.
    if "分别" in text and len(degrees := [step for step, *_ in steps if step.role]) == len(names):
        return [replace(step, institution=name.text) for step, name in zip(degrees, names, strict=True)]
    return list(_join_verbs_to_roles(steps))
