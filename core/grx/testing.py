"""Conformance checks for plugins, to call from any test runner once the plugin is installed.

Each takes the registered name and any options, and raises AssertionError with what is wrong. They check the
contract, not the quality: a plugin may refuse an input with a `GrxError`, but not the plainest one.
"""

import math
import pickle
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

import grx
from grx import registry
from grx.errors import GrxError, GrxWarning
from grx.files import Reader
from grx.formats import suffixes
from grx.values.graph import Graph

__all__ = [
    *("check_aligner", "check_dataset", "check_engine", "check_extractor", "check_format", "check_matcher"),
    *("check_recognizer", "check_verb", "check_verifier"),
]

_STROKES = {
    "L": [[(0, 30), (0, 0), (20, 0)]],
    "T": [[(0, 30), (24, 30)], [(12, 30), (12, 0)]],
    "Z": [[(0, 30), (20, 30), (0, 0), (24, 0)]],
}


def check_matcher(name: str, **options: Any) -> None:
    """The matcher `name`, with `options`, gives valid and repeatable matches, and survives odd graphs.

    >>> grx.testing.check_matcher("procrustes-growth")
    """
    plugin = _plugin("matcher", name, options)
    a, b = _drawing(9, seed=0), _drawing(11, seed=1)
    first = grx.match(a, b, name, **options)
    _repeatable(lambda: grx.match(a, b, name, **options), first)
    table = grx.distances([a, b], [a, b], name, workers=1, **options)
    _require(table[0, 0] <= table[0, 1], "a graph is farther from itself than from another")
    _repeatable(lambda: grx.distances([a, b], [a, b], name, workers=2, **options).tolist(), table.tolist())
    pickle.dumps(plugin.prepare(a))  # a cluster sends it to the workers
    for odd in odd_graphs():
        for pair in (odd, odd), (odd, a), (a, odd):
            with suppress(GrxError):
                mapping = plugin.match(*map(plugin.prepare, pair)).mapping
                _require(len(mapping) == len(pair[0]), f"a mapping of the wrong length for {pair}")
                _require(mapping.max(initial=-1) < len(pair[1]), f"a mapping to no node for {pair}")
                if plugin.takes_start():
                    grx.match(*pair, name, init=mapping, **options)


def check_format(name: str, **options: Any) -> None:
    """The format `name`, with `options`, reads back what it writes or warns, and survives damaged files.

    >>> grx.testing.check_format("gxl")
    """
    plugin, entry = _plugin("format", name, options), registry.find("format", name)
    with TemporaryDirectory() as folder:
        samples = [b"", b"\xff\xfe\x00 not a file of this format \x80", b"<a>{1, 2"]
        for suffix in entry.writes[:1]:
            path = Path(folder, f"graph.{suffix}")
            try:
                _round_trip(plugin, _drawing(6, seed=0), path, suffix in entry.reads)
            except GrxError:  # a format for grammars
                _round_trip(plugin, grx.infer([_drawing(6, seed=0)]), path, suffix in entry.reads)
            whole = path.read_bytes()
            samples += [whole[:cut] for cut in range(1, len(whole), len(whole) // 12 + 1)]
            for odd in odd_graphs():
                with suppress(GrxError):
                    _round_trip(plugin, odd, path, suffix in entry.reads)
        for suffix in entry.reads[:1]:
            for sample in samples:
                (path := Path(folder, f"damaged.{suffix}")).write_bytes(sample)
                with suppress(GrxError), warnings.catch_warnings(action="ignore", category=GrxWarning):
                    list(plugin.read(path))


def check_extractor(name: str, **options: Any) -> None:
    """The extractor `name`, with `options`, is repeatable on strokes and images, and takes a blank page.

    >>> grx.testing.check_extractor("keypoints")
    """
    _plugin("extractor", name, options)
    page = np.full((60, 60), 255, np.uint8)
    _require(not len(grx.extract(page, extractor=name, **options)), "a blank page gave nodes")
    page[10:50, 10:14] = page[46:50, 10:45] = 0
    for ink in page, _STROKES["L"]:
        graph = grx.extract(ink, extractor=name, **options)
        _require(len(graph) > 0, "the letter L gave no node")
        _repeatable(lambda: grx.extract(ink, extractor=name, **options), graph)  # noqa: B023 - called at once


def check_engine(name: str, **options: Any) -> None:
    """The engine `name`, with `options`, accepts its examples and its samples, and explains a rejection.

    >>> grx.testing.check_engine("setpl")
    """
    _plugin("engine", name, options)
    examples = [_drawing(size, seed=size) for size in (3, 4, 6)]
    try:
        grammar = grx.infer(examples, engine=name, **options)
    except GrxError:  # inference is optional
        grammar = grx.infer(examples)
    with suppress(GrxError):  # and so is sampling
        examples += grx.sample(grammar, count=5, seed=0, engine=name, **options)
    for graph in examples:
        found = grx.parse(grammar, graph, engine=name, **options)
        _require(found.accepted and -math.inf < found.log_probability <= 1e-9, f"{graph} got {found}")
    stranger = _drawing(12, seed=0)
    found = grx.parse(grammar, stranger, engine=name, **options)
    _require(not found.accepted and found.log_probability == -math.inf, "a stranger was accepted")
    _require(bool(found.reason), "a rejection has no reason")
    _repeatable(lambda: grx.parse(grammar, stranger, engine=name, **options).reason, found.reason)


def check_recognizer(name: str, **options: Any) -> None:
    """The recognizer `name`, with `options`, knows its examples, and answers alike once saved and loaded.

    >>> grx.testing.check_recognizer("exact")
    """
    _plugin("recognizer", name, options)
    _check_model(mode=name, **options)


def check_aligner(name: str, **options: Any) -> None:
    """A model on the aligner `name`, with `options`, passes `check_recognizer` and survives odd graphs.

    >>> grx.testing.check_aligner("nodewise")
    """
    _plugin("aligner", name, options)
    model = _check_model(matcher=name, **options)
    for odd in odd_graphs():
        try:
            model.rank(odd)
        except GrxError as error:
            _require(error.__cause__ is None or isinstance(error.__cause__, GrxError), f"{odd}: {error}")


def _check_model(**options: Any) -> Any:
    graphs, labels = [grx.extract(strokes) for strokes in _STROKES.values()], list(_STROKES)
    model = grx.learn(graphs, labels, **options)
    _repeatable(lambda: list(model.predict(graphs)), labels)
    with TemporaryDirectory() as folder:
        model.save(path := Path(folder, "model.grm"))
        loaded: Any = grx.load(path)
        for graph in graphs:
            before, after = ([(c.label, c.score) for c in judge.rank(graph)] for judge in (model, loaded))
            _require(before == after, f"a loaded model ranks {after}, not {before}")
    return model


def check_verifier(name: str, **options: Any) -> None:
    """The verifier `name`, with `options`, prefers its own sample, survives odd graphs, and can be saved.

    >>> grx.testing.check_verifier("exact")
    """
    _plugin("verifier", name, options)
    own, other = (grx.extract(_STROKES[letter]) for letter in "LZ")
    writer = grx.enroll([own], mode=name, **options)
    first, second = writer.verify(own), writer.verify(other)
    _require(first.accepted and first.score > second.score, f"its sample was {first}, and another {second}")
    _repeatable(lambda: writer.verify(other), second)
    for odd in odd_graphs():
        with suppress(GrxError):
            _require(not math.isnan(writer.verify(odd).score), f"the score of {odd} is no number")
    with TemporaryDirectory() as folder:
        writer.save(path := Path(folder, "writer.grm"))
        after = grx.load(path).verify(other).score
        _require(after == second.score, f"a loaded writer scores {after}, not {second.score}")


def check_verb(name: str, **options: Any) -> None:
    """The verb `name` takes `options`, and has a help text and a summary for `grx --help`.

    >>> grx.testing.check_verb("parse")
    """
    _plugin("verb", name, options)
    _require(registry.find("verb", name).summary, "it is registered without summary=")


def check_dataset(name: str) -> None:
    """The data set `name` has files, and each that grx has a format for can be read.

    >>> grx.testing.check_dataset("grammars")
    """
    path: Path = registry.load("dataset", name)
    files = [path] if path.is_file() else [file for file in path.rglob("*") if file.is_file()]
    _require(bool(files), f"{path} holds no file")
    for file in files:
        if file.suffix.lower() in suffixes("reads"):
            Reader().items(file)


def odd_graphs() -> Iterator[Graph]:
    """The ordinary oddities that every plugin meets sooner or later."""
    rng = np.random.default_rng(0)
    yield Graph([], name="empty")
    yield Graph([[1, 2]], name="one node")
    yield Graph([[0, 0], [1, 1]], name="two nodes")
    yield Graph(rng.random((5, 2)), [], name="no edges")
    yield Graph(np.ones((9, 2)), name="coincident")
    yield Graph([[x, 2 * x] for x in range(5)], name="collinear")
    yield Graph(rng.random((6, 2)), [[0, 1], [1, 2], [3, 4]], name="components")
    yield Graph(rng.random((3, 2)), [[0, 0], [0, 1], [1, 0], [1, 2]], name="loop and repeated edge")
    yield Graph(rng.random((201, 2)), [[0, leaf] for leaf in range(1, 201)], name="hub")
    yield Graph(rng.random((6, 3)), name="in space")
    yield Graph(None, [[0, 1], [1, 2], [1, 3]], name="no coordinates")
    labels = "<a>", "=1+1", "字"
    yield Graph(rng.random((3, 2)), labels=labels, attributes=[{"w": 1.5}] * 3, name="labelled")


def _plugin(kind: str, name: str, options: dict[str, Any]) -> Any:
    plugin = registry.load(kind, name)(**options)
    _require(bool(plugin.summary()), "the class has no docstring for `grx plugins` to show")
    twin = pickle.loads(pickle.dumps(plugin))
    _require(twin.settings() == plugin.settings(), "pickling changes the options")
    return plugin


def _drawing(size: int, seed: int) -> Graph:
    return Graph(np.random.default_rng(seed).random((size, 2)))


def _repeatable(function: Callable[[], object], expected: object) -> None:
    with ThreadPoolExecutor(2) as pool:
        for result in pool.map(lambda _: function(), range(4)):
            _require(result == expected, f"expected {expected} from every call, but one gave {result}")


def _round_trip(plugin: Any, item: object, path: Path, readable: bool) -> None:
    with warnings.catch_warnings(record=True, action="always") as caught, path.open("wb") as file:
        plugin.write([item], file, path)
    if readable and not any(warning.category is GrxWarning for warning in caught):
        for back in plugin.read(path):
            if isinstance(back, Graph) and isinstance(item, Graph) and not len(item.edges):
                back = Graph(back.points, [], size=len(back))  # a reader may join bare points
            if type(back) is type(item):
                _require(back == item, f"{item} read back as {back}, with no warning")


def _require(condition: object, fault: str) -> None:
    if not condition:
        raise AssertionError(fault)
