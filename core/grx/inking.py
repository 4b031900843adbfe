"""From images and pen strokes in memory to graphs, through the extractor plugins."""

import os
from bisect import bisect
from collections.abc import Iterable
from itertools import pairwise
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np

from grx import registry
from grx.errors import GrxError
from grx.files import DEFAULT_EXTRACTOR, Reader, only_graph
from grx.interfaces.format import Listed
from grx.values.directions import LINK
from grx.values.graph import Graph
from grx.values.ie import ie_graph
from grx.values.ink import Ink


def extract(ink: Any, /, extractor: str = DEFAULT_EXTRACTOR, **options: object) -> Graph:
    """The graph that the plugin `extractor`, with its `options`, makes of handwriting.

    `ink` is an image (an array or from Pillow), an `Ink`, or a list of strokes of (x, y) points, y up.

    >>> grx.extract([[(0, 30), (24, 30)], [(12, 30), (12, 0)]])  # a T
    <Graph 4 nodes, 3 edges>
    """
    graph: Graph = registry.load("extractor", extractor)(**options).extract(as_ink(ink))
    return graph


def with_ink(given: Any, reader: Reader) -> tuple[Graph, Ink | None]:
    """The graph of a graph, a file, an image or strokes, with the ink that `reader` made it from."""
    if isinstance(given, Graph):
        return given, None
    if not isinstance(given, str | os.PathLike):
        return reader.extractor.extract(ink := as_ink(given)), ink
    items = reader.items(given)
    if len(items) == 1 and isinstance(items[0], Graph | Ink):
        return reader.graph(items[0], Listed(Path(given))), items[0] if isinstance(items[0], Ink) else None
    return only_graph(reader.graphs(given), given), None


def as_ink(given: Any) -> Ink:
    """Arrays are images, unless their last axis holds x and y. Other sequences are strokes, or one stroke."""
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
    strokes = list(given)
    first = strokes[0] if strokes else None
    is_point = isinstance(first, tuple | list) and len(first) == 2 and isinstance(first[0], Real)
    return Ink(strokes=[strokes] if is_point else strokes)


def graphemes(graph: Graph) -> list[Graph]:
    """The connected pieces of `graph`, which `link` edges join in `ie_graph`, each as an IE graph.

    >>> grx.graphemes(grx.Graph([(0, 0), (0, 2), (0, 3)], [(0, 1)]))  # the dot and the stem of an i
    [<Graph 1 nodes, 0 edges>, <Graph 2 nodes, 1 edges>]
    """
    graph = ie_graph(graph)
    pairs = graph.edges.tolist()
    starts = [0, *sorted(v for (_, v), label in zip(pairs, graph.edge_labels, strict=True) if label == LINK)]
    rows: list[list[int]] = [[] for _ in starts]
    for row, (u, v) in enumerate(pairs):
        part = bisect(starts, v) - 1
        if u >= starts[part]:
            rows[part].append(row)
    spans = pairwise([*starts, len(graph)] if len(graph) else [])
    return [_part(graph, slice(*span), within) for span, within in zip(spans, rows, strict=False)]


def _part(graph: Graph, nodes: slice, rows: list[int]) -> Graph:
    """Consecutive nodes and some edges. With positions, they are numbered from their own top left corner."""
    drawn = graph.points is not None
    part = graph.replace(
        size=nodes.stop - nodes.start,
        ids=None,
        points=None if graph.points is None else graph.points[nodes],
        labels=graph.labels[nodes],
        attributes=graph.attributes[nodes],
        edges=graph.edges[rows] - nodes.start,
        edge_labels=[graph.edge_labels[row] for row in rows],
        edge_attributes=[graph.edge_attributes[row] for row in rows],
        curves=[graph.curves[row] for row in rows],
        directions=None if drawn else graph.directions,
    )
    return ie_graph(part, graph.directions).replace(ids=None)
