from support.exports import Work, saved, weights, wos_text
from support.web import crawl, page, redirect, serve
from topiccrawl.analysis.institutions.networks import build_networks

WEB = {
    "http://www.alder.edu/": page("http://cs.alder.edu/", "http://www.birch.edu/", "http://lib.birch.edu/"),
    "http://cs.alder.edu/": page("http://lib.birch.edu/", "http://outside.org/"),
    "http://www.birch.edu/": page("http://lib.birch.edu/"),
    "http://lib.birch.edu/": page("http://www.alder.edu/", "http://old-cedar.edu/"),
    "http://old-cedar.edu/": redirect("http://www.cedar.edu/", 301),
    "http://www.cedar.edu/": page("http://art.cedar.edu/"),
    "http://art.cedar.edu/": page("http://cs.alder.edu/"),
    "http://outside.org/": page(),
}
TABLE = """name,link,logo
Alder University,http://www.alder.edu/,http://outside.org/1.png
Birch University,http://www.birch.edu/,http://outside.org/2.png
Cedar University,http://old-cedar.edu/,http://outside.org/3.png
Dune University,http://www.dune.edu/,http://outside.org/4.png
"""


def test_one_table_gives_the_crawl_its_seeds_and_the_network_its_names(tmp_path):
    table, study = saved(tmp_path / "list.csv", TABLE), tmp_path / "study.sqlite"
    with serve(WEB) as web:
        crawl("forward", study, web.url, seeds=table, hops=0, unit="domain")
    assert not any("outside.org" in url for url in web.asked())
    export = saved(tmp_path / "wos.txt", wos_text([Work(1, ["Alder Univ"])]))
    links = build_networks(export, institutions=table, study=study).graphs["links"]
    assert weights(links) == {
        ("Alder University", "Birch University"): 3,
        ("Alder University", "Cedar University"): 1,
        ("Birch University", "Cedar University"): 1,
    }
    assert [state for _, state in links.nodes(data="crawl_state")] == ["complete"] * 3 + ["dead"]
