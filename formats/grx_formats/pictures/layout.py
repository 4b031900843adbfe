"""Graph layout: a position in the plane for every node of any graph."""

import math
from collections import defaultdict, deque
from collections.abc import Iterator
from itertools import count
from typing import Any

import numpy as np

from grx import Directions, Distribution, Graph
from grx.values import LINK, Floats, Ints, Label, standardised

_TURN, _TILT = math.radians(30), math.radians(20)
_VIEW = np.array(  # from 3D, with the y axis still pointing up
    [
        [math.cos(_TURN), -math.sin(_TURN) * math.sin(_TILT)],
        [0, math.cos(_TILT)],
        [-math.sin(_TURN), -math.cos(_TURN) * math.sin(_TILT)],
    ]
)
_MOST_TO_RELAX = 200  # nodes; the springs of Kamada and Kawai take quadratic time
_MOST_TO_BEND = 300  # edges
_PIVOTS = 20

Guide = tuple[Ints, Floats]  # some nodes, and where their partners lie


def in_plane(graph: Graph, directions: Directions | None, like: Guide | None = None) -> Graph:
    """The graph as a drawing in the plane. A layout that is free to turn is turned `like` the guide."""
    if graph.points is not None and graph.points.shape[1] == 2:
        return graph
    if graph.points is not None:
        points, curves = graph.points @ _VIEW, [None if c is None else c @ _VIEW for c in graph.curves]
    else:
        directions = directions or graph.directions
        points = _by_directions(graph, directions) if directions else _turned(_by_distances(graph), like)
        curves = [None] * len(graph.edges)
        if len(graph.edges) <= _MOST_TO_BEND:
            opposed = {(v, u) for u, v in graph.edges.tolist()}
            curves = [_bypass_arc(points, edge, tuple(edge.tolist()) in opposed) for edge in graph.edges]
    parts: dict[str, Any] = {"points": points, "curves": tuple(curves)}
    return Graph.unchecked(**vars(graph) | parts)


def _turned(points: Floats, guide: Guide | None) -> Floats:
    """By the orthogonal Procrustes fit, which may mirror."""
    if guide is None or len(guide[0]) < 2:
        return points
    nodes, goals = guide
    u, _, vt = np.linalg.svd(points[nodes].T @ (standardised(goals)[0]))
    turned: Floats = points @ u @ vt
    return turned


def _by_directions(graph: Graph, directions: Directions) -> Floats:
    """Breadth first, each node one step from its parent in the direction that their edge names."""
    steps: list[list[tuple[int, complex]]] = [[] for _ in range(len(graph))]
    for (u, v), label in zip(graph.edges.tolist(), graph.edge_labels, strict=True):
        step = _step(label, directions)
        steps[u].append((v, step))
        steps[v].append((u, -step))
    places: dict[int, complex] = {}
    taken: set[tuple[int, int]] = set()

    attempts: dict[tuple[complex, complex], Iterator[int]] = defaultdict(count)

    def put(node: int, origin: complex, step: complex) -> None:
        for attempt in attempts[origin, step]:  # further and further, fanning out to both sides
            spot = origin + step * (1 + attempt / 8) * 1j ** (0.4 * math.sin(2 * attempt))
            cell = round(spot.real * 4), round(spot.imag * 4)
            if taken.isdisjoint((cell[0] + i, cell[1] + j) for i in (-1, 0, 1) for j in (-1, 0, 1)):
                break
        taken.add(cell)
        places[node] = spot

    right = -1.0
    for start in range(len(graph)):
        if start not in places:
            put(start, right, 1)
            queue = deque([start])
            while queue:
                node = queue.popleft()
                right = max(right, places[node].real + 0.5)
                for neighbour, step in steps[node]:
                    if step and neighbour not in places:
                        put(neighbour, places[node], step)
                        queue.append(neighbour)
    return np.array([(places[node].real, places[node].imag) for node in range(len(graph))]).reshape(-1, 2)


def _step(label: Label | None, directions: Directions) -> complex:
    """A unit step, or none for a link, whose far end starts a component of its own."""
    likeliest = max(label, key=label.__getitem__) if isinstance(label, Distribution) else str(label)
    place = directions.order.get(likeliest, len(directions.order))
    if place < len(directions.names):
        return complex(1j ** (1 - 4 * place / len(directions.names)))
    return 0 if likeliest == LINK else complex(1j**-0.6)


def _by_distances(graph: Graph) -> Floats:
    """Each component so that distances follow path lengths, and the components in rows."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    points = np.zeros((len(graph), 2))
    if not len(graph):
        return points
    links = coo_array(
        (np.ones(len(graph.edges)), tuple(graph.edges.T.astype(np.int32))), (len(graph),) * 2
    ).tocsr()
    part = connected_components(links, directed=False)[1]
    x = y = tallest = 0.0
    for nodes in np.split(np.argsort(part, kind="stable"), np.cumsum(np.bincount(part))[:-1]):
        places = _component(links[nodes][:, nodes], len(nodes)) if len(nodes) > 1 else np.zeros((1, 2))
        points[nodes] = places - places.min(axis=0) + (x, y)
        width, height = np.ptp(places, axis=0) + 1
        x, tallest = x + width, max(tallest, height)
        if x > 1.5 * math.sqrt(len(graph)):
            x, y, tallest = 0.0, y + tallest, 0.0
    return points


def _component(links: Any, size: int) -> Floats:
    """Pivot MDS (Brandes and Pich), relaxed by springs if the graph is small. Edges are about 1 long."""
    import networkx
    from scipy.sparse.csgraph import shortest_path

    pivots = np.unique(np.linspace(0, size - 1, _PIVOTS).astype(int))
    squares = shortest_path(links, directed=False, unweighted=True, indices=pivots).T ** 2
    squares -= squares.mean(axis=0)
    u, spread, _ = np.linalg.svd(squares - squares.mean(axis=1, keepdims=True), full_matrices=False)
    places: Floats = u[:, :2] * np.sqrt(spread[:2])
    sources, targets = links.nonzero()
    if size <= _MOST_TO_RELAX:
        start = places + np.random.default_rng(0).normal(0, 0.05, places.shape)
        relaxed = networkx.kamada_kawai_layout(
            networkx.Graph(zip(sources, targets, strict=True)), pos=dict(enumerate(start))
        )
        places = np.array([relaxed[node] for node in range(size)])
    return places / (float(np.hypot(*(places[sources] - places[targets]).T).mean()) or 1)


def _bypass_arc(points: Floats, edge: Ints, opposed: bool) -> Floats | None:
    """An arc for an edge that would otherwise run through a node, or lie on the one `opposed` to it."""
    start, end = points[edge]
    if not (length := math.dist(start, end)):
        return None
    along = (end - start) / length
    across = np.array([-along[1], along[0]])
    ahead, aside = (points - start) @ along, (points - start) @ across
    if not opposed and not ((ahead > 0.1) & (ahead < length - 0.1) & (np.abs(aside) < 0.1)).any():
        return None
    t = np.linspace(0, 1, 13)[1:-1, None]
    arc: Floats = start + t * (end - start) + 0.7 * length * t * (1 - t) * across
    return arc
