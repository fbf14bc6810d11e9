"""The text exports of CNKI, Wanfang and CSSCI, in which a tag starts each field.

Their formats differ only in how a tag is written and what it is called, so one loop reads them all.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from ..records import (
    Database,
    Export,
    Format,
    Record,
    Reference,
    affiliations_at,
    plain_record,
    possible_titles,
)

_NEVER_REFERENCES = (
    "this format never has them, so for citations add the same papers from CSSCI or Web of Science"
)
_CNKI_OPTION = 'tick "Organ-单位" among the fields of a custom export, or choose RefWorks'
CNKI_TABLE = Format("CNKI table", _CNKI_OPTION, _NEVER_REFERENCES)
CNKI_COLUMNS = {
    "title": ["Title-题名"],
    "authors": ["Author-作者"],
    "addresses": ["Organ-单位", "Organ-机构"],
    "year": ["Year-年"],
    "date": ["PubTime-发表时间", "PubTime-出版时间"],
    "volume": ["Volume-卷", "Roll-卷"],
    "pages": ["PageCount-页码", "Page-页码"],
    "doi": ["DOI-DOI"],
    "type": ["SrcDatabase-来源库"],
    "publisher": ["Source-文献来源", "Source-学位授予单位"],
}

_THESIS = re.compile("thesis|dissertation|硕士|博士|学位", re.IGNORECASE)
# CSSCI writes "2019,40(010):3-19": the year, the volume, the issue and the pages.
_CSSCI_PLACE = re.compile(r"(\d{4})?,?(\d*)[^:]*:?(.*)")
_CSSCI_ADDRESS = re.compile(r"\[([^\[\]]*)\]([^\[]*)")
_CSSCI_REFERENCE = re.compile(r"^\d+\.(.+)", re.MULTILINE)
_CSSCI_YEAR = re.compile(r"[.,](\d{4})(?=[.:]|$)")
_CSSCI_END = "\n-----"


def make_record(fields: Mapping[str, str]) -> Record:
    get = defaultdict(str, fields).__getitem__
    # A thesis has no address, and its publisher is the university.
    university = get("publisher") if _THESIS.search(get("type")) else ""
    return plain_record(
        doi=get("doi"),
        title=get("title"),
        authors=get("authors"),
        date=get("year") or get("date"),
        volume=get("volume"),
        pages=get("pages"),
        addresses=[get("addresses") or university],
    )


def _cssci_record(fields: Mapping[str, str]) -> Record:
    """A record from CSSCI, which writes each address as `[author]institution.department`."""
    year, volume, pages = _CSSCI_PLACE.match(fields.get("place", "")).groups("")  # type: ignore[union-attr]
    listed = fields.get("addresses", "")
    by_author = _CSSCI_ADDRESS.findall(listed) or [("", address) for address in listed.split("/")]
    addresses = [(author, address.strip("./ ")) for author, address in by_author]
    joined = "\n".join(address for _, address in addresses)
    record = make_record({**fields, "year": year, "volume": volume, "pages": pages, "addresses": joined})
    own = (address for author, address in addresses if author == record.first_author)
    record.leads = [one for address in own for one in affiliations_at(address)] or record.leads
    record.database = _CSSCI
    record.references = "\n".join(_CSSCI_REFERENCE.findall(fields.get("references", "")))
    return record


def _parse_cssci_reference(text: str) -> Reference:
    """Read `author.title.journal.2017.38(7)`, which has no page and so can only match by its title."""
    years = _CSSCI_YEAR.findall(text)
    return Reference((), text[:80], years[-1] if years else "", titles=possible_titles(text.split(".")))


_CSSCI = Database(3, str.splitlines, _parse_cssci_reference)


class _Dialect(NamedTuple):
    """A tagged format. `tag` finds the tags, and `fields` gives the tags of each field that is read."""

    format: Format
    tag: re.Pattern[str]
    fields: Mapping[str, list[str]]
    make_record: Callable[[Mapping[str, str]], Record] = make_record


def _tag(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"^[ \t]*{pattern}", re.MULTILINE)


def _fields(**tags: str) -> dict[str, list[str]]:
    return {field: alternatives.split("|") for field, alternatives in tags.items()}


_DIALECTS = [
    _Dialect(
        Format(
            "CSSCI text",
            "download the whole records, which have 【机构名称】",
            "download the whole records, which have 【参考文献】",
        ),
        _tag("【([^【】\n]{2,12})】"),
        _fields(
            title="来源篇名",
            authors="来源作者",
            addresses="机构名称",
            place="年代卷期",
            references="参考文献",
        ),
        _cssci_record,
    ),
    _Dialect(
        Format("CNKI E-Study or custom text", _CNKI_OPTION, _NEVER_REFERENCES),
        _tag("(DataType|[A-Za-z]{3,15}-[^\\s:：]{1,12}) ?[:：]"),
        CNKI_COLUMNS,
    ),
    _Dialect(
        Format("NoteExpress", 'export it with the field "Author Address"', _NEVER_REFERENCES),
        _tag(r"\{([A-Za-z /]{2,30})\}:"),
        _fields(
            type="Reference Type", title="Title", authors="Author", addresses="Author Address", year="Year"
        )
        | _fields(date="Date", volume="Volume", pages="Pages", doi="DOI", publisher="Publisher"),
    ),
    _Dialect(
        Format("EndNote", "export it with the authors' addresses, the field %+", _NEVER_REFERENCES),
        _tag(r"(%\S)(?= |$)"),
        _fields(type="%0", title="%T", authors="%A", addresses="%+", year="%D")
        | _fields(date="%8", volume="%V", pages="%P", doi="%R", publisher="%I"),
    ),
    _Dialect(
        Format("RefWorks", "export it with the authors' addresses, the field AD", _NEVER_REFERENCES),
        _tag("([A-Z][A-Z0-9]|vo|do)(?= |$)"),
        _fields(type="RT", title="T1", authors="A1", addresses="AD", year="YR")
        | _fields(date="FD", volume="VO|vo", pages="SP|OP", doi="DO|do", publisher="PB"),
    ),
]


def recognises(start: str) -> bool:
    return _dialect_of(start) is not None


def read(text: str, name: str) -> Export:
    """The records of a file that `recognises` has accepted."""
    dialect = _dialect_of(text)
    assert dialect
    export = Export(name, dialect.format)
    field_of = {tag: field for field, tags in dialect.fields.items() for tag in tags}
    last_tags = []
    for items in _records(text, dialect):
        values = defaultdict(list)
        for tag, value in items:
            if tag in field_of and (value := value.strip()):
                values[field_of[tag]].append(value)
        export.add(dialect.make_record({field: "\n".join(each) for field, each in values.items()}))
        last_tags.append(items[-1][0])
    if dialect.make_record is _cssci_record:
        export.cut_off = _CSSCI_END not in text[text.rindex("【") :]
    else:
        # These formats do not mark their end. A cut shows as an unfinished line under an unusual last tag.
        export.cut_off = len(last_tags) > 1 and last_tags[-1] not in last_tags[:-1] and text[-1] != "\n"
    if export.cut_off and len(export.records) == len(last_tags):
        export.records.pop()
        export.damaged_records += 1
    return export


def _dialect_of(text: str) -> _Dialect | None:
    """The dialect whose tag for a title starts a line near the top."""
    start = text[:20_000]
    return next((one for one in _DIALECTS if set(one.tag.findall(start)) & set(one.fields["title"])), None)


def _records(text: str, dialect: _Dialect) -> Iterator[list[tuple[str, str]]]:
    """Each record's tags and values. Every record starts with the same tag as the first."""
    pieces = dialect.tag.split(text)
    items: list[tuple[str, str]] = []
    opening, has_title = "", False
    for tag, value in zip(pieces[1::2], pieces[2::2], strict=True):
        opening = opening or tag
        is_title = tag in dialect.fields["title"]
        # A second title starts a record too, so that a lost opening line cannot make two papers one.
        if items and (tag == opening or (is_title and has_title)):
            yield items
            items, has_title = [], False
        items.append((tag, value))
        has_title |= is_title
    yield items
