"""The rotation of a Procrustes fit, for kernels: no LAPACK and no allocation."""

import math

from grx.jit import leaf
from grx.values.arrays import Floats
from grx_matchers.vectors import overlap


@leaf
def best_rotation(covariance: Floats, dimensions: int, rotation: Floats) -> float:
    """Write the proper rotation R that maximises Σ R ∘ covariance, and return that maximum.

    Both matrices are 3 × 3, and covariance is Σ xᵀy over rows, so that x @ R turns towards y.
    """
    xx, xy, xz = covariance[0, 0], covariance[0, 1], covariance[0, 2]
    yx, yy, yz = covariance[1, 0], covariance[1, 1], covariance[1, 2]
    zx, zy, zz = covariance[2, 0], covariance[2, 1], covariance[2, 2]
    if dimensions == 2:
        fit = math.sqrt((xx + yy) ** 2 + (xy - yx) ** 2)
        cos, sin = ((xx + yy) / fit, (xy - yx) / fit) if fit else (1.0, 0.0)
        rotation[0, 0], rotation[0, 1], rotation[1, 0], rotation[1, 1] = cos, sin, -sin, cos
        return fit
    # Horn's quaternion is the top eigenvector of [[a b c d] [b e f g] [c f h i] [d g i j]]. The shift makes
    # that matrix positive, and squaring it again and again leaves only that vector.
    shift = 1e-100
    for row in range(3):
        for column in range(3):
            shift += abs(covariance[row, column])
    a, e, h, j = shift + xx + yy + zz, shift + xx - yy - zz, shift - xx + yy - zz, shift - xx - yy + zz
    b, c, d, f, g, i = yz - zy, zx - xz, xy - yx, xy + yx, zx + xz, yz + zy
    for _ in range(48):
        norm = 1 / (a + e + h + j) ** 2
        a, b, c, d, e, f, g, h, i, j = (
            norm * (a * a + b * b + c * c + d * d),
            norm * (a * b + b * e + c * f + d * g),
            norm * (a * c + b * f + c * h + d * i),
            norm * (a * d + b * g + c * i + d * j),
            norm * (b * b + e * e + f * f + g * g),
            norm * (b * c + e * f + f * h + g * i),
            norm * (b * d + e * g + f * i + g * j),
            norm * (c * c + f * f + h * h + i * i),
            norm * (c * d + f * g + h * i + i * j),
            norm * (d * d + g * g + i * i + j * j),
        )
        if a + e + h + j > 1 - 1e-10:
            break
    top = max(a, e, h, j)
    w, x, y, z = (
        (a, b, c, d) if a == top else (b, e, f, g) if e == top else (c, f, h, i) if h == top else (d, g, i, j)
    )
    s = 2 / (w * w + x * x + y * y + z * z)
    rotation[0, 0], rotation[0, 1], rotation[0, 2] = (
        1 - s * (y * y + z * z),
        s * (x * y + w * z),
        s * (x * z - w * y),
    )
    rotation[1, 0], rotation[1, 1], rotation[1, 2] = (
        s * (x * y - w * z),
        1 - s * (x * x + z * z),
        s * (y * z + w * x),
    )
    rotation[2, 0], rotation[2, 1], rotation[2, 2] = (
        s * (x * z + w * y),
        s * (y * z - w * x),
        1 - s * (x * x + y * y),
    )
    return overlap(rotation, covariance)
