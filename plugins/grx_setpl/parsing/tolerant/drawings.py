"""The lattice of a drawing: what each straight path through its ink would cost as an edge."""

from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from grx import Graph
from grx.values import Complexes, Floats, Ints
from grx_setpl.parsing.tolerant import costs
from grx_setpl.parsing.tolerant.lattice import Lattice, Routes, mismatch, surplus
from grx_setpl.parsing.tolerant.routes import straight_paths
from grx_setpl.parsing.tolerant.segmentation import Segmentation, segmented

_TINY = 1e-9  # in place of a length of 0
_ROUTES = 32  # the most from one place
_JUMPS = 8  # the nearest places, to which an edge may lead with no ink at all


class _Links(NamedTuple):
    """The segments and the bridges, in both directions and sorted by the place that they leave."""

    ends: Ints  # (links, 2)
    segments: Ints  # or -1 for a bridge
    lengths: Floats
    middles: Complexes
    arms: Floats


def drawing_lattice(graph: Graph, concentration: float) -> Lattice:
    """`concentration` is the von Mises κ of an edge's direction."""
    ink = segmented(graph)
    size, links = len(ink.points), _links(ink)
    strokes = _sums(ink.strokes, ink.lengths, 0)[ink.strokes]
    values = _value(strokes, ink.resolution) * ink.lengths / np.maximum(strokes, _TINY)
    junctions = np.minimum(surplus(size, links.ends[:, 0], links.arms)[:, 2], 1)
    paths = _Paths(ink, links, values, junctions)
    kept = _cheapest(paths.sources, paths.targets, paths.costs - paths.gains / 2)
    degrees = np.bincount(ink.segments.ravel(), minlength=size)
    dots, added = (degrees == 0) * ink.pen, (np.arange(size) >= len(graph)).astype(np.float64)
    return Lattice(
        graph=graph,
        drawn=True,
        points=ink.origin + ink.unit * ink.points,
        labels=[*graph.labels, *[None] * (size - len(graph))],
        edge_labels=[None],
        routes=paths.routes(kept, concentration),
        segments=ink.segments,
        rows=ink.rows,
        values=np.concatenate([_value(dots, ink.resolution), values]),
        sizes=np.concatenate([dots, ink.lengths]),
        gaps=paths.gaps[kept],
        bends=paths.bends[kept],
        arms=degrees,
        place_costs=costs.ADDED_PLACE * added,
        tip_costs=costs.MISSING_TIP + costs.TIP_ON_A_LINE * np.maximum(junctions, added),
        mismatch=mismatch(size, links.ends[:, 0], links.arms),
    )


def _links(ink: Segmentation) -> _Links:
    pairs, spans = np.concatenate([ink.segments, ink.bridges]), ink.points[ink.bridges]
    order = np.argsort(pairs.T.ravel(), kind="stable")
    pair = order % max(len(pairs), 1)
    return _Links(
        np.concatenate([pairs, pairs[:, ::-1]])[order],
        np.where(pair < len(ink.segments), pair, -1),
        np.concatenate([ink.lengths, np.abs(spans[:, 0] - spans[:, 1])])[pair],
        np.concatenate([ink.middles, spans.mean(axis=1)])[pair],
        np.concatenate([ink.arms, ink.bridge_arms])[pair],
    )


class _Paths:
    """The straight paths, then the jumps, which have no links. A *step* is one link of one path."""

    def __init__(self, ink: Segmentation, links: _Links, values: Floats, junctions: Floats) -> None:
        self.ink, points, size, resolution = ink, ink.points, len(ink.points), ink.resolution
        first = np.searchsorted(links.ends[:, 0], np.arange(size + 1))
        rows = np.append(ink.rows, -1)[links.segments]
        found = straight_paths(points, first, links.ends, links.lengths, links.middles, rows, resolution / 2)
        sources, targets, strays, starts, steps = found
        jumps = np.setdiff1d(_jumps(points), sources * size + targets)
        self.sources, self.targets = np.append(sources, jumps // size), np.append(targets, jumps % size)
        self.chords = points[self.targets] - points[self.sources]
        spans, strays = np.abs(self.chords), np.append(strays, np.zeros(len(jumps)))

        self.path = path = np.repeat(np.arange(len(sources)), np.diff(starts))  # of each step
        self.segments, self.reached, lengths = (
            links.segments[steps],
            links.ends[steps, 1],
            links.lengths[steps],
        )
        self.shares = lengths / np.maximum(self._total(lengths), _TINY)[path]
        inked = self.segments >= 0
        worth = np.where(inked, np.append(values, 0)[self.segments], _value(lengths, resolution))
        # A place that is passed close to an end is part of that end, as in a crossing drawn as two junctions.
        ends = (np.abs(points[self.reached] - points[end[path]]) for end in (self.sources, self.targets))
        self.inside = np.minimum(np.minimum(*ends) / resolution, 1)
        slants = np.angle((points[self.reached] - points[links.ends[steps, 0]]) * self.chords[path].conj())

        self.gaps = np.clip(1 - self._total(self.shares * inked), 0, 1).round(9)
        self.gains = self._total(worth * inked)
        self.passes = self._total(junctions[self.reached] * self.inside)
        self.bends = 2 * np.log1p((strays / (costs.BEND * (spans + resolution))) ** 2 / 2)
        self.bends += self._total(worth * np.minimum((slants / costs.SLANT) ** 2, 2))
        bridges = self._total(np.where(inked, 0, np.minimum(lengths / resolution, 1)))
        bridges[len(sources) :] = 1
        self.costs = (
            self.bends
            # Several strokes in a line are worth no more than one of their length.
            + np.maximum(self.gains - _value(self._total(lengths * inked), resolution), 0)
            + costs.UNBACKED * self.gaps * (1 + self.gaps) * np.maximum(spans, 1)
            + costs.GAP * bridges
            + costs.PASSED_JUNCTION * self.passes
            + costs.SHORT_EDGE * np.maximum(1 - spans / resolution, 0)
        )

    def _total(self, of_steps: Floats) -> Floats:
        return _sums(self.path, of_steps, len(self.sources))

    def routes(self, kept: Ints, concentration: float) -> Routes:
        """The paths that are `kept`. One that is hardly longer than the pen is wide has no sure direction."""
        size, chords, numbers = len(self.ink.points), self.chords[kept], np.full(len(self.sources), -1)
        numbers[kept] = np.arange(len(kept))
        inked, passed = self.segments >= 0, self.reached != self.targets[self.path]
        owners = numbers[np.append(self.path[inked], self.path[passed])]
        items = np.append(size + self.segments[inked], self.reached[passed])
        reuse = np.append(
            costs.REUSED_INK * self.shares[inked], costs.REUSED_PLACE * self.inside[passed] ** 2
        )
        order = np.argsort(owners, kind="stable")[np.count_nonzero(owners < 0) :]
        return Routes(
            first=np.searchsorted(self.sources[kept], np.arange(size + 1)),
            target=self.targets[kept],
            label=np.zeros(len(kept), np.int64),
            cost=self.costs[kept],
            forfeit=costs.PASSED_ARM * self.passes[kept],
            heading=concentration * chords * np.abs(chords) / (np.abs(chords) ** 2 + self.ink.pen**2),
            first_item=np.searchsorted(owners[order], np.arange(len(kept) + 1)),
            item=items[order],
            reuse=reuse[order],
        )


def _sums(groups: Ints, weights: Floats, count: int) -> Floats:
    return np.bincount(groups, weights, count).astype(np.float64)


def _value(lengths: Floats, resolution: float) -> Floats:
    """What it is worth to explain a stroke. A long one is still one stroke, so this levels off."""
    return costs.INK * lengths / (lengths + costs.HALF_VALUE * resolution)


def _cheapest(sources: Ints, targets: Ints, prices: Floats) -> Ints:
    """The best few routes from each place, sorted by source and then by target."""
    order = np.lexsort((prices, sources))
    kept = order[np.arange(len(order)) - np.searchsorted(sources[order], sources[order]) < _ROUTES]
    return kept[np.lexsort((targets[kept], sources[kept]))]


def _jumps(points: Complexes) -> Ints:
    """Each place with its nearest, as source × places + target."""
    plane, size = np.stack([points.real, points.imag], axis=1), len(points)
    near = KDTree(plane).query(plane, _JUMPS + 1)[1]
    sources = np.broadcast_to(np.arange(size)[:, None], near.shape)
    pairs: Ints = (sources * size + near)[(near < size) & (near != sources)]
    return pairs
