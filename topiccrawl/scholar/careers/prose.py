"""The degrees and posts in one English sentence of a biography.

A role's institution is the first that its own clause names: `a PhD from Harlow University`. Roles that are listed
together share it, as in `MS and PhD from`, and a few wordings name it first, as `joined Harlow as a lecturer` does.
A role that the sentence links to no institution in one of these ways gets none.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import pairwise

from topiccrawl.scholar.careers.institutions import Named, Rank, institutions_in, is_company
from topiccrawl.scholar.careers.roles import Role, Step, field_of, roles_in, without_other_people
from topiccrawl.scholar.years import YEAR, years_of

_TENSE = re.compile(
    r"""(?P<now>\b(?:am|is|currently|now|(?<!to\ )works?|(?<=I\ )lead|serves?|been(?=.*\bsince\b))\b|['’]m\b
            |\b(?:since|from)\b.{5,20}\bbeen\b)
      | (?P<later>\b(?:will|incoming|upcoming)\b|['’]ll\b)
      | \b(?:was|were|been|had|previously|formerly|former|before|prior|after|received|obtained|earned|completed|finished
            |got|did|graduated|worked|interned|spent|served|held|studied|led|ex)\b""",
    re.IGNORECASE | re.VERBOSE,
)
#: What leads up to a post of the sentence's subject: `was a first-year`, but not `work with a`.
_HOLDS_POST = re.compile(
    r"""(?:\b(?:am|is|was|as|been|became|being|appointed|and|previously|formerly|currently)\b,?|['’]m|,|\bpromoted\ to
          |\b(?:did|done|completed|held|finished)\b)
        (?:\ (?!(?:with|by|for|to|our|your|from|at|not|no|have)\ )[\w&./’'()-]+){0,6}[\ /-]$""",
    re.IGNORECASE | re.VERBOSE,
)
#: What leads up to a role of someone else: `my student`, or `with Bob Stone, a professor`.
_OF_ANOTHER = re.compile(
    r"""(?:\bwho\ (?:is|was)|(?:\||\b(?:with|by|under|of)(?:\ [A-Z][\w.-]+){2,3})(?:,(?!\ and)|\ \())
        (?:\ ?(?:now|an?|the)\b)*(?:\ ?[\w-]+){0,2}\ ?$""",
    re.VERBOSE,
)
_CLAUSE_END = re.compile(
    r"""; | ,\ s?he\b | (?<=\d{4})[,.]\ (?!respectively) | (?<=\d{4}\)),\ (?=[A-Z]\w*\ [A-Z(])
      | \b(?:where|after|before|prior|while|when|during|which|who|then|previously|but|I)\b
      | \band\ (?:he|she|was|am|is|has|have|had|[a-z]+ed|spent|did|got|work|also|an?|one|my|his|her)\b""",
    re.VERBOSE,
)
_ASIDE = r"(?:\ ?\([^()]*\))?"
_SUBJECT = r"(?:\ (?:in|of)(?:\ (?:[A-Z][\w-]*|and|[a-z]+(?=\ (?:and|science))|science))+)?"
#: What stands between two roles that share an institution.
_AND = re.compile(
    rf"""(?:\ degrees?)?{_ASIDE}{_SUBJECT}{_ASIDE}(?:\ in\ \d{{4}})?
         (?:,?\ and|,|\ ?[/&+])\ ?(?:(?:an?|my|his|her|the)\ )?(?:[A-Za-z]+\ )?""",
    re.VERBOSE,
)
#: What stands between an institution and a role that follows it.
_AS = re.compile(
    rf"""{_ASIDE}(?:,\ [A-Z]\w+)?,?(?:\ in\ (?:\w+\ )?\d{{4}},?)?
         \ (?:as|with|where\ (?:I|s?he)\ (?:was|am|is|received|earned|obtained|completed|got|did))
         \ (?:an?|my|his|her|the)\ (?:[\w-]+\ ){{0,2}}""",
    re.VERBOSE,
)
#: What shows that a later name in the clause is not that of the same institution.
_TURNS_AWAY = re.compile(r"\||\b(?:with|for|on|[a-z]+ing)\b|^(?: \(\w+\))?,? and (?!\w+,)")
#: What links a role to an institution that follows it.
_LINK = re.compile(
    r"\b(?:at|from|(?:in|of|with) the)\b|(?:^[\w. ]*[,(]|@|\b(?:in|of|with|for|by)|^) ?$"
    r"|\b(?:in|of) .*, (?:[Tt]he )?(?=$)(?<!\d, )"
)
_NEXT_IN_LIST = re.compile(
    rf"{_ASIDE}(?:\ (?:with|in|Research|AI)(?:\ [A-Z|][\w.|-]*)*)?(?:,|,?\ and)\ (?:at\ )?(?:the\ )?",
    re.VERBOSE,
)
_OPENS_WITH_DATE = re.compile(r"(?:In|From|Since|Between|During|For)\b[^,]{0,25}\d{4}")
_STUDIES = re.compile(
    r"(?:\byear|\bin|pursuing|towards?|doing|getting|completing|\b(?:am|is|['’]m) an?) (?:[\w-]+ ){0,3}$"
)
#: What leads up to a workplace in a sentence that names no post.
_WORKS_AT = re.compile(
    r"""\b(?:I|[Ss]?[Hh]e)(?:['’]m|(?:\ \w+ly|\ also)?\ (?:am|works?|lead|worked|led|spent))\b
        (?:(?!\b(?:with|by|was|from)\b)[^.|])*?\ at\ (?:the\ )?$""",
    re.VERBOSE,
)


def _clause_ends(text: str, roles: list[Role]) -> dict[Role, int]:
    limits = [*(role.start for role in roles[1:]), len(text)]
    return {
        role: found.start() if (found := _CLAUSE_END.search(text, role.end, limit)) else limit
        for role, limit in zip(roles, limits, strict=True)
    }


def _institutions(text: str, role: Role, names: list[Named]) -> list[Named]:
    """The institution that `names` start with, or all of them in `an intern at A, B and C`."""
    if role.is_degree:
        names = [name for name in names if not is_company(name.text)]
    else:  # A name of no known form after `from` is more often a town than an employer.
        names = [
            name for name in names if name.rank > Rank.GUESSED or not text.endswith("from ", 0, name.start)
        ]
    if not names:
        return []
    is_within = text.endswith(("in ", "in the "), 0, names[0].start)
    # In `in the Vision Institute at Stanford`, the whole institution is named after its part.
    at = ("at ", "at the ")
    surest = max(names, key=lambda name: (name.rank, is_within and text.endswith(at, 0, name.start)))
    listed = [names[0] if _TURNS_AWAY.search(text[names[0].end : surest.start]) else surest]
    for name in names[names.index(listed[0]) + 1 :]:
        if name.rank > Rank.GUESSED and _NEXT_IN_LIST.fullmatch(text, listed[-1].end, name.start):
            listed.append(name)
    return listed if " and " in text[listed[0].end :] else listed[:1]


def _dated(step: Step, text: str, dates: str) -> Step | None:
    """The step with its years and tense, or None if it is still to come."""
    signs = list(_TENSE.finditer(text, 0, step.role.start + 1))
    if any(sign["later"] for sign in signs[-2:]):
        return None
    is_now = bool(signs and signs[-1]["now"])
    start, end = years_of(dates)
    if step.role.is_degree:
        is_now &= bool(step.role.post or _STUDIES.search(text, 0, step.role.start))
    if is_now and start == end:
        if not start or re.search(r"(?i:from|since|start)\D*\d", dates):
            return replace(step, start=start, is_current=True)
        if step.role.is_degree:  # The year is that in which it began, or that in which it is to end.
            return replace(step, is_current=True)
    return replace(step, start=start, end=end, is_current=bool(start and not end))


def _runs(text: str, roles: list[Role], names: list[Named]) -> list[list[Role]]:
    """The roles in runs that are listed together, and so share the institution that follows the last."""
    runs = [roles[:1]]
    for before, role in pairwise(roles):
        is_listed = role.is_degree == before.is_degree and _AND.fullmatch(text, before.end, role.start)
        if is_listed and not any(before.end <= name.start < role.start for name in names):
            runs[-1].append(role)
        else:
            runs.append([role])
    return runs


def _is_subjects(text: str, run: list[Role]) -> bool:
    """Whether the sentence gives these roles to its subject."""
    start = run[0].start
    if run[-1].post and _OF_ANOTHER.search(text, max(0, start - 80), start):
        return False
    return (
        run[0].is_degree
        or text.startswith(("interned", "intern at"), start)
        or bool(_HOLDS_POST.search(text, 0, start))
    )


def _places(text: str, run: list[Role], end: int, names: list[Named]) -> list[str]:
    """The institutions of a run whose clause goes up to `end`."""
    last = run[-1]
    own = _institutions(text, last, [name for name in names if last.end <= name.start < end])
    link = text[last.end : own[0].start] if own else ""
    if not re.search(r"\b(?:at|from)\b", link):
        leading = [name for name in names if _AS.fullmatch(text, name.end, run[0].start)]
        own = _institutions(text, last, leading) or (own if _LINK.search(link) else [])
    return [name.text for name in own]


def told_steps(sentence: str) -> Iterator[Step]:
    """The steps of a sentence. `I work on graphics at Polarworks` gives one that has no role."""
    text = without_other_people(sentence)
    roles, names = roles_in(text), institutions_in(text)
    if not roles:
        name = next((name for name in names if _WORKS_AT.search(text, 0, name.start)), None)
        if name and (
            step := _dated(Step(sentence, Role(name.start, name.start, "", False), name.text), text, text)
        ):
            yield step
        return
    ends = _clause_ends(text, roles)
    for run in filter(partial(_is_subjects, text), _runs(text, roles, names)):
        last = run[-1]
        places, years = _places(text, run, ends[last], names), YEAR.findall(text, last.end, ends[last])
        for count, role in enumerate(run):
            dates = text[role.end : ends[role]]
            if len(years) == len(run) > 1 and f"and {years[-1]}" in text:
                dates = years[count]
            elif role is roles[0] and not YEAR.search(dates) and _OPENS_WITH_DATE.match(text):
                dates = text[: role.start]
            own = places[:1] if role.is_degree else places
            if len(run) > 1 and len(places) > 1 and (role.is_degree or "respectively" in text):
                own = [places[count]] if len(places) == len(run) and "respectively" in text else []
            field = field_of(text, role, names) or field_of(text, last, names)
            for place in own or [""]:
                if step := _dated(Step(sentence, role, place, field), text, dates):
                    # The years of a list of places do not say which is whose.
                    yield replace(step, start=None, end=None) if len(own) > 1 else step
