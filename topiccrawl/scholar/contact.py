"""The owner's post, affiliation and e-mail address, from the lines that are about the owner."""

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING
from urllib.parse import unquote

from topiccrawl.scholar.names import spells_name
from topiccrawl.scholar.wording import POST
from topiccrawl.text.chinese import HAN

if TYPE_CHECKING:
    from turbohtml import Document

_MOST_LINKED = 10
_AT = re.compile(r" ?[\[({<] ?(?:at|@) ?[\])}>] ?| @ |＠|(?<=\w)#(?=[a-z\d-]+\.[a-z])", re.IGNORECASE)
_DOT = re.compile(r" ?[\[({<] ?dot ?[\])}>] ?| dot ", re.IGNORECASE)
_SPELT_AT = re.compile(
    r"(?:^|(?<=[:：] )|(?<=[:：]))([\w.+-]{1,64}) at (?=[a-z\d-]+(?:\.[a-z\d-]+)+\.?$)", re.IGNORECASE
)
_EMAIL = re.compile(
    r"(?<![\w.+-])[\w.+-]{1,64}@[a-z\d-]+(?:\.[a-z\d-]+)*\.[a-z]{2,}", re.IGNORECASE | re.ASCII
)
_OFFICE_MAILBOX = re.compile(
    r"(?:web\w*master|www|info|admin|office|help|support|contact|no-?reply)\b", re.IGNORECASE
)

_WORD = r"(?!(?:Home|Phone|Office|Tel|Fax|Room|E-?mail|Professor|The|All)\b)[A-Z][\w'’&-]*"
_PHRASE = rf"{_WORD}(?:\s(?:(?:and|&|of|for)\s)?{_WORD}){{0,5}}"
_WORDS_BEFORE = rf"\b(?:{_WORD}\s(?:(?:and|&)\s)?){{1,4}}"
_UNIVERSITY = re.compile(
    rf"""\b(?:State\s)?Univ(?:ersity|\.|ersit[éäa]\w*)\s(?:(?:of|de|di)\s)?(?!Ave){_PHRASE}(?:\sat\s{_PHRASE})?
       | {_WORDS_BEFORE}(?:University|Institute|College)\b(?!\s(?:Ave|St|Park|Road))(?:\s(?:of|for)\s{_PHRASE})?
       | \b(?:MIT|Caltech|UCLA|CMU|EPFL|ETH\sZ[uü]rich|Georgia\sTech|Virginia\sTech|UC\s[A-Z]\w+)\b
       | 中国(?:社会|农业|医学)?科学院(?:大学|[{HAN}]{{2,12}}?研究[所院])? | [{HAN}]{{2,12}}?大学""",
    re.VERBOSE,
)
_UNIT = re.compile(
    rf"""\b(?:Department|Dept\.?|School|Faculty|College|Division)\sof\s{_PHRASE}
       | {_WORDS_BEFORE}(?:Department|Dept)\b
       | [{HAN}]{{1,14}}?(?:学院|学部|研究所|研究院|(?<![联院在])系(?![统列所别]))""",
    re.VERBOSE,
)
_CHINESE_LEAD_IN = re.compile(
    r"[任就]职于|现[任为]|加入|进入|^[于在]|至?今|所[在属](?:单位|院系|系所|学院|部门)|工作单位|版权所有"
)
_PAST = re.compile(
    r"毕业(?:院校|学校|于)|就读|曾[任在]|\b(?:formerly|previously|received|graduated)\b", re.IGNORECASE
)
_DEGREE = re.compile(r"[博硕学]士(?![生研后])")
_COPYRIGHT = re.compile(r"©|copyright|版权所有", re.IGNORECASE)


def email_of(lines: Sequence[str], name: str) -> str:
    """The first address made from the name, or else the first that is no office's."""
    addresses = []
    for line in lines:
        plain = _SPELT_AT.sub(r"\1@", _DOT.sub(".", _AT.sub("@", line)))
        addresses += [found for found in _EMAIL.findall(plain) if not _OFFICE_MAILBOX.match(found)]
    return max(addresses, key=lambda address: spells_name(address.partition("@")[0], name), default="")


def linked_addresses(document: "Document") -> list[str]:
    """The addresses of a page's `mailto:` links, which its text may not show."""
    links = (link.attr("href") or "" for link in document.select('a[href^="mailto:" i]')[:_MOST_LINKED])
    return list(dict.fromkeys(found[0] for link in links if (found := _EMAIL.search(unquote(link[:200])))))


def _present(lines: Sequence[str]) -> list[str]:
    """The lines without what they say of the past. A field's value may stand on the line after its name."""
    kept = []
    for before, line in zip(["", *lines], lines, strict=False):
        if not (len(before) < 7 and _PAST.match(before)):
            kept += [_PAST.split(part)[0] for part in re.split(r"[。；，]|(?<=\w{4})\. ", line)]
    return kept


def post_of(lines: Sequence[str]) -> str:
    post = next((found[0] for line in _present(lines) if (found := POST.search(line))), "")
    if post.islower() or post.isupper():
        return post.title().replace("'S", "'s").replace("Phd", "PhD")
    return post


def _places(lines: Sequence[str], name: str) -> Iterator[tuple[str, str]]:
    """The university and the unit that each line names."""
    for line in lines:
        text = _CHINESE_LEAD_IN.sub("|", line.replace(name, "|") if name else line)
        university = found[0] if (found := _UNIVERSITY.search(text)) else ""
        unit = _UNIT.search(text.replace(university, "|") if university else text)
        yield university, unit[0] if unit else ""


def affiliation_of(lines: Sequence[str], name: str, footer: Sequence[str] = ()) -> str:
    """The unit and the university, as far as the lines name them, or else the footer's copyright notice."""
    present = [line for line in _present(lines) if not _DEGREE.search(line)]
    university = unit = ""
    for named_university, named_unit in _places([*present, *filter(_COPYRIGHT.search, footer)], name):
        university, unit = university or named_university, unit or named_unit
        if university and unit:
            break
    if re.match(f"[{HAN}]", university or unit):
        return university + unit
    return ", ".join(filter(None, [unit, university]))
