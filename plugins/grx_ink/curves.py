"""The graph of Ogiela and Piekarczyk: a node for each primary curve, and an edge where two touch."""

from collections import defaultdict
from itertools import combinations
from typing import ClassVar

import numpy as np

from grx import Graph, GrxError, Ink, graphemes, ie_graph, option
from grx.values import Floats
from grx_ink.tracing import Lines, Tracer, source
from grx_ink.zernike import describe


class Curves(Tracer):
    """An IE graph with a node for each curve between ends, junctions and corners, labelled by its shape."""

    labels: ClassVar[frozenset[str]] = frozenset({"dot", "loop", "line", "wave", "hook", "cup", "arc"})

    grapheme: int | None = option(None, "Keep only this grapheme, counted from 1 at the top left.", least=1)

    def extract(self, ink: Ink) -> Graph:
        graph = ie_graph(_drawing(self.lines(ink, bends=False)))
        graph = graph.replace(ids=None, graph_attributes=source(ink))
        if self.grapheme is None:
            return graph
        parts = graphemes(graph)
        if self.grapheme > len(parts):
            raise GrxError(f"grapheme={self.grapheme}: the ink has only {len(parts)}")
        return parts[self.grapheme - 1]


def _drawing(lines: Lines) -> Graph:
    """The curves and then the dots, each at its centroid."""
    dots = [node for node, kind in enumerate(lines.kinds) if kind == "dot"]
    ends = lines.nodes[lines.edges]
    polylines = [np.concatenate([e[:1], curve, e[1:]]) for e, curve in zip(ends, lines.curves, strict=True)]
    polylines += [lines.nodes[[dot, dot]] for dot in dots]
    if not polylines:
        return Graph([], [])
    widths = lines.widths + [lines.sizes[dot] for dot in dots]
    lengths, centres, magnitudes = describe(polylines)
    meeting = defaultdict(set)
    for curve, nodes in enumerate(lines.edges.tolist()):
        for node in nodes:
            meeting[node].add(curve)
    digits = 2 - int(np.floor(np.log10(min(filter(None, widths), default=1) / 3)))
    return Graph(
        centres.round(digits),
        [pair for curves in meeting.values() for pair in combinations(sorted(curves), 2)],
        labels=[*map(shape, polylines[: len(ends)], lengths, widths), *["dot"] * len(dots)],
        attributes=[
            {"length": length, "width": width, "zernike": zernike}
            for length, width, zernike in zip(lengths.round(digits), widths, magnitudes.round(4), strict=True)
        ],
    )


def shape(polyline: Floats, length: float, width: float) -> str:
    """The letter of the alphabet for a curve, from how it strays to either side of its chord."""
    points = (polyline - polyline[0]) @ (1, 1j)
    chord = abs(points[-1])
    if chord <= 0.15 * length:
        return "loop" if length else "line"
    asides = (points * points[-1].conjugate()).imag / chord
    less, more = sorted([asides.max(), -asides.min()])
    if more < max(0.07 * chord, 0.3 * width):
        return "line"
    if less > 0.3 * more:
        return "wave"
    along = np.concatenate([[0], abs(np.diff(points)).cumsum()])
    quarters = np.diff(np.interp(np.linspace(0, length, 5), along, points))
    turns = abs(np.angle(quarters[1::2] * quarters[::2].conj()))  # of each half
    straighter, rounder = sorted(turns)
    if rounder > max(4 * straighter, 0.6):
        return "hook"
    return "cup" if more > 0.35 * chord else "arc"
