"""Third-party plugins, found through real entry points."""

import re
import sys
from pathlib import Path

import pytest

import grx
import grx.testing
from grx import registry

ROOT = Path(__file__).parents[2]
LETTERS = registry.load("dataset", "letters")
HOOK = """
import grx
@grx.hookimpl
def grx_register_matchers(register):
    register({name!r}, __name__ + ":Mine")
"""
MATCHER = """
class Mine(grx.Matcher):
    "A test."
    def match(self, a, b):
        return {result}
"""
TRIANGLE = grx.Graph([[0, 0], [2, 0], [0, 1]])


@pytest.fixture
def install(tmp_path, monkeypatch):
    def package(module, source=None):
        info = tmp_path / f"{module}-1.2.dist-info"
        info.mkdir()
        (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {module}\nVersion: 1.2\n")
        (info / "entry_points.txt").write_text(f"[grx]\n{module} = {module}\n")
        if source:
            (tmp_path / f"{module}.py").write_text(source)
        monkeypatch.syspath_prepend(tmp_path)
        monkeypatch.delitem(sys.modules, module, raising=False)
        registry._discover.cache_clear()

    yield package
    registry._discover.cache_clear()


@pytest.fixture
def example(install, monkeypatch):
    for name in "nearest", "zoning":
        monkeypatch.syspath_prepend(ROOT / "examples" / f"grx-{name}")
        install(f"grx_{name}")


def test_the_example_plugin_conforms(example):
    grx.testing.check_matcher("nearest")
    grx.testing.check_format("obj")
    grx.testing.check_recognizer("zoning")
    grx.testing.check_aligner("chamfer")
    grx.testing.check_verb("zones")


@pytest.mark.parametrize(("choice", "option"), [("mode=zoning", "cells=7"), ("matcher=chamfer", "reach=0.1")])
def test_an_example_classifier_learns_records_its_option_and_explains(example, cli, tmp_path, choice, option):
    model, picture = tmp_path / "m.grm", tmp_path / "why.svg"
    assert option.split("=")[0] in cli("learn", choice, "--help").out
    assert cli("learn", LETTERS, f"out={model}", choice, option).status == 0
    assert option.replace("=", " = ") in model.read_text()
    assert cli("classify", model, LETTERS, f"picture={picture}", "--json").json["accuracy"] == 1
    assert "score" in picture.read_text()
    assert "reach" not in grx.learn([TRIANGLE], "a").settings


def test_the_plugins_of_the_manual_work(install, cli):
    for module, source in re.findall(
        r'(?s)title="(\w+).py"\n(.*?)```', (ROOT / "docs/plugins.md").read_text()
    ):
        install(module, source)
    grx.testing.check_matcher("by-degree")
    grx.testing.check_aligner("closest")
    paths = [grx.Graph([(x, 0) for x in range(size)]) for size in (2, 5, 6)]
    assert grx.learn(paths[:2], "ab", mode="counting").rank(paths[2])[0].reason == "5 edges, and usually 4"
    assert "Count the nodes of graphs." in cli("--help").out
    done = cli("sizes", LETTERS / "L.ieg", "missing.ieg", "--json")
    assert (done.status, list(done.json["sizes"].values()), len(done.json["errors"])) == (2, [3], 1)


ENGINE = """
import grx
class Picky(grx.Engine):
    "Rejects everything."
    def infer(self, graphs):
        return grx.infer(graphs).replace(attributes={"by": "picky"})
    def parse(self, grammar, graph):
        return grx.Parse(False, float("-inf"), reason="picky says no")
@grx.hookimpl
def grx_register_engines(register):
    register("picky", "picky:Picky")
"""


def test_learn_and_classify_take_an_engine(install, cli, tmp_path):
    install("picky", ENGINE)
    model, letter = tmp_path / "m.grm", LETTERS / "L.ieg"
    cli("learn", letter, f"out={model}", "mode=exact", "engine=picky")
    assert grx.load(model).grammar("L").attributes["by"] == "picky"
    assert "picky says no" in cli("classify", model, letter).out
    assert cli("classify", model, letter, "engine=setpl").status == 0
    assert "mode=tolerant needs" in cli("learn", letter, f"out={model}", "engine=picky").err
    assert "did you mean 'setpl'" in cli("classify", model, letter, "engine=setp").err


@pytest.mark.parametrize(
    ("kind", "base", "words"),
    [("aligner", "grx.Aligner", "classify m.grm a.ieg"), ("verb", "grx_cli.Command", "mine")],
)
def test_an_aligner_or_a_verb_that_raises_is_named(install, cli, tmp_path, monkeypatch, kind, base, words):
    source = f"import grx_cli\nclass Mine({base}):\n    align = run = lambda *_: 1 / 0"
    install("faulty", HOOK.format(name="mine").replace("matcher", kind) + source)
    monkeypatch.chdir(tmp_path)
    grx.write(TRIANGLE, "a.ieg")
    cli("learn", "a.ieg", "out=m.grm", "matcher=mine")
    done = cli(*words.split())
    assert done.status == 2 and f"{kind} 'mine' of the package faulty failed: ZeroDivision" in done.err


def test_a_plugin_gets_help_sweeps_and_a_listing(example, cli):
    assert "reach=0.5" in cli("run", "matcher=nearest", "--help").out
    assert [
        row["reach"] for row in cli("run", "matcher=nearest", "reach=0.2,1", "--json").json["results"]
    ] == [0.2, 1]
    assert "reach=-1: expected a number, above 0" in cli("run", "matcher=nearest", "reach=-1").err
    (row,) = cli("plugins", "nearest", "--json").json["plugins"]
    assert (row["kind"], row["package"], row["version"], [*row["options"]]) == (
        "matcher",
        "grx_nearest",
        "1.2",
        ["reach"],
    )


def test_one_switch_turns_third_parties_off(example, cli, monkeypatch):
    monkeypatch.setenv("GRX_NO_PLUGINS", "1")
    assert {row["package"] for row in cli("plugins", "matcher", "--json").json["plugins"]} == {"grx"}


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("import nothing_of_this_name", "No module named 'nothing_of_this_name'"),
        ("def broken(:", "SyntaxError"),
        (HOOK.format(name="x").replace("matchers", "matcher"), "did you mean 'grx_register_matchers'"),
        (HOOK.format(name="x").replace("@grx.hookimpl", ""), "lacks @grx.hookimpl"),
        ("def grx_register_matcher(register): pass", "did you mean 'grx_register_matchers'"),
        ("import grx", "must name a module with a hook"),
        ("raise SystemExit('no licence')", "SystemExit: no licence"),
        (HOOK.format(name=1), 'register("name", "module:Class")'),
        (HOOK.format(name="cliques"), "the package grx already uses that name"),
    ],
)
def test_a_faulty_plugin_is_named_and_the_rest_works(install, cli, source, message):
    install("faulty", source)
    outcome = cli("plugins", "cliques", "--json")
    assert "faulty" in outcome.err and message in outcome.err
    assert (outcome.status, [row["package"] for row in outcome.json["plugins"]]) == (0, ["grx"])


def test_a_missing_class_is_reported_when_it_is_wanted(install, cli):
    install("faulty", HOOK.format(name="mine"))
    assert "failed to load" in cli("plugins", "mine").out
    with pytest.raises(grx.GrxError, match="matcher 'mine' of the package faulty failed to load"):
        grx.match(TRIANGLE, TRIANGLE, "mine")


@pytest.mark.parametrize(
    "result",
    ["[0, 1, 2]", "grx.Match([0, 1])", "grx.Match([0, 1, 3])", "grx.Match([0, 1, -2])", "grx.Match('abc')"],
)
def test_an_invalid_mapping_names_its_matcher(install, result):
    install("faulty", HOOK.format(name="mine") + MATCHER.format(result=result))
    with pytest.raises(grx.GrxError, match="matcher 'mine' of the package faulty gave an invalid result"):
        grx.match(TRIANGLE, TRIANGLE, "mine")


def test_a_matcher_that_raises_is_named(install, cli):
    install("faulty", HOOK.format(name="mine") + MATCHER.format(result="1 / 0"))
    outcome = cli("run", "matcher=mine")
    assert outcome.status == 2 and "package faulty failed: ZeroDivisionError" in outcome.err


def test_an_option_without_a_type_is_pointed_out(install, cli):
    install("faulty", HOOK.format(name="mine") + MATCHER.format(result="0") + "    reach = grx.option(1, '')")
    assert "option 'reach' needs a type" in cli("run", "matcher=mine", "reach=2").err


CRASHING = """
import grx
class Crashing(grx.Format, grx.Extractor):
    def read(self, *_): return 1 / 0
    write = extract = read
@grx.hookimpl
def grx_register_formats(register): register("zz", "faulty:Crashing")
@grx.hookimpl
def grx_register_extractors(register): register("zz", "faulty:Crashing")
"""


@pytest.mark.parametrize(
    ("words", "kind"),
    [("a.zz b.ieg", "format"), ("a.json b.zz", "format"), ("a.inkml b.ieg extractor=zz", "extractor")],
)
def test_a_reader_or_writer_that_raises_is_named(install, cli, tmp_path, monkeypatch, words, kind):
    install("faulty", CRASHING)
    monkeypatch.chdir(tmp_path)
    for name, text in {"a.zz": "", "a.json": "[[0, 0]]", "a.inkml": "<ink/>"}.items():
        Path(name).write_text(text)
    outcome = cli("convert", *words.split())
    assert outcome.status == 2 and f"{kind} 'zz' of the package faulty failed: ZeroDivision" in outcome.err
    assert not list(tmp_path.glob("b.*"))


def test_conformance_catches_a_matcher_that_crashes_on_the_empty_graph(install):
    install(
        "faulty",
        HOOK.format(name="mine") + MATCHER.format(result="grx.Match([0] * len(a), 1 / len(b) + (a == b))"),
    )
    with pytest.raises(ZeroDivisionError):
        grx.testing.check_matcher("mine")
