"""A study's rows as they can be published: with no page text, anchor, profile or provider's answer.

Each list names what is kept, so a field that is added later stays out until someone adds it here.
"""

from topiccrawl.study.log import LOG
from topiccrawl.study.rows import from_json, pack_row, to_json, unpack_row, without_anchors
from topiccrawl.study.store import BLOBS, DOCUMENTS, PAGES, VERDICTS, VISITS, Row, Table

#: In "meta" of a study that was copied so.
NO_TEXT = "no-text"

_PAGE_FIELDS = """detail type published modified language canonical translations robots refresh rendered scripted
    predicted probability is_format_1""".split()
_VISIT_FIELDS = "url status detail role via turn doubted".split()
_EVIDENCE = "checks verdicts sources skips signs unjudged borrowed".split()
_TALLY_FIELDS = "site counting keys pages size skips title url state undrawn targets short_links".split()
#: The first part of a study's collections, or the last part of a crawl's.
_COLLECTIONS = {"meta", "crawls", "runs", "decisions", LOG, "samples", "address-names", "robustness"}
_CRAWL_COLLECTIONS = {"seeds", "criteria", "state", "samples"}


def without_text(table: Table, row: Row) -> Row | None:
    """What is kept of a row, if anything is."""
    if table is PAGES:
        return _capture(row)
    if table is VISITS:
        details = row["details"] and to_json(_only(from_json(row["details"]), _VISIT_FIELDS))
        return row | {
            "details": details,
            "earlier": row["earlier"] and pack_row(_capture(unpack_row(row["earlier"]))),
        }
    if table is VERDICTS:
        return row | {"record": to_json(_site(from_json(row["record"])))}
    if table is DOCUMENTS:
        parts = row["collection"].split("/")
        if row["collection"] == "decisions/earlier-rows":
            return row | {"value": to_json(_site(from_json(row["value"])))}
        return row if parts[0] in _COLLECTIONS or parts[-1] in _CRAWL_COLLECTIONS else None
    return None if table is BLOBS and row["collection"] != LOG else row


def tally_without_text(stored: bytes) -> bytes:
    """A stored tally, less its links' anchors. The corpus and the link strengths rest on it."""
    tally = _only(from_json(stored), _TALLY_FIELDS)
    for *_, outlinks in tally["targets"].values():
        outlinks[:] = [[url, site, sources, "", place, rel] for url, site, sources, _, place, rel in outlinks]
    return to_json(tally).encode()


def _capture(row: Row) -> Row:
    details = from_json(row["notes"])
    kept = _only(details[0] if isinstance(details, list) else details, _PAGE_FIELDS)
    return row | {"text": b"", "notes": to_json([kept]), "links": without_anchors(row["links"])}


def _site(record: Row) -> Row:
    return record | {"evidence": _only(record.get("evidence", {}), _EVIDENCE)}


def _only(values: Row, names: list[str]) -> Row:
    return {name: values[name] for name in names if name in values}
