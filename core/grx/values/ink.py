"""Handwriting before it is a graph."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from grx.values.arrays import Floats


@dataclass(frozen=True, eq=False)
class Ink:
    """A grey image or a set of pen strokes."""

    image: NDArray[np.generic] | None = None
    strokes: tuple[Floats, ...] = ()
