"""Drawings whose structure is known: members of grammars as a shaky hand draws them, and dendrograms."""

import io
from itertools import pairwise
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

import grx
from grx.files import read_grammars

_FILES = grx.registry.load("dataset", "grammars") / "drawings.grm", Path(__file__).with_name("shapes.grm")
GRAMMARS = {grammar.name: grammar for file in _FILES for grammar in read_grammars(file)}


def ladder(rungs, tips=0.7):
    rails = [[(x, tips), (x, -rungs + 0.3)] for x in (0, 1.3)]
    return rails + [[(0, -y), (1.3, -y)] for y in range(rungs)]


def comb(teeth):
    return [[(0, 0), (teeth - 1, 0)]] + [[(x, 0), (x, -1.5)] for x in range(teeth)]


def rings(count):
    """Hexagons in a row, each sharing a side with the next."""
    rims = [[(0.87 * i, side * (0.5 + 0.5 * (i % 2))) for i in range(2 * count + 1)] for side in (1, -1)]
    return rims + [[(1.74 * i, 0.5), (1.74 * i, -0.5)] for i in range(count + 1)]


def grid(columns):
    """Two rows of cells."""
    return [[(0, -y), (columns, -y)] for y in range(3)] + [[(x, 0), (x, -2)] for x in range(columns + 1)]


def tree(leaves, random, root=(0.0, 0.0)):
    """A binary tree whose branches run south-west and south-east."""
    if leaves == 1:
        return []
    left, strokes = int(random.integers(1, leaves)), []
    for side, count in (-1, left), (1, leaves - left):
        child = (root[0] + side * 0.7 * count, root[1] - 0.7 * count)
        strokes += [[root, child], *tree(count, random, child)]
    return strokes


def shaken(strokes, random, turn=0.0, strays=1):
    """With bent strokes whose ends overshoot or fall short, a smooth warp, and short stray marks."""
    waves, phases, drawn = random.normal(0, 0.7, (2, 2)), random.uniform(0, 6.3, 2), []
    for stroke in strokes:
        corners = np.array(stroke, float)
        for end, inner in (0, 1), (-1, -2):
            along = corners[end] - corners[inner]
            corners[end] += along / np.hypot(*along) * random.normal(0, 0.09) + random.normal(0, 0.03, 2)
        parts = [np.linspace(a, b, int(12 * np.hypot(*(b - a))) + 2)[:-1] for a, b in pairwise(corners)]
        line = np.concatenate([*parts, corners[-1:]])
        tremor = np.sin(
            np.arange(len(line))[:, None] * random.uniform(0.2, 0.7, 2) + random.uniform(0, 6.3, 2)
        )
        drawn.append(line + 0.025 * tremor)
    everything = np.concatenate(drawn)
    for _ in range(strays):
        start = random.uniform(everything.min(axis=0), everything.max(axis=0))
        drawn.append(np.array([start, start + random.normal(0, 0.12, 2)]))
    rotation = np.array([[np.cos(turn), np.sin(turn)], [-np.sin(turn), np.cos(turn)]])
    return [(line + 0.12 * np.sin(line @ waves + phases)) @ rotation for line in drawn]


def scan(strokes, scale=50, pen=3):
    points = np.concatenate(strokes)
    low, high = points.min(axis=0) - 0.4, points.max(axis=0) + 0.4
    image = Image.new("L", tuple(((high - low) * scale).astype(int).tolist()), 255)
    for stroke in strokes:
        line = [((x - low[0]) * scale, (high[1] - y) * scale) for x, y in stroke]
        ImageDraw.Draw(image).line(line, 0, pen, "curve")
    return image


def dendrogram(leaves, random):
    """As scipy and matplotlib draw one by default, with its tree as nested pairs, left first."""
    from matplotlib.figure import Figure
    from scipy.cluster import hierarchy

    linkage = hierarchy.linkage(random.random((leaves, 4)), random.choice(["ward", "average", "complete"]))
    figure = Figure()
    hierarchy.dendrogram(linkage, ax=figure.subplots())
    figure.savefig(file := io.BytesIO(), format="png")

    def nested(node):
        return () if node.is_leaf() else (nested(node.left), nested(node.right))

    return Image.open(file), nested(hierarchy.to_tree(linkage))


def nested_pairs(derived: grx.Graph):
    """The tree of a member of the grammar `dendrogram`."""
    below = [{} for _ in range(len(derived))]
    for (low, high), label in zip(derived.edges.tolist(), derived.edge_labels, strict=True):
        below[low][label] = high

    def branch(node):
        return tuple(branch(below[below[node][side]]["s"]) for side in "we") if below[node] else ()

    return branch(below[0]["s"]), branch(below[below[0]["e"]]["s"])
