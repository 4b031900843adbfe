"""Long batches through the real command: large files in parts, worker processes, a full disk and a kill."""

import os
import resource
import signal
import subprocess
import sys
from functools import partial
from pathlib import Path

import psutil
import pytest

import grx
from grx import files
from grx.files import Reader
from grx_formats.language import parts
from tests.recognition.shapes import examples

HEADER = "# mine\ndirections 8\n"
ODD = [
    'graph { "}" at (0, 0) }  # {',
    'graph "a # {": c {\n1 at (0, 0)\n2 at (1, 1)\n1 -2-> 2\n}',
    "\n# graph x {\n\ngraph {\n  1: {a(0.5), b(0.5)}\n  directions 4\n}",
    "directions 8\ngraph b { 1: a; 2: b; 1 -7-> 2 }",
]


def command(*words, **options):
    return subprocess.run([sys.executable, "-m", "grx", *words], capture_output=True, text=True, **options)


@pytest.fixture
def tiny_parts(monkeypatch):
    monkeypatch.setattr(files, "_WHOLE_BYTES", 0)
    monkeypatch.setattr(parts, "_PART", 30)


@pytest.fixture
def here(tmp_path, monkeypatch, cli):
    """The 1,200 graphs of many.ieg, and the model m.grm of a few."""
    monkeypatch.chdir(tmp_path)
    graphs, labels = examples("drawings", 300, seed=0)
    grx.write([graph.called("", label) for graph, label in zip(graphs, labels, strict=True)], "many.ieg")
    grx.learn(graphs[::100], labels[::100]).save("m.grm")
    return tmp_path


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_parts_hold_what_the_whole_file_does(tiny_parts, tmp_path, newline):
    (path := tmp_path / "odd.ieg").write_text(HEADER + "\n".join(ODD * 3), "utf-8-sig", newline=newline)
    cut, whole = Reader().parts(path), grx.read_all(path)
    found = [graph for part in cut for graph in part()]
    assert len(cut) > 5 and found == whole
    assert [(g.name, g.category) for g in found] == [(g.name, g.category) for g in whole]


@pytest.mark.parametrize("end", ["directions 4\ngraph { }", "graph {", "}", "graph\n{ }", "stray"])
def test_a_file_that_cannot_be_cut_safely_is_not(tiny_parts, tmp_path, end):
    (path := tmp_path / "odd.ieg").write_text(HEADER + "\n".join([*ODD * 3, end]))
    assert Reader().parts(path) == []


def test_a_fault_ends_a_large_file_and_is_placed(here, cli):
    lines = Path("many.ieg").read_text().split("\n")
    bad = [next(i for i in range(start, len(lines)) if " -- " in lines[i]) for start in (5000, 9000)]
    for row in bad:
        lines[row] = "  1 -- nowhere"
    Path("bad.ieg").write_text("\n".join(lines))
    done = cli("classify", "m.grm", "bad.ieg", "many.ieg", "--json")
    (error,) = done.json["errors"]
    assert done.status == 2 and f"bad.ieg:{bad[0] + 1}:8" in error and 1200 < done.json["count"] < 2400


def test_a_model_read_in_parts_is_the_same_and_is_checked(here, tiny_parts):
    whole = Path("m.grm").read_text()
    grx.load("m.grm").save("again.grm")
    assert Path("again.grm").read_text() == whole
    first = whole.index("grammar")
    Path("last.grm").write_text(whole[first:] + whole[whole.index("model") : first])
    assert grx.load("last.grm").settings == grx.load("m.grm").settings
    for more, message in ("model { }", "more than one model block"), (whole[first:], "two grammars"):
        Path("bad.grm").write_text(whole + more)
        with pytest.raises(grx.GrxError, match=f"bad.grm.*{message}"):
            grx.load("bad.grm")


@pytest.mark.parametrize(
    "words",
    [
        "learn many.ieg out=m.grm",
        "classify m.grm many.ieg",
        "classify m.grm --json picture=why.svg" + " one.ieg" * 200,
        "run data=many.ieg model=one.ieg noise=0.01",
    ],
    ids=lambda words: words[:24],
)
def test_any_number_of_workers_prints_and_writes_the_same(here, words):
    grx.write(examples("drawings", 1, seed=1)[0][0], "one.ieg")

    def outcome(workers):
        done = command(*words.split(), f"workers={workers}")
        assert done.returncode < 2 and done.stdout
        return done.stdout, Path("m.grm").read_text()

    assert outcome(1) == outcome(3)


def test_a_table_of_labels_in_a_folder_is_left_out(here, cli):
    Path("set").mkdir()
    grx.write(examples("drawings", 1, seed=1)[0][0], "set/a.ieg")
    Path("set/labels.csv").write_text("file,label\na.ieg,A\n")
    done = cli("classify", "m.grm", "set", "--json")
    assert (done.json["count"], done.json["errors"]) == (1, []) and "labels.csv is left out" in done.err
    assert cli("classify", "m.grm", "set/labels.csv").status == 2


@pytest.mark.parametrize(("words", "out"), [("learn many.ieg", "m.grm"), ("run noise=0,0.1", "r.json")])
def test_a_full_disk_leaves_the_earlier_file(here, words, out):
    assert command(*words.split(), f"out={out}").returncode == 0
    before = {path: path.read_bytes() for path in here.iterdir()}
    full = partial(resource.setrlimit, resource.RLIMIT_FSIZE, (500, 500))
    done = command(*words.split(), f"out={out}", preexec_fn=full)
    assert done.returncode == 2 and out in done.stderr and "Traceback" not in done.stderr
    assert {path: path.read_bytes() for path in here.iterdir()} == before


@pytest.mark.parametrize("processes", [0, 3], ids=["early", "while a worker starts"])
def test_ctrl_c_ends_a_batch_with_no_traceback(here, processes):
    words = sys.executable, "-m", "grx", "classify", "m.grm", *["many.ieg"] * 99, "workers=2"
    listen = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # a background job ignores the signal
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(words, **pipes, preexec_fn=listen, process_group=0) as process:
        process.stdout.read(50_000)
        while len(psutil.Process(process.pid).children()) < processes:  # two of them track resources
            assert process.stdout.read(100)
        os.killpg(process.pid, signal.SIGINT)  # as a terminal does
        said = process.communicate()[1]
    assert process.returncode == 130 and said.endswith(b"Interrupted.\n") and b"Traceback" not in said


def test_a_kill_in_the_middle_of_saving_leaves_the_earlier_model(here):
    before = Path("m.grm").read_bytes()
    script = """
import os, grx
model, answers = grx.load("m.grm"), iter([grx.infer] * 3 + [lambda *_, **__: os.kill(os.getpid(), 9)])
grx.infer = lambda *arguments, **options: next(answers)(*arguments, **options)
model.save("m.grm", workers=1)
"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == -signal.SIGKILL
    assert Path("m.grm").read_bytes() == before
