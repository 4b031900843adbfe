"""Structurally isomorphic IE graphs become one random attributed IE graph (section II, Fig. 3).

The numbering leaves one isomorphism to try: graphs have one structure when the same numbers are joined.
"""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from grx import Directions, Graph, GrxError, Nonterminal
from grx.values import BLANK, Attributes, Floats, Label, node_labels
from grx_setpl.statistics import kind, pooled_attributes, pooled_label

COUNT = "count"  # the graph attribute that says how many examples a graph stands for


def count(graph: Graph) -> float:
    given = graph.graph_attributes.get(COUNT)
    return given if isinstance(given, int | float) and kind(given) is float and given > 0 else 1


def shared_directions(graphs: Sequence[Graph]) -> Directions:
    """The directions of IE graphs, with all of their other edge labels."""
    if any(Nonterminal in map(type, graph.labels) for graph in graphs):
        raise GrxError("an example cannot have a nonterminal as a label")
    sets = list(dict.fromkeys(graph.directions for graph in graphs if graph.directions))
    pairs = {frozenset(pair): pair for directions in sets for pair in directions.others}
    return sets[0] if len(sets) == 1 else Directions(sets[0].names, pairs.values())


def aggregate(graphs: Sequence[Graph]) -> list[Graph]:
    """One random graph for each structure, the commonest first."""
    groups: dict[tuple[int, bytes], list[tuple[Graph, list[int]]]] = defaultdict(list)
    for graph in graphs:
        rows = np.lexsort(graph.edges.T[::-1])
        groups[len(graph), graph.edges[rows].tobytes()].append((graph, rows.tolist()))
    directions = shared_directions(graphs) if graphs else None
    merged = [_merged(groups[structure], directions) for structure in sorted(groups)]
    merged.sort(key=lambda graph: -count(graph))
    return [graph.called(f"structure_{i}", "") for i, graph in enumerate(merged, 1)]


def _merged(group: list[tuple[Graph, list[int]]], directions: Directions | None) -> Graph:
    (first, order), weights = group[0], [count(graph) for graph, _ in group]

    def labels(rows: list[list[Label]]) -> list[Label]:
        return [pooled_label(column, weights) for column in zip(*rows, strict=True)]

    def attributes(rows: list[Sequence[Attributes]]) -> list[Attributes | None]:
        return [
            pooled_attributes(column, weights) if all(column) else None for column in zip(*rows, strict=True)
        ]

    return Graph(
        _mean_points([graph for graph, _ in group], weights),
        first.edges[order],
        size=len(first),
        labels=[None if label == BLANK else label for label in labels([node_labels(g) for g, _ in group])],
        attributes=attributes([graph.attributes for graph, _ in group]),
        edge_labels=labels([[graph.edge_labels[row] or "" for row in rows] for graph, rows in group]),
        edge_attributes=attributes([[graph.edge_attributes[row] for row in rows] for graph, rows in group]),
        directions=directions,
        graph_attributes={COUNT: sum(weights)},
    )


def _mean_points(graphs: list[Graph], weights: list[float]) -> Floats | None:
    points = [graph.points for graph in graphs if graph.points is not None]
    if len(points) < len(graphs) or len({part.shape for part in points}) > 1:
        return None
    mean: Floats = np.tensordot(np.divide(weights, sum(weights)), points, 1)
    return mean
