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
from grx_formats.pictures.style import GREY, SMALL, STYLES, shown

Transform: TypeAlias = Callable[[Floats], Floats]  # from the coordinates of the data to points on the page

_MOST_LABELS = 40  # nodes or edges whose labels are shown by default
_MOST_VECTORS = 50_000  # marks that an SVG holds one by one; more become an image
_MOST_PIXELS = 1500  # along a side of a scan
_TEXT_BOX = {"boxstyle": "round,pad=0.1", "facecolor": "white", "edgecolor": "none"}
_PALE_INK = "#cfd4da"
_DOT = np.array([[0, 0], [0.1, 0]])  # a line too short to see but for its round ends
_LOOP = np.column_stack([np.sin(turn := np.linspace(0, 2 * np.pi, 25)), 1 - np.cos(turn)]) * 7


def image_corners(ink: Ink) -> Floats:
    """The bottom left and the top right corner of the ink's image."""
    rows, columns = (0, 0) if ink.image is None else ink.image.shape
    corners: Floats = (np.array([(0, 0), (columns, rows)]) - 0.5) * ink.pixel + ink.origin
    return corners


def draw_ink(axes: Axes, ink: Ink, to_page: Transform, scale: float) -> None:
    if ink.image is not None and ink.image.size:
        rows, columns = ink.image.shape
        (left, bottom), (right, top) = to_page(image_corners(ink))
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
    elif ink.strokes:
        widths = 5.0 if ink.widths is None else np.clip(ink.widths * scale, 3, 30).tolist()
        lines = [to_page(stroke) + (_DOT if len(stroke) == 1 else 0) for stroke in ink.strokes]
        style: dict[str, Any] = {"capstyle": "round", "joinstyle": "round", "zorder": 0}
        axes.add_collection(LineCollection(lines, colors=_PALE_INK, linewidths=widths, **style))
    if outlines := [Path(to_page(area)) for area in ink.areas if len(area)]:
        axes.add_patch(PathPatch(Path.make_compound_path(*outlines), color=_PALE_INK, linewidth=0, zorder=0))


def draw_layer(axes: Axes, layer: Layer, to_page: Transform, room: float) -> None:
    """`room` is the size of the panel, by which a crowded graph gets finer marks."""
    graph = layer.graph
    points = to_page(graph.require_points("drawing"))
    size = _node_size(points, graph, room)
    polylines = _polylines(graph, points, to_page)
    style: dict[str, Any] = {"rasterized": len(graph) + len(polylines) > _MOST_VECTORS, "zorder": 2}
    for tone, edges in _by_tone(len(polylines), layer.tone, layer.edge_tones).items():
        look, gap = STYLES[tone], np.full((1, 2), np.nan)
        line = np.concatenate([part for edge in edges for part in (polylines[edge], gap)])
        colour, width = GREY if tone == "plain" else look.colour, min(0.5 + size / 9, size / 3)
        axes.plot(*line.T, color=colour, linestyle=look.dashes, linewidth=width, **style)
        arrows = (edge for edge in edges if graph.directed or graph.edge_labels[edge] is not None)
        if heads := [_arrowhead(polylines[edge], size) for edge in arrows]:
            axes.add_collection(PolyCollection(heads, facecolors=colour, linewidths=0, **style))
    for tone, nodes in _by_tone(len(graph), layer.tone, layer.node_tones).items():
        terminals = [node for node in nodes if not isinstance(graph.labels[node], Nonterminal)]
        boxed = [node for node in nodes if isinstance(graph.labels[node], Nonterminal)]
        axes.plot(
            *points[terminals].T, **node_style(tone, size if tone == layer.tone else max(size, 4)), **style
        )
        axes.plot(*points[boxed].T, **node_style(tone, size * 1.2, marker="s", mfc="white"), **style)
    _write_nodes(axes, node_texts(layer), points, graph, polylines, size)
    for edge, text in _edge_texts(layer).items():
        x, y = _middle(polylines[edge])
        axes.text(x, y, shown(text), ha="center", va="center", size=SMALL - 0.5, bbox=_TEXT_BOX)


def _node_size(points: Floats, graph: Graph, room: float) -> float:
    lengths = np.hypot(*(points[graph.edges[:, 0]] - points[graph.edges[:, 1]]).T)
    by_edges = max(float(np.median(lengths)) / 6, 2.5) if len(lengths) else 7
    return float(np.clip(min(room / 3 / math.sqrt(len(graph) or 1), by_edges), 0.5, 7))


def node_style(tone: Tone, size: float, **changes: str) -> dict[str, Any]:
    look = STYLES[tone]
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
        i: shown(id, 20) + ("" if label is None else f": {_label_text(label)}")
        for i, (id, label) in enumerate(names)
    }


def _edge_texts(layer: Layer) -> Mapping[int, str]:
    labels = layer.graph.edge_labels
    if layer.edge_texts is not None or len(labels) > _MOST_LABELS or layer.tone == "faint":
        return layer.edge_texts or {}
    return {i: _label_text(label) for i, label in enumerate(labels) if label is not None}


def _label_text(label: Label) -> str:
    if not isinstance(label, Distribution):
        return shown(label, 24)
    outcomes = [
        f"{shown(name, 12)}({label[name]:.2g})" for name in sorted(label, key=lambda name: -label[name])
    ]
    return "\n".join(outcomes if len(outcomes) <= 4 else [*outcomes[:3], "…"])


def _by_tone(count: int, usual: Tone, tones: Mapping[int, Tone]) -> dict[Tone, list[int]]:
    groups: dict[Tone, list[int]] = {tone: [] for tone in STYLES}
    for i in range(count):
        groups[tones.get(i, usual)].append(i)
    return {tone: members for tone, members in groups.items() if members}


def _polylines(graph: Graph, points: Floats, to_page: Transform) -> list[Floats]:
    polylines = list(points[graph.edges])
    for edge in np.flatnonzero(graph.edges[:, 0] == graph.edges[:, 1]).tolist():
        polylines[edge] = polylines[edge][0] + _LOOP
    for edge, curve in enumerate(graph.curves):
        if curve is not None:
            polylines[edge] = to_page(graph.polyline(edge))
    return polylines


def _arrowhead(polyline: Floats, size: float) -> Floats:
    """An arrowhead that touches the node at the end of a polyline."""
    far = np.flatnonzero(np.hypot(*(polyline - polyline[-1]).T) > size)
    along = polyline[-1] - polyline[far[-1] if len(far) else 0]
    along = along / (math.hypot(*along) or 1) * size
    across = np.array([-along[1], along[0]])
    head: Floats = polyline[-1] - np.array(
        [0.6 * along, 1.7 * along + 0.4 * across, 1.7 * along - 0.4 * across]
    )
    return head


def _middle(polyline: Floats) -> tuple[float, float]:
    covered = np.concatenate([[0], np.cumsum(np.hypot(*np.diff(polyline, axis=0).T))])
    along = covered[-1] * 0.45  # not 0.5, where edges often cross
    x, y = (float(np.interp(along, covered, axis)) for axis in polyline.T)
    return x, y


def _write_nodes(
    axes: Axes, texts: Mapping[int, str], points: Floats, graph: Graph, polylines: list[Floats], size: float
) -> None:
    """Put each text in the widest gap between its node's edges."""
    angles: dict[int, list[float]] = {node: [] for node in texts}
    for (u, v), polyline in zip(graph.edges.tolist(), polylines, strict=True) if texts else ():
        for node, (dx, dy) in (u, polyline[1] - polyline[0]), (v, polyline[-2] - polyline[-1]):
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
        axes.text(x, y, shown(text), ha=across, va=upright, ma="right", bbox=_TEXT_BOX | {"alpha": 0.6})
