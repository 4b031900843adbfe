"""Draws ink and graphs on axes whose unit is the point."""

import math
from collections.abc import Callable, Mapping
from typing import Any, TypeAlias

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.patches import PathPatch
from matplotlib.path import Path

from grx import Distribution, Graph, Ink, Nonterminal
from grx.values import Floats, Label
from grx.values.picture import Layer, Tone
from grx_formats.pictures.style import GREY, LOOKS, SMALL, shown

Move: TypeAlias = Callable[[Floats], Floats]  # from the coordinates of the data to points on the page

_MOST_LABELS = 40  # nodes or edges that show their labels unasked
_MOST_VECTORS = 50_000  # marks that an SVG holds one by one; more become an image
_MOST_PIXELS = 1500  # along a side of a scan
_BACKING = {"boxstyle": "round,pad=0.1", "facecolor": "white", "edgecolor": "none"}
_PAPER_INK = "#cfd4da"
_DOT = np.array([[0, 0], [0.1, 0]])  # a line too short to see but for its round ends
_LOOP = np.column_stack([np.sin(turn := np.linspace(0, 2 * np.pi, 25)), 1 - np.cos(turn)]) * 7


def draw_ink(axes: Axes, ink: Ink, move: Move, scale: float) -> None:
    if ink.image is not None and ink.image.size:
        rows, columns = ink.image.shape
        (left, bottom), (right, top) = move(np.array([[0, 0], [columns, rows]]) - 0.5)
        step = math.ceil(max(rows, columns) / _MOST_PIXELS)
        image = ink.image[::step, ::step]
        darkest = min(int(image.min()), 200)  # shown as a middle grey, so that the graph stands out
        axes.imshow(
            image,
            cmap="gray",
            vmin=2 * darkest - 255,
            vmax=255,
            extent=(left, right, bottom, top),
            origin="upper",
        )
    if ink.strokes:
        widths = 5.0 if ink.widths is None else np.clip(ink.widths * scale, 3, 30).tolist()
        lines = [move(stroke) + (_DOT if len(stroke) == 1 else 0) for stroke in ink.strokes]
        style: dict[str, Any] = {"capstyle": "round", "joinstyle": "round", "zorder": 0}
        axes.add_collection(LineCollection(lines, colors=_PAPER_INK, linewidths=widths, **style))
    if outlines := [Path(move(area)) for area in ink.areas if len(area)]:
        axes.add_patch(PathPatch(Path.make_compound_path(*outlines), color=_PAPER_INK, linewidth=0, zorder=0))


def draw_layer(axes: Axes, layer: Layer, move: Move, room: float) -> None:
    """`room` is the size of the panel, by which a crowded graph gets finer marks."""
    graph = layer.graph
    points = move(graph.require_points("drawing"))
    size = _node_size(points, graph, room)
    courses = _courses(graph, points, move)
    style: dict[str, Any] = {"rasterized": len(graph) + len(courses) > _MOST_VECTORS, "zorder": 2}
    for tone, edges in _by_tone(len(courses), layer.tone, layer.edge_tones).items():
        look, gap = LOOKS[tone], np.full((1, 2), np.nan)
        line = np.concatenate([part for edge in edges for part in (courses[edge], gap)])
        colour, width = GREY if tone == "plain" else look.colour, min(0.5 + size / 9, size / 3)
        axes.plot(*line.T, color=colour, linestyle=look.dashes, linewidth=width, **style)
        if heads := [_head(courses[e], size) for e in edges if graph.edge_labels[e] is not None]:
            axes.add_collection(PolyCollection(heads, facecolors=colour, linewidths=0, **style))
    for tone, nodes in _by_tone(len(graph), layer.tone, layer.node_tones).items():
        terminals = [node for node in nodes if not isinstance(graph.labels[node], Nonterminal)]
        boxed = [node for node in nodes if isinstance(graph.labels[node], Nonterminal)]
        axes.plot(
            *points[terminals].T, **node_style(tone, size if tone == layer.tone else max(size, 4)), **style
        )
        axes.plot(*points[boxed].T, **node_style(tone, size * 1.2, marker="s", mfc="white"), **style)
    _write_nodes(axes, node_texts(layer), points, graph, courses, size)
    for edge, text in _edge_texts(layer).items():
        x, y = _middle(courses[edge])
        axes.text(x, y, shown(text), ha="center", va="center", size=SMALL - 0.5, bbox=_BACKING)


def _node_size(points: Floats, graph: Graph, room: float) -> float:
    lengths = np.hypot(*(points[graph.edges[:, 0]] - points[graph.edges[:, 1]]).T)
    by_edges = max(float(np.median(lengths)) / 6, 2.5) if len(lengths) else 7
    return float(np.clip(min(room / 3 / math.sqrt(len(graph) or 1), by_edges), 0.5, 7))


def node_style(tone: Tone, size: float, **changes: str) -> dict[str, Any]:
    look = LOOKS[tone]
    return {
        "linestyle": "",
        "marker": look.marker,
        "markersize": size * {"X": 1.15, "D": 0.85}.get(look.marker, 0.9),
        "markeredgewidth": size / 6 if look.marker == "o" else size / 12,
        "color": look.colour,
        "mfc": "white" if look.hollow else look.colour,
        **changes,
    }


def node_texts(layer: Layer) -> Mapping[int, str]:
    graph = layer.graph
    if layer.node_texts is not None or len(graph) > _MOST_LABELS or layer.tone == "faint":
        return layer.node_texts or {}
    names = zip(graph.ids, graph.labels, strict=True)
    return {
        i: shown(id, 20) + ("" if label is None else f": {_spelt(label)}")
        for i, (id, label) in enumerate(names)
    }


def _edge_texts(layer: Layer) -> Mapping[int, str]:
    labels = layer.graph.edge_labels
    if layer.edge_texts is not None or len(labels) > _MOST_LABELS or layer.tone == "faint":
        return layer.edge_texts or {}
    return {i: _spelt(label) for i, label in enumerate(labels) if label is not None}


def _spelt(label: Label) -> str:
    if not isinstance(label, Distribution):
        return shown(label, 24)
    outcomes = [
        f"{shown(name, 12)}({label[name]:.2g})" for name in sorted(label, key=lambda name: -label[name])
    ]
    return "\n".join(outcomes if len(outcomes) <= 4 else [*outcomes[:3], "…"])


def _by_tone(count: int, usual: Tone, tones: Mapping[int, Tone]) -> dict[Tone, list[int]]:
    groups: dict[Tone, list[int]] = {tone: [] for tone in LOOKS}
    for i in range(count):
        groups[tones.get(i, usual)].append(i)
    return {tone: members for tone, members in groups.items() if members}


def _courses(graph: Graph, points: Floats, move: Move) -> list[Floats]:
    courses = list(points[graph.edges])
    for edge in np.flatnonzero(graph.edges[:, 0] == graph.edges[:, 1]).tolist():
        courses[edge] = courses[edge][0] + _LOOP
    for edge, curve in enumerate(graph.curves):
        if curve is not None:
            courses[edge] = move(graph.polyline(edge))
    return courses


def _head(course: Floats, size: float) -> Floats:
    """An arrowhead that touches the node at the end of a course."""
    far = np.flatnonzero(np.hypot(*(course - course[-1]).T) > size)
    along = course[-1] - course[far[-1] if len(far) else 0]
    along = along / (math.hypot(*along) or 1) * size
    across = np.array([-along[1], along[0]])
    head: Floats = course[-1] - np.array(
        [0.6 * along, 1.7 * along + 0.4 * across, 1.7 * along - 0.4 * across]
    )
    return head


def _middle(course: Floats) -> tuple[float, float]:
    covered = np.concatenate([[0], np.cumsum(np.hypot(*np.diff(course, axis=0).T))])
    x, y = (float(np.interp(covered[-1] * 0.45, covered, axis)) for axis in course.T)  # crossings are at 0.5
    return x, y


def _write_nodes(
    axes: Axes, texts: Mapping[int, str], points: Floats, graph: Graph, courses: list[Floats], size: float
) -> None:
    """Put each text in the widest gap between its node's edges."""
    angles: dict[int, list[float]] = {node: [] for node in texts}
    for (u, v), course in zip(graph.edges.tolist(), courses, strict=True) if texts else ():
        for node, (dx, dy) in (u, course[1] - course[0]), (v, course[-2] - course[-1]):
            if node in angles:
                angles[node].append(math.atan2(dy, dx))
    for node, text in texts.items():
        leaving = np.sort(angles[node] or [-math.pi / 2])
        gaps = np.diff(leaving, append=leaving[0] + 2 * math.pi)
        angle = leaving[gaps.argmax()] + gaps.max() / 2
        dx, dy = math.cos(angle), math.sin(angle)
        x, y = points[node] + (size * 0.5 + 3) * np.array([dx, dy])
        across = "left" if dx > 0.35 else "right" if dx < -0.35 else "center"
        upright = "bottom" if dy > 0.35 else "top" if dy < -0.35 else "center"
        axes.text(x, y, shown(text), ha=across, va=upright, ma="right", bbox=_BACKING | {"alpha": 0.6})
