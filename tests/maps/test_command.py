import json
import random
import subprocess
import sys
from itertools import combinations

import pandas as pd
import pytest

from support.programs import topiccrawl
from topiccrawl.analysis.commands.map import map_command
from topiccrawl.errors import UserError
from topiccrawl.storage import open_stored

RING = [f"n{node},n{(node + 1) % 30},0.{share}" for node in range(30) for share in (1, 2, 3)]


def summary(folder):
    return json.loads((folder / "summary.json").read_text())


@pytest.fixture
def ring(tmp_path):
    (tmp_path / "ring.csv").write_text("\n".join(["source,target,weight", *RING]))
    return str(tmp_path / "ring.csv")


def test_every_file_is_the_same_whatever_the_row_order(tmp_path):
    for run in "12":
        (tmp_path / "ring.csv").write_text(
            "\n".join(["source,target,weight", *random.Random(run).sample(RING, 90)])
        )
        done = topiccrawl("map", "ring.csv", "--out", run, cwd=tmp_path, env={"PYTHONHASHSEED": run})
    first, second = ({path.name: path.read_bytes() for path in (tmp_path / run).iterdir()} for run in "12")
    assert first == second
    assert {"map.html", "map.svg", "map.gexf", "vosviewer.json", "communities.csv"} < set(first)
    assert "30 sites" in done.stderr
    assert "map.html" in done.stderr


def test_a_network_without_links_is_a_one_line_error(tmp_path):
    (tmp_path / "loops.csv").write_text("source,target\na,a\nb,b\nc,c\n")
    done = topiccrawl("map", "loops.csv", cwd=tmp_path, check=False)
    assert done.returncode == 1
    assert done.stderr.endswith("Error: Nothing to map: the network has 3 sites and no links between them.\n")
    assert not (tmp_path / "map").exists()


def test_a_study_is_cut_to_a_layer_and_linked_by_shared_links(study_path, tmp_path):
    map_command(str(study_path), tmp_path, network="co-outlink", layer=1, method="leiden")
    assert summary(tmp_path).items() >= {"nodes": 12, "network": "co-outlink", "layer": 1}.items()


def test_a_filled_in_sheet_is_read_and_never_overwritten(ring, tmp_path):
    out = tmp_path / "map"
    map_command(ring, out)
    assert "topic_relevance" not in summary(out)
    filled = (out / "relevance.csv").read_text().replace(",,\n", ",yes,yes\n").replace("yes,yes", "yes,no", 1)
    (out / "relevance.csv").write_text(filled)
    (tmp_path / "names.csv").write_text("community,name\n1,My own name\n")
    map_command(ring, out, names=tmp_path / "names.csv")
    assert (out / "relevance.csv").read_text() == filled
    assert summary(out)["topic_relevance"] == 1
    assert 0.9 < summary(out)["community_relevance"] < 1
    assert "My own name" in (out / "map.svg").read_text()


def test_the_map_does_not_overwrite_its_source(tmp_path):
    (tmp_path / "edges.csv").write_text("source,target,note\na,b,keep me\n")
    with pytest.raises(UserError, match="would overwrite"):
        map_command(str(tmp_path / "edges.csv"), tmp_path)
    assert "keep me" in (tmp_path / "edges.csv").read_text()


@pytest.mark.parametrize(
    ("option", "message"), [({"formats": ["gif"]}, "not 'gif'"), ({"max_drawn": 10**6}, "2 to 5,000")]
)
def test_bad_options_are_refused_before_anything_is_written(ring, tmp_path, option, message):
    with pytest.raises(UserError, match=message):
        map_command(ring, tmp_path / "map", **option)
    assert not (tmp_path / "map").exists()


def test_importing_the_command_loads_no_numerical_library():
    code = "import sys, topiccrawl.analysis.commands.map; print({'numpy', 'networkx'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


@pytest.mark.parametrize("second_folder", ["map", "another"])
def test_a_name_follows_its_members_when_the_numbers_change(tmp_path, second_folder):
    def map_cliques(out, names=None, **sizes):
        pairs = (
            pair
            for letter, size in sizes.items()
            for pair in combinations([f"{letter}{n}" for n in range(size)], 2)
        )
        (tmp_path / "links.csv").write_text("\n".join(["source,target", *map(",".join, pairs)]))
        map_command(str(tmp_path / "links.csv"), tmp_path / out, names=names)
        return pd.read_csv(tmp_path / out / "nodes.csv", index_col="id")[["community", "community_name"]]

    names = tmp_path / "names.csv"
    names.write_text("community,name\n1,Ants\n2,Bees\n")
    map_cliques("map", a=6, b=5, c=4)
    for out in ("map", second_folder):
        nodes = map_cliques(out, names, a=3, b=5, c=4)
        assert (nodes.loc["a0"].tolist(), nodes.loc["b0"].tolist()) == ([3, "Ants"], [1, "Bees"])
    assert "Ants" not in set(map_cliques(second_folder, names, b=5, c=4).community_name)


def test_sites_are_selected_and_coloured_by_class_and_by_topic(fill_study, tmp_path):
    study, out = str(fill_study(tmp_path / "study.sqlite")), tmp_path / "map"
    with open_stored(study) as opened:
        pages = list(opened.pages(text=True))
        for page in pages:
            page.predicted = "drink" if page.site.startswith("tea") else "science"
            page.relevance, page.relevant = 1, page.site.startswith("stars")
        opened.documents("crawls").put({"sites": {}, "topic:sky": {}})
        opened.of("topic:sky").put_pages(pages)
        stars = [site for site in opened.members() if site.site.startswith("stars")]
        opened.of("topic:sky").replace_web(stars, list(opened.links(source="stars0.org")))
    map_command(study, out, select=["class=Science"], color="topic")
    assert summary(out)["nodes"] == 12
    assert all(text in (out / "map.svg").read_text() for text in ("sky (6)", "No topic (6)", "class Science"))
    map_command(study, out, topic="sky", color="class")
    assert (summary(out)["edges"], set(pd.read_csv(out / "nodes.csv")["class"])) == (5, {"science"})
    with pytest.raises(UserError, match=r"No site has class=sport\. Its values are drink, science"):
        map_command(study, out, select=["class=sport"])
