"""Random pairs of graphs whose correspondence is known."""

import numpy as np

import grx


def jittered_pair(size, seed=0, dimensions=2, jitter=0.05, outliers=0.05, bend=0.0):
    """Two Delaunay graphs of `size` nodes as {"points", "edges"} records, and the truth.

    The second is shuffled, turned, scaled and moved. Jitter and bending are in units of the node spacing.
    """
    rng = np.random.default_rng(seed)
    shared, side = round(size * (1 - outliers)), size ** (1 / dimensions)
    x, y = rng.random((2, size, dimensions)) * side
    y[:shared] = x[:shared] + rng.normal(0, jitter, (shared, dimensions))
    y += bend * np.sin(np.roll(y, 1, axis=1) * 2 * np.pi / side)
    order = rng.permutation(size)
    y = 2.5 * y[order] @ rotation(dimensions, rng) + 40
    truth = np.argsort(order)
    truth[shared:] = -1
    return record(x), record(y), truth


def rotation(dimensions, rng):
    """A uniformly random one. scipy's differs from version to version for one seed."""
    q, r = np.linalg.qr(rng.normal(size=(dimensions, dimensions)))
    q *= np.sign(r.diagonal())
    q[0] *= np.linalg.det(q)
    return q


def record(points):
    return {"points": points, "edges": grx.Graph(points).edges}


def correct_share(mapping, truth):
    truth = np.asarray(truth)
    return float((np.asarray(mapping) == truth)[truth >= 0].mean())
