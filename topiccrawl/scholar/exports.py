"""Scholars as tables: a row for each person, for each degree, post and publication, and for each kind of move."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from topiccrawl.scholar.careers.history import Entry
from topiccrawl.scholar.careers.institutions import full_name
from topiccrawl.scholar.careers.moves import moves_of
from topiccrawl.scholar.names import name_words
from topiccrawl.scholar.papers.authors import authors_at
from topiccrawl.scholar.profile import DATED_LISTS, FIELDS, LISTS

#: A person's `url`, `profile` and `pages`.
Scholar = dict[str, Any]
ColumnsAndRows = tuple[Sequence[str], Iterable[Sequence[Any]]]

_STEP = ("institution", "institution_id", "start", "end", "current", "text", "corrected")
ENTRY_COLUMNS = {
    "education": ("degree", "field", "doctorate", *_STEP),
    "work": ("position", *_STEP),
    "publications": ("title", "authors", "venue", "year", "doi", "text"),
}
# The columns of the first release keep their places.
_PERSON_COLUMNS = ("url", *FIELDS[:4], *LISTS[:-1], "pages", *FIELDS[4:], LISTS[-1])
_OF_DOCTORATE = {
    "institution": "doctorate_institution",
    "institution_id": "doctorate_id",
    "end": "doctorate_year",
}
_JOURNAL = re.compile(r"\b(?:Journal|Trans|Transactions|Letters|Annals|Magazine|Review|J\.)|学报|杂志|期刊")
_MEETING = re.compile(r"\b(?:Proc|Conf|Symp|Workshop|Meeting|Findings|Congress)|会议|论文集")
_TEX = str.maketrans(
    {character: "\\" + character for character in "&%$#_"}
    | {"{": "(", "}": ")", "\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
)


def described(entry: Entry) -> str:
    """A degree or post in words, such as `PhD in Geology, Harlow University, 2007-2011`."""
    role = " in ".join(filter(None, [entry.get("degree") or entry.get("position"), entry.get("field")]))
    years = dict.fromkeys(filter(None, [entry["start"], entry["end"], entry["current"] and "present"]))
    return ", ".join(filter(None, [role, entry["institution"], "-".join(map(str, years))]))


def _text(entry: Entry) -> str:
    return described(entry) if "corrected" in entry else entry["text"]


def as_row(scholar: Scholar) -> dict[str, Any]:
    """A person's row, in which an entry is its text."""
    profile = scholar["profile"]
    texts = {label: list(dict.fromkeys(map(_text, profile[label]))) for label in DATED_LISTS}
    row = {"url": scholar["url"], "pages": scholar["pages"], **profile, **texts}
    earned = (entry for entry in profile["education"] if entry["doctorate"] and not entry["current"])
    doctorate = next(earned, {"institution": "", "institution_id": "", "end": None})
    return {column: row[column] for column in _PERSON_COLUMNS} | {
        column: doctorate[field] for field, column in _OF_DOCTORATE.items()
    }


def entry_table(scholars: Iterable[Scholar], label: str) -> ColumnsAndRows:
    """One of the lists in `ENTRY_COLUMNS`. `url` and `name` say whose each entry is."""
    columns = ENTRY_COLUMNS[label]
    rows = (
        [scholar["url"], scholar["profile"]["name"], *map(({"corrected": False} | entry).get, columns)]
        for scholar in scholars
        for entry in scholar["profile"][label]
    )
    return ("url", "name", *columns), rows


def moves(scholars: Iterable[Scholar]) -> ColumnsAndRows:
    """An edge table: how many people went straight from one institution to another, and who."""
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    movers: dict[tuple[str, str], list[str]] = defaultdict(list)
    for scholar in scholars:
        made = {
            (left["institution_id"], joined["institution_id"]): (left, joined)
            for left, joined in moves_of(scholar["profile"])
        }
        for move, steps in made.items():
            movers[move].append(scholar["profile"]["name"])
            for step in steps:
                spellings[step["institution_id"]][full_name(step["institution"])] += 1
    names = {key: max(used, key=lambda name: (used[name], len(name))) for key, used in spellings.items()}
    rows = [
        (names[source], names[target], len(people), people, source, target)
        for (source, target), people in sorted(movers.items(), key=lambda move: (-len(move[1]), move[0]))
    ]
    return ("source", "target", "weight", "people", "source_id", "target_id"), rows


def _bibtex_names(authors: str) -> list[str]:
    """Each author in a form that BibTeX reads rightly: it would take the `AB` of `Reed AB` for the surname."""
    listed = authors_at(authors)
    is_whole = listed.end > len(authors) - 3
    names = listed.names if is_whole else re.split(r" ?[,;，、] ?(?:and |& )?| and ", authors)
    plain = (re.sub(r"[^\w .,'’-]", "", name).strip(" ,") for name in names)
    return [re.sub(r"^(\w{2,}[a-z]) ((?:[A-Z][. -]{0,2}){1,3})$", r"\1, \2", name) for name in plain if name]


def bibtex(scholars: Iterable[Scholar]) -> Iterator[str]:
    """An entry for each publication. One that several co-authors list is written once."""
    seen: set[tuple[str, int | None]] = set()
    keys: Counter[str] = Counter()
    for scholar in scholars:
        for paper in scholar["profile"]["publications"]:
            if (identity := (paper["title"].casefold(), paper["year"])) in seen:
                continue
            seen.add(identity)
            names, venue = _bibtex_names(paper["authors"]), paper["venue"]
            surname = name_words((names or [scholar["profile"]["name"]])[0].partition(",")[0])[-1:]
            word = next((word for word in name_words(paper["title"]) if len(word) > 3), "")
            key = (
                re.sub(r"\W", "", f"{''.join(surname)}{paper['year'] or ''}{word}", flags=re.ASCII) or "paper"
            )
            keys[key] += 1
            kind, place = "misc", "howpublished"
            if _MEETING.search(venue):
                kind, place = "inproceedings", "booktitle"
            elif _JOURNAL.search(venue):
                kind, place = "article", "journal"
            texts = {"author": " and ".join(names), "title": paper["title"], place: venue}
            fields = {name: text.translate(_TEX) for name, text in texts.items()}
            fields |= {"year": str(paper["year"] or ""), "doi": re.sub(r"[{}\\]", "", paper["doi"])}
            body = "".join(f"  {name} = {{{value}}},\n" for name, value in fields.items() if value)
            yield f"@{kind}{{{key}{f'-{keys[key]}' if keys[key] > 1 else ''},\n{body}}}\n\n"
