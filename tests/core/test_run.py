import csv
import json
import signal
import subprocess
import sys
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

import grx
from grx_cli.experiments.trials import corrupted, with_noise


@pytest.fixture
def files(tmp_path, monkeypatch):
    """a.ieg, its turned and reversed copy b.ieg, and pairs.jsonl with six such pairs."""
    monkeypatch.chdir(tmp_path)
    lines = []
    for points in np.random.default_rng(0).random((6, 8, 2)):
        a, b = points.tolist(), (points @ [[0, 2], [-2, 0]])[::-1].tolist()
        lines.append(json.dumps({"a": {"points": a}, "b": {"points": b}, "truth": list(range(7, -1, -1))}))
    (tmp_path / "pairs.jsonl").write_text("\n".join(lines))
    grx.write(grx.Graph(a, ids="abcdefgh"), "a.ieg")
    grx.write(grx.Graph(b, ids="hgfedcba"), "b.ieg")
    return tmp_path


def test_the_demo_says_that_it_is_synthetic_and_prints_the_true_share(cli):
    text, document = (
        cli("run", "matcher=procrustes-cliques"),
        cli("run", "matcher=procrustes-cliques", "--json").json,
    )
    (result,) = document["results"]
    assert "Synthetic" in text.out and document["synthetic"]
    assert result["trials"] == 260 and result["correct"] > 0.95 and f"{result['correct']:.1%}" in text.out


def test_house_frames(cli, data):
    frames = [data / "house" / f"house.seq{frame}.gxl" for frame in (0, 90)]
    document = cli(
        "run", "matcher=procrustes-cliques", f"data={frames[0]}", f"model={frames[1]}", "--json"
    ).json
    a, b = map(grx.read, frames)
    assert [b.ids[node] for node in document["mapping"]] == list(a.ids) and len(a) == 30


def test_one_pair_has_the_python_names(cli, files):
    outcome = cli("run", "data=a.ieg", "model=b.ieg", "picture=m.svg", "out=m.json", "--json")
    document = outcome.json
    assert (
        document["mapping"] == list(range(7, -1, -1)) and document["converged"] and document["correct"] == 1
    )
    assert document["score"] == pytest.approx(1) and document["transform"]["scale"] == pytest.approx(2)
    assert json.loads((files / "m.json").read_text()) == document and "<svg" in (files / "m.svg").read_text()
    assert (
        cli("run", "data=a.ieg", "model=b.ieg", "matcher=cliques", "init=m.json", "sweeps=0", "--json").json[
            "correct"
        ]
        == 1
    )


def test_a_bad_file_in_a_batch_is_named_and_the_rest_are_matched(cli, files):
    (files / "bad.ieg").write_text("graph {")
    outcome = cli("run", "data=.", "model=b.ieg", "--json")
    assert outcome.status == 2 and "bad.ieg" in outcome.err and len(outcome.json["errors"]) == 1
    assert [match["data"] for match in outcome.json["matches"]] == ["a.ieg", "b.ieg"]


def test_the_node_numbers_of_ink_are_no_truth(cli, files):
    (files / "l.inkml").write_text("<ink><trace>0 0, 0 30, 20 30</trace></ink>")
    (files / "7.inkml").write_text("<ink><trace>0 0, 20 0, 20 30</trace></ink>")
    document = cli("run", "data=l.inkml", "model=7.inkml", "--json").json
    assert document["correct"] is None and sorted(document["mapping"]) == [0, 1, 2]
    assert cli("run", "data=l.inkml", "model=l.inkml", "--json").json["correct"] == 1


@pytest.mark.parametrize(
    ("saved", "trials"),
    [
        (json.dumps, 6),
        (partial(json.dumps, indent=2), 6),
        (lambda pairs: "[\n" + ",\n".join(map(json.dumps, pairs)) + "\n]", 6),
        (lambda pairs: json.dumps(pairs[0], indent=2), 1),
        (lambda pairs: json.dumps(pairs[0] | {"truth": [None, *pairs[0]["truth"][1:]]}), 1),
    ],
)
def test_pairs_as_people_save_them(cli, files, saved, trials):
    pairs = list(map(json.loads, (files / "pairs.jsonl").read_text().splitlines()))
    (files / "saved.json").write_text(saved(pairs), "utf-8-sig", newline="\r\n")
    outcome = cli("run", "pairs=saved.json", "--json")
    (row,) = outcome.json["results"]
    assert (outcome.status, row["trials"], row["correct"]) == (0, trials, 1)


def test_bad_pairs_are_named_and_the_rest_are_matched(cli, files):
    lines = (files / "pairs.jsonl").read_text().splitlines()
    lines[0], lines[2] = lines[0][:50], lines[2].replace('"points"', '"edge": [[0, 1]], "points"')
    (files / "pairs.jsonl").write_text("\n".join(lines))
    document = cli("run", "pairs=pairs.jsonl", "--json").json
    cut, misspelt = document["errors"]
    assert cut.startswith("pairs.jsonl:1: not valid JSON") and document["results"][0]["trials"] == 4
    assert misspelt.startswith("pairs.jsonl:3") and "did you mean 'edges'" in misspelt


def test_typed_files_replace_the_pairs_of_a_yaml_file(cli, files):
    (files / "e.yaml").write_text("pairs: pairs.jsonl\nseed: 1, 2,")
    rows = cli("run", "e.yaml", "data=a.ieg", "model=b.ieg", "--json").json["results"]
    assert [(row["pairs"], row["seed"], row["trials"]) for row in rows] == [(None, 1, 1), (None, 2, 1)]


def test_results_are_shown_when_they_cannot_be_saved(cli, files, full_disk):
    outcome = cli("run", "pairs=pairs.jsonl", "out=r.csv", "--json")
    assert outcome.status == 2 and outcome.json["errors"][0].startswith("r.csv")
    assert outcome.json["results"][0]["correct"] == 1


def test_sweeps_apply_each_option_to_the_matchers_that_have_it(cli, files):
    words = (
        "run",
        "pairs=pairs.jsonl",
        "matcher=cliques,procrustes-cliques",
        "sigma=0.1,0.3",
        "corruption=0,1",
    )
    assert cli(*words, "out=r.csv", "plot=r.png").status == 0
    rows = list(csv.DictReader((files / "r.csv").read_text().splitlines()))
    assert [(row["matcher"][0], row["sigma"], row["corruption"]) for row in rows] == [
        *[("c", "", "0.0"), ("c", "", "1.0")],
        *[("p", sigma, corruption) for sigma in ("0.1", "0.3") for corruption in ("0.0", "1.0")],
    ]
    assert float(rows[2]["correct"]) == 1 > float(rows[1]["correct"]) and rows[0]["pairs"] == "pairs.jsonl"


def test_results_depend_on_the_seed_and_not_on_the_workers(cli, files):
    def results(*words):
        (row,) = cli(
            "run", "pairs=pairs.jsonl", "matcher=cliques", "corruption=0.8", "noise=0.1", *words, "--json"
        ).json["results"]
        return row["correct"], row["margin"], row["score"]

    assert results("workers=1") == results("workers=3") != results("seed=1")


def test_the_interval_is_students(cli, files):
    document = cli("run", "data=a.ieg", "model=b.ieg", "noise=0.3", "repeats=8", "--json").json
    shares = [match["correct"] for match in document["matches"]]
    low, high = stats.t.interval(0.95, 7, np.mean(shares), stats.sem(shares))
    assert document["results"][0]["margin"] == pytest.approx((high - low) / 2) and high > low


def test_yaml_is_overridden_by_keys_and_finds_files_beside_itself(cli, files):
    (files / "sub").mkdir()
    text = "# test\npairs: ../pairs.jsonl\nmatcher: [cliques, em-svd]\nseed: 1\nnoise: 1e-3\nout:\n"
    (files / "sub" / "e.YML").write_text(text, "utf-8-sig", newline="\r\n")
    rows = cli("run", "sub/e.YML", "seed=3", "--json").json["results"]
    assert [(row["matcher"], row["seed"], row["noise"]) for row in rows] == [
        ("cliques", 3, 1e-3),
        ("em-svd", 3, 1e-3),
    ]


@pytest.mark.parametrize(("name", "settings"), [("corruption", 44), ("noise", 48)])
def test_shipped_experiments(cli, files, name, settings):
    outcome = cli("run", name, "pairs=pairs.jsonl", "repeats=1", "plot=p.svg", "--json")
    assert (outcome.status, len(outcome.json["results"])) == (0, settings)
    assert "procrustes-cliques" in (files / "p.svg").read_text()


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["matchr=cliques"], "did you mean 'matcher'"),
        (["matcher=procrustes-clique"], "did you mean 'procrustes-cliques'"),
        (["matcher=procrustes-cliques", "sigam=1"], "did you mean 'sigma'"),
        (["corruption=0,2"], "corruption=2: expected a number, at least 0 and at most 1"),
        (["noise=nan"], "noise=nan"),
        (["data=a.ieg"], "go together"),
        (["a.ieg"], "data=FILE"),
        (["data=gone.ieg", "model=b.ieg"], "gone.ieg: No such file"),
        (["data=a.ieg", "model=b.ieg", "picture=a.ieg"], "overwrite"),
        (["data=.", "model=b.ieg", "out=a.ieg"], "overwrite"),
        (["picture=nowhere/m.svg"], "no folder"),
        (["picture=m.gxl"], ".svg or a .png"),
        (["pairs=a.ieg"], "a.ieg:1: not valid JSON"),
        (["coruption"], "did you mean 'corruption'"),
    ],
)
def test_bad_usage(cli, files, words, message):
    outcome = cli("run", *words, "--json")
    assert outcome.status == 2 and message in outcome.err and outcome.json["errors"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("seed: 1\nseed: 2", "line 2: seed is given twice"),
        ("seed=1", "colon"),
        ("a: [1\n", "line 2"),
        ("a: {b: 1}", "line 1"),
        ("noise: [0, -1]", "noise=-1"),
        ("repeats: 0", "repeats=0"),
        ("matchr: cliques", "did you mean 'matcher'"),
        ("matcher: clique", "did you mean 'cliques'"),
    ],
)
def test_bad_yaml(cli, files, text, message):
    (files / "e.yaml").write_text(text)
    outcome = cli("run", "e.yaml")
    assert outcome.status == 2 and "e.yaml" in outcome.err and message in outcome.err


def test_a_typed_fault_is_not_put_down_to_the_yaml_file(cli, files):
    (files / "e.yaml").write_text("pairs: pairs.jsonl\nrepeats: 0")
    assert cli("run", "e.yaml", "repeats=1").status == 0
    for typed in "noise=-1", "matcher=clique":
        outcome = cli("run", "e.yaml", "repeats=1", typed)
        assert outcome.status == 2 and "e.yaml" not in outcome.err


def test_shuffled_rows_without_ids_are_not_called_wrong(cli, files):
    points = np.random.default_rng(0).random((8, 2))
    np.savetxt("a.txt", points), np.savetxt("b.txt", points[::-1])
    assert "same id" not in cli("run", "data=a.txt", "model=b.txt").out
    assert "100.0% to the same id" in cli("run", "data=a.txt", "model=a.txt").out
    assert "data=FILE model=FILE" in cli("run", "a.txt", "b.txt").err


def test_corruption_and_noise_are_the_stated_shares():
    truth = np.arange(1000) % 7
    assert [(corrupted(truth, 7, share, [0]) != truth).mean() for share in (0, 0.3, 1)] == [0, 0.3, 1]
    graph = grx.Graph(np.random.default_rng(0).random((5000, 2)) * [9, 2], [])
    noise = with_noise(graph, 0.25, [0]).points - graph.points
    assert noise.var(axis=0).sum() / graph.points.var(axis=0).sum() == pytest.approx(0.25, rel=0.05)


def test_help_loads_no_heavy_library():
    script = "import sys, grx_cli.app as m; m.run(['--help']); print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    ).stdout.split()
    assert "typer" in loaded and not {"numpy", "numba", "scipy"} & set(loaded)


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
def test_a_full_standard_output_is_an_error_and_no_traceback():
    with Path("/dev/full").open("w") as full:
        command = [sys.executable, "-m", "grx", "plugins", "dataset", "--json"]
        done = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True)
    assert done.returncode == 2 and "No space left" in done.stderr and "Traceback" not in done.stderr


def test_ctrl_c_leaves_an_earlier_result(files):
    (files / "r.csv").write_text("earlier")
    words = (
        "run",
        "data=a.ieg",
        "model=b.ieg",
        "repeats=200",
        "seed=" + ",".join(map(str, range(99))),
        "out=r.csv",
    )
    listen = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # a background job ignores the signal
    command = [sys.executable, "-u", "-m", "grx", *words]
    with subprocess.Popen(command, stdout=subprocess.PIPE, preexec_fn=listen) as process:
        process.stdout.readline()
        process.send_signal(signal.SIGINT)
        process.communicate()
    assert process.returncode == 130 and (files / "r.csv").read_text() == "earlier"
