"""Inferring grammars, and parsing, sampling and listing their languages, through the engine plugins."""

import warnings
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice
from typing import Any, Literal, TypeAlias

import numpy as np

from grx import limits, registry
from grx.errors import GrxError, GrxWarning, located
from grx.files import Reader
from grx.inking import with_ink
from grx.interfaces.engine import DEFAULT_ENGINE, Engine
from grx.options import FLAG, Option
from grx.values.directions import DEFAULT_DIRECTIONS, Directions
from grx.values.grammar import Grammar
from grx.values.graph import Graph
from grx.values.ie import ie_graph
from grx.values.parse import Parse
from grx.values.problems import Problem

DirectionsLike: TypeAlias = Directions | int | str | Iterable[str] | None
ParseMode: TypeAlias = Literal["exact", "tolerant"]

_CUT_SHORT = "the search kept only its best hypotheses; beam= keeps more"
_MODE = Option(None, type=ParseMode, optional=True)
_ROUNDS = Option(None, type=int, least=1)
_COUNT = Option(None, type=int, least=0, optional=True)
_SIZE = Option(None, type=int, least=0, most=limits.NODES)


def aggregate(
    graphs: Iterable[Graph],
    engine: str = DEFAULT_ENGINE,
    *,
    directions: DirectionsLike = None,
    **options: object,
) -> list[Graph]:
    """One random IE graph for each structure among `graphs`, the commonest first.

    `directions`, `engine` and `options` are as in `infer`.

    >>> grx.aggregate([grx.Graph([(0, 0)], labels=[label]) for label in "aaab"])[0].labels
    ({'a': 0.75, 'b': 0.25},)
    """
    chosen, examples = _engine(engine, options), _ie_graphs(graphs, directions)
    with registry.find("engine", engine).blamed():
        return chosen.aggregate(examples)


def infer(
    graphs: Iterable[Graph],
    engine: str = DEFAULT_ENGINE,
    *,
    directions: DirectionsLike = None,
    name: str = "inferred",
    **options: object,
) -> Grammar:
    """A grammar called `name` whose language holds all of `graphs`: drawings, IE graphs or random ones.

    `directions` are as in `ie_graph`. `engine` names the grammar engine, and `options` are its own.

    >>> grx.infer([grx.Graph([(0, 0), (4, 0)])], directions="n e s w", name="dash")
    <Grammar dash: 1 productions, k=1>
    """
    chosen, examples = _engine(engine, options), _ie_graphs(graphs, directions)
    if not examples:
        raise GrxError("a grammar needs at least one graph to be inferred from")
    with registry.find("engine", engine).blamed():
        return chosen.infer(examples).called(name)


def parse(
    grammar: Grammar,
    graph: Any,
    engine: str = DEFAULT_ENGINE,
    *,
    mode: ParseMode | None = None,
    rotate: bool = False,
    mirror: bool = False,
    **options: object,
) -> Parse:
    """Whether `graph` is in the language of `grammar`, and why.

    Args:
        grammar: The grammar.
        graph: A graph, a path, an image or strokes. Of a random graph, the best outcome is found.
        engine: As in `infer`.
        mode: "tolerant" corrects errors, and "exact" does not. By default, ink is parsed tolerantly.
        rotate: Whether a member may be turned. This implies the tolerant mode.
        mirror: Whether a member may be reflected. So does this.
        **options: Those of the engine.

    >>> print(grx.parse(grx.infer([grx.Graph([(0, 0), (4, 0)])]), grx.Graph([(1, 1), (9, 1)])))
    accepted, probability 1
    """
    chosen, grammar = _engine(engine, options), _checked(grammar)
    rotate, mirror = FLAG.convert("rotate", rotate), FLAG.convert("mirror", mirror)
    in_memory = isinstance(graph, Graph)
    graph, ink = with_ink(graph, Reader())
    offered = type(chosen).parse_tolerantly is not Engine.parse_tolerantly
    inked = (in_memory or ink) and "ink" in graph.graph_attributes and graph.directions is None
    if _MODE.convert("mode", mode) == "exact" and (rotate or mirror):
        raise GrxError("rotate= and mirror= need mode=tolerant")
    if mode == "tolerant" or rotate or mirror or (mode is None and offered and inked):
        with registry.find("engine", engine).blamed():
            found = chosen.parse_tolerantly(grammar, graph, rotate, mirror)
        return replace(found, ink=ink, advice="" if found or found.complete else _CUT_SHORT)
    try:
        numbered = ie_graph(graph, grammar.directions)
    except GrxError as error:
        if not offered or graph.directions is not None:
            raise
        raise GrxError(f"{error}; mode=tolerant needs no positions and no numbering") from error
    with registry.find("engine", engine).blamed():
        found = chosen.parse(grammar, numbered)
    return replace(found, advice="mode=tolerant corrects errors") if offered and not found else found


def train(
    grammar: Grammar, graphs: Iterable[Any], engine: str = DEFAULT_ENGINE, *, rounds: int = 10, **options: Any
) -> Grammar:
    """`grammar` with the probabilities of its productions and labels fitted to `graphs`, by Viterbi EM.

    The examples are parsed and the choices of their likeliest derivations counted, until nothing changes or
    for so many `rounds`. `graphs`, `engine` and `options` are as in `parse`. Rejected examples are left out,
    with a warning.

    >>> coin = grx.Grammar(grx.Graph(labels=[{"heads": 0.5, "tails": 0.5}]))
    >>> grx.train(coin, [grx.Graph(labels=["heads"])] * 4).start.labels
    ({'heads': 0.9, 'tails': 0.1},)
    """
    if isinstance(graphs, str) or not isinstance(graphs, Iterable):
        raise GrxError(f"expected a list of examples, not one {type(graphs).__name__}: put it in brackets")
    chosen = _engine(engine, {k: v for k, v in options.items() if k not in ("mode", "rotate", "mirror")})
    examples, fitted = list(graphs), _checked(grammar)
    names = [getattr(graph, "name", "") or f"graphs[{i}]" for i, graph in enumerate(examples)]
    for _ in range(_ROUNDS.convert("rounds", rounds)):
        accepted, rejected = [], []
        for name, example in zip(names, examples, strict=True):
            with located(name):
                found = parse(fitted, example, engine, **options)
            accepted += [replace(found, ink=None)] if found else []
            rejected += [] if found else [f"{name} is {found}"]
        if not accepted:
            raise GrxError(
                "the grammar accepts none of the examples" + "".join(f": {r}" for r in rejected[:1])
            )
        with registry.find("engine", engine).blamed():
            previous, fitted = fitted, chosen.fit(grammar, accepted)
        if fitted == previous:
            break
    if rejected:
        message = f"training leaves out {len(rejected)} of {len(examples)} examples: {rejected[0]}"
        warnings.warn(message, GrxWarning, stacklevel=2)
    return fitted


def sample(
    grammar: Grammar,
    count: int = 1,
    seed: int | None = 0,
    engine: str = DEFAULT_ENGINE,
    *,
    max_nodes: int | None = None,
    **options: object,
) -> list[Graph]:
    """`count` graphs of the language of `grammar`, drawn by probability among those of up to `max_nodes`.

    One `seed` always gives the same graphs, unless it is None. `engine` and `options` are as in `infer`.

    >>> grx.sample(grx.infer([grx.Graph([(0, 0), (4, 0)])]), count=2)
    [<Graph sample_1: 2 nodes, 1 edges>, <Graph sample_2: 2 nodes, 1 edges>]
    """
    return list(each_sample(grammar, count, seed, engine, max_nodes=max_nodes, **options))


def each_sample(
    grammar: Grammar, count: int, seed: int | None, engine: str, *, max_nodes: int | None, **options: object
) -> Iterator[Graph]:
    """What `sample` gives, a graph at a time."""
    chosen, random = _engine(engine, options), np.random.default_rng(_COUNT.convert("seed", seed))
    most = None if max_nodes is None else _SIZE.convert("max_nodes", max_nodes)
    graphs = (chosen.sample(_checked(grammar), random, most) for _ in range(_SIZE.convert("count", count)))
    return (graph.called(f"sample_{i}", "") for i, graph in enumerate(graphs, 1))


def expand(
    grammar: Grammar,
    max_nodes: int,
    count: int | None = None,
    engine: str = DEFAULT_ENGINE,
    **options: object,
) -> list[tuple[Graph, float]]:
    """The graphs of `grammar` with up to `max_nodes` nodes, each with its log-probability, likeliest first.

    With `count`, only so many are listed. `engine` and `options` are as in `infer`.

    >>> grx.expand(grx.infer([grx.Graph([(0, 0), (4, 0)])]), max_nodes=5)
    [(<Graph graph_1: 2 nodes, 1 edges>, 0.0)]
    """
    return list(each_expansion(grammar, max_nodes, count, engine, **options))


def each_expansion(
    grammar: Grammar, max_nodes: int, count: int | None, engine: str, **options: object
) -> Iterator[tuple[Graph, float]]:
    """What `expand` gives, a graph at a time."""
    found = _engine(engine, options).expand(_checked(grammar), _SIZE.convert("max_nodes", max_nodes))
    listed = enumerate(islice(found, _COUNT.convert("count", count)), 1)
    return ((graph.called(f"graph_{i}", ""), weight) for i, (graph, weight) in listed)


def check(grammar: Grammar, engine: str = DEFAULT_ENGINE, **options: object) -> list[Problem]:
    """What `engine`, with its `options`, warns of in `grammar`, such as productions that k cannot tell apart.

    >>> grx.check(grx.infer([grx.Graph([(0, 0), (4, 0)])]))
    []
    """
    return list(_engine(engine, options).check(_checked(grammar)))


def own_directions(graphs: Iterable[Graph]) -> Directions:
    """Those of the first graph that is numbered, and has an edge if any such has; or else the default."""
    numbered = [graph for graph in graphs if graph.directions]
    first = min(numbered, key=lambda graph: not len(graph.edges), default=None)
    return first.directions if first is not None and first.directions else DEFAULT_DIRECTIONS


def _engine(name: str, options: dict[str, object]) -> Engine:
    engine: Engine = registry.load("engine", name)(**options)
    return engine


def _checked(grammar: Grammar) -> Grammar:
    if not isinstance(grammar, Grammar):
        raise GrxError(
            f"expected a grx.Grammar, not {type(grammar).__name__}: use grx.read_grammar or grx.infer"
        )
    return grammar


def _ie_graphs(graphs: Iterable[Graph] | Graph, directions: DirectionsLike) -> list[Graph]:
    """IE graphs over one set of directions."""
    listed = list(graphs) if isinstance(graphs, Iterable) else [graphs]
    if directions is None:
        directions = own_directions(graph for graph in listed if isinstance(graph, Graph))
    elif not isinstance(directions, Directions):
        directions = Directions(directions)
    numbered = []
    for i, graph in enumerate(listed):
        with located(getattr(graph, "name", "") or f"graphs[{i}]"):
            numbered.append(ie_graph(graph, directions))
    return numbered
