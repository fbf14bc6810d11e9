"""When two names mean one institution: they have the same key."""

import re
import unicodedata
from dataclasses import dataclass, field
from functools import cache, lru_cache
from typing import NamedTuple

from topiccrawl.files.shipped import whole_lines

_NOT_ALPHANUMERIC = re.compile(r"[\W_]+")
_ACCENTS = re.compile("[\u0300-\u036f]")
# Unicode does not split these letters into a plain letter and an accent.
_PLAIN_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"})
_ASCII_PUNCTUATION = bytes(code for code in range(128) if not chr(code).isalnum())
# Web of Science leaves these words out of names.
_SMALL_WORDS = frozenset(
    "the of and for at in on de del della degli studi di da do des du et la y zu fur und".split()
)
_LEGAL_FORMS = frozenset("co company corp inc incorporated ltd limited llc plc gmbh pty pte pvt".split())
_CHINESE_LEGAL_FORM = re.compile("(?:股份)?有限(?:责任)?公司$|公司$")
_CLOSING_ACRONYM = re.compile(r"(?=.*[a-z])(.+) \(?([A-Z]{3,8})\)?")
# Without its country, a name that starts so would fit a university in every country.
_NEEDS_ITS_COUNTRY = re.compile("国立|国家|皇家|科技|科学|理工|管理|大学")


class KnownInstitution(NamedTuple):
    """An institution of `data/institutions.txt`, with the key that all its names share."""

    key: str
    country_code: str


@dataclass
class KnownInstitutions:
    """The content of `data/institutions.txt`."""

    by_key: dict[str, KnownInstitution] = field(default_factory=dict)
    # For the key of a name that several universities share, the towns that tell them apart.
    towns: dict[str, list[str]] = field(default_factory=dict)
    country_codes: dict[str, str] = field(default_factory=dict)  # The keys are countries' Chinese names.


def institution_key(name: str) -> str:
    """The key that the names of one institution share, whether full, abbreviated or Chinese.

    >>> {institution_key(name) for name in ("Nanjing University", "NANJING UNIV", "南京大学")}
    {'nanjinguniv'}

    Namesakes in two countries share a key too, so compare countries where they are known.
    """
    key = _own_key(name)
    known = known_institutions().by_key.get(key)
    return known.key if known else key


def without_acronym(name: str) -> str:
    """`name` less closing capitals that are its own initials, as in `Nanjing Univ NJU`."""
    found = _CLOSING_ACRONYM.fullmatch(name)
    return found[1] if found and _is_acronym(found[2].lower(), abbreviated_words(found[1])) else name


def country_code_of(name: str) -> str:
    """The country that a Chinese name itself shows, as a two-letter code. Otherwise an empty string."""
    if name.isascii():
        return ""
    table = known_institutions()
    if country := _country_in_front(name):
        return table.country_codes[country]
    key = _own_key(name)
    return table.by_key[key].country_code if key in table.by_key and not key.isascii() else ""


def spelling_key(name: str) -> str:
    """`name` without case, accents, spaces and punctuation: `Xi'an` and `XI AN` are both `xian`."""
    if name.isascii():
        return name.encode().translate(None, _ASCII_PUNCTUATION).lower().decode()
    return _NOT_ALPHANUMERIC.sub("", _folded(name))


def abbreviated_words(name: str) -> list[str]:
    """The words of `name` as Web of Science would shorten them, in their order."""
    words = _NOT_ALPHANUMERIC.split(_folded(name).replace("'", "").replace("’", ""))
    return [_abbreviation(word) for word in words if word and word not in _SMALL_WORDS]


def abbreviation_key(name: str) -> str:
    """A key that a full name shares with its abbreviation: `Tsinghua University` with `Tsinghua Univ`."""
    return "".join(abbreviated_words(name))


@cache
def known_institutions() -> KnownInstitutions:
    """The shipped table of institutions that have both Chinese and English names."""
    table, country_code = KnownInstitutions(), ""
    for line in whole_lines("topiccrawl.text", "institutions.txt"):
        if line.startswith("["):
            country_code, *chinese_names = line.strip("[]").split()
            table.country_codes.update(dict.fromkeys(chinese_names, country_code))
            continue
        names = line.split("; ")
        english = [name for name in names if name[0].isascii()]
        known = KnownInstitution(abbreviation_key(english[0]), country_code)
        table.by_key.update(dict.fromkeys(map(abbreviation_key, names), known))
        for shared_name, _, town in (name.partition(" (") for name in english if name.endswith(")")):
            table.towns.setdefault(abbreviation_key(shared_name), []).append(town.removesuffix(")"))
    return table


def _own_key(name: str) -> str:
    """`abbreviation_key` without what writers add or leave out at will: an acronym, a legal form, a country."""
    # Capitals in brackets are an acronym. Bare ones can be part of the name, so they stay.
    words = abbreviated_words(without_acronym(name) if name.endswith(")") else name)
    while len(words) > 1 and words[-1] in _LEGAL_FORMS:
        words.pop()
    key = "".join(words)
    if key.isascii():
        return key
    rest = key.removeprefix(_country_in_front(key))
    known = known_institutions().by_key.get(rest)
    if not _NEEDS_ITS_COUNTRY.match(rest) and not (known and known.country_code == "CN"):
        key = rest
    return _CHINESE_LEGAL_FORM.sub("", key) or name


def _is_acronym(letters: str, words: list[str]) -> bool:
    """Whether `letters` are the initials of `words`, with at most one more among them, as in NJU."""
    initials = "".join(word[0] for word in words)
    return initials in (letters, *(letters[:cut] + letters[cut + 1 :] for cut in range(1, len(letters) - 1)))


def _country_in_front(name: str) -> str:
    return next((country for country in known_institutions().country_codes if name.startswith(country)), "")


def _folded(name: str) -> str:
    if name.isascii():
        return name.lower()
    return _ACCENTS.sub("", unicodedata.normalize("NFKD", name.casefold())).translate(_PLAIN_LETTERS)


@lru_cache(maxsize=2**16)
def _abbreviation(word: str) -> str:
    forms = _forms()
    starts = (word[:end] + "*" for end in range(min(len(word), 20), 3, -1))
    return next((forms[form] for form in (word, *starts) if form in forms), word)


@cache
def _forms() -> dict[str, str]:
    lines = map(str.split, whole_lines("topiccrawl.text", "abbreviations.txt"))
    return {form: abbreviation for abbreviation, *forms in lines for form in forms}
