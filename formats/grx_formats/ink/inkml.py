"""Pen strokes in the W3C's Ink Markup Language (Recommendation of 20 September 2011)."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple, TypeAlias
from xml.etree.ElementTree import Element

import numpy as np

from grx import Format, Ink, limits
from grx.values import Floats
from grx_formats.ink.inkml_contexts import Context, Definitions
from grx_formats.ink.inkml_samples import pen_down, positions
from grx_formats.markup import fault_at, parse

_DATA = "trace", "traceGroup", "traceView"
_VIEWED = 100_000  # traces and groups that views may show


class _Span(NamedTuple):
    """Some samples of a trace."""

    trace: Element
    samples: range


_Selection: TypeAlias = "_Span | list[_Selection]"


class InkML(Format):
    """InkML. All the traces of a file are one drawing, and its `truth` annotation is the class."""

    def read(self, path: Path) -> Iterator[Ink]:
        document = parse(path, "ink")
        yield Ink(strokes=list(_Drawing(document).strokes()), category=_truth(document))


def _truth(element: Element) -> str:
    """The class of the whole drawing, which may also be stated on a group that holds all of it."""
    for note in element.findall("annotation"):
        if note.get("type") == "truth" and (truth := (note.text or "").strip()):
            return truth
    parts = [child for child in element if child.tag in _DATA]
    return _truth(parts[0]) if len(parts) == 1 else ""


class _Drawing:
    def __init__(self, document: Element) -> None:
        self.document, self.definitions = document, Definitions(document)
        self.contexts: dict[Element, Context] = {}
        self._note_contexts(document, self.definitions.default)
        self.defined = {trace for part in document.iter("definitions") for trace in part.iter("trace")}
        self.viewed = 0

    def strokes(self) -> Iterator[Floats]:
        """In the unit of the first trace that has one."""
        common = None
        ends: dict[Element | None, Floats] = {}
        for trace, samples in self._shown():
            context = self.contexts[trace]
            points, unit = context.placed(positions(trace, context.names))
            common = common or unit
            if unit and common and unit != common:
                points *= unit / common
            part = slice(samples.start, samples.stop)
            points, down = points[part], pen_down(trace, context.names)
            runs = [points] if down is None else _runs(points, down[part])
            prior = ends.get(self.definitions.target(trace, "priorRef"))
            if prior is not None and runs and (down is None or down[0]):  # the pen was not lifted
                runs[0] = np.concatenate([prior, runs[0]])
            if runs and (down is None or down[-1]):
                ends[trace] = runs[-1][-1:]
            yield from (run for run in runs if len(run))

    def _note_contexts(self, parent: Element, context: Context) -> None:
        for element in parent:
            if element.tag in ("context", "traceFormat") and parent.tag != "definitions":
                context = self.definitions.changed(element, context)
            elif element.tag == "definitions":
                self._note_contexts(element, context)
            elif element.tag == "traceGroup":
                self._note_contexts(element, self.definitions.inherited(element, context))
            elif element.tag == "trace":
                self.contexts[element] = self.definitions.inherited(element, context)

    def _shown(self) -> Iterable[_Span]:
        """Every trace outside the definitions, and as much of those inside as a view shows."""
        whole = range(limits.FILE_BYTES)
        spans = [_Span(trace, whole) for trace in self.contexts if trace not in self.defined]
        for element in self.document if self.defined else ():  # other views only annotate what is drawn
            if element.tag in _DATA:
                found = _flattened(self._selected(element, 0))
                spans += [
                    span for span in found if span.trace in self.defined and span.trace in self.contexts
                ]
        return dict.fromkeys(span for span in spans if span.trace.get("type") != "penUp")

    def _selected(self, element: Element, depth: int) -> _Selection:
        self.viewed += 1
        limits.require_within(self.viewed, _VIEWED, "viewed traces")
        limits.require_within(depth, limits.NESTING, "levels of <traceView>")
        if element.tag == "trace":
            return _Span(element, range((element.text or "").strip().rstrip(",").count(",") + 1))
        if (target := self.definitions.target(element, "traceDataRef")) is None:
            return [self._selected(child, depth + 1) for child in element if child.tag in _DATA]
        whole = self._selected(target, depth + 1)
        try:
            first, last = ([int(n) for n in element.get(end, "").split(":") if n] for end in ("from", "to"))
            return _between(whole, first, last)
        except ValueError as error:
            raise fault_at(
                element, "from= and to= must count from 1, within what the view refers to"
            ) from error


def _between(whole: _Selection, first: list[int], last: list[int]) -> _Selection:
    """From the place `first` to the place `last`, inclusive. Each index of a place goes one level deeper."""
    size = len(whole.samples if isinstance(whole, _Span) else whole)
    start, stop = first[0] if first else 1, last[0] if last else size
    if (first or last) and not 1 <= start <= stop <= size:
        raise ValueError
    if isinstance(whole, _Span):
        return whole._replace(samples=whole.samples[start - 1 : stop])
    return [
        _between(whole[n - 1], first[1:] * (n == start), last[1:] * (n == stop))
        for n in range(start, stop + 1)
    ]


def _flattened(selection: _Selection) -> list[_Span]:
    return (
        [selection] if isinstance(selection, _Span) else [s for part in selection for s in _flattened(part)]
    )


def _runs(points: Floats, down: list[bool]) -> list[Floats]:
    """The stretches in which the pen is down."""
    changes = np.flatnonzero(np.diff([False, *down, False]))
    return [points[start:stop] for start, stop in changes.reshape(-1, 2)]
