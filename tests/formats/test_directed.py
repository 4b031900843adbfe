"""A directed graph keeps its directions, and an undirected one gains none."""

import networkx as nx
import pytest

import grx

POINTS = [(0, 0), (4, 0), (5, 3), (1, 2)]
ARCS = [(0, 1), (1, 0), (2, 1), (3, 3), (3, 0)]
GRAPHS = [
    grx.Graph(None, ARCS, directed=True),
    grx.Graph(POINTS, ARCS, directed=True, edge_labels=["1", "2", None, "x y", "1"]),
    grx.Graph(POINTS, ARCS[1:], directed=True, edge_labels="1234", ids=["directions", "at", "graph", "x"]),
    grx.Graph(size=1, labels="a", directed=True),
    grx.Graph(None, ARCS[1:], edge_labels="abcd"),
    grx.Graph(POINTS, [(1, 0)], curves=[[(3, 1), (1, 1)]], graph_attributes={"undirected": True}),
    grx.ie_graph(grx.Graph(POINTS)),
]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("graph", GRAPHS)
def test_round_trips(graph, tmp_path, cli):
    for suffix in "gxl", "graphml", "json", "ieg":
        grx.write(graph, path := tmp_path / f"a.{suffix}")
        assert grx.read(path) == graph and grx.read(path).directed == graph.directed
    assert grx.Graph.from_networkx(graph.to_networkx()) == graph
    written = path.read_text()
    assert cli("fmt", path).status == 0 and path.read_text() == written


def test_networkx_agrees_on_what_is_directed(tmp_path):
    for graph in GRAPHS[0], GRAPHS[4]:
        grx.write(graph, path := tmp_path / "a.graphml")
        assert nx.read_graphml(path).is_directed() == graph.directed
    nx.write_graphml(nx.DiGraph(ARCS), path)
    assert grx.read(path) == GRAPHS[0] == grx.Graph.from_networkx(nx.DiGraph(ARCS))
    assert grx.read(path, directed=False) == GRAPHS[0].undirected() == grx.Graph(None, ARCS)
    grx.write(GRAPHS[0], path := tmp_path / "a.dot")
    assert '"3" -> "2";' in path.read_text()


def test_direction_counts_for_equality():
    forth, back = (grx.Graph(None, [edge], directed=True) for edge in ARCS[:2])
    assert len({forth, back, forth.undirected(), back.undirected()}) == 3
    with pytest.warns(grx.GrxWarning, match="parallel"):
        grx.Graph(None, [(0, 1), (1, 0), (0, 1)], edge_labels="abc", directed=True)
    with pytest.raises(grx.GrxError, match="true or false"):
        grx.Graph(size=1, directed="no")


def test_mixed_edges_are_named(tmp_path):
    edges = '<edge from="a" to="b" isdirected="true"/><edge from="b" to="b"/>'
    text = f'<gxl><graph edgemode="defaultundirected"><node id="a"/><node id="b"/>{edges}</graph></gxl>'
    (path := tmp_path / "a.gxl").write_text(text)
    with pytest.warns(grx.GrxWarning, match="only some edges are directed"):
        assert not grx.read(path).directed


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("graph { a -> b }", "digraph"),
        ("digraph { a -- b }", "a -> b"),
        ("digraph { a -x-> b; a -y-> b }", "joined twice"),
    ],
)
def test_mistakes_in_text(text, said, tmp_path):
    (path := tmp_path / "a.ieg").write_text(text)
    with pytest.raises(grx.GrxError, match=said):
        grx.read(path)


def test_shapes_are_compared_without_directions():
    directed, plain = grx.Graph(POINTS, ARCS[:3], directed=True), grx.Graph(POINTS, ARCS[:3])
    assert grx.ie_graph(directed) == grx.ie_graph(plain)
    assert grx.match(directed, plain).score == pytest.approx(1)
    assert grx.learn([directed], ["a"]).rank(directed)[0].fit == grx.learn([plain], ["a"]).rank(plain)[0].fit
