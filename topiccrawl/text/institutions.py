"""From an affiliation to the name of its institution, in English or Chinese.

Departments, institutes, laboratories and teaching hospitals roll up to the institution that they belong to.
`institution_keys.institution_key` then tells which names are one institution.
"""

import re
from functools import lru_cache

from .chinese import HAN
from .chinese_institutions import chinese_institutions
from .institution_keys import abbreviation_key, known_institutions

# Real addresses stay under 400 characters, and the institution is near the start of a longer text too.
LONGEST_ADDRESS = 1000

_CHINESE = re.compile(f"[{HAN}]{{2}}")
# The institution is the part of an address that sounds most like one. The likeliest kinds come first.
_KINDS_OF_INSTITUTION = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"^(?!.*(?:hospital|clinic|klinik)).*(?:[uü]ni[vw]ers[iyz]|\buniv\b|hochschule|polit[eé]cnic|polytechni)",
        r"academy of|\bacad\b|institute of (?:science and )?technology|\bcollege$|^(?!college).*college"
        r"|(?-i:\b(?:ETH|EPFL|MIT|KU|TU|UC)\b)",
        r"universi|hospital|clinic|klinik|\b(?:inc|ltd|llc|gmbh|corp|corporation|company|foundation|council)\b",
        r"^(?!institut|school|college|cent|lab).*(?:institut|national lab|zentrum)",
        r"institut|istituto|^ministry|agency|museum",
        r"cent(?:er|re|ro)\b|laborator|school|college",
    )
]
_SUBUNIT = re.compile(
    r"^(?:d[eé]pt|d[eé]part|dipart|divisi|facult|section|unit\b|chair|program)|\bdepartment$",
    re.IGNORECASE,
)
_KEY_LABORATORY = re.compile(r"\bkey lab", re.IGNORECASE)
_STREET = re.compile(
    r"^(?:no\.? ?)?\d+\b|\b(?:road|rd|street|avenue|ave|blvd?|drive|park|town|city|campus)\.?$", re.IGNORECASE
)
_PART_OF_UNIVERSITY = re.compile(
    r"(?:.*Hospital (?:of|[Aa]ffiliated (?:to|with))|(?:Department|School|Faculty) of .* at)"
    r" (?:the )?(.*\bUniversity\b.*)"
)
# The campuses of these are universities of their own, named by the next part of the address.
_SYSTEMS = {"University of California", "California State University", "State University of New York"}

_LEGAL_FORM = re.compile(
    r"(?i:inc|incorporated|ltd|limited|ltda|l\.?l\.?[cp]|plc|gmbh|corp|(?:co|pty|pvt|pte)\.? ?ltd)\b\.?(?: .*)?"
    r"|Co\.?|(?:S\.A|S\.L|B\.V|N\.V|L\.P|S\.p\.A|S\.r\.l|K\.K)\.?|A/S"
)
_AND = re.compile(r"(?:^| )(?:and|&) ")
# "Ministry of Education" and "National Heart" can be the start of a list. "University of Oslo" cannot.
_OPEN_LIST = re.compile(
    r"(?:National|Federal|Royal|International) \w+|(?!.*(?:Universit|Technology$)).* (?:of|for) \w+(?: \w+)?"
    r"|.+ University (?:of|for) (?!Technology)\w+(?:ies|ics|ure|ce|ces|ing|tion|s)"
)


def institutions_in(affiliation: str) -> tuple[str, ...]:
    """The institutions of one affiliation. Only a Chinese one gives more than one.

    >>> institutions_in("Department of Physics, University of Oslo, Oslo")
    ('University of Oslo',)
    >>> institutions_in("南京大学艺术学院")
    ('南京大学',)

    Where no part sounds like an institution, the first that is no department or street is taken.
    """
    affiliation = affiliation[:LONGEST_ADDRESS]
    if is_chinese(affiliation):
        names = chinese_institutions(affiliation)
        if not names or is_chinese(names[0]):  # Otherwise only the town is in Chinese.
            return tuple(names)
    parts = _whole_names([part for part in map(str.strip, affiliation.split(",")) if part])
    if not parts:
        return ()
    names = [part for part in parts if not _STREET.search(part)]
    names = [found[1] if (found := _PART_OF_UNIVERSITY.fullmatch(name)) else name for name in names]
    names = [name for name in names if not _SUBUNIT.search(name)] or parts
    # A key laboratory's own name can sound like anything. It is the institution only where no other is.
    if any(_has_kind(name) for name in names if not _KEY_LABORATORY.search(name)):
        names = [name for name in names if not _KEY_LABORATORY.search(name)]
    name = next((name for kind in _KINDS_OF_INSTITUTION for name in names if kind.search(name)), names[0])
    if name in _SYSTEMS and name in parts[:-1]:
        name += ", " + parts[parts.index(name) + 1]
    return (with_town(name, affiliation),)


def is_chinese(text: str) -> bool:
    return not text.isascii() and bool(_CHINESE.search(text))


def with_town(name: str, address: str) -> str:
    """`name`, with its town added where universities in several towns share it."""
    for town in _towns_of(name):
        if town in address:
            return f"{name} ({town})"
    return name


@lru_cache(maxsize=2**16)
def _towns_of(name: str) -> list[str]:
    return known_institutions().towns.get(abbreviation_key(name), [])


def _whole_names(parts: list[str]) -> list[str]:
    """Join again the parts of a name that has commas in it: before a legal form, or in a list of words."""
    whole: list[str] = []
    for part in parts:
        start = len(whole) - 1 if whole and _LEGAL_FORM.fullmatch(part) else _start_of_list(whole, part)
        whole[start:] = [", ".join([*whole[start:], part])]
    return whole


def _start_of_list(earlier: list[str], part: str) -> int:
    """Where the list starts that `part` ends, as "Lung and Blood Institute" does. Otherwise past `earlier`."""
    joint = _AND.search(part)
    if not earlier or not joint or " " in part[: joint.start()]:
        return len(earlier)
    start = len(earlier) - 1
    if joint.start() == 0 and start and not _has_kind(earlier[start]):
        start -= 1  # A comma before "and" shows that there are three items or more.
    while start and " " not in earlier[start]:
        start -= 1
    if joint.start() == 0:
        return start
    first = earlier[start]
    is_open = _OPEN_LIST.fullmatch(first) and not _AND.search(first)
    # A list has one word for its kind, in its first item or in its last.
    return start if is_open and _has_kind(first) != _has_kind(part) else len(earlier)


def _has_kind(part: str) -> bool:
    return any(kind.search(part) for kind in (_SUBUNIT, *_KINDS_OF_INSTITUTION))
