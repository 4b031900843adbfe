"""SVG drawings, as a browser shows them.

A renderer draws the page. If the picture shows pen strokes and nothing else, the ink is their centre lines,
which are exact and can be counted. Otherwise the ink is the picture, and is traced like a scan. A drawing
that has only dark lines, and nothing that could hide them, need not be drawn.
"""

import math
import re
from collections.abc import Iterator
from itertools import compress
from pathlib import Path
from xml.etree.ElementTree import Element

import numpy as np

from grx import Format, GrxError, Ink, limits
from grx_formats.ink.css import resolve_colours
from grx_formats.ink.rendering import render
from grx_formats.ink.svg_paths import SHAPES, Outline, Page, mentions, page_of
from grx_formats.items import warn
from grx_formats.markup import parse

_NO_INK = {"text", "image", "feImage", "foreignObject", "metadata", "script"}  # and so no file is opened
_REFERENCE = re.compile(r"url\(\s*['\"]?(#[^'\")\s]+)")
_COPIES = 100_000  # elements that references may add
_ROUND_PEN = "*{stroke-linecap:round!important;stroke-linejoin:round!important}"
_PEN = 1.5  # pixels: the least width of a stroke in the first picture
_FIRST_SIDES = 128, 1024  # pixels: the least and the most for the page in the first picture
_LAST_SIDES = 400, 3000  # and for the ink in the picture that is traced
_TRACED_PEN = 4  # pixels: the width that the thinnest stroke should have there
_PALER = 0.15  # a fill that is lighter than its outline by this much is no ink


class Svg(Format):
    """SVG drawings. All that is painted is ink, but for text and embedded images."""

    def read(self, path: Path) -> Iterator[Ink]:
        document = parse(path, "svg", abbreviations=True)
        tags = {element.tag for element in document.iter()}
        _keep_ink(document)
        resolve_colours(document)
        _check_copies(document)
        ink = _ink(document, page_of(document))
        if "image" in tags:
            if ink is None:
                raise GrxError(
                    "the drawing has only an embedded image, which grx does not read; export it as PNG"
                )
            warn(path, "embedded images are left out; to read them, export the drawing as PNG")
        elif ink is None and tags & {"text", *SHAPES}:
            warn(
                path,
                "the drawing shows no ink" + "; text is not read, so turn it into paths" * ("text" in tags),
            )
        yield ink or Ink()


def _ink(document: Element, page: Page) -> Ink | None:
    stroked = [outline for outline in page.outlines if outline.width]
    lines = [line for outline in stroked for line in outline.lines]
    widths = [outline.width for outline in stroked for _ in outline.lines]
    if page.is_plain:
        return Ink(strokes=lines, widths=widths)
    thinnest, side = min(widths, default=math.inf), float(np.ptp(page.box, axis=0).max())
    pixel = float(np.clip(thinnest / _PEN, side / _FIRST_SIDES[1], side / _FIRST_SIDES[0]))
    _restyle(stroked, _PEN * pixel)
    first = render(document, page.box, pixel, _ROUND_PEN)
    if not first.ink.any():
        return None
    shares = first.shares_shown(lines)
    strokes, widths = list(compress(lines, shares > 0.5)), list(compress(widths, shares > 0.5))
    if not first.shows_only(strokes, widths):
        strokes = []
    elif (shares[shares > 0.5] == 1).all():
        return Ink(strokes=strokes, widths=widths if page.has_pen else None)
    box = first.inked_box(page.box)
    side = float(np.ptp(box, axis=0).max())
    pixel = float(np.clip(thinnest / _TRACED_PEN, side / _LAST_SIDES[1], side / _LAST_SIDES[0]))
    _restyle(stroked, _PEN * pixel)
    css = "" if mentions(document, "stroke-dasharray") else _ROUND_PEN  # which would close the gaps
    return render(document, box, pixel, css, first.paper).as_ink(strokes)


def _restyle(stroked: list[Outline], least_width: float) -> None:
    """Widen hairlines until they show, and empty the shapes that are paler than their outline."""
    for outline in stroked:
        style = [outline.style.strip("; \t\n")]
        if outline.fixed or outline.width < least_width:  # resvg does not know non-scaling strokes
            style.append(f"stroke-width:{max(outline.width, least_width) / outline.scale}")
        if outline.fill_contrast > _PALER:
            style.append("fill:white")
        outline.element.set("style", ";".join(filter(None, style)))


def _keep_ink(element: Element) -> None:
    """Drop what is no ink, foreign attributes, and references to other files."""
    named = {name.rpartition("}")[2]: value for name, value in element.items() if name.endswith("}href")}
    named |= {name: value for name, value in element.items() if "}" not in name}
    element.attrib = {name: value for name, value in named.items() if name != "href" or value[:1] == "#"}
    if element.tag == "symbol" and "viewBox" not in element.attrib:
        element.attrib.setdefault("overflow", "visible")  # or half of a stroke along its edge is cut off
    if element.tag == "switch":
        element.tag, element[:] = "g", [child for child in element if _is_supported(child)][:1]
    element[:] = [child for child in element if child.tag not in _NO_INK]
    for child in element:
        _keep_ink(child)


def _is_supported(choice: Element) -> bool:
    languages = {tag.strip().partition("-")[0] for tag in choice.get("systemLanguage", "en").split(",")}
    return (
        choice.tag not in ("title", "desc")
        and "requiredExtensions" not in choice.attrib
        and "en" in languages
    )


def _check_copies(document: Element) -> None:
    """Refuse copies, masks and patterns that refer to themselves, or that multiply one another."""
    named = {f"#{element.get('id')}": element for element in document.iter()}
    targets = {}
    for element in document.iter():
        names = _REFERENCE.findall(" ".join(map(str, element.attrib.values())))
        found = [
            named[name] for name in (element.get("href"), *names) if name in named and element.tag != "a"
        ]
        if found := [one for one in found if not one.tag.endswith("Gradient")]:
            targets[element] = found
    pending, copies = [(target, 1) for found in targets.values() for target in found], 0
    while pending:
        element, depth = pending.pop()
        limits.require_within(depth, limits.NESTING, "levels of <use>")
        limits.require_within(copies := copies + 1, _COPIES, "elements repeated by references")
        pending += [(child, depth + 1) for child in (*element, *targets.get(element, ()))]
