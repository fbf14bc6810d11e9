"""RIS files, from any database or reference manager."""

import re
from collections.abc import Mapping

import rispy

from ..records import Export, Format, Record, plain_record
from . import scopus, wos

_RIS = Format(
    "RIS",
    'export it with "Full Record" from Web of Science, or with "Affiliations" from Scopus',
    'RIS has them only from Scopus, with "Include references"; from Web of Science export plain text',
)
_OPENING = re.compile(r"^TY  [-–—] ", re.MULTILINE)
# A word processor turns the hyphen after a tag into a dash.
_LONG_DASH = re.compile(r"^([A-Z][A-Z0-9])  [–—]", re.MULTILINE)
_TAGS = "TY TI T1 AU A1 PY Y1 DA VL SP C7 DO AD AN DB UR N1 PB".split()
# Scopus puts what RIS has no tag for into notes, each under a caption.
_SCOPUS_NOTE = re.compile(
    r"(?:^|(?<=; ))(References|Correspondence Address|Export Date|Cited By|CODEN|Funding \w+(?: \d+)?) ?: ?",
    re.MULTILINE,
)


def recognises(start: str) -> bool:
    return bool(_OPENING.search(start))


def read(text: str, name: str) -> Export:
    """The records between `TY` and `ER`. One that lacks its end is damaged, and so is the one it runs into."""
    export = Export(name, _RIS)
    text = _LONG_DASH.sub(r"\1  -", text)
    entries = rispy.loads(text, mapping={tag: tag for tag in _TAGS}, list_tags=_TAGS, skip_unknown_tags=True)
    for entry in entries:
        if isinstance(entry["TY"], str):
            fields = {tag: "\n".join(filter(None, entry.get(tag, ()))) for tag in _TAGS[1:]}
            export.add(_record(fields | {"TY": entry["TY"]}))
    export.damaged_records = max(0, len(_OPENING.findall(text)) - len(export.records))
    export.cut_off = text.rfind("\nER  -") < text.rfind("TY  - ")
    return export


def _record(fields: Mapping[str, str]) -> Record:
    record = plain_record(
        doi=fields["DO"],
        title=fields["TI"] or fields["T1"],
        authors=fields["AU"] or fields["A1"],
        date=fields["PY"] or fields["Y1"] or fields["DA"],
        volume=fields["VL"],
        pages=fields["SP"] or fields["C7"],
        addresses=[fields["AD"] or (fields["PB"] if fields["TY"] == "THES" else "")],
    )
    if fields["AN"].startswith(("WOS:", "ISI:")):
        return wos.completed(record, {"UT": fields["AN"], "C1": fields["AD"]})
    if fields["DB"] == "Scopus" or scopus.EID.search(fields["UR"]):
        pieces = _SCOPUS_NOTE.split(fields["N1"])
        notes = dict(zip(pieces[1::2], pieces[2::2], strict=True))
        return scopus.completed(
            record, fields["UR"], notes.get("Correspondence Address", ""), notes.get("References", "")
        )
    return record
