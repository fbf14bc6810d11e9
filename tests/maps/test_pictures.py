import io
import itertools
import xml.etree.ElementTree as ET

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from matplotlib import font_manager
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import to_rgb
from PIL import Image
from scipy.spatial.distance import pdist, squareform

from support.programs import require
from topiccrawl.analysis import MapOptions, make_map, write_map
from topiccrawl.analysis.maps.figure import Drawing, Text, arrange_figure
from topiccrawl.analysis.maps.figure_files import choose_fonts, figure_bytes, paint
from topiccrawl.analysis.maps.fonts import text_width
from topiccrawl.analysis.maps.palette import COLOURS, MARKS, community_marks
from topiccrawl.analysis.maps.picture import compose
from topiccrawl.errors import UserError


def svg_texts(svg):
    return [text.text for text in ET.fromstring(svg).iter("{http://www.w3.org/2000/svg}text")]


@pytest.mark.parametrize("layout", ["clustered", "linlog"])
def test_communities_stand_apart_and_no_nodes_overlap(planted, layout):
    nodes = make_map(planted, MapOptions(layout=layout, runs=1)).nodes
    distance = squareform(pdist(nodes[["x", "y"]])) + np.diag([np.inf] * len(nodes))
    radius, community = nodes.radius.to_numpy(), nodes.community.to_numpy()
    assert (distance >= radius[:, None] + radius).all()
    assert (community[distance.argmin(axis=1)] == community).all()


@pytest.mark.parametrize(
    "graph",
    [
        nx.path_graph(2),
        nx.star_graph(40),
        nx.complete_graph(5),
        nx.Graph((2 * pair, 2 * pair + 1) for pair in range(40)),
        nx.Graph([(0, 1, {"weight": 1e-9}), (1, 2, {"weight": 1e12}), (3, 4, {"weight": 0.1})]),
    ],
)
@pytest.mark.filterwarnings("error")
def test_odd_shapes_are_drawn_within_the_frame(graph, tmp_path):
    found = make_map(graph, MapOptions(runs=1))
    assert found.nodes.x.between(-100, 1100).all()
    assert found.nodes.y.between(-100, 820).all()
    assert len(found.nodes.drop_duplicates(["x", "y"])) == len(graph)
    assert write_map(found, tmp_path).exists()
    assert (tmp_path / "vosviewer.json").exists() == (len(graph) >= 3)


def test_the_picture_shows_the_strongest_and_the_tables_everything(planted):
    found = make_map(planted, MapOptions(max_drawn=60, runs=1))
    drawn = found.nodes.radius > 0
    assert (drawn.sum(), len(found.nodes)) == (60, 150)
    assert found.nodes.weighted_degree[drawn].min() >= found.nodes.weighted_degree[~drawn].max()
    assert found.nodes[["x", "y", "community"]].notna().all(axis=None)
    assert "the strongest 60 sites" in " ".join(svg_texts(found.svg()))


def test_labels_do_not_touch_and_include_the_strongest(planted):
    found = make_map(nx.relabel_nodes(planted, "department-{}.example.edu".format), MapOptions(runs=1))
    figure = found.figure()
    renderer = FigureCanvasAgg(figure).get_renderer()
    texts = [text for text in figure.axes[0].texts if not text.get_path_effects()]
    boxes = [text.get_window_extent(renderer) for text in texts]
    assert not any(first.overlaps(second) for first, second in itertools.combinations(boxes, 2))
    assert all(figure.bbox.contains(*corner) for box in boxes for corner in box.corners())
    assert set(found.nodes.weighted_degree.nlargest(3).index) <= {text.get_text() for text in texts}


def test_the_figure_has_a_legend_and_marks_what_is_missing(map_folder, study_map):
    texts = " ".join(svg_texts((map_folder / "map.svg").read_bytes()))
    assert all(name in texts for name in study_map.communities.name)
    assert "Could not be read" in texts
    assert "Not shown: 1 site with no known links, of which 1 could not be read." in texts


@pytest.mark.parametrize("color", ["community", "degree"])
def test_a_long_name_is_whole_in_the_figure(color):
    found = make_map(nx.barbell_graph(5, 0), MapOptions(color=color, runs=1))
    names = {1: "Google, Berkeley and Stanford groups", 2: "珊瑚礁" * 20 + " and some more words" * 6}
    found.rename(names)
    texts = svg_texts(found.svg())
    assert f"1 · {names[1]}" in texts and "1 · Google" not in texts
    assert names[2].replace(" ", "") in "".join(texts).replace(" ", "")


def test_an_arrowhead_points_at_each_target_of_a_directed_link():
    graph = nx.DiGraph([("a", "b"), ("b", "a"), ("b", "c")])
    found = make_map(graph)
    tips = np.concatenate([arcs.heads[:, 0] for arcs in arrange_figure(compose(found)).arcs])
    gaps = (
        abs(tips[:, None] - (found.nodes.x + 1j * found.nodes.y).to_numpy()) - found.nodes.radius.to_numpy()
    )
    assert sorted(found.nodes.index[gaps.argmin(axis=1)]) == ["a", "b", "c"]
    assert abs(gaps).min(axis=1).max() < 2
    assert (found.svg().count("Z"), make_map(graph.to_undirected()).svg().count("Z")) == (3, 0)


@pytest.mark.filterwarnings("error")
def test_chinese_is_drawn_with_an_installed_font(study_map):
    require(not choose_fonts(["茶"])[1], "needs a Chinese font")
    figure = study_map.figure()
    FigureCanvasAgg(figure).draw()  # Warns of any missing glyph.
    assert figure_bytes(figure, "png").startswith(b"\x89PNG")
    assert figure_bytes(figure, "pdf").startswith(b"%PDF")


@pytest.mark.parametrize("width", [1100, 1148])
def test_a_long_line_of_a_png_is_as_wide_as_it_was_measured(width):
    line = "Colour shows the hits for: coral reefs OR sea ice. " * 3 + "Found on 24 of 36 pages."
    drawing = Drawing((0, 0, width, 40), [], [], [Text(0, 20, line, 11.5)])
    ink = np.array(Image.open(io.BytesIO(figure_bytes(paint(drawing), "png"))).convert("L")).min(axis=0) < 200
    assert np.flatnonzero(ink).max() / len(ink) * width == pytest.approx(11.5 * text_width(line), rel=0.006)


def test_without_a_chinese_font_svg_is_whole_and_png_is_refused(study_map, monkeypatch):
    shipped = [font for font in font_manager.fontManager.ttflist if font.name == "DejaVu Sans"]
    monkeypatch.setattr(font_manager.fontManager, "ttflist", shipped)
    assert "茶" in "".join(svg_texts(study_map.svg()))
    with pytest.raises(UserError, match="no installed font"):
        figure_bytes(study_map.figure(), "png")


# Machado, Oliveira and Fernandes (2009), at full severity, on linear RGB.
VISION = {
    "normal": np.eye(3),
    "protanopia": [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
    "deuteranopia": [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
    "tritanopia": [[1.256, -0.077, -0.179], [-0.078, 0.931, 0.148], [0.005, 0.691, 0.304]],
}


@pytest.mark.parametrize("vision", VISION)
def test_colours_differ_for_colour_blind_readers(vision):
    linear = (np.array([to_rgb(colour) for colour in COLOURS]) ** 2.2 @ np.transpose(VISION[vision])).clip(
        0, 1
    )
    to_xyz = [[0.434, 0.376, 0.190], [0.213, 0.715, 0.072], [0.018, 0.109, 0.873]]
    x, y, z = np.cbrt(to_xyz @ linear.T)
    assert pdist(np.column_stack((116 * y, 500 * (x - y), 200 * (y - z)))).min() > 10


def test_no_two_communities_share_a_mark():
    places = np.arange(len(MARKS))
    drawn = pd.DataFrame({"community": places + 1, "x": places, "y": places})
    assert set(community_marks(drawn, {2: MARKS[0], 5: MARKS[20]}).values()) == set(MARKS)


def moves(before, after):
    both = before.nodes.index.intersection(after.nodes.index)
    return np.hypot(*(after.nodes.loc[both, ["x", "y"]] - before.nodes.loc[both, ["x", "y"]]).to_numpy().T)


def test_a_map_that_starts_from_an_earlier_one_keeps_places_and_colours(planted):
    whole = make_map(planted, MapOptions(runs=1))
    first = whole.nodes.index[0]
    smaller = planted.subgraph(set(planted) - set(map(int, whole.members()[1][1:6])))
    after = make_map(smaller, MapOptions(runs=1), earlier=whole)
    assert moves(whole, after).max() < 3 < np.median(moves(whole, make_map(smaller, MapOptions(runs=1))))
    assert after.nodes.community[first] == 6
    assert after.marks[6] == whole.marks[1]


def test_new_nodes_join_their_community_and_a_new_community_finds_room(planted):
    before = make_map(planted.subgraph(node for node in range(125) if node % 5), MapOptions(runs=1))
    after = make_map(planted, MapOptions(runs=1), earlier=before)
    assert np.median(moves(before, after)) < 2
    distance = squareform(pdist(after.nodes[["x", "y"]])) + np.diag([np.inf] * 150)
    radius, community = after.nodes.radius.to_numpy(), after.nodes.community.to_numpy()
    assert (distance >= radius[:, None] + radius).all()
    assert (community[distance.argmin(axis=1)] == community).mean() > 0.97


def test_nodes_are_coloured_by_any_field():
    graph = nx.path_graph(20)
    nx.set_node_attributes(graph, dict(enumerate(["lab"] * 3 + ["<b>"] * 2)), "Kind")
    nx.set_node_attributes(graph, {node: node / 2 for node in graph}, "score")
    svg = make_map(graph, MapOptions(color="kind", colors={"lab": "#123456"})).svg()
    assert {"lab (3)", "<b> (2)", "No Kind (15)"} < set(svg_texts(svg))
    assert "#123456" in svg
    assert {"0 to 1.5 (4)", "8 to 9.5 (4)"} < set(svg_texts(make_map(graph, MapOptions(color="score")).svg()))
    with pytest.raises(UserError, match=r"no field 'sort'.*Kind, score"):
        make_map(graph, MapOptions(color="sort"))
