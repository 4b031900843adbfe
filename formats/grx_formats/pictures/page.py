"""Sets the cells of a picture in rows, with their captions, a title and a legend. Lengths are in points."""

import math
import textwrap
import threading
import warnings
from typing import Any, BinaryIO

from matplotlib import rc_context
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from grx import limits
from grx.values.picture import Chart, Pair, Panel, Picture
from grx_formats.pictures.cells import Cell, chart_cell, pair_cell, panel_cell, series_style
from grx_formats.pictures.marks import node_style
from grx_formats.pictures.style import GREY, LARGE, NORMAL, SMALL, settings, shown, width_of

_GAP = 12
_LEADING = 1.4
_WRAP, _MOST_NOTES = 64, 16  # characters in a line under a panel, and lines
_MATPLOTLIB = threading.Lock()  # its settings are global


def render(picture: Picture, file: BinaryIO, kind: str, dpi: int) -> bool:
    """Write the picture as "svg" or "png", and say whether all its text can be read there."""
    with _MATPLOTLIB, rc_context(settings()), warnings.catch_warnings(record=True) as caught:  # type: ignore[arg-type]
        warnings.simplefilter("always")
        figure = _Page(picture).figure
        finest = math.sqrt(limits.PIXELS / 4 / figure.get_figwidth() / figure.get_figheight())
        metadata = {"Date": None, "Creator": None} if kind == "svg" else {"Software": None}
        figure.savefig(file, format=kind, dpi=min(dpi, finest), metadata=metadata, facecolor="white")
    return kind == "svg" or not any("missing from font" in str(warning.message) for warning in caught)


class _Tile:
    """A cell with its caption."""

    def __init__(self, cell: Cell, caption: str) -> None:
        heading, *notes = caption.split("\n")
        wrap = max(_WRAP, int(cell.width / SMALL * 1.7))
        lines = [
            line
            for note in notes[:99]
            for line in textwrap.wrap(shown(note, 999), wrap, subsequent_indent="    ")
        ]
        self.notes = lines if len(lines) <= _MOST_NOTES else [*lines[: _MOST_NOTES - 1], "…"]
        self.cell, self.heading = cell, textwrap.fill(shown(heading), wrap * 3 // 4)
        left, bottom, right, top = cell.margins
        self.notes_width = width_of("\n".join(self.notes), SMALL)
        self.width = max(left + cell.width + right, width_of(self.heading, NORMAL), self.notes_width) + _GAP
        self.above = _height(self.heading, NORMAL)
        self.height = bottom + cell.height + top
        self.below = _height("\n".join(self.notes), SMALL)


class _Page:
    def __init__(self, picture: Picture) -> None:
        charts = [panel for panel in picture.panels if isinstance(panel, Chart)]
        names = list(dict.fromkeys(series.name for chart in charts for series in chart.series))
        room = 260 if len(picture.panels) == 1 else 190 if len(picture.panels) <= 6 else 130
        tiles = [_Tile(_cell(panel, room, names), panel.caption) for panel in picture.panels]
        columns = min(max(picture.columns or _columns(tiles), 1), len(tiles))
        rows = [tiles[i : i + columns] for i in range(0, len(tiles), columns)]
        widths = [max(tile.width for tile in tiles[column::columns]) for column in range(columns)]
        keys = [(shown(text, 70), node_style(tone, 7)) for tone, text in picture.legend.items()]
        keys += [(shown(name, 70), series_style(i)) for i, name in enumerate(names) if name]
        key_width = max((width_of(text, SMALL) + 5 * SMALL for text, _ in keys), default=1)
        title = textwrap.fill(shown(picture.title), max(60, int(sum(widths) / LARGE * 1.6)))
        self.width = max(sum(widths), width_of(title, LARGE), key_width * min(len(keys), 2)) + 2 * _GAP
        keys_in_a_row = int(self.width // key_width)
        top = _GAP + _height(title, LARGE) * 1.3
        legend = math.ceil(len(keys) / keys_in_a_row) * SMALL * 1.7 + _GAP * bool(keys)
        self.height = top + sum(sum(_row_heights(row)) + _GAP for row in rows) + legend
        self.figure = Figure((self.width / 72, self.height / 72))
        self._text(self.width / 2, _GAP, title, size=LARGE, ha="center")
        for row in rows:
            self._row(row, widths, top)
            top += sum(_row_heights(row)) + _GAP
        if keys:
            handles = [Line2D([], [], **style) for _, style in keys]
            texts = [f" {text}" for text, _ in keys]  # matplotlib leaves out a text that begins with _
            self.figure.legend(
                handles, texts, loc="lower center", ncols=keys_in_a_row, frameon=False, handletextpad=0.3
            )

    def _row(self, row: list[_Tile], widths: list[float], top: float) -> None:
        above, height, _ = _row_heights(row)
        x = (self.width - sum(widths)) / 2
        for tile, width in zip(row, widths, strict=False):
            cell, (left, bottom, right, _) = tile.cell, tile.cell.margins
            middle = x + width / 2 + (left - right) / 2
            floor = self.height - top - above - (height + tile.height) / 2 + bottom
            box = middle - cell.width / 2, floor, cell.width, cell.height
            across, up = self.width, self.height
            cell.draw(self.figure.add_axes((box[0] / across, box[1] / up, box[2] / across, box[3] / up)))
            self._text(middle, top, tile.heading, size=NORMAL, ha="center")
            self._text(middle - tile.notes_width / 2, top + above + height, "\n".join(tile.notes), color=GREY)
            x += width

    def _text(self, x: float, depth: float, text: str, **style: Any) -> None:
        if text:
            self.figure.text(
                x / self.width, 1 - depth / self.height, text, va="top", linespacing=1.3, **style
            )


def _cell(panel: Panel | Pair | Chart, room: float, names: list[str]) -> Cell:
    if isinstance(panel, Chart):
        return chart_cell(panel, names)
    return pair_cell(panel, room * 0.85) if isinstance(panel, Pair) else panel_cell(panel, room)


def _columns(tiles: list[_Tile]) -> int:
    """As many as make the page somewhat wider than tall, with rows that are about equally full."""
    width, height = max(tile.width for tile in tiles), max(tile.height for tile in tiles)
    wanted = max(round(math.sqrt(1.5 * len(tiles) * height / width)), int(950 // width), 1)
    return math.ceil(len(tiles) / math.ceil(len(tiles) / wanted))


def _row_heights(row: list[_Tile]) -> tuple[float, float, float]:
    """The heights of a row's headings, cells and notes."""
    return max(tile.above for tile in row), max(tile.height for tile in row), max(tile.below for tile in row)


def _height(text: str, size: float) -> float:
    return (text.count("\n") + 1) * size * _LEADING if text else 0
