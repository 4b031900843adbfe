"""The contexts of InkML: which channels a trace has, and where its samples lie."""

import math
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from xml.etree.ElementTree import Element

import numpy as np

from grx import limits
from grx.values import Floats
from grx_formats.markup import fault_at

_ID = "http://www.w3.org/XML/1998/namespace}id"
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
class Context:
    """What is in force for a trace. By default, its channels are X and Y."""

    channels: dict[str, Element] = field(default_factory=lambda: {axis: Element("channel") for axis in "XY"})
    resolutions: dict[str, Element] = field(default_factory=dict)
    canvas: dict[str, Element] = field(default_factory=dict)  # its channels
    mapping: Element | None = None  # onto the canvas

    def placed(self, points: Floats) -> tuple[Floats, float | None]:
        """Samples of X and Y with y up and both in one unit, and that unit in metres, if it is known."""
        factors, unit = self._scale
        return (points if self.mapping is None else _mapped(points, self.mapping, self.names)) * factors, unit

    @cached_property
    def names(self) -> list[str]:
        return list(self.channels)

    @cached_property
    def _scale(self) -> tuple[Floats, float | None]:
        channels, resolutions = self.channels, self.resolutions
        if self.mapping is not None:
            channels, resolutions = self.canvas or _DEFAULT.channels, {}
        (x, x_unit), (y, y_unit) = (_step(channels[axis], resolutions.get(axis)) for axis in "XY")
        if (x is None) != (y is None):
            x = y = None
        across, down = (x or 1) * (x_unit or y_unit or 1), (y or 1) * (y_unit or x_unit or 1)
        left, up = (channels[axis].get("orientation") == "-ve" for axis in "XY")
        return np.array([-1 if left else 1, down / across * (1 if up else -1)]), across if x_unit else None


_DEFAULT = Context()


class Definitions:
    """The elements of a document that others refer to."""

    def __init__(self, document: Element) -> None:
        self.named = {name: e for e in document.iter() for name in (e.get(_ID), e.get("id")) if name}
        formats = [one for part in document.findall("definitions") for one in part.findall("traceFormat")]
        # Some programs define one format and never refer to it.
        self.default = Context(_channels(formats[0])) if len(formats) == 1 else _DEFAULT
        self._defined: dict[Element, Context] = {}

    def target(self, element: Element, reference: str) -> Element | None:
        name = element.get(reference, "").strip().removeprefix("#")
        if name and name not in self.named and not name.startswith("Default"):
            raise fault_at(element, f"{reference}= names {name[:40]!r}, which the file does not define")
        return self.named.get(name)

    def inherited(self, element: Element, current: Context, depth: int = 0) -> Context:
        """The context that `element` refers to, or else the `current` one."""
        if not element.get("contextRef"):
            return current
        if (target := self.target(element, "contextRef")) is None:
            return _DEFAULT
        if target not in self._defined:
            limits.require_within(depth, limits.NESTING, "contexts that refer to one another")
            self._defined[target] = self.changed(target, self.default, depth + 1)
        return self._defined[target]

    def changed(self, element: Element, current: Context, depth: int = 0) -> Context:
        """The context after a <context> or a <traceFormat>."""
        if element.tag == "traceFormat":
            return replace(current, channels=_channels(element))
        context, source = self.inherited(element, current, depth), self._part(element, "inkSource")
        for owner in source, element:
            if owner is not None and (described := self._part(owner, "traceFormat")) is not None:
                context = replace(context, channels=_channels(described))
        stated = (element if source is None else source).iter("channelProperty")
        resolutions = {p.get("channel", "").upper(): p for p in stated if p.get("name") == "resolution"}
        if resolutions or source is not None:
            context = replace(context, resolutions=resolutions)
        if (canvas := self._part(element, "canvas")) is not None:
            described = self._part(canvas, "traceFormat")
            context = replace(context, canvas={} if described is None else _channels(described))
        if (transform := self._part(element, "canvasTransform")) is not None:
            mapping = self._part(transform, "mapping")
            if mapping is not None and "mappingRef" in mapping.attrib:
                mapping = self.target(mapping, "mappingRef")
            moves = mapping is not None and mapping.get("type", "unknown") not in ("identity", "unknown")
            context = replace(context, mapping=mapping if moves else None)
        self._defined.setdefault(element, context)
        return context

    def _part(self, owner: Element, tag: str) -> Element | None:
        """A part is a child, or is referred to."""
        child = owner.find(tag)
        return self.target(owner, f"{tag}Ref") if child is None else child


def _channels(described: Element) -> dict[str, Element]:
    listed = list(described.iter("channel"))
    channels = {(channel.get("name") or "").upper(): channel for channel in listed}
    if not {"X", "Y"} <= channels.keys():
        raise fault_at(described, "the trace format has no channels X and Y")
    if len(channels) < len(listed):
        raise fault_at(described, "two channels of the trace format have the same name")
    return channels


def _step(channel: Element, resolution: Element | None) -> tuple[float | None, float | None]:
    """The units in one step of a channel, and the metres in a unit, as far as the file says."""
    unit = _METRES.get(channel.get("units", ""))
    if resolution is None:
        return None, unit
    with suppress(ValueError):
        if 0 < (steps := float(resolution.get("value", ""))) < math.inf:
            return 1 / steps, _METRES.get(resolution.get("units", "").removeprefix("1/"), unit)
    return None, unit


def _mapped(points: Floats, mapping: Element, channels: list[str]) -> Floats:
    """An affine mapping has a row for each channel of the canvas: a factor for each source, and a shift."""
    sources, targets = (
        [b.get(end) for b in mapping.findall("bind") if b.get(end)] for end in ("source", "target")
    )
    text = mapping.findtext("affine") or mapping.findtext("matrix") or ""
    try:
        matrix = np.array([row.split() for row in text.split(",") if row.strip()], np.float64, ndmin=2)
        names = sources or (channels if matrix.shape[1] == len(channels) + 1 else ["X", "Y"])
        if mapping.get("type") == "affine" and matrix.shape[1] == len(names) + 1:
            rows = matrix[[(targets or names).index(axis) for axis in "XY"]]
            placed: Floats = points @ rows[:, [names.index(axis) for axis in "XY"]].T + rows[:, -1]
            return placed
    except (ValueError, IndexError):
        pass
    raise fault_at(mapping, "of the mappings onto a canvas, grx reads only an affine one of X and Y")
