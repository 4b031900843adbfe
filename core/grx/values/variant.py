"""Random attributed graphs: the variants that a class's grammar derives, as arrays."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate, pairwise
from typing import Any

import numpy as np

from grx.values.arrays import Bools, Floats, Ints
from grx.values.directions import LINK
from grx.values.graph import Graph
from grx.values.ie import OWN_LABEL
from grx.values.labels import NO_ATTRIBUTES, Attributes, Label
from grx.values.productions import PRESENCE, SPREAD
from grx.values.verdict import Findings


@dataclass(frozen=True, eq=False)
class Variant:
    """One way to draw a class: where its nodes lie, how far they stray, and how often each part is there.

    `points`, `labels`, `edges` and `edge_labels` are as in `Graph`. `spread` is each position's standard
    deviation, `presence` each node's chance, and `edge_presence` each edge's, given both ends. Edge e passes
    the rows of `course` from `cuts[e]` to before `cuts[e + 1]`. `weight` is the variant's share of its class.

    >>> grx.Variant.of(grx.Graph([(0, 0), (4, 0)])).presence
    array([1., 1.])
    """

    points: Floats
    spread: Floats
    presence: Floats
    labels: tuple[Label | None, ...]
    edges: Ints
    edge_presence: Floats
    edge_labels: tuple[Label | None, ...]
    course: Floats
    cuts: Ints
    weight: float = 1.0

    @classmethod
    def of(cls, graph: Graph) -> "Variant":
        """The drawing `graph` as a variant of which every part is certain."""
        graph = graph.undirected()
        points = np.array(graph.require_points("comparing drawings"))
        curves = [curve for curve in graph.curves if curve is not None]
        lengths = (0 if curve is None else len(curve) for curve in graph.curves)
        return cls(
            points,
            np.zeros(len(graph)),
            np.ones(len(graph)),
            graph.labels,
            np.array(graph.edges),
            np.ones(len(graph.edges)),
            graph.edge_labels,
            np.concatenate([points[:0], *curves]),
            np.array([0, *accumulate(lengths)], np.int64),
        )

    def graph(self, **graph_attributes: object) -> Graph:
        """The drawing, with `graph_attributes`, and the figures that differ from certainty as attributes."""
        return Graph(
            self.points,
            self.edges,
            labels=self.labels,
            attributes=map(_attributes, self.presence.tolist(), self.spread.tolist()),
            edge_labels=self.edge_labels,
            edge_attributes=map(_attributes, self.edge_presence.tolist()),
            curves=[self.course[start:stop] for start, stop in pairwise(self.cuts.tolist())],
            graph_attributes=graph_attributes,
        )

    def rounded(self, digits: int) -> "Variant":
        """With `digits` significant digits of the variant's size, so that it reads well in a file."""
        size = float(np.ptp(np.concatenate([self.points, self.course]), axis=0).max(initial=0)) if self else 0
        places = digits - 1 - math.floor(math.log10(size or 1))
        return replace(
            self,
            points=self.points.round(places) + 0.0,
            spread=self.spread.round(places),
            presence=self.presence.round(2),
            edge_presence=self.edge_presence.round(2),
            course=self.course.round(places) + 0.0,
        )

    def degrees(self) -> Ints:
        """The number of edges at each node."""
        return np.bincount(self.edges.ravel(), minlength=len(self))

    def __len__(self) -> int:
        return len(self.points)


@dataclass(frozen=True, eq=False)
class Family:
    """The `variants` of one class, and the `figures` that they share, by name.

    >>> family = grx.Family([grx.Variant.of(grx.Graph([(0, 0), (4, 0)]))])
    """

    variants: Sequence[Variant]
    figures: Attributes = field(default=NO_ATTRIBUTES)


@dataclass(frozen=True, eq=False)
class Comparison:
    """Whether each of an input's `nodes` and `edges`, and `variant_nodes` and `variant_edges`, has a partner.

    `fit` is from 0 to 1. `mapping` gives each input node's partner or -1, and is None where curves are
    compared. `remarks` are other evidence, in words. An aligner may give `findings` of its own, in place of
    those that grx words and draws; their `fits` is then set from the model's threshold.

    >>> dash = grx.Graph([(0, 0), (4, 0)])
    >>> grx.Comparison.of_mapping(0.5, np.array([0, -1]), dash, grx.Variant.of(dash)).variant_nodes
    array([ True, False])
    """

    fit: float
    mapping: Ints | None
    nodes: Bools
    edges: Bools
    variant_nodes: Bools
    variant_edges: Bools
    remarks: tuple[str, ...] = ()
    findings: Findings | None = None

    @classmethod
    def of_mapping(cls, fit: float, mapping: Ints, graph: Graph, variant: Variant) -> "Comparison":
        """From a `fit` and a `mapping` of `graph` into `variant`. An edge is found if both sides have it."""
        theirs = list(map(frozenset, variant.edges.tolist()))
        ours = list(map(frozenset, mapping[graph.edges].tolist()))
        common = set(theirs) & set(ours)
        edges, variant_edges = (np.array([e in common for e in side], np.bool_) for side in (ours, theirs))
        return cls(fit, mapping, mapping >= 0, edges, np.isin(range(len(variant)), mapping), variant_edges)


def drawing(graph: Graph) -> Graph:
    """What `graph` draws: no arrows, and of an IE graph no direction labels and no links between components.

    >>> drawing(grx.ie_graph(grx.Graph([(0, 0), (4, 0)], edges=[])))
    <Graph 2 nodes, 0 edges>
    """
    if graph.directions is None:
        return graph if graph.points is None else graph.undirected()
    rows = [row for row, label in enumerate(graph.edge_labels) if label != LINK]
    parts: dict[str, Any] = {
        name: tuple(getattr(graph, name)[row] for row in rows) for name in ("edge_attributes", "curves")
    }
    own = (attributes.get(OWN_LABEL) for attributes in parts["edge_attributes"])
    labels = tuple(None if label is None else str(label) for label in own)
    parts.update(edges=graph.edges[rows], edge_labels=labels, directions=None)
    return Graph.unchecked(**vars(graph) | parts)


def _attributes(presence: float, spread: float = 0.0) -> dict[str, float]:
    return ({SPREAD: spread} if spread else {}) | ({PRESENCE: presence} if presence < 1 else {})
