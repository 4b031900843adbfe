"""The paper's reduction (Fig. 7): a random IE graph is taken apart from its last node to its first.

Node i takes with it NCTL(i), the successors of which it is the first parent, by then nonterminals.
PC(i), its edges from lower nodes, and RE(i), its other successors, stay on the root: `keep in, out`.
PCC(i, j), an edge into child j from outside, needs an edge to derive from, as an embedding joins only former
neighbours. So a carrier edge from i to that outside node replaces it, and a rule turns the carrier back.
The carrier is in turn an edge of the graph that remains, and so moves up until it joins two siblings.
"""

from collections.abc import Callable
from typing import NamedTuple

from grx import Graph
from grx.values import NO_ATTRIBUTES, Attributes, Label, node_labels, parents
from grx_setpl.rewriting import Polyline


class Element(NamedTuple):
    """What a node or an edge carries."""

    label: Label
    attributes: Attributes = NO_ATTRIBUTES
    polyline: Polyline = ()  # an edge's curve, or the positions of a root and its children


class Fragment(NamedTuple):
    """A production before its nonterminals have names. In it, the root is 0 and the children count from 1."""

    root: Element
    children: tuple[int, ...]  # the numbers of their own fragments
    edges: tuple[tuple[int, int, Element], ...]  # those of NCTL(i)
    images: tuple[tuple[str, int, Element], ...]  # a carrier, the node that takes an edge from it, that edge
    entering: tuple[Attributes, ...]  # of the edges in PC(i), except the one from the first parent


def reduce(graph: Graph, carrier: Callable[[int], str], first: int, *, geometry: bool) -> list[Fragment]:
    """The fragment of each node, numbered from `first`. `carrier(n)` names a node's n-th carrier."""
    size, labels = len(graph), node_labels(graph)
    points = list(map(tuple, graph.points.tolist())) if geometry and graph.points is not None else []
    children: list[list[int]] = [[] for _ in range(size)]
    for node, parent in enumerate(parents(size, graph.edges).tolist()[1:], 1):
        children[parent].append(node)
    lower: list[dict[int, Element]] = [{} for _ in range(size)]  # the edges into each node, by their source
    parts = zip(graph.edges.tolist(), graph.edge_labels, graph.edge_attributes, graph.curves, strict=True)
    for (u, v), label, attributes, curve in sorted(parts, key=lambda part: part[0]):
        polyline = tuple(map(tuple, curve.tolist())) if points and curve is not None else ()
        lower[v][u] = Element(label or "", attributes, polyline)
    entering = [_entering(node, edges) for node, edges in enumerate(lower)]
    fragments = []
    for node in reversed(range(size)):
        nctl = {member: place for place, member in enumerate([node, *children[node]])}
        edges, images = _cut(node, nctl, lower, carrier)
        root = Element(labels[node], graph.attributes[node], tuple(points[v] for v in nctl) if points else ())
        fragments.append(
            Fragment(root, tuple(first + v for v in children[node]), edges, images, entering[node])
        )
    return fragments[::-1]


def _entering(node: int, edges: dict[int, Element]) -> tuple[Attributes, ...]:
    attributes = tuple(edge.attributes for source, edge in edges.items() if source < node)[1:]
    return attributes if any(attributes) else ()


def _cut(
    node: int, nctl: dict[int, int], lower: list[dict[int, Element]], carrier: Callable[[int], str]
) -> tuple[tuple[tuple[int, int, Element], ...], tuple[tuple[str, int, Element], ...]]:
    """The edges within NCTL(node) and the images for its PCC, whose carriers are put into `lower`."""
    edges = [(0, 0, lower[node].pop(node))] if node in lower[node] else []
    pcc: dict[int, list[tuple[int, Element]]] = {}
    for child, place in list(nctl.items())[1:]:
        for source, edge in lower[child].items():
            if source in nctl:
                edges.append((nctl[source], place, edge))
            else:
                pcc.setdefault(source, []).append((place, edge))
    images = []
    for rank, outsider in enumerate(sorted(pcc), 1):
        own = [(0, lower[outsider][node])] if node in lower[outsider] else []  # an edge of RE(i) serves twice
        lower[outsider][node] = Element(carrier(rank))
        images += [(carrier(rank), place, edge) for place, edge in own + pcc[outsider]]
    return tuple(sorted(edges, key=lambda edge: edge[:2])), tuple(images)
