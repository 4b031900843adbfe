"""The text of an InkML trace: samples of values, which may be coded as differences."""

import math
import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element

import numpy as np

from grx.values import Floats
from grx_formats.markup import fault_at

_VALUE = re.compile(
    r"""\s*([!'"]?)\s*([-+]?\s*(?:\#[0-9A-Fa-f]+|(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)|[TF*?])"""
)
_MOST_CHANNELS = 24  # more than any pen has
_ORDERS = {"!": 0, "'": 1, '"': 2}  # a value itself, its change, and the change of its change


def positions(trace: Element, channels: list[str]) -> Floats:
    """The X and Y of each sample."""
    samples, x, y = _samples(trace), channels.index("X"), channels.index("Y")
    if len(samples) == 1 and len(samples[0].split()) > _MOST_CHANNELS:
        raise fault_at(trace, "the samples of a trace must be separated by commas, as in 10 20, 11 22")
    try:  # most files hold plain numbers
        cells = [cell for values in map(str.split, samples) for cell in (values[x], values[y])]
        points = np.array(list(map(float, cells)))
    except (ValueError, IndexError):
        rows = [_values(trace, number, sample, max(x, y)) for number, sample in enumerate(samples, 1)]
        points = np.array([list(_decoded([row[channel] for row in rows])) for channel in (x, y)]).T
    if not (finite := np.isfinite(points)).all():
        raise fault_at(trace, f"sample {finite.argmin() // 2 + 1} of the trace has no finite position")
    return points.reshape(-1, 2)


def pen_down(trace: Element, channels: list[str]) -> list[bool] | None:
    """Whether the pen is down at each sample, by the tip switch or, in an indeterminate trace, the force."""
    name = "F" if "S" not in channels and trace.get("type") == "indeterminate" else "S"
    if name not in channels:
        return None
    channel = channels.index(name)
    rows = (_values(trace, number, sample, 0) for number, sample in enumerate(_samples(trace), 1))
    given = [row[channel] if channel < len(row) else ("", "?") for row in rows]
    values = [(prefix, {"T": "1", "F": "0"}.get(text, text)) for prefix, text in given]
    down = [True]
    for value in _decoded(values):  # an intermittent channel keeps its value until it is given again
        down.append(down[-1] if math.isnan(value) else value > 0)
    return down[1:] or None


def _samples(trace: Element) -> list[str]:
    return [sample for sample in (trace.text or "").split(",") if sample and not sample.isspace()]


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
