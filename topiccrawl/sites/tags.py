"""The user's tags: values in fields of the user's own, such as `sector=charity`, for any site of the study."""

import re
from collections import defaultdict
from collections.abc import Mapping
from itertools import takewhile

from topiccrawl.console import printable
from topiccrawl.errors import UserError
from topiccrawl.files.tables import header_key, read_table
from topiccrawl.files.text import FilePath
from topiccrawl.sites.naming import named_sites
from topiccrawl.storage import Site, StoredStudy
from topiccrawl.storage.log import Done, Values, collection_of
from topiccrawl.text.wording import listed, some_of

#: For each site, the value of each field. An empty value takes a tag off.
Tags = dict[str, dict[str, str]]

TAGS = "tags"
#: Two more collections: each coder's own values, and the coder who gave each value in force, or True for a ruling.
_CODED, _GIVEN_BY = "coded-tags", "tags-given-by"
_ENTRIES_REPLAYED = 100
MAX_FIELDS = 100
MAX_FIELD_CHARACTERS = 60
MAX_VALUE_CHARACTERS = 1000
#: In a sheet an empty cell changes nothing, so that an old sheet cannot erase newer tags. This takes a tag off.
_NO_TAG = "-"
#: The columns of the product's own tables, among which the tags will stand.
OWN_COLUMNS = frozenset(
    """id site status step layer reason pages crawl_state url title kind topic_score accounts decision closeness
    linked_from anchors community community_name stability x y radius degree in_degree out_degree weighted_degree
    pagerank hub authority inner_inlinks inlink_rank mean_path path_rank betweenness participation
    probability merged""".split()
)
_SITE_COLUMN = {"site": ("id", "url", "website", "homepage", "host", "domain", "网站", "网址", "name")}
_ASSIGNMENT = re.compile(r"([^=/?]*)=(.*)", re.DOTALL)


def stored_tags(study: StoredStudy) -> Tags:
    tags: Tags = defaultdict(dict)
    for key, value in study.decisions(TAGS).items():
        site, _, field = key.partition("\t")
        tags[site][field] = value
    return dict(tags)


def tags_since(study: StoredStudy, earlier: Tags, entry: int) -> Tags:
    """What `stored_tags` gives, worked out from the tags as they were at an earlier entry of the log."""
    log, tags = study.log, dict(earlier)
    if not 0 <= len(log) - entry <= _ENTRIES_REPLAYED:
        return stored_tags(study)
    for change in (
        one for later in log.entries(range(entry + 1, len(log) + 1)) for one in log.changes(later)
    ):
        if change.collection == collection_of(TAGS):
            site, _, field = change.key.partition("\t")
            tags[site] = {
                name: value for name, value in (tags.get(site, {}) | {field: change.new}).items() if value
            }
    return tags


def coded_tags(study: StoredStudy) -> dict[str, tuple[Tags, set[str]]]:
    """For each field: each site's value by each coder, and the sites whose value in force is a ruling."""
    fields: dict[str, tuple[Tags, set[str]]] = defaultdict(lambda: (defaultdict(dict), set()))
    spellings: dict[str, str] = {}
    for key, (coder, value) in study.decisions(_CODED).items():
        site, field, folded = key.split("\t")
        fields[field][0][site][spellings.setdefault(folded, coder)] = value
    for key, giver in study.decisions(_GIVEN_BY).items():
        site, _, field = key.partition("\t")
        if giver is True:
            fields[field][1].add(site)
    return dict(fields)


def tag_fields(tags: Tags) -> list[str]:
    return sorted({field for values in tags.values() for field in values}, key=str.casefold)


def tags_of(site: Site, tags: Tags) -> dict[str, str]:
    """A site's tags. It inherits those of its earlier names and of the sites merged into it, where it has none."""
    if not site.aliases:
        return tags.get(site.site, {})
    return {
        field: value for name in (*site.aliases, site.site) for field, value in tags.get(name, {}).items()
    }


def set_tags(
    study: StoredStudy, changes: Mapping[str, Mapping[str, str]], note: str = "", is_ruling: bool = False
) -> Done:
    """Make the changes, all or none. Sites may be given by address.

    The latest value is in force, and each coder's own is kept beside it. A ruling is no coder's own value.
    """
    if not any(changes.values()):
        raise UserError("no tag is given")
    sites = named_sites(study, changes)
    by_name: Tags = defaultdict(dict)
    for written, values in changes.items():
        site = sites[written]
        for field, value in values.items():
            if (first := by_name[site.site].setdefault(field, value)) != value:
                raise UserError(f"{site.site} is given two values of {field}: {first!r} and {value!r}")
    what = _describe(by_name)
    for site in sites.values():
        for alias in site.aliases:
            by_name[alias] |= {field: "" for field, value in by_name[site.site].items() if not value.strip()}
    rows = tag_values(study, by_name)
    givers = dict.fromkeys(rows, is_ruling or study.coder or None)
    in_force: Values = {collection_of(TAGS): rows, collection_of(_GIVEN_BY): givers}
    if is_ruling:
        return study.log.record("rule", f"{what}, as a ruling", in_force, note)
    own = {f"{key}\t{study.coder.casefold()}": value and (study.coder, value) for key, value in rows.items()}
    differing = _differing(study, rows)
    done = study.log.record("tag", what, {**in_force, collection_of(_CODED): own}, note)
    typed = {_one_line(value) for values in by_name.values() for value in values.values()}
    if respelled := sorted(set(filter(None, rows.values())) - typed):
        done.lines.append(
            f"Stored as {listed(respelled)}, as other sites have it. To change that, tag them all at once."
        )
    if differing:
        done.lines.append(
            f"Another coder gave another value to {some_of(differing)}. Both are kept, for a ruling."
        )
    return done


def _differing(study: StoredStudy, rows: Mapping[str, str | None]) -> list[str]:
    """The sites for which `rows` replace a value that another coder gave."""
    keys = [
        key
        for key, value in study.decisions(TAGS).among(list(rows)).items()
        if (rows[key] or value).casefold() != value.casefold()
    ]
    givers = study.decisions(_GIVEN_BY).among(keys)
    others = (key for key in keys if str(givers.get(key, "")).casefold() != study.coder.casefold())
    return sorted({key.partition("\t")[0] for key in others})


def tag_values(study: StoredStudy, changes: Mapping[str, Mapping[str, str]]) -> dict[str, str | None]:
    """The tags as they are stored, under the names given. Each has a row, so two people's fields both stay."""
    spellings: dict[str, str] = {}
    wanted = {_checked_field(field).casefold() for values in changes.values() for field in values}
    # Only a new field makes it necessary to go through all tags.
    for key in takewhile(lambda _: not wanted <= spellings.keys(), study.decisions(TAGS).names()):
        field = key.partition("\t")[2]
        spellings.setdefault(field.casefold(), field)
    rows = {}
    for site, values in changes.items():
        for given, value in values.items():
            field = _checked_field(given)
            if len(value) > MAX_VALUE_CHARACTERS:
                raise UserError(f"the {field} of {site} is longer than {MAX_VALUE_CHARACTERS:,} characters")
            key = f"{site}\t{spellings.setdefault(field.casefold(), field)}"
            rows[key] = _one_line(value) or None
    if len(spellings) > MAX_FIELDS:
        raise UserError(f"a study can have {MAX_FIELDS} tag fields, and this would make {len(spellings):,}")
    return _with_known_spellings(study, rows)


def _with_known_spellings(study: StoredStudy, rows: dict[str, str | None]) -> dict[str, str | None]:
    """Values that differ only in case are one value, spelled as the field has it for other sites."""

    def identity(key: str, value: str) -> tuple[str, str]:
        return key.partition("\t")[2], value.casefold()

    wanted = {identity(key, value) for key, value in rows.items() if value}
    known: dict[tuple[str, str], str] = {}
    for key, value in takewhile(lambda _: not wanted <= known.keys(), study.decisions(TAGS).items()):
        if key not in rows:
            known.setdefault(identity(key, value), value)
    return {key: value and known.setdefault(identity(key, value), value) for key, value in rows.items()}


def _one_line(value: str) -> str:
    return " ".join(printable(value).split())


def _checked_field(given: str) -> str:
    field = " ".join(given.split())
    if not field or "=" in field or len(field) > MAX_FIELD_CHARACTERS or not field.isprintable():
        raise UserError(
            f"{field[:80]!r} cannot name a field: use 1 to {MAX_FIELD_CHARACTERS} characters, and no ="
        )
    if field.casefold() in OWN_COLUMNS:
        raise UserError(
            f"{field} is one of topiccrawl's own columns. Name the field otherwise, such as my_{field}"
        )
    return field


def split_assignments(words: list[str]) -> tuple[list[str], dict[str, str]]:
    """The words that name sites, and the values of those of the form FIELD=VALUE. A URL may hold = too."""
    found = [(word, _ASSIGNMENT.fullmatch(word)) for word in words]
    return [word for word, match in found if not match], {match[1]: match[2] for _, match in found if match}


def read_tag_sheet(path: FilePath) -> Tags:
    """The tags in a sheet with a column of sites. Each other column that is not the product's own is a field."""
    table = read_table(path, _SITE_COLUMN, required=["site"])
    own = set(map(header_key, OWN_COLUMNS))
    fields: dict[str, int] = {}
    for place, name in enumerate(table.header):
        is_field = name and place != table.positions["site"] and header_key(name) not in own
        if is_field and fields.setdefault(name, place) != place:
            raise UserError(f"{path} has two columns named {name!r}. Rename or remove one")
    tags: Tags = defaultdict(dict)
    for index, (site, row) in enumerate(zip(table.column("site"), table.rows, strict=True)):
        for field, cell in ((field, row[place]) for field, place in fields.items() if row[place]):
            if not site:
                raise UserError(f"{table.where(index)} has a tag in {field}, but no site")
            value = "" if cell == _NO_TAG else cell
            if tags[site].setdefault(field, value) != value:
                raise UserError(f"{table.where(index)} gives {site} a second {field}: {cell[:80]!r}")
    if not tags:
        raise UserError(
            f"{path} holds no tag. Beside the column of sites, add a column for each field, and fill it in"
        )
    return dict(tags)


def _describe(changes: Tags) -> str:
    given: dict[str, set[str]] = defaultdict(set)
    for values in changes.values():
        for field, value in values.items():
            given[field.strip()].add(_one_line(value)[:60])
    if not any(map(any, given.values())):
        return f"Took the tag {listed(given)} off {some_of(changes)}"
    tags = (f"{field}={min(values)}" if len(values) == 1 else field for field, values in given.items())
    return f"Tagged {some_of(changes, how=f'with {listed(tags)}')}"
