import json
from itertools import combinations, count
from pathlib import Path

import networkx as nx
import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment

import grx
from grx_editing import distance
from grx_editing.assignment import assign
from tests.editing import literal
from tests.editing.literal import random_graph, require_path, shuffled
from tests.editing.molecules import edited, read_molecules

CASES = Path(__file__).parent / "cases"


def case(name):
    return grx.read(CASES / name / "a.json"), grx.read(CASES / name / "b.json")


def answer(name):
    return json.loads((CASES / name / "answer.json").read_text())["mapping"]


def test_assignment_equals_scipys():
    rng = np.random.default_rng(0)
    for _ in range(50):
        profits = rng.normal(1, 1, sorted(rng.integers(1, 7, 2))).round(rng.integers(2))
        total, _, u, v = assign(profits)
        best = profits.clip(0)[linear_sum_assignment(profits.clip(0), maximize=True)].sum()
        assert total == pytest.approx(best) == u.sum() + v.sum()
        assert (u[:, None] + v >= profits.clip(0) - 1e-9).all() and v.min() >= 0


@pytest.mark.parametrize("seed", range(8))
def test_equal_to_the_definition_under_any_costs(seed):
    rng = np.random.default_rng(seed)
    for _ in range(25):
        a, b = (random_graph(rng, rng.integers(5), rng.random() < 0.4, numbers=seed % 2) for _ in "ab")
        costs = {name: rng.choice([0, 0.3, 1, 2, 7]) for name in literal.COSTS} if seed > 1 else {}
        found = grx.edit_distance(a, b, **costs)
        assert found.exact and found.cost == pytest.approx(literal.distance(a, b, **costs))
        assert grx.distances([a], [b], "edit-distance", workers=1, **costs) == found.cost
        matcher = grx.CheckedMatcher("edit-distance", **costs)
        assert matcher.shortlist(matcher.prepare(a), [matcher.prepare(b)], 1)[0] <= found.cost
        if a.directed == b.directed:
            require_path(a, b, found)


@pytest.mark.parametrize("directed", [False, True])
def test_equal_to_networkx(directed):
    rng = np.random.default_rng(1)
    for _ in range(12):
        a, b = (random_graph(rng, rng.integers(4, 7), directed, loops=False) for _ in "ab")
        assert grx.edit_distance(a, b).cost == literal.by_networkx(a, b)


@pytest.mark.parametrize("numbers", [False, True])
def test_a_search_cut_short_brackets_the_distance(numbers, monkeypatch):
    """The clock is a counter here, so that each timeout stops after another step."""
    rng, cut = np.random.default_rng(2), 0
    for _ in range(12):
        a, b = (random_graph(rng, rng.integers(7, 10), numbers=numbers) for _ in "ab")
        best, earlier = grx.edit_distance(a, b), (0, np.inf)
        assert best.exact
        for steps in 0.5, 3, 7, 10, 12:
            with monkeypatch.context() as patch:
                patch.setattr(distance, "monotonic", count().__next__)
                found = grx.edit_distance(a, b, timeout=steps)
            assert earlier[0] - 1e-6 <= found.lower_bound <= best.cost + 1e-6
            assert best.cost - 1e-6 <= found.cost <= earlier[1] + 1e-6
            assert ("cut short" in str(found)) != found.exact
            require_path(a, b, found)
            earlier, cut = (found.lower_bound, found.cost), cut + (not found.exact)
    assert cut > 12


def test_molecules_and_their_copies(data):
    rng = np.random.default_rng(0)
    molecules = [graph for graph in read_molecules(data)[1000:1200] if len(graph) <= 60]
    for number, graph in enumerate(molecules):
        found = grx.edit_distance(graph, copy := edited(graph, edits := number % 6, rng))
        assert found.lower_bound <= found.cost <= edits
        require_path(graph, copy, found)
    a, b = molecules[:2]
    usual, longer = grx.edit_distance(a, b), grx.edit_distance(a, b, effort=64)
    assert usual.lower_bound <= longer.lower_bound <= longer.cost <= usual.cost
    assert longer.cost == literal.cost_of(a, b, longer.mapping)


@pytest.mark.parametrize(
    "graph",
    [
        nx.petersen_graph(),
        nx.dodecahedral_graph(),
        nx.random_regular_graph(3, 40, seed=0),
        nx.grid_2d_graph(9, 11),
        nx.balanced_tree(3, 4),
        nx.gnp_random_graph(300, 0.02, seed=0, directed=True),
        nx.disjoint_union_all(map(nx.cycle_graph, [3, 4, 5, 6, 12])),
    ],
)
def test_isomorphisms_without_labels(graph):
    graph = grx.Graph.from_networkx(graph)
    assert grx.edit_distance(graph, shuffled(graph, np.random.default_rng(0))).cost == 0


def test_a_small_graph_is_found_inside_a_larger_one():
    for seed in range(10):
        large = nx.gnm_random_graph(100, 160, seed=seed)
        nx.set_node_attributes(large, {node: "abc"[node % 3] for node in large}, "label")
        nodes = list(nx.bfs_tree(large, max(large, key=large.degree)))[:12]
        a, b = map(grx.Graph.from_networkx, (large.subgraph(nodes), large))
        found = grx.edit_distance(a, b)
        assert found.exact and {step.action for step in found.operations} == {"insert"}
        assert grx.edit_distance(a, b, insert_node=0, insert_edge=0).cost == 0


@pytest.mark.parametrize("name", ["no_coordinates", "edge_weights"])
def test_match_needs_no_option(name):
    found = grx.match(*case(name))
    assert found.mapping.tolist() == answer(name) and found.score == 1


def test_features_alone_fix_a_mapping():
    features = json.loads((CASES / "dense_with_features" / "features.json").read_text())
    edges = list(combinations(range(60), 2))
    a, b = (grx.Graph(None, edges, attributes=[{"f": row} for row in features[side]]) for side in "ab")
    assert grx.match(a, b).mapping.tolist() == answer("dense_with_features")


@pytest.mark.parametrize("name", [e.name for e in grx.registry.entries("matcher") if e.package == "grx"])
def test_no_matcher_is_blind_to_labels(name):
    a, b = case("node_kinds")
    worded = [graph.replace(labels=None, attributes=[{"kind": x} for x in graph.labels]) for graph in (a, b)]
    for pair in (a, b), worded, (a.replace(edge_labels="1111"), a.replace(edge_labels="1112")):
        perfect = grx.match(pair[0], pair[0], name).score
        assert grx.match(*pair, name).score < perfect - 0.01
        assert grx.distances(pair[:1], pair[1:], name)[0, 0] > 1 - perfect + 0.01
        assert grx.match(*pair, name, traits=False).score == pytest.approx(perfect)


def test_directions_count():
    out, into = (grx.Graph(None, edges, directed=True) for edges in ([(0, 1), (0, 2)], [(1, 0), (0, 2)]))
    assert grx.edit_distance(out, into).cost == 2
    assert grx.edit_distance(out.undirected(), into.undirected()).cost == 0
    assert grx.edit_distance(out, out.undirected()).cost == 2


def test_an_ie_graphs_labels_are_read_from_either_end():
    def pair(labels, direction):
        return grx.Graph(
            None, [(0, 1)], labels=labels, edge_labels=direction, directions=grx.Directions("n e s w")
        )

    assert grx.edit_distance(pair("ab", "e"), pair("ba", "w")).cost == 0
    assert grx.edit_distance(pair("ab", "e"), pair("ba", "e")).details() == ["change edge 1 -- 2 from e to w"]


@pytest.mark.parametrize(
    ("ours", "theirs", "options", "cost"),
    [
        ({"symbol": "C", "ring": True}, {"symbol": "N", "ring": False}, {}, 1),
        ({"symbol": "C", "charge": 0}, {"charge": 0.25, "symbol": "N"}, {}, 1.25),
        ({"symbol": "C", "charge": 0}, {"symbol": "N", "charge": 1}, {"ignore": "charge other"}, 1),
        ({"at": (0, 0), "w": 1}, {"at": (0.3, 0.4), "w": 1.5}, {}, 1),
        ({"w": 1}, {"w": 1.0}, {}, 0),
        ({"w": 1}, {}, {}, 1),
        ({"w": 1}, {"w": 500}, {}, 2),
        ({"w": float("nan")}, {"w": float("nan")}, {}, 0),
        ({"w": 10**400}, {"w": float("inf")}, {}, 1),
    ],
)
def test_attributes(ours, theirs, options, cost):
    a, b = grx.Graph(attributes=[ours]), grx.Graph(attributes=[theirs])
    assert grx.edit_distance(a, b, **options).cost == pytest.approx(cost)


def test_limits_and_bad_options():
    with pytest.raises(grx.GrxError, match="pairs of nodes for edit-distance"):
        grx.edit_distance(grx.Graph(size=3000), grx.Graph(size=3000))
    with pytest.raises(grx.GrxError, match="delete_edge=-1"):
        grx.edit_distance(grx.Graph(size=1), grx.Graph(size=1), delete_edge=-1)


def test_the_command_line_chooses_it(cli, tmp_path):
    a = grx.Graph(None, [(0, 1), (1, 2)], labels=["<b>", "C", "O"])
    grx.write(a, first := tmp_path / "a.gxl")
    grx.write(a.replace(labels="CCO", edges=[(1, 2)]), second := tmp_path / "b.gxl")
    words = "run", f"data={first}", f"model={second}", "delete_edge=0.5"
    shown = cli(*words, f"picture={tmp_path / 'a.svg'}").out
    assert "edit distance 1.5 (exact)" in shown and "change node 1 from <b> to C" in shown
    assert "<b>" not in (tmp_path / "a.svg").read_text()
    assert [step["cost"] for step in cli(*words, "--json").json["operations"]] == [0.5, 1]
    assert "unknown option" in cli(*words, "mirror=true").err
