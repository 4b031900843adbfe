"""Shapes as strokes in a square of side 100, and a slow, independent way to draw them."""

from collections import Counter
from itertools import pairwise

import networkx as nx
import numpy as np
from scipy.spatial import KDTree


def arc(x, y, across, up=None, start=0, stop=360):
    angles = np.radians(np.linspace(start, stop, 90))
    return np.column_stack([x + across * np.cos(angles), y + (up or across) * np.sin(angles)])


# The strokes, and the number of ends, junctions, corners, dots and cycles.
SHAPES = {
    "L": ([[(25, 85), (25, 15), (75, 15)]], (2, 0, 1, 0, 0)),
    "T": ([[(15, 85), (85, 85)], [(50, 85), (50, 15)]], (3, 1, 0, 0, 0)),
    "X": ([[(20, 15), (80, 85)], [(20, 85), (80, 15)]], (4, 1, 0, 0, 0)),
    "narrow X": ([[(39, 10), (61, 90)], [(39, 90), (61, 10)]], (4, 1, 0, 0, 0)),
    "O": ([arc(50, 50, 35)], (0, 0, 0, 0, 1)),
    "oval": ([arc(50, 50, 26, 38)], (0, 0, 0, 0, 1)),
    "theta": ([arc(50, 50, 28, 38), [(22, 50), (78, 50)]], (0, 2, 0, 0, 2)),
    "8": ([arc(50, 70, 20), arc(50, 30, 20)], (0, 1, 0, 0, 2)),
    "i": ([[(50, 15), (50, 60)], [(50, 80)]], (2, 0, 0, 1, 0)),
    "V": ([[(30, 85), (50, 15), (70, 85)]], (2, 0, 1, 0, 0)),
    "Y": ([[(25, 85), (50, 50), (75, 85)], [(50, 50), (50, 15)]], (3, 1, 0, 0, 0)),
    "Z": ([[(20, 85), (80, 85), (20, 15), (80, 15)]], (2, 0, 2, 0, 0)),
    "H": ([[(30, 15), (30, 85)], [(70, 15), (70, 85)], [(30, 50), (70, 50)]], (4, 2, 0, 0, 0)),
    "C": ([arc(50, 50, 35, start=50, stop=310)], (2, 0, 0, 0, 0)),
    "square": ([[(20, 20), (20, 80), (80, 80), (80, 20), (20, 20)]], (0, 0, 4, 0, 1)),
    "stroke": ([[(20, 30), (80, 70)]], (2, 0, 0, 0, 0)),
    "blank": ([], (0, 0, 0, 0, 0)),
}


def strokes_of(name, degrees=0):
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    return [(np.array(stroke) - 50.0) @ [[cos, sin], [-sin, cos]] + 50 for stroke in SHAPES[name][0]]


def dense(lines, step=0.2):
    """Points all along some polylines."""
    pieces = [
        np.linspace(a, b, 2 + int(np.hypot(*(b - a)) / step)) for line in lines for a, b in pairwise(line)
    ]
    return np.concatenate([*lines, *pieces])


def picture(strokes, width=6, scale=1):
    """Black on white, with soft edges. The point (x, y) falls on the pixel at scale · (x, y)."""
    side = int(100 * scale)
    if not len(strokes):
        return np.full((side, side), 255, np.uint8)
    pixels = np.indices((side, side))[::-1].reshape(2, -1).T
    tree = KDTree(dense([np.asarray(stroke, float) for stroke in strokes]) * scale)
    distances = tree.query(pixels, distance_upper_bound=width * scale / 2 + 1)[0].reshape(side, side)[::-1]
    return (255 * np.clip(distances - width * scale / 2 + 0.5, 0, 1)).round().astype(np.uint8)


def census(graph):
    """The number of ends, junctions, corners, dots and cycles. The labels must agree with the degrees."""
    network = nx.empty_graph(len(graph))
    network.add_edges_from(graph.edges.tolist())
    for node, label in enumerate(graph.labels):
        assert (
            min(network.degree(node), 3) == {"dot": 0, "end": 1, "corner": 2, "bend": 2, "junction": 3}[label]
        )
    counts = Counter(graph.labels)
    return counts["end"], counts["junction"], counts["corner"], counts["dot"], len(nx.cycle_basis(network))


def centre_line(graph):
    return dense(
        [graph.points[[node]] for node in range(len(graph))]
        + list(map(graph.polyline, range(len(graph.edges))))
    )


def gap(a, b):
    """The Hausdorff distance between two sets of points."""
    return max(KDTree(a).query(b)[0].max(), KDTree(b).query(a)[0].max())
