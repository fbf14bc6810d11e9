"""Synthetic bibliographic exports, written as each database writes them, and studies to compare them with."""

import csv
import io
import json
from dataclasses import dataclass, field

from topiccrawl.study import Link, Page, open_study


@dataclass
class Work:
    """A paper with one author at each of `places`, which are (institution, country) or bare names."""

    number: int
    places: list
    cites: list = field(default_factory=list)
    corresponding: int = 0
    has_doi: bool = True

    def __post_init__(self):
        self.places = [(place, "Norway") if isinstance(place, str) else place for place in self.places]
        self.surnames = [
            f"Writer{chr(97 + self.number % 26)}{chr(97 + i % 26)}" for i in range(len(self.places) or 1)
        ]
        self.doi = f"10.1000/Paper.{self.number}" if self.has_doi else ""
        self.title = f"On trees, shrubs and hedges: part {self.number}"


def wos_fields(work):
    addresses = [f"{name}, Dept Bot, Town, {country}." for name, country in work.places]
    lead = work.corresponding
    references = [
        f"{w.surnames[0].upper()} A.B., 2020, J TREES, V7, P{w.number}"
        + (f", DOI {w.doi.upper()}" if w.doi else "")
        for w in work.cites
    ]
    return {
        "PT": ["J"],
        "AU": [f"{surname}, AB" for surname in work.surnames],
        "AF": [f"{surname}, Ann B." for surname in work.surnames],
        "TI": [work.title],
        "C1": [f"[{s}, Ann B.] {address}" for s, address in zip(work.surnames, addresses, strict=False)][
            ::-1
        ],
        "RP": [f"{work.surnames[lead]}, AB (corresponding author), {addresses[lead]}"] if addresses else [],
        "CR": references,
        "Z8": ["0"],
        "PY": ["2020"],
        "VL": ["7"],
        "BP": [str(work.number)],
        "DI": [work.doi] if work.doi else [],
        "UT": [f"WOS:{work.number:015}"],
    }


def wos_text(works):
    records = (
        "".join(f"{tag} " + "\n   ".join(items) + "\n" for tag, items in wos_fields(work).items() if items)
        for work in works
    )
    return "FN Clarivate Analytics Web of Science\nVR 1.0\n" + "".join(f"{r}ER\n\n" for r in records) + "EF\n"


def wos_tab(works):
    rows = [
        ["; ".join(items).replace(".; [", "; [") for items in wos_fields(work).values()] for work in works
    ]
    return "\t".join(wos_fields(works[0])) + "\r\n" + "".join("\t".join(row) + "\t\r\n" for row in rows)


def _csv(rows):
    writer = csv.DictWriter(out := io.StringIO(), list(rows[0]), quoting=csv.QUOTE_ALL)
    writer.writeheader()
    writer.writerows(rows)
    return out.getvalue()


def scopus_csv(works):
    def row(work):
        addresses = [f"Department of Botany, {name}, Town, {country}" for name, country in work.places]
        lead = work.corresponding
        return {
            "Authors": "; ".join(f"{surname} A.B." for surname in work.surnames),
            "Title": work.title,
            "Year": 2020,
            "Volume": 7,
            "Page start": work.number,
            "DOI": work.doi,
            "Affiliations": "; ".join(addresses[::-1]),
            "Authors with affiliations": "; ".join(
                f"{surname} A.B., {address}"
                for surname, address in zip(work.surnames, addresses, strict=True)
            ),
            "References": "; ".join(
                f"{w.surnames[0]} A.B.; Other C., {w.title}, J Trees, 7, "
                + ("" if w.doi else f"2, pp. {w.number}-99, ")
                + "(2020)"
                for w in work.cites
            ),
            "Correspondence Address": f"A.B. {work.surnames[lead]}; {addresses[lead]}; email: a@example.org",
            "EID": f"2-s2.0-{work.number}",
        }

    return _csv([row(work) for work in works])


def openalex_works(works):
    return [
        {
            "id": f"https://openalex.org/W{work.number}",
            "doi": f"https://doi.org/{work.doi.lower()}" if work.doi else None,
            "title": work.title,
            "publication_year": 2020,
            "authorships": [
                {
                    "author": {"display_name": f"Ann {work.surnames[index]}"},
                    "is_corresponding": index == work.corresponding,
                    "institutions": [{"display_name": name, "country_code": "NO"}],
                }
                for index, (name, _) in enumerate(work.places)
            ],
            "referenced_works": [f"https://openalex.org/W{cited.number}" for cited in work.cites],
        }
        for work in works
    ]


def openalex_json(works):
    return json.dumps({"meta": {"count": len(works)}, "results": openalex_works(works)})


def openalex_csv(works):
    def row(work):
        ids = [f"https://openalex.org/I{index}" for index in range(len(work.places))]
        return {
            "id": f"https://openalex.org/W{work.number}",
            "display_name": work.title,
            "doi": work.doi,
            "publication_year": 2020,
            "authorships.author.display_name": "|".join(f"Ann {surname}" for surname in work.surnames),
            "authorships.countries": "NO",
            "authorships.institutions.display_name": "|".join(name for name, _ in work.places),
            "authorships.institutions.id": "|".join(ids),
            "corresponding_institution_ids": ids[work.corresponding],
            "referenced_works": "|".join(f"https://openalex.org/W{cited.number}" for cited in work.cites),
        }

    return _csv([row(work) for work in works])


def saved(path, content):
    path.write_bytes(content.encode())
    return path


def weights(graph):
    """Each edge's weight, under its two names in order."""
    return {tuple(sorted((one, other))): weight for one, other, weight in graph.edges(data="weight")}


def saved_study(path, sites, links):
    """A study in which, for each (host, targets, count) of `links`, that many pages link to the targets."""
    pages = [
        Page(
            f"{host}/{row}-{n}",
            f"http://{host}/{row}-{n}",
            host,
            links=[Link(f"http://{t}/", t, "") for t in targets.split()],
        )
        for row, (host, targets, count) in enumerate(links)
        for n in range(count)
    ]
    with open_study(path, create=True) as study:
        study.put_pages(pages)
        study.replace_web(sites, [])
    return path
