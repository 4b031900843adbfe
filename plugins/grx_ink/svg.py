"""The strokes and filled shapes of SVG drawings, through svgelements."""

import io
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, tostring

import numpy as np

from grx import limits
from grx.errors import GrxError
from grx.interfaces.format import Format
from grx.markup import fault_at, parse
from grx.values.arrays import Floats
from grx.values.ink import Ink

_SHAPES = {"path", "line", "polyline", "polygon", "rect", "circle", "ellipse"}
_DRAWN = _SHAPES | {"svg", "g", "a", "switch", "defs", "symbol", "use", "style"}
_STRAY = re.compile(r"[^\s\d.,+\-emzlhvcsqta]", re.IGNORECASE)
_MALFORMED = (ValueError, TypeError, AttributeError, IndexError, ArithmeticError)  # what svgelements raises
_COPIES = 100_000  # elements that <use> may add
_STEPS = np.linspace(0, 1, 17)[1:, None]  # where a Bézier curve is sampled
_BERNSTEIN = {
    3: np.hstack([(1 - _STEPS) ** 2, 2 * _STEPS * (1 - _STEPS), _STEPS**2]),
    4: np.hstack(
        [(1 - _STEPS) ** 3, 3 * _STEPS * (1 - _STEPS) ** 2, 3 * _STEPS**2 * (1 - _STEPS), _STEPS**3]
    ),
}


class Svg(Format):
    """SVG drawings. Strokes and filled shapes are ink; text and embedded images are ignored."""

    def read(self, path: Path) -> Iterator[Ink]:
        import svgelements

        document = parse(path, "svg")
        embeds = document.find(".//image") is not None
        try:
            _keep_drawn(document)
            _check_copies(document)
            drawing = svgelements.SVG.parse(io.BytesIO(tostring(document)), reify=False, on_error="raise")
            with np.errstate(all="ignore"):  # Ink refuses what is not finite
                ink = _ink(
                    [e for e in drawing.elements() if isinstance(e, svgelements.Shape) and _is_shown(e)]
                )
        except _MALFORMED as error:
            raise _first_fault(parse(path)) from error
        if embeds and not (ink.strokes or ink.areas):
            raise GrxError(
                "the drawing has only an embedded image, which grx does not read; export it as PNG"
            )
        yield ink


def _first_fault(document: Element) -> GrxError:
    """svgelements does not say where it failed, so try each path and transform alone."""
    import svgelements

    for element in document.iter():
        for name, read in ("d", svgelements.Path().parse), ("transform", svgelements.Matrix):
            try:
                read(_checked(element.get(name, ""), name))
            except _MALFORMED:
                return fault_at(element, f"the {name}= of this <{element.tag}> is malformed")
    return GrxError("a path, a length or a colour of the drawing is malformed")


def _checked(text: str, name: str) -> str:
    """svgelements would end a path at a stray character, without a word."""
    if name == "d" and _STRAY.search(text):
        raise ValueError(text)
    return text


def _keep_drawn(element: Element) -> None:
    """Leave only what can be ink, without namespaces. A symbol is drawn only where it is used."""
    element.attrib = {
        name.rpartition("}")[2]: _checked(value, name)
        for name, value in element.items()
        if name[0] != "#" and ("}" not in name or name.endswith("}href"))
    }
    element[:] = [child for child in element if child.tag in _DRAWN]
    for place, child in enumerate(element):
        _keep_drawn(child)
        if child.tag == "symbol":
            element[place] = Element("defs")
            element[place].append(child)
        child.tag = "g" if child.tag in ("a", "switch", "symbol") else child.tag


def _check_copies(document: Element) -> None:
    """Refuse <use> elements that refer to themselves, or that multiply one another."""
    named = {f"#{element.get('id')}": element for element in document.iter()}
    pending, copies = [(use, 0) for use in document.iter("use")], 0
    while pending:
        element, depth = pending.pop()
        limits.require_within(depth, limits.NESTING, "levels of <use>")
        limits.require_within(copies := copies + 1, _COPIES, "elements repeated by <use>")
        target = named.get(element.get("href", "")) if element.tag == "use" else None
        pending += [(child, depth + 1) for child in (element if target is None else [target])]


def _is_shown(shape: Any) -> bool:
    opacity = str(shape.values.get("opacity", 1)).strip("0.% ")
    return bool(opacity) and shape.values.get("visibility") not in ("hidden", "collapse")


def _is_painted(colour: Any) -> bool:
    return colour is not None and colour.value is not None and colour.alpha > 0


def _ink(shapes: list[Any]) -> Ink:
    strokes, widths, filled = [], [], []
    for shape in shapes:
        lines, stroked = _polylines(shape), _is_painted(shape.stroke) and shape.stroke_width > 0
        bare = not {"fill", "stroke"} & shape.values["attributes"].keys() and shape.values["fill"] == "black"
        if stroked or (bare and not any(_is_closed(line) for line in lines)):
            strokes += lines
            widths += [shape.implicit_stroke_width if stroked else 0.0] * len(lines)
        elif lines and _is_painted(shape.fill):
            filled.append((shape, _outline(lines, shape.values.get("fill-rule") == "evenodd")))
    return Ink(strokes=strokes, widths=widths if all(widths) else None, areas=_areas(filled, strokes))


def _is_closed(line: Floats) -> bool:
    return len(line) > 2 and bool(np.allclose(line[0], line[-1]))


def _areas(filled: list[tuple[Any, Floats]], strokes: list[Floats]) -> list[Floats]:
    """The filled shapes but those in the paper's colour: white, or that of a rectangle behind all else."""
    if len(filled) + len(strokes) < 2 or not filled:
        return [outline for _, outline in filled]
    (first, behind), paper = filled[0], 1.0
    rest = np.concatenate([outline for _, outline in filled[1:]] + strokes)
    within = (behind.min(axis=0) <= rest.min(axis=0)).all() and (behind.max(axis=0) >= rest.max(axis=0)).all()
    if within and len(behind) <= 7:
        paper = first.fill.lightness
    return [outline for shape, outline in filled if abs(shape.fill.lightness - paper) > 0.15]


def _outline(lines: list[Floats], even_odd: bool) -> Floats:
    """One closed line around a shape's subpaths: it goes out to each and comes back the same way."""
    if even_odd and len(lines) > 1:  # holes must wind against what holds them
        from matplotlib.path import Path as Polygon

        starts = np.array([line[0] for line in lines])
        inside = np.array([Polygon(line).contains_points(starts) for line in lines])
        depths = inside.sum(axis=0) - inside.diagonal()
        areas = [np.sum(x * np.roll(y, 1) - y * np.roll(x, 1)) for x, y in (line.T for line in lines)]
        lines = [
            line[:: 1 if (a > 0) == d % 2 else -1] for line, a, d in zip(lines, areas, depths, strict=True)
        ]
    return np.concatenate([part for line in lines for part in (line, line[:1], lines[0][:1])])


def _polylines(shape: Any) -> list[Floats]:
    """The subpaths of a shape, transformed, with the y axis up."""
    import svgelements

    lines: list[list[Any]] = []
    for segment in shape.segments(transformed=False):
        if isinstance(segment, svgelements.Move):
            lines.append([[(segment.end.x, segment.end.y)]])
        elif isinstance(segment, svgelements.Linear):
            lines[-1].append([(segment.end.x, segment.end.y)])
        elif isinstance(segment, svgelements.Arc):
            lines[-1].append(segment.npoint(np.linspace(0, 1, 2 + int(abs(segment.sweep) * 16))[1:]))
        else:
            controls = [(point.x, point.y) for point in segment]
            lines[-1].append(_BERNSTEIN[len(controls)] @ controls)
    m = shape.transform
    turn, shift = np.array([[m.a, -m.b], [m.c, -m.d]], float), np.array([m.e, -m.f], float)
    return [np.concatenate(line) @ turn + shift for line in lines if len(line) > 1]
