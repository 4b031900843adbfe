"""A sample as points along its strokes, each with the shape of its surroundings and the pen's trace."""

import math
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from grx import Graph, GrxError
from grx.values.arrays import Floats, Ints
from grx.values.ie import PROFILES
from grx.values.labels import Attributes
from grx.values.variant import Variant, drawing

Complexes: TypeAlias = NDArray[np.complex128]
Singles: TypeAlias = NDArray[np.float32]

# Lengths are in units of the root mean square radius.
_POINTS, _MOST_POINTS = 200, 600
_CELL = 0.14  # of the 3 × 3 grid that describes a point's surroundings
_ORIENTATIONS = 6
_ASPECT = 0.4  # the share of the aspect ratio that is taken out of positions
_PLACE = 0.55  # the weight of position, beside that of surroundings
_SPECK = 0.007  # of the ink
_TILT = math.radians(8)  # a sample is also tried this far askew, either way


@dataclass(frozen=True, eq=False)
class Specimen:
    """The points of a graph, centred and scaled, in an order that does not depend on the graph's."""

    graph: Graph
    places: Complexes
    tangents: Complexes  # of length 1, or 0 at a dot
    weights: Floats  # each point's share of the ink
    pen: Floats  # a row for each of PROFILES, with mean 0 and variance 1; all 0 if it does not vary
    parts: Ints  # the edge that a point lies on, or for a dot the number of edges plus its node

    @classmethod
    def of(cls, graph: Graph) -> "Specimen":
        graph = drawing(graph)
        require_flat(graph)
        places, tangents, lengths, pen, parts = _sampled(graph)
        kept, weights = _thinned(places, lengths)
        places = places[kept] - weights @ places[kept]
        places /= math.sqrt(weights @ np.abs(places) ** 2) or 1
        return cls(graph, places, tangents[kept], weights, _standard(pen[:, kept], weights), parts[kept])

    @cached_property
    def upright(self) -> Singles:
        return self._described(0)

    @cached_property
    def tilted(self) -> Singles:
        return np.stack([self.upright, self._described(-_TILT), self._described(_TILT)])

    @cached_property
    def key(self) -> tuple[float, ...]:
        """Equal for copies of one sample, wherever and however large they are."""
        return tuple(self.places.round(5).view(np.float64).tolist())

    @cached_property
    def shares(self) -> Floats:
        """The share of the ink on each edge and then at each node."""
        return np.asarray(
            np.bincount(self.parts, self.weights, len(self.graph.edges) + len(self.graph)), float
        )

    def by_part(self, values: Floats) -> Floats:
        """The mean of the points' `values` on each part; NaN on those that are too small to judge."""
        telling = self.shares >= min(_SPECK, self.shares.max(initial=0) / 2)
        sums = np.bincount(self.parts, self.weights * values, len(self.shares))
        return np.divide(sums, np.where(telling, self.shares, np.nan), dtype=np.float64)

    def _described(self, tilt: float) -> Singles:
        """A row a point: x and y, then the square roots of a histogram of the strokes around it."""
        turn = np.exp(1j * tilt)
        places = self.places * turn
        xy = np.array([places.real, places.imag], np.float32)
        offsets = (xy[:, None, :] - xy[:, :, None]) / np.float32(_CELL)
        columns, rows = (
            [np.exp(-np.minimum(2 * (offset - cell) ** 2, 20)) for cell in (-1, 0, 1)] for offset in offsets
        )
        bins = np.exp(2j * np.pi * np.arange(_ORIENTATIONS) / _ORIENTATIONS)
        votes = np.exp(2.5 * np.outer((self.tangents * turn) ** 2, bins).real)
        votes = (votes * (self.weights / votes.sum(axis=1))[:, None]).astype(np.float32)
        counts = np.hstack([(column * row) @ votes for column in columns for row in rows])
        spreads = xy**2 @ self.weights + 0.01  # so that a straight line is not stretched without bound
        stretch = spreads ** (-_ASPECT / 2)
        stretch *= _PLACE / math.sqrt(spreads @ stretch**2)
        return np.hstack([xy.T * stretch, np.sqrt(counts / counts.sum(axis=1)[:, None])], dtype=np.float32)

    def __len__(self) -> int:
        return len(self.places)


def require_flat(graph: Graph) -> None:
    if len(graph) and (graph.points is None or graph.points.shape[1] != 2):
        raise GrxError("verifying needs coordinates in the plane, unless mode=exact")


def _sampled(graph: Graph) -> tuple[Complexes, Complexes, Floats, Floats, Ints]:
    """The place, tangent, length of ink, pen and part of evenly spaced points on the edges, and of dots."""
    path, ends, nodes, unit = _path(graph)
    along = np.concatenate([[0], np.cumsum(np.abs(np.diff(path)))])
    starts, lengths = along[ends[0]], along[ends[1]] - along[ends[0]]
    step = lengths.sum() / _POINTS or 1.0
    counts = np.where(lengths > 0, np.maximum(np.rint(lengths / step + 1e-6), 1), 0).astype(np.int64)
    edges = np.repeat(np.arange(len(counts)), counts)
    shares = (np.arange(len(edges)) - (np.cumsum(counts) - counts)[edges] + 0.5) / counts[edges]
    pieces, middles = lengths[edges] / counts[edges], starts[edges] + shares * lengths[edges]
    behind, places, ahead = (np.interp(middles + side * pieces, along, path) for side in (-0.5, 0, 0.5))
    chords = ahead - behind
    pen = np.array([_profile(graph, name, edges, shares) for name in PROFILES])
    dots = np.setdiff1d(np.arange(len(graph)), graph.edges[lengths > 0])
    sizes = [_numbers(graph.attributes[dot], "width") for dot in dots.tolist()]
    return (
        np.concatenate([places, nodes[dots]]),
        np.pad(chords / (np.abs(chords) + 1e-12), (0, len(dots))),
        np.concatenate([pieces, [min(size[0] / unit, step) if size and size[0] else step for size in sizes]]),
        np.pad(pen, [(0, 0), (0, len(dots))], constant_values=np.nan),
        np.concatenate([edges, len(graph.edges) + dots]),
    )


def _path(graph: Graph) -> tuple[Complexes, Ints, Complexes, float]:
    """All edges end to end, where each starts and stops on that path, the nodes, and the unit of them all."""
    drawn = Variant.of(graph)
    points = np.concatenate([drawn.points, drawn.course]).reshape(-1, 2) if len(graph) else np.zeros((1, 2))
    points = points / 2 - points.min(axis=0) / 2  # halved, so that nothing overflows
    unit = float(points.max()) or 1.0
    places = (points / unit) @ [1, 1j]
    nodes, course = places[: len(graph)], places[len(graph) :]
    path = np.insert(course, np.repeat(drawn.cuts, 2)[1:-1], nodes[graph.edges].ravel())
    bounds = drawn.cuts + 2 * np.arange(len(drawn.cuts))
    return np.append(path, 0), np.array([bounds[:-1], bounds[1:] - 1]), nodes, 2 * unit


def _profile(graph: Graph, name: str, edges: Ints, shares: Floats) -> Floats:
    """An attribute that lists values for equal pieces of each edge, at `shares` of the way along `edges`."""
    lists = [_numbers(attributes, name) or (math.nan,) for attributes in graph.edge_attributes]
    values, sizes = np.array([*chain(*lists), 0.0]), np.array(list(map(len, lists)), np.int64)
    within = np.clip(shares * sizes[edges] - 0.5, 0, sizes[edges] - 1)
    profile: Floats = np.interp((np.cumsum(sizes) - sizes)[edges] + within, np.arange(len(values)), values)
    return profile


def _numbers(attributes: Attributes, name: str) -> tuple[float, ...]:
    """Text and negative numbers are some other attribute of the same name."""
    value = attributes.get(name, "")
    values = () if isinstance(value, str) else value if isinstance(value, tuple) else (value,)
    return values if values and min(values) >= 0 else ()


def _thinned(places: Complexes, lengths: Floats) -> tuple[Ints, Floats]:
    """The points to keep, from left to right, and their weights."""
    order = np.argsort(places.round(9), kind="stable")
    weights = lengths[order] / lengths.sum()
    if len(order) <= _MOST_POINTS:
        return order, weights
    picks = np.searchsorted(np.cumsum(weights), (np.arange(_MOST_POINTS) + 0.5) / _MOST_POINTS)
    return order[picks], np.full(_MOST_POINTS, 1 / _MOST_POINTS)


def _standard(pen: Floats, weights: Floats) -> Floats:
    """Only the pattern is kept: how thick or dark the ink is overall depends on the pen and the scanner."""
    known = ~np.isnan(pen)
    pen = np.nan_to_num(pen)
    pen /= pen.max(axis=1, initial=1e-300)[:, None]
    pen = known * (pen - (pen @ weights / np.maximum(known @ weights, 1e-300))[:, None])
    spreads = np.sqrt(pen**2 @ weights)[:, None]
    standard: Floats = pen / np.where(spreads > 0.01, spreads, np.inf)
    return standard
