"""Threads and a real Dask cluster on loopback give the same results."""

import itertools
import os
import signal
import warnings

import numpy as np
import pytest
from distributed import Client, LocalCluster

import grx
from grx import registry, remote
from grx.pool import Pool

GRAPHS = [grx.Graph(points) for points in np.random.default_rng(0).random((12, 10, 2))]


LOOPBACK = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "worker_dashboard_address": None}


@pytest.fixture(scope="module")
def cluster():
    with LocalCluster(n_workers=2, threads_per_worker=1, processes=True, **LOOPBACK) as running:
        yield running


def test_distances_are_one_minus_the_score_for_any_number_of_workers():
    expected = [[1 - grx.match(a, b).score for b in GRAPHS] for a in GRAPHS[:3]]
    for workers in 1, 2, 5:
        assert grx.distances(GRAPHS[:3], GRAPHS, workers=workers).tolist() == expected
    assert grx.distances([], GRAPHS).shape == (0, 12) and grx.distances(GRAPHS, []).shape == (12, 0)


def test_each_graph_is_prepared_once(monkeypatch):
    plugin, calls = registry.load("matcher", "procrustes-growth"), []
    prepare = plugin.prepare
    monkeypatch.setattr(plugin, "prepare", lambda self, graph: calls.append(graph) or prepare(self, graph))
    grx.distances(GRAPHS[:3], GRAPHS * 8)
    assert len(calls) == 3 + 96


def test_a_stream_is_read_only_a_little_ahead():
    source = itertools.count()
    assert list(itertools.islice(Pool(workers=2).map(str, source), 3)) == ["0", "1", "2"]
    assert next(source) < 20


def test_every_batch_verb_runs_on_a_cluster(cluster, cli, tmp_path):
    remote = f"scheduler={cluster.scheduler_address}"
    assert (
        grx.distances(GRAPHS, GRAPHS, scheduler=cluster.scheduler_address) == grx.distances(GRAPHS, GRAPHS)
    ).all()
    (here,), (there,) = (
        cli("run", "noise=0.01", *words, "--json").json["results"] for words in ([], [remote])
    )
    assert here | {"seconds": 0} == there | {"seconds": 0}
    letters, models = registry.load("dataset", "letters"), [tmp_path / "here.grm", tmp_path / "there.grm"]
    assert (
        cli("learn", letters, f"out={models[0]}").status
        == cli("learn", letters, f"out={models[1]}", remote).status
        == 0
    )
    assert models[0].read_text() == models[1].read_text()
    here, there = (cli("classify", models[0], letters, *words, "--json").json for words in ([], [remote]))
    assert here == there and len(here["results"]) == 26


def test_results_survive_a_killed_worker(cluster):
    with Client(cluster, set_as_default=False) as client:
        victim = min(client.run(os.getpid).values())

    def queries():
        for index, graph in enumerate(GRAPHS * 4):
            if index == 20:
                os.kill(victim, signal.SIGKILL)
            yield graph

    found = grx.distances(queries(), GRAPHS, scheduler=cluster.scheduler_address)
    assert (found == grx.distances(GRAPHS * 4, GRAPHS)).all()


def test_a_relative_path_is_the_callers_file(cluster, cli, tmp_path, monkeypatch):
    letters, address = registry.load("dataset", "letters"), cluster.scheduler_address
    for folder, letter in ("theirs", "O"), ("ours", "T"):
        (tmp_path / folder).mkdir()
        grx.write(grx.read(letters / f"{letter}.ieg").called("", ""), tmp_path / folder / "x.ieg")
    with Client(cluster, set_as_default=False) as client:
        client.run(os.chdir, tmp_path / "theirs")
    monkeypatch.chdir(tmp_path / "ours")
    cli("learn", letters, "out=m.grm")
    assert grx.load("m.grm").predict(["x.ieg"] * 2, scheduler=address) == ["T", "T"]
    results = cli("classify", "m.grm", *["x.ieg"] * 70, f"scheduler={address}", "--json").json["results"]
    assert {(result["name"], result["label"]) for result in results} == {("x.ieg", "T")}


def test_warnings_and_errors_come_back_from_a_cluster(cluster):
    pool = Pool(scheduler=cluster.scheduler_address)
    with pytest.warns(grx.GrxWarning, match="dropped"):
        list(pool.map(lambda text: warnings.warn(text, grx.GrxWarning, stacklevel=1), ["dropped"]))
    with pytest.raises(FileNotFoundError):
        list(pool.map(os.stat, ["no such file"]))


def test_a_cluster_without_workers_is_named(cli, monkeypatch):
    monkeypatch.setattr(remote, "_WORKERLESS_SECONDS", 1)
    with LocalCluster(n_workers=0, **LOOPBACK) as empty:
        done = cli("run", f"scheduler={empty.scheduler_address}")
    assert done.status == 2 and "waiting up to 1 s" in done.err and "the cluster has no worker" in done.err


def test_a_lost_scheduler_is_an_error_with_its_address():
    with LocalCluster(n_workers=1, threads_per_worker=1, **LOOPBACK) as doomed:
        address = doomed.scheduler_address
        results = Pool(scheduler=address).map(str, itertools.count())
        assert next(results) == "0"
    with pytest.raises(grx.GrxError, match=f"{address}: the connection to the scheduler was lost"):
        list(results)
