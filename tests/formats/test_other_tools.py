"""Files that pandas, scikit-image, networkx, igraph and NumPy write, and grx's files as they read them."""

import json
from pathlib import Path

import igraph
import networkx
import numpy as np
import pandas as pd
import pytest
from skimage.measure import regionprops_table

import grx

POINTS = np.array([[10.5, 20.5], [50.5, 22.5], [30.5, 70.5], [80.5, 90.5], [5.5, 44.5]])


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("index", [True, False])
@pytest.mark.parametrize("style", [{}, {"sep": "\t"}, {"sep": ";", "decimal": ","}])
@pytest.mark.parametrize("points", [POINTS, np.c_[POINTS, POINTS[:, 0] * 3]])
def test_a_bare_frame_of_pandas(points, style, index):
    pd.DataFrame(points).to_csv("a.csv", index=index, **style)
    assert grx.read("a.csv").points.tolist() == points.tolist()


def test_whole_numbers_under_the_header_of_pandas_are_in_doubt():
    pd.DataFrame(POINTS.astype(int)).to_csv("a.csv", index=False)
    with pytest.raises(grx.GrxError, match="header=true"):
        grx.read("a.csv")
    assert (len(grx.read("a.csv", header=True)), len(grx.read("a.csv", header=False))) == (5, 6)


@pytest.mark.parametrize("row", [0, 1])
@pytest.mark.parametrize(
    "style", [{}, {"sep": "\t"}, {"na_rep": "NA"}, {"header": False, "na_rep": "NA"}, {"header": False}]
)
def test_a_missing_landmark_never_renumbers_the_rest(style, row):
    frame = pd.DataFrame(POINTS.copy(), columns=["x", "y"])
    frame.iloc[row] = np.nan
    frame.to_csv("a.csv", index=False, **style)
    with pytest.raises(grx.GrxError, match="missing landmark"):
        grx.read("a.csv")
    with pytest.warns(grx.GrxWarning, match=f"keep their ids: {row + 1}"):
        assert grx.read("a.csv", missing="skip").ids == (str(2 - row), "3", "4", "5")


@pytest.mark.parametrize("places", [[(3, 7), (8, 2), (9, 9)], [(1, 3, 7), (2, 8, 2), (5, 9, 9)]])
def test_the_regions_of_scikit_image(places):
    image = np.zeros([12] * len(places[0]), int)
    image[*np.transpose(places)] = 2, 5, 6
    pd.DataFrame(regionprops_table(image, properties=["label", "area", "centroid", "bbox"])).to_csv("a.csv")
    graph = grx.read("a.csv")
    assert graph.points.tolist() == np.fliplr(places).tolist() and graph.ids == ("2", "5", "6")


@pytest.mark.parametrize("label", ["a\rb", "a\r", "a\r\nb", "a\nb", 'a "b", c'])
def test_a_label_survives_a_table(label):
    with pytest.warns(grx.GrxWarning, match="edges"):
        grx.write(grx.Graph(POINTS, labels=[label] * 5), "a.csv")
    assert grx.read("a.csv").labels[0] == pd.read_csv("a.csv")["label"][4] == label


@pytest.mark.parametrize("values, read", [([1, 2.5], [1.0, 2.5]), ([1, "a"], ["1", "a"])])
def test_graphml_with_mixed_types_opens_everywhere(values, read):
    graph = grx.Graph(POINTS[:2], attributes=[{"w": value} for value in values])
    grx.write(graph, "a.graphml")
    assert igraph.Graph.Read_GraphML("a.graphml").vs["w"] == read
    assert [w for _, w in networkx.read_graphml("a.graphml").nodes(data="w")] == read
    assert [repr(own["w"]) for own in grx.read("a.graphml").attributes] == list(map(repr, values))


def test_the_graphml_of_igraph():
    peer = igraph.Graph.Ring(5)
    peer.vs["x"], peer.vs["y"] = POINTS.T.tolist()
    peer.write_graphml("a.graphml")
    assert grx.read("a.graphml") == grx.Graph(POINTS, peer.get_edgelist())


def test_dot_keeps_ids_as_they_are(tmp_path):
    grx.write(grx.Graph(ids=["R&D", r"a\b", "end\\"], edges=[(0, 1), (1, 2)]), "a.dot")
    text = (tmp_path / "a.dot").read_text()
    assert r'"R&D" -- "a\b";' in text and r'"a\b" -- <end\>;' in text and r'[label="a\\b"]' in text


def read_json(document):
    Path("a.json").write_text(json.dumps(document))
    return grx.read("a.json")


def test_the_cytoscape_json_of_networkx():
    peer = networkx.grid_2d_graph(2, 3)
    networkx.set_node_attributes(peer, {node: node for node in peer}, "pos")
    graph = read_json(networkx.cytoscape_data(peer))
    assert len(graph.edges) == 7 and graph.points.tolist() == list(map(list, peer))


A, B = ({"data": {"id": name}, "position": {"x": x, "y": 2}} for name, x in (("a", 1), ("b", 3)))
AB = {"data": {"source": "a", "target": "b"}}
NODES = [{"id": name, "index": n, "x": 2 * n + 1, "y": -2, "vx": 0.1, "vy": 0} for n, name in enumerate("ab")]


@pytest.mark.parametrize(
    "document",
    [
        {"elements": {"nodes": [A, B], "edges": [AB]}, "zoom": 1},
        {"elements": [A, AB, B]},
        [A, B, AB],
        {"nodes": NODES, "links": [{"source": NODES[0], "target": NODES[1], "index": 0}]},
        {"nodes": [{"name": "a", "x": 1, "y": -2}, {"name": "b", "x": 3, "y": -2}], "links": [AB["data"]]},
    ],
)
def test_the_json_of_cytoscape_and_d3(document):
    graph = read_json(document)
    assert graph == grx.Graph([(1, -2), (3, -2)], [(0, 1)]) and graph.ids == ("a", "b")


def test_arrays_of_numpy():
    np.save("a.npy", POINTS)
    assert grx.read("a.npy") == grx.Graph(POINTS)
    np.save("a.npy", [POINTS, np.r_[[[np.nan] * 2], POINTS[1:]]])
    with pytest.warns(grx.GrxWarning, match="specimen 2"):
        assert [graph.ids[0] for graph in grx.read_all("a.npy")] == ["1", "2"]
    np.save("a.npy", image := np.pad(np.zeros((30, 4)), 20, constant_values=1))
    assert grx.read("a.npy") == grx.extract(image)


@pytest.mark.parametrize(
    "array, message",
    [
        (np.array([{}]), "without Python objects"),
        (POINTS.T, "not certain"),
        (1 - np.eye(20), "not certain"),
        (np.full((20, 20, 3), 0.5), "not certain"),
        (np.array([[np.inf, 0]]), "finite"),
    ],
)
def test_a_doubtful_array_is_refused(array, message):
    np.save("a.npy", array)
    with pytest.raises(grx.GrxError, match=message):
        grx.read("a.npy")
