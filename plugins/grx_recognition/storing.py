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
from grx.values import Arrays, as_attributes, as_label
from grx_recognition import engines

if TYPE_CHECKING:
    from grx import Grammar

VARIANTS = 10_000  # the limit for one class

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
    return canonical(
        Family([Variant.derived(*pair) for pair in derived(grammar, engine)], grammar.attributes)
    )


def canonical(family: Family) -> Family:
    """The one form of a family, so that it scores alike learnt and loaded: in order, and weights rounded."""
    limits.require_within(len(family.variants), VARIANTS, "variants")
    variants = sorted(map(Variant.ordered, family.variants), key=lambda variant: variant.points.tobytes())
    bounds = [round(_SHARES * total) for total in accumulate((v.weight for v in variants), initial=0.0)]
    weights = (max(high - low, 1) / _SHARES for low, high in pairwise(bounds))
    return Family(
        [replace(v, weight=w) for v, w in zip(variants, weights, strict=True)], as_attributes(family.figures)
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
