"""Which of the strokes and fills of SVG shapes are ink, and which are paper."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from grx import Ink
from grx.values import Floats

_WHITE = 1.0
_ALIKE = 0.15  # colours that differ less in lightness are one
_BOXY = 0.9  # the share of the drawing's bounding box that a background covers


class Drawn(NamedTuple):
    """A shape of svgelements, with its subpaths."""

    shape: Any
    lines: list[Floats]

    @property
    def fill(self) -> float | None:
        """The lightness of the fill."""
        return _lightness(self.shape.fill)

    @property
    def stroke(self) -> float | None:
        return _lightness(self.shape.stroke) if self.shape.stroke_width > 0 else None

    @property
    def states_fill(self) -> bool:
        """Whether the fill is more than the default black."""
        return "fill" in self.shape.values["attributes"] or self.shape.values["fill"] != "black"

    @property
    def closed(self) -> bool:
        return any(len(line) > 2 and np.allclose(line[0], line[-1]) for line in self.lines)

    @property
    def width(self) -> float:
        fixed = "non-scaling-stroke" in self.shape.values.get("vector-effect", "")
        return float(self.shape.stroke_width if fixed else self.shape.implicit_stroke_width)

    def outline(self) -> Floats:
        even_odd = self.shape.values.get("fill-rule") == "evenodd" and len(self.lines) > 1
        return _joined(_alternating(self.lines) if even_odd else self.lines)


def painted(shapes: list[Drawn]) -> Ink:
    """All paint that differs from the paper. If none does, all paint, unless it lies on a white box."""
    background = _background(shapes)
    ink = _on_paper(shapes, _WHITE if background is None else background)
    return ink if ink.strokes or ink.areas or _alike(background, _WHITE) else _on_paper(shapes, None)


def _on_paper(shapes: list[Drawn], paper: float | None) -> Ink:
    strokes: list[Floats] = []
    widths: list[float] = []
    areas: list[Floats] = []
    for drawn in shapes:
        fill, stroke = drawn.fill, drawn.stroke
        stroked = stroke is not None and not _alike(stroke, paper)
        unpainted = not (stroked or drawn.states_fill or "stroke" in drawn.shape.values["attributes"])
        if stroked or (unpainted and not drawn.closed):
            strokes += drawn.lines
            widths += [drawn.width if stroked else 0.0] * len(drawn.lines)
            if _alike(fill, stroke) and drawn.states_fill and drawn.closed:
                areas.append(drawn.outline())
        elif _alike(fill, paper):
            _punch(areas, drawn.outline())
        elif fill is not None:
            areas.append(drawn.outline())
    return Ink(strokes=strokes, widths=widths if all(widths) else None, areas=areas)


def _background(shapes: list[Drawn]) -> float | None:
    """The lightness of a box behind all else."""
    if not shapes or (box := shapes[0]).fill is None or not (box.states_fill or box.stroke is None):
        return None
    outline, points = box.outline(), np.concatenate([line for one in shapes for line in one.lines])
    return box.fill if abs(_area(outline)) > _BOXY * np.ptp(points, axis=0).prod() else None


def _punch(areas: list[Floats], hole: Floats) -> None:
    """Cut `hole` out of the topmost area, if that holds it."""
    if areas and _within(hole, areas[-1]).all():
        areas[-1] = _joined([areas[-1], hole[:: -1 if _area(hole) * _area(areas[-1]) > 0 else 1]])


def _alternating(lines: list[Floats]) -> list[Floats]:
    """The subpaths, turned so that each winds against what holds it."""
    starts = np.array([line[0] for line in lines])
    inside = np.array([_within(starts, line) for line in lines])
    depths = inside.sum(axis=0) - inside.diagonal()
    return [line[:: 1 if (_area(line) > 0) == d % 2 else -1] for line, d in zip(lines, depths, strict=True)]


def _within(points: Floats, outline: Floats) -> NDArray[np.bool_]:
    from matplotlib.path import Path as Polygon

    return Polygon(outline).contains_points(points)


def _joined(lines: list[Floats]) -> Floats:
    """One closed line around several: it goes out to each and comes back the same way."""
    return np.concatenate([part for line in lines for part in (line, line[:1], lines[0][:1])])


def _area(line: Floats) -> float:
    x, y = line.T
    return float(x @ np.roll(y, 1) - y @ np.roll(x, 1)) / 2


def _lightness(colour: Any) -> float | None:
    return None if colour is None or colour.value is None or not colour.alpha else float(colour.lightness)


def _alike(a: float | None, b: float | None) -> bool:
    return a is not None and b is not None and abs(a - b) <= _ALIKE
