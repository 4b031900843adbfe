"""Moves the skeleton to the middle of its strokes, and measures them there."""

import numpy as np

from grx.values import Floats, Grey, Ints
from grx_geometry import inlined, inner
from grx_ink.kernels.gauge import shade, to_edge
from grx_ink.kernels.paths import (
    DOT,
    Line,
    Net,
    Points,
    arm,
    arms,
    is_ring,
    leave,
    mean_on,
    norm,
    straighten,
    unit,
)


@inner
def _around(points: Points, path: Ints, ring: bool, margin: int) -> Points:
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
def _smooth(points: Points, path: Ints, ring: bool, span: int) -> None:
    padded = _around(points, path, ring, span)
    for i in range(1 - ring, len(path) - 1):
        total = 0j
        for j in range(-span, span + 1):
            total += (span + 1 - abs(j)) * padded[i + span + j]
        points[path[i]] = total * (1 / (span + 1) ** 2)


@inner
def centre(net: Net, line: Line, dark: Grey, rounds: int) -> None:
    """Move each point midway between the edges of its stroke, where the darkness has fallen to half."""
    points, radii, _, widths, shades = line
    for number in range(0, arms(net), 2):
        path = arm(net, number)
        ring, span = is_ring(net, path), max(2, int(0.6 * mean_on(radii, path) + 0.5))
        for _round in range(rounds):
            padded = _around(points, path, ring, span)
            for i in range(1 - ring, len(path) - 1):
                point, across = path[i], 1j * unit(padded[i + 2 * span] - padded[i])
                at, aside, reach = points[point], across * (radii[point] / 4), 1.3 * radii[point] + 1.5
                peak = (shade(dark, at - aside) + shade(dark, at + aside)) / 2
                left, right = to_edge(dark, at, across, peak, reach), to_edge(dark, at, -across, peak, reach)
                widths[point], shades[point] = 0.0, peak
                if left + right < np.inf:
                    points[point], widths[point] = at + across * ((left - right) / 2), left + right
        _smooth(points, path, ring, span)


@inlined
def _cap(points: Points, radii: Floats, path: Ints) -> int:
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
def fit_ends(net: Net, line: Line, dark: Grey) -> None:
    """Put each free end half a stroke's width inside the tip of its ink."""
    points, radii, _, widths, _ = line
    for number in range(arms(net)):
        path = arm(net, number)
        if net.degrees[path[0]] != 1:
            continue
        cap, middle = _cap(points, radii, path), (len(path) - 1) // 2
        radius = radii[path[cap]]
        anchor = min(leave(points, path, cap, radius / 2), middle)
        at, behind = points[path[anchor]], points[path[leave(points, path, anchor, 1.5 * radius + 1)]]
        tip = to_edge(dark, at, unit(at - behind), shade(dark, at), 4 * radius + 2)
        if tip < np.inf:
            half = widths[path[anchor]] / 2 if widths[path[anchor]] else radius
            points[path[0]], radii[path[0]] = at + unit(at - behind) * max(tip - half, 0.01), half
            straighten(points, widths, path, anchor)


@inner
def fit_dots(line: Line, dark: Grey) -> None:
    """Put each dot in the middle of its ink, and measure it."""
    for point in range(len(line.kinds)):
        if line.kinds[point] == DOT:
            for across in (1 + 0j, 1j):
                at, reach = line.points[point], 3 * line.radii[point] + 3
                left = to_edge(dark, at, across, shade(dark, at), reach)
                right = to_edge(dark, at, -across, shade(dark, at), reach)
                line.widths[point] = 2 * line.radii[point]
                if left + right < np.inf:
                    line.points[point], line.widths[point] = at + across * ((left - right) / 2), left + right
