"""Lists of authors, in the styles that citations use: `Ann B. Reed`, `A. Reed`, `Reed, A.`, `Reed AB`, `闻岚`."""

import re
from typing import NamedTuple

from topiccrawl.text.chinese import HAN
from topiccrawl.text.names import CHINESE_NAME, PARTICLES, is_personal_name

_CAPITAL = "[A-ZÀ-ÖØ-ÞĀ-ſȘȚ]"
_LETTERS = "[A-Za-zÀ-ÖØ-öø-ɏ\u0300-\u036f'’-]++"
_WORD = f"{_CAPITAL}{_LETTERS}"
_PARTICLE = f"(?:{'|'.join(sorted(PARTICLES))}) "
_INITIAL = rf"{_CAPITAL}(?:-{_CAPITAL})?(?:\.-? ?| )"
# Marks of equal contribution and of the corresponding author.
_MARKS = (
    r"(?: ?(?:[*∗†‡§¶♯#^+✉★⋆♠♣♦\ufe0f]|\([*†]\)|\d(?!\d)"
    r"|[(（](?:通讯作者|导师|学生|[Cc]orresponding)[^()]{0,9}[)）]))*+"
)
_ENDS = (
    r"(?= ?[,;:，；、．()（\[“\"`|/]|\.(?: |$|[^\x00-\x7f])| (?:and|&|et al) ?|\.?$| [-–—] | (?:19|20)\d\d)"
)
_BETWEEN = r"(?P<gap> ?[,;，；、]? ?(?:and |& )| ?[,;，；、] ?)?"
_GIVEN_FIRST = re.compile(
    rf"(?P<name>(?:{_WORD} |{_INITIAL}|{_PARTICLE}|[(\"“]\w+[)\"”] ){{1,5}}(?![A-Z]{{2,3}}\b){_WORD}"
    rf"(?:,? Jr\.)?){_MARKS}{_ENDS}{_BETWEEN}"
)
_DOTTED = rf"(?:{_CAPITAL}\.[ -]?){{0,2}}{_CAPITAL}\."
_UNDOTTED = rf"{_CAPITAL}(?:[ -]?{_CAPITAL}){{0,2}}(?=[,;.:*#，)]| \(| and | et |$)"
_FAMILY_AND_INITIALS = re.compile(
    rf"(?P<name>(?:{_PARTICLE}){{0,2}}{_WORD}{_MARKS},? (?:{_DOTTED}|{_UNDOTTED})){_MARKS}{_BETWEEN}"
)
_FAMILY_AND_GIVEN = re.compile(
    rf"(?P<name>(?:{_PARTICLE})*{_WORD}{_MARKS}, {_WORD}(?: {_WORD}| {_CAPITAL}\b\.?){{0,3}}){_MARKS}{_ENDS}{_BETWEEN}"
)
_CHINESE = re.compile(rf"(?P<name>{CHINESE_NAME}){_MARKS}(?:(?=等)|(?![{HAN}\w]))(?P<gap> ?[,;，；、] ?| )?")
_STYLES = (_GIVEN_FIRST, _FAMILY_AND_INITIALS, _FAMILY_AND_GIVEN, _CHINESE)
_AND_OTHERS = re.compile(r"[,;，]? ?(?:(?:and )?(?:\d+ more authors?|others)|et\.? al\b\.?|等|\.\.\.|…)")
_UP_TO_YEAR = re.compile(r"((?:, (?:[^\s,:]+ ){0,4}[^\s,:]+)+?) \((?:19|20)\d\d[a-z]?\)\. ")
_NOT_IN_A_LIST = re.compile(r'\d\d|["“]\w+ |:|[^,;]{48}|[a-z]{3}\. |Univ')
_BETWEEN_NAMES = re.compile(r"[,;]? (?:and|&) |[,;] ")
_HAS_INITIAL = re.compile(rf"\b{_CAPITAL}(?:\.|\b(?<![AI]))|(?<=[a-z] ){_CAPITAL}{{1,3}}$")
_NAMES_DOUBTED = 3


class Authors(NamedTuple):
    names: list[str]
    #: Where the list ends in the text.
    end: int

    def are_sure(self, owner: str) -> bool:
        """One name can also be a short title, unless it has an initial or is the page owner's."""
        if len(self.names) != 1:
            return bool(self.names)
        name = self.names[0]
        return bool(_HAS_INITIAL.search(name) or (owner and owner.split()[-1] in name))


def _is_name(text: str) -> bool:
    """Initials, as in `A. Page` and `Page AB`, vouch for a name."""
    return "." in text or bool(_HAS_INITIAL.search(text)) or is_personal_name(text, is_introduced=True)


def is_all_names(text: str) -> bool:
    """Whether `text` lists three or more people and nothing else, even if some names have no known form."""
    if text.count(",") < 2 or _NOT_IN_A_LIST.search(text):
        return False
    parts = _BETWEEN_NAMES.split(text)
    is_name = [part.count(" ") < 4 and part[:1].isupper() and _is_name(part) for part in parts]
    return sum(is_name) > 0.66 * len(parts) and " " in max(parts, key=len)


def authors_at(text: str, start: int = 0) -> Authors:
    """The names that follow each other from `start` on."""
    names: list[str] = []
    place = end = start
    styles = _STYLES
    while found := next(filter(None, (style.match(text, place) for style in styles)), None):
        name, gap = found["name"], found["gap"]
        # A title in capitals looks like a name. The first names decide, and a last one may be the title.
        is_doubted = len(names) < _NAMES_DOUBTED or not gap or text.startswith(("Proc", "In "), found.end())
        if is_doubted and found.end() < len(text) + (len(names) < 2) and not _is_name(name):
            break
        # Two words with a comma between them are a name only in a list that is all of that style.
        if found.re is _FAMILY_AND_GIVEN and (
            name[:4].isupper() or (len(names) > 1 and found.re is not styles[0])
        ):
            break
        is_last = bool(names) and text.endswith(("and ", "& "), 0, place)
        names.append(name)
        place, end = found.end(), found.start("gap") if gap else found.end()
        if not gap or (is_last and "and" not in gap):
            break
        if found.re is not styles[0]:
            styles = (found.re, *_STYLES)  # type: ignore[assignment]
    if names and (others := _AND_OTHERS.match(text, end)):
        names, end = [*names, "others"], others.end()
    # In the APA's style the year closes the list, whatever form its names have.
    if text[end : end + 1] == "," and (dated := _UP_TO_YEAR.match(text, end)):
        names, end = [*names, *re.split(", (?:and |& )?", dated[1])[1:]], dated.end(1)
    return Authors(names, end)
