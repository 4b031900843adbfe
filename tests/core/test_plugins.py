"""Third-party plugins, found through real entry points."""

import sys
from pathlib import Path

import pytest

import grx
import grx.testing
from grx import registry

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
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "examples" / "grx-nearest")
    install("grx_nearest")


def test_the_example_plugin_conforms(example):
    grx.testing.check_matcher("nearest")
    grx.testing.check_format("obj")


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
