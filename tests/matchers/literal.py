"""Eq. 3 to 11 as the paper writes them, with the dictionary listed in full."""

import itertools
import math

import numpy as np
from scipy.linalg import orthogonal_procrustes

DUMMY, NULL = None, -1


def ring(graph, centre):
    members = [int(u + v - centre) for u, v in graph.edges if centre in (u, v) and u != v]
    if graph.points is None:
        return members
    offsets = graph.points - graph.points[centre]
    if offsets.shape[1] == 3:
        return sorted(members, key=lambda node: np.linalg.norm(offsets[node]))
    return sorted(members, key=lambda node: math.atan2(offsets[node, 1], offsets[node, 0]))


def dictionary(data_ring, model_ring, ordered):
    """Each entry as a list of (data node, model node), padded with dummies."""
    flipped = len(data_ring) > len(model_ring)
    short, long = (model_ring, data_ring) if flipped else (data_ring, model_ring)
    if ordered:
        turns = range(max(len(short), 1))
        images = [kept[t:] + kept[:t] for kept in itertools.combinations(long, len(short)) for t in turns]
    else:
        images = itertools.permutations(long, len(short))
    for image in images:
        pairs = [*zip(short, image, strict=True), *((DUMMY, node) for node in long if node not in image)]
        yield [pair[::-1] for pair in pairs] if flipped else pairs


def squared_distance(x, y):
    """Section 2, in SO(m)."""
    x, y = x - x.mean(axis=0), y - y.mean(axis=0)
    x, y = x / np.linalg.norm(x), y / np.linalg.norm(y)
    rotation, scale = orthogonal_procrustes(x, y)
    if np.linalg.det(rotation) < 0:
        scale -= 2 * np.linalg.svd(x.T @ y, compute_uv=False)[-1]
    return 1 - scale**2


def clique_probability(a, j, b, mapping, null_rate, error_rate, sigma):
    k_null = math.log(1 / null_rate)
    k_error = math.log(1 / ((1 - null_rate) * error_rate))
    k_equal = math.log(1 / ((1 - null_rate) * (1 - error_rate)))
    terms = []
    for i in range(len(b)):
        for entry in dictionary(ring(a, j), ring(b, i), a.points is not None):
            pairs = [(j, i), *entry]
            real = [(u, v) for u, v in pairs if DUMMY not in (u, v) and mapping[u] != NULL]
            equal = [(u, v) for u, v in real if mapping[u] == v]
            energy = (
                k_error * (len(real) - len(equal)) + k_equal * len(equal) + k_null * (len(pairs) - len(real))
            )
            if sigma and len(equal) > 1:
                us, vs = np.transpose(equal)
                energy += squared_distance(a.points[us], b.points[vs]) / (2 * sigma**2)
            terms.append(math.exp(-energy))
    return math.fsum(terms) / len(terms)


def joint_prior(a, b, mapping, *constants):
    """Eq. 8."""
    return np.mean([clique_probability(a, j, b, mapping, *constants) for j in range(len(a))])
