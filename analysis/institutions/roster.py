"""The user's list of institutions, with their labels and sites."""

import html
import json
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from topiccrawl.errors import UserError
from topiccrawl.files.sheets import Sheet
from topiccrawl.files.tables import Table, find_table, header_key, parse_table
from topiccrawl.files.text import FilePath, decode, read_bytes
from topiccrawl.text.institution_keys import spelling_key
from topiccrawl.text.labels import one_spelling

from .countries import country_named, country_of_site
from .identity import Institution
from .registry import Organization, Registry, site_at

_NAME_COLUMNS = """
    name institution university organization organisation institution_name university_name organization_name
    full_name display_name english_name name_eng name_en chinese_name name_zh name_cn
    short_name abbreviation acronym alias aliases
    名称 机构 机构名称 学校 学校名称 高校 大学 英文名 英文名称 中文名 中文名称
""".split()
_COLUMNS = {
    "name": _NAME_COLUMNS,
    "site": "sites website domain domains homepage url link host web_pages 网址 网站 官网 域名".split(),
    "country": ["country code", "alpha two code", "国家"],
}
_KNOWN_LABELS = """
    type kind topic field category label group sector region province state location 类型 类别 地区 省份 省市
""".split()
_LONGEST_NAME = 500
_NUMBER_OR_URL = re.compile(r"[-+\d.,%\s]+|\w+://.*", re.DOTALL)


@dataclass(eq=False)
class ListEntry:
    """A listed institution. `name` is unique in the list; `names` are those that the table gives."""

    name: str
    names: list[str]
    line: int
    country: str
    labels: dict[str, str]
    sites: list[str] = field(default_factory=list)
    organization: Organization | None = None


def read_roster(path: FilePath, label_columns: Sequence[str] = ()) -> list[ListEntry]:
    """The institutions of a table. Without `label_columns`, every column of categories is a label."""
    table = _read_list(path)
    if not table.rows:
        raise UserError(f"{table.name} lists no institution below its header.")
    name_places = _name_places(table)
    label_places = _label_places(table, label_columns)
    labels = {
        header: one_spelling([row[place] for row in table.rows]) for header, place in label_places.items()
    }
    entries: dict[tuple, ListEntry] = {}
    for index, (row, addresses, country) in enumerate(
        zip(table.rows, table.column("site"), table.column("country"), strict=True)
    ):
        cells = (html.unescape(row[place]) for place in name_places)
        names = [
            " ".join(name.split()) for cell in cells for name in re.split("[;|]", cell) if spelling_key(name)
        ]
        if not names:
            raise UserError(f"{table.where(index)} has no name.")
        if max(map(len, names)) > _LONGEST_NAME:
            raise UserError(f"{table.where(index)} has a name of more than {_LONGEST_NAME} characters.")
        sites = _sites(addresses, table.where(index))
        country = country_named(country) or next(filter(None, map(country_of_site, sites)), "")
        own_labels = {header: values[index] for header, values in labels.items() if values[index]}
        # Rows that agree in all but the site are one institution with several sites.
        identity = (*map(spelling_key, names), *own_labels.items(), country if "country" in table else "")
        entry = entries.setdefault(
            identity, ListEntry(names[0], names, table.line_numbers[index], country, own_labels)
        )
        entry.sites += [site for site in sites if site not in entry.sites]
    return _with_unique_names(list(entries.values()))


def identify(entries: Sequence[ListEntry], registry: Registry) -> None:
    """Give each entry its ROR record, and that record's country and sites where the list has none."""
    for entry in entries:
        by_name = (registry.find(name, entry.country) for name in entry.names)
        entry.organization = next(filter(None, (*by_name, *map(registry.owner_of, entry.sites))), None)
        if entry.organization:
            entry.country = entry.country or entry.organization.country
            entry.sites = entry.sites or entry.organization.sites


def roster_from_registry(institutions: Sequence[Institution]) -> list[ListEntry]:
    """Every institution with the sites of its ROR record. A site that several share goes to the largest."""
    entries, taken = [], set()
    for one in sorted(institutions, key=lambda one: (-one.mentions, one.label)):
        sites = [site for site in one.organization.sites if site not in taken] if one.organization else []
        taken.update(sites)
        entries.append(ListEntry(one.label, [one.name], 0, one.country, {}, sites, one.organization))
    return entries


def _read_list(path: FilePath) -> Table:
    """A table, or a JSON list with an object for each row, as public lists of universities' domains are."""
    data, name = read_bytes(path), str(path)
    if not re.match(rb"(?:\xef\xbb\xbf)?\s*\[\s*\{", data):
        return parse_table(data, name, _COLUMNS, required=["name"])
    try:
        objects = json.loads(decode(data, name))
        header = list(objects[0])
        rows = [header, *([_as_cell(one.get(key)) for key in header] for one in objects)]
    except (ValueError, AttributeError, RecursionError) as error:
        raise UserError(f"{name} is not a whole JSON list with an object for each institution.") from error
    return find_table([Sheet(rows, list(range(len(rows))))], name, _COLUMNS, required=["name"])


def _as_cell(value: object) -> str:
    return ";".join(map(str, value)) if isinstance(value, list) else str(value or "").strip()


def _name_places(table: Table) -> list[int]:
    """The columns of names, led by the best filled one in Latin letters, as the records are."""
    order = list(map(header_key, _NAME_COLUMNS))
    places = [place for place, header in enumerate(table.header) if header_key(header) in order]

    def rank(place: int) -> tuple[bool, int]:
        latin = sum(bool(re.search("[A-Za-z]{2}", row[place])) for row in table.rows)
        return latin * 2 < len(table.rows), order.index(header_key(table.header[place]))

    return sorted(places, key=rank)


def _label_places(table: Table, asked: Sequence[str]) -> dict[str, int]:
    keys = list(map(header_key, table.header))
    for name in asked:
        if header_key(name) not in keys:
            raise UserError(
                f"{table.name} has no column {name!r}. It has: {', '.join(filter(None, table.header))}."
            )
    if asked:
        return {name: keys.index(header_key(name)) for name in asked}
    known = {header_key(name) for column, others in _COLUMNS.items() for name in (column, *others)}
    return {
        header.lower(): place
        for place, header in enumerate(table.header)
        if header and keys[place] not in known and _is_label(header, [row[place] for row in table.rows])
    }


def _is_label(header: str, cells: list[str]) -> bool:
    filled = list(filter(None, cells))
    if header_key(header) in _KNOWN_LABELS:
        return bool(filled)
    mostly_filled, distinct = len(filled) * 2 > len(cells), set(filled)
    return (
        mostly_filled
        and 1 < len(distinct) < len(filled) * 0.7
        and not any(map(_NUMBER_OR_URL.fullmatch, distinct))
    )


def _sites(cell: str, where: str) -> list[str]:
    """The sites in a cell. Words without a dot, such as "none", are not addresses."""
    sites = []
    for address in re.split(r"[\s;|,]+", cell):
        if "." in address:
            if not (site := site_at(address)):
                raise UserError(f"{where}: {address!r} is not a web address.")
            sites.append(site)
    return sites


def _with_unique_names(entries: list[ListEntry]) -> list[ListEntry]:
    """Namesakes get their site or country added to their name, and if that is not enough, their line."""
    for mark in (
        lambda entry: entry.sites[0] if entry.sites else entry.country,
        lambda entry: f"line {entry.line}",
    ):
        counts = Counter(spelling_key(entry.name) for entry in entries)
        for entry in entries:
            if counts[spelling_key(entry.name)] > 1 and mark(entry):
                entry.name = f"{entry.names[0]} ({mark(entry)})"
    return entries
