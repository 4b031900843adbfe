import math
import pickle
import random
from collections import Counter, defaultdict

import networkx as nx
import numpy as np
import pytest

import grx
from grx import languages
from grx_setpl.parsing.precomputed import Precomputed
from tests.grammars import oracle


def decorated(graph, rng):
    """With attributes of every kind, and now and then one that is missing or cannot be pooled."""

    def attributes():
        found = {
            "n": rng.randrange(9),
            "x": rng.gauss(0, 1e3),
            "v": (rng.random(), 1 / 3),
            "t": rng.choice(["p", "q r"]),
        }
        return (
            found
            | {"b": rng.random() < 0.5}
            | rng.choice([{}, {"n": "none"}, {"x": math.inf}, {"presence": 3}])
        )

    return graph.replace(
        attributes=[attributes() for _ in graph.ids], edge_attributes=[attributes() for _ in graph.edges]
    )


@pytest.mark.parametrize(
    "options", [{}, {"fold": True}, {"smoothing": 0.3, "directions": 8}, {"tolerance": 0}], ids=str
)
def test_every_example_parses_also_after_writing_and_reading(options, tmp_path):
    rng = random.Random(0)
    for _ in range(25):
        graphs = [oracle.random_drawing(rng) for _ in range(rng.randint(1, 5))]
        graphs = [decorated(graph, rng) for graph in graphs * 2] if rng.random() < 0.3 else graphs
        grammar = grx.infer(graphs, **options)
        assert all(grx.parse(grammar, graph) for graph in graphs)
        assert all(grx.parse(grammar, graph) for graph in grx.sample(grammar, 3))
        assert {problem.code for problem in languages.check(grammar)} <= {"conflict"}
        grx.write(grammar, tmp_path / "g.grm")
        assert grx.read_grammar(tmp_path / "g.grm") == grammar == pickle.loads(pickle.dumps(grammar))


def test_every_connected_graph_of_up_to_six_nodes_is_derived_again():
    for shape in nx.graph_atlas_g()[1:209]:
        graph = grx.ie_graph(
            grx.Graph([(v, v * v % 7) for v in shape], list(shape.edges), labels=["a"] * len(shape))
        )
        assert oracle.language(grx.infer([graph]), 6) == {oracle.key(graph): [1.0]}


def test_the_grammar_of_one_graph_rejects_every_small_change():
    rng = random.Random(1)
    for _ in range(60):
        graph = grx.ie_graph(oracle.random_drawing(rng))
        grammar = grx.infer([graph])
        assert grx.parse(grammar, graph).log_probability == 0
        assert not any(grx.parse(grammar, mutant) for mutant in oracle.mutants(graph))


def test_merging_keeps_each_structure_s_language_and_weighs_it_by_its_share():
    rng = random.Random(2)
    for _ in range(15):
        graphs = [grx.ie_graph(oracle.random_drawing(rng, rng.randint(1, 3)), 4) for _ in range(12)]
        expected = {
            graph: chance * structure.graph_attributes["count"] / 12
            for structure in grx.aggregate(graphs)
            for graph, (chance,) in oracle.language(grx.infer([structure]), 9).items()
        }
        merged = {oracle.key(graph): math.exp(weight) for graph, weight in grx.expand(grx.infer(graphs), 9)}
        assert merged == pytest.approx(expected)
        assert sum(merged.values()) == pytest.approx(1)


def test_the_grammar_ignores_the_order_of_the_examples():
    rng = random.Random(3)
    graphs = [decorated(oracle.random_drawing(rng, 3), rng) for _ in range(40)]
    assert grx.infer(graphs) == grx.infer(graphs[::-1]) == grx.infer(grx.aggregate(graphs))


def test_structures_that_differ_only_deep_down_are_told_apart():
    stem = {(v, v + 1): "e" for v in range(12)}
    graphs = [
        oracle.graph_of("a" * 13, stem | {(u, u): "here", (v, v): "here"})
        for v in range(2, 13)
        for u in range(2, v)
    ]
    grammar = grx.infer(graphs[1:])
    assert all(
        grx.parse(grammar, graph, limit=1).probability == pytest.approx(1 / 54) for graph in graphs[1:]
    )
    assert grx.parse(grammar, graphs[0]).node >= 4
    assert not any(grx.parse(grammar, mutant) for mutant in oracle.mutants(graphs[5]))


def test_wide_structures_that_differ_at_their_last_edge_need_no_search():
    mesh = grx.ie_graph(grx.Graph(np.random.default_rng(0).random((400, 2))))
    graphs = [mesh, grx.Graph(mesh.points, mesh.edges[:-1])]
    grammar = grx.infer(graphs)
    assert [grx.parse(grammar, graph, limit=1).probability for graph in graphs] == pytest.approx([0.5, 0.5])


def test_aggregation_gives_frequencies_and_statistics():
    def post(label, direction, **attributes):
        return oracle.graph_of(["gate", label], {(0, 1): direction}).replace(attributes=[None, attributes])

    posts = [
        post("a", "e", h=1, z=(0, 0), t="x"),
        post("a", "e", h=2, z=(0, 0), t="x"),
        post("b", "e", h=3, z=(3, 0), t="x"),
    ]
    pair, lone = grx.aggregate(
        [oracle.graph_of(["gate"], {}), *posts, post("a", "s", h=6, z=(1, 0), t="y", odd=1)]
    )
    assert (pair.graph_attributes, lone.graph_attributes) == ({"count": 4}, {"count": 1})
    assert pair.labels == ("gate", {"a": 0.75, "b": 0.25})
    assert pair.edge_labels == ({"e": 0.75, "s": 0.25},)
    assert pair.attributes[1] == {
        "h": 3,
        "h.min": 1,
        "h.max": 6,
        "h.spread": pytest.approx(np.std([1, 2, 3, 6])),
        "z": (1, 0),
        "z.radius": 2,
        "z.spread": pytest.approx(0.75**0.5),
        "t": "x",
        "t=x": 0.75,
        "t=y": 0.25,
    }


def triangle(height=10.0, base=4.0, colour="red", zernike=(3.0, 4.0)):
    return grx.Graph(
        [(0, 2), (2, 1), (0, 0)],
        [(0, 1), (0, 2), (1, 2)],
        attributes=[{"height": height}, {"colour": colour}, {"zernike": zernike}],
        edge_attributes=[None, None, {"length": base}],
    )


@pytest.mark.parametrize(
    ("change", "passes"),
    [
        ({"height": 13.0}, 0.1),
        ({"height": 13.2}, 0.5),
        ({"base": 4.3}, 0.1),
        ({"base": 5.0}, 0.5),
        ({"zernike": (3.3, 4.3)}, 0.1),
        ({"zernike": (4.0, 4.0)}, 0.5),
        ({"colour": "blue"}, None),
    ],
)
def test_the_tolerance_sets_how_far_attributes_may_stray(change, passes):
    tolerances = [0, 0.1, 0.5, None]
    verdicts = [
        grx.parse(grx.infer([triangle(), triangle(12.0)], tolerance=t), triangle(**change))
        for t in tolerances
    ]
    assert [bool(v) for v in verdicts] == [i >= tolerances.index(passes) for i in range(4)]


def test_smoothing_admits_the_neighbouring_directions_alone():
    grammar = grx.infer([oracle.graph_of("ab", {(0, 1): "n"})], smoothing=0.2)
    found = {graph.edge_labels[0]: math.exp(weight) for graph, weight in grx.expand(grammar, 2)}
    assert found == pytest.approx({"n": 0.8, "e": 0.1, "w": 0.1})


@pytest.mark.parametrize(
    ("other", "k"), [("s", 1), ("e", 2), ("enw", 2), ("ess", 3), ("esw", 4), ("eswn", 5)]
)
def test_k_is_the_least_that_decides(other, k):
    stars = [
        oracle.graph_of("a" * (len(s) + 1), {(0, v): d for v, d in enumerate(s, 1)}) for s in (other, "eswnn")
    ]
    grammar = grx.infer(stars)
    assert grammar.k == k
    assert "conflict" not in [problem.code for problem in languages.check(grammar)]
    assert k == 1 or f"k = {k} decides" in str(languages.check(grammar.replace(k=k - 1))[0])


@pytest.mark.parametrize("upright", [False, True])
def test_folding_short_ladders_gives_long_ones(upright):
    ladders = [oracle.ladder(rungs, upright) for rungs in range(2, 6)]
    grammar, long = grx.infer(ladders, fold=True), oracle.ladder(50, upright)
    assert grx.parse(grammar, long)
    assert not grx.parse(grx.infer(ladders), long)
    assert not grx.parse(
        grammar, long.replace(edges=long.edges[1:], edge_labels=None, edge_attributes=None, curves=None)
    )
    assert len(grammar.productions) <= 5
    assert upright or [len(graph) for graph, _ in grx.expand(grammar, 14)] == [4, 6, 8, 10, 12, 14]


def test_folding_finds_longer_repeats_and_trees():
    def zigzag(size):
        return grx.Graph([(x, -(x % 2)) for x in range(size)], [(x, x + 1) for x in range(size - 1)])

    def tree(depth):
        return oracle.graph_of(
            "a" * (2**depth - 1), {((v - 1) // 2, v): "se"[v % 2] for v in range(1, 2**depth - 1)}
        )

    assert grx.parse(grx.infer([zigzag(7)], fold=True), zigzag(41))
    assert grx.parse(grx.infer([tree(4)], fold=True), tree(8))


def test_an_empty_graph_is_an_example_like_any_other():
    empty, dot = grx.Graph([]), grx.Graph([(0, 0)])
    assert grx.parse(grx.infer([empty]), empty).probability == 1
    assert not grx.parse(grx.infer([empty]), dot)
    assert not grx.parse(grx.infer([dot]), empty)
    grammar = grx.infer([empty, dot, dot, dot])
    assert [grx.parse(grammar, g).probability for g in (empty, dot)] == pytest.approx([0.25, 0.75])
    assert [len(graph) for graph, _ in grx.expand(grammar, 5)] == [1, 0]
    assert Counter(map(len, grx.sample(grammar, 40))).keys() == {0, 1}


def test_verbatim_grammars_give_their_drawings_back():
    rng = random.Random(4)
    for _ in range(30):
        graphs = []
        for _ in range(2):
            graph = oracle.random_drawing(rng, grid=100)
            graph = graph.replace(
                curves=[[(rng.random(), 1), (2, rng.random())] for _ in graph.edges],
                labels=[oracle.random_label(rng, "ab") for _ in graph.ids],
                attributes=[{"spread": rng.random()} for _ in graph.ids],
                edge_attributes=[{"presence": rng.random()} for _ in graph.edges],
            )
            graphs.append(grx.ie_graph(graph))
        grammar = grx.infer(
            [g.replace(graph_attributes={"count": n}) for g, n in zip(graphs, (3, 1), strict=True)],
            verbatim=True,
        )
        assert grx.expand(grammar, 99, outcomes=False) == list(zip(graphs, np.log([0.75, 0.25]), strict=True))


def test_sampling_honours_presence_and_spread():
    attributes = [{"spread": 0.0}, {"spread": 0.5}, {"presence": 0.25}, {}]
    model = grx.Graph(
        [(0, 9), (9, 9), (9, 0), (20, 0)], [(0, 1), (1, 2)], attributes=attributes, labels=list("abcd")
    )
    drawings = grx.sample(grx.infer([model], verbatim=True), 400)
    assert {(graph.labels, len(graph.edges)) for graph in drawings} == {(tuple("abd"), 1), (tuple("abcd"), 2)}
    assert np.mean([len(graph) == 4 for graph in drawings]) == pytest.approx(0.25, abs=0.06)
    assert np.std([graph.points[:2] for graph in drawings], axis=0).ravel() == pytest.approx(
        [0, 0, 0.5, 0.5], abs=0.06
    )


@pytest.mark.parametrize("folder", ["letter/LOW", "letter/MED", "letter/HIGH", "grec"])
def test_real_examples_parse_under_the_grammar_of_their_class(data, folder):
    classes = defaultdict(list)
    for graph in grx.read_all(data / folder / "train.cxl"):
        classes[graph.category].append(grx.ie_graph(graph))
    assert len(classes) >= 15
    for graphs in classes.values():
        grammar = grx.infer(graphs)
        assert all(grx.parse(grammar, graph) for graph in graphs)


def test_an_attribute_may_have_an_equals_sign_in_its_name():
    graphs = [grx.Graph([(0, 0)], attributes=[{"n=1": text}]) for text in ("a", "b=c", "d")]
    grammar = grx.infer(graphs[:2])
    assert [grx.parse(grammar, graph).accepted for graph in graphs] == [True, True, False]


def test_a_precomputed_derivation_gives_the_same_parses(monkeypatch):
    rng = random.Random(1)
    graphs = [oracle.random_drawing(rng) for _ in range(40)]
    grammars = [grx.infer(graphs[first : first + 1 + first % 3]) for first in range(0, 40, 4)]
    precomputed = [grx.parse(grammar, graph) for grammar in grammars for graph in graphs * 2]
    assert all(grammar.derived(Precomputed).recorded for grammar in grammars[::3])
    monkeypatch.setattr(Precomputed, "start", lambda *_: None)
    assert precomputed == [grx.parse(grammar, graph) for grammar in grammars for graph in graphs * 2]
