"""What models and writers share: the plugin that `mode=` names, and the inputs that it is given."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sized
from itertools import chain
from pathlib import Path
from typing import Any, TypeVar

from grx import registry
from grx.errors import GrxError, located
from grx.files import DEFAULT_EXTRACTOR, Reader
from grx.inking import with_ink
from grx.options import require_known
from grx.pool import Pool
from grx.values.graph import Graph

R = TypeVar("R")

DEFAULT_MODE = "tolerant"


def configured(kind: str, mode: str, options: Mapping[str, Any]) -> tuple[Any, Reader]:
    """The plugin of a mode with its options, and a reader with the rest."""
    plugin = registry.load(kind, mode)
    own = plugin.accepted(options)
    reading = {name: value for name, value in options.items() if name not in own}
    if plugin.extractor != DEFAULT_EXTRACTOR:
        reading.setdefault("extractor", plugin.extractor)
    if reading:
        readers = Reader.plugins(reading.get("extractor", DEFAULT_EXTRACTOR))
        require_known(reading, chain(["extractor"], own, *(other.declared() for other in readers)))
    if options.get("engine") is not None:
        registry.find("engine", options["engine"])
    return plugin(**{name: value for name, value in options.items() if name in own}), Reader(**reading)


def recorded(reader: Reader, examples: Iterable[Graph]) -> Reader:
    """A reader that treats new inputs as `reader` did. For ink, it states every extractor option."""
    inked = any("ink" in graph.graph_attributes for graph in examples)
    extraction = {"extractor": reader.extractor_name, **reader.extractor.settings()} if inked else {}
    return Reader(**reader.options | extraction)


def as_graph(given: Any, reader: Reader) -> Graph:
    """A graph as it is, or the one that `reader` makes of a file, an image or strokes."""
    return with_ink(given, reader)[0]


def each_input(
    function: Callable[[Graph], R], inputs: Iterable[Any], reader: Reader, pool: Pool
) -> Iterator[R]:
    """Stream `function` of each input's graph. An error names the input."""
    if isinstance(inputs, str | Path) or not isinstance(inputs, Iterable):
        raise GrxError(f"expected a list of inputs, not one {type(inputs).__name__}: put it in brackets")

    def run(item: tuple[int, Any]) -> R:
        index, given = item
        with located(given if isinstance(given, str | os.PathLike) else f"graphs[{index}]"):
            return function(as_graph(given, reader))

    if not isinstance(inputs, Sized):
        return pool.map(run, enumerate(inputs))
    return pool.map(run, list(enumerate(inputs))) if len(inputs) > 1 else map(run, enumerate(inputs))


def as_graphs(inputs: Iterable[Any], reader: Reader, pool: Pool) -> list[Graph]:
    """The graph of each input. A list that holds only graphs needs no workers."""
    if isinstance(inputs, list | tuple) and all(isinstance(given, Graph) for given in inputs):
        return list(inputs)
    return list(each_input(lambda graph: graph, inputs, reader, pool))
