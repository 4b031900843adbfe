"""Holds the public names to their documentation, and the plugins to the public names."""

import ast
import dataclasses
import doctest
import inspect
import pkgutil
import re
from functools import cached_property
from importlib import import_module
from importlib.util import resolve_name
from pathlib import Path
from types import ModuleType

import networkx as nx
import numpy as np
import pytest

import grx
import grx_cli
import grx_geometry

ROOT = Path(__file__).parents[1]
PACKAGES = grx, grx_cli, grx_geometry
MADE_BY_GRX = grx.Model, grx.Register, grx.Writer  # users never call these constructors


def public_names(module):
    for name in module.__all__:
        yield f"{module.__name__}.{name}", (value := getattr(module, name))
        if isinstance(value, ModuleType):
            yield from public_names(value)


def examples(package):
    for found in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
        if not found.name.endswith("__main__"):
            tests = doctest.DocTestFinder().find(import_module(found.name))
            yield from (test for test in tests if test.examples)


PUBLIC = {name: value for package in PACKAGES for name, value in public_names(package)}
CALLABLES = [name for name, value in PUBLIC.items() if inspect.isfunction(value) or inspect.isclass(value)]
EXAMPLES = [example for package in PACKAGES for example in examples(package)]


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda example: example.name)
def test_example_runs(example, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("FORCE_COLOR", raising=False)
    example.globs |= {"grx": grx, "grx_cli": grx_cli, "np": np}
    if example.name.startswith("grx_geometry."):
        example.globs |= {name: getattr(grx_geometry, name) for name in grx_geometry.__all__}
    report = []
    with np.printoptions(legacy="1.25"):
        failed = doctest.DocTestRunner(verbose=False).run(example, out=report.append).failed
    assert not failed, "".join(report)


def parameters(value):
    """Those of a function, or those that a class adds to its bases'."""
    if not inspect.isclass(value):
        return set(inspect.signature(value).parameters) - {"self", "cls"}
    if dataclasses.is_dataclass(value) or issubclass(value, tuple):
        own = set(inspect.get_annotations(value))
        return own if issubclass(value, tuple) else own | parameters(value.__init__) - inherited_fields(value)
    constructed = "__init__" in vars(value) and value not in MADE_BY_GRX
    return parameters(value.__init__) if constructed else set()


def inherited_fields(cls):
    return {name for base in cls.__mro__[1:] for name in inspect.get_annotations(base)}


def unexplained(value):
    """The parameters that the prose names neither in backticks nor under `Args:`."""
    prose = value.__doc__.partition(">>>")[0]
    named = re.findall(r"`(\w+)[`=(.\[]", prose) + re.findall(r"(?m)^ +\**(\w+): ", prose)
    return sorted(name for name in parameters(value) - set(named) if not name.startswith("_"))


def methods(cls):
    for base in (base for base in cls.__mro__ if base.__module__.startswith("grx")):
        for name, member in vars(base).items():
            for kind, part in (property, "fget"), (cached_property, "func"), (classmethod, "__func__"):
                member = getattr(member, part) if isinstance(member, kind) else member
            member = inspect.unwrap(member)  # a static method
            if inspect.isfunction(member) and (name == "__call__" or member.__name__[0] != "_"):
                yield member


@pytest.mark.parametrize("name", CALLABLES)
def test_docstring_has_parameters_and_an_example(name):
    value = PUBLIC[name]
    assert ">>>" in (value.__doc__ or "")
    assert unexplained(value) == []
    members = methods(value) if inspect.isclass(value) else ()
    faults = {one.__qualname__: unexplained(one) if one.__doc__ else "no docstring" for one in members}
    assert {method: fault for method, fault in faults.items() if fault} == {}


def test_examples_stay_out_of_help(capsys):
    class Bare(grx_cli.Command):
        pass

    Bare.start("bare", [], {"help": True})
    assert ">>>" not in capsys.readouterr().out


def imported(tree, package):
    """For each import: the local name, the dotted name that it stands for, and the one that is imported."""
    for node in ast.walk(tree):
        for alias in node.names if isinstance(node, ast.Import | ast.ImportFrom) else ():
            if isinstance(node, ast.ImportFrom):
                name = f"{resolve_name('.' * node.level + (node.module or ''), package)}.{alias.name}"
                yield alias.asname or alias.name, name, name
            else:
                top = alias.name.partition(".")[0]
                yield alias.asname or top, alias.name if alias.asname else top, alias.name


def reached(source):
    """The dotted names that the `source` of a plugin imports, or reaches through what it imports."""
    tree, bound = ast.parse(source), {}
    for local, meaning, name in imported(tree, "a.plugin.of.any.depth"):
        bound[local] = meaning
        yield name
    for node in ast.walk(tree):
        if isinstance(node, ast.Attribute):
            first, _, rest = ast.unparse(node).partition(".")
            if first in bound and re.fullmatch(r"[\w.]+", rest):
                yield f"{bound[first]}.{rest}"


def is_private(name):
    """Whether a dotted name takes from a module what it does not export, or from a class a `_member`."""
    owner, _, last = name.rpartition(".")
    if name in PUBLIC or owner.partition(".")[0] not in {package.__name__ for package in PACKAGES}:
        return False
    if "." not in owner or isinstance(PUBLIC.get(owner), ModuleType):
        return True
    return is_private(owner) or bool(re.match(r"_[^_]", last))


def test_private_names_are_noticed():
    source = """
import grx as g, grx.files
from grx import Graph, registry
from grx.values.graph import conflicting_edges
g.match, g.values.LINK, g.pool, registry.load, registry._discover, Graph.unchecked, Graph._content
"""
    assert set(filter(is_private, reached(source))) == {
        *("grx.files", "grx.values.graph.conflicting_edges", "grx.pool"),
        *("grx.registry._discover", "grx.Graph._content"),
    }


@pytest.mark.parametrize("folder", ["plugins", "formats", "grammars", "examples"])
def test_plugins_use_only_public_names(folder):
    files = sorted((ROOT / folder).rglob("*.py"))
    used = {(str(file.relative_to(ROOT)), name) for file in files for name in reached(file.read_bytes())}
    assert used
    assert sorted((file, name) for file, name in used if is_private(name)) == []


def test_no_import_cycles():
    """Imports inside functions and under TYPE_CHECKING count. A lazy package's stub imports nothing."""
    files = {
        ".".join(file.relative_to(ROOT / folder).with_suffix("").parts).removesuffix(".__init__"): file
        for folder in ("core", "formats", "grammars", "plugins")
        for file in (ROOT / folder).rglob("*.py")
    }
    imports = nx.DiGraph()
    for module, file in files.items():
        package = module if file.stem == "__init__" else module.rpartition(".")[0]
        for _, _, name in imported(ast.parse(file.read_bytes()), package):
            imports.add_edge(module, name if name in files else name.rpartition(".")[0])
    assert imports.has_edge("grx.recognition", "grx.values.grammar")  # only under TYPE_CHECKING
    assert [sorted(cycle) for cycle in nx.strongly_connected_components(imports) if len(cycle) > 1] == []


def test_reference_lists_the_public_names():
    """A module's entry shows all of its `__all__`, unless that comes from a stub."""
    pages = "".join(page.read_text("utf-8") for page in (ROOT / "docs").glob("api*.md"))
    listed = set(re.findall(r"(?m)^::: (\S+)", pages))
    assert listed - set(PUBLIC) == set()
    shown = listed | {name for name in PUBLIC if name.rpartition(".")[0] in listed - {"grx.values"}}
    assert set(PUBLIC) - shown == {"grx.values"}
