"""Matching pairs of graphs through the matcher plugins."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, islice
from typing import Any, cast

import numpy as np
from numpy.typing import ArrayLike

from grx import registry
from grx.errors import GrxError
from grx.interfaces.matcher import Matcher
from grx.pool import Pool, batched
from grx.values.arrays import Floats, Ints, as_mapping, require_fit
from grx.values.edits import EditDistance
from grx.values.graph import Graph
from grx.values.match import InvalidMatchError, Match

DEFAULT_MATCHER = "procrustes-growth"
EDIT_MATCHER = "edit-distance"  # the default where a graph has no coordinates

_MODELS_A_TASK = 64  # so that one query against many models still uses every core, and Ctrl-C is prompt


@dataclass(frozen=True)
class Prepared:
    """A graph as one matcher wants it."""

    size: int
    data: Any


class CheckedMatcher:
    """The matcher called `name`, with its `options`, for many pairs. Its input and results are checked.

    >>> matcher, graph = grx.CheckedMatcher("procrustes-growth"), grx.Graph([(0, 0), (1, 0), (0, 3)])
    >>> matcher.match(matcher.prepare(graph), matcher.prepare(graph)).mapping
    array([0, 1, 2])
    """

    def __init__(self, name: str, /, **options: object) -> None:
        self.entry = registry.find("matcher", name)
        self.plugin: Matcher = self.entry.loaded(**options)

    @cached_property
    def key(self) -> str:
        """A text that is the same for matchers that behave alike."""
        return f"{self.entry.name} {self.plugin!r}"

    def prepare(self, graph: Graph) -> Prepared:
        """`graph` in the form that the other methods take. Do this once a graph."""
        if not isinstance(graph, Graph):
            raise GrxError(
                f"expected a grx.Graph, not {type(graph).__name__}: use grx.Graph(points) or grx.read"
            )
        return Prepared(len(graph), self._call(self.plugin.prepare, graph))

    def match(self, a: Prepared, b: Prepared, start: Ints | None = None) -> Match:
        """The match of the prepared graphs `a` and `b`, from the mapping `start` if there is one."""
        if start is None:
            found = self._call(self.plugin.match, a.data, b.data)
        else:
            found = self._call(self.plugin.refine, a.data, b.data, start)
        if not isinstance(found, Match):
            raise self._invalid(f"expected a grx.Match, not {type(found).__name__}")
        try:
            require_fit(found.mapping, a.size, b.size, "the mapping")
        except GrxError as error:
            raise self._invalid(error) from error
        return found

    def distances(self, query: Prepared, models: Sequence[Prepared], limit: float = math.inf) -> Floats:
        """How far the prepared `query` is from each of the prepared `models`; past `limit`, perhaps inf."""
        data = query.data, [model.data for model in models]
        if limit == math.inf:
            found = np.asarray(self._call(self.plugin.distances, *data), float)
        else:
            found = np.asarray(self._call(self.plugin.distances_within, *data, limit), float)
        if found.shape != (len(models),):
            raise self._invalid(f"expected {len(models)} distances, not the shape {found.shape}")
        return found

    def shortlist(self, query: Prepared, models: Sequence[Prepared], top: int) -> Mapping[int, float]:
        """The places of the prepared `models` that may be the `top` nearest to `query`, with lower bounds."""
        found = self._call(self.plugin.shortlist, query.data, [model.data for model in models], top)
        if not isinstance(found, Mapping) or not set(found).issubset(range(len(models))):
            raise self._invalid(f"a shortlist must map places from 0 to {len(models) - 1} to bounds")
        return found

    def _call(self, method: Callable[..., Any], *arguments: object) -> Any:
        """A fault of the plugin's own is put down to it by name, so that a batch can go on."""
        try:
            return method(*arguments)
        except InvalidMatchError as error:
            raise self._invalid(error) from error
        except GrxError:
            raise
        except Exception as error:
            raise GrxError(f"the {self.entry} failed: {type(error).__name__}: {error}") from error

    def _invalid(self, detail: object) -> GrxError:
        return GrxError(f"the {self.entry} gave an invalid result: {detail}")


def default_matcher(graphs: Iterable[object]) -> str:
    unplaced = any(isinstance(graph, Graph) and graph.points is None and len(graph) for graph in graphs)
    return EDIT_MATCHER if unplaced else DEFAULT_MATCHER


def match(
    a: Graph, b: Graph, matcher: str | None = None, *, init: ArrayLike | None = None, **options: object
) -> Match:
    """Say which node of `a` is which node of `b`, and return that as a `Match`.

    `matcher` names the method, and `options` are its own. The default is `procrustes-growth`, or
    `edit-distance` if a graph has no coordinates. `init` is a mapping to start from.

    >>> grx.match(grx.Graph([(0, 0), (1, 0), (0, 3)]), grx.Graph([(-6, 0), (0, 0), (0, 2)])).mapping
    array([1, 2, 0])
    """
    chosen = CheckedMatcher(default_matcher([a, b]) if matcher is None else matcher, **options)
    first, second, start = chosen.prepare(a), chosen.prepare(b), None
    if init is not None:
        if not chosen.plugin.takes_start():
            raise GrxError(f"the matcher {chosen.entry.name!r} takes no init=")
        require_fit(start := as_mapping(init, "init"), len(a), len(b), "init")
    return chosen.match(first, second, start).between(a, b)


def edit_distance(a: Graph, b: Graph, **options: object) -> EditDistance:
    """The cheapest insertions, deletions and changes that turn `a` into `b`, with a lower bound on the cost.

    `options` are those of the matcher `edit-distance`: the costs, and `effort` or `timeout`.

    >>> print(grx.edit_distance(grx.Graph(None, [(0, 1)], labels="CO"), grx.Graph(labels="CN")))
    2 of 2 nodes matched, edit distance 2 (exact)
      delete edge 1 -- 2
      change node 2 from O to N
    """
    chosen = CheckedMatcher(EDIT_MATCHER, **options)
    return cast(EditDistance, chosen.match(chosen.prepare(a), chosen.prepare(b))).between(a, b)


def distances(
    queries: Iterable[Graph],
    models: Iterable[Graph],
    matcher: str | None = None,
    *,
    workers: int | None = None,
    scheduler: str | None = None,
    **options: object,
) -> Floats:
    """How unlike graphs are: a table with a row for each of `queries` and a column for each of `models`.

    `matcher` and `options` are as in `match`. `workers` and `scheduler` (see `Pool`) change only the speed.
    A distance is 1 - score, but that of `edit-distance` is the cost.

    >>> thin, wide = grx.Graph([(0, 0), (1, 0), (0, 5)]), grx.Graph([(0, 0), (4, 0), (2, 3)])
    >>> grx.distances([thin, wide], [wide, thin]).argmin(axis=1)
    array([1, 0])
    """
    models = list(models)
    if matcher is None:  # a stream of queries is judged by its first
        seen = queries if isinstance(queries, Sequence) else list(islice(queries := iter(queries), 1))
        matcher, queries = (
            default_matcher(chain(seen, models)),
            seen if seen is queries else chain(seen, queries),
        )
    chosen, pool = CheckedMatcher(matcher, **options), Pool(workers=workers, scheduler=scheduler)
    prepared = Pool(workers=workers).map(chosen.prepare, models)
    blocks = list(batched(prepared, _MODELS_A_TASK)) or [[]]
    if len(blocks) == 1:
        rows = list(pool.map(lambda query: chosen.distances(chosen.prepare(query), blocks[0]), queries))
    else:
        asked = map(chosen.prepare, queries)
        tasks = ((query, block) for query in asked for block in range(len(blocks)))
        rows = list(pool.map(lambda task: chosen.distances(task[0], blocks[task[1]]), tasks))
    return np.concatenate([np.empty(0), *rows]).reshape(len(rows) // len(blocks), sum(map(len, blocks)))
