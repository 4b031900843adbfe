"""Zernike moments of curves: numbers that describe a shape whatever its position, size and rotation.

A curve is taken as a wire of unit mass, centred on its centroid and scaled to just fit the unit disc. Then

    A(n, m) = (n + 1) / π · ∫ R(n, m, ρ) · exp(-imθ) ds

where R is Zernike's radial polynomial. A rotation changes only the phase of A, and so not its magnitude.
"""

from collections.abc import Sequence
from math import comb

import numpy as np

from grx.values import Floats

_DEGREE = 6
# The moments of degrees 0 and 1 are the same for every curve.
ORDERS = tuple((n, m) for n in range(2, _DEGREE + 1) for m in range(n % 2, n + 1, 2))


def _coefficient(n: int, m: int, power: int) -> int:
    """The coefficient of ρ^(m + 2 · power) in the radial polynomial R(n, m, ρ)."""
    k = (n - m) // 2 - power
    return 0 if k < 0 else (-1 if k % 2 else 1) * comb(n - k, k) * comb(n - 2 * k, power)


_RADIAL = np.array(
    [[_coefficient(n, m, power) for n, m in ORDERS] for power in range(_DEGREE // 2 + 1)], float
)

# Along a segment the integrand is a polynomial, which Gauss's rule integrates exactly.
_PLACES, _WEIGHTS = np.polynomial.legendre.leggauss(_DEGREE // 2 + 1)


def describe(curves: Sequence[Floats]) -> tuple[Floats, Floats, Floats]:
    """The lengths, centroids and magnitudes |A(n, m)| for `ORDERS` of polylines of two points or more."""
    first, last = (np.concatenate([c[part] for c in curves]) @ (1, 1j) for part in (np.s_[:-1], np.s_[1:]))
    counts = [len(curve) - 1 for curve in curves]
    starts, owner = np.cumsum([0, *counts[:-1]]), np.repeat(np.arange(len(curves)), counts)
    lengths = np.add.reduceat(abs(last - first), starts)
    masses = np.divide(
        abs(last - first), lengths[owner], out=1 / np.take(counts, owner), where=lengths[owner] > 0
    )
    centres = np.add.reduceat(masses * (first + last) / 2, starts)
    first, last = first - centres[owner], last - centres[owner]
    radii = np.maximum.reduceat(np.maximum(abs(first), abs(last)), starts)
    diameters = np.where(radii, 2 * radii, 1)[owner, None]
    z = (np.outer(first, 1 - _PLACES) + np.outer(last, 1 + _PLACES)) / diameters
    n, m = np.transpose(ORDERS)
    radial = np.vander(abs(z.ravel()) ** 2, len(_RADIAL), increasing=True) @ _RADIAL
    terms = radial * np.vander(z.ravel().conj(), _DEGREE + 1, increasing=True)[:, m]
    moments = np.add.reduceat(terms * np.outer(masses, _WEIGHTS / 2).reshape(-1, 1), starts * len(_PLACES))
    return lengths, np.column_stack([centres.real, centres.imag]), abs(moments) * (n + 1) / np.pi
