"""From format 2, in which points judged the sites and a decision overwrote its row, to format 3.

The sites, links and tallies stay as they are, so the study has its members until its next crawl.
"""

from topiccrawl.storage.crawls import MEMBERS
from topiccrawl.storage.draft import Draft
from topiccrawl.storage.format2_log import start_log
from topiccrawl.storage.stored_study import StoredStudy


def upgrade(draft: Draft) -> list[str]:
    members = StoredStudy(draft, "", MEMBERS)
    _rename_keywords(members)
    return start_log(members) + _drop_points(members)


def _rename_keywords(members: StoredStudy) -> None:
    """Format 2 called the block list `keywords`: in the crawl's arguments, in its runs', and where it kept the list."""
    for collection in map(members.documents, ("crawls", "runs")):
        for key, record in list(collection.items()):
            # A spider of the user's own may have an argument of that name too.
            if record["spider"] in ("forward", "backlink", "expand") and "keywords" in record["arguments"]:
                record["arguments"]["blocklist"] = record["arguments"].pop("keywords")
                collection.put({key: record})
    criteria = members.own("criteria")
    if (entries := criteria.get("keywords")) is not None:
        criteria.update({"blocklist": entries, "keywords": None})


def _drop_points(members: StoredStudy) -> list[str]:
    """Format 2 took one hop by default, and had a threshold of points."""
    if (record := members.documents("crawls").get(MEMBERS)) is None:
        return []
    given = record["arguments"].pop("min_evidence", None)
    record["arguments"].setdefault("hops", 1)
    members.documents("crawls").put({MEMBERS: record})

    state, runs = members.own("state"), members.documents("runs")
    points = None
    for key, run in list(runs.items()):
        if "min_evidence" in (arguments := run["arguments"]):
            threshold = arguments.pop("min_evidence")
            points = threshold if arguments["admit"] == "evidence" and not arguments.get("colink") else None
            runs.put({key: run})
    if points is not None:
        # The threshold is no argument any longer, but still a fact about how these members were chosen.
        state.put({"points": points})

    # These only saved the earlier engine work.
    for key in ("settled", "measured"):
        state.delete(key)
    for collection in ("looks", "state"):
        members.blobs(collection).clear()
    if given is None:
        return []
    return [
        f"The stored min_evidence={given} is dropped, as sites get no points any more. "
        "A crawl admits them by min_probability instead."
    ]
