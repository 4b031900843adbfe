"""Read-only arrays made from what users pass."""

import reprlib
from collections.abc import Mapping
from numbers import Real
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from grx.errors import GrxError

Floats: TypeAlias = NDArray[np.float64]
"""An array of float64."""
Ints: TypeAlias = NDArray[np.int64]
"""An array of int64."""
Bools: TypeAlias = NDArray[np.bool_]
"""An array of truth values."""
Singles: TypeAlias = NDArray[np.float32]
"""An array of float32."""
Complexes: TypeAlias = NDArray[np.complex128]
"""An array of complex128, often for points x + yi."""
Arrays: TypeAlias = Mapping[str, NDArray[Any]]
"""Arrays by name."""
A = TypeVar("A", bound=NDArray[Any])


def frozen(array: A) -> A:
    """Make `array` read-only, and return it.

    >>> frozen(np.zeros(2)).flags.writeable
    False
    """
    array.setflags(write=False)
    return array


def coordinates(given: ArrayLike, what: str, dimensions: tuple[int, ...] = ()) -> Floats:
    """A read-only table of finite numbers, a row a point. `what` names a row in messages."""
    try:
        points = np.asarray(given).astype(np.float64, order="C", casting="same_kind")
    except (TypeError, ValueError) as error:
        fault = f"every {what} needs the same number of coordinates, all real numbers"
        raise GrxError(fault + _odd_row(given, what)) from error
    if points.shape == (0,):
        points = points.reshape(0, 2)
    if points.ndim != 2 or points.shape[1] not in (dimensions or range(1, points.shape[1] + 1)):
        wanted = " or ".join(f"(n, {d})" for d in dimensions or "d")
        raise GrxError(f"expected coordinates of shape {wanted}, a row a {what}, not {points.shape}")
    if np.count_nonzero(np.isfinite(points)) < points.size:
        row = int(np.isfinite(points).all(axis=1).argmin())
        raise GrxError(f"{what} {row} is at {tuple(points[row].tolist())}: coordinates must be finite")
    return frozen(points)


def _odd_row(given: Any, what: str) -> str:
    """The first row that spoils a table, in words."""
    rows = given if isinstance(given, list | tuple) else ()
    for number, row in enumerate(rows):
        is_point = np.iterable(row) and all(isinstance(x, Real) for x in row)
        if not is_point or len(list(row)) != len(list(rows[0])):
            return f", but {what} {number} is {reprlib.repr(row)}"
    return ""


def whole_numbers(given: ArrayLike, what: str) -> Ints:
    """A copy as integers. Floats pass if they are whole."""
    try:
        array = np.asarray(given)
    except ValueError as error:
        raise GrxError(f"the rows of {what} differ in length") from error
    kind = array.dtype.kind
    if kind not in "iu" and not (kind == "f" and (np.abs(array) < 2**53).all() and (array % 1 == 0).all()):
        raise GrxError(f"{what} must hold node numbers, which are whole")
    return array.astype(np.int64, order="C")


def standardised(points: Floats) -> tuple[Floats, Floats, float]:
    """(`points` - centre) / size, the centre, and the size: the root mean square radius, or 0 for one spot.

    >>> standardised(np.array([[0.0, 0.0], [4.0, 0.0]]))[1:]
    (array([2., 0.]), 2.0)
    """
    if not points.size:
        return points.copy(), np.zeros(points.shape[1]), 0.0
    shifted = points / 2 - points[0] / 2  # exact for coincident points, and free of overflow
    extent = float(np.abs(shifted).max())
    if not extent:
        return shifted, points[0], 0.0
    shifted /= extent
    mean = shifted.sum(axis=0) / len(points)
    shifted -= mean
    radius = (float(np.vdot(shifted, shifted)) / len(points)) ** 0.5
    shifted /= radius
    return shifted, points[0] + mean * extent * 2, radius * extent * 2


def as_mapping(given: ArrayLike, what: str) -> Ints:
    mapping = whole_numbers(given, what)
    if mapping.ndim != 1 or np.count_nonzero(mapping < -1):
        raise GrxError(f"{what} must list, for each node, a node number or -1")
    return frozen(mapping)


def require_fit(mapping: Ints, size_a: int, size_b: int, what: str) -> None:
    """Check that `mapping` leads from a graph of `size_a` nodes into one of `size_b`."""
    if len(mapping) != size_a:
        raise GrxError(f"{what} has {len(mapping)} entries, but the first graph has {size_a} nodes")
    if np.count_nonzero(mapping >= size_b):
        node = int(mapping.argmax())
        raise GrxError(
            f"{what} sends node {node} to {mapping[node]}, but the second graph has {size_b} nodes"
        )
