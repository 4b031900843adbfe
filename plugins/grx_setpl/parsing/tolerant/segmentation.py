"""Cutting a drawing's ink wherever a node might be, and bridging its gaps.

The places are the drawing's nodes, the bends that the Douglas-Peucker method finds, and the points where a
loose end would meet other ink if it went on. Lengths are in units of the drawing's typical edge.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy.spatial import KDTree

from grx import Graph
from grx.values import LINK, Bools, Complexes, Floats, Ints

# Tuned with the prices in `costs`.
_TURN = 0.6  # in radians, the least between two strokes
_WEIGHT = 0.75  # the power of its length by which an edge counts towards the typical one
_ARM = 2.0  # in resolutions, the length of a spur that makes a full junction
_FINEST = 0.02  # the least pen width that is assumed
_REACH = 0.8  # the longest gap
_BRIDGES = 3  # from one loose end
_SAMPLES = 100  # the most along one edge
_NEIGHBOURS = 48  # samples that are looked at, around a loose end


@dataclass(frozen=True)
class Segmentation:
    origin: complex
    unit: float
    pen: float
    points: Complexes
    segments: Ints  # (segments, 2)
    rows: Ints
    middles: Complexes  # (segments,) the point halfway along each
    lengths: Floats
    strokes: Ints  # (segments,) equal for those that follow one another with no node or sharp turn between
    arms: Floats  # (segments,) from 0 for part of a short spur, to 1
    bridges: Ints  # (bridges, 2)
    bridge_arms: Floats  # (bridges,) that of the loose stroke, or less if the gap is wide

    @property
    def resolution(self) -> float:
        return _resolution(self.pen)


def _resolution(pen: float) -> float:
    """A shorter stroke may be an accident. It is the geometric mean of the pen and the typical edge."""
    return float(np.sqrt(pen))


def segmented(graph: Graph) -> Segmentation:
    nodes = _complex(graph.require_points("parsing a drawing"))
    rows = np.array([row for row, label in enumerate(graph.edge_labels) if label != LINK], np.int64)
    ends, lines = graph.edges[rows], [_complex(graph.polyline(row)) for row in rows]
    arcs = [np.concatenate([[0], np.abs(line[1:] - line[:-1]).cumsum()]) for line in lines]
    lengths = np.array([arc[-1] for arc in arcs])
    origin, unit = complex(nodes[0]), _typical(lengths) or float(np.abs(nodes - nodes[0]).max()) or 1.0
    widths = [w for row in rows if isinstance(w := graph.edge_attributes[row].get("width"), float)]
    pen = float(
        np.clip(np.median(widths) / unit if widths and "ink" in graph.graph_attributes else 0, _FINEST, 1)
    )
    nodes, lengths, step = (nodes - origin) / unit, lengths / unit, _resolution(pen) / 4

    counts = np.clip(np.ceil(lengths / step), 2, _SAMPLES).astype(np.int64) + 1
    starts = np.concatenate([[0], counts.cumsum()])
    parts = [
        np.interp(np.arange(n) * (arc[-1] / (n - 1)), arc, line)
        for line, arc, n in zip(lines, arcs, counts, strict=True)
    ]
    samples = (np.concatenate([np.zeros(0, complex), *parts]) - origin) / unit
    cuts, places = np.zeros(len(samples), bool), np.zeros(len(samples), np.int64)
    tips = np.stack([starts[:-1], starts[1:] - 1], axis=1)
    cuts[tips], places[tips] = True, ends
    for first, last in tips.tolist():
        _cut_bends(samples, first, last, step, cuts)
    degrees = np.bincount(ends.ravel(), minlength=len(nodes))
    owners = np.repeat(np.arange(len(rows)), counts)
    meetings = _meetings(samples, owners, tips[degrees[ends] == 1], cuts)

    added = cuts.copy()
    added[tips] = False
    places[added] = len(nodes) + np.arange(added.sum())
    spans = np.array([(a, b) for a, b in pairwise(np.flatnonzero(cuts)) if owners[a] == owners[b]], np.int64)
    spans = spans.reshape(-1, 2)
    edge = owners[spans[:, 0]]
    ways = samples[spans[:, 1]] - samples[spans[:, 0]]
    breaks = np.ones(len(spans), bool)
    breaks[1:] = (edge[1:] != edge[:-1]) | (np.abs(np.angle(ways[1:] * ways[:-1].conj())) > _TURN)
    arms = np.where(
        (degrees[ends] == 1).any(axis=1), np.minimum(lengths / (_ARM * _resolution(pen)), 1) ** 2, 1
    )
    bridges, chosen = np.unique(np.sort(places[meetings], axis=1), axis=0, return_index=True)
    loose, met = meetings[chosen].T
    return Segmentation(
        origin,
        unit,
        pen,
        np.concatenate([nodes, samples[added]]),
        places[spans],
        rows[edge],
        samples[spans.sum(axis=1) // 2],
        (spans[:, 1] - spans[:, 0]) * (lengths / (counts - 1))[edge],
        breaks.cumsum() - 1,
        arms[edge],
        bridges,
        arms[owners[loose]] * np.maximum(1 - np.abs(samples[loose] - samples[met]) / _REACH, 0) ** 2,
    )


def _complex(points: Floats) -> Complexes:
    return points[:, 0] + 1j * points[:, 1]


def _typical(lengths: Floats) -> float:
    """The median length by weight, so that specks and spurs have little say."""
    ordered = np.sort(lengths)
    weights = (ordered**_WEIGHT).cumsum()
    return float(ordered[np.searchsorted(weights, weights[-1] / 2)]) if len(ordered) else 0.0


def _cut_bends(samples: Complexes, first: int, last: int, tolerance: float, cuts: Bools) -> None:
    if last - first < 4:
        return
    offsets = samples[first : last + 1] - samples[first]
    chord = offsets[-1]
    along = np.clip((offsets / chord).real, 0, 1) if chord else 0
    distances = np.abs(offsets - along * chord)
    if distances[deepest := int(distances.argmax())] > tolerance:
        cuts[first + deepest] = True
        _cut_bends(samples, first, first + deepest, tolerance, cuts)
        _cut_bends(samples, first + deepest, last, tolerance, cuts)


def _meetings(samples: Complexes, owners: Ints, loose: Ints, cuts: Bools) -> Ints:
    """Pairs of a `loose` end and a sample of another edge that it may be meant to meet, which is then cut."""
    pairs = []
    if len(loose):
        plane = np.stack([samples.real, samples.imag], axis=1)
        _, near = KDTree(plane).query(plane[loose], _NEIGHBOURS, distance_upper_bound=_REACH)
        near = np.where(near < len(samples), near, loose[:, None])
        inwards = np.where(owners[np.maximum(loose - 2, 0)] == owners[loose], -2, 2)
        inwards[loose == 0] = 2
        offsets = samples[near] - samples[loose, None]
        ahead = offsets * np.exp(-1j * np.angle(samples[loose] - samples[loose + inwards]))[:, None]
        distances = np.abs(ahead) + np.abs(ahead.imag) + np.maximum(-ahead.real, 0)  # straight on is nearest
        distances[owners[near] == owners[loose, None]] = np.inf
        for end, candidates, far in zip(loose.tolist(), near, distances, strict=True):
            order = np.argsort(far)[: np.count_nonzero(far < _REACH)]
            nearest: dict[int, int] = {}
            for sample, owner in zip(
                candidates[order].tolist(), owners[candidates[order]].tolist(), strict=True
            ):
                nearest.setdefault(owner, sample)
            for sample in list(nearest.values())[:_BRIDGES]:
                window = (sample + shift for shift in (0, -1, 1, -2, 2))
                own = (s for s in window if 0 <= s < len(cuts) and owners[s] == owners[sample])
                cuts[met := next((s for s in own if cuts[s]), sample)] = True
                pairs.append((end, met))
    return np.array(pairs, np.int64).reshape(-1, 2)
