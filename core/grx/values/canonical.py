"""An order of a drawing's nodes that owes nothing to the order in which they were listed.

Position, label and attributes nearly always settle it. Nodes that share all three are told apart by their
neighbourhoods: colour refinement, then a search over the ties that remain, a connected group at a time.
"""

import warnings
from collections import Counter
from typing import Any, TypeAlias

import numpy as np

from grx import limits
from grx.errors import GrxWarning
from grx.values.arrays import Ints
from grx.values.graph import Graph

WORK = 2_000_000  # visits to nodes and edges that the search for an order among coincident nodes may make

Colours: TypeAlias = dict[int, int]


class _TooAlikeError(Exception):
    pass


def canonical_ranks(graph: Graph) -> Ints:
    """The place of each node. Two listings of one drawing get orders that differ only by a symmetry."""
    points = graph.require_points("numbering the nodes")
    order = np.lexsort(points.T)
    if (points[order[1:]] != points[order[:-1]]).any(axis=1).all():
        return np.argsort(order)
    described = zip(points.tolist(), map(_text, graph.labels), map(_text, graph.attributes), strict=True)
    colours = _ranked({node: (*point, *rest) for node, (point, *rest) in enumerate(described)})
    try:
        return np.argsort(_Search(graph).order(colours, 0))
    except _TooAlikeError:
        message = "too many nodes coincide to be told apart, so their numbers follow the order of the input"
        warnings.warn(f"{graph.name or 'the graph'}: {message}", GrxWarning, stacklevel=3)
        return np.argsort(sorted(colours, key=colours.__getitem__))


def _text(part: object) -> str:
    return repr(sorted(part.items()) if isinstance(part, dict) else part)


def _ranked(keys: dict[int, Any]) -> Colours:
    places = {key: place for place, key in enumerate(sorted(set(keys.values())))}
    return {node: places[key] for node, key in keys.items()}


class _Search:
    def __init__(self, graph: Graph) -> None:
        self.left = WORK + 20 * (len(graph) + len(graph.edges))
        self.around: list[dict[int, str]] = [{} for _ in range(len(graph))]  # each edge, as seen from a node
        parts = zip(graph.edges.tolist(), graph.edge_labels, graph.edge_attributes, graph.curves, strict=True)
        for (u, v), label, attributes, curve in parts:
            course = [] if curve is None else (curve + 0.0).tolist()
            self.around[v][u] = f"{_text(label)}{_text(attributes)}{course[::-1]}{'<' * (label is not None)}"
            self.around[u][v] = f"{_text(label)}{_text(attributes)}{course}"

    def order(self, colours: Colours, depth: int) -> list[int]:
        """The nodes of `colours` in canonical order. The colours must already show edges to other nodes."""
        colours = self.refined(colours)
        groups = [
            self.settled({node: colours[node] for node in group}, depth) for group in self.ties(colours)
        ]
        place = {node: i for i, node in enumerate(node for _, group in sorted(groups) for node in group)}
        return sorted(colours, key=lambda node: (colours[node], place.get(node, 0)))

    def refined(self, colours: Colours) -> Colours:
        while True:
            finer = _ranked({node: (colour, self.seen(node, colours)) for node, colour in colours.items()})
            if len(set(finer.values())) in (len(set(colours.values())), len(colours)):
                return finer
            colours = finer

    def seen(self, node: int, colours: Colours) -> tuple[tuple[int, str], ...]:
        self.left -= 1 + len(self.around[node])
        if self.left < 0:
            raise _TooAlikeError
        edges = self.around[node].items()
        return tuple(sorted((-1 if v == node else colours[v], edge) for v, edge in edges if v in colours))

    def ties(self, colours: Colours) -> list[list[int]]:
        """The connected groups of nodes whose colour is not theirs alone."""
        counts = Counter(colours.values())
        tied, groups = {node for node, colour in colours.items() if counts[colour] > 1}, []
        while tied:
            groups.append(group := [tied.pop()])
            for node in group:
                group += (found := [other for other in self.around[node] if other in tied])
                tied.difference_update(found)
        return groups

    def settled(self, colours: Colours, depth: int) -> tuple[list[Any], list[int]]:
        """The least description of a group over the ways to break its ties, and the order that gives it."""
        if depth > limits.NESTING:
            raise _TooAlikeError
        counts = Counter(colours.values())
        if len(counts) == len(colours):
            orders = [sorted(colours, key=colours.__getitem__)]
        else:
            rarest = min((count, colour) for colour, count in counts.items() if count > 1)[1]
            first, *rest = (node for node, colour in colours.items() if colour == rarest)
            choices = [first, *(node for node in rest if not self.twins(first, node))]
            orders = [self.order(colours | {node: -1}, depth + 1) for node in choices]
        return min((self.description(order, colours), order) for order in orders)

    def twins(self, u: int, v: int) -> bool:
        """Whether swapping the two changes nothing."""
        swap = {u: v, v: u}
        return {swap.get(node, node): edge for node, edge in self.around[u].items()} == self.around[v]

    def description(self, order: list[int], colours: Colours) -> list[Any]:
        places = {node: place for place, node in enumerate(order)}
        return [(colours[node], self.seen(node, places)) for node in order]
