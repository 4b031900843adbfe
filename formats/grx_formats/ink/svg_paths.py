"""What a renderer does not tell of an SVG drawing: its page and its centre lines, through svgelements."""

import io
import re
from collections.abc import Iterator
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element

import numpy as np

from grx import GrxError
from grx.values import Floats
from grx_formats.markup import fault_at, serialised

SHAPES = {"path", "line", "polyline", "polygon", "rect", "circle", "ellipse"}

_DRAWN = SHAPES | {"svg", "g", "a", "defs", "symbol", "use"}
_PLAIN_TAGS = SHAPES | {"svg", "g", "title", "desc"}
_PLAIN_PAINT = re.compile(r"none|black|currentColor|#[0-9a-fA-F]{3}|#[0-9a-fA-F]{6}")
_PLAIN_NAME = re.compile(
    r"#line|id|class|style|version|viewBox|overflow|width|height|d|points|[cr]?[xy][12]?|r|transform"
    r"|stroke-(width|linecap|linejoin|miterlimit)|font-[\w-]+|data-[\w-]+"
)
_DARK = 0.75  # the lightness up to which a stroke surely shows on white
_NUMBER = "data-grx"  # the attribute by which a shape leads back to its element
_STRAY = re.compile(r"[^\s\d.,+\-emzlhvcsqta]", re.IGNORECASE)
_CONTEXTUAL = re.compile("auto|em|ex|v[wh]")  # a size that only a web page around the drawing can give
_MISREAD_CSS = re.compile(r"!\s*important|(?<![\w-])(?:[\w-]+\s*:\s*inherit|(?:width|height)\s*:[^;}]*)")
_MALFORMED = (ValueError, TypeError, AttributeError, IndexError, ArithmeticError)  # what svgelements raises
_LARGEST = 1e30  # resvg counts in single precision
_STEPS = np.linspace(0, 1, 17)[1:, None]  # where a Bézier curve is sampled
_BERNSTEIN = {
    3: np.hstack([(1 - _STEPS) ** 2, 2 * _STEPS * (1 - _STEPS), _STEPS**2]),
    4: np.hstack(
        [(1 - _STEPS) ** 3, 3 * _STEPS * (1 - _STEPS) ** 2, 3 * _STEPS**2 * (1 - _STEPS), _STEPS**3]
    ),
}


class Outline(NamedTuple):
    """The subpaths of a shape, in the page's units with y up."""

    element: Element
    style: str
    lines: list[Floats]
    width: float  # of its stroke, or 0 if it seems to have none
    scale: float  # from its own units to the page's
    fixed: bool  # whether the stroke keeps its width at any scale
    fill_contrast: float  # by how much the fill is lighter than the stroke, from -1 to 1
    bare: bool  # whether it is a dark line with no fill


class Page(NamedTuple):
    box: Floats  # the bottom left and the top right corner
    outlines: list[Outline]
    has_pen: bool  # whether the widths are the file's own
    is_plain: bool  # whether the page is sure to show its outlines and nothing else


def page_of(document: Element) -> Page:
    """The page of `document`, whose root is given its size in pixels and, if it sets no paint, a pen."""
    for side in "width", "height":
        if _CONTEXTUAL.search(document.get(side, "")):
            del document.attrib[side]
    sized = "viewBox" in document.attrib or all(
        document.get(side, "%")[-1:] != "%" for side in ("width", "height")
    )
    width, height, outlines = _outlines(document)
    document.attrib |= {"x": "0", "y": "0", "width": str(width), "height": str(height), "overflow": "visible"}
    box, has_pen = np.array([(0, -height), (width, 0)], np.float64), True
    if lines := [line for outline in outlines for line in outline.lines]:
        points = np.concatenate(lines)
        if not np.abs(points).max() < _LARGEST:
            raise GrxError(f"the coordinates of the drawing must be finite, and below {_LARGEST:g}")
        low, high = points.min(axis=0), points.max(axis=0)
        if not sized or (high < box[0]).any() or (low > box[1]).any():
            margin = (high - low).max() / 20 + max(outline.width for outline in outlines) or 1.0
            box = np.array([low - margin, high + margin])
        if not mentions(document, "fill") and not any(map(_is_closed, lines)):
            document.set("fill", "none")  # open paths that ask for no fill are meant as pen strokes
            if not (has_pen := mentions(document, "stroke")):
                document.set("stroke", "black")
                outlines = [
                    one._replace(width=np.ptp(box, axis=0).max() / 100, fixed=True) for one in outlines
                ]
    if not 0 < np.ptp(box, axis=0).min() <= np.abs(box).max() < _LARGEST:
        raise fault_at(document, "the width and height of the drawing must be finite and above 0")
    within = bool(lines) and bool((box[0] <= low).all() and (high <= box[1]).all())
    plain = within and all(outline.bare for outline in outlines) and all(map(_is_plain, document.iter()))
    return Page(box, outlines, has_pen, plain and document.find(".//svg") is None)


def _is_plain(element: Element) -> bool:
    """Whether it uses only what svgelements reads as a browser does."""
    declared = (part.partition(":") for part in element.get("style", "").split(";") if part.strip())
    settings = [*element.items(), *((name.strip(), value) for name, _, value in declared)]
    return element.tag in _PLAIN_TAGS and all(
        _PLAIN_PAINT.fullmatch(value.strip()) if name in ("stroke", "fill") else _PLAIN_NAME.fullmatch(name)
        for name, value in settings
    )


def _is_closed(line: Floats) -> bool:
    return len(line) > 2 and np.allclose(line[0], line[-1])


def mentions(document: Element, paint: str) -> bool:
    """Whether any element or style sheet sets this property."""
    return any(
        paint in one.attrib
        or paint in one.get("style", "")
        or (one.tag == "style" and paint in (one.text or ""))
        for one in document.iter()
    )


def _outlines(document: Element) -> tuple[float, float, list[Outline]]:
    elements = [element for element in document.iter() if element.tag in SHAPES]
    for number, element in enumerate(elements):
        element.set(_NUMBER, str(number))
        if _STRAY.search(element.get("d", "")):  # the path would end there, without a word
            raise fault_at(element, f"the d= of this <{element.tag}> is malformed")
    try:
        return _parsed(document, elements, "raise")
    except _MALFORMED:
        _require_sound_paths(document)
    try:  # what is left is most likely paint that only the renderer knows
        return _parsed(document, elements, "ignore")
    except _MALFORMED as error:
        raise GrxError("a length or a transform of the drawing is malformed") from error


def _parsed(document: Element, elements: list[Element], on_error: str) -> tuple[float, float, list[Outline]]:
    import svgelements

    simple = _simplified(document, {f"#{one.get('id')}": one for one in document.iter("symbol")})
    simple.insert(0, sheet := Element("style"))  # svgelements applies a style only to what follows it
    sheet.text = _MISREAD_CSS.sub("", "".join(style.text or "" for style in document.iter("style")))
    drawing = svgelements.SVG.parse(io.StringIO(serialised(simple)), reify=False, on_error=on_error)
    with np.errstate(all="ignore"):  # what is not finite is refused later
        shapes = (one for one in drawing.elements() if isinstance(one, svgelements.Shape))
        outlines = [_outline(shape, elements[int(shape.values[_NUMBER])]) for shape in shapes]
    return float(drawing.width), float(drawing.height), [outline for outline in outlines if outline.lines]


def _simplified(element: Element, symbols: dict[str, Element]) -> Element:
    """A copy with only what svgelements understands."""
    copy = Element("g" if element.tag in ("a", "symbol") else element.tag)
    copy.attrib = {name: value for name, value in element.items() if value != "inherit"}
    if "style" in copy.attrib:
        copy.set("style", _MISREAD_CSS.sub("", copy.attrib["style"]))
    if element.tag == "use" and (symbol := symbols.get(element.get("href", ""))) is not None:
        _fit_symbol(copy, symbol)
    copy.extend(_simplified(child, symbols) for child in element if child.tag in _DRAWN)
    if element.tag != "symbol":
        return copy
    (hidden := Element("defs")).append(copy)  # a symbol is drawn only where it is used
    return hidden


def _fit_symbol(use: Element, symbol: Element) -> None:
    import svgelements

    sides = [use.get(side, symbol.get(side, "%")) for side in ("width", "height")]
    if "viewBox" in symbol.attrib and "%" not in "".join(sides):
        given = use.attrib.pop("x", 0), use.attrib.pop("y", 0), *sides
        place = [svgelements.Length(length).value(ppi=96) for length in given]
        view = svgelements.Viewbox(symbol.get("viewBox"))
        fit = view.viewbox_transform(
            *place, view.x, view.y, view.width, view.height, symbol.get("preserveAspectRatio")
        )
        use.set("transform", f"{use.get('transform', '')} {fit}")


def _require_sound_paths(document: Element) -> None:
    """svgelements does not say where it failed, so try each path and transform alone."""
    import svgelements

    for element in document.iter():
        for name, read in ("d", svgelements.Path().parse), ("transform", svgelements.Matrix):
            try:
                read(element.get(name, ""))
            except _MALFORMED as error:
                raise fault_at(element, f"the {name}= of this <{element.tag}> is malformed") from error


def _outline(shape: Any, element: Element) -> Outline:
    scale = abs(shape.transform.determinant) ** 0.5
    fixed = "non-scaling-stroke" in shape.values.get("vector-effect", "")
    stroke, fill = (_lightness(colour) for colour in (shape.stroke, shape.fill))
    width = 0.0 if stroke is None or not scale else max(shape.stroke_width * (1 if fixed else scale), 0.0)
    contrast = 0.0 if stroke is None or fill is None else fill - stroke
    bare = width > 0 and fill is None and stroke is not None and stroke < _DARK
    style = element.get("style", "")
    return Outline(element, style, list(_lines(shape)), width, scale or 1.0, fixed, contrast, bare)


def _lightness(colour: Any) -> float | None:
    """On white paper."""
    if colour is None or colour.value is None:
        return None
    return float(1 - (1 - colour.lightness) * colour.opacity)


def _lines(shape: Any) -> Iterator[Floats]:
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
    return (np.concatenate(line) @ turn + shift for line in lines if len(line) > 1)
