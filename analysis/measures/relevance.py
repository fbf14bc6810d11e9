"""Topic and community relevance, from a person's judgements of each community's top ten."""

import pandas as pd

from topiccrawl.errors import UserError
from topiccrawl.files.tables import read_table
from topiccrawl.files.text import FilePath

from .labels import NODE_COLUMN

_TOP = 10
_QUESTIONS = ["on_topic", "fits_community"]


def relevance_sheet(nodes: pd.DataFrame, communities: pd.DataFrame) -> pd.DataFrame:
    """Each community's top ten by `inlink_rank`, with `on_topic` and `fits_community` left to fill in."""
    ranked = nodes.sort_values(["community", "inlink_rank", "path_rank", "id"])
    top = ranked.groupby("community").head(_TOP)
    sheet = top[["community"]].assign(community_name=top.community.map(communities.name))
    sheet = sheet.join(top[[name for name in ("title", "url") if name in top]])
    return sheet.assign(**dict.fromkeys(_QUESTIONS, ""))


def read_judgements(path: FilePath) -> pd.DataFrame:
    """The rows of a filled-in sheet that have an answer: 1 for yes, 0 for no."""
    columns = NODE_COLUMN | dict.fromkeys(("community", *_QUESTIONS), ())
    table = read_table(path, columns, required=["id", "on_topic"])
    judgements = pd.DataFrame(
        {question: table.answers(question) for question in _QUESTIONS},
        index=pd.Index(table.column("id"), name="id"),
        dtype=float,
    )
    judgements["community"] = table.numbers("community", default=0)
    judgements = judgements.dropna(subset=_QUESTIONS, how="all").reset_index().drop_duplicates()
    if len(twice := judgements.id[judgements.id.duplicated()]):
        raise UserError(f"{path} judges {twice.iloc[0]} twice, with different answers.")
    return judgements.set_index("id")


def relevance(sheet: pd.DataFrame, judgements: pd.DataFrame) -> pd.DataFrame:
    """For each community with a judged member on `sheet`: `judged`, and the two kinds of relevance.

    `topic_relevance` is the share of those members that are on topic, and `community_relevance` the share
    of the on-topic ones that fit their community. A fit that was judged for another community does not count.
    """
    answers = judgements.reindex(sheet.index)
    same_community = answers.community.isin([0]) | (answers.community == sheet.community)
    fits = answers.fits_community.where((answers.on_topic == 1) & same_community)
    table = pd.DataFrame(
        {
            "judged": answers.on_topic.groupby(sheet.community).count(),
            "topic_relevance": answers.on_topic.groupby(sheet.community).mean(),
            "community_relevance": fits.groupby(sheet.community).mean(),
        }
    )
    return table[table.judged > 0].round(4)
