"""Rasterisation of strokes and areas. The result does not depend on their order or direction."""

import math

import numpy as np

from grx.values import Complexes, Floats, Grey, Ints
from grx_geometry import inlined, inner, kernel
from grx_ink.paths import dot, norm


@kernel
def measure(points: Complexes, starts: Ints) -> tuple[complex, complex, float]:
    """Two opposite corners of the box around some polylines, and their total length."""
    low = high = points[0]
    length = 0.0
    for line in range(len(starts) - 1):
        for i in range(starts[line], starts[line + 1]):
            low = complex(min(low.real, points[i].real), min(low.imag, points[i].imag))
            high = complex(max(high.real, points[i].real), max(high.imag, points[i].imag))
            length += abs(points[i] - points[max(i - 1, starts[line])])
    return low, high, length


@inlined
def _segment(dark: Grey, a: complex, b: complex, radius: float) -> None:
    if (b.imag, b.real) < (a.imag, a.real):
        a, b = b, a
    reach, along = radius + 0.5, b - a
    inverse = 1 / max(dot(along, along), 1e-18)
    for y in range(math.ceil(a.imag - reach), int(b.imag + reach) + 1):
        first, last = 0.0, 1.0  # the part of the segment within reach of this row
        if along.imag > 1e-9:
            first, last = max((y - reach - a.imag) / along.imag, 0), min((y + reach - a.imag) / along.imag, 1)
        left, right = a.real + first * along.real, a.real + last * along.real
        for x in range(math.ceil(min(left, right) - reach), int(max(left, right) + reach) + 1):
            offset = complex(x, y) - a
            distance = norm(offset - min(max(dot(offset, along) * inverse, 0.0), 1.0) * along)
            dark[y, x] = max(dark[y, x], int(255 * min(reach - distance, 1.0)))


@inner
def _fill(dark: Grey, outline: Complexes) -> None:
    """Fill a polygon by the nonzero winding rule."""
    left, top, right, bottom = dark.shape[1], dark.shape[0], 0, 0
    for point in outline:
        left, right = min(left, int(point.real)), max(right, int(point.real) + 2)
        top, bottom = min(top, int(point.imag)), max(bottom, int(point.imag) + 1)
    crossings = np.zeros((max(bottom - top, 0), max(right - left, 0)), np.int16)
    for i in range(len(outline)):
        a, b = outline[i - 1], outline[i]
        a, b, sense = (a, b, 1) if a.imag < b.imag else (b, a, -1)
        for y in range(math.ceil(a.imag), math.ceil(b.imag)):
            x = a.real + (y - a.imag) / (b.imag - a.imag) * (b.real - a.real)
            crossings[y - top, math.ceil(x) - left] += sense
    for y in range(top, bottom):
        winding = 0
        for x in range(left, right):
            winding += crossings[y - top, x - left]
            if winding:
                dark[y, x] = 255


@kernel
def draw(points: Complexes, starts: Ints, widths: Floats, rows: int, columns: int) -> Grey:
    """Draw a stroke for each of `widths`, and fill the polylines that follow them."""
    dark = np.zeros((rows, columns), np.uint8)
    for line in range(len(starts) - 1):
        if line >= len(widths):
            _fill(dark, points[starts[line] : starts[line + 1]])
            continue
        for i in range(starts[line], starts[line + 1]):
            if i > starts[line] or starts[line + 1] == i + 1:
                _segment(dark, points[max(i - 1, starts[line])], points[i], widths[line] / 2)
    return dark
