"""A corpus as Hyphe exports it. Each web entity is a site, with its prefixes, its status and its tags."""

import re
from dataclasses import dataclass, replace
from typing import Any

import msgspec

from topiccrawl.errors import UserError
from topiccrawl.files.paths import SHEET_ENDINGS, existing_path
from topiccrawl.files.sheets import TOP_ROWS, Sheet
from topiccrawl.files.tables import Table, find_table, header_scorer, read_sheets
from topiccrawl.files.text import read_bytes, read_text
from topiccrawl.sites.seed import Seed, parse_seed
from topiccrawl.sites.tags import OWN_COLUMNS
from topiccrawl.urls.addresses import page_key, web_url
from topiccrawl.urls.sites import own_domain

_COLUMNS = {
    "status": (),
    "prefixes": ("prefixes as url", "prefixes as lru"),
    "home page": (),
    "start pages": (),
    "name": (),
}
IN, OUT = "IN", "OUT"
_STATUSES = {IN, OUT, "UNDECIDED", "DISCOVERED"}
_TAG_COLUMN = re.compile(r"(.+?)\s*\(tags\)", re.IGNORECASE)
_PAGE = re.compile(r"\.(?:s?html?|php|aspx?|jsp)$", re.IGNORECASE)
_STEM = re.compile(r"([a-z]):([^|]*)\|")


@dataclass
class Entity:
    #: The file and line, for messages.
    place: str
    name: str
    status: str
    #: One for each site among its prefixes. The first holds its home page.
    seeds: list[Seed]
    tags: dict[str, str]


def read_corpus(source: str) -> list[Entity] | None:
    """The web entities in the file that `source` names, or None if it is no export of Hyphe's."""
    path = existing_path(source.strip())
    endings = set(map(str.lower, path.suffixes)) if path else set()
    if path and ".json" in endings:
        sheets = _json_sheets(read_text(path), path.name)
    elif path and not endings.isdisjoint(SHEET_ENDINGS):
        sheets = read_sheets(read_bytes(path), path.name, _header_score)
    else:
        return None
    if not any(_header_score(row) for sheet in sheets for row in sheet.rows[:TOP_ROWS]):
        return None
    table = find_table(sheets, path.name, _COLUMNS, required=["status"])
    if _STATUSES.isdisjoint(map(str.upper, table.column("status"))):
        return None
    entities = []
    for index, (status, prefixes, home, starts, name) in enumerate(
        zip(*map(table.column, _COLUMNS), strict=True)
    ):
        pages = [url for url in map(web_url, [home, *starts.split()]) if url]
        seeds = _seeds(list(map(_prefix_url, prefixes.split())), pages)
        place = f"{path.name}, entity {index + 1}" if ".json" in endings else table.where(index)
        entities.append(Entity(place, name, status.upper(), seeds, _tags(table, index)))
    return entities


class _JsonExport(msgspec.Struct):
    webentities: list[dict[str, Any]]


def _json_sheets(text: str, name: str) -> list[Sheet]:
    """Hyphe's JSON export as its CSV export would be."""
    if '"webentities"' not in text:
        return []
    try:
        entities = msgspec.json.decode(text, type=_JsonExport).webentities
    except (msgspec.DecodeError, RecursionError) as error:
        raise UserError(f"{name} is not a whole JSON export of Hyphe: {error}.") from None
    rows = []
    for entity in entities:
        tags = entity["TAGS"] if isinstance(entity.get("TAGS"), dict) else {}
        rows.append(
            {column: _cell(value, " ") for column, value in entity.items()}
            | {f"{field} (TAGS)": _cell(values, "|") for field, values in tags.items()}
        )
    header = list(dict.fromkeys(column for row in rows for column in row))
    cells = [[row.get(column, "") for column in header] for row in rows]
    return [Sheet([header, *cells], list(range(len(cells) + 1)))]


def _cell(value: Any, separator: str) -> str:
    return separator.join(str(one or "").strip() for one in (value if isinstance(value, list) else [value]))


def _header_score(row: list[str]) -> int:
    return max(header_scorer(_COLUMNS, ["status", column])(row) for column in ("prefixes", "home page"))


def _prefix_url(prefix: str) -> str:
    """Hyphe may write a prefix as an LRU, such as `s:http|h:org|h:a|p:lab|` for `http://a.org/lab`."""
    if not prefix.startswith("s:"):
        return prefix
    stems = _STEM.findall(prefix)
    scheme, hosts, ports, folders = ([value for kind, value in stems if kind == wanted] for wanted in "shtp")
    return f"{''.join(scheme)}://{':'.join(['.'.join(reversed(hosts)), *ports])}/{'/'.join(folders)}"


def _seeds(prefixes: list[str], pages: list[str]) -> list[Seed]:
    """Hyphe lists each prefix with both schemes and both `www.` forms, and those are one site here."""
    seeds: dict[str, Seed] = {}
    for prefix in prefixes:
        if seed := _prefix_seed(prefix):
            seeds.setdefault(seed.site, seed)
    for url in pages:  # These are addresses that are known to work, so the crawl starts at the first.
        if holders := [site for site in seeds if f"{page_key(url)}/".startswith(f"{site}/")]:
            seed = seeds.pop(max(holders, key=len))
            front = f"{'/'.join(url.split('/', 3)[:3])}/{seed.front.split('/', 3)[3]}"
            return [replace(seed, url=url, front=front, bare=False), *seeds.values()]
    return list(seeds.values()) or list(filter(None, map(parse_seed, pages[:1])))


def _prefix_seed(prefix: str) -> Seed | None:
    if not (seed := parse_seed(prefix)) or "/" in seed.site:
        return seed
    if "?" in prefix or not (seed := parse_seed(f"{prefix.rstrip('/')}/*")):
        return None  # A site cannot be named by a query.
    if "/" not in seed.site:  # In Hyphe, a domain's prefix also holds the hosts below it.
        return replace(seed, bare=True, whole_domain=own_domain(seed.site) == seed.site)
    if _PAGE.search(prefix):
        return replace(seed, url=seed.url.rstrip("/"), front=seed.front.rstrip("/"))
    return seed


def _tags(table: Table, index: int) -> dict[str, str]:
    """Hyphe has a column for each field, and joins several values with a bar."""
    tags = {}
    for heading, cell in zip(table.header, table.rows[index], strict=True):
        if cell and (column := _TAG_COLUMN.fullmatch(heading)):
            field = f"hyphe_{column[1]}" if column[1].casefold() in OWN_COLUMNS else column[1]
            tags[field] = "; ".join(cell.split("|"))
    return tags
