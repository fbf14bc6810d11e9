"""A name for each community: the user's own, the words that set its pages apart, or its strongest members."""

import json
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

import pandas as pd

from topiccrawl.errors import UserError
from topiccrawl.files.tables import read_table
from topiccrawl.storage import StoredStudy
from topiccrawl.storage.log import Done, collection_of

from ..graphs.attributes import is_unread
from ..graphs.studies import NAMES, Texts
from ..terms.keywords import community_keywords
from ..terms.vocabulary import Vocabulary
from .quality import follow, members_by_number

_MEMBERS_READ = 30
_WORDS_IN_NAME = 3
_LONGEST_NAME = 200


def name_communities(
    nodes: pd.DataFrame, texts: Texts | Vocabulary | None, kept: Mapping[str, list[str]]
) -> pd.DataFrame:
    """`name`, `keywords` and `top_members` of each community. `nodes` has the strongest members first.

    `kept` has the keywords of earlier communities with their members, for a study that has lost its text.
    """
    members, keywords = _strongest(nodes), _inherited(kept, nodes.community)
    if texts:
        vocabulary = texts if isinstance(texts, Vocabulary) else Vocabulary(texts)
        keywords |= community_keywords(_strongest(nodes[~is_unread(nodes)]), vocabulary)
    return pd.DataFrame(
        {
            "name": [
                ", ".join(keywords.get(c, [])[:_WORDS_IN_NAME] or top[:2]) for c, top in members.items()
            ],
            "keywords": ["; ".join(keywords.get(community, [])) for community in members],
            "top_members": ["; ".join(top[:5]) for top in members.values()],
        },
        index=pd.Index(members, name="community"),
    )


def _inherited(kept: Mapping[str, list[str]], community: pd.Series) -> dict[int, list[str]]:
    """The kept keywords of each community that mostly consists of the same sites as an earlier one."""
    sizes, keywords = community.value_counts(), {}
    for words, number in follow(kept, community).items():
        if 2 * (community.reindex(kept[words]) == number).sum() > max(len(kept[words]), sizes[number]):
            keywords[number] = words.split("; ")
    return keywords


def _strongest(nodes: pd.DataFrame) -> dict[int, list[str]]:
    return members_by_number(nodes.community.groupby(nodes.community).head(_MEMBERS_READ))


def name_community(study: StoredStudy, community: pd.Series, site: str, name: str) -> Done:
    """Keep the user's name for the community of `site` in the study, or with an empty name, take it away.

    `community` is the partition that the user sees.
    """
    if len(name) > _LONGEST_NAME:
        raise UserError(f"A community's name can have {_LONGEST_NAME} characters at most.")
    stored, number = dict(study.decisions(NAMES).items()), community[site]
    # Every older name for this community is removed, even a hidden one, which could otherwise come back later.
    changes = {old: None for old in stored if follow({old: stored[old]}, community).get(old) == number}
    if name in follow(stored, community) and name not in changes:
        raise UserError(f"Another community is already named {name}.")
    if name:
        changes[name] = community.index[community == number].tolist()
    what = (
        f"Named the community of {site} “{name}”" if name else f"Took your name off the community of {site}"
    )
    return study.log.record("name", what, {collection_of(NAMES): changes})


def read_names(path: Path) -> dict[int, str]:
    """The user's own names, from a table with the columns `community` and `name`."""
    table = read_table(path, {"community": ("cluster",), "name": ("label",)}, required=["community", "name"])
    names: dict[int, str] = {}
    for index, (number, name) in enumerate(
        zip(table.numbers("community"), table.column("name"), strict=True)
    ):
        if number != int(number):
            raise UserError(f"{table.where(index)}: {number} is not the number of a community.")
        if name and names.setdefault(int(number), name) != name:
            raise UserError(f"{table.where(index)} gives community {number:g} a second name.")
    return names


def named_members(path: Path, numbered: Mapping[int, list[str]]) -> dict[int, list[str]]:
    """The members that each number in the table of names at `path` stands for.

    Numbers change from map to map. So the first time that a row is read, the members that its number has in
    `numbered` are noted in a file beside the table, and the row stands for those from then on.
    """
    notes = path.with_suffix(".members.json")
    try:
        noted = json.loads(notes.read_text("utf-8")) if notes.exists() else {}
    except ValueError as error:
        raise UserError(f"{notes} is damaged. Delete it, and check the numbers in {path}.") from error
    rows = {number: f"{number}: {name}" for number, name in read_names(path).items()}
    members = {number: noted.get(row) or numbered.get(number, []) for number, row in rows.items()}
    if unknown := [number for number in members if not members[number]]:
        raise UserError(f"There is no community {unknown[0]}: the map has {len(numbered):,}.")
    with suppress(OSError):  # A table in a folder that cannot be written still names this map.
        notes.write_text(
            json.dumps({row: members[n] for n, row in rows.items()}, ensure_ascii=False), "utf-8"
        )
    return members
