"""check, fmt, convert and draw."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import grx

GRAMMAR = "grammar g {\n  start <S>\n  <S> -> 0.5 { 1: a }\n  <S> -> 0.5 { 1: a }\n  <U> -> { 1: b }\n}\n"
UNTIDY = "# A line\ngraph  a\n{ p at(0,0);q at ( 1 ,1 ) # far\n\n\n\tp--q[w=1,\nv=2];\n\n}"
TIDY = """# A line
graph a {
  p at (0, 0); q at (1, 1)      # far

  p -- q [w = 1,
    v = 2]
}
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("a.ieg").write_text(UNTIDY)
    Path("g.grm").write_text(GRAMMAR)


def test_warnings_leave_check_at_zero(cli):
    outcome = cli("check", ".", "--json")
    found = [(d["severity"], d["code"], d["line"]) for d in outcome.json["diagnostics"]]
    assert (outcome.status, found) == (0, [("warning", "conflict", 3), ("warning", "unreached", 5)])
    assert outcome.json["diagnostics"][0]["related"][0]["line"] == 4


def test_check_tells_errors_from_unreadable_files(cli):
    Path("b.ieg").write_text("graph { [bold]a }")
    Path("c.gxl").write_text("<gxl>")
    outcome = cli("check", "b.ieg", "c.gxl")
    assert outcome.status == 1
    assert "b.ieg:1:9" in outcome.out and "[bold]a" in outcome.out and "malformed XML" in outcome.out
    outcome = cli("check", "gone.ieg", "b.ieg", "--json")
    assert (outcome.status, outcome.json["files"], len(outcome.json["errors"])) == (2, 1, 1)


def test_fmt(cli):
    assert cli("fmt", ".", "--check", "--json").json["changed"] == ["a.ieg"]
    assert (cli("fmt", "--check", "a.ieg").status, Path("a.ieg").read_text()) == (1, UNTIDY)
    assert (cli("fmt", "a.ieg").status, Path("a.ieg").read_text()) == (0, TIDY)
    assert cli("fmt", "--check", "a.ieg").status == 0


def test_fmt_leaves_a_broken_file_and_finishes_the_rest(cli):
    Path("b.ieg").write_text("graph  {")
    assert cli("fmt", "b.ieg", "a.ieg").status == 2
    assert (Path("b.ieg").read_text(), Path("a.ieg").read_text()) == ("graph  {", TIDY)


def test_convert(cli):
    assert cli("convert", "a.ieg", "a.graphml", "yed=true").status == 0
    assert "Geometry" in Path("a.graphml").read_text()
    assert grx.read("a.graphml") == grx.read("a.ieg")
    outcome = cli("convert", "a.ieg", "a.csv")
    assert outcome.status == 0 and "edges" in outcome.err
    assert cli("convert", "a.csv", "b.json", "edges=none").status == 0 and not len(grx.read("b.json").edges)


def test_convert_keeps_the_classes_of_a_folder(cli):
    for name in "AB":
        Path("set", name).mkdir(parents=True)
        Path("set", name, f"{name}.ieg").write_text(TIDY)
    assert cli("convert", "set", "all.ieg").status == 0
    assert [graph.category for graph in grx.read_all("all.ieg")] == ["A", "B"]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("convert g.grm g.gxl", "holds graphs"),
        ("convert a.ieg a.xyz9", "grx writes"),
        ("convert a.ieg a.ieg", "overwrite"),
        ("draw a.ieg", "out="),
        ("draw a.ieg out=a.svg name=b", "unknown name"),
    ],
)
def test_bad_usage_writes_nothing(cli, words, message):
    outcome = cli(*words.split())
    assert outcome.status == 2 and message in outcome.err
    assert sorted(path.name for path in Path().iterdir()) == ["a.ieg", "g.grm"]


def test_draw(cli):
    assert cli("draw", "g.grm", "out=g.svg").status == 0
    assert Path("g.svg").read_text().count("&lt;S&gt; → 0.5") == 2
    assert cli("draw", "a.ieg", "out=a.png", "dpi=50").status == cli("draw", "a.ieg", "out=b.png").status == 0
    assert Image.open("b.png").width == pytest.approx(3 * Image.open("a.png").width, abs=3)


def test_draw_shows_a_model_as_its_variants(cli):
    Path("m.grm").write_text("model { mode = exact }\n" + GRAMMAR.replace("1: a", "1: c", 1))
    assert cli("draw", "m.grm", "out=m.svg").status == cli("draw", "m.grm", "out=g.svg", "name=g").status == 0
    assert Path("m.svg").read_text().count("probability 0.5") == 2
    assert "&lt;S&gt;" in Path("g.svg").read_text()


def test_draw_shows_the_scan_under_its_graph(cli):
    scan = np.full((40, 40), 255, np.uint8)
    scan[5:35, 18:22] = 0
    Image.fromarray(scan).save("scan.png")
    assert cli("draw", "scan.png", "out=scan.svg").status == 0
    assert "<image" in Path("scan.svg").read_text()


def test_reading_gxl_imports_nothing_heavy():
    grx.write(grx.read("a.ieg"), "a.gxl")
    program = "import grx, sys; grx.read('a.gxl'); print(*sys.modules)"
    modules = subprocess.run(
        [sys.executable, "-c", program], capture_output=True, text=True, check=True
    ).stdout
    assert not {"lark", "matplotlib", "networkx", "scipy", "numba"} & set(modules.split())
