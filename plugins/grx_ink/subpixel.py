"""Subpixel refinement: moves the skeleton to the middle of its strokes, and measures their width there.

The edge of a stroke is where its darkness has fallen to half of the peak, so a width is the full width at
half maximum.
"""

import numpy as np

from grx.values import Complexes, Floats, Grey, Ints
from grx_geometry import inlined, inner
from grx_ink.paths import (
    DOT,
    CentreLine,
    Skeleton,
    advance,
    arm,
    arms,
    is_ring,
    mean_on,
    norm,
    straighten,
    unit,
)


@inlined
def bilinear(dark: Grey, point: complex) -> float:
    """The darkness at a point, by bilinear interpolation."""
    if not (0 <= point.real < dark.shape[1] - 1 and 0 <= point.imag < dark.shape[0] - 1):
        return 0.0
    x, y = np.uint32(point.real), np.uint32(point.imag)
    right, down = point.real - x, point.imag - y
    upper = (1 - right) * dark[y, x] + right * dark[y, x + 1]
    lower = (1 - right) * dark[y + 1, x] + right * dark[y + 1, x + 1]
    return float(upper + down * (lower - upper))


@inlined
def edge_distance(dark: Grey, point: complex, direction: complex, peak: float, reach: float) -> float:
    """How far it is to where the darkness has fallen to half of `peak`, or infinity if past `reach`."""
    step, distance, before = max(0.7, reach / 12), 0.0, peak
    while distance < reach:
        value = bilinear(dark, point + (distance + step) * direction)
        if value >= peak / 2:
            distance, before = distance + step, value
        elif step > 1:
            step /= 2
        else:
            return distance + step * (before - peak / 2) / (before - value)
    return np.inf


@inlined
def _cross_section(
    dark: Grey, at: complex, across: complex, peak: float, reach: float
) -> tuple[complex, float]:
    """The middle and the width of the stroke at a point, or that point and 0 if an edge is out of reach."""
    left, right = edge_distance(dark, at, across, peak, reach), edge_distance(dark, at, -across, peak, reach)
    return (at + across * ((left - right) / 2), left + right) if left + right < np.inf else (at, 0.0)


@inner
def _padded(points: Complexes, path: Ints, ring: bool, margin: int) -> Complexes:
    """The points of `path` with a margin: the far side of a ring, or else a mirror image through the end."""
    last, padded = len(path) - 1, np.empty(len(path) + 2 * margin, np.complex128)
    for i in range(-margin, last + margin + 1):
        if 0 <= i <= last or ring:
            padded[i + margin] = points[path[i if 0 <= i <= last else i % last]]
        else:
            end = 0 if i < 0 else last
            padded[i + margin] = 2 * points[path[end]] - points[path[min(max(2 * end - i, 0), last)]]
    return padded


@inner
def _smooth(points: Complexes, path: Ints, ring: bool, span: int) -> None:
    padded = _padded(points, path, ring, span)
    for i in range(1 - ring, len(path) - 1):
        total = 0j
        for j in range(-span, span + 1):
            total += (span + 1 - abs(j)) * padded[i + span + j]
        points[path[i]] = total * (1 / (span + 1) ** 2)


@inner
def recentre(graph: Skeleton, line: CentreLine, dark: Grey, rounds: int) -> None:
    """Move each point midway between the edges of its stroke, where the darkness has fallen to half."""
    points, radii, _, widths, shades = line
    for number in range(0, arms(graph), 2):
        path = arm(graph, number)
        ring, span = is_ring(graph, path), max(2, int(0.6 * mean_on(radii, path) + 0.5))
        for _round in range(rounds):
            padded = _padded(points, path, ring, span)
            for i in range(1 - ring, len(path) - 1):
                point, across = path[i], 1j * unit(padded[i + 2 * span] - padded[i])
                at, aside, reach = points[point], across * (radii[point] / 4), 1.3 * radii[point] + 1.5
                peak = (bilinear(dark, at - aside) + bilinear(dark, at + aside)) / 2
                points[point], widths[point] = _cross_section(dark, at, across, peak, reach)
                shades[point] = peak
        _smooth(points, path, ring, span)


@inlined
def _cap(points: Complexes, radii: Floats, path: Ints) -> int:
    """Where the stroke reaches its full width. Before that, the skeleton may run into a corner of the tip."""
    cap, best = 0, 0.0
    for i in range((len(path) + 1) // 2):
        gain = 3 * (radii[path[i]] - radii[path[0]]) - norm(points[path[i]] - points[path[0]])
        if gain > best:
            cap, best = i, gain
        elif gain < -radii[path[i]] - 3:
            break
    return cap


@inner
def fit_ends(graph: Skeleton, line: CentreLine, dark: Grey) -> None:
    """Put each free end half a stroke's width inside the tip of its ink."""
    points, radii, _, widths, _ = line
    for number in range(arms(graph)):
        path = arm(graph, number)
        if graph.degrees[path[0]] != 1:
            continue
        cap, middle = _cap(points, radii, path), (len(path) - 1) // 2
        radius = radii[path[cap]]
        anchor = min(advance(points, path, cap, radius / 2), middle)
        at, behind = points[path[anchor]], points[path[advance(points, path, anchor, 1.5 * radius + 1)]]
        tip = edge_distance(dark, at, unit(at - behind), bilinear(dark, at), 4 * radius + 2)
        if tip < np.inf:
            half = widths[path[anchor]] / 2 if widths[path[anchor]] else radius
            points[path[0]], radii[path[0]] = at + unit(at - behind) * max(tip - half, 0.01), half
            straighten(points, widths, path, anchor)


@inner
def fit_dots(line: CentreLine, dark: Grey) -> None:
    """Put each dot in the middle of its ink, and measure it."""
    for point in range(len(line.kinds)):
        if line.kinds[point] == DOT:
            for across in (1 + 0j, 1j):
                at, reach = line.points[point], 3 * line.radii[point] + 3
                line.points[point], width = _cross_section(dark, at, across, bilinear(dark, at), reach)
                line.widths[point] = width or 2 * line.radii[point]
