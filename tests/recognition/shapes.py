"""Small synthetic alphabets: pen strokes, and drawings with straight edges."""

import numpy as np

import grx

_ROUND = np.linspace(0, 2 * np.pi, 40)
_CIRCLE = np.column_stack([np.cos(_ROUND), np.sin(_ROUND)]) + 1
STROKES = {
    "E": [[(1.5, 2), (0, 2), (0, 0), (1.5, 0)], [(0, 1), (1.2, 1)]],
    "N": [[(0, 0), (0, 2), (2, 0), (2, 2)]],
    "O": [_CIRCLE],
    "T": [[(0, 2), (2, 2)], [(1, 2), (1, 0)]],
    "Z": [[(0, 2), (2, 2), (0, 0), (2, 0)]],
}
DRAWINGS = {
    "A": ([(0, 0), (0.5, 1.5), (1, 3), (1.5, 1.5), (2, 0)], [(0, 1), (1, 2), (2, 3), (3, 4), (1, 3)]),
    "L": ([(0, 3), (0, 0), (2, 0)], [(0, 1), (1, 2)]),
    "N": ([(0, 0), (0, 3), (3, 0), (3, 3)], [(0, 1), (1, 2), (2, 3)]),
    "Z": ([(0, 3), (3, 3), (0, 0), (3, 0)], [(0, 1), (1, 2), (2, 3)]),
}


def written(letter, random):
    """The strokes of a letter, slanted, bent, scaled and moved."""
    lean, bend = np.eye(2) + random.normal(0, 0.06, (2, 2)), random.normal(0, 0.06, 2)
    size, place = random.uniform(20, 200), random.uniform(-500, 500, 2)
    strokes = [np.array(stroke, float) for stroke in STROKES[letter]]
    return [(stroke @ lean + bend * np.sin(2 * stroke[:, ::-1])) * size + place for stroke in strokes]


def drawn(letter, random, noise=0.1):
    points, edges = DRAWINGS[letter]
    return shuffled(grx.Graph(points + random.normal(0, noise, (len(points), 2)), edges), random)[0]


def examples(kind, count, seed):
    """`count` graphs of each letter, and their labels."""
    random = np.random.default_rng(seed)
    labels = [letter for letter in (STROKES if kind == "ink" else DRAWINGS) for _ in range(count)]
    return [grx.extract(written(x, random)) if kind == "ink" else drawn(x, random) for x in labels], labels


def shuffled(graph, random):
    """The same drawing with its nodes renumbered and its edges reversed, and each node's new number."""
    order = random.permutation(len(graph))
    curves = [None if curve is None else curve[::-1] for curve in graph.curves]
    twin = grx.Graph(graph.points[order], order.argsort()[graph.edges][:, ::-1], curves=curves)
    return twin, order.argsort()


def moved(graph, scale=1.0, turn=0.0, shift=0.0):
    matrix = scale * np.array([[np.cos(turn), np.sin(turn)], [-np.sin(turn), np.cos(turn)]])
    curves = [None if curve is None else curve @ matrix + shift for curve in graph.curves]
    return graph.replace(points=graph.points @ matrix + shift, curves=curves)


ODDITIES = {
    "empty": grx.Graph(),
    "one node": grx.Graph([(1, 2)]),
    "coincident": grx.Graph([(1, 1)] * 3, [(0, 1), (1, 2)]),
    "collinear": grx.Graph([(0, 0), (1, 0), (2, 0)]),
    "no edges": grx.Graph([(0, 0), (1, 0), (0, 1)], []),
    "self-loop": grx.Graph([(0, 0), (1, 1)], [(0, 0), (0, 1)]),
    "hub": grx.Graph(
        [(0, 0), *np.random.default_rng(0).normal(size=(200, 2))], [(0, i + 1) for i in range(200)]
    ),
    "huge": grx.Graph([(0, 0), (1e90, 0), (0, 1e90)]),
    "tiny": grx.Graph([(0, 0), (1e-200, 0), (0, 1e-200)]),
}
