"""The Research Organization Registry (ROR), read from its public data dump."""

import io
import re
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import msgspec

from topiccrawl.errors import UserError
from topiccrawl.files.tables import MissingColumnsError, parse_table
from topiccrawl.files.text import FilePath, check_size, read_bytes
from topiccrawl.text.institution_keys import institution_key, without_acronym
from topiccrawl.urls.addresses import web_url
from topiccrawl.urls.sites import site_of

from .countries import country_named

_COUNTRY_COLUMN = "locations.geonames_details.country_code"
_NAME_TYPES = ("ror_display", "label", "alias", "acronym")
_NAME_COLUMNS = [f"names.types.{name_type}" for name_type in _NAME_TYPES]
_COLUMNS = ["id", "status", "domains", "links.type.website", _COUNTRY_COLUMN, *_NAME_COLUMNS]
# The ranks of the kinds of name. The rank of an inactive record's name is higher by one.
_OFFICIAL, _ALIAS, _ACRONYM = 0, 2, 4
_LANGUAGE = re.compile(r"^(?:[a-z]{2}|no_lang_code): ")
# A front page, perhaps in one language. Any deeper page is on a site that belongs to somebody else.
_FRONT_PAGE = re.compile(
    r"\w+://[^/]+(?:/(?:[a-z]{2}(?:[-_]\w\w)?|eng|english|home))?(?:/(?:index|default)[^/]*)?/?"
)


class Organization(NamedTuple):
    """A ROR record. `addresses` are its domains, or else its website."""

    id: str
    name: str
    country: str
    addresses: tuple[str, ...]

    @property
    def sites(self) -> list[str]:
        return list(dict.fromkeys(filter(None, map(site_at, self.addresses))))


def site_at(address: str) -> str | None:
    """The site of a web address, which may lack its scheme."""
    url = web_url(address if "://" in address else f"http://{address}")
    return site_of(url) if url else None


class _Name(msgspec.Struct):
    value: str
    types: list[str]


class _Link(msgspec.Struct):
    type: str
    value: str


class _Place(msgspec.Struct):
    country_code: str | None = None


class _Location(msgspec.Struct):
    geonames_details: _Place


class _Record(msgspec.Struct):
    """The fields of ROR's schema 2 that are read. The decoder skips the others without building them."""

    id: str
    names: list[_Name]
    status: str = "active"
    domains: list[str] = []
    links: list[_Link] = []
    locations: list[_Location] = []


class Registry:
    """Finds the organization that a name means. A name that fits two equally well finds none."""

    def __init__(self, records: Iterable[_Record]) -> None:
        # Under each key are the organizations of that name, each with a rank: the lower, the surer the name.
        self._by_key: defaultdict[str, list[tuple[int, Organization]]] = defaultdict(list)
        self._by_domain: defaultdict[str, list[Organization]] = defaultdict(list)
        for record in records:
            if record.status != "withdrawn" and record.names:
                self._add(record)

    def find(self, name: str, country: str) -> Organization | None:
        """The organization of that name in `country`. Without a country, an acronym is not enough."""
        named = self._by_key.get(institution_key(name))
        named = named or self._by_key.get(institution_key(without_acronym(name)), [])
        fitting = [
            (rank, one) for rank, one in named if (one.country == country if country else rank < _ACRONYM)
        ]
        best = min((rank for rank, _ in fitting), default=0)
        return _only({one for rank, one in fitting if rank == best})

    def owner_of(self, site: str) -> Organization | None:
        return _only(set(self._by_domain.get(site, ())))

    def _add(self, record: _Record) -> None:
        code = record.locations[0].geonames_details.country_code if record.locations else ""
        country = country_named(code or "")
        websites = [
            link.value
            for link in record.links
            if link.type == "website" and _FRONT_PAGE.fullmatch(link.value)
        ]
        display = next((name for name in record.names if "ror_display" in name.types), record.names[0])
        organization = Organization(record.id, display.value, country, tuple(record.domains or websites))
        for name in record.names:
            rank = _ACRONYM if "acronym" in name.types else _ALIAS if "alias" in name.types else _OFFICIAL
            # ROR tells a firm's branches apart by a closing country, as in "Reef (Norway)".
            plain, _, closing = name.value.partition(" (")
            key = institution_key(plain if closing and country_named(closing) else name.value)
            self._by_key[key].append((rank + (record.status != "active"), organization))
        for address in organization.addresses:
            domain = address.split("://")[-1].partition("/")[0].removeprefix("www.")
            self._by_domain[domain].append(organization)


def read_registry(path: FilePath) -> Registry:
    """Read the dump as it is downloaded, a zip file, or the JSON or CSV file that is in it."""
    data = read_bytes(path)
    try:
        if data.startswith(b"PK\x03\x04") and str(path).lower().endswith(".zip"):
            data = _json_in_zip(data, str(path))
        if re.match(rb"(?:\xef\xbb\xbf)?\s*\[", data):
            records: Iterable[_Record] = msgspec.json.decode(
                data.removeprefix(b"\xef\xbb\xbf"), type=list[_Record]
            )
        else:
            records = _records_of_table(data, str(path))
        del data
        return Registry(records)
    except (msgspec.DecodeError, RecursionError, UnicodeError, MissingColumnsError) as error:
        raise UserError(
            f"{path} is not a whole ROR data dump of schema 2, which releases have had since April 2024. "
            "Download the latest from https://doi.org/10.5281/zenodo.6347574."
        ) from error


def _json_in_zip(data: bytes, name: str) -> bytes:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            members = [member for member in archive.infolist() if member.filename.endswith(".json")]
            if not members:
                raise UserError(f"{name} holds no JSON file, so it is not a ROR data dump.")
            # The releases of 2024 and 2025 hold both schemas.
            member = max(members, key=lambda member: ("schema_v2" in member.filename, member.file_size))
            check_size(member.file_size, name)
            return archive.read(member)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise UserError(f"{name} cannot be unpacked: {error}.") from error


def _records_of_table(data: bytes, name: str) -> Iterator[_Record]:
    table = parse_table(data, name, dict.fromkeys(_COLUMNS, ()), ["id", _NAME_COLUMNS[0]])
    for identifier, status, domains, websites, countries, *names in zip(
        *map(table.column, _COLUMNS), strict=True
    ):
        yield _Record(
            identifier,
            [
                _Name(_LANGUAGE.sub("", item), [name_type])
                for name_type, cell in zip(_NAME_TYPES, names, strict=True)
                for item in _items(cell)
            ],
            status or "active",
            _items(domains),
            [_Link("website", website) for website in _items(websites)],
            [_Location(_Place(code)) for code in _items(countries)],
        )


def _items(cell: str) -> list[str]:
    return [item.strip() for item in cell.split(";") if item.strip()]


def _only(organizations: set[Organization]) -> Organization | None:
    return organizations.pop() if len(organizations) == 1 else None
