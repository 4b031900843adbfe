"""The rule for a valid IE numbering. Nodes count from 0 here and from 1 in messages."""

from collections.abc import Iterator, Sequence

import numpy as np

from grx.values.arrays import Floats, Ints, frozen
from grx.values.directions import LINK, Directions, edge_label_problem
from grx.values.labels import Distribution, Label
from grx.values.problems import Problem


def parents(size: int, edges: Ints) -> Ints:
    """For each of `size` nodes, its lowest neighbour by `edges`, or the node itself if none is lower.

    >>> parents(3, np.array([(0, 1), (1, 2)]))
    array([0, 0, 1])
    """
    lowest = np.arange(size)
    np.minimum.at(lowest, np.maximum(edges[:, 0], edges[:, 1]), np.minimum(edges[:, 0], edges[:, 1]))
    return lowest


def ie_problems(
    size: int, edges: Ints, labels: Sequence[Label | None], directions: Directions
) -> Iterator[Problem]:
    """The errors of an IE graph of `size` nodes, whose `edges` run either way with `labels` of `directions`.

    >>> [error.part for error in ie_problems(3, np.array([(0, 1)]), ["up"], Directions("n e s w"))]
    [('edges', 0), ('nodes', 2)]
    """
    if any(edge_label_problem(label, directions.order) for label in set(labels)):
        found = (edge_label_problem(label, directions.order, "edges", i) for i, label in enumerate(labels))
        yield from filter(None, found)
    if problem := numbering_problem(size, edges):
        yield problem


def numbering_problem(size: int, edges: Ints) -> Problem | None:
    """The problem with the first of `size` nodes that is out of breadth-first order by `edges`, or None.

    >>> numbering_problem(3, np.array([(0, 2), (2, 1)])).message
    'node 2 is not numbered breadth first: it has no neighbour with a lower number'
    """
    parent = parents(size, edges)
    wrong = (parent[1:] == np.arange(1, size)) | (parent[1:] < parent[:-1])
    if not wrong.any():
        return None
    node = int(wrong.argmax()) + 1
    if parent[node] == node:
        fault = "it has no neighbour with a lower number"
        advice = f"number the nodes level by level, and join components by an edge labelled {LINK}"
    else:
        own, previous = parent[node] + 1, parent[node - 1] + 1
        fault = f"it is reached from node {own}, and node {node} only from {previous}"
        advice = f"number all new neighbours of node {own} before those of any later node"
    message = f"node {node + 1} is not numbered breadth first: {fault}"
    return Problem("numbering", message, ("nodes", node), advice)


def sibling_warnings(
    size: int, edges: Ints, labels: Sequence[Label | None], directions: Directions
) -> Iterator[Problem]:
    """Siblings out of order, where `ie_problems` of `size`, `edges`, `labels` and `directions` finds none.

    >>> next(sibling_warnings(3, np.array([(0, 1), (0, 2)]), ["s", "e"], Directions("n e s w"))).part
    ('nodes', 2)
    """
    parent = parents(size, edges).tolist()
    places: dict[int, list[int]] = {}
    for (u, v), label in zip(edges.tolist(), labels, strict=True):
        if label is not None and u != v and parent[max(u, v)] == min(u, v):
            label = label if u < v else directions.inverse(label)
            outcomes = label if isinstance(label, Distribution) else (str(label),)
            places[max(u, v)] = [directions.order[outcome] for outcome in outcomes]
    for node in range(2, size):
        if parent[node] == parent[node - 1] and max(places[node]) < min(places[node - 1]):
            message = f"nodes {node} and {node + 1} are not in the order of their edges' labels"
            advice = "swap their numbers, as the IE graph of a drawing would have them"
            yield Problem("sibling-order", message, ("nodes", node), advice, "warning")


def ascending(
    edges: Ints, labels: Sequence[Label | None], curves: Sequence[Floats | None], directions: Directions
) -> tuple[Ints, tuple[Label | None, ...], tuple[Floats | None, ...]]:
    """`edges`, `labels` and `curves` with each edge turned to run to its higher node, by `directions`.

    >>> ascending(np.array([(1, 0)]), ["w"], [None], Directions("n e s w"))
    (array([[0, 1]]), ('e',), (None,))
    """
    labels, curves = list(labels), list(curves)
    for edge in np.flatnonzero(edges[:, 0] > edges[:, 1]).tolist():
        label, curve = labels[edge], curves[edge]
        labels[edge] = None if label is None else directions.inverse(label)
        curves[edge] = None if curve is None else frozen(curve[::-1].copy())
    return frozen(np.sort(edges, axis=1)), tuple(labels), tuple(curves)
