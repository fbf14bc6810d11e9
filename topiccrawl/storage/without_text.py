"""A study's rows as they can be published: with no page text, anchor, profile, e-mail address or provider's answer.

Each list names what is kept, so a field that is added later stays out until someone adds it here.
"""

from hashlib import blake2b
from secrets import token_bytes
from typing import Any
from urllib.parse import unquote

from topiccrawl.storage.log import LOG, collection_of
from topiccrawl.storage.rows import from_json, pack_row, to_json, unpack_row, without_anchors
from topiccrawl.storage.store import BLOBS, DOCUMENTS, PAGES, VERDICTS, VISITS, Row, Table
from topiccrawl.storage.stored_study import StoredStudy
from topiccrawl.text.emails import may_hold_email, without_emails

#: The key in "meta" that marks a copy without text.
NO_TEXT = "no-text"

_PAGE_FIELDS = """detail type published modified language canonical translations robots refresh rendered scripted
    predicted probability is_format_1""".split()
_VISIT_FIELDS = "url status detail role via turn doubted".split()
_EVIDENCE = "checks verdicts sources skips signs unjudged borrowed".split()
_TALLY_FIELDS = "site counting keys pages size skips title url state undrawn targets short_links".split()
#: The first part of a study's collections, or the last part of a crawl's.
_COLLECTIONS = {"meta", "crawls", "runs", "decisions", LOG, "samples", "address-names", "robustness"}
_CRAWL_COLLECTIONS = {"seeds", "criteria", "state", "samples"}
_EARLIER_ROWS = collection_of("earlier-rows")
#: The corrections of scholars' profiles quote the profiles, and so do their entries in the log.
_PROFILES, _PROFILE_ACT = collection_of("profile-entries"), "correct"
_JSON_COLUMNS = ("notes", "details", "record", "value")


def lacks_text(study: StoredStudy) -> bool:
    """Whether the study is a copy without text."""
    return bool(study.documents("meta").get(NO_TEXT))


class Redaction:
    """For one copy. It must see the pages before the sites and tallies, which may bear a document's title."""

    def __init__(self) -> None:
        self._salt = token_bytes(16)
        self._document_titles: set[str] = set()
        self._profile_entries: set[int] = set()

    def row(self, table: Table, row: Row) -> Row | None:
        """What is kept of a row, if anything is. The blobs that are kept go through `tally` and `changes`."""
        if table is PAGES:
            return self._capture(row)
        if table is VISITS:
            details = row["details"] and to_json(_only(from_json(row["details"]), _VISIT_FIELDS))
            earlier = row["earlier"] and pack_row(self._capture(unpack_row(row["earlier"])))
            row = row | {"details": details, "earlier": earlier}
        elif table is VERDICTS:
            row = row | {"record": to_json(self._site(from_json(row["record"])))}
        elif table is BLOBS or (table is DOCUMENTS and not _is_kept(row["collection"])):
            return None
        elif table is DOCUMENTS and row["collection"] in (_EARLIER_ROWS, LOG):
            redact = self._entry if row["collection"] == LOG else self._site
            row = row | {"value": to_json(redact(from_json(row["value"])))}
        return self._columns(row)

    def tally(self, stored: bytes) -> bytes:
        """A stored tally, less its links' anchors. The corpus and the link strengths rest on it."""
        tally = self._untitled(_only(from_json(stored), _TALLY_FIELDS))
        for *_, outlinks in tally["targets"].values():
            outlinks[:] = [
                [url, site, sources, "", place, rel] for url, site, sources, _, place, rel in outlinks
            ]
        return self._json(to_json(tally)).encode()

    def changes(self, stored: bytes) -> bytes:
        """The stored changes of one entry of the log."""
        return self._json(to_json([one for one in from_json(stored) if one[0] != _PROFILES])).encode()

    def text(self, text: str) -> str:
        """Each address has its own stand-in, so URLs stay apart. Without the salt, a guess cannot be tested."""
        return without_emails(
            text,
            lambda address: (
                "hidden-" + blake2b(unquote(address).encode(), digest_size=6, key=self._salt).hexdigest()
            ),
        )

    def _capture(self, row: Row) -> Row:
        details = from_json(row["notes"])
        kept = _only(details[0] if isinstance(details, list) else details, _PAGE_FIELDS)
        if kept.get("type", "html") != "html":  # A document without a title is called by its first line.
            self._document_titles.add(row["title"])
            row = row | {"title": ""}
        links = without_anchors(row["links"], self._json)
        return self._columns(row | {"text": b"", "notes": to_json([kept]), "links": links})

    def _site(self, record: Row) -> Row:
        return self._untitled(record) | {"evidence": _only(record.get("evidence", {}), _EVIDENCE)}

    def _entry(self, entry: Row) -> Row:
        """The entries come in order, and one that undoes another repeats its words."""
        if entry["act"] != _PROFILE_ACT and entry.get("undoes") not in self._profile_entries:
            return entry
        self._profile_entries.add(entry["number"])
        return entry | {"what": "Changed a scholar's profile", "note": ""}

    def _untitled(self, record: Row) -> Row:
        return record | {"title": ""} if record.get("title") in self._document_titles else record

    def _columns(self, row: Row) -> Row:
        return {
            name: (self._json if name in _JSON_COLUMNS else self.text)(value)
            if isinstance(value, str)
            else value
            for name, value in row.items()
        }

    def _json(self, text: str) -> str:
        return to_json(self._value(from_json(text))) if may_hold_email(text) else text

    def _value(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {self.text(key): self._value(one) for key, one in value.items()}
        if isinstance(value, list):
            return list(map(self._value, value))
        return self.text(value) if isinstance(value, str) else value


def _is_kept(collection: str) -> bool:
    parts = collection.split("/")
    return (parts[0] in _COLLECTIONS or parts[-1] in _CRAWL_COLLECTIONS) and not collection.endswith(
        _PROFILES
    )


def _only(values: Row, names: list[str]) -> Row:
    return {name: values[name] for name in names if name in values}
