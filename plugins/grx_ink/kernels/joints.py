"""Moves junctions and corners to where their arms would meet if they went straight on.

Thinning cuts corners and dents the bar of a T. Only straight arms have a say: where strokes curve, or
junctions crowd, the centre line is the better guess.
"""

import numpy as np

from grx.values import Grey, Ints
from grx_geometry import inlined, inner
from grx_ink.kernels.gauge import shade, to_edge
from grx_ink.kernels.paths import CORNER, Line, Net, Points, arm, arms, dot, leave, norm, straighten, unit

_STRAIGHT = 0.96  # the cosine of the most that a straight arm turns within two widths


@inlined
def _direction(net: Net, line: Line, path: Ints, anchor: int) -> complex:
    """The way that an arm runs on from its anchor, or 0 if it is too short or too curved to say."""
    points, radius, last = line.points, line.radii[path[0]], len(path) - 1
    if net.degrees[path[-1]] > 1:  # the far node bends the arm too
        last -= int(line.radii[path[-1]])
    outer = min(leave(points, path, anchor, 1.5 * radius + 2), last)
    far = min(leave(points, path, max(outer, 0), 1.5 * radius + 2), last)
    if outer <= anchor:
        return 0j
    chord, onward = points[path[outer]] - points[path[anchor]], points[path[far]] - points[path[outer]]
    is_straight = dot(unit(chord), onward) >= _STRAIGHT * norm(onward)
    return unit(chord) if is_straight and norm(chord) > 0.5 * radius + 0.5 else 0j


@inner
def _meeting_moves(net: Net, line: Line, anchors: Ints) -> Points:
    """The move z that takes each node nearest to its arms' lines, by least squares.

    For lines through anchors a with unit normals n, that is the solution of Σ (z + n² z̄) = Σ 2 n (n · a).
    """
    points, lines = line.points, np.zeros(len(line.points))
    twists, moves = np.zeros(len(points), np.complex128), np.zeros(len(points), np.complex128)
    for number in range(arms(net)):
        path, anchor = arm(net, number), anchors[number]
        node, normal = path[0], 1j * _direction(net, line, path, anchor) if anchor else 0j
        if normal != 0:
            lines[node], twists[node] = lines[node] + 1, twists[node] + normal * normal
            moves[node] += 2 * normal * dot(normal, points[path[anchor]] - points[node])
        elif net.degrees[node] > 2 and net.degrees[path[-1]] > 1:
            lines[node] = -np.inf
    for node in range(len(points)):
        weight, twist, pull = lines[node] + 0.01, twists[node], moves[node]  # the 0.01 holds it on a line
        moves[node] = 0
        if lines[node] > 1:
            moves[node] = (weight * pull - twist * pull.conjugate()) / (weight**2 - dot(twist, twist))
    return moves


@inner
def _keep_on_ink(net: Net, line: Line, anchors: Ints, moves: Points, dark: Grey) -> None:
    """Shorten the moves until the pen fits at each node, and no arm crosses the paper."""
    for number in range(arms(net)):
        path = arm(net, number)
        node, anchor = path[0], path[anchors[number]]
        if not norm(moves[node]):
            continue
        start, direction, peak = line.points[node], unit(moves[node]), shade(dark, line.points[anchor])
        length = min(norm(moves[node]), 6 * line.radii[node])
        half = 0.9 * min(line.radii[anchor], line.radii[node])
        length = max(min(length, to_edge(dark, start, direction, peak, length + half) - half), 0.0)
        while length > 0.5:
            way = start + length * direction - line.points[anchor]
            if to_edge(dark, line.points[anchor], unit(way), 1.2 * peak, norm(way)) >= norm(way):
                break
            length *= 0.8
        moves[node] = length * direction


@inner
def fit_joints(net: Net, line: Line, dark: Grey, corners: bool) -> None:
    """Move the corners, or else the junctions, and lead their arms straight to them."""
    points, radii = line.points, line.radii
    anchors = np.zeros(arms(net), np.int64)  # where each arm is clear of its node
    for number in range(arms(net)):
        path = arm(net, number)
        if line.kinds[path[0]] == CORNER if corners else net.degrees[path[0]] > 2:
            anchors[number] = leave(points, path, 0, 0.7 * radii[path[0]] + 1)
    moves = _meeting_moves(net, line, anchors)
    _keep_on_ink(net, line, anchors, moves, dark)
    for number in range(arms(net)):
        path = arm(net, number)
        if norm(moves[path[0]]) < 0.15 * radii[path[0]]:  # not worth the loss of the arm's curve
            moves[path[0]], anchors[number] = 0, 0
        while 0 < anchors[number] < len(path) - 1:  # the node may move along this arm, past its anchor
            offset = points[path[anchors[number]]] - points[path[0]]
            if dot(offset - moves[path[0]], unit(offset)) > radii[path[0]] / 2:
                break
            anchors[number] += 1
    for node in range(len(points)):
        points[node] += moves[node]  # away from the widest place, so its radius shrinks
        radii[node] = max(radii[node] - norm(moves[node]) / 3, 0.7 * radii[node])
    for number in range(arms(net)):
        path = arm(net, number)
        if anchors[number] + anchors[number ^ 1] < len(path):
            straighten(points, line.widths, path, anchors[number])
        elif path[0] != path[-1]:
            straighten(points, line.widths, path, len(path) - 1)
