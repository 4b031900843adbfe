"""Default edges for bare points."""

from itertools import combinations

import numpy as np

from grx.values.arrays import Floats, Ints, standardised

_FLAT = 1e-9  # relative thickness below which points count as lying on a line or in a plane


def delaunay_edges(points: Floats) -> Ints:
    """The Delaunay edges within the line, plane or space that the points span. An edge may repeat."""
    from scipy.spatial import Delaunay

    if len(points) < 2:
        return np.empty((0, 2), np.int64)
    unit = standardised(points)[0]
    _, spread, axes = np.linalg.svd(unit, full_matrices=False)
    rank = int((spread > _FLAT * spread[0]).sum())
    if rank < 2:
        order = np.argsort(unit @ axes[0], kind="stable")
        return np.column_stack([order[:-1], order[1:]])
    mesh = Delaunay(unit if rank == points.shape[1] else unit @ axes[:rank].T)
    sides = [mesh.simplices[:, pair] for pair in combinations(range(rank + 1), 2)]
    coincident = mesh.coplanar[:, [0, 2]]  # a point left out of the mesh joins its nearest vertex
    edges = np.concatenate([*sides, coincident]).astype(np.int64)
    edges.sort(axis=1)
    return edges[edges[:, 1] < len(points)]
