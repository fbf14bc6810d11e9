"""What was read, what was missing, and why a network is empty: as data and as sentences."""

from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from topiccrawl.wording import counted, tally

from .links import READ_STATES
from .networks import InstitutionNetworks
from .papers import Paper


class Gap(NamedTuple):
    """Something that a paper can lack."""

    wording: str
    applies: Callable[[Paper], bool]


GAPS = {
    "without_addresses": Gap(
        "no address, and so no part in any network", lambda paper: not paper[0].affiliations
    ),
    "with_corresponding_address_only": Gap(
        "only the corresponding author's address", lambda paper: paper[0].corresponding_only
    ),
    "without_references": Gap("no cited references", lambda paper: not any(one.references for one in paper)),
}


def reading_summary(networks: InstitutionNetworks) -> dict[str, Any]:
    """The part of `summary.json` that is about the input."""
    collection = networks.collection
    read = sum(len(export.records) for export in collection.exports)
    summary = {
        "records": len(collection.papers),
        "records_read": read,
        "duplicates": read - len(collection.papers),
        "damaged_records": sum(export.damaged_records for export in collection.exports),
        **{f"records_{name}": sum(map(gap.applies, collection.papers)) for name, gap in GAPS.items()},
        "references": networks.citations.references,
        "citations": len(networks.citations.pairs),
        "citations_matched_by": networks.citations.matched_by,
        "institutions": sum(map(bool, networks.paper_counts.values())),
        "counting": networks.counting,
        "min_papers": networks.min_papers,
        "files": [
            {
                "name": export.name,
                "format": export.format,
                "records": len(export.records),
                "cut_off": export.cut_off,
                "damaged_records": export.damaged_records,
                "without_addresses": sum(not record.affiliations for record in export.records),
                "without_references": sum(not record.references for record in export.records),
            }
            for export in collection.exports
        ],
        "skipped_files": collection.skipped_files,
    }
    if networks.matches:
        unmatched = [match.entry.name for match in networks.matches if not match.institutions]
        listed = len(networks.matches)
        summary["list"] = {"listed": listed, "matched": listed - len(unmatched), "unmatched": unmatched}
    return summary | {"warnings": list(_warnings(networks, summary))}


def _warnings(networks: InstitutionNetworks, summary: dict[str, Any]) -> Iterator[str]:
    for file in summary["files"]:
        yield from (f"{file['name']} {fault}." for fault in _faults(file))
    if skipped := summary["skipped_files"]:
        yield f"Not exports, and passed over: {_some(skipped)}."
    total = summary["records"]
    for name, gap in GAPS.items():
        if count := summary[f"records_{name}"]:
            yield f"{count:,} of {total:,} records have {gap.wording}: see incomplete_records.csv."
    databases = sorted({paper[0].database.name for paper in networks.collection.papers})
    if len(databases) > 1 and not networks.matches:
        yield (
            f"{', '.join(databases[:-1])} and {databases[-1]} spell institutions differently, "
            "so one can be several nodes. Review possible_aliases.csv, or give --institutions."
        )
    if networks.unused_aliases:
        yield f"The alias table has {counted(networks.unused_aliases, 'name')} that no record has."
    if unmatched := summary.get("list", {}).get("unmatched"):
        yield f"Listed but not matched ({len(unmatched):,}): {_some(unmatched)}. See matches.csv."
    if "links" in networks.graphs:
        states = dict(networks.graphs["links"].nodes(data="crawl_state"))
        if unread := [name for name, state in states.items() if state not in READ_STATES]:
            causes = tally(Counter(states[name] for name in unread))
            yield f"The study could not read the links of these ({causes}): {_some(unread)}."


def _faults(file: dict[str, Any]) -> Iterator[str]:
    if file["cut_off"]:
        yield f"is cut off after {counted(file['records'], 'whole record')}; export it again"
    elif file["damaged_records"]:
        yield f"has {counted(file['damaged_records'], 'damaged record')}, left out"
    elif not file["records"]:
        yield "holds no records"
    if file["records"] and file["without_addresses"] == file["records"]:
        yield "has no addresses; export the full record"
    if file["records"] and file["without_references"] == file["records"]:
        yield "has no cited references; export it with them"


def _some(names: list[str]) -> str:
    return "; ".join(names[:5]) + (f" and {len(names) - 5:,} more" if len(names) > 5 else "")


def why_empty(networks: InstitutionNetworks, name: str) -> str:
    """The first cause for which the network `name` has no edges."""
    with_papers = [count for count in networks.paper_counts.values() if count]
    if name != "links" and not any(paper[0].affiliations for paper in networks.collection.papers):
        return "no record has an address"
    if name == "citation" and not networks.citations.references:
        return "the exports have no cited references"
    if name != "links" and len(with_papers) < 2:
        return f"fewer than two {'listed ' if networks.matches else ''}institutions are in the records"
    if len(networks.graphs[name]) < 2 and networks.min_papers:
        return f"fewer than two institutions have {networks.min_papers} papers"
    if name == "citation" and not networks.citations.pairs:
        return f"none of the {networks.citations.references:,} references is to a paper in the set"
    return {
        "coauthor": "no two of the institutions share a paper",
        "citation": "no citation goes from one of the institutions to another",
        "links": "the study has no link from one listed institution's domain to another's",
    }[name]
