"""A name for each community: the words that set its pages apart, or else its strongest members."""

import pandas as pd

from topiccrawl.errors import UserError
from topiccrawl.files.tables import read_table
from topiccrawl.files.text import FilePath

from ..graphs.studies import Texts

_MEMBERS_READ = 30
_WORDS_IN_NAME = 3


def name_communities(nodes: pd.DataFrame, texts: Texts | None = None) -> pd.DataFrame:
    """`name`, `keywords` and `top_members` of each community. `nodes` has the strongest members first."""
    strongest = nodes.groupby("community").head(_MEMBERS_READ).community
    members: dict[int, list[str]] = {}
    for node, community in strongest.items():
        members.setdefault(community, []).append(str(node))
    keywords: dict[int, list[str]] = {}
    if texts is not None:
        from .keywords import community_keywords

        keywords = community_keywords(members, texts)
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


def read_names(path: FilePath) -> dict[int, str]:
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
