"""Evenly spaced points along the strokes of a drawing in the plane. A point is the complex number x + yi."""

from typing import NamedTuple

import numpy as np

from grx.values import Complexes, Floats, Ints
from grx_geometry.jit import inlined, inner, kernel


class Polylines(NamedTuple):
    """Several lines in one array of `points`: line k runs from `starts[k]` to before `starts[k + 1]`.

    >>> lines = Polylines(np.array([0, 2j, 1, 1 + 1j, 2]), np.array([0, 2, 5]))
    >>> lines.points[lines.starts[0] : lines.starts[1]]
    array([0.+0.j, 0.+2.j])
    """

    points: Complexes
    starts: Ints


@kernel
def polylines(nodes: Floats, edges: Ints, course: Floats, cuts: Ints, parts: Ints) -> tuple[Complexes, Ints]:
    """The fields of `Polylines` for some `parts` of a drawing: edges by their row, and dots as -1 - node.

    `nodes`, `edges`, `course` and `cuts` are as in `grx.Variant`. A dot is a line of no length.

    >>> drawn = grx.Variant.of(grx.Graph([(0, 0), (2, 0)], [(0, 1)], curves=[[(1, 1)]]))
    >>> polylines(drawn.points, drawn.edges, drawn.course, drawn.cuts, np.array([0]))
    (array([0.+0.j, 1.+1.j, 2.+0.j]), array([0, 3]))
    """
    points = np.empty(2 * len(parts) + len(course), np.complex128)
    starts = np.zeros(len(parts) + 1, np.int64)
    for line, part in enumerate(parts):
        u, v = (edges[part, 0], edges[part, 1]) if part >= 0 else (-1 - part, -1 - part)
        at = starts[line]
        points[at] = complex(nodes[u, 0], nodes[u, 1])
        for passed in range(cuts[part] if part >= 0 else 0, cuts[part + 1] if part >= 0 else 0):
            at += 1
            points[at] = complex(course[passed, 0], course[passed, 1])
        points[at + 1], starts[line + 1] = complex(nodes[v, 0], nodes[v, 1]), at + 2
    return points[: starts[-1]], starts


@kernel
def resample(
    lines: Polylines, count: float, least_step: float, reach: float
) -> tuple[Complexes, Complexes, Floats, Ints, Floats]:
    """Cut `lines` into about `count` pieces of about `least_step` or more, and describe the middle of each.

    Args:
        lines: Each is cut into equal pieces, at least one.
        count: The step is the total length divided by this.
        least_step: A lower bound on the step.
        reach: A tangent is the chord from so many steps behind to as many ahead; with 0, that of the piece.

    Returns:
        For each piece: its middle, its unit tangent (0 at a dot), its length, its line, and the share of
        that line which lies before its middle.

    >>> resample(Polylines(np.array([0j, 4]), np.array([0, 2])), 2.0, 0.0, 0.0)[0].real.round(9)
    array([1., 3.])
    """
    points, starts = lines
    along, total = _arc_lengths(lines)
    step = max(least_step, total / count) or 1.0
    most, n = len(starts) + int(total / step * (1 + 1e-6)), 0
    middles, tangents = np.empty(most, np.complex128), np.empty(most, np.complex128)
    lengths, owners, shares = np.empty(most), np.empty(most, np.int64), np.empty(most)
    for owner in range(len(starts) - 1):
        line, arc = points[starts[owner] : starts[owner + 1]], along[starts[owner] : starts[owner + 1]]
        pieces = max(1, round(arc[-1] / step + 1e-6))  # a tie goes one way, whatever the rounding errors
        span = reach * step or arc[-1] / pieces / 2
        for piece in range(pieces):
            lengths[n], owners[n], shares[n] = arc[-1] / pieces, owner, (piece + 0.5) / pieces
            at = shares[n] * arc[-1]
            chord = _point_at(line, arc, at + span) - _point_at(line, arc, at - span)
            middles[n], tangents[n] = _point_at(line, arc, at), chord / (abs(chord) + 1e-12)
            n += 1
    return middles[:n], tangents[:n], lengths[:n], owners[:n], shares[:n]


@inner
def _arc_lengths(lines: Polylines) -> tuple[Floats, float]:
    """How far along its line each point lies, and the length of all lines."""
    (points, starts), along, total = lines, np.zeros(len(lines.points)), 0.0
    for line in range(len(starts) - 1):
        for i in range(starts[line] + 1, starts[line + 1]):
            along[i] = along[i - 1] + abs(points[i] - points[i - 1])
        total += along[starts[line + 1] - 1]
    return along, total


@inlined
def _point_at(line: Complexes, arc: Floats, at: float) -> complex:
    """The point of a polyline at a length along it, or its nearer end."""
    low, high = 0, len(line) - 1
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if arc[middle] < at else (low, middle)
    share = min(max((at - arc[low]) / (arc[high] - arc[low] + 1e-12), 0.0), 1.0)
    return complex(line[low] + share * (line[high] - line[low]))
