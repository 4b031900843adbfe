"""Descriptions of the ink around each point of a resampled drawing. None depends on the way the pen went."""

import math

import numpy as np

from grx.values import Complexes, Floats, Singles
from grx_geometry.jit import inlined, inner

# These were tuned by hand, on the sets of `python -m benchmarks recognition` and `... verification`.
_ALONG = 0.8  # in a shape context, what ink counts that runs towards the point and not across its view
_FLOOR = 0.04  # added to each sector, so that the square root does not magnify traces of ink
_ORIENTATIONS = 6
_SHARPNESS = 2.5  # of the von Mises kernel by which a tangent votes for the orientations


@inlined
def double_angle(x: np.float32, y: np.float32) -> tuple[np.float32, np.float32]:
    """The cosine and sine of twice the angle of the tangent (`x`, `y`), which its reverse shares.

    >>> np.allclose(double_angle(0, -1), (-1, 0)), double_angle(1, 2) == double_angle(-1, -2)
    (True, True)
    """
    norm = x * x + y * y + np.float32(1e-6)
    return (x * x - y * y) / norm, (x * y + x * y) / norm


@inner
def shape_contexts(points: Singles, ink: Singles, near: float, far: float, contexts: Singles) -> None:
    """Write into the zeroed (8, n) `contexts` the root of how much ink each point sees in eight directions.

    This is a smooth shape context of one ring (Belongie, Malik and Puzicha, 2002), from about `near` to about
    `far`. `points` has the rows x, y, tangent x and tangent y, and `ink` the length that each stands for.

    >>> points, contexts = np.array([[0, 0.3], [0, 0], [0, 0], [1, 1]]), np.zeros((8, 2))
    >>> shape_contexts(points, np.ones(2), 0.1, 0.6, contexts); contexts.argmax(axis=0)  # east and west
    array([0, 4])
    """
    xs, ys, zero, one, half = points[0], points[1], np.float32(0), np.float32(1), np.float32(math.sqrt(0.5))
    core, fading, along = np.float32(near**2), np.float32(far**-4), np.float32(_ALONG)
    seen = np.empty((3, len(xs)), np.float32)
    for j in range(len(xs)):
        x, y, tx, ty, weight = xs[j], ys[j], points[2, j], points[3, j], ink[j]
        for i in range(len(xs)):
            dx, dy = x - xs[i], y - ys[i]
            squared = dx * dx + dy * dy + np.float32(1e-9)
            across = abs(dx * ty - dy * tx) + along * np.sqrt(squared)
            seen[0, i], seen[1, i] = dx, dy
            seen[2, i] = weight * across / ((squared + core) * (one + fading * squared * squared) * squared)
        for k, (cos, sin) in enumerate(((one, zero), (half, half), (zero, one), (-half, half))):
            ahead, behind = contexts[k], contexts[k + 4]
            for i in range(len(xs)):
                towards = cos * seen[0, i] + sin * seen[1, i]
                share = seen[2, i] * towards * abs(towards)
                ahead[i] += max(share, zero)
                behind[i] += max(-share, zero)
    for k in range(8):
        for i in range(len(xs)):
            contexts[k, i] = np.sqrt(contexts[k, i] + np.float32(_FLOOR))


def orientation_histograms(points: Complexes, tangents: Complexes, weights: Floats, cell: float) -> Singles:
    """For each of `points`, a row of length 1: the orientations of the ink in a 3 × 3 grid around it.

    As in SIFT (Lowe, 2004), but upright. The `tangents` vote with their `weights` for six orientations in
    cells of the side `cell`, and the row holds the square roots of the shares.

    >>> orientation_histograms(np.array([0j, 1]), np.array([1, 1j]), np.ones(2), 0.5).shape
    (2, 54)
    """
    xy = np.array([points.real, points.imag], np.float32)
    offsets = (xy[:, None, :] - xy[:, :, None]) / np.float32(cell)
    columns, rows = (
        [np.exp(-np.minimum(2 * (offset - step) ** 2, 20)) for step in (-1, 0, 1)] for offset in offsets
    )
    bins = np.exp(2j * np.pi * np.arange(_ORIENTATIONS) / _ORIENTATIONS)
    votes = np.exp(_SHARPNESS * np.outer(tangents**2, bins).real)
    votes = (votes * (weights / votes.sum(axis=1))[:, None]).astype(np.float32)
    counts = np.hstack([(column * row) @ votes for column in columns for row in rows])
    roots: Singles = np.sqrt(counts / counts.sum(axis=1)[:, None])
    return roots
