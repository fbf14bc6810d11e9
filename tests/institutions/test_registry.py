"""Names against a synthetic dump in ROR's schema."""

import csv
import json
import zipfile

import pytest

from support.exports import Work, cnki_refworks, ror_record, saved, saved_study, weights, wos_text
from support.programs import topiccrawl
from topiccrawl.analysis.institutions.networks import build_networks
from topiccrawl.analysis.institutions.registry import read_registry
from topiccrawl.errors import UserError
from topiccrawl.storage import Site

DUMP = [
    ror_record(
        1, "Reef University", "CN", labels=["礁石大学"], aliases=["Reef College"], domains=["reef.edu.cn"]
    ),
    ror_record(2, "Reef University", "NO", acronyms=["RUN"], website="https://www.reef.no/en/"),
    ror_record(
        3, "Kelp Institute", "NO", aliases=["Tide Institute"], website="https://www.reef.no/units/kelp"
    ),
    ror_record(4, "Tide Institute", "NO", domains=["tide.no"]),
    ror_record(5, "Tide Institute", "NO", status="withdrawn"),
    ror_record(6, "Acme (Norway)", "NO"),
    ror_record(7, "Twin University", "NO", domains=["north-twin.no"]),
    ror_record(8, "Twin University", "NO", domains=["south-twin.no"], aliases=["South Twin University"]),
]
CHINA = "Peoples R China"


@pytest.fixture
def dump(tmp_path):
    with zipfile.ZipFile(path := tmp_path / "v1.70-ror-data.zip", "w") as archive:
        archive.writestr("v1.70-ror-data.json", json.dumps([{"id": "x", "name": "Schema 1" * 1000}]))
        archive.writestr("v1.70-ror-data_schema_v2.json", json.dumps(DUMP))
    return path


@pytest.mark.parametrize(
    ("name", "country", "number", "sites"),
    [
        ("Reef Univ", "China", 1, ["reef.edu.cn"]),
        ("礁石大学", "", 1, ["reef.edu.cn"]),
        ("RUN", "Norway", 2, ["reef.no"]),
        ("Kelp Inst", "Norway", 3, []),
        ("Tide Inst TDI", "Norway", 4, ["tide.no"]),
        ("Acme Corp", "Norway", 6, []),
        ("Reef Univ", "", None, None),
        ("Reef Univ", "Sweden", None, None),
        ("RUN", "", None, None),
        ("Twin Univ", "Norway", None, None),
    ],
)
def test_a_name_finds_its_one_organization_or_none(dump, name, country, number, sites):
    found = read_registry(dump).find(name, country)
    assert (found and (found.id, found.sites)) == (number and (f"https://ror.org/0{number:08}", sites))


def test_the_csv_of_the_dump(tmp_path):
    table = (
        "id,domains,links.type.website,locations.geonames_details.country_code,names.types.acronym,"
        "names.types.label,names.types.ror_display,status\n"
        "https://ror.org/01,a.cn;b.cn,,CN,no_lang_code: RU,en: Reef University; zh: 礁石大学,Reef University,active\n"
    )
    found = read_registry(saved(tmp_path / "ror.csv", table)).find("礁石大学", "")
    assert (found.name, found.country, found.sites) == ("Reef University", "China", ["a.cn", "b.cn"])


@pytest.mark.parametrize(
    "content", ['[{"id": "x", "name": "Schema 1"}]', json.dumps(DUMP)[:500], "name,site\nA,a.org\n"]
)
def test_another_file_is_refused_with_where_to_get_the_dump(tmp_path, content):
    with pytest.raises(UserError, match=r"not a whole ROR data dump.*zenodo"):
        read_registry(saved(tmp_path / "ror", content))


def test_a_dump_past_the_limit_is_refused_before_it_is_unpacked(tmp_path, monkeypatch):
    with zipfile.ZipFile(path := tmp_path / "ror.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("ror.json", " " * (2**20 + 1))
    monkeypatch.setattr("topiccrawl.files.text.MAX_FILE_BYTES", 2**20)
    with pytest.raises(UserError, match="more than the limit of 1 MB"):
        read_registry(path)


def test_the_dump_joins_names_and_gives_the_sites_for_the_link_network(dump, tmp_path):
    works = [
        Work(1, [("Reef Univ", CHINA), "Tide Inst"]),
        Work(2, [("Reef Coll", CHINA), "Tide Inst", "Nowhere"]),
    ]
    saved(tmp_path / "wos.txt", wos_text([*works, Work(3, [("Reef Univ", CHINA)])]))
    saved(tmp_path / "cnki.txt", cnki_refworks([Work(4, ["礁石大学"])]))
    sites = [Site(name, "seed", crawl_state="complete") for name in ("reef.edu.cn", "tide.no")]
    saved_study(tmp_path / "s.sqlite", sites, [("tide.no", "cs.reef.edu.cn", 2)])
    options = ["--ror", dump, "--study", "s.sqlite", "--out", "out"]
    assert (
        "2 institutions found in ROR"
        in topiccrawl("institutions", "wos.txt", "cnki.txt", *options, cwd=tmp_path).stderr
    )
    assert list(csv.reader((tmp_path / "out/ror_sites.csv").read_text("utf-8-sig").splitlines()))[1:] == [
        ["Reef Univ", "reef.edu.cn", "China", "https://ror.org/000000001", "4"],
        ["Tide Inst", "tide.no", "Norway", "https://ror.org/000000004", "2"],
    ]
    assert "Reef Univ,Tide Inst,2" in (tmp_path / "out/links/edges.csv").read_text()
    assert "links,Nowhere,no site" in (tmp_path / "out/unknown.csv").read_text()


def test_a_list_matches_through_the_dump_by_name_or_by_site(dump, tmp_path):
    networks = build_networks(
        saved(tmp_path / "wos.txt", wos_text([Work(1, [("Reef Coll", CHINA), "S Twin Univ"])])),
        institutions=saved(tmp_path / "list.csv", "name,site\n礁石大学,\nThe twin,www.south-twin.no\n"),
        ror=dump,
    )
    assert weights(networks.graphs["coauthor"]) == {("The twin", "礁石大学"): 1}
    assert networks.entries[0].sites == ["reef.edu.cn"]
