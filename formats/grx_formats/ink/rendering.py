"""A part of an SVG page as a grey picture, drawn by resvg."""

import io
import re
from dataclasses import dataclass
from functools import cached_property
from xml.etree.ElementTree import Element

import numpy as np

from grx import GrxError, Ink, limits
from grx.values import Bools, Floats, Grey, Ints
from grx_formats.markup import serialised

_NO_FILTERS = "*{filter:none!important}"  # shadows and blurs are no ink, and can take minutes
_BACKGROUND = re.compile(r"background(?:-color)?\s*:([^;]+)")
_VISIBLE = 20  # grey levels from the paper; yellow on white has 29
_WHITE = 255
_CHUNK, _PLACES = 2**20, 10_000_000  # pixels handled at once, and along all strokes: bounds on memory
_BARE = 0.1  # a page with a larger share unpainted has no background of its own
_MARGIN = 0.3  # of the picture's size: the paper put around it, so that the ink is the smaller part


@dataclass(frozen=True)
class Rendering:
    """A picture whose top left `corner` and `pixel` width are in the page's units, with y up."""

    grey: Grey
    paper: int
    corner: Floats
    pixel: float

    @cached_property
    def ink(self) -> Bools:
        return np.abs(self.grey.astype(np.int16) - self.paper) > _VISIBLE

    def shares_shown(self, lines: list[Floats]) -> Floats:
        """How much of each line lies on ink. A place on the page's very edge counts as on the page."""
        places, owners = self._along(lines, 1.0)
        inside = places.clip(0, np.subtract(self.grey.shape, 1))
        shown = self.ink[*inside.T] & (np.abs(places - inside) <= 1).all(axis=1)
        return np.bincount(owners, shown, len(lines)) / np.bincount(owners, minlength=len(lines))

    def shows_only(self, lines: list[Floats], widths: list[float]) -> bool:
        """Whether all ink lies on these strokes."""
        stray, size = self.ink.copy(), max(self.grey.shape)
        radii = np.minimum(np.array(widths) / self.pixel * 0.55 + 2.5, size).astype(np.int64)
        for radius in np.unique(radii).tolist():
            disc = np.argwhere(np.hypot(*np.ogrid[-radius : radius + 1, -radius : radius + 1]) < radius + 0.5)
            places, _ = self._along([lines[k] for k in np.flatnonzero(radii == radius)], radius / 3)
            for chunk in np.array_split(places - radius, len(places) * len(disc) // _CHUNK + 1):
                rows, columns = (chunk[:, axis, None] + disc[:, axis] for axis in (0, 1))
                np.put(stray, np.ravel_multi_index((rows, columns), stray.shape, mode="clip"), False)
        return not stray.any()

    def _along(self, lines: list[Floats], step: float) -> tuple[Ints, Ints]:
        """The rows and columns of places at most `step` pixels apart on the lines, and the line of each."""
        points = ((np.concatenate([np.empty((0, 2)), *lines]) - self.corner) / self.pixel * (1, -1))[:, ::-1]
        points = points.clip(-max(self.grey.shape), 2 * max(self.grey.shape))
        owners = np.repeat(np.arange(len(lines)), np.array(list(map(len, lines)), np.int64))
        moves = np.diff(points, axis=0, append=points[-1:]) * (np.diff(owners, append=-1) == 0)[:, None]
        counts = (np.hypot(*moves.T) / step).astype(np.int64) + 1
        limits.require_within(int(counts.sum()), _PLACES, "pixels along the strokes")
        rows = np.repeat(np.arange(len(points)), counts)
        shares = (np.arange(len(rows)) - (counts.cumsum() - counts)[rows]) / counts[rows]
        return np.floor(points[rows] + shares[:, None] * moves[rows]).astype(np.int64), owners[rows]

    def inked_box(self, page: Floats) -> Floats:
        """The bottom left and top right corner of the ink, with a little of the `page` around it."""
        columns, rows = (np.flatnonzero(self.ink.any(axis=axis)) for axis in (0, 1))
        corners = np.array([(columns[0] - 2, -rows[-1] - 3), (columns[-1] + 3, -rows[0] + 2)])
        box: Floats = (self.corner + corners * self.pixel).clip(*page)
        return box

    def as_ink(self, strokes: list[Floats]) -> Ink:
        margin = round(_MARGIN * min(self.grey.shape)) + 4
        image = np.pad(self.grey, margin, constant_values=self.paper)
        x, y = self.corner + self.pixel * np.array([0.5 - margin, 0.5 + margin - len(image)])
        return Ink(image, strokes, origin=(x, y), pixel=self.pixel)


def render(document: Element, box: Floats, pixel: float, css: str, paper: int | None = None) -> Rendering:
    """The part of the page within `box`. Without the shade of its `paper`, that is found from the picture."""
    import resvg_py
    from PIL import Image

    (left, _), (_, top) = box.tolist()
    columns, rows = np.maximum(np.ptp(box, axis=0) / pixel, 1).round().astype(int).tolist()
    view = f"{left} {-top} {columns * pixel} {rows * pixel}"
    frame = Element(
        "svg", xmlns="http://www.w3.org/2000/svg", width=str(columns), height=str(rows), viewBox=view
    )
    if background := _BACKGROUND.search(document.get("style", "")):
        frame.set("style", f"background-color:{background[1]}")
    frame.append(document)
    try:
        png = resvg_py.svg_to_bytes(
            serialised(frame), skip_system_fonts=True, dpi=96, style_sheet=_NO_FILTERS + css
        )
    except BaseException as error:
        if not isinstance(error, ValueError) and type(error).__name__ != "PanicException":  # Rust's, unnamed
            raise
        raise GrxError(f"the drawing cannot be rendered: {error}") from error
    shades, opacity = Image.open(io.BytesIO(png), formats=["PNG"]).convert("LA").split()

    def laid_on(shade: int) -> Grey:
        return np.asarray(Image.composite(shades, Image.new("L", shades.size, shade), opacity))

    grey = laid_on(_WHITE)
    if paper is None:
        paper = _paper(grey, bare=opacity.histogram()[0] / grey.size)
    return Rendering(grey if paper == _WHITE else laid_on(paper), paper, np.array([left, top]), pixel)


def _paper(grey: Grey, bare: float) -> int:
    """The shade of the background. `bare` is the share of the picture, laid on white, that has no paint."""
    if bare >= _BARE:
        return _WHITE if grey.min() < _WHITE - _VISIBLE else 0  # white paint on nothing must show too
    rim = np.concatenate([grey[0], grey[-1], grey[:, 0], grey[:, -1]])
    if 2 * np.count_nonzero(rim == _WHITE) > len(rim):  # a bold glyph may cover most of its page
        return _WHITE
    return int(np.median(grey[::3, ::3]))
