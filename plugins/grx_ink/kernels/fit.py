"""Moves the skeleton to where the pen was, by the grey values and to a fraction of a pixel."""

import numpy as np

from grx.jit import kernel
from grx.values.arrays import Floats, Ints
from grx.values.ink import Grey
from grx_ink.kernels.paths import CORNER, Net, Points, arm, arms, dot, is_ring, leave, norm, unit


@kernel
def _shade(dark: Grey, point: complex) -> float:
    """The darkness between pixels."""
    if not (0 <= point.real < dark.shape[1] - 1 and 0 <= point.imag < dark.shape[0] - 1):
        return 0.0
    x, y = np.uint32(point.real), np.uint32(point.imag)
    right, down = point.real - x, point.imag - y
    upper = (1 - right) * dark[y, x] + right * dark[y, x + 1]
    lower = (1 - right) * dark[y + 1, x] + right * dark[y + 1, x + 1]
    return float(upper + down * (lower - upper))


@kernel
def _to_edge(dark: Grey, point: complex, direction: complex, peak: float, reach: float) -> float:
    """How far it is to where the darkness has fallen to half of `peak`, or infinity if past `reach`."""
    step, distance, before = max(0.7, reach / 12), 0.0, peak
    while distance < reach:
        value = _shade(dark, point + (distance + step) * direction)
        if value < peak / 2:
            return distance + step * (before - peak / 2) / (before - value)
        distance, before = distance + step, value
    return np.inf


@kernel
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


@kernel
def _smooth(points: Points, path: Ints, ring: bool, span: int) -> None:
    padded = _around(points, path, ring, span)
    for i in range(1 - ring, len(path) - 1):
        total = 0j
        for j in range(-span, span + 1):
            total += (span + 1 - abs(j)) * padded[i + span + j]
        points[path[i]] = total * (1 / (span + 1) ** 2)


@kernel
def centre(net: Net, points: Points, radii: Floats, dark: Grey) -> tuple[Floats, Floats]:
    """Move each point midway between the edges of its stroke. Returns the width and darkness at each point.

    The edges are where the darkness has fallen to half of that in the middle. Where other ink is in the
    way, a point stays and its width is 0.
    """
    widths, shades = np.zeros(len(points)), np.zeros(len(points))
    for number in range(0, arms(net), 2):
        path, radius = arm(net, number), 0.0
        for point in path:
            radius += radii[point] / len(path)
        ring, span = is_ring(net, path), max(2, int(0.6 * radius + 0.5))
        for _ in range(2):
            padded = _around(points, path, ring, span)
            for i in range(1 - ring, len(path) - 1):
                point, across = path[i], 1j * unit(padded[i + 2 * span] - padded[i])
                at, reach = points[point], 1.3 * radii[point] + 1.5
                aside = across * (radii[point] / 4)
                peak = (_shade(dark, at - aside) + _shade(dark, at + aside)) / 2
                left, right = (
                    _to_edge(dark, at, across, peak, reach),
                    _to_edge(dark, at, -across, peak, reach),
                )
                widths[point], shades[point] = 0.0, peak
                if left + right < np.inf:
                    points[point], widths[point] = at + across * ((left - right) / 2), left + right
        _smooth(points, path, ring, span)
    return widths, shades


@kernel
def _straighten(points: Points, path: Ints, anchor: int) -> None:
    for i in range(1, anchor):
        points[path[i]] = points[path[0]] + (points[path[anchor]] - points[path[0]]) * (i / anchor)


@kernel
def fit_ends(net: Net, points: Points, radii: Floats, widths: Floats, dark: Grey) -> None:
    """Put each free end half a stroke's width inside the tip of its ink."""
    for number in range(arms(net)):
        path = arm(net, number)
        if net.degrees[path[0]] != 1:
            continue
        radius, anchor = 0.0, min(1, len(path) - 2)
        for i in range(max(1, len(path) // 2)):
            if i <= 3 * radius + 3:
                radius = max(radius, radii[path[i]])
        while radii[path[anchor]] < 0.75 * radius - 0.5 and anchor < len(path) // 2:
            anchor += 1
        anchor = min(leave(points, path, anchor, radius / 2), (len(path) - 1) // 2)
        inner, at = leave(points, path, anchor, 1.5 * radius + 1), points[path[anchor]]
        outward = unit(at - points[path[inner]])
        tip = _to_edge(dark, at, outward, _shade(dark, at), 4 * radius + 2)
        if tip < np.inf:
            half = widths[path[anchor]] / 2 if widths[path[anchor]] else radius
            points[path[0]], radii[path[0]] = at + outward * max(tip - half, 0.01), half
            _straighten(points, path, anchor)
            for i in range(anchor):
                widths[path[i]] = 0.0


@kernel
def _is_inked(dark: Grey, start: complex, end: complex, beyond: float) -> bool:
    """Whether a line stays on the ink, and for some way past its end."""
    direction, least = unit(end - start), 0.55 * _shade(dark, start)
    for step in range(int(norm(end - start) + beyond) + 1):
        if _shade(dark, start + step * direction) < least:
            return False
    return True


@kernel
def fit_nodes(
    net: Net, points: Points, radii: Floats, kinds: Ints, widths: Floats, dark: Grey, corners: bool
) -> None:
    """Move each junction, or each corner, to where its arms would meet if they went straight on.

    Thinning cuts corners, dents the bar of a T, and gives a sharp V a tail. The place sought is the nearest
    to all the arms' lines by least squares. With unit normals n it solves Σ (z + n² z̄) = Σ 2 n (n · anchor).
    """
    count, twist, pull = (
        np.zeros(len(points)),
        np.zeros(len(points), np.complex128),
        np.zeros(len(points), np.complex128),
    )
    anchors = np.zeros(arms(net), np.int64)
    for number in range(arms(net)):
        path = arm(net, number)
        node = path[0]
        if not (kinds[node] == CORNER if corners else net.degrees[node] > 2):
            continue
        anchor = anchors[number] = leave(points, path, 0, 1.2 * radii[node] + 1)
        outer = leave(points, path, anchor, 1.5 * radii[node] + 2)
        while (
            outer > anchor
            and net.degrees[path[-1]] > 1
            and norm(points[path[outer]] - points[path[-1]]) < radii[path[-1]]
            and path[-1] != node
        ):
            outer -= 1
        chord = points[path[outer]] - points[path[anchor]]
        if norm(chord) > 0.5 * radii[node] + 0.5:
            normal = 1j * unit(chord)
            count[node], twist[node] = count[node] + 1, twist[node] + normal * normal
            pull[node] += 2 * normal * dot(normal, points[path[anchor]] - points[node])
    moves = pull
    for node in range(len(points)):
        if count[node]:
            weight = count[node] + 0.01  # where the arms run in line, the node stays
            move = weight * pull[node] - twist[node] * pull[node].conjugate()
            moves[node] = move * (1 / (weight**2 - dot(twist[node], twist[node]))) if count[node] > 1 else 0j
    for number in range(arms(net)):
        path = arm(net, number)
        node, anchor = path[0], points[path[anchors[number]]]
        for _ in range(12 if anchors[number] else 0):
            target = points[node] + moves[node]
            beyond = 0.5 * radii[path[anchors[number]]]
            if (
                norm(moves[node]) < 6 * radii[node]
                and _is_inked(dark, anchor, target, 0.0)
                and _is_inked(dark, points[node], target, beyond)
            ):
                break
            moves[node] *= 0.8
    for number in range(arms(net)):
        path = arm(net, number)
        node, move = path[0], moves[path[0]]
        while 0 < anchors[number] < len(path) - 1:  # the node may have moved along this arm, past its anchor
            offset = points[path[anchors[number]]] - points[node]
            if dot(offset - move, unit(offset)) > radii[node] / 2:
                break
            anchors[number] += 1
    for node in range(len(points)):
        points[node] += moves[node]
    for number in range(arms(net)):
        path = arm(net, number)
        crowded = anchors[number] + anchors[number ^ 1] >= len(path)
        _straighten(
            points,
            path,
            len(path) - 1 if crowded and path[0] != path[-1] else 0 if crowded else anchors[number],
        )
        for i in range(anchors[number]):
            widths[path[i]] = 0.0
