"""The number of pen strokes. It tells apart drawings that look alike, where the pen was recorded."""

import math
from collections.abc import Iterable

import numpy as np

from grx import Graph, GrxError
from grx.values import Attributes, Floats, as_attributes

_NAME = "strokes"  # of a graph's attribute, and of a class's
_COST = 1.5  # of any other number than the class's: a hurried hand may join many strokes


def _number(attributes: Attributes) -> float:
    """NaN if it is not known, as for a scan."""
    count = attributes.get(_NAME, math.nan)
    return count if isinstance(count, int | float) else math.nan


def of_class(figures: Attributes) -> float:
    if _NAME in figures and not _number(figures) >= 0:
        raise GrxError(f"{_NAME} = {figures[_NAME]}: expected a number from 0")
    return _number(figures)


def figures(examples: Iterable[Graph]) -> Attributes:
    """The mean number of the examples that have one."""
    known = [count for graph in examples if (count := _number(graph.graph_attributes)) >= 0]
    return as_attributes({_NAME: round(sum(known) / len(known), 1)} if known else {})


def costs(graph: Graph, usual: Floats) -> Floats:
    """Where a number is not known, the cost is halfway, so that this favours no class."""
    gaps = np.minimum(np.abs(usual - _number(graph.graph_attributes)), 1)
    return _COST * np.where(np.isnan(gaps), 0.5, gaps)


def remarks(graph: Graph, usual: float) -> tuple[str, ...]:
    count = _number(graph.graph_attributes)
    return (f"pen strokes: {count:g}, and usually {usual:g}",) if abs(count - usual) >= 1 else ()
