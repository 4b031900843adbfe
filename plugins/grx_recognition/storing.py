"""A class's variants as a grammar and back, and all classes as the arrays of a cache."""

import json
import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate, islice, pairwise
from typing import TYPE_CHECKING, Any

import numpy as np

import grx
from grx import Family, Graph, GrxError, Variant, limits
from grx.values import PRESENCE, SPREAD, Arrays, Attributes, Floats, as_attributes, as_label, drawing
from grx_recognition import engines

if TYPE_CHECKING:
    from grx import Grammar

VARIANTS = 10_000  # the limit for one class

_FAR = 1e100  # a spread whose square is still a number
_SHARES = 100_000  # into which the probability of a class is cut
_COLUMNS = "points", "spread", "presence", "edges", "edge_presence", "course", "cuts"


def as_grammar(family: Family, engine: str | None) -> "Grammar":
    """The sETPL(k) grammar that derives each variant, with its weight as the probability."""
    counted = [variant.graph(count=round(_SHARES * variant.weight)) for variant in family.variants]
    grammar = grx.infer(counted, **engines.required(engine, verbatim=True))
    return grammar.replace(attributes=family.figures) if family.figures else grammar


def derived(grammar: "Grammar", engine: str | None) -> list[tuple[Graph, float]]:
    """The random graphs of a class's language, with their probabilities."""
    found = grx.expand(grammar, limits.NODES, VARIANTS + 1, **engines.required(engine, outcomes=False))
    if not 0 < len(found) <= VARIANTS:
        raise GrxError(f"a class must derive from 1 to {VARIANTS:,} graphs, unless mode = exact")
    return [(graph, math.exp(weight)) for graph, weight in found]


def as_family(grammar: "Grammar", engine: str | None) -> Family:
    return canonical(Family([_variant(*pair) for pair in derived(grammar, engine)], grammar.attributes))


def _variant(graph: Graph, weight: float) -> Variant:
    """What a graph of a grammar's language stands for."""
    graph = drawing(graph)
    return replace(
        Variant.of(graph),
        spread=_figures(graph.attributes, SPREAD, 0.0, _FAR),
        presence=_figures(graph.attributes, PRESENCE, 1.0, 1.0),
        edge_presence=_figures(graph.edge_attributes, PRESENCE, 1.0, 1.0),
        weight=weight,
    )


def _figures(column: Sequence[Attributes], name: str, default: float, most: float) -> Floats:
    figures = [attributes.get(name, default) for attributes in column]
    for figure in figures:
        if not (isinstance(figure, int | float) and 0 <= figure <= most):
            raise GrxError(f"{name} = {figure}: expected a number from 0 to {most:g}")
    return np.array(figures, np.float64)


def canonical(family: Family) -> Family:
    """The one form of a family, so that it scores alike learnt and loaded: in order, and weights rounded."""
    limits.require_within(len(family.variants), VARIANTS, "variants")
    variants = sorted(map(_ordered, family.variants), key=lambda variant: variant.points.tobytes())
    bounds = [round(_SHARES * total) for total in accumulate((v.weight for v in variants), initial=0.0)]
    weights = (max(high - low, 1) / _SHARES for low, high in pairwise(bounds))
    return Family(
        [replace(v, weight=w) for v, w in zip(variants, weights, strict=True)], as_attributes(family.figures)
    )


def _ordered(variant: Variant) -> Variant:
    """With nodes and edges in an order that does not depend on how they were listed."""
    keys: list[Any] = [list(map(str, variant.labels)), variant.degrees(), variant.spread, variant.presence]
    nodes = np.lexsort([*keys, *variant.points.T])
    edges = np.argsort(nodes)[variant.edges]
    steps = np.where(edges[:, 0] > edges[:, 1], -1, 1).tolist()
    edges.sort(axis=1)
    rows, cuts = np.lexsort(edges.T).tolist(), variant.cuts.tolist()
    passed = [point for row in rows for point in range(cuts[row], cuts[row + 1])[:: steps[row]]]
    return Variant(
        variant.points[nodes],
        variant.spread[nodes],
        variant.presence[nodes],
        tuple(variant.labels[node] for node in nodes.tolist()),
        edges[rows],
        variant.edge_presence[rows],
        tuple(variant.edge_labels[row] for row in rows),
        variant.course[passed],
        np.array([0, *accumulate(cuts[row + 1] - cuts[row] for row in rows)], np.int64),
        variant.weight,
    )


def packed(families: Sequence[Family]) -> Arrays:
    variants = [variant for family in families for variant in family.variants]
    arrays = {name: np.concatenate([getattr(v, name).ravel() for v in variants]) for name in _COLUMNS}
    classes = [[family.figures, len(family.variants)] for family in families]
    rest = [
        [v.labels, v.edge_labels, v.weight, [getattr(v, name).shape for name in _COLUMNS]] for v in variants
    ]
    return {**arrays, "rest": np.frombuffer(json.dumps([classes, rest]).encode(), np.uint8)}


def unpacked(arrays: Arrays) -> list[Family]:
    classes, rest = json.loads(arrays["rest"].tobytes())
    done = dict.fromkeys(_COLUMNS, 0)

    def variant(labels: list[Any], edge_labels: list[Any], weight: float, shapes: list[list[int]]) -> Variant:
        parts = {}
        for name, shape in zip(_COLUMNS, shapes, strict=True):
            start, done[name] = done[name], done[name] + math.prod(shape)
            parts[name] = arrays[name][start : done[name]].reshape(shape)
        own = tuple(as_label(label) if isinstance(label, dict) else label for label in labels)
        return Variant(**parts, labels=own, edge_labels=tuple(edge_labels), weight=weight)

    variants = (variant(*row) for row in rest)
    return [Family(list(islice(variants, count)), as_attributes(figures)) for figures, count in classes]
