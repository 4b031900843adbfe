"""Drawings and variants as the parse wants them."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from grx import Distribution, Graph, GrxError, Variant, limits
from grx.values import BLANK, Attributes, Floats, Ints, Label, standardised
from grx_recognition.nodewise.beam import Bank, Drawings

NODES = 300  # the limit of a drawing or a variant

_FAR = 1e100  # a coordinate whose square is still a number
_KINDS = 64  # the commonest labels are told apart, and the rest are alike
_ODD_KIND = 0.05  # the chance that a node is of a kind that its examples never were
_SURE = 0.995  # no part is quite certain, or quite impossible
_LEAST_SPREAD = 0.003  # as a share of the variant's size
_NUMBER = re.compile(r"[-+.\d\se]*")


@dataclass(frozen=True)
class Noise:
    """What a class's drawings have beside the parts of its variants."""

    strays: float = 0.3  # the mean number of other nodes
    stray_edges: float = 0.05  # the chance of an edge between two nodes that the variant does not join

    @classmethod
    def of(cls, figures: Attributes) -> "Noise":
        given = {name: figures.get(name, default) for name, default in vars(cls()).items()}
        for (name, figure), most in zip(given.items(), (NODES, 1), strict=True):
            if not (isinstance(figure, int | float) and 0 <= figure <= most):
                raise GrxError(f"{name} = {figure}: expected a number from 0 to {most}")
        return cls(**given)  # type: ignore[arg-type]  # just checked


class Kinds:
    """Numbers the labels of nodes, or of edges. The last number is for all others."""

    def __init__(self, labels: Iterable[Label | None]) -> None:
        counts = Counter(name for label in labels for name in _outcomes(label))
        self.names = sorted(counts, key=lambda name: (-counts[name], name))[:_KINDS]
        self._numbers = {name: number for number, name in enumerate(self.names)}

    def numbers(self, labels: Iterable[Label | None]) -> Ints:
        """The number of each label's likeliest outcome."""
        names = (max(label, key=label.__getitem__) if isinstance(label, dict) else label for label in labels)
        return np.array([self._numbers.get(str(name or BLANK), len(self.names)) for name in names], np.int64)

    def chances(self, labels: Sequence[Label | None]) -> Floats:
        table = np.full((len(labels), len(self.names) + 1), _ODD_KIND / (len(self.names) + 1))
        for row, label in enumerate(labels):
            for name, chance in _outcomes(label).items():
                table[row, self._numbers.get(name, -1)] += (1 - _ODD_KIND) * chance
        return table

    def label(self, counts: Sequence[int]) -> Label | None:
        """The label whose outcomes were seen so often, in hundredths."""
        total = sum(counts[: len(self.names)]) or 1
        shares = {name: 100 * count // total for name, count in zip(self.names, counts, strict=False)}
        if len(shares := {name: share for name, share in shares.items() if share}) < 2:
            return next((name for name in shares if name != BLANK), None)
        shares[max(shares, key=shares.__getitem__)] += 100 - sum(shares.values())
        return Distribution({name: share / 100 for name, share in shares.items()})


@dataclass(frozen=True)
class Codes:
    """The kinds of a set of drawings or variants."""

    nodes: Kinds
    edges: Kinds
    dimensions: int

    @classmethod
    def of(cls, variants: Sequence[Variant]) -> "Codes":
        spaces = {variant.points.shape[1] for variant in variants if len(variant)}
        if len(spaces) > 1:
            raise GrxError("some graphs are in 2D and some in 3D")
        nodes = Kinds(label for variant in variants for label in variant.labels)
        edges = Kinds(label for variant in variants for label in variant.edge_labels)
        return cls(nodes, edges, max(spaces, default=2))

    def drawings(self, drawn: Sequence[Variant]) -> tuple[Drawings, Ints]:
        """The drawings with their best-joined nodes first, and each node's number in its own drawing."""
        sizes = list(map(len, drawn))
        starts = np.cumsum([0, *sizes])
        points, links = np.zeros((starts[-1], 3)), np.full((starts[-1], max(sizes)), -1)
        kinds, orders = np.empty(starts[-1], np.int64), np.empty(starts[-1], np.int64)
        for one, first, last in zip(drawn, starts.tolist(), starts[1:].tolist(), strict=False):
            if len(one) and one.points.shape[1] != self.dimensions:
                raise GrxError(f"the graph is in {one.points.shape[1]}D, but the model in {self.dimensions}D")
            own = self.nodes.numbers(one.labels)
            order = np.lexsort([own, *one.points.T, -one.degrees()])
            u, v = order.argsort()[one.edges].T
            links[first + u, v] = links[first + v, u] = self.edges.numbers(one.edge_labels)
            points[first:last, : one.points.shape[1]] = one.points[order]
            kinds[first:last], orders[first:last] = own[order], order
        return Drawings(points, kinds, links, starts), orders

    def bank(self, variants: Sequence[Variant], noises: Sequence[Noise]) -> Bank:
        tables, heads = zip(*map(self._table, variants, noises), strict=True)
        starts = np.cumsum([0, *map(len, tables)])
        return Bank(np.concatenate(tables), starts, np.array(list(map(len, variants))), np.array(heads))

    def _table(self, variant: Variant, noise: Noise) -> tuple[Floats, Floats]:
        limits.require_within(m := len(variant), NODES, "nodes of a variant")
        points = np.zeros((m, 3))
        points[:, : variant.points.shape[1]] = variant.points
        _, centre, size = standardised(points[variant.presence >= variant.presence.max(initial=0) / 2])
        size = max(size, 2 * variant.spread.max(initial=0)) or 1.0
        spread = np.maximum(variant.spread, _LEAST_SPREAD * size)
        stray_edges, presence = _unsure(noise.stray_edges), _unsure(variant.presence)
        joined, kinds = np.full((m, m), stray_edges), np.full((m, m), -1)
        u, v = variant.edges.T
        joined[u, v] = joined[v, u] = np.maximum(_unsure(variant.edge_presence), stray_edges)
        kinds[u, v] = kinds[v, u] = self.edges.numbers(variant.edge_labels)
        present = self.dimensions * np.log(spread) + np.log(1 / presence - 1)
        nodes = points, spread, present, -np.log1p(-presence), -np.log(self.nodes.chances(variant.labels))
        table = np.column_stack([*nodes, -np.log1p(-joined), np.log(1 / joined - 1), kinds])
        of_strays = min(max(stray_edges, 1.5 / (m + 1)), 0.5)  # a stray node has an edge or two
        return table.ravel(), np.array([*centre, size, max(noise.strays, 1 - _SURE), of_strays])


def certain(graph: Graph) -> Variant:
    """A drawing in which parts without a label are labelled by their attributes that are words."""
    limits.require_within(len(graph), NODES, "nodes, for matcher=nodewise,")
    variant = Variant.of(graph)
    if np.abs(variant.points).max(initial=0) > _FAR:
        raise GrxError(f"coordinates beyond {_FAR:g} are past the limit")
    return replace(
        variant,
        labels=_labels(graph.labels, graph.attributes),
        edge_labels=_labels(graph.edge_labels, graph.edge_attributes),
    )


def _labels(labels: Sequence[Label | None], attributes: Sequence[Attributes]) -> tuple[Label | None, ...]:
    return tuple(
        label or (_words(own) if own else None) for label, own in zip(labels, attributes, strict=True)
    )


@lru_cache(4096)
def _words(attributes: Attributes) -> str | None:
    texts = (value for _, value in sorted(attributes.items()) if isinstance(value, str))
    return " ".join(text for text in texts if not _NUMBER.fullmatch(text)) or None


def _outcomes(label: Label | None) -> Mapping[str, float]:
    return label if isinstance(label, dict) else {str(label or BLANK): 1.0}


def _unsure(chance: Floats | float) -> Floats:
    return np.minimum(np.maximum(chance, 1 - _SURE), _SURE)
