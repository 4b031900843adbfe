"""The IE graph of a drawing: nodes numbered breadth first, and edges labelled by their directions."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from grx.errors import GrxError
from grx.values.arrays import Floats, Ints
from grx.values.canonical import canonical_ranks
from grx.values.directions import DEFAULT_DIRECTIONS, HERE, LINK, Directions
from grx.values.graph import Graph
from grx.values.labels import Label
from grx.values.numbering import ascending, parents

OWN_LABEL = "label"  # the attribute that keeps an edge's label when a direction takes its place

_DIGITS = 9  # distances and angles that agree this far are tied, so that moving or scaling changes nothing


def ie_graph(graph: Graph, directions: Directions | int | str | Iterable[str] | None = None) -> Graph:
    """The IE graph of a drawing, with its positions, ids, attributes and curves. By default, 24 directions.

    An IE graph is returned as it is, and a graph with labelled edges but no positions counts as numbered.
    """
    if not isinstance(graph, Graph):
        raise GrxError(f"expected a grx.Graph, not {type(graph).__name__}: use grx.read or grx.read_all")
    if directions is None:
        directions = graph.directions or DEFAULT_DIRECTIONS
    elif not isinstance(directions, Directions):
        directions = Directions(directions)
    if graph.directions is not None:
        if graph.directions.names != directions.names:
            raise GrxError(
                f"{graph.name or 'the graph'} is labelled by {graph.directions}, not by {directions}"
            )
        return graph
    if graph.points is None and None not in graph.edge_labels and len(graph.edges) >= len(graph) - 1:
        return graph.replace(directions=directions)
    points = graph.require_points("numbering the nodes")
    points = points / 2.0 ** (
        math.frexp(np.abs(points).max(initial=0))[1] - 1
    )  # exact, and nothing overflows
    ranks = canonical_ranks(graph)
    labels, places = _edge_labels(graph, points, directions)
    order, links = _breadth_first(_starts(points, ranks), _neighbours(graph, points, places, ranks))
    return _renumbered(graph, order, labels, links, directions)


def _edge_labels(graph: Graph, points: Floats, directions: Directions) -> tuple[list[Label], Floats]:
    """Each edge's label, and its (2, m) places in label order from either end, with the angle as fraction."""
    count, order = len(directions.names), directions.order
    dx, dy = (points[graph.edges[:, 1], :2] - points[graph.edges[:, 0], :2]).T
    west = (dx < 0) | ((dx == 0) & (dy < 0))  # measured eastwards, so that the two ends always agree
    angle = np.arctan2(np.abs(dx), np.where(west, -dy, dy))
    place = np.round(angle / (2 * np.pi) * count + 0.5, _DIGITS)
    places = (place + np.stack([west, ~west]) * (count // 2)) % max(count, 1)
    places[:, (dx == 0) & (dy == 0)] = order[HERE]
    for edge, label in enumerate(graph.edge_labels):
        if isinstance(label, str) and order.get(label, -1) >= count:
            places[:, edge] = places[:, edge] / len(order) + [order[label], order[directions.inverses[label]]]
        elif not count and places[0, edge] != order[HERE]:
            raise GrxError(f"there are no directions, so edge {edge} needs one of the other labels")
    names: list[Label] = list(order)
    return [names[place] for place in places[0].astype(np.int64).tolist()], np.round(places, _DIGITS)


def _starts(points: Floats, ranks: Ints) -> list[int]:
    """The nodes from the nearest to the top left corner; of two as near, the higher comes first."""
    if not len(points):
        return []
    offset = np.abs(points[:, :2] - [points[:, 0].min(), points[:, 1].max()])
    distance = np.round(np.hypot(*offset.T) / (offset.max() or 1), _DIGITS)
    starts: list[int] = np.lexsort((ranks, offset[:, 1], distance)).tolist()
    return starts


def _neighbours(graph: Graph, points: Floats, places: Floats, ranks: Ints) -> list[list[int]]:
    """Each node's neighbours by label, exact angle, distance and then rank."""
    sources, targets = graph.edges.T.ravel(), graph.edges.T[::-1].ravel()
    lengths = np.hypot.reduce(points[targets] - points[sources], axis=1)
    order = np.lexsort((ranks[targets], lengths, places.ravel(), sources))
    listed, ends = (
        targets[order].tolist(),
        np.searchsorted(sources[order], np.arange(len(graph) + 1)).tolist(),
    )
    return [listed[ends[node] : ends[node + 1]] for node in range(len(graph))]


def _breadth_first(starts: list[int], neighbours: list[list[int]]) -> tuple[list[int], list[tuple[int, int]]]:
    """The nodes in IE order, and a link from the last node of each component to the first of the next."""
    order: list[int] = []
    links, seen = [], [False] * len(starts)
    for start in starts:
        if seen[start]:
            continue
        seen[start], component = True, [start]
        for node in component:
            for neighbour in neighbours[node]:
                if not seen[neighbour]:
                    seen[neighbour] = True
                    component.append(neighbour)
        links += [(order[-1], start)] if order else []
        order += component
    return order, links


def _renumbered(
    graph: Graph, order: list[int], labels: list[Label], links: list[tuple[int, int]], directions: Directions
) -> Graph:
    attributes = [
        {OWN_LABEL: old, **found} if isinstance(old, str) and old != new else found
        for old, new, found in zip(graph.edge_labels, labels, graph.edge_attributes, strict=True)
    ] + [{}] * len(links)
    edges = np.argsort(order)[np.concatenate([graph.edges, np.array(links, np.int64).reshape(-1, 2)])]
    edges, turned, curves = ascending(
        edges, labels + [LINK] * len(links), graph.curves + (None,) * len(links), directions
    )
    rows = np.lexsort(edges.T[::-1]).tolist()
    return graph.replace(
        points=None if graph.points is None else graph.points[order],
        edges=edges[rows],
        ids=[graph.ids[node] for node in order],
        labels=[graph.labels[node] for node in order],
        attributes=[graph.attributes[node] for node in order],
        edge_labels=[turned[row] for row in rows],
        edge_attributes=[attributes[row] or None for row in rows],
        curves=[curves[row] for row in rows],
        directions=directions,
    )


class Description(NamedTuple):
    """The characteristic description of a node. Targets are IE numbers, from 1."""

    label: Label | None
    out_degree: int
    edge_labels: tuple[Label | None, ...]
    targets: tuple[int, ...]


def descriptions(graph: Graph) -> list[Description]:
    """The characteristic description of each node of `ie_graph(graph)`."""
    graph = ie_graph(graph)
    leaving: list[dict[int, Label | None]] = [{} for _ in range(len(graph))]
    for row in np.argsort(graph.edges[:, 1]).tolist():
        leaving[graph.edges[row, 0]][int(graph.edges[row, 1]) + 1] = graph.edge_labels[row]
    return [
        Description(label, len(edges), tuple(edges.values()), tuple(edges))
        for label, edges in zip(graph.labels, leaving, strict=True)
    ]


def levels(graph: Graph) -> list[int]:
    """The level of each node of `ie_graph(graph)`: 1 for the first, and one more for each edge from it."""
    graph = ie_graph(graph)
    found = [0] * len(graph)
    for node, parent in enumerate(parents(len(graph), graph.edges).tolist()):
        found[node] = found[parent] + 1
    return found
