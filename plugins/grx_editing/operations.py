"""The edit path that a mapping stands for, in words."""

from collections.abc import Iterator, Mapping
from typing import Literal, NamedTuple

import numpy as np

from grx import Graph, Operation
from grx.values import Attributes, Floats, Ints, Label
from grx_editing.parts import Parts, difference
from grx_geometry import kernel

_SHOWN = 4  # numbers of a vector


class Tariff(NamedTuple):
    """The costs for nodes, or those for edges."""

    insert: float
    delete: float
    change: float


class _Side:
    """A graph whose edges are known by their ends. If `doubled`, each stands for two opposite ones."""

    def __init__(self, graph: Graph, parts: Parts, doubled: bool, directed: bool) -> None:
        self.graph, self.arrow = graph, "->" if directed else "--"
        self.edges = {(u, v): row for row, (u, v) in enumerate(graph.edges.tolist())}
        self.backwards = (
            {} if graph.directed else {(v, u): row for (u, v), row in self.edges.items() if u != v}
        )
        if doubled:
            self.edges, self.backwards = self.edges | self.backwards, {}
        self.inverses = len(parts.words) - len(graph) - len(graph.edges)  # how far on a turned edge's part is

    def node(self, node: int) -> str:
        return f"node {self.graph.ids[node]}"

    def edge(self, u: int, v: int) -> str:
        return f"edge {self.graph.ids[u]} {self.arrow} {self.graph.ids[v]}"

    def of_node(self, node: int) -> tuple[Label | None, Attributes]:
        return self.graph.labels[node], self.graph.attributes[node]

    def of_edge(self, row: int, turned: bool = False) -> tuple[Label | None, Attributes]:
        label, directions = self.graph.edge_labels[row], self.graph.directions
        if turned and self.inverses and directions and label is not None:
            label = directions.inverse(label)
        return label, self.graph.edge_attributes[row]


def operations(
    a: Graph, parts_a: Parts, b: Graph, parts_b: Parts, mapping: Ints, node: Tariff, edge: Tariff
) -> Iterator[Operation]:
    """Deletions, changes and then insertions: an order in which they can be applied."""
    directed, partners = a.directed or b.directed, mapping.tolist()
    ours, theirs = _Side(a, parts_a, b.directed, directed), _Side(b, parts_b, a.directed, directed)
    nodes = [(i, k) for i, k in enumerate(partners) if k >= 0]
    images = {(u, v): (partners[u], partners[v]) for u, v in ours.edges}
    rows = theirs.edges | theirs.backwards
    common = [(ends, image) for ends, image in images.items() if image in rows]
    pairs = nodes + [
        (len(a) + ours.edges[ends], len(b) + rows[image] + theirs.inverses * (image in theirs.backwards))
        for ends, image in common
    ]
    found = _differences(parts_a, parts_b, np.array(pairs, np.int64).reshape(-1, 2)).tolist()
    changes, kept, filled = [], set(), set()
    for (i, k), (differs, distance) in zip(nodes, found, strict=False):
        if differs or distance:
            words = _change(ours.node(i), ours.of_node(i), theirs.of_node(k))
            changes.append(Operation("change", "node", i, k, differs * node.change + distance, words))
    for (ends, image), (differs, distance) in zip(common, found[len(nodes) :], strict=True):
        if (cost := differs * edge.change + distance) <= edge.delete + edge.insert:
            kept.add(ends)
            filled.add(image[::-1] if (turned := image in theirs.backwards) else image)
            if differs or distance:
                row, other = ours.edges[ends], rows[image]
                words = _change(ours.edge(*ends), ours.of_edge(row), theirs.of_edge(other, turned))
                changes.append(Operation("change", "edge", row, other, cost, words))
    for ends, row in ours.edges.items():
        if ends not in kept:
            yield _whole("delete", "edge", row, edge, ours.edge(*ends), ours.of_edge(row))
    for i in (i for i, k in enumerate(partners) if k < 0):
        yield _whole("delete", "node", i, node, ours.node(i), ours.of_node(i))
    yield from changes
    for k in sorted(set(range(len(b))).difference(partners)):
        yield _whole("insert", "node", k, node, theirs.node(k), theirs.of_node(k))
    for ends, row in theirs.edges.items():
        if ends not in filled:
            yield _whole("insert", "edge", row, edge, theirs.edge(*ends), theirs.of_edge(row))


def _whole(
    action: Literal["insert", "delete"],
    kind: Literal["node", "edge"],
    index: int,
    tariff: Tariff,
    name: str,
    carried: tuple[Label | None, Attributes],
) -> Operation:
    label, attributes = carried
    if attributes:
        label = _described(label, {key: text for key, text in attributes.items() if isinstance(text, str)})
    words = f"{action} {name} ({label})" if label else f"{action} {name}"
    if action == "delete":
        return Operation(action, kind, index, None, tariff.delete, words)
    return Operation(action, kind, None, index, tariff.insert, words)


def _change(name: str, old: tuple[Label | None, Attributes], new: tuple[Label | None, Attributes]) -> str:
    before, after = (
        _described(
            label if label != other[0] else None, {k: v for k, v in own.items() if v != other[1].get(k)}
        )
        for (label, own), other in ((old, new), (new, old))
    )
    return f"change {name} from {before or 'nothing'} to {after or 'nothing'}"


def _described(label: Label | None, attributes: Mapping[str, object]) -> str:
    words = [] if label is None else [str(label)]
    return ", ".join(words + [f"{name}={_short(value)}" for name, value in attributes.items()])


def _short(value: object) -> str:
    if isinstance(value, tuple):
        return f"({', '.join([*map(_short, value[:_SHOWN]), *['...'] * (len(value) > _SHOWN)])})"
    return f"{value:g}" if isinstance(value, float) else str(value)


@kernel
def _differences(a: Parts, b: Parts, pairs: Ints) -> Floats:
    """For each pair of parts: whether their words differ, and the distance of their numbers."""
    found = np.empty((len(pairs), 2))
    for row in range(len(pairs)):
        x, y = pairs[row, 0], pairs[row, 1]
        found[row, 0], found[row, 1] = a.words[x] != b.words[y], difference(a, x, b, y, 0.0)
    return found
