"""GXL, CXL, GraphML, JSON, DOT and networkx."""

import json
from xml.etree import ElementTree

import networkx
import numpy as np
import pytest

import grx

GRAPH = grx.Graph(
    [(0, 100), (250, 0), (500, 400)],
    [(0, 1), (2, 1)],
    ids="abc",
    labels=["top", None, 'a "b" <c>'],
    attributes=[{"width": 2.5}, None, None],
    edge_labels=["wall", None],
    curves=[[(100, 150)], None],
    name="g",
)


def saved(tmp_path, name, text):
    (tmp_path / name).write_text(text, "utf-8")
    return tmp_path / name


def gxl(body):
    return f'<gxl><graph id="g">{body}</graph></gxl>'


def test_every_public_gxl_file_agrees_with_a_plain_reading(data):
    kinds = {"int": int, "integer": int, "float": float, "double": float, "string": str.strip}

    def values(element):
        return {a.get("name"): kinds[a[0].tag.lower()](a[0].text) for a in element.findall("attr")}

    paths = sorted(data.rglob("*.gxl"))
    assert len(paths) > 5000
    for path in paths:
        graph, source = grx.read(path), ElementTree.parse(path).getroot()[0]
        nodes, edges = source.findall("node"), source.findall("edge")
        assert graph.ids == tuple(node.get("id") for node in nodes)
        places = [{}] * len(graph) if graph.points is None else [{"x": x, "y": y} for x, y in graph.points]
        assert [a | b for a, b in zip(places, graph.attributes, strict=True)] == list(map(values, nodes))
        assert [(graph.ids[u], graph.ids[v]) for u, v in graph.edges] == [
            (e.get("from"), e.get("to")) for e in edges
        ]
        assert (graph.graph_attributes, *graph.edge_attributes) == tuple(map(values, [source, *edges]))


def test_a_public_list_gives_the_classes(data):
    graphs = grx.read_all(data / "grec/train.cxl")
    assert (len(graphs), len({graph.category for graph in graphs})) == (286, 22)


def test_graphml_from_igraph(data):
    graph = grx.read(data / "files/igraph-test.graphml")
    assert (len(graph), graph.points, graph.graph_attributes) == (6, None, {"date": "2006-11-12"})
    colours = ["green", "yellow", "blue", 'red "with entities"', "", "turquoise"]
    assert [values["color"] for values in graph.attributes] == colours
    assert [values["gender"] for values in graph.attributes] == [True, True, False, True, False, False]
    assert [values.get("weight") for values in graph.edge_attributes] == [1, 1, 2, None, None, None, 1.1]


def test_graphml_from_yed(data):
    graph = grx.read(data / "files/yed-calculator.graphml")
    assert graph.points.tolist() == [[362, -147], [362, -241]]
    assert (graph.labels, graph.edge_labels) == (("Start", "verifyResult"), ("addNumbers",))


def test_networkx_reads_our_graphml_and_we_read_its(tmp_path):
    grx.write(GRAPH, tmp_path / "a.graphml")
    theirs = networkx.read_graphml(tmp_path / "a.graphml")
    assert theirs.nodes["a"] == {"x": 0, "y": 100, "label": "top", "width": 2.5}
    assert list(theirs.edges) == [("a", "b"), ("c", "b")]
    straight = GRAPH.replace(curves=None)
    networkx.write_graphml(straight.to_networkx(), tmp_path / "b.graphml")
    assert grx.read(tmp_path / "b.graphml") == straight


def test_yed_graphics_point_down_and_read_back(tmp_path):
    grx.write(GRAPH, tmp_path / "a.graphml", yed=True)
    assert float(networkx.read_graphml(tmp_path / "a.graphml").nodes["a"]["y"]) == -115
    assert grx.read(tmp_path / "a.graphml") == GRAPH


def test_a_list_is_written_with_its_graphs_and_overwrites_none(tmp_path):
    graphs = [GRAPH.called("../same", "A"), grx.Graph(size=1).called("../same", "B")]
    grx.write(graphs, tmp_path / "set.cxl")
    again = grx.read_all(tmp_path / "set.cxl")
    assert again == graphs and [graph.category for graph in again] == ["A", "B"]
    assert len(list((tmp_path / "set").iterdir())) == 2


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.gxl", "<gxl>\n<graph></gxl>", "line 2, column 10: malformed XML"),
        ("a.gxl", "<svg/>", "expected <gxl>"),
        ("a.gxl", gxl("<node/>"), "lacks its id"),
        ("a.gxl", gxl('<node id="a"/><node id="a"/>'), "two nodes have the id 'a'"),
        ("a.gxl", gxl('<node id="a"/><edge from="a" to="b"/>'), "no node 'b'"),
        ("a.gxl", gxl('\n<attr name="w"><float>1,5</float></attr>'), "line 2: '1,5'"),
        (
            "a.gxl",
            gxl('<node id="a"><attr name="x" value="nan"/><attr name="y" value="0"/></node>'),
            "'a'.*finite",
        ),
        ("a.gxl", '<!DOCTYPE gxl [<!ENTITY a "b">]><gxl>&a;</gxl>', "entities"),
        ("a.gxl", '<!DOCTYPE gxl SYSTEM "gxl.dtd"><gxl>&a;</gxl>', "entity"),
        ("a.gxl", "<gxl>" * 101, "nesting"),
        ("a.cxl", '<list><print file="gone.gxl" class="A"/></list>', "gone.gxl"),
        ("a.graphml", '<graphml><graph><data key="d"/></graph></graphml>', "no <key>"),
        ("a.json", '{"point": []}', "did you mean 'points'"),
        ("a.json", '{"points": [[0, 0]], "labels": 1}', "labels must be a list"),
        ("a.json", '{"nodes": [{"id": 1}], "links": [{"source": 1}]}', "lacks its 'target'"),
        ("a.json", '[[0, 0], [1, "2"]]', r"node 1 is \[1, '2'\]"),
        ("a.json", "[[0, 0], [1, 2], [3]]", r"node 2 is \[3\]"),
        ("a.json", '{"size": 1e12}', "limit"),
        ("a.json", "[" * 100_000, "nesting"),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_file_gets_its_cause(tmp_path, name, text, message):
    with pytest.raises(grx.GrxError, match=message):
        grx.read(saved(tmp_path, name, text))


def test_parallel_edges_that_differ_are_not_lost_silently(tmp_path):
    edge = '<edge from="a" to="b"><attr name="w"><int>{}</int></attr></edge>'.format
    nodes = '<node id="a"/><node id="b"/>'
    with pytest.warns(grx.GrxWarning, match="parallel edges.*'a' to 'b'"):
        assert grx.read(saved(tmp_path, "a.gxl", gxl(nodes + edge(1) + edge(2)))).edge_attributes == (
            {"w": 1},
        )


@pytest.mark.filterwarnings("error")
def test_an_edge_listed_twice_alike_loses_nothing():
    graph = grx.Graph([(0, 0), (3, 0)], [(0, 1), (1, 0)], curves=[[(1, 1), (2, 1)], [(2, 1), (1, 1)]])
    assert len(graph.edges) == 1


def test_node_link_json_from_networkx(tmp_path):
    document = networkx.node_link_data(GRAPH.to_networkx())
    assert grx.read(saved(tmp_path, "a.json", json.dumps(document))) == GRAPH


def test_networkx_positions_and_odd_values():
    theirs = networkx.random_geometric_graph(10, 0.5, seed=0)
    theirs.nodes[0]["owner"] = object()
    with pytest.warns(grx.GrxWarning, match="owner"):
        graph = grx.Graph.from_networkx(theirs)
    assert np.array_equal(graph.points, [theirs.nodes[node]["pos"] for node in theirs])
    assert graph.edges.tolist() == list(map(list, theirs.edges))


def test_dot_keeps_text_as_text_and_says_what_it_drops(tmp_path):
    with pytest.warns(grx.GrxWarning, match="curves"):
        grx.write(GRAPH, tmp_path / "a.dot")
    assert (tmp_path / "a.dot").read_text().splitlines() == [
        'digraph "g" {',
        '  "a" [label="top", pos="0.0,100.0!", "data_width"="2.5"];',
        '  "b" [pos="250.0,0.0!"];',
        r'  "c" [label="a \"b\" <c>", pos="500.0,400.0!"];',
        '  "a" -> "b" [label="wall"];',
        '  "c" -> "b" [dir="none"];',
        "}",
    ]


def test_xml_refuses_what_it_cannot_hold(tmp_path):
    with pytest.raises(grx.GrxError, match="XML cannot hold"):
        grx.write(grx.Graph(labels=["\x01"]), tmp_path / "a.gxl")
