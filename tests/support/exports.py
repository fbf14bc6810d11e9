"""Synthetic bibliographic exports, written as each database writes them, and studies to compare them with."""

import csv
import io
import json
from dataclasses import dataclass, field

from topiccrawl.storage import Link, Page, open_stored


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


def openalex_readable_csv(works):
    def row(work):
        return {
            "Work ID": f"https://openalex.org/W{work.number}",
            "Title": work.title,
            "Author": "|".join(f"Ann {surname}" for surname in work.surnames),
            "Year": 2020,
            "Institution": "|".join(name for name, _ in work.places),
            "Institution IDs": "|".join(f"https://openalex.org/I{n}" for n in range(len(work.places))),
            "Country": "|".join(country for _, country in work.places),
        }

    return _csv([row(work) for work in works])


def lens_csv(works):
    def lens_id(work):
        return f"000-000-{work.number // 1000:03}-{work.number % 1000:03}-00X"

    def row(work):
        return {
            "Lens ID": lens_id(work),
            "Title": work.title,
            "Publication Year": 2020,
            "Author/s": "; ".join(f"Ann {surname}" for surname in work.surnames),
            "Volume": 7,
            "Start Page": work.number,
            "DOI": work.doi,
            "References": "; ".join(map(lens_id, work.cites)),
        }

    return _csv([row(work) for work in works])


def _scopus_rows(works):
    """Each work with its CSV row, and its addresses in the order of its authors."""
    for work, row in zip(works, csv.DictReader(io.StringIO(scopus_csv(works))), strict=True):
        yield work, row, row["Affiliations"].split("; ")[::-1]


def _ris(work, *lines):
    authors = (f"AU  - {surname}, A.B." for surname in work.surnames)
    start = ["TY  - JOUR", *authors, f"TI  - {work.title}", "PY  - 2020", "VL  - 7", f"SP  - {work.number}"]
    return "\n".join([*start, f"DO  - {work.doi}", *lines, "ER  - \n\n"])


def wos_ris(works):
    return "".join(
        _ris(
            work,
            *(f"AD  - {name}, Dept Bot, {land}" for name, land in work.places),
            f"AN  - WOS:{work.number:015}",
        )
        for work in works
    )


def scopus_ris(works):
    return "".join(
        _ris(
            work,
            f"UR  - https://www.scopus.com/inward/record.uri?eid={row['EID']}&partnerID=40",
            *(f"AD  - {address}" for address in addresses),
            f"N1  - Export Date: 1 May 2025; Correspondence Address: {row['Correspondence Address']}",
            "N1  - References: " + row["References"].replace("); ", ");\n"),
            "DB  - Scopus",
        )
        for work, row, addresses in _scopus_rows(works)
    )


def _bibtex(key, work, **fields):
    authors = " and ".join(f"{surname}, Ann B." for surname in work.surnames)
    known = {
        "Author": authors,
        "Title": work.title,
        "Year": 2020,
        "Volume": 7,
        "Pages": f"{work.number}--999",
    }
    lines = (
        f"{name.replace('_', '-') if name.istitle() else name} = {{{value}}}"
        for name, value in (known | fields).items()
    )
    return f"@article{{{key},\n" + ",\n".join(lines) + f",\nDOI = {{{work.doi}}}\n}}\n\n"


def wos_bibtex(works):
    def entry(work):
        fields = wos_fields(work)
        addresses = [line.replace("[", "").replace("]", ",") for line in fields["C1"]]
        return _bibtex(
            f" {fields['UT'][0]}",
            work,
            Affiliation="\n   ".join(
                [*(line.replace("corresponding a", "Corresponding A") for line in fields["RP"]), *addresses]
            ),
            Cited_References="\n   ".join(f"{reference}." for reference in fields["CR"]),
            Unique_Id=f"{{{fields['UT'][0]}}}",
        )

    return "".join(map(entry, works))


def scopus_bibtex(works):
    return "Scopus\nEXPORT DATE: 1 May 2025\n\n" + "".join(
        _bibtex(
            "Writer2020",  # Scopus repeats keys.
            work,
            url=f"https://www.scopus.com/inward/record.uri?eid={row['EID']}&partnerID=40",
            affiliations="; ".join(addresses),
            correspondence_address=row["Correspondence Address"],
            references=row["References"],
            source="Scopus",
        )
        for work, row, addresses in _scopus_rows(works)
    )


def _chinese(template):
    """A writer that fills `template` for each work. Titles and authors are Chinese, and places get a school."""

    def author(work):
        return f"作者{chr(0x4E00 + work.number % 20_000)}"

    def title(work):
        return f"乔木.灌木与绿篱研究之{work.number}"

    def write(works):
        return "".join(
            template.format(
                title=title(work),
                author=author(work),
                page=work.number,
                addresses="".join(f"{name}林学院;" for name, _ in work.places),
                address_lines="".join(
                    f"{{Author Address}}: {name} 林学院,江苏 南京,210037\n" for name, _ in work.places
                ),
                by_author="/".join(
                    f"[{'合著者' if index else author(work)}]{name}.林学院"
                    for index, (name, _) in list(enumerate(work.places))[::-1]
                ),
                references="".join(
                    f"{n}.{author(w)}.{title(w)}.林学.2020.7(1)\n" for n, w in enumerate(work.cites, 1)
                ),
            )
            for work in works
        )

    return write


cnki_estudy = _chinese(
    "DataType: 1\nTitle-题名: {title}\nAuthor-作者: {author};合著者;\nPubTime-出版时间: 2020-01-18\n"
    "Page-页码: {page}-999\nOrgan-机构: {addresses}\nLink-链接: https://example.org/\n"
)
cnki_refworks = _chinese(
    "RT Journal Article\nSR 1\nA1 {author};合著者\nAD {addresses}\nT1 {title}\n"
    "YR 2020\nvo 7\nOP {page}-999\nDS CNKI\n\n"
)
cnki_endnote = _chinese(
    "%0 Journal Article\n%A {author}\n%A 合著者\n%+ {addresses}\n%T {title}\n%D 2020\n%P {page}-999\n%W CNKI\n\n"
)
wanfang_noteexpress = _chinese(
    "{{Reference Type}}: Journal Article\n{{Title}}: {title}\n{{Author}}: {author}\n{{Author}}: 合著者\n"
    "{address_lines}{{Year}}: 2020\n{{Pages}}: {page}-999\n{{Language}}: chi\n\n"
)
cssci = _chinese(
    "【来源篇名】{title}\n【来源作者】{author}/合著者\n【机构名称】{by_author}\n【年代卷期】2020,7(010):{page}-999\n"
    "【参考文献】\n{references}" + "-" * 71 + "\n\n"
)


def ror_record(
    number, name, country, *, labels=(), aliases=(), acronyms=(), domains=(), website="", status="active"
):
    """An organization as ROR's schema 2 has it."""
    others = {"label": labels, "alias": aliases, "acronym": acronyms}
    return {
        "id": f"https://ror.org/0{number:08}",
        "status": status,
        "types": ["education"],
        "names": [
            *(
                {"value": value, "types": [kind], "lang": None}
                for kind, values in others.items()
                for value in values
            ),
            {"value": name, "types": ["ror_display", "label"], "lang": "en"},
        ],
        "domains": list(domains),
        "links": [{"type": "website", "value": website}] if website else [],
        "locations": [
            {"geonames_id": 1, "geonames_details": {"name": "Town", "country_code": country, "lat": None}}
        ],
        "relationships": [],
    }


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
    with open_stored(path, create=True) as study:
        study.put_pages(pages)
        study.replace_web(sites, [])
    return path
