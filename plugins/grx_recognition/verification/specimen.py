"""A sample as points along its strokes, each with the shape of its surroundings and the pen's trace."""

import math
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np

from grx import Graph, GrxError, Variant
from grx.values import PROFILES, Attributes, Complexes, Floats, Ints, Singles, drawing
from grx_geometry import Polylines, orientation_histograms, polylines, resample

# Lengths are in units of the root mean square radius.
_POINTS, _MOST_POINTS = 200, 600
_CELL = 0.14  # of the 3 × 3 grid that describes a point's surroundings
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
        spreads = xy**2 @ self.weights + 0.01  # so that a straight line is not stretched without bound
        stretch = spreads ** (-_ASPECT / 2)
        stretch *= _PLACE / math.sqrt(spreads @ stretch**2)
        histograms = orientation_histograms(places, self.tangents * turn, self.weights, _CELL)
        return np.hstack([xy.T * stretch, histograms], dtype=np.float32)

    def __len__(self) -> int:
        return len(self.places)


def require_flat(graph: Graph) -> None:
    if len(graph) and (graph.points is None or graph.points.shape[1] != 2):
        raise GrxError("verifying needs coordinates in the plane, unless mode=exact")


def _sampled(graph: Graph) -> tuple[Complexes, Complexes, Floats, Floats, Ints]:
    """The place, tangent, length of ink, pen and part of evenly spaced points on the edges, and of dots."""
    drawn = Variant.of(graph)
    points = np.concatenate([drawn.points, drawn.course]).reshape(-1, 2) if len(graph) else np.zeros((1, 2))
    points = points / 2 - points.min(axis=0) / 2  # halved, so that nothing overflows
    points /= (unit := float(points.max()) or 1.0)
    nodes, course = points[: len(graph)], points[len(graph) :]
    lines = Polylines(*polylines(nodes, drawn.edges, course, drawn.cuts, np.arange(len(drawn.edges))))
    places, tangents, lengths, edges, shares = resample(lines, float(_POINTS), 0.0, 0.0)
    inked = lengths > 0
    places, tangents, lengths, edges, shares = (
        places[inked],
        tangents[inked],
        lengths[inked],
        edges[inked],
        shares[inked],
    )
    pen = np.array([_profile(graph, name, edges, shares) for name in PROFILES])
    dots, step = np.setdiff1d(np.arange(len(graph)), graph.edges[edges]), lengths.sum() / _POINTS or 1.0
    sizes = [_numbers(graph.attributes[dot], "width") for dot in dots.tolist()]
    return (
        np.concatenate([places, nodes[dots] @ [1, 1j]]),
        np.pad(tangents, (0, len(dots))),
        np.concatenate(
            [lengths, [min(size[0] / unit / 2, step) if size and size[0] else step for size in sizes]]
        ),
        np.pad(pen, [(0, 0), (0, len(dots))], constant_values=np.nan),
        np.concatenate([edges, len(graph.edges) + dots]),
    )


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
