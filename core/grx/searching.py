"""The nearest graphs of a collection, by filtering and verification.

A matcher may give a shortlist, with a lower bound for each graph. The graphs are compared in its order, in
rounds that grow, and each round looks no further than the nearest ones so far.
"""

import math
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any

from grx.errors import GrxError, located, one_line
from grx.files import Reader
from grx.matching import CheckedMatcher, Prepared, default_matcher
from grx.modes import as_graph, as_graphs
from grx.options import Option
from grx.pool import Pool, batched
from grx.values.graph import Graph
from grx.values.match import Match
from grx.values.picture import Picture
from grx.values.results import Result

INK_MATCHER = "elastic"

_TOP = Option(None, type=int, least=1)
_GRAPHS_A_TASK = 8


@dataclass(frozen=True)
class Neighbour(Result):
    """A hit of `search`: its `index` in the collection, its `distance` from the query, and the `graph`.

    >>> hit = grx.search(grx.Graph(labels="CO"), [grx.Graph(labels="CC")])[0]
    >>> hit.index, hit.distance, hit.match.details()
    (0, 1.0, ['change node 2 from O to C'])
    """

    index: int
    distance: float
    graph: Graph = field(repr=False, compare=False)
    _matched: Callable[[], Match] = field(repr=False, compare=False)

    @cached_property
    def match(self) -> Match:
        """The match of the query with the graph, made when it is first asked for."""
        return self._matched()

    def as_dict(self) -> dict[str, Any]:
        """The index, the graph's name and category, the distance, and the match."""
        names = {"name": self.graph.name, "category": self.graph.category}
        return {"index": self.index, **names, "distance": self.distance, "match": self.match.as_dict()}

    def picture(self) -> Picture:
        """The query beside the graph."""
        return self.match.picture(
            f"{one_line(self._name)}: distance {self.distance:.4g}\n{self.match.summary()}"
        )

    @property
    def _name(self) -> str:
        return self.graph.name or f"graph {self.index}"

    def __str__(self) -> str:
        return f"{one_line(self._name)}: distance {self.distance:.4g}; {self.match.summary()}"


class Collection:
    """Graphs that are prepared once for many queries. One that the matcher refuses goes to `report`."""

    def __init__(
        self,
        graphs: Sequence[Graph],
        matcher: CheckedMatcher,
        pool: Pool,
        report: Callable[[int, GrxError], None],
    ) -> None:
        self.graphs, self.matcher, self.pool, self.report = graphs, matcher, pool, report
        prepared = Pool(workers=pool.workers).map(partial(_attempt, matcher.prepare), graphs)
        self.prepared: dict[int, Prepared] = dict(self._sound(enumerate(prepared)))

    def nearest(self, query: Graph, top: int) -> list[Neighbour]:
        """Of equally near graphs, the earlier comes first."""
        asked, indices = self.matcher.prepare(query), list(self.prepared)
        listed = self.matcher.shortlist(asked, list(self.prepared.values()), top)
        waiting = [(bound, indices[place]) for place, bound in listed.items()]
        best: list[tuple[float, int]] = []
        count = top if any(bound > -math.inf for bound, _ in waiting) else len(waiting)
        while waiting:
            last = best[-1] if len(best) == top else (math.inf, len(self.graphs))
            waiting = [entry for entry in waiting if entry < last]
            turn, waiting = [index for _, index in waiting[:count]], waiting[count:]
            best, count = sorted([*best, *self._compared(asked, turn, *last)])[:top], count + count // 2 + 1
        return [self._neighbour(query, index, distance) for distance, index in best]

    def _neighbour(self, query: Graph, index: int, distance: float) -> Neighbour:
        graph = self.graphs[index]
        return Neighbour(index, distance, graph, partial(_match, self.matcher, query, graph))

    def _compared(
        self, query: Prepared, indices: list[int], limit: float, last: int
    ) -> Iterator[tuple[float, int]]:
        """The distances that may beat the graph `last`, which is at `limit`. A later graph must be nearer."""
        indices, below = sorted(indices), math.nextafter(limit, -math.inf)
        tasks = [
            ([self.prepared[index] for index in some], below if some[0] > last else limit)
            for some in batched(indices, _GRAPHS_A_TASK)
        ]
        matcher = self.matcher
        found = self.pool.map(lambda task: _distances(matcher, query, *task), tasks)
        each = zip(indices, (distance for task in found for distance in task), strict=True)
        return ((distance, index) for index, distance in self._sound(each))

    def _sound(self, results: Iterable[tuple[int, Any]]) -> Iterator[tuple[int, Any]]:
        for index, result in results:
            if isinstance(result, GrxError):
                self.report(index, result)
            else:
                yield index, result


def chosen_matcher(
    name: str | None, queries: Sequence[Graph], graphs: Sequence[Graph]
) -> tuple[str, dict[str, Any]]:
    """The matcher for a search, and defaults for its options. Ink stays upright, as in recognition."""
    if name is not None:
        return name, {}
    every = [*queries, *graphs]
    flat = all(graph.points is not None and graph.points.shape[1] == 2 for graph in every)
    if flat and any("ink" in graph.graph_attributes for graph in queries):
        return INK_MATCHER, {"rotate": False}
    return default_matcher(every), {}


def search(
    query: Any,
    collection: Iterable[Any] | str | os.PathLike[str],
    matcher: str | None = None,
    *,
    top: int = 10,
    workers: int | None = None,
    scheduler: str | None = None,
    **options: object,
) -> list[Neighbour]:
    """The graphs of a collection that are nearest to a query, the nearest first.

    Args:
        query: A graph, a path, an image or a list of strokes.
        collection: Several of those, or the path of a file or a list of graphs.
        matcher: As in `match`, but for ink the default is `elastic`, upright.
        top: How many to give. Of equally near graphs, the earlier comes first.
        workers: See `Pool`.
        scheduler: See `Pool`.
        **options: Those of the matcher.

    >>> words = [grx.Graph(None, [(0, 1), (1, 2)], labels=word) for word in ("dog", "cot", "tac")]
    >>> [(hit.index, hit.distance) for hit in grx.search(words[0].replace(labels="cat"), words, top=2)]
    [(2, 0.0), (1, 1.0)]
    """
    top, pool, reader = _TOP.convert("top", top), Pool(workers=workers, scheduler=scheduler), Reader()
    asked, graphs = as_graph(query, reader), _graphs(collection, reader, Pool(workers=workers))
    name, defaults = chosen_matcher(matcher, [asked], graphs)
    return Collection(graphs, CheckedMatcher(name, **defaults | options), pool, _refuse).nearest(asked, top)


def _graphs(collection: Any, reader: Reader, pool: Pool) -> list[Graph]:
    if isinstance(collection, str | os.PathLike):
        return reader.graphs(collection)
    if not isinstance(collection, Iterable):
        raise GrxError(f"expected a list of graphs, not one {type(collection).__name__}: put it in brackets")
    return as_graphs(list(collection), reader, pool)


def _refuse(index: int, error: GrxError) -> None:
    with located(f"collection[{index}]"):
        raise error


def _attempt(function: Callable[..., Any], *arguments: object) -> Any:
    try:
        return function(*arguments)
    except GrxError as error:
        return error


def _distances(matcher: CheckedMatcher, query: Prepared, models: list[Prepared], limit: float) -> list[Any]:
    """A distance or an error for each model."""
    found = _attempt(matcher.distances, query, models, limit)
    if not isinstance(found, GrxError):
        return list(found.tolist())
    return [found] if len(models) == 1 else [_distances(matcher, query, [one], limit)[0] for one in models]


def _match(matcher: CheckedMatcher, a: Graph, b: Graph) -> Match:
    return matcher.match(matcher.prepare(a), matcher.prepare(b)).between(a, b)
