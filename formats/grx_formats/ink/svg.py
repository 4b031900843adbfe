"""The strokes and filled shapes of SVG drawings, through svgelements."""

import io
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, tostring

import numpy as np

from grx import Format, GrxError, Ink, limits
from grx.values import Floats
from grx_formats.ink.painting import Drawn, painted
from grx_formats.markup import fault_at, parse

_SHAPES = {"path", "line", "polyline", "polygon", "rect", "circle", "ellipse"}
_DRAWN = _SHAPES | {"svg", "g", "a", "switch", "defs", "symbol", "use", "style"}
_STRAY = re.compile(r"[^\s\d.,+\-emzlhvcsqta]", re.IGNORECASE)
_CONTEXTUAL = re.compile("auto|em|ex|v[wh]")  # a size that only a web page around the drawing can give
_IDLE_CSS = re.compile(r"!\s*important|(?<![\w-])[\w-]+\s*:\s*inherit")  # which svgelements misreads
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
        for side in "width", "height":
            if _CONTEXTUAL.search(document.get(side, "")):
                del document.attrib[side]
        try:
            _keep_drawn(document)
            _check_copies(document)
            drawing = svgelements.SVG.parse(io.BytesIO(tostring(document)), reify=False, on_error="raise")
            with np.errstate(all="ignore"):  # Ink refuses what is not finite
                shapes = (e for e in drawing.elements() if isinstance(e, svgelements.Shape) and _is_shown(e))
                drawn = [Drawn(shape, lines) for shape in shapes if (lines := _polylines(shape))]
                ink = painted(_on_page(drawn, drawing))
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
    return _IDLE_CSS.sub("", text) if name == "style" else text


def _keep_drawn(element: Element) -> None:
    """Leave only what can be ink, without namespaces. A symbol is drawn only where it is used."""
    element.attrib = {
        name.rpartition("}")[2]: _checked(value, name)
        for name, value in element.items()
        if name[0] != "#" and ("}" not in name or name.endswith("}href")) and value != "inherit"
    }
    if element.tag == "style":
        element.text = _IDLE_CSS.sub("", element.text or "")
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


def _on_page(shapes: list[Drawn], drawing: Any) -> list[Drawn]:
    """Without the scraps that lie beside the page, unless nothing lies on it."""
    if drawing.viewbox is None:
        return shapes
    low, high = (0, -drawing.height), (drawing.width, 0)

    def shows(line: Floats) -> bool:
        return not ((line.max(axis=0) < low) | (line.min(axis=0) > high)).any()

    return [shape for shape in shapes if any(map(shows, shape.lines))] or shapes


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
