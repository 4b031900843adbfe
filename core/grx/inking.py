"""From images and pen strokes in memory to graphs, through the extractor plugins."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from grx import registry
from grx.errors import GrxError
from grx.files import DEFAULT_EXTRACTOR
from grx.values.graph import Graph
from grx.values.ink import Ink


def extract(ink: Any, extractor: str = DEFAULT_EXTRACTOR, **options: object) -> Graph:
    """The graph of an image (an array or a Pillow image), of a list of strokes, or of a `grx.Ink`.

    A stroke is an (n, 2) table of points, with the y axis up.
    """
    graph: Graph = registry.load("extractor", extractor)(**options).extract(as_ink(ink))
    return graph


def as_ink(given: Any) -> Ink:
    """Arrays are images, unless their last axis holds x and y. Other sequences are strokes."""
    if isinstance(given, Ink):
        return given
    if isinstance(given, np.ndarray) and given.dtype != object:
        if given.shape[-1:] != (2,) or (given.ndim == 3 and given.dtype == np.uint8):
            return Ink(given)
        return Ink(strokes=given if given.ndim == 3 else [given])
    if hasattr(given, "getbands"):
        return Ink.from_pillow(given)
    if isinstance(given, str | bytes) or not isinstance(given, Iterable):
        raise GrxError(
            f"expected an image or a list of strokes, not {type(given).__name__}; grx.read takes files"
        )
    return Ink(strokes=given)
