"""The title, authors, venue, year and DOI of one citation. Each value is a stretch of the citation's text."""

import re
from typing import NamedTuple

from topiccrawl.scholar.papers.authors import authors_at
from topiccrawl.scholar.years import MONTH, ONLY_DATE, YEAR


class Citation(NamedTuple):
    title: str = ""
    authors: str = ""
    venue: str = ""


_LINK_WORD = r"""(?:pdf|ps|dvi|html|(?:g?zipped\ |compressed\ )?postscript|papers?|codes?|slides?|bib(?:tex)?
    |abs(?:tract)?
    |arxiv|doi|cite|videos?|poster|projects?|pages?|web(?:site|page)?|demo|data(?:sets?)?|blog|post|talk|supp\w*
    |github|links?|publication|full\ ?text|download|expand|show|hide|more|less|models?|tweet|twitter|colab|press
    |tech\ report|coming|soon|results|recording|openreview|source|document|\d+\ ?kb?|[mt]l;?dr)"""
#: A line that only offers files.
LINKS = re.compile(rf"(?:\[[^][\d]{{1,30}}\]|\W|{_LINK_WORD}\b)++", re.IGNORECASE | re.VERBOSE)
_LINKS_AT_END = re.compile(
    rf"""\ ?(?:\[(?![A-Z]{{1,2}}\])[^][]{{1,60}}\]|\({_LINK_WORD}\b[^()]{{0,40}}\))(?:[\s
        |/,.]*\[[^][]{{1,60}}\])*+\W*$
       | \ \|\ .* | \ ?【[^【】]*】$ | \ \([^()]*(?:oral|spotlight|award|highly\ cited|best\ paper)[^()]*\)$""",
    re.IGNORECASE | re.VERBOSE,
)
VENUE_WORD = re.compile(
    r"""\b(?:Proc|Proceedings|Conf|Conference|Symp|Symposium|Workshop|Journal|Trans|Transactions|Press|Letters|Annals
           |Magazine|Findings|IEEE|ACM|SIAM|Springer|CoRR|LNCS|(?:[aA]r|[bB]ioR|[mM]edR)[xX]iv|[Pp]reprint|[Tt]hesis
           |[Dd]issertation|Tech(?:nical|\.)\ [Rr]ep(?:ort)?|Advances\ in|J(?=\.\ (?:of\ )?[A-Z]\w+\.)|Patent)\b
       | 学报|杂志|期刊|出版社|会议|论文集|发明专利""",
    re.VERBOSE,
)
VENUE_LEAD_IN = re.compile(
    r"""(?:(?:[Tt]o\ (?:appear|be\ \w+)|[Aa]ppear(?:ed|s|ing)|[Aa]ccepted|[Pp]ublished|[Ss]ubmitted|[Pp]resented)
           (?:\ (?:in|at|to|by|as))?\b[:,]?\ ?|[Ii]n:?\ (?=[A-Z\d]|the\ |ar[Xx]))(?:the\ )?""",
    re.VERBOSE,
)
UNPUBLISHED = re.compile(
    r"\W*(?:under (?:review|submission)|revise (?:and|&) resubmit|in (?:submission|preparation|press))", re.I
)
#: Such as `CVPR 2024`, `NeurIPS'24` or `ICML, 2020`.
SHORT_VENUE = re.compile(r"\b[A-Z][a-z]*[A-Z][A-Za-z&]*(?:,? ?(?:19|20)\d\d| ?['’-]?\d\d)\b")
_AFTER_VENUE = re.compile(
    rf"""[,，.;:]\ ?(?:\d(?!\d?(?:st|nd|rd|th)\b|D)|(?:vol|volume|no|pp?|pages?|{MONTH})\b(?=\.?\ ?\d))
       | \ \(?(?:(?:{MONTH})\.?\ )?(?:19|20)\d\d\b(?![^()]*[^\d()]\))(?!\ (?:IEEE|ACM|Conf|Int|Annual))
       | \ \d+\ ?[(:,]|\ ?\[|\ [·|/]|(?:\ arXiv)?:\ ?\d|,?\ (?:https?://|doi\b)|[,，]\ ?(?:to\ appear|accepted)""",
    re.IGNORECASE | re.VERBOSE,
)
_ABBREVIATED = re.compile(r"[A-Z][a-z]{1,7}\. [A-Z][a-z]{1,7}\.")
_CLAUSE_END = re.compile(
    r"[,，。．]|(?:(?<=\w{4})|(?<=[^A-Za-z])|(?<=[A-Z\d][A-Z]))[.?!] |\[[A-Z]+\]|(?<=[^\x00-\u2e7f])\."
)
TAG = re.compile(r"\[([^][]{2,30})\] ?")
_QUOTED = re.compile(
    r"""(?:["“”]|``)(.{6,}?)(?:["”“]|'')(?=\W|$)|(?:[《‘]|(?<!\S)')(.{4,}?)(?:[》’]|'(?=[,.]|$))(?![a-z])"""
)
#: A quotation that is followed by this is only the start of the title.
_TITLE_GOES_ON = re.compile(
    r"(?<![,.]\W)(?<![,.]'')(?::| (?!(?:in|to|with|by|from|submitted|accepted)\b)[a-z])"
)
_DATE_AFTER_AUTHORS = re.compile(
    r"[\s.,:;，．：]*(?:\((?:\w+\.? )?\d{4}[a-z]?[^()]{0,12}\)|\d{4}[a-z]?(?=[.,:]))?"
)
_TYPE_MARK = re.compile(r" ?\[[A-Z]{1,2}(?:/OL)?\][./．]*")
_FULL_STOP = re.compile(
    r"(?<!\bvs)(?<!\b[A-Z])(?<!\be\.g)(?<!\bi\.e)\.(?: |$|(?=[^\x00-\x7f]))|(?<=[^\x00-\x7f])\.|[。．]"
)
_MAY_END_TITLE = re.compile(r"[,，] ?|(?<=[?!]) |\. | \(| [-–] | (?=with |by )")
_WITH = re.compile(r"[\s.,(]*(?:(?:[Jj]oint(?: work)? )?[Ww]ith |by )?")
_DOI = re.compile(r"\b10\.\d{4,9}/[^\s\"<>，。]*[^\s\"<>，。.,;)\]]")
_PUNCTUATION = " .,;:，。．；：-–—"


def doi_of(text: str) -> str:
    return found[0] if "10." in text and (found := _DOI.search(text)) else ""


def plain_title(text: str) -> str:
    """A title without the quotation marks, tag and links around it."""
    if text[-1:] in "])】" or "|" in text or "]" in text:
        text = _LINKS_AT_END.sub("", text)
    text = text.removeprefix("pdf ").strip(_PUNCTUATION)
    if (quoted := _QUOTED.fullmatch(text)) and not _QUOTED.search(text[1:-1]):
        text = quoted[1] or quoted[2]
    return text.strip(_PUNCTUATION)


def venue_name(text: str) -> str:
    """A journal or meeting, without `In` before it or the volume, pages and date after it."""
    text = text.lstrip(_PUNCTUATION + "()/·")
    if text[:1].isdigit() and (date := re.match(r"\d{4}[ .,·:]+(?=\D)(?![A-Z].* Conf)", text)):
        text = text[date.end() :]
    if ONLY_DATE.fullmatch(text):
        return ""
    if lead_in := VENUE_LEAD_IN.match(text):
        text = text[lead_in.end() :]
    name = text[: end.start()] if (end := _AFTER_VENUE.search(text)) else text
    if name.count("(") > name.count(")"):
        name = text[: text.find(")", len(name)) + 1] or name.rpartition("(")[0]
    name = name.strip(_PUNCTUATION)
    name = name.removesuffix(")") if "(" not in name else name
    is_name = any(map(str.isalpha, name)) and not UNPUBLISHED.match(name)
    return name if is_name and (not LINKS.fullmatch(name) or name.lower() == "arxiv") else ""


def opens_with_venue(text: str) -> bool:
    """Whether the first clause of `text` names where something appeared."""
    if VENUE_LEAD_IN.match(text) or UNPUBLISHED.match(text) or _ABBREVIATED.match(text):
        return True
    clause = _CLAUSE_END.split(text, maxsplit=1)[0]
    words = clause.split()
    opening = " ".join(words[:6])
    if len(words) > 3 and ":" in " ".join(words[:3]) and not VENUE_WORD.search(words[0]):
        return False
    return bool(VENUE_WORD.search(opening) or SHORT_VENUE.search(text, 0, len(" ".join(words[:3])) + 6))


def _title_and_venue(text: str) -> tuple[str, str]:
    """The title and the venue in the part of a citation that follows its authors."""
    if mark := _TYPE_MARK.search(text):
        return text[: mark.start()], text[mark.end() :]
    stop = _FULL_STOP.search(text)
    last = stop.start() if stop else len(text)
    breaks = list(_MAY_END_TITLE.finditer(text, 0, last))
    for mark in breaks:
        if opens_with_venue(text[mark.end() :]):
            return text[: mark.start()], text[mark.end() :]
    if stop and any(map(str.isalpha, text[last:])):
        return text[:last], text[stop.end() :]
    # With no full stop and no known venue, the title ends at the last break before the first figure.
    figure = re.search(r"[,，] ?(?:\d|vol|pp\b)| \(?(?:19|20)\d\d", text, re.IGNORECASE)
    before = [mark for mark in breaks if figure and mark.end() < figure.start() and mark[0][0] in ",， "]
    if before:
        return text[: before[-1].start()], text[before[-1].end() :]
    return text[: figure.start() if figure else last], ""


def _co_authors(text: str, owner: str) -> slice | None:
    """Where the authors stand in what follows a title, as in `(with Ann Reed)`."""
    start = lead_in.end() if (lead_in := _WITH.match(text)) else 0
    authors = authors_at(text, start)
    is_sure = authors.are_sure(owner) or (authors.names and "ith " in text[:start])
    return slice(start, authors.end) if is_sure else None


def _after_title(title: str, rest: str, owner: str) -> Citation:
    names = _co_authors(rest, owner) or slice(0, 0)
    return Citation(plain_title(title), rest[names], venue_name(rest[names.stop :]))


def parse_citation(text: str, owner: str = "") -> Citation:
    """The parts of a citation on one line. `owner` is the name of the person whose page it is."""
    tag = TAG.match(text)
    text = text[tag.end() :] if tag else text
    authors = authors_at(text)
    start = _DATE_AFTER_AUTHORS.match(text, authors.end).end()  # type: ignore[union-attr]
    quoted = _QUOTED.search(text)
    if quoted and _TITLE_GOES_ON.match(text, quoted.end()):
        quoted = None
    if quoted and not text[: quoted.start()].strip(_PUNCTUATION):
        return _after_title(quoted[1] or quoted[2], text[quoted.end() :], owner)
    if quoted and authors.names:
        # The list may go on with names of no known form.
        names = text[: quoted.start()] if quoted.start() > start + 3 else text[: authors.end]
        if quoted.start() <= start + 3 or (
            re.search(r"[.,:)，：*] ?$", names) and not re.search(r" [a-z]{4,} ", names)
        ):
            names = re.sub(r"\W*\([^()]*\d{4}\)\W*$", "", names).rstrip(" ,:，：")
            return Citation(plain_title(quoted[1] or quoted[2]), names, venue_name(text[quoted.end() :]))
    if authors.are_sure(owner) or (authors.names and YEAR.search(text, authors.end, start)):
        title, rest = _title_and_venue(text[start:].lstrip(_PUNCTUATION))
        venue = venue_name(rest) or (venue_name(tag[1]) if tag and SHORT_VENUE.search(tag[1]) else "")
        return Citation(plain_title(title), text[: authors.end], venue)
    for mark in _MAY_END_TITLE.finditer(text, 6):
        rest = text[mark.end() :]
        if _co_authors(rest, owner):
            return _after_title(text[: mark.start()], rest, owner)
        if opens_with_venue(rest):
            break
    title, rest = _title_and_venue(text)
    return Citation(plain_title(title), "", venue_name(rest))
