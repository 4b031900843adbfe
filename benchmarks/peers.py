"""Other matchers, each as a function from two {"points", "edges"} records to a mapping.

All work on coordinates that are centred and scaled to unit RMS, with the widths that suit them best here.
"""

import functools

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist


def rrwm(a, b):
    import pygmtools

    (x, edges_a), (y, edges_b) = _arrays(a), _arrays(b)
    affinity = _affinity(x, edges_a, y, edges_b, _length_affinity(x, edges_a, y, edges_b, _width(x)))
    return _mapping(pygmtools.hungarian(pygmtools.rrwm(affinity, len(x), len(y))))


def ipfp(a, b):
    """IPFP on edge lengths and angles: the best of 12 turns."""
    import pygmtools

    (x, edges_a), (y, edges_b) = _arrays(a), _arrays(b)
    lengths = _length_affinity(x, edges_a, y, edges_b, 0.4)
    angles = np.angle(_vectors(y, edges_b) @ [1, 1j]) - np.angle(_vectors(x, edges_a) @ [1, 1j])[:, None]
    results = []
    for turn in _angles(12):
        gap = (angles - turn + np.pi) % (2 * np.pi) - np.pi
        affinity = _affinity(x, edges_a, y, edges_b, lengths * np.exp(-((gap / 0.5) ** 2)))
        assignment = pygmtools.hungarian(pygmtools.ipfp(affinity, len(x), len(y)))
        flat = assignment.ravel(order="F")
        results.append((flat @ affinity @ flat, assignment))
    return _mapping(max(results, key=lambda result: result[0])[1])


def libmgm(a, b):
    import pylibmgm

    (x, edges_a), (y, edges_b) = _arrays(a), _arrays(b)
    edges_a = edges_a[: len(edges_a) // 2]
    affinity = _length_affinity(x, edges_a, y, edges_b, _width(x))
    graphs = pylibmgm.Graph(0, len(x)), pylibmgm.Graph(1, len(y))
    model = pylibmgm.GmModel(*graphs, len(x) * len(y), affinity.size)
    for i, j in np.ndindex(len(x), len(y)):
        model.add_assignment(i, j, 0.0)
    for (i, k), row in zip(edges_a.tolist(), affinity.tolist(), strict=True):
        for (j, h), value in zip(edges_b.tolist(), row, strict=True):
            model.add_edge(i, j, k, h, -value)
    return np.array(pylibmgm.solver.solve_gm(model).labeling())


def cpd(a, b):
    """Rigid coherent point drift: the best of 8 turns."""
    from pycpd import RigidRegistration

    x, y = _arrays(a)[0], _arrays(b)[0]
    moved = [RigidRegistration(X=y, Y=x @ _rotation(turn), w=0.1).register()[0] for turn in _angles(8)]
    return min((_assign(points, y, 0.1) for points in moved), key=lambda result: result[0])[1]


def icp(a, b):
    """Assignment and Procrustes on the nearer pairs in turn, from the best 4 of 24 turns."""
    x, y = _arrays(a)[0], _arrays(b)[0]
    starts = sorted(
        (x @ _rotation(turn) for turn in _angles(24)), key=lambda p: cdist(p, y).min(axis=1).sum()
    )
    results = []
    for points in starts[:4]:
        previous = None
        for _ in range(20):
            cost, mapping = _assign(points, y, 0.2)
            if np.array_equal(mapping, previous):
                break
            misses = np.where(mapping < 0, np.inf, np.linalg.norm(points - y[mapping], axis=1))
            near = misses <= 2 * np.median(misses[mapping >= 0])
            points, previous = _fit(points, near, y[mapping[near]]), mapping
        results.append((cost, mapping))
    return min(results, key=lambda result: result[0])[1]


def tree_icp(a, b):
    """ICP for large graphs: nearest points from a k-d tree, from the best 4 of 120 turns."""
    x, y = _arrays(a)[0], _arrays(b)[0]
    tree = KDTree(y)
    starts = sorted((x @ _rotation(turn) for turn in _angles(120)), key=lambda p: tree.query(p)[0].sum())
    results = []
    for points in starts[:4]:
        previous = None
        for _ in range(30):
            gaps, mapping = tree.query(points)
            if np.array_equal(mapping, previous):
                break
            points, previous = _fit(points, slice(None), y[mapping]), mapping
        results.append((gaps.sum(), mapping))
    return min(results, key=lambda result: result[0])[1]


def _arrays(graph):
    """Unit-size points, and the edges in both directions."""
    points, edges = np.array(graph["points"], float), np.array(graph["edges"]).reshape(-1, 2)
    points -= points.mean(axis=0)
    return points / np.sqrt((points**2).sum(axis=1).mean()), np.concatenate([edges, edges[:, ::-1]])


def _width(x):
    return 0.4 if len(x) < 15 else 0.15


def _vectors(points, edges):
    return points[edges[:, 1]] - points[edges[:, 0]]


def _length_affinity(x, edges_a, y, edges_b, width):
    length = functools.partial(np.linalg.norm, axis=1)
    return np.exp(-(((length(_vectors(x, edges_a))[:, None] - length(_vectors(y, edges_b))) / width) ** 2))


def _affinity(x, edges_a, y, edges_b, values):
    """Lawler's matrix, in pygmtools' column-major order."""
    matrix = np.zeros((len(x) * len(y),) * 2, np.float32)
    tails, heads = (edges_a[:, end, None] + len(x) * edges_b[:, end] for end in (0, 1))
    matrix[tails, heads] = values
    return matrix


def _mapping(assignment):
    return np.where(assignment.any(axis=1), assignment.argmax(axis=1), -1)


def _angles(count):
    return np.arange(count) * 2 * np.pi / count


def _rotation(angle):
    return np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])


def _assign(x, y, width):
    """Optimal assignment, under a cost that lets an outlier weigh only so much."""
    cost = np.log1p(cdist(x, y, "sqeuclidean") / width**2)
    rows, columns = linear_sum_assignment(cost)
    mapping = np.full(len(x), -1)
    mapping[rows] = columns
    return cost[rows, columns].sum(), mapping


def _fit(points, rows, targets):
    """`points` moved by the similarity that lays points[rows] on `targets`."""
    centre, goal = points[rows].mean(axis=0), targets.mean(axis=0)
    source = points[rows] - centre
    u, singular, vt = np.linalg.svd(source.T @ (targets - goal))
    signs = np.array([1, np.sign(np.linalg.det(u @ vt))])
    return (points - centre) @ (u * signs) @ vt * (singular @ signs) / (source**2).sum() + goal
