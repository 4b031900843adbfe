"""Other ways to an edit distance at unit costs. Each heuristic gives a mapping, which `cost_of` prices."""

from collections import Counter

import numpy as np
from scipy.optimize import linear_sum_assignment, quadratic_assignment

from tests.editing.literal import cost_of


def _rounded(gains):
    mapping = np.full(len(gains), -1)
    rows, columns = linear_sum_assignment(gains, maximize=True)
    mapping[rows] = columns
    return mapping


def _equal(ours, theirs):
    return np.array(ours, str)[:, None] == np.array(theirs, str)


def bipartite(a, b):
    """Riesen and Bunke's assignment of nodes with their edges, each of which counts half at either end."""
    kinds = sorted({*a.edge_labels, *b.edge_labels})

    def around(graph):
        pairs = zip(graph.edges.tolist(), graph.edge_labels, strict=True)
        counts = Counter((end, label) for ends, label in pairs for end in ends)
        return np.array([[counts[node, kind] for kind in kinds] for node in range(len(graph))])

    ours, theirs = around(a)[:, None], around(b)
    edges = np.minimum(ours, theirs).sum(axis=2) + np.minimum(ours.sum(axis=2), theirs.sum(axis=1))
    return _rounded(1 + _equal(a.labels, b.labels) + edges / 2)


def faq(a, b, starts=10):
    """scipy's FAQ, the best of random starts.

    It takes one matrix a graph. Bonds are its weights, and atoms stand on its diagonal by their frequency.
    """
    size, rng = max(len(a), len(b)), np.random.default_rng(0)
    commonest = [label for label, _ in Counter(a.labels + b.labels).most_common()]

    def matrix(graph):
        weights = np.zeros((size, size))
        weights[tuple(graph.edges.T)] = [1 + (int(label) - 1) / 2 for label in graph.edge_labels]
        codes = [{0: 1, 1: -1}.get(commonest.index(label), 0) for label in graph.labels]
        return weights + weights.T + np.diag(np.pad(codes, (0, size - len(graph))))

    first, second, options = matrix(a), matrix(b), {"maximize": True, "P0": "randomized", "rng": rng}
    found = (quadratic_assignment(first, second, options=options).col_ind[: len(a)] for _ in range(starts))
    return min((np.where(one < len(b), one, -1) for one in found), key=lambda one: cost_of(a, b, one))


def ipfp(a, b):
    """pygmtools' IPFP, on the exact savings of each pair, from its own start and from `bipartite`."""
    import pygmtools

    n, m = len(a), len(b)
    affinity = np.zeros((m, n, m, n), np.float32)
    (i, j), (k, far) = (np.concatenate([graph.edges, graph.edges[:, ::-1]]).T for graph in (a, b))
    saved = (1 + _equal(a.edge_labels * 2, b.edge_labels * 2)) / 2
    affinity[k, i[:, None], far, j[:, None]] = saved
    affinity = affinity.reshape(n * m, n * m)
    np.fill_diagonal(affinity, 1 + _equal(b.labels, a.labels).ravel())
    starts = None, (bipartite(a, b)[None, :, None] == np.arange(m)).astype(np.float32)
    with np.errstate(all="ignore"):
        found = [_rounded(pygmtools.ipfp(affinity, n, m, x0=start, backend="numpy")) for start in starts]
    return min(found, key=lambda one: cost_of(a, b, one))
