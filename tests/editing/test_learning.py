import numpy as np
import pytest

import grx
from tests.editing.literal import random_graph, shuffled


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("numbers", [False, True])
def test_a_model_file_keeps_its_examples_whole(directed, numbers, tmp_path):
    rng = np.random.default_rng(0)
    graphs = [random_graph(rng, size, directed, numbers) for size in [*range(9), 7, 8, 9]]
    graphs += [
        grx.Graph(None, [(1, 0), (1, 2)], labels=["{", "", {"a": 0.5, "b": 0.5}], edge_labels=["link", "0"])
    ]
    model = grx.learn(graphs, labels := [number % 3 for number in range(len(graphs))])
    model.save(path := tmp_path / "model.grm")
    cached = grx.load(path)
    path.write_text(path.read_text() + "\n")
    for judge in model, cached, grx.load(path):
        for graph, label in zip(graphs, labels, strict=True):
            best = judge.rank(shuffled(graph, rng))[0]
            assert (best.label, best.fit, best.reason) == (
                label,
                1,
                "edit distance 0 (exact) to the nearest example",
            )
            assert judge.scores(graph) == model.scores(graph)


def test_pruning_keeps_the_order_of_classes():
    rng = np.random.default_rng(1)
    graphs = [random_graph(rng, rng.integers(3, 8), numbers=True) for _ in range(40)]
    model = grx.learn(graphs[:30], range(30))
    for graph, row in zip(graphs[30:], grx.distances(graphs[30:], graphs[:30]), strict=True):
        assert [one.label for one in model.rank(graph, 4)] == row.argsort()[:4].tolist()
        assert model.predict([graph]) == [row.argmin()]


def test_the_verbs(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "train.ieg").write_text(
        "digraph a: fork { 1 -> 2; 1 -> 3 }\ndigraph b: join { 2 -> 1; 3 -> 1 }"
    )
    (tmp_path / "query.ieg").write_text("digraph { a -> x; b -> x; c -> x }")
    assert "matcher=edit-distance" in cli("learn", "train.ieg", "out=m.grm", "delete_node=0.5").out
    assert cli("check", "m.grm").status == 0
    (result,) = cli("classify", "m.grm", "query.ieg", "picture=why.svg", "--json").json["results"]
    assert result["label"] == "join" and result["reason"].startswith("edit distance 1.5 (exact)")
    changed = grx.load("m.grm").rank(
        grx.Graph(None, [(0, 1), (0, 2)], labels=["x", None, None], directed=True)
    )
    assert changed[0].picture().legend["deviating"] == "changed"
    assert [part["kind"] for part in result["candidates"][0]["extra"]] == ["edge", "node"]
