import json
import math

import pytest

import grx
from grx import registry
from tests.grammars import oracle

SHIPPED = registry.load("dataset", "grammars")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "ladders").mkdir()
    for rungs in 2, 3, 4, 5:
        grx.write(oracle.ladder(rungs), f"ladders/{rungs}.ieg")
    grx.write(oracle.ladder(50), "long.ieg")
    return tmp_path


def test_infer_then_parse_then_sample(cli):
    assert cli("infer", "ladders", "out=plain.grm", "--json").json["graphs"] == 4
    assert cli("infer", "ladders", "out=folded.grm", "fold=true", "directions=n,e,s,w").status == 0
    assert [cli("parse", "plain.grm", graphs).status for graphs in ("ladders", "long.ieg")] == [0, 1]
    assert cli("sample", "folded.grm", "count=5", "out=drawn.ieg").status == 0
    assert cli("parse", "folded.grm", "long.ieg", "drawn.ieg").out.count(": accepted") == 6


def test_what_is_printed_can_be_saved_and_read(cli, folder):
    (folder / "g.grm").write_text(cli("infer", "ladders").out)
    (folder / "s.ieg").write_text(cli("sample", "g.grm", "count=3", "seed=1").out)
    assert grx.read_all("s.ieg") == grx.sample(grx.read_grammar("g.grm"), 3, 1)


def test_parse_as_json(cli):
    outcome = cli("parse", "ladder", SHIPPED / "ladder.ieg", "--json")
    good, bad = outcome.json["results"]
    assert outcome.status == 1
    assert good["log_probability"] == pytest.approx(math.log(0.03528))
    assert good["derivation"][0] == {"node": 2, "nonterminal": "Top", "production": 0, "children": [4, 5]}
    assert (bad["accepted"], bad["log_probability"], bad["node"]) == (False, None, 4)


def test_a_bad_file_is_named_and_the_rest_are_finished(cli, folder):
    (folder / "bad.ieg").write_text("graph {")
    outcome = cli("parse", "ladder", "bad.ieg", SHIPPED / "house.ieg", "long.ieg", "--json")
    assert outcome.status == 2
    assert [result["accepted"] for result in outcome.json["results"]] == [True]
    assert ["bad.ieg" in error for error in outcome.json["errors"]] == [True, False, False]


def test_the_picture_shows_the_steps_and_the_reason(cli, folder):
    assert cli("parse", "ladder", SHIPPED / "ladder.ieg", "picture=p.svg").status == 1
    assert all(words in (folder / "p.svg").read_text() for words in ("&lt;Top&gt; #2", "rejected at node 4"))


def test_listing(cli):
    graphs = cli("sample", "house", "--list", "max_nodes=9", "--json").json["graphs"]
    assert [(len(graph["labels"]), graph["probability"]) for graph in graphs] == [(5, 0.9), (6, 0.1)]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("parse lader long.ieg", "did you mean 'ladder'"),
        ("parse long.ieg long.ieg", "holds no grammar"),
        ("parse ladder long.ieg limit=0", "limit=0"),
        ("parse ladder long.ieg picture=p.doc", "not .doc"),
        ("sample ladder --list", "needs max_nodes= or count="),
        ("sample ladder max_nodes=3", "the smallest graph has 4 nodes"),
        ("infer ladders directions=7", "opposite"),
        ("infer ladders category=7", "unknown category"),
        ("infer nowhere.ieg", "nowhere.ieg"),
    ],
)
def test_bad_usage(cli, words, message):
    outcome = cli(*words.split())
    assert outcome.status == 2
    assert message in outcome.err


def test_samples_are_the_same_however_they_are_streamed(cli, folder):
    expected = grx.sample(grx.read_grammar(SHIPPED / "house.grm"), 300)
    (folder / "printed.ieg").write_text(cli("sample", "house", "count=300").out)
    described = cli("sample", "house", "count=300", "out=s.ieg", "--json").json["graphs"]
    assert cli("sample", "house", "count=300", "out=s.json").status == 0
    assert grx.read_all("printed.ieg") == grx.read_all("s.ieg") == grx.read_all("s.json") == expected
    (folder / "described.json").write_text(json.dumps(described))
    assert grx.read_all("described.json") == expected


@pytest.mark.parametrize("command", ["learn mode=exact", "enroll mode=exact", "enroll", "infer"])
def test_conflicts_between_learnt_structures_are_no_fault(cli, tmp_path, command):
    """Paths that begin alike, so that no lookahead tells them apart."""
    paths = [grx.Graph([(x, 0) for x in range(size)], category="path") for size in (4, 5)]
    grx.write(paths, tmp_path / "paths.ieg")
    assert cli(*command.split(), tmp_path / "paths.ieg", f"out={tmp_path / 'a.grm'}").status == 0
    found = cli("check", tmp_path / "a.grm", "--json").json["diagnostics"]
    assert ["nothing needs mending" in one["help"] for one in found] == [True] * (command == "infer")
