"""Consistency: how far communities agree with labels that a person gave the nodes."""

import pandas as pd

from topiccrawl.errors import UserError
from topiccrawl.files.tables import read_table
from topiccrawl.files.text import FilePath
from topiccrawl.text.labels import label_key, one_spelling

NODE_COLUMN = {"id": ("site", "node", "host", "domain", "url", "name", "institution", "网站", "名称")}


def read_labels(path: FilePath) -> pd.DataFrame:
    """A table with an `id` or `site` column, and a column for each kind of label, such as topic."""
    table = read_table(path, NODE_COLUMN, required=["id"])
    kinds: dict[str, int] = {}
    for place, name in enumerate(table.header):
        if name and place != table.positions["id"] and kinds.setdefault(name, place) != place:
            raise UserError(f"{path} has two columns named {name!r}. Rename or remove one.")
    if not kinds:
        raise UserError(f"{path} has no column of labels beside {table.header[table.positions['id']]!r}.")
    labels: dict[str, dict[str, str]] = {kind: {} for kind in kinds}
    for index, (node, row) in enumerate(zip(table.column("id"), table.rows, strict=True)):
        for kind, place in kinds.items():
            if not (node and row[place]):
                continue
            earlier = labels[kind].setdefault(node, row[place])
            if earlier != row[place] and label_key(earlier) != label_key(row[place]):
                raise UserError(
                    f"{table.where(index)} gives {node} a second {kind}: {row[place]!r} after {earlier!r}."
                )
    return pd.DataFrame(labels).rename_axis("id")


def match_labels(labels: pd.DataFrame, names: pd.Index) -> pd.DataFrame:
    """The row of `labels` for each of `names`: by the exact name, or else without case, scheme and `www.`."""
    labels = labels.rename(index=str).sort_index()
    exact = labels.groupby(level=0).first()
    loose = labels.groupby(_plain(labels.index)).first().reindex(_plain(names)).set_axis(names)
    matched = exact.reindex(names).where(pd.Series(names.isin(exact.index), index=names), loose, axis=0)
    if matched.isna().all(axis=None):
        raise UserError(
            f"No label is for a node of the network. Its nodes have names such as {names[0]!r}"
            + (f", and the labels such as {labels.index[0]!r}." if len(labels) else ".")
        )
    return matched


def _plain(names: pd.Index) -> pd.Index:
    return names.astype(str).str.lower().str.replace(r"^(https?://)?(www\.)?|/+$", "", regex=True)


def labelled_members(community: pd.Series, labels: pd.Series) -> pd.DataFrame:
    """The `community` and `label` of each node that has both, with one spelling for each label."""
    members = pd.DataFrame({"community": community, "label": labels.reindex(community.index)}).dropna()
    members["label"] = one_spelling(list(map(str, members.label)))
    return members[members.label != ""]


def consistency(community: pd.Series, labels: pd.Series) -> pd.DataFrame:
    """Each community's commonest `label`, that label's share (`consistency`) and the number `labelled`.

    Both series are indexed by node. Members without a label do not count, nor does a label's case.
    """
    members = labelled_members(community, labels)
    counts = members.groupby(["community", "label"]).size().reset_index(name="size")
    commonest = counts.loc[counts.groupby("community")["size"].idxmax()].set_index("community")
    labelled = members.groupby("community").size()
    return pd.DataFrame(
        {"label": commonest.label, "consistency": commonest["size"] / labelled, "labelled": labelled}
    )


def consistency_figures(table: pd.DataFrame) -> dict[str, float | None]:
    """The plain `mean` over communities, as published, and the mean `weighted` by labelled members."""
    labelled = int(table.labelled.sum())
    if not labelled:
        return {"mean": None, "weighted": None, "labelled": 0}
    return {
        "mean": round(float(table.consistency.mean()), 4),
        "weighted": round(float((table.consistency * table.labelled).sum() / labelled), 4),
        "labelled": labelled,
    }
