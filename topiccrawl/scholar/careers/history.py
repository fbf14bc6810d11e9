"""A person's education and work, from the lists and the biography on a page."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

from topiccrawl.scholar.careers.institutions import Rank, institution_id, institutions_in
from topiccrawl.scholar.careers.steps import Step, steps_in
from topiccrawl.scholar.entries import content_lines
from topiccrawl.scholar.headings import is_heading
from topiccrawl.scholar.lines import LabelledPage, sentences
from topiccrawl.scholar.names import names_in
from topiccrawl.scholar.wording import DEGREE, POST, is_doctorate
from topiccrawl.scholar.years import ONLY_DATE, YEAR

_PRONOUN = re.compile(r"\b(?:I|[Mm]y|[Hh]e|[Ss]he|[Hh]is|[Hh]er)\b(?!\.)")
_TELLING_VERB = re.compile(r"\b(?:is|was|received|joined|earned|holds|obtained|has)\b")
_MAY_TELL = re.compile(r" at | from |join|Univ|@|Ph\.? ?D|大学|学院|[博硕学]士")
_NEWS = re.compile(r"\W*(?:[A-Z][a-z]{2,8}\.? (?:\d\d?\w{0,2},? )?)?(?:\d\d?[/.-]){0,2}(?:19|20)\d\d\b(?!年)")
_ABOUT_OTHERS = re.compile(
    r"\b(?:[Ii]f you|[Yy]our|wife|husband|son|daughter|father|mother|looking for)\b|欢迎|招"
)
_CHINESE_CLAUSE = re.compile(r"[；;。]|[，,](?=(?:并|后|随后)?于?\d{4}|现[任为]|曾|同年|目前|于)")
_SOMEONE_FIRST = re.compile(r"[A-Z][a-z]+ [A-Z][a-z]+(?: [A-Z][a-z]+)? ?[,(:]")
_REMARK = re.compile(r"Advis|Supervis|Mentor|Thesis|Dissert|Host|Work|Co-?advi")
_LISTED = ("education", "work")
_LONGEST_CELL = 160
_MOST_COMPARED, _LONGEST_REMARK, _FORM_LINES, _OPENING_LINES = 100, 8, 150, 30
_SCHOOL_FIELD = re.compile(r"毕业(?:院校|学校) ?[:：]?\s?([^\s:：]{4,30})(?=\s|$)")
_DEGREE_FIELD = re.compile(r"^(?:最[高终])?学 ?位 ?[:：]?\s?(\S+)", re.MULTILINE)


def is_english_story(line: str, name: str) -> bool:
    """Whether `line` is prose about the writer or the owner, as a biography is."""
    if len(line) <= 25:
        return False
    words = (word for word in name.split() if len(word) > 2)
    return bool(_PRONOUN.search(line) or (_TELLING_VERB.search(line) and any(word in line for word in words)))


def _is_story(line: str, name: str) -> bool:
    if "。" not in line and "，" not in line:
        return is_english_story(line, name)
    return bool(re.search("[于任获在为]", line)) and (
        "。" in line[:-1] or not line[0].isdigit() or "年" in line[:6]
    )


def _told_steps(line: str, label: str, name: str) -> Iterator[Step]:
    """The steps in a paragraph of a biography."""
    if _NEWS.match(line) and label not in _LISTED and line.isascii():
        return
    given, surname = name.partition(" ")[0], name.rpartition(" ")[2]
    for sentence in sentences(line):
        if not _MAY_TELL.search(sentence) or _ABOUT_OTHERS.search(sentence):
            continue
        if "，" in sentence or "。" in sentence:
            if label in (*_LISTED, "basic") or (name and line.startswith(name)):
                clauses = filter(None, _CHINESE_CLAUSE.split(sentence))
                for clause in clauses:
                    for step in steps_in(clause, is_prose=True):
                        # Chinese has no tense. The undated post with which a biography opens is the present one.
                        opens = name and clause.startswith(name) and step.post and not step.start
                        yield replace(step, is_current=True) if opens and step.is_current is None else step
            continue
        subject = _PRONOUN.search(sentence)
        is_first_person = subject and subject[0] in ("I", "my", "My")
        is_named = name and (given in sentence[:40] or surname in sentence[:40])
        if is_first_person or is_named or (subject and label not in ("students", "other")):
            yield from steps_in(sentence, is_prose=True)


def _parts_in(line: str) -> set[str]:
    """Which of an entry's three parts the line holds."""
    if len(line) > _LONGEST_CELL or _REMARK.match(line):
        return set()
    named = any(name.rank is Rank.SURE for name in institutions_in(line))
    found = {
        "date": YEAR.search(line),
        "role": DEGREE.search(line) or POST.search(line),
        "institution": named,
    }
    return {part for part, is_found in found.items() if is_found}


def _entries(lines: Sequence[str]) -> Iterator[tuple[list[str], str]]:
    """The lines of each entry, and the line of an institution that heads it and others.

    An entry has its dates, its role and its institution once, so a line that repeats one starts the next.
    """
    entry: list[str] = []
    has: set[str] = set()
    heading = ""
    for line in lines:
        parts = _parts_in(line)
        ends_span = (
            entry and ONLY_DATE.fullmatch(line) and ONLY_DATE.fullmatch(entry[-1]) and len(entry[-1]) < 12
        )
        if parts & has and not ends_span:
            yield entry, heading if "institution" not in has else ""
            if "institution" in has:
                heading = entry[0] if _parts_in(entry[0]) - {"date"} == {"institution"} else ""
            entry, has = [], set()
        if parts or (len(entry) < 5 and len(line) < 60 and (entry or line.istitle() or line.isupper())):
            entry.append(line)
        has |= parts
    if has:
        yield entry, heading if "institution" not in has else ""


def _listed_steps(lines: Sequence[str], is_education: bool, is_headed: bool) -> Iterator[Step]:
    """The steps of a list. Without a heading of education or work, only entries that name a role count."""
    cells = [part for text, _ in content_lines(lines) for part in re.split("(?<=.{8})；", text) if part]
    for entry, heading in _entries(cells):
        if not is_headed and _SOMEONE_FIRST.match(entry[0]) and any(names_in(entry[0][:40])):
            continue  # A list of students also has degrees and institutions.
        for step in steps_in("\n".join(entry), is_prose=False, is_education=is_education):
            if heading and (len(entry) == 1 or not step.institution):
                step.institution = institutions_in(heading)[0].text
            step.text = " ".join(entry)
            if step.role:
                is_step = bool(step.institution or step.start or (is_headed and step.is_education))
            else:
                is_dated_line = step.start and len(entry) == 1 and len(step.text) > 20
                is_step = is_headed and bool(step.institution or is_dated_line)
            if is_step:
                yield step


def _lists_and_stories(page: LabelledPage, name: str) -> Iterator[Step]:
    listed: list[str] = []
    heading = first_label = ""
    for place, (line, label) in enumerate(zip(*page, strict=True)):
        heads = len(line) < 45 and bool(heading or label in _LISTED) and is_heading(line)
        is_story = not heads and (label != "publications" or place < _OPENING_LINES) and _is_story(line, name)
        # A list's remarks and courses may have other labels, so under a heading it goes on where it resumes.
        resumes = heading and any(later in _LISTED for later in page.labels[place : place + _LONGEST_REMARK])
        is_listed = not (heads or is_story) and (label in _LISTED or resumes)
        if listed and not is_listed:
            yield from _listed_steps(listed, (heading or first_label) == "education", bool(heading))
            listed = []
        if is_listed:
            first_label = first_label if listed else label
            listed.append(line)
        elif is_story:
            yield from (step for step in _told_steps(line, label, name) if step.institution)
        if heads or not (resumes or label in _LISTED):
            heading = label if heads and label in _LISTED else ""
    if listed:
        yield from _listed_steps(listed, (heading or first_label) == "education", bool(heading))


def _degree_in_form(lines: Sequence[str]) -> list[Step]:
    """Chinese faculty systems state the last degree in two fields of a form."""
    form = "\n".join(lines[:_FORM_LINES])
    school = _SCHOOL_FIELD.search(form)
    if not school:
        return []
    degree = (field := _DEGREE_FIELD.search(form)) and DEGREE.search(field[1])
    return [
        Step(school[0].replace("\n", " "), True, degree[0] if degree else "", school[1], is_current=False)
    ]


def steps_of(page: LabelledPage, name: str) -> list[Step]:
    """The owner's degrees and posts, in the page's order."""
    return [*_lists_and_stories(page, name), *_degree_in_form(page.lines)]


def as_entry(step: Step) -> dict[str, Any]:
    entry: dict[str, Any] = {"text": step.text, "start": step.start, "end": step.end}
    entry |= {"institution": step.institution, "institution_id": institution_id(step.institution)}
    if step.is_education:
        entry |= {"degree": step.role, "field": step.field, "doctorate": is_doctorate(step.role)}
    else:
        entry["position"] = step.role
    return entry | {"current": bool(step.is_current)}


@lru_cache(maxsize=1024)
def level_of(degree: str) -> str:
    """`bachelor`, `master` or `doctorate`. A degree of no known level is its own."""
    if is_doctorate(degree):
        return "doctorate"
    if re.match(r"B|UNDERG|[AS]C?\.?B|.*(?:学士|本科)", degree.upper()):
        return "bachelor"
    return "master" if re.match(r"M(?!\.?D)|[AS]\.M|.*硕士", degree.upper()) else degree.replace(".", "")


def _role_key(entry: dict[str, Any]) -> str:
    if "position" in entry:
        return re.sub(r"^post\W*doc.*", "postdoc", entry["position"].casefold())
    return level_of(entry["degree"])


def _are_one_step(one: dict[str, Any], other: dict[str, Any]) -> bool:
    roles, places = {_role_key(one), _role_key(other)}, {one["institution_id"], other["institution_id"]}
    if len(roles - {""}) > 1 or len(places - {""}) > 1 or ("" in roles and "" in places):
        return one["text"] == other["text"] and len(roles) == len(places) == 1
    if one["start"] is None or other["start"] is None:
        # The year in which someone joined an institution need not be that of their present post there.
        is_joining = any(each["start"] and not _role_key(each) for each in (one, other))
        return len(roles) == 1 or ("" in roles and not (is_joining and "position" in one))
    if one["start"] == one["end"] or other["start"] == other["end"]:
        return not {one["start"], one["end"]}.isdisjoint({other["start"], other["end"]})
    return (one["start"], one["end"]) == (other["start"], other["end"])


def without_repeats(entries: Iterable[dict[str, Any]]) -> list[dict[str, Any]]:
    """One entry for a step that both the biography and a list state, with all that either says of it."""
    kept: list[dict[str, Any]] = []
    for entry in entries:
        same = next((earlier for earlier in kept[-_MOST_COMPARED:] if _are_one_step(earlier, entry)), None)
        if same is None:
            kept.append(dict(entry))
            continue
        has_span = entry["start"] is not None and entry["start"] != entry["end"]
        if same["start"] is None or (has_span and same["start"] == same["end"]):
            same |= {key: entry[key] for key in ("start", "end")}
            if has_span:
                same |= {key: value for key, value in entry.items() if value or key == "current"}
        same["current"] |= entry["current"] and same["start"] == same["end"] and same["end"] is None
        same |= {
            key: value for key, value in entry.items() if not same[key] and key not in ("end", "current")
        }
    return kept
