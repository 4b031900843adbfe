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
    """The transform that takes the points x to `scale` * x @ `rotation` + `translation`. Call it to do so.

    `distance` is the misfit that `procrustes` left between the shapes at unit size, from 0 to 1.

    >>> grx.procrustes([(0, 0), (1, 0)], [(1, 1), (3, 1)])([(2, 0)]).round(9)
    array([[5., 1.]])
    """

    distance: float
    rotation: Floats
    scale: float
    translation: Floats

    def __call__(self, x: ArrayLike) -> Floats:
        """The points `x`, moved by the transform."""
        moved: Floats = self.scale * np.asarray(x, np.float64) @ self.rotation + self.translation
        return moved


def procrustes(
    x: ArrayLike, y: ArrayLike, *, rotate: bool = True, rescale: bool = True, mirror: bool = False
) -> Alignment:
    """The alignment that lays the rows of `x` on those of `y`, in any dimension (eq. 1).

    It shifts, and may `rotate`, `rescale` and `mirror`; with no rotation, the mirror swaps left and right.
    A set whose points coincide has no shape: its distance is 0 from another such set and 1 from any other.

    >>> round(grx.procrustes([(0, 0), (1, 0), (0, 3)], [(0, 0), (0, 2), (-6, 0)]).scale, 9)
    2.0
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
