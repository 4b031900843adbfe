"""Arrays as `numpy.save` writes them. Nothing is ever unpickled."""

from pathlib import Path
from tokenize import TokenError
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from grx import Graph, GrxError, Ink, limits, option
from grx_formats.items import told_apart
from grx_formats.points import Points

_LEAST_SIDE = 16  # of an array that is taken for an image


class Npy(Points):
    """NumPy arrays: points, a stack of specimens, or an image."""

    array: Literal["auto", "points", "image"] = option("auto", "What an .npy file holds.")

    def read(self, path: Path) -> list[Graph] | list[Ink]:
        try:
            array = np.lib.format.open_memmap(path, "r")
        except (ValueError, OverflowError, SyntaxError, TypeError, TokenError) as error:
            raise GrxError(
                f"expected a whole .npy file of numbers, without Python objects ({error})"
            ) from error
        if array.dtype.kind not in "biuf":
            raise GrxError(f"expected an array of real numbers, not of {array.dtype}")
        if (_content(array) if self.array == "auto" else self.array) == "image":
            return [Ink(array)]
        if not _may_be_points(array):
            raise GrxError(
                f"expected points of shape (n, 2) or (n, 3), or a stack of them, not {array.shape}"
            )
        limits.require_within(max(array.shape), limits.NODES, "nodes")
        if array.ndim == 2:
            return [self.joined(np.array(array, np.float64), path)]
        stack = enumerate(np.array(array, np.float64), 1)
        return told_apart((self.joined(points, f"{path}: specimen {n}") for n, points in stack), path)


def _may_be_points(array: NDArray[Any]) -> bool:
    return array.ndim in (2, 3) and array.shape[-1] in (2, 3)


def _content(array: NDArray[Any]) -> str:
    large = array.ndim in (2, 3) and min(array.shape[:2]) >= _LEAST_SIDE
    if large and array.dtype in (np.uint8, np.bool_) and not _is_adjacency(array):
        return "image"
    if _may_be_points(array):
        top = 1 if array.dtype.kind == "f" else np.inf
        if not (large and array.shape[2] == 3 and array.min() >= 0 and array.max() <= top):  # as colours are
            return "points"
    elif large and not _is_adjacency(array):
        return "image"
    raise GrxError(
        f"it is not certain what an array of {array.dtype} of shape {array.shape} holds; say array=image, "
        "or array=points for rows of two or three coordinates"
    )


def _is_adjacency(array: NDArray[Any]) -> bool:
    """Whether it looks like a matrix of edges or distances."""
    return bool(
        array.ndim == 2 and np.array_equal(array, array.T) and array.any() and not array.diagonal().any()
    )
