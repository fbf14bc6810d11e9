"""The user's corrections of degrees and posts. They are decisions, and stand above what any page says."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

from topiccrawl.errors import UserError
from topiccrawl.files.tables import ANSWERS, answer_key
from topiccrawl.scholar.careers.history import Entry, are_one_step, with_keys
from topiccrawl.scholar.careers.institutions import are_one
from topiccrawl.scholar.exports import Scholar, described
from topiccrawl.scholar.profile import Profile
from topiccrawl.storage import StoredStudy
from topiccrawl.storage.log import Done, collection_of
from topiccrawl.urls.addresses import page_key

#: The kind of decision. Its key is a homepage's key and what was read, and its value the right fields, if any.
CORRECTIONS = "profile-entries"
_FIELDS = ("degree", "field", "position", "institution", "start", "end", "current")
_LONGEST_VALUE = 200


def _by_homepage(study: StoredStudy) -> dict[str, dict[str, Entry]]:
    found: dict[str, dict[str, Entry]] = defaultdict(dict)
    for key, fields in study.decisions(CORRECTIONS).items():
        homepage, _, read = key.partition(" ")
        found[homepage][read] = fields
    return found


def _source(entry: Entry) -> Entry:
    """Where the page states a step, which helps to order it."""
    return {key: entry[key] for key in ("text", "place") if key in entry}


def _entries(profile: Profile, decided: Mapping[str, Entry]) -> dict[str, Entry]:
    """The entries as corrected, by what was read. One that was removed is empty, and so keeps its place."""
    read = {described(entry): entry for entry in profile["education"] + profile["work"]}
    own = {
        key: fields and with_keys(fields) | {"text": "", "corrected": True} for key, fields in decided.items()
    }
    added = [entry for key, entry in own.items() if entry and key not in read]
    for entry in added:
        entry |= next((_source(gap) for gap in profile.get("gaps", ()) if are_one(gap, entry)), {})
    for key, entry in read.items():
        if own.get(key):
            own[key] |= _source(entry)
        elif any(("degree" in entry) == ("degree" in each) and are_one_step(entry, each) for each in added):
            own[key] = {}  # A page that has changed may now state what the user has added.
    return read | own


def _corrected(profile: Profile, decided: Mapping[str, Entry]) -> Profile:
    entries = list(filter(None, _entries(profile, decided).values()))
    before, after = (
        [each for each in some if each["current"]]
        for some in (profile["education"] + profile["work"], entries)
    )
    profile = profile | {
        "education": [entry for entry in entries if "degree" in entry],
        "work": [entry for entry in entries if "position" in entry],
    }
    if before == after or any(are_one(entry, profile) and entry in before for entry in after):
        return profile
    main = max(
        after, key=lambda entry: "corrected" in entry, default={"institution": "", "institution_id": ""}
    )
    title = main.get("position") or (f"{main['degree']} student" if "degree" in main else "")
    place = {key: main[key] for key in ("institution", "institution_id")}
    return profile | place | {"title": title, "affiliation": main["institution"], "department": ""}


def with_corrections(study: StoredStudy, scholars: Iterable[Scholar]) -> list[Scholar]:
    """The scholars as the user has corrected them. The present post follows the entries that are current."""
    decided = _by_homepage(study)
    return [
        scholar | {"profile": _corrected(scholar["profile"], own)}
        if (own := decided.get(page_key(scholar["url"])))
        else scholar
        for scholar in scholars
    ]


def entries_to_correct(study: StoredStudy, scholar: Scholar) -> dict[str, Entry]:
    """An uncorrected scholar's entries, in the order by which `correct` numbers them from 1."""
    return _entries(scholar["profile"], _by_homepage(study)[page_key(scholar["url"])])


def _value(field: str, written: str) -> Any:
    if field not in _FIELDS:
        raise UserError(f"an entry has no field '{field}': give {', '.join(_FIELDS[:-1])} or {_FIELDS[-1]}")
    if field == "current" and answer_key(written) not in ANSWERS:
        raise UserError(f"current is yes or no, not '{written}'")
    if field in ("start", "end"):
        if written and not (written.isdecimal() and len(written) == 4):
            raise UserError(f"{field} is a year such as 2019, or nothing, not '{written}'")
        return int(written) if written else None
    if len(written) > _LONGEST_VALUE:
        raise UserError(f"{field} can have {_LONGEST_VALUE} characters at most")
    return ANSWERS[answer_key(written)] if field == "current" else written


def _with_values(entry: Entry, written: Mapping[str, str]) -> Entry:
    given = {field: _value(field, " ".join(text.split())) for field, text in written.items()}
    fields: Entry = {"start": None, "end": None, "current": False}
    fields |= {key: entry[key] for key in _FIELDS if key in entry}
    if given.get("end"):  # One year gives both the start and the end.
        fields |= {"current": False, "start": None if fields["start"] == fields["end"] else fields["start"]}
    elif given.get("current"):
        fields["end"] = None
    fields = {
        key: value for key, value in (fields | given).items() if value or key not in ("degree", "position")
    }
    if "degree" in fields and "position" in fields:
        raise UserError("an entry is a degree or a position, not both: empty one, as with --set degree=")
    if not fields.get("institution") or not ("degree" in fields or "position" in fields):
        raise UserError("an entry needs an institution, and either a degree or a position")
    fields["start"] = fields["start"] or fields["end"]
    if fields["end"] and fields["start"] > fields["end"]:
        raise UserError(f"the entry would end in {fields['end']}, before its start in {fields['start']}")
    return {"field": ""} | fields if "degree" in fields else fields


def correct(
    study: StoredStudy, scholar: Scholar, number: int | None, values: Mapping[str, str], note: str = ""
) -> Done:
    """Set `values` in an uncorrected scholar's entry. No `values` remove the entry, and no `number` adds one."""
    entries, name = entries_to_correct(study, scholar), scholar["profile"]["name"]
    if number is not None and not 1 <= number <= len(entries):
        raise UserError(f"{name} has no entry {number}: leave the number out to list the entries")
    key, old = list(entries.items())[number - 1] if number else ("", {})
    if number and values and not old:
        raise UserError(f"entry {number} has been removed: undo that, or add a new entry")
    new = _with_values(old, values) if values else {}
    if not new:
        what = f"Removed from {name}: {described(old) if old else key}"
    elif old:
        what = f"Corrected for {name}: {described(new)} (was {described(old)})"
    else:
        what = f"Added to {name}: {described(new)}"
    subject = f"{page_key(scholar['url'])} {key or described(new)}"
    return study.log.record("correct", what, {collection_of(CORRECTIONS): {subject: new}}, note)
