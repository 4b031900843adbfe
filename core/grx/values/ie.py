"""The IE graph of a drawing: nodes numbered breadth first, and edges labelled by their directions."""

import math
from collections.abc import Iterable, Sequence
from itertools import pairwise
from operator import itemgetter
from typing import NamedTuple, TypeVar

import numpy as np

from grx.errors import GrxError
from grx.values.arrays import Floats, Ints, frozen
from grx.values.canonical import canonical_ranks
from grx.values.directions import DEFAULT_DIRECTIONS, HERE, LINK, Directions
from grx.values.graph import Graph
from grx.values.labels import NO_ATTRIBUTES, Attributes, Distribution, FrozenMap, Label, Value
from grx.values.numbering import parents

T = TypeVar("T")

OWN_LABEL = "label"
"""The attribute that keeps an edge's label when a direction takes its place."""
PROFILES = "widths", "shades"
"""The attributes that list values along an edge, from its first node on."""

_DIGITS = 9  # distances and angles that agree this far are tied, so that moving or scaling changes nothing


def ie_graph(graph: Graph, directions: Directions | int | str | Iterable[str] | None = None) -> Graph:
    """The indexed edge-unambiguous (IE) form of `graph`: numbered breadth first, edges named by direction.

    `directions` are as in `Directions`; by default, 24. Positions, ids, attributes and curves are kept. An IE
    graph is returned as it is, and a graph with labelled edges but no positions counts as numbered.

    >>> grx.ie_graph(grx.Graph([(0, 2), (0, 0), (1, 0)], [(0, 1), (1, 2)]), "n e s w").edge_labels
    ('s', 'e')
    """
    if not isinstance(graph, Graph):
        raise GrxError(f"expected a grx.Graph, not {type(graph).__name__}: use grx.read or grx.read_all")
    graph = graph.undirected()
    if directions is None:
        directions = graph.directions or DEFAULT_DIRECTIONS
    elif not isinstance(directions, Directions):
        directions = Directions(directions)
    if graph.directions is not None:
        return _under(graph, graph.directions, directions)
    if graph.points is None and None not in graph.edge_labels and len(graph.edges) >= len(graph) - 1:
        return graph.replace(directions=directions)
    points = graph.require_points("numbering the nodes")
    exponent = math.frexp(np.abs(points).max(initial=0))[1] - 1
    points = points / 2.0**exponent  # exact, and nothing overflows
    ranks = canonical_ranks(graph)
    places = _places(graph, points, directions)
    order, links = _breadth_first(_starts(points, ranks), _neighbours(graph, points, places, ranks))
    return _renumbered(graph, order, places.astype(np.int64), links, directions)


def _under(graph: Graph, own: Directions, directions: Directions) -> Graph:
    """An IE graph, if its edge labels mean the same under `directions`."""
    if own == directions:
        return graph
    name = graph.name or "the graph"
    if own.names != directions.names:
        if len(graph.edges):
            raise GrxError(f"{name} is labelled by {own}, not by {directions}")
        return graph.replace(directions=directions)
    for label, inverse in own.inverses.items():
        if (other := directions.inverses.get(label, inverse)) != inverse:
            raise GrxError(f"in {name}, the inverse of {label} is {inverse}, not {other}")
    return graph


def _places(graph: Graph, points: Floats, directions: Directions) -> Floats:
    """The (2, m) places of the edges' labels in label order, from either end. The fraction is the angle."""
    count, order = len(directions.names), directions.order
    dx, dy = (points[graph.edges[:, 1], :2] - points[graph.edges[:, 0], :2]).T
    west = (dx < 0) | ((dx == 0) & (dy < 0))  # measured eastwards, so that the two ends always agree
    turn = np.arctan2(np.abs(dx), np.where(west, -dy, dy)) / (2 * np.pi)
    place = np.round(turn * count + 0.5, _DIGITS) + np.stack([west, ~west]) * (count // 2)
    places: Floats = place % count if count else place * np.nan
    places[:, (dx == 0) & (dy == 0)] = order[HERE]
    for edge, label in enumerate(graph.edge_labels) if any(graph.edge_labels) else ():
        if isinstance(label, str) and order.get(label, -1) >= count:
            angles = np.nan_to_num(places[:, edge]) / len(order)
            places[:, edge] = angles + np.array([order[label], order[directions.inverses[label]]])
    if np.isnan(places).any():
        raise GrxError("there are no directions, so every edge needs one of the other labels")
    return np.round(places, _DIGITS)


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
    angles = places.ravel()
    order = np.argsort(angles)
    order = order[np.argsort(sources[order], kind="stable")]
    if ((np.diff(angles[order]) == 0) & (np.diff(sources[order]) == 0)).any():  # ties are rare, and cost more
        lengths = np.hypot.reduce(points[targets] - points[sources], axis=1)
        order = np.lexsort((ranks[targets], lengths, angles, sources))
    listed, ends = targets[order].tolist(), np.bincount(sources, minlength=len(graph)).cumsum().tolist()
    return [listed[start:end] for start, end in pairwise([0, *ends])]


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
    graph: Graph, order: list[int], places: Ints, links: list[tuple[int, int]], directions: Directions
) -> Graph:
    """`places` are those of each edge's label in label order, as seen from either end."""
    edges = np.argsort(order)[np.concatenate([graph.edges, np.array(links, np.int64).reshape(-1, 2)])]
    falling = edges[:, 0] > edges[:, 1]
    places = np.concatenate([places, np.full((2, len(links)), directions.order[LINK])], axis=1)
    names, attributes = list(directions.order), list(graph.edge_attributes)
    curves = [*graph.curves, *[None] * len(links)]
    for row, label in enumerate(graph.edge_labels) if any(graph.edge_labels) else ():
        if label is not None and label != names[places[0, row]]:
            attributes[row] = FrozenMap({**_as_attributes(label), **attributes[row]})
    for row in np.flatnonzero(falling[: len(attributes)]).tolist():
        if (curve := curves[row]) is not None:
            curves[row] = frozen(curve[::-1].copy())
        if attributes[row]:
            attributes[row] = _turned(attributes[row])
    edges.sort(axis=1)
    rows = np.argsort(edges[:, 0] * len(graph) + edges[:, 1])
    return Graph.unchecked(
        len(graph),
        edges[rows],
        points=None if graph.points is None else frozen(graph.points[order]),
        ids=_picked(graph.ids, order),
        labels=_picked(graph.labels, order),
        attributes=_picked(graph.attributes, order),
        edge_labels=_picked(names, np.where(falling, places[1], places[0])[rows].tolist()),
        edge_attributes=_picked(attributes + [NO_ATTRIBUTES] * len(links), rows.tolist()),
        curves=_picked(curves, rows.tolist()),
        directions=directions,
        graph_attributes=graph.graph_attributes,
        name=graph.name,
        category=graph.category,
    )


def _as_attributes(label: Label) -> dict[str, Value]:
    """An edge's own label. A random one is its likeliest outcome, beside the shares of all."""
    if not isinstance(label, Distribution):
        return {OWN_LABEL: str(label)}
    shares = {f"{OWN_LABEL}={outcome}": share for outcome, share in label.items()}
    return {OWN_LABEL: max(sorted(label), key=label.__getitem__), **shares}


def _turned(attributes: Attributes) -> Attributes:
    """The attributes of an edge as seen from its other end."""
    lists = {name: value[::-1] for name in PROFILES if isinstance(value := attributes.get(name), tuple)}
    return FrozenMap({**attributes, **lists}) if lists else attributes


def _picked(items: Sequence[T], places: list[int]) -> tuple[T, ...]:
    return itemgetter(*places)(items) if len(places) > 1 else tuple(items[place] for place in places)


class Description(NamedTuple):
    """The characteristic description of a node. Targets are IE numbers, from 1."""

    label: Label | None
    out_degree: int
    edge_labels: tuple[Label | None, ...]
    targets: tuple[int, ...]


def descriptions(graph: Graph) -> list[Description]:
    """For each node of the IE form of `graph`: its label, and its edges to higher nodes, numbered from 1.

    >>> grx.descriptions(grx.ie_graph(grx.Graph([(0, 0), (4, 0)]), "n e s w"))[0]
    Description(label=None, out_degree=1, edge_labels=('e',), targets=(2,))
    """
    graph = ie_graph(graph)
    leaving: list[dict[int, Label | None]] = [{} for _ in range(len(graph))]
    for row in np.argsort(graph.edges[:, 1]).tolist():
        leaving[graph.edges[row, 0]][int(graph.edges[row, 1]) + 1] = graph.edge_labels[row]
    return [
        Description(label, len(edges), tuple(edges.values()), tuple(edges))
        for label, edges in zip(graph.labels, leaving, strict=True)
    ]


def levels(graph: Graph) -> list[int]:
    """The level of each node of the IE form of `graph`: 1 for the first, and one more for each edge from it.

    >>> grx.levels(grx.Graph([(0, 2), (0, 0), (1, 0)], [(0, 1), (1, 2)]))
    [1, 2, 3]
    """
    graph = ie_graph(graph)
    found = [0] * len(graph)
    for node, parent in enumerate(parents(len(graph), graph.edges).tolist()):
        found[node] = found[parent] + 1
    return found
