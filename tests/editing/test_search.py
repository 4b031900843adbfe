import numpy as np
import pytest

import grx
from tests.editing.literal import random_graph
from tests.editing.molecules import read_molecules


def nearest(query, graphs, top, *matcher, **options):
    row = grx.distances([query], graphs, *matcher, **options)[0]
    return [(index, row[index]) for index in np.argsort(row, kind="stable")[:top].tolist()]


def listed(hits):
    return [(hit.index, hit.distance) for hit in hits]


@pytest.mark.parametrize("numbers", [False, True])
@pytest.mark.parametrize("costs", [{}, {"insert_node": 0, "insert_edge": 0.3, "change_node": 5}])
def test_pruning_changes_nothing(numbers, costs):
    rng = np.random.default_rng(0)
    graphs = [random_graph(rng, rng.integers(7), rng.random() < 0.2, numbers) for _ in range(120)]
    for query, top, workers in zip(graphs[1:], [1, 3, 10, 500], [1, 2, 2, 1], strict=False):
        found = grx.search(query, iter(graphs), top=top, workers=workers, **costs)
        assert listed(found) == nearest(query, graphs, top, **costs)


def test_molecules(data):
    graphs = read_molecules(data)[1000:1300]
    for query in graphs[:3]:
        assert listed(grx.search(query, graphs)) == nearest(query, graphs, 10)


def test_on_a_cluster():
    distributed = pytest.importorskip("distributed")
    graphs = [random_graph(np.random.default_rng(seed), 6) for seed in range(30)]
    with distributed.LocalCluster(
        n_workers=1, processes=False, protocol="tcp", dashboard_address=None
    ) as cluster:
        found = grx.search(graphs[3], graphs, top=4, scheduler=cluster.scheduler_address)
    assert listed(found) == nearest(graphs[3], graphs, 4)


def test_any_matcher_and_bad_input():
    rng = np.random.default_rng(0)
    graphs = [grx.Graph(rng.random((6, 2))) for _ in range(20)]
    assert listed(grx.search(graphs[4], graphs, top=3)) == nearest(graphs[4], graphs, 3)
    assert grx.search(graphs[0], []) == []
    with pytest.raises(grx.GrxError, match=r"collection\[20\]: .* 3D"):
        grx.search(graphs[0], [*graphs, grx.Graph(rng.random((6, 3)))])
    with pytest.raises(grx.GrxError, match="top=0"):
        grx.search(graphs[0], graphs, top=0)


def test_ink_is_shortlisted(monkeypatch):
    rng, elastic, compared = np.random.default_rng(0), grx.registry.load("matcher", "elastic"), []
    scribbles, distances = [[rng.random((5, 2))] for _ in range(80)], elastic.distances
    monkeypatch.setattr(elastic, "distances", lambda *given: compared.extend(given[2]) or distances(*given))
    (hit,) = grx.search([3 * scribbles[37][0] + 5], scribbles, top=1, workers=1)
    assert hit.index == 37 and hit.distance == pytest.approx(1 - hit.match.score) and len(compared) < 40


def test_the_verb(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "set").mkdir()
    for word in "cat", "cot", "dog":
        grx.write(grx.Graph(None, [(0, 1), (1, 2)], labels=word), f"set/{word}.gxl")
    words = "search", "set/cot.gxl", "set", "top=2"
    assert "set/cat.gxl: distance 1; 3 of 3 nodes matched" in cli(*words, "picture=hits.svg").out
    assert (tmp_path / "hits.svg").exists() and "unknown option" in cli(*words, "mirror=true").err
    (tmp_path / "set/bad.gxl").write_text("<gxl>")
    grx.write(grx.Graph(size=3000), "set/huge.json")
    outcome = cli(*words, "change_node=0.5", "--json")
    assert outcome.status == 2 and "bad.gxl" in outcome.json["errors"][0]
    assert [hit["distance"] for hit in outcome.json["results"][0]["hits"]] == [0, 0.5]
    outcome = cli("search", "set/huge.json", "set")
    assert "huge.json: 9,000,000 pairs" in outcome.err and "cat.gxl" in outcome.out
