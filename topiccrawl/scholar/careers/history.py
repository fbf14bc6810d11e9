"""A person's education and work, from the lists and the biography on a page."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

from topiccrawl.scholar.careers.institutions import are_one, institution_id, with_own_acronyms
from topiccrawl.scholar.careers.lists import listed_steps
from topiccrawl.scholar.careers.prose import told_steps
from topiccrawl.scholar.careers.roles import Step, roles_in
from topiccrawl.scholar.entries import NUMBERING
from topiccrawl.scholar.headings import is_heading, opens_section, section_named
from topiccrawl.scholar.lines import LabelledPage, sentences
from topiccrawl.scholar.names import names_in
from topiccrawl.scholar.wording import DEGREE, is_doctorate
from topiccrawl.scholar.years import MONTH

#: A degree or a post, with the columns of the `education` or `work` table.
Entry = dict[str, Any]

_PRONOUN = re.compile(r"\b(?:I|[Mm]y|[Hh]e|[Ss]he|[Hh]is|[Hh]er)\b(?!\.)")
_TELLING_VERB = re.compile(r"\b(?:is|was|received|joined|earned|holds|obtained|has)\b")
_NEWS = re.compile(
    rf"\W*(?:(?i:{MONTH})\.?,? (?:\d\d?\w{{0,2}},? )?)?(?:\d\d?[/.-]){{0,2}}(?:19|20)\d\d\b(?!年)"
)
_ABOUT_OTHERS = re.compile(
    r"\b(?:[Ii]f you|[Yy]our|wife|husband|partner|son|daughter|father|mother"
    r"|looking for|openings|hiring|recruiting|[Cc]ongrat\w+)\b|欢迎|招"
)
_CHINESE_CLAUSE = re.compile(r"[；;。]|[，,](?=(?:并|后|随后)?于?\d{4}年|现[任为]|曾|同年|目前|于)")
_POSTDOC = re.compile(r"post\W*doc.*")
_LISTED = ("education", "work")
_MOST_COMPARED, _LONGEST_REMARK, _FORM_LINES, _OPENING_LINES = 100, 8, 150, 30
_FORM_FIELD = re.compile(r"(?:毕业(?:院校|学校)|(?:最[高终])?学 ?位) ?[:：]?\s?[^\s:：]{2,30}(?=\s|$)")


def is_english_story(line: str, name: str) -> bool:
    """Whether `line` is prose about the writer or the owner, as a biography is."""
    if len(line) <= 20:
        return False
    words = (word for word in name.split() if len(word) > 2)
    return bool(_PRONOUN.search(line) or (_TELLING_VERB.search(line) and any(word in line for word in words)))


def _is_chinese_story(line: str) -> bool:
    is_entry = "。" not in line[:-1] and line[0].isdigit()
    return bool(re.search("[。，]", line) and re.search("[于任获在为]", line)) and not is_entry


def _english_steps(line: str, label: str, name: str) -> Iterator[Step]:
    given, surname = name.partition(" ")[0], name.rpartition(" ")[2]
    for sentence in [] if _NEWS.match(line) else sentences(line):
        subject = _PRONOUN.search(sentence)
        is_first_person = subject and subject[0] in ("I", "my", "My")
        is_named = name and (given in sentence[:40] or surname in sentence[:40])
        is_own = is_first_person or is_named or (subject and label not in ("students", "other"))
        if is_own and not _ABOUT_OTHERS.search(sentence):
            # A sentence with no subject but `my` may be about my student, and is then no source of posts.
            has_subject = is_named or re.search(r"\b(?:I|[Ss]?[Hh]e)\b", sentence)
            yield from (step for step in told_steps(sentence) if has_subject or not step.role.post)


def _chinese_steps(line: str, name: str) -> Iterator[Step]:
    for clause in _CHINESE_CLAUSE.split(line):
        # Chinese has no tense. The undated post with which a biography opens is the present one.
        is_now = (name and clause.startswith(name)) or re.match("现[任为]|目前", clause)
        for step in [] if _ABOUT_OTHERS.search(clause) else listed_steps([clause]):
            yield replace(step, is_current=True) if is_now and step.role.post and not step.start else step


def _entry_steps(lines: list[str], section: str) -> Iterator[Step]:
    """Without a heading a list may be of anything, so an entry must be dated or stand on one line."""
    cells = [
        cell[number.end() :] if (number := NUMBERING.match(cell)) else cell
        for line in lines
        for cell in re.split("(?<=.{8})；", line)
        # Bullets below an entry that has none describe the work.
        if line[0] not in "-*•" or line[0] == lines[0][0]
    ]
    for step in listed_steps(cells, section == "work"):
        # A list of students has degrees and institutions too, each after a name.
        if section in _LISTED or (
            (step.start or step.text in cells) and not any(names_in(step.text[: step.role.start]))
        ):
            yield step


def _heading(line: str, label: str, is_past_menu: bool) -> str:
    """The label of the section that a line heads, if it heads one. News and hobbies are `other`."""
    if len(line) >= 45 or DEGREE.fullmatch(line):
        return ""
    section = section_named(line)
    if is_heading(line):
        return section or label
    if section == "other":
        return section if is_past_menu and len(line.split()) < 4 else ""
    opens_list = section == label and label in _LISTED and opens_section(line) and not roles_in(line)
    return section if opens_list else ""


def steps_of(page: LabelledPage, name: str) -> Iterator[Step]:
    """The owner's degrees and posts, in the page's order. Some lack a role or an institution."""
    listed: list[str] = []
    section, is_past_menu = "", False
    for place, (line, label) in enumerate(zip(*page, strict=True)):
        heading = _heading(line, label, is_past_menu)
        # A list's remarks and courses may have other labels, so under a heading it goes on where it resumes.
        resumes = section in _LISTED and not set(_LISTED).isdisjoint(
            page.labels[place : place + _LONGEST_REMARK]
        )
        if listed and (heading or not (resumes or label in _LISTED)):
            yield from _entry_steps(listed, section)
            listed, section = [], ""
        section = heading or section
        is_paper = label == "publications" and place > _OPENING_LINES and not resumes
        if heading or section == "other" or is_paper:
            continue
        if _is_chinese_story(line):
            if label in (*_LISTED, "basic") or (name and line.startswith(name)):
                yield from _chinese_steps(line, name)
        elif is_english_story(line, name):
            is_past_menu = True
            yield from _english_steps(line, label, name)
        elif resumes or (label in _LISTED and section in ("", "basic", "interests", *_LISTED)):
            is_past_menu = True
            listed.append(line)
    yield from _entry_steps(listed, section)
    # Chinese faculty systems state the last degree in two fields of a form.
    if len(form := _FORM_FIELD.findall("\n".join(page.lines[:_FORM_LINES]))) == 2:
        yield from listed_steps([" ".join(" ".join(form).split())])


def with_keys(entry: Entry) -> Entry:
    """An entry with the fields that follow from its institution and degree."""
    keys = {"doctorate": is_doctorate(entry["degree"])} if "degree" in entry else {}
    return entry | keys | {"institution_id": institution_id(entry["institution"])}


def entries_in(steps: Sequence[Step], lines: Sequence[str]) -> dict[str, list[Entry]]:
    """The `education` and `work` of a page with these `lines`, and as `gaps` the steps that lack a part.

    `place` keeps the page's order across the three.
    """
    entries: dict[str, list[Entry]] = {label: [] for label in (*_LISTED, "gaps")}
    for place, step in enumerate(steps):
        role, institution = step.role, with_own_acronyms(step.institution, lines)
        entry: Entry = (
            {"degree": role.text, "field": step.field} if role.is_degree else {"position": role.text}
        )
        entry |= {"text": step.text, "start": step.start, "end": step.end, "institution": institution}
        label = "gaps" if not (role.text and institution) else "education" if role.is_degree else "work"
        entry = with_keys(entry) | {"institution": institution and step.institution}
        entries[label].append(entry | {"current": step.is_current, "place": place})
    return entries


@lru_cache(maxsize=1024)
def level_of(degree: str) -> str:
    """`bachelor`, `master` or `doctorate`. A degree of no known level is its own."""
    if is_doctorate(degree):
        return "doctorate"
    if re.match(r"B|UNDERG|[AS]C?\.?B|.*(?:学士|本科)", degree.upper()):
        return "bachelor"
    return "master" if re.match(r"M(?!\.?D)|[AS]\.M|.*硕士", degree.upper()) else degree.replace(".", "")


def _are_one_role(one: Entry, other: Entry) -> bool:
    if "degree" in one:
        return level_of(one["degree"]) == level_of(other["degree"])
    posts = (_POSTDOC.sub("postdoc researcher", each["position"].casefold()) for each in (one, other))
    short, long = sorted(posts, key=len)
    # `Researcher` may stand for `Senior Researcher` while both are held, but is else an earlier post.
    return short == long or (short in long and one["current"] and other["current"])


def are_one_step(one: Entry, other: Entry) -> bool:
    if not (_are_one_role(one, other) and are_one(one, other)):
        return False
    if one["start"] is None or other["start"] is None:
        return True
    if one["start"] == one["end"] or other["start"] == other["end"]:
        return not {one["start"], one["end"]}.isdisjoint({other["start"], other["end"]})
    return one["start"] == other["start"]


def without_repeats(entries: Iterable[Entry]) -> list[Entry]:
    """One entry for a step that both the biography and a list state, with all that either says of it."""
    kept: list[Entry] = []
    for entry in entries:
        same = next((earlier for earlier in kept[-_MOST_COMPARED:] if are_one_step(earlier, entry)), None)
        if same is None:
            kept.append(dict(entry))
            continue
        adds_years = not same["start"] or entry["start"] != entry["end"]
        if entry["start"] and same["start"] == same["end"] and adds_years:
            # A span that ends in the year of an expected degree does not finish it.
            is_current = entry["current"] or (same["current"] and "degree" in same)
            same |= {key: value for key, value in entry.items() if value and key != "place"}
            same |= {"end": entry["end"], "current": is_current}
        elif not same["start"]:
            same["current"] |= entry["current"]
        if entry.get("field") and not same["field"]:
            same["field"] = entry["field"]
    return kept
