import itertools
import random

import networkx as nx
import numpy as np
import pytest

import grx
from grx.values import canonical
from grx.values.ie import descriptions, levels
from grx.values.numbering import ie_problems, sibling_warnings
from tests.grammars import oracle

EIGHT = grx.Directions("p r s t u v x y")


def test_a_square_by_eye():
    square = grx.Graph(
        [(1, 0), (0, 1), (0, 0), (1, 1)],
        [(1, 3), (3, 0), (0, 2), (2, 1)],
        ids=list("dacb"),
        labels=list("zwyx"),
    )
    graph = grx.ie_graph(square, EIGHT)
    assert graph.ids == tuple("abcd")
    assert descriptions(graph) == [
        ("w", 2, ("s", "u"), (2, 3)),
        ("x", 1, ("u",), (4,)),
        ("y", 1, ("s",), (4,)),
        ("z", 0, (), ()),
    ]
    assert levels(graph) == [1, 2, 2, 3]


@pytest.mark.parametrize("count", [2, 4, 8, 24, 360])
def test_labels_are_the_nearest_direction_clockwise_from_north(count):
    for degrees in np.arange(0.33, 360, 7.1):
        end = np.sin(np.radians(degrees)), np.cos(np.radians(degrees))
        graph = grx.ie_graph(grx.Graph([(0, 0), end], [(0, 1)]), count)
        turned = degrees + 180 * (graph.ids[0] == "2")
        assert graph.edge_labels == (str(round(turned * count / 360) % count),)


def test_the_numbering_is_breadth_first_and_ignores_the_order_of_the_input():
    rng = random.Random(0)
    for _ in range(400):
        drawing, count = oracle.random_drawing(rng), rng.choice([4, 8, 24])
        graph = grx.ie_graph(drawing, count)
        assert oracle.breadth_first(len(graph), graph.edges.tolist())
        assert not list(sibling_warnings(len(graph), graph.edges, graph.edge_labels, graph.directions))
        assert graph == grx.ie_graph(oracle.shuffled(drawing, rng), count)


def test_moving_and_scaling_change_nothing():
    rng = random.Random(1)
    for _ in range(200):
        drawing = oracle.random_drawing(rng)
        moved = drawing.replace(points=(drawing.points + 3.3) * rng.choice([0.1, 7.3, 1e-200, 1e300]))
        assert oracle.key(grx.ie_graph(moved, 4)) == oracle.key(grx.ie_graph(drawing, 4))


@pytest.mark.parametrize(
    "shape",
    [
        nx.disjoint_union_all(map(nx.cycle_graph, (3, 3, 6))),
        nx.complement(nx.disjoint_union(nx.cycle_graph(3), nx.cycle_graph(4))),
        nx.frucht_graph(),
        nx.petersen_graph(),
        nx.complete_graph(12),
        nx.star_graph(200),
        nx.balanced_tree(2, 5),
    ],
    ids=str,
)
def test_nodes_that_all_coincide_are_ordered_by_their_neighbourhoods(shape):
    drawing, rng = grx.Graph(np.zeros((len(shape), 2)), list(shape.edges)), random.Random(2)
    assert len({grx.ie_graph(oracle.shuffled(drawing, rng)) for _ in range(5)}) == 1


def test_a_hopeless_tie_is_numbered_with_a_warning(monkeypatch):
    monkeypatch.setattr(canonical, "WORK", 0)
    with pytest.warns(grx.GrxWarning, match="order of the input"):
        assert len(grx.ie_graph(grx.Graph(np.zeros((200, 2)), list(itertools.pairwise(range(200)))))) == 200


def test_reserved_labels_mark_links_loops_and_edges_of_no_length():
    graph = grx.ie_graph(grx.Graph([(0, 0), (0, 0), (5, 0)], [(0, 1), (2, 2)]))
    assert oracle.key(graph)[1] == {((0, 1), "here"), ((1, 2), "link"), ((2, 2), "here")}


def test_curves_turn_with_their_edges_and_other_labels_are_kept():
    directions = grx.Directions(4, [("inside", "around")])
    points, curve = [(0, 0), (3, 0), (6, 0)], [(2, 1), (1, 1)]
    drawing = grx.Graph(points, [(1, 0), (2, 1)], curves=[curve, None], edge_labels=["arc", "inside"])
    graph = grx.ie_graph(drawing, directions)
    assert graph.edge_labels == ("1", "around")
    assert graph.edge_attributes[0] == {"label": "arc"}
    assert graph.polyline(0).tolist() == [[0, 0], [1, 1], [2, 1], [3, 0]]


@pytest.mark.parametrize("points", [[], [(1, 2)], [(0, 0, 0), (0, 0, 1), (1, 0, 1)]])
def test_small_and_solid_drawings_have_ie_graphs(points):
    assert len(grx.ie_graph(grx.Graph(points))) == len(points)


def test_numbered_input_is_never_renumbered():
    graph = oracle.graph_of("abc", {(0, 1): "s", (0, 2): "e"})
    assert grx.ie_graph(graph) is graph
    assert [p.part for p in sibling_warnings(3, graph.edges, graph.edge_labels, oracle.COMPASS)] == [
        ("nodes", 2)
    ]
    with pytest.raises(grx.GrxError, match="labelled by n e s w, not by the 8 numbered"):
        grx.ie_graph(graph, 8)
    with pytest.raises(grx.GrxError, match="needs coordinates"):
        grx.ie_graph(grx.Graph(None, [(0, 1)]))


def test_the_numbering_rule_agrees_with_a_breadth_first_search():
    pairs = list(itertools.combinations(range(5), 2))
    for chosen in itertools.product([0, 1], repeat=len(pairs)):
        edges = list(itertools.compress(pairs, chosen))
        problems = ie_problems(5, np.array(edges, int).reshape(-1, 2), ["e"] * len(edges), oracle.COMPASS)
        assert oracle.breadth_first(5, edges) == (not list(problems))


@pytest.mark.parametrize(
    ("names", "message"),
    [
        (7, "opposite"),
        ("a a", "twice"),
        ("here there", "reserved"),
        (10**9, "limit"),
        (-2, "number of directions"),
    ],
)
def test_bad_directions(names, message):
    with pytest.raises(grx.GrxError, match=message):
        grx.Directions(names)


def test_the_random_label_of_a_drawn_edge_is_kept():
    drawing = grx.Graph([(0, 0), (1, 0)], [(0, 1)], edge_labels=[{"thin": 0.25, "bold": 0.75}])
    assert grx.ie_graph(drawing).edge_attributes == (
        {"label": "bold", "label=thin": 0.25, "label=bold": 0.75},
    )
