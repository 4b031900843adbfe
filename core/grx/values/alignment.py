"""Procrustes alignment: the similarity transform that lays one point set on another.

Section 2 of Sanromà, Serratosa and Alquézar, with the rotation kept in SO(m) and counted in the scale.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from grx.errors import GrxError
from grx.values.arrays import Floats, coordinates, frozen, standardised


@dataclass(frozen=True, eq=False)
class Alignment:
    """`scale * x @ rotation + translation` fits y. `distance` is between unit-size shapes, from 0 to 1."""

    distance: float
    rotation: Floats
    scale: float
    translation: Floats

    def __call__(self, x: ArrayLike) -> Floats:
        """Move points by the transform."""
        moved: Floats = self.scale * np.asarray(x, np.float64) @ self.rotation + self.translation
        return moved


def procrustes(
    x: ArrayLike, y: ArrayLike, *, rotate: bool = True, rescale: bool = True, mirror: bool = False
) -> Alignment:
    """Align the rows of `x` with those of `y`, in any dimension (eq. 1).

    A set whose points coincide has no shape: its distance is 0 from another such set and 1 from any other.
    With `mirror` and no rotation, the mirror is the one that swaps left and right.
    """
    x, y = coordinates(x, "point"), coordinates(y, "point")
    if x.shape != y.shape:
        raise GrxError(
            f"Procrustes alignment pairs points row by row, but the shapes are {x.shape} and {y.shape}"
        )
    (unit_x, centre_x, size_x), (unit_y, centre_y, size_y) = standardised(x), standardised(y)
    rotation = np.eye(x.shape[1])
    if size_x and size_y:
        covariance = unit_x.T @ unit_y / len(x)
        if rotate:
            u, _, vt = np.linalg.svd(covariance)
            if not mirror and np.linalg.det(u @ vt) < 0:
                u[:, -1] *= -1
            rotation = u @ vt
        elif mirror and covariance[0, 0] < 0:
            rotation[0, 0] = -1
        fit = max(float(np.vdot(rotation, covariance)), 0.0)
        residual = (unit_y - fit * unit_x @ rotation).ravel()  # sqrt(1 - fit²) would lose half the digits
        distance, scale = min(float(residual @ residual / len(x)) ** 0.5, 1.0), fit * size_y / size_x
    else:
        distance, scale = float(size_x != size_y), float(not size_x)
    scale = scale if rescale else 1.0
    return Alignment(distance, frozen(rotation), scale, frozen(centre_y - scale * centre_x @ rotation))
