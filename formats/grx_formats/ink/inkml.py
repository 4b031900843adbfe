"""Pen strokes in the W3C's Ink Markup Language."""

import math
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from xml.etree.ElementTree import Element

import numpy as np

from grx import Format, Ink, limits
from grx.values import Floats
from grx_formats.markup import fault_at, parse

_ID = "http://www.w3.org/XML/1998/namespace}id"
_VALUE = re.compile(
    r"""\s*([!'"]?)\s*([-+]?\s*(?:\#[0-9A-Fa-f]+|(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)|[TF*?])"""
)
_MOST_CHANNELS = 24  # more than any pen has
_ORDERS = {"!": 0, "'": 1, '"': 2}  # a value itself, its change, and the change of its change
_METRES = {
    "m": 1,
    "cm": 0.01,
    "mm": 0.001,
    "himetric": 1e-5,
    "in": 0.0254,
    "pt": 0.0254 / 72,
    "pc": 0.0254 / 6,
}


@dataclass(frozen=True)
class _Layout:
    """Which values of a sample are x and y, and what they must be multiplied by."""

    channels: tuple[int, int] = (0, 1)
    signs: tuple[int, int] = (1, -1)
    aspect: float = 1.0  # a unit of y in units of x


class InkML(Format):
    """InkML. All the traces of a file are one drawing."""

    def read(self, path: Path) -> Iterator[Ink]:
        document = parse(path, "ink")
        named = {name: e for e in document.iter() for name in (e.get(_ID), e.get("id")) if name}
        yield Ink(strokes=list(_strokes(document, _Layout(), named)) + list(_viewed(document, named)))


def _strokes(elements: Iterable[Element], layout: _Layout, named: dict[str, Element]) -> Iterator[Floats]:
    for element in elements:
        if element.tag in ("context", "traceFormat"):
            layout = _described(element, layout, named, set())
        elif element.tag == "definitions" and len(formats := element.findall("traceFormat")) == 1:
            layout = _described(formats[0], layout, named, set())
        elif element.tag == "traceGroup":
            yield from _strokes(element, _referred(element, layout, named, set()), named)
        elif element.tag == "trace" and element.get("type") != "penUp":
            own = _referred(element, layout, named, set())
            yield _samples(element, own.channels) * (own.signs[0], own.signs[1] * own.aspect)


def _viewed(document: Element, named: dict[str, Element]) -> Iterator[Floats]:
    """The traces that are only defined, and then shown by a <traceView>."""
    views = {named.get(view.get("traceDataRef", "").removeprefix("#")) for view in document.iter("traceView")}
    return _strokes((e for e in document.iterfind("definitions/*") if e in views), _Layout(), named)


def _referred(element: Element, layout: _Layout, named: dict[str, Element], seen: set[str]) -> _Layout:
    """`layout` as changed by whatever `element` refers to."""
    for reference in ("contextRef", "inkSourceRef", "traceFormatRef"):
        name = element.get(reference, "").removeprefix("#")
        if name in named and name not in seen and len(seen) < limits.NESTING:
            seen.add(name)
            layout = _described(named[name], layout, named, seen)
    return layout


def _described(element: Element, layout: _Layout, named: dict[str, Element], seen: set[str]) -> _Layout:
    """`layout` as changed by a context, an ink source or a trace format."""
    layout = _referred(element, layout, named, seen)
    for described in element.iter("traceFormat"):
        channels = {(c.get("name") or "").upper(): (i, c) for i, c in enumerate(described.iter("channel"))}
        if not {"X", "Y"} <= channels.keys():
            raise fault_at(described, "the trace format has no channels X and Y")
        (x, across), (y, down) = channels["X"], channels["Y"]
        signs = (
            -1 if across.get("orientation") == "-ve" else 1,
            1 if down.get("orientation") == "-ve" else -1,
        )
        layout = replace(layout, channels=(x, y), signs=signs)
    steps = {
        p.get("channel"): _step(p) for p in element.iter("channelProperty") if p.get("name") == "resolution"
    }
    if steps.get("X") and steps.get("Y"):
        layout = replace(layout, aspect=steps["Y"] / steps["X"])
    return layout


def _step(resolution: Element) -> float:
    """The length of one unit of a channel, or 0 if the file does not say."""
    unit = _METRES.get(resolution.get("units", "").removeprefix("1/"), 1)
    try:
        step = unit / float(resolution.get("value", ""))
    except (ValueError, ZeroDivisionError):
        return 0.0
    return step if 0 < step < math.inf else 0.0


def _samples(trace: Element, channels: tuple[int, int]) -> Floats:
    samples = [sample for sample in (trace.text or "").split(",") if sample and not sample.isspace()]
    if len(samples) == 1 and len(samples[0].split()) > _MOST_CHANNELS:
        raise fault_at(trace, "the samples of a trace must be separated by commas, as in 10 20, 11 22")
    x, y = channels
    try:  # most files hold plain numbers
        points = np.array([(float(values[x]), float(values[y])) for values in map(str.split, samples)])
    except (ValueError, IndexError):
        rows = [_values(trace, number, sample, max(channels)) for number, sample in enumerate(samples, 1)]
        points = np.array([list(_decoded([row[channel] for row in rows])) for channel in channels]).T
    if not (finite := np.isfinite(points.reshape(-1, 2)).all(axis=1)).all():
        raise fault_at(trace, f"sample {finite.argmin() + 1} of the trace has no finite position")
    return points.reshape(-1, 2)


def _values(trace: Element, number: int, sample: str, last: int) -> list[tuple[str, str]]:
    """The prefix and the text of each value of a sample, up to the channel `last`."""
    values, place, sample = [], 0, " ".join(sample.split())
    while found := _VALUE.match(sample, place):
        values.append((found[1], found[2].replace(" ", "")))
        place = found.end()
    if len(values) <= last or (place < len(sample) and len(values) == last + 1):
        raise fault_at(trace, f"sample {number} of the trace, {sample[:40]!r}, lacks a number for X or Y")
    return values


def _decoded(values: list[tuple[str, str]]) -> Iterator[float]:
    """The positions that a channel's values stand for. A prefix holds until the next one."""
    order, position, change, given = 0, 0.0, 0.0, 0.0
    for prefix, text in values:
        order = _ORDERS.get(prefix, order)
        if text in "TF?":
            given = math.nan
        elif text != "*":  # which repeats the value before
            given = float.fromhex(text.replace("#", "0x")[:200]) if "#" in text else float(text)
        change = (given - position, given, change + given)[order]
        position = position + change if order else given
        yield position
