"""Each kind of panel as a cell of the page: its size, and a function that draws it."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from grx import Graph, Ink
from grx.values import Floats
from grx.values.picture import Chart, Layer, Pair, Panel, Tone
from grx_formats.pictures.layout import Guide, in_plane
from grx_formats.pictures.marks import Transform, draw_ink, draw_layer, image_corners, node_texts
from grx_formats.pictures.style import GREY, SERIES_COLOURS, SERIES_MARKERS, SMALL, STYLES, shown, width_of

_MARGIN = 10
_STEP = 85  # the length of an edge that has none of its own
_CHART, _CHART_MARGINS = (250, 165), (48, 34, 10, 4)  # left, bottom, right and top


class Cell(NamedTuple):
    """A box of axes with margins for their ticks, in points."""

    width: float
    height: float
    draw: Callable[[Axes], None]
    margins: tuple[float, float, float, float] = (0, 0, 0, 0)


class _Frame:
    """Layers that share their coordinates, fitted into a box whose area is about `room` squared."""

    def __init__(self, layers: Sequence[Ink | Layer], room: float, like: Guide | None = None) -> None:
        placed = all(isinstance(part, Ink) or part.graph.points is not None for part in layers)
        self.layers = [
            p if isinstance(p, Ink) else replace(p, graph=in_plane(p.graph, p.directions, like))
            for p in layers
        ]
        points = np.concatenate(
            [np.empty((0, 2)), *(part for layer in self.layers for part in _extent(layer))]
        )
        points = points if len(points) else np.zeros((1, 2))
        self.low: Floats = points.min(axis=0)
        halves = points.max(axis=0) / 2 - self.low / 2  # halved, so that nothing overflows
        self.half = float(halves.max()) or 1.0
        shape = halves / self.half
        detail = 100 if any(isinstance(layer, Ink) for layer in layers) else len(points)
        room *= float(np.interp(detail, [2, 5, 15, 60], [0.5, 1, 1, 1.5]))
        self.longest = room * min(1 / math.sqrt(max(shape.min(), 1e-9)), 1.8 if shape[0] > shape[1] else 1.1)
        if not placed:
            self.longest = min(_STEP * 2 * self.half, 2.5 * room)
        texts = [
            shown(t) for layer in self.layers if isinstance(layer, Layer) for t in node_texts(layer).values()
        ]
        widest = width_of(max(texts, key=lambda text: max(map(len, text.split("\n")))), SMALL) if texts else 0
        tallest = max((text.count("\n") + 1 for text in texts), default=0) * SMALL * 1.2
        self.padding = np.array([widest, max(tallest, 6)]) + _MARGIN
        self.width, self.height = shape * self.longest + 2 * self.padding

    def transform(self, x: float, y: float) -> Transform:
        """From the data to the page, with the frame's bottom left corner at (x, y)."""
        return lambda points: (points / 2 - self.low / 2) / self.half * self.longest + self.padding + (x, y)

    def draw(self, axes: Axes, to_page: Transform) -> None:
        for layer in self.layers:
            if isinstance(layer, Ink):
                draw_ink(axes, layer, to_page, self.longest / 2 / self.half)
            else:
                draw_layer(axes, layer, to_page, max(self.longest, _STEP))


def _extent(layer: Ink | Layer) -> list[Floats]:
    if isinstance(layer, Layer):
        return [part for part in (layer.graph.points, *layer.graph.curves) if part is not None]
    return [*layer.strokes, *layer.areas] if layer.image is None else [image_corners(layer)]


def _in_points(width: float, height: float, draw: Callable[[Axes], None]) -> Cell:
    def on_bare_axes(axes: Axes) -> None:
        axes.set_axis_off()
        axes.set_autoscale_on(False)
        draw(axes)
        axes.set(xlim=(0, width), ylim=(0, height), aspect="auto")

    return Cell(width, height, on_bare_axes)


def panel_cell(panel: Panel, room: float) -> Cell:
    layers = [part if isinstance(part, Ink) else _as_layer(part) for part in panel.layers]
    if any(isinstance(part, Ink) for part in layers):  # ids would only hide the ink
        layers = [p if isinstance(p, Ink) else replace(p, node_texts=p.node_texts or {}) for p in layers]
    frame = _Frame(layers, room)
    return _in_points(frame.width, frame.height, lambda axes: frame.draw(axes, frame.transform(0, 0)))


def pair_cell(pair: Pair, room: float) -> Cell:
    mapping = np.asarray(pair.mapping)
    sources = np.flatnonzero(mapping >= 0)
    sides = (
        _with_tones(_as_layer(pair.left), sources, "extra"),
        _with_tones(_as_layer(pair.right), mapping[sources], "missing"),
    )
    left = _Frame(sides[:1], room)
    right = _Frame(sides[1:], room, (mapping[sources], _extent(left.layers[0])[0][sources]))
    gap, height = room / 5, max(left.height, right.height)

    def draw(axes: Axes) -> None:
        ends = []
        for frame, x, nodes in (left, 0, sources), (right, left.width + gap, mapping[sources]):
            to_page = frame.transform(x, (height - frame.height) / 2)
            frame.draw(axes, to_page)
            ends.append(to_page(_extent(frame.layers[0])[0][nodes]))
        colours = [STYLES[sides[0].node_tones[node]].colour for node in sources.tolist()]
        weight = min(1.0, 6 / math.sqrt(len(sources) or 1))
        style: dict[str, Any] = {"linewidths": 0.3 + weight / 2, "alpha": 0.1 + 0.35 * weight, "zorder": 1}
        axes.add_collection(LineCollection(list(np.stack(ends, axis=1)), colors=colours, **style))

    return _in_points(left.width + gap + right.width, height, draw)


def _with_tones(layer: Layer, matched: Any, otherwise: Tone) -> Layer:
    tones: dict[int, Tone] = dict.fromkeys(range(len(layer.graph)), otherwise)
    tones |= dict.fromkeys(matched.tolist(), "matched")
    return replace(layer, node_tones=tones | dict(layer.node_tones))


def chart_cell(chart: Chart, names: list[str]) -> Cell:
    """`names` lists the series of the whole picture."""

    def draw(axes: Axes) -> None:
        for series in chart.series:
            x = [shown(x, 20) if isinstance(x, str) else x for x in series.x]
            y, style = np.asarray(series.y, np.float64), series_style(names.index(series.name))
            axes.plot(x, y, **style, markevery=max(len(y) // 20, 1), clip_on=chart.y_range is not None)
            if series.error is not None:
                error = np.asarray(series.error, np.float64)
                axes.fill_between(x, y - error, y + error, color=style["color"], alpha=0.18, linewidth=0)
        axes.set(xlabel=shown(chart.x_label), ylabel=shown(chart.y_label))
        if chart.y_range:
            low, high = chart.y_range
            axes.set_ylim(low - (high - low) / 40, high + (high - low) / 40)
        axes.spines[["top", "right"]].set_visible(False)
        axes.spines[["left", "bottom"]].set_color(GREY)
        axes.tick_params(color=GREY)
        axes.grid(axis="y", color="#e6e9ec", linewidth=0.6)
        axes.set_axisbelow(True)

    return Cell(*_CHART, draw, _CHART_MARGINS)


def series_style(number: int) -> dict[str, Any]:
    return {
        "color": SERIES_COLOURS[number % len(SERIES_COLOURS)],
        "marker": SERIES_MARKERS[number % len(SERIES_MARKERS)],
        "markersize": 4,
        "linewidth": 1.4,
    }


def _as_layer(given: Graph | Layer) -> Layer:
    return given if isinstance(given, Layer) else Layer(given)
