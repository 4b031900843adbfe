"""Moves junctions and corners to the least-squares intersection of their arms.

Thinning rounds corners and dents the bar of a T. Only straight arms are used: where strokes curve, or
junctions are close together, the skeleton is the better estimate.
"""

import numpy as np

from grx.values import Complexes, Grey, Ints
from grx_geometry import inlined, inner
from grx_ink.paths import CORNER, CentreLine, Skeleton, advance, arm, arms, dot, norm, straighten, unit
from grx_ink.subpixel import bilinear, edge_distance

_STRAIGHT = 0.96  # cos 16°: the most that a straight arm turns within two widths


@inlined
def _direction(graph: Skeleton, line: CentreLine, path: Ints, anchor: int) -> complex:
    """The unit direction of an arm beyond its anchor, or 0 if the arm is too short or too curved."""
    points, radius, last = line.points, line.radii[path[0]], len(path) - 1
    if graph.degrees[path[-1]] > 1:  # the far node bends the arm too
        last -= int(line.radii[path[-1]])
    outer = min(advance(points, path, anchor, 1.5 * radius + 2), last)
    far = min(advance(points, path, max(outer, 0), 1.5 * radius + 2), last)
    if outer <= anchor:
        return 0j
    chord, onward = points[path[outer]] - points[path[anchor]], points[path[far]] - points[path[outer]]
    is_straight = dot(unit(chord), onward) >= _STRAIGHT * norm(onward)
    return unit(chord) if is_straight and norm(chord) > 0.5 * radius + 0.5 else 0j


@inner
def _intersection_moves(graph: Skeleton, line: CentreLine, anchors: Ints) -> Complexes:
    """The move z that takes each node nearest to its arms' lines, by least squares.

    For lines through anchors a with unit normals n, that is the solution of Σ (z + n² z̄) = Σ 2 n (n · a).
    """
    points, lines = line.points, np.zeros(len(line.points))
    n_squared, moves = np.zeros(len(points), np.complex128), np.zeros(len(points), np.complex128)
    for number in range(arms(graph)):
        path, anchor = arm(graph, number), anchors[number]
        node, normal = path[0], 1j * _direction(graph, line, path, anchor) if anchor else 0j
        if normal != 0:
            lines[node], n_squared[node] = lines[node] + 1, n_squared[node] + normal * normal
            moves[node] += 2 * normal * dot(normal, points[path[anchor]] - points[node])
        elif graph.degrees[node] > 2 and graph.degrees[path[-1]] > 1:
            lines[node] = -np.inf
    for node in range(len(points)):
        weight, n2, rhs = lines[node] + 0.01, n_squared[node], moves[node]  # 0.01 regularises parallel arms
        moves[node] = 0
        if lines[node] > 1:
            moves[node] = (weight * rhs - n2 * rhs.conjugate()) / (weight**2 - dot(n2, n2))
    return moves


@inner
def _keep_on_ink(graph: Skeleton, line: CentreLine, anchors: Ints, moves: Complexes, dark: Grey) -> None:
    """Shorten the moves until the pen fits at each node, and no arm crosses the paper."""
    for number in range(arms(graph)):
        path = arm(graph, number)
        node, anchor = path[0], path[anchors[number]]
        if not norm(moves[node]):
            continue
        start, direction, peak = line.points[node], unit(moves[node]), bilinear(dark, line.points[anchor])
        length = min(norm(moves[node]), 6 * line.radii[node])
        half = 0.9 * min(line.radii[anchor], line.radii[node])
        length = max(min(length, edge_distance(dark, start, direction, peak, length + half) - half), 0.0)
        while length > 0.5:
            way = start + length * direction - line.points[anchor]
            if edge_distance(dark, line.points[anchor], unit(way), 1.2 * peak, norm(way)) >= norm(way):
                break
            length *= 0.8
        moves[node] = length * direction


@inner
def fit_junctions(graph: Skeleton, line: CentreLine, dark: Grey, corners: bool) -> None:
    """Move the corners, or else the junctions, and lead their arms straight to them."""
    points, radii = line.points, line.radii
    anchors = np.zeros(arms(graph), np.int64)  # where each arm is clear of its node
    for number in range(arms(graph)):
        path = arm(graph, number)
        if line.kinds[path[0]] == CORNER if corners else graph.degrees[path[0]] > 2:
            anchors[number] = advance(points, path, 0, 0.7 * radii[path[0]] + 1)
    moves = _intersection_moves(graph, line, anchors)
    _keep_on_ink(graph, line, anchors, moves, dark)
    for number in range(arms(graph)):
        path = arm(graph, number)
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
    for number in range(arms(graph)):
        path = arm(graph, number)
        if anchors[number] + anchors[number ^ 1] < len(path):
            straighten(points, line.widths, path, anchors[number])
        elif path[0] != path[-1]:
            straighten(points, line.widths, path, len(path) - 1)
