"""The lattice of a graph without geometry, such as a flowchart or a molecule.

An edge of the member is an edge of the input, or two of them with an extra node between, or is missing.
"""

import math

import numpy as np

from grx import Directions, Distribution, Graph
from grx.values import Label, as_label
from grx_setpl.labels import headings, log_probs
from grx_setpl.parsing.tolerant import costs
from grx_setpl.parsing.tolerant.lattice import Lattice, Routes, mismatch

_FEW = 60  # in a graph of up to so many nodes, a missing edge may lead to any of them
_HUB = 12  # a node of more edges is not taken for an extra one


def network_lattice(graph: Graph, directions: Directions) -> Lattice:
    size, count = len(graph), len(graph.edges)
    arms: list[dict[int, tuple[int, Label | None]]] = [{} for _ in range(size)]  # each edge's item and label
    # An arrow with no label may be any relation, but not the inverse of one.
    forwards = as_label({name: 1 / len(directions.others) for name, _ in directions.others} or None)
    for item, ((u, v), label) in enumerate(zip(graph.edges.tolist(), graph.edge_labels, strict=True), size):
        label = forwards if label is None and graph.directed else label
        known = label is not None and log_probs(label).keys() <= directions.inverses.keys()
        arms[v].setdefault(u, (item, directions.inverse(label) if label and known else label))
        arms[u][v] = item, label

    first, first_item, targets, found, prices, items = [0], [0], [], [], [], []
    for source in range(size):
        ways: dict[int, tuple[Label | None, float, list[int]]] = {}
        if size <= _FEW:
            ways = {target: (None, costs.MISSING_EDGE, []) for target in range(size) if target != source}
        for middle, (item, label) in arms[source].items():
            for target, (onward, _) in arms[middle].items() if len(arms[middle]) <= _HUB else ():
                if len({source, middle, target}) == 3:
                    ways[target] = label, costs.ELEMENT + costs.PASSED_JUNCTION, [item, onward, middle]
        ways |= {target: (label, 0.0, [item]) for target, (item, label) in arms[source].items()}
        for target in sorted(ways):
            targets.append(target)
            found.append(ways[target][0])
            prices.append(ways[target][1])
            items += ways[target][2]
            first_item.append(len(items))
        first.append(len(targets))

    labels = {label: number for number, label in enumerate(dict.fromkeys([None, *found]))}
    numbers, item_array = np.array([labels[label] for label in found], np.int64), np.array(items, np.int64)
    routes = Routes(
        np.array(first),
        np.array(targets, np.int64),
        numbers,
        np.array(prices, np.float64),
        np.zeros(len(prices)),
        np.array([_heading(label, directions) for label in labels], complex)[numbers],
        np.array(first_item),
        item_array,
        np.where(item_array < size, costs.REUSED_PLACE, costs.REUSED_INK),
    )
    return Lattice(
        graph,
        False,
        np.zeros(size, complex),
        list(graph.labels),
        list(labels),
        routes,
        graph.edges,
        np.arange(count),
        np.full(size + count, costs.ELEMENT),
        np.ones(size + count),
        (np.diff(first_item) == 0).astype(np.float64),
        np.zeros(len(targets)),
        np.bincount(graph.edges.ravel(), minlength=size),
        np.zeros(size),
        np.full(size, costs.MERGED_NODES),
        mismatch(size, graph.edges.ravel(), np.ones(2 * count)),
    )


def _heading(label: Label | None, directions: Directions) -> complex:
    """A label that names a direction, so concentrated that the next direction is as bad as a wrong label."""
    likeliest = max(label, key=label.__getitem__) if isinstance(label, Distribution) else label
    if likeliest not in directions.names:
        return 0j
    concentration = costs.WRONG_LABEL / (1 - math.cos(math.tau / len(directions.names)))
    return concentration * headings(directions)[str(likeliest)]
