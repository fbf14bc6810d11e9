"""Finding the institutions that a line names, and the key that joins their spellings."""

import re
from collections.abc import Mapping, Sequence
from enum import IntEnum
from functools import cache, lru_cache
from itertools import chain
from typing import Any, NamedTuple

from topiccrawl.files.shipped import whole_lines
from topiccrawl.scholar.wording import DEGREE, POST
from topiccrawl.scholar.years import MONTH
from topiccrawl.text.chinese import HAN
from topiccrawl.text.institution_keys import institution_key, known_institutions
from topiccrawl.text.names import is_plain_word


class Rank(IntEnum):
    """How surely a name is a whole institution. A laboratory or institute is often part of a university."""

    GUESSED = 1
    INSTITUTE = 2
    SURE = 3


class Named(NamedTuple):
    text: str
    start: int
    end: int
    rank: Rank


_NOT_IN_A_NAME = rf"""(?:Home|Phone|Office|Tel(?![\ -]Aviv)|Fax|Room|E-?mail|Prof(?:essor)?|Dr|The|All|In|At
    |From|I|He|She|My|And
    |Computer(?=\ Sci)|(?<=Computer\ )Sciences?|Electrical(?=\ Eng)|(?<=Electrical\ )Engineering
    |Department|Dept|Assistant|Associate|Lecturer|Student|Copyright|Since|Present|(?i:{MONTH})|Ph\.?D|[BM]\.?Sc?)\b"""
_WORD = rf"(?!{_NOT_IN_A_NAME})(?:St\.|[A-ZÀ-ÖØ-Þ](?:[\w&/-]|['’](?!s\ [A-Z]\w+\ [A-Z])|\.(?=\w))*+)"
_WORDS = rf"{_WORD}(?:\ {_WORD}){{0,3}}"
_SUBJECT = (
    r"(?:Science|Technolog|Engineering|Econom|Financ|Tele|Astronaut|Art|Law|Design|Applied|Research|Medic)"
)
_NAME_AFTER = rf"{_WORDS}(?:\ (?:and|&)\ (?={_SUBJECT}){_WORDS})?(?:\ (?:of|in)\ China)?"
# These towns name one campus of a system of universities.
_CAMPUS = r"""(?:\ \(\w+\))?(?:,\ |\ ?[-–]\ ?|\ at\ |\ in\ |\ )(?:Berkeley|Los\ Angeles|San\ Diego|San\ Francisco
    |Santa\ Barbara|Santa\ Cruz|Davis|Irvine|Riverside|Merced|Urbana(?:.{1,3}Champaign)?|Austin|Madison|Amherst
    |Chapel\ Hill|College\ Park|Boulder|(?<=Kong,\ )Shenzhen|Lausanne)"""
_NO_STREET = r"(?!\ (?:Ave|St\b|Street|Park|Road|Drive|Press|Station|Prof|Fellowship|Award))"
_SPELT_UNIVERSITY = r"Un[eirsv]{4,7}ty"  # Typing errors in this word are common.
_UNIVERSITY = re.compile(
    rf"""\b(?:(?:{_WORD}\ ){{0,3}}(?:{_SPELT_UNIVERSITY}|Univ\.?|U\.)\ of\ (?:the\ )?{_NAME_AFTER}
           (?:{_CAMPUS}|\ at\ {_WORDS})?
       | (?:Technische\ |Freie\ |Vrije\ )?(?:Universi(?:t[éäàae]|dad)\w*|Politecnico|[ÉE]cole)
           (?:\ (?:(?:de|di|del|della|degli|des|zu|of|la)\ )*{_WORD}){{1,4}}(?:\ [a-z]\w+(?=\ \([A-Z]))?
       | Indian\ Institute\ of\ Technology(?:\ \(\w+\))?(?:,\ |\ ?[-–]\ ?|\ at\ |\ )(?!India)(?:New\ )?{_WORD}
       | University\ (?:College|at)\ {_WORD} | (?:College\ of\ )?William\ (?:&|and)\ Mary
       | (?:{_WORD}\ (?:&\ )?){{1,4}}(?<!&\ )(?:{_SPELT_UNIVERSITY}|Univ\b
           |College(?!\ of\ (?!London|New))|Polytechnic(?:\ Institute)?
           |Institute\ of\ (?:Science\ and\ )?Technology(?:\ and\ Science|{_CAMPUS})?
           |Academy\ of\ (?:\w+\ )?Sciences?){_NO_STREET}(?:\ London|\ Dublin)?
       | UC{_CAMPUS} | (?:UC|TU|IIT|SUNY)[\ -]{_WORD})""",
    re.VERBOSE,
)
_INSTITUTE = re.compile(
    rf"""\b(?:{_WORD}[\ -]){{1,5}}(?:Institut[eo]?|Laborator(?:y|ies)|Labs|Hospital|Foundation|Museum|Survey
        |Corporation
           |Technologies|Company|Academy|Inc|Corp|Ltd|LLC|GmbH)\b(?:(?:\ \(\w+\))?\ (?:of|for)\ {_NAME_AFTER})?
       | \b(?:Institute|MPI)\ (?:of|for)\ {_NAME_AFTER}""",
    re.VERBOSE,
)
_HAS_UNIVERSITY = re.compile(r"Un[iv]|U\. of|College|Poli|Poly|Technology|Academy|cole |UC|TU|IIT|SUNY")
_HAS_INSTITUTE = re.compile(
    r"Institut|Lab|Hospital|Foundation|Museum|Survey|Co[rm]p|Technologies|Acad|Inc|Ltd|LLC|GmbH|MPI"
)
_INTRODUCED = re.compile(
    rf"(?:\b(?:at|from|joined|(?:[Ff]ounder|CEO|CTO)\ of)\ |@\ ?)(?:the\ )?"
    rf"({_WORD}(?:\ (?:(?:of|for|&)\ )?{_WORD}){{0,6}})",
    re.VERBOSE,
)
_UNIT = re.compile(
    rf"""\b(?:Department|Dept\.?|School|Faculty|College
        |Division)\ of\ {_WORD}(?:\ (?:(?:and|&|of|for)\ )?{_WORD}){{0,6}}
       | \b(?:{_WORD}\ (?:(?:and|&)\ )?){{1,4}}(?:Department|Dept)\b
       | [{HAN}]{{1,14}}?(?:学院|学部|研究所|研究院|(?<![联院在])系(?![统列所别]))""",
    re.VERBOSE,
)
_HAS_UNIT = re.compile("Dep|School|Faculty|College|Division|[院部所系]")
_PART_OF_ONE = re.compile(
    r"\b(?:Group|Team|Department|Dept|Division|Faculty|School of|College of|Cent(?:er|re)|Lab|Program)\b"
)
_CHINESE_LEAD_IN = re.compile(
    r"""(?:毕业|就读|[任就供]职|任教|工作|受聘)于|毕业(?:院校|学校)|[现曾历担][任为在]|加入|进入|调入|入[职选]
        |取得|获得|担任|[赴在于从是获]|至?今
        |(?<=\d)[年月日]起?(?:至|到|任|为)?|[和与及](?=[^大]{2,8}大学)(?<!协和)|分别|先后|本科|[博硕学]士后?
        |所[在属](?:单位|院系|系所|学院|部门)|工作单位|版权所有|(?:通[讯信])?地址""",
    re.VERBOSE,
)
_CHINESE_UNIVERSITY = re.compile(
    rf"""中(?:国(?:社会|农业|医学)?科学|科)院(?:大学|[{HAN}]{{2,12}}?研究[所院])?
       | [{HAN}]{{2,12}}?(?:大学(?![生本路])(?:[{HAN}]{{2,4}}分校)?|(?:理工|师范|职业技术)学院)""",
    re.VERBOSE,
)
# 学院 is a school of a university as a rule. One that has a school of its own is a college.
_CHINESE_INSTITUTE = re.compile(
    rf"""[{HAN}]{{2,18}}?(?:公司|研究[所院]|医院|集团|设计院)
       | (?<![{HAN}])[{HAN}]{{2,6}}?学院(?=[{HAN}]{{2,12}}学院)""",
    re.VERBOSE,
)
# A common theme comes with a CV from this university, which many leave in place.
_PLACEHOLDER = re.compile("Git[Hh]ub University")
_WORD_OF_TEXT = re.compile(r"[A-Z][\w&]*")


_LISTED = [line.split("; ") for line in whole_lines("topiccrawl.scholar", "short_names.txt")]
_FULL_NAMES = {name: names[0] for names in _LISTED for name in names if name != "[companies]"}
_COMPANIES = {names[0] for names in _LISTED[_LISTED.index(["[companies]"]) :]}
#: What a company's name may end in or not, as the writer likes.
_COMPANY_ENDING = re.compile(
    r"(?:,? (?:Research|AI|Labs?|Technologies|Inc|Corp|Corporation|Ltd|LLC|GmbH|L\.?L?\.?P)\b\.?)+$"
)


@cache
def _known_by_first_word() -> dict[str, list[str]]:
    by_word: dict[str, list[str]] = {}
    for name in sorted(_FULL_NAMES, key=len, reverse=True):
        by_word.setdefault(_WORD_OF_TEXT.findall(name)[0], []).append(name)
    return by_word


@lru_cache(maxsize=4096)
def full_name(name: str) -> str:
    """The name of a well-known institution for a short one, such as `UIUC` or `Toronto`. Otherwise `name`."""
    listed = (full for short, full in _FULL_NAMES.items() if short.casefold() == name.casefold())
    guesses = (f"University of {name}", f"{name} University") if name.isalpha() and name.isascii() else ()
    known = (guess for guess in guesses if institution_key(guess) in known_institutions().by_key)
    return next(chain(listed, known), name)


@lru_cache(maxsize=4096)
def institution_id(name: str) -> str:
    """The key by which `topiccrawl institutions` knows the institution."""
    return institution_key(full_name(_COMPANY_ENDING.sub("", full_name(name)))) if name else ""


def is_company(name: str) -> bool:
    return full_name(name) in _COMPANIES or bool(_COMPANY_ENDING.search(name))


def are_one(one: Mapping[str, Any], other: Mapping[str, Any]) -> bool:
    """Whether two entries of one career are at one institution, which one may name by initials or without its town."""
    short, long = sorted((f"{full_name(each['institution'])} " for each in (one, other)), key=len)
    return (
        one["institution_id"] == other["institution_id"]
        or long.startswith(short)
        or _spells(long, short.strip())
    )


def with_own_acronyms(name: str, lines: Sequence[str]) -> str:
    """What `name` stands for on a page that spells it out in front of brackets, and else `name`.

    That is nothing if it is no institution there, as in `Master of Science in Robotics (MSR)`.
    """
    spelling = next((line for line in lines if f" ({name})" in line), "") if name.isupper() else ""
    before = spelling.partition(f" ({name})")[0]
    if spelt := next((each for each in institutions_in(before) if each.end == len(before)), None):
        return spelt.text if spelt.rank is Rank.SURE or name not in _FULL_NAMES else name
    return "" if _spells(before, name) else name


def _spells(text: str, acronym: str) -> bool:
    return bool(acronym) and "".join(re.findall(r"\b[A-Z]", text)).endswith(acronym)


def _without_lead_ins(text: str) -> str:
    """Chinese has no spaces, so the words that lead up to a name are blanked out."""
    return _CHINESE_LEAD_IN.sub(lambda words: "|" * len(words[0]), text)


def _chinese_names(text: str) -> list[Named]:
    plain = _without_lead_ins(text)
    return [
        Named(found[0], *found.span(), rank)
        for pattern, rank in ((_CHINESE_UNIVERSITY, Rank.SURE), (_CHINESE_INSTITUTE, Rank.INSTITUTE))
        for found in pattern.finditer(plain)
    ]


def _latin_names(text: str) -> list[Named]:
    names = []
    if _HAS_UNIVERSITY.search(text):
        names += [Named(found[0], *found.span(), Rank.SURE) for found in _UNIVERSITY.finditer(text)]
    known = _known_by_first_word()
    for word in _WORD_OF_TEXT.finditer(text):
        for name in known.get(word[0], ()):
            start, end = word.start(), word.start() + len(name)
            is_whole = not (text[end : end + 1].isalnum() or text[start - 1 : start].isalnum())
            # `Berkeley, CA` is an address, and `MIT Press` a publisher.
            if (
                text.startswith(name, start)
                and is_whole
                and not re.match(r", [A-Z]{2}\b| Press| Scholar| (?:Ph\.?D\.? )?Fellowship", text[end:])
                and not (text[start - 1 : start] == "(" and _spells(text[:start], name))
            ):
                names.append(Named(name, start, end, Rank.SURE))
                break
    if _HAS_INSTITUTE.search(text):
        names += [Named(found[0], *found.span(), Rank.INSTITUTE) for found in _INSTITUTE.finditer(text)]
    for found in _INTRODUCED.finditer(text):
        is_unit = re.match(r" (?:[Dd]ep|group|lab|team|program)", text[found.end() :])
        name = re.sub(r"(?<=Research) (?:Group|Team)$", "", found[1])
        if not is_unit and may_be_institution(name):
            names.append(Named(name, found.start(1), found.start(1) + len(name), Rank.GUESSED))
    return names


def institutions_in(text: str) -> list[Named]:
    """The names in `text`, in order. Of two that overlap, the surer is kept, and then the longer."""
    names = _latin_names(text) if text.isascii() else _latin_names(text) + _chinese_names(text)
    kept: list[Named] = []
    for name in sorted(names, key=lambda name: (-name.rank, name.start - name.end)):
        if all(name.end <= other.start or other.end <= name.start for other in kept):
            kept.append(name)
    return sorted((name for name in kept if not _PLACEHOLDER.match(name.text)), key=lambda name: name.start)


def unit_in(text: str, institution: Named | None = None) -> Named | None:
    """The department, school or faculty that `text` names beside `institution`."""
    if not _HAS_UNIT.search(text):
        return None
    if institution:
        text = text[: institution.start] + "|" * len(institution.text) + text[institution.end :]
    if not text.isascii():
        text = _without_lead_ins(text)
    return Named(found[0], *found.span(), Rank.GUESSED) if (found := _UNIT.search(text)) else None


def may_be_institution(text: str) -> bool:
    """Whether a line or cell, where an institution is due, is a name and no part of one."""
    is_name = re.fullmatch(rf"{_WORD}(?:\ (?:(?:of|for|&|and)\ )?{_WORD}){{0,5}}", text, re.VERBOSE)
    if not is_name or (all(map(is_plain_word, text.lower().split())) and not text.endswith(" AI")):
        return False
    return not (_PART_OF_ONE.search(text) or POST.search(text) or DEGREE.search(text))
