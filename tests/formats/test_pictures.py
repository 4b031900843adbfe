from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image

import grx
from grx.values.picture import Chart, Layer, Pair, Panel, Picture, Series, as_svg
from grx_formats.pictures.layout import in_plane
from tests.formats.generators import Random

CORNER = grx.Graph([(0, 0), (1, 0), (0, 1)], [(0, 1), (0, 2)])
BLUE = (0x00, 0x72, 0xB2)


def texts(svg):
    return [element.text for element in ElementTree.fromstring(svg).iter("{http://www.w3.org/2000/svg}text")]


def pixels(item, tmp_path):
    grx.write(item, tmp_path / "a.png")
    return np.asarray(Image.open(tmp_path / "a.png").convert("RGB")).astype(int)


def test_text_stays_text():
    labels = ["$\\alpha$", "<script>&", "漢字"]
    svg = CORNER.replace(labels=labels, name="bell\a")._repr_svg_()
    assert {f"{i}: {label}" for i, label in enumerate(labels, 1)} | {"bell�"} == set(texts(svg))


def test_the_same_picture_gives_the_same_bytes():
    assert as_svg(grx.Graph(edges=[(0, 1), (1, 2), (3, 4)])) == as_svg(
        grx.Graph(edges=[(0, 1), (1, 2), (3, 4)])
    )


def test_a_graph_lies_on_its_scan_with_y_up(tmp_path):
    scan = np.full((60, 80), 255, np.uint8)
    scan[5:16, 55:66] = 0
    image = pixels(Panel([grx.Ink(scan), Layer(grx.Graph([(60, 49)]), "matched")]), tmp_path)
    node, blot = (np.argwhere((abs(image - colour) < 4).all(axis=2)).mean(axis=0) for colour in (BLUE, 128))
    assert node == pytest.approx(blot, abs=1.5)
    assert node[0] < len(image) / 3 and node[1] > image.shape[1] / 2


def test_every_kind_of_panel_shows_its_text():
    chart = Chart([Series("_a", [0, 1], [1, 0.5], [0.1, 0.1])], "noise", "accuracy", "sweep")
    pair = Pair(Layer(CORNER, node_texts={0: "odd"}), CORNER, [1, 0, -1], "pair\nscore 1")
    shown = {text.strip() for text in texts(as_svg(Picture([pair, chart], "title", {"extra": "left over"})))}
    assert {"title", "pair", "score 1", "odd", "sweep", "noise", "accuracy", "_a", "left over"} <= shown


def test_an_ie_graph_is_laid_out_by_its_directions():
    directions = grx.Directions("n e s w")
    graph = grx.Graph(edges=[(0, 1), (0, 2)], edge_labels=[{"e": 0.7, "n": 0.3}, "s"], directions=directions)
    assert in_plane(graph, None).points == pytest.approx(np.array([(0, 0), (1, 0), (0, -1)]))


def test_siblings_in_one_direction_get_places_of_their_own():
    hub = grx.Graph(
        edges=[(0, i) for i in range(1, 200)], edge_labels=["6"] * 199, directions=grx.Directions()
    )
    assert len(np.unique(in_plane(hub, None).points.round(1), axis=0)) == 200


@pytest.mark.filterwarnings("error")
def test_odd_graphs_and_grammars_are_drawn():
    random = Random(0)
    odd = [grx.Graph(), grx.Graph([(1, 1)] * 3), grx.Graph([(-1e308, 0), (1e308, 1)], [(0, 1), (0, 0)])]
    graphs = [graph.called(f"g{i}", "") for i, graph in enumerate(odd + random.several(random.graph, 20, 20))]
    assert {graph.name for graph in graphs} <= set(
        texts(as_svg(Picture([Panel([g], g.name) for g in graphs])))
    )
    assert "start" in texts(random.grammar()._repr_svg_())


def test_a_faulty_description_is_refused():
    for make in (
        lambda: Layer(CORNER, "blue"),
        lambda: Layer(CORNER, node_tones={3: "extra"}),
        lambda: Pair(CORNER, CORNER, [0, 1, 3]),
        lambda: Series("a", [1, 2], [1]),
        lambda: as_svg(3),
    ):
        with pytest.raises(grx.GrxError):
            make()
