"""Measurements in the grey values, to a fraction of a pixel."""

import numpy as np

from grx.values import Grey
from grx_geometry import inlined


@inlined
def shade(dark: Grey, point: complex) -> float:
    """The darkness between pixels."""
    if not (0 <= point.real < dark.shape[1] - 1 and 0 <= point.imag < dark.shape[0] - 1):
        return 0.0
    x, y = np.uint32(point.real), np.uint32(point.imag)
    right, down = point.real - x, point.imag - y
    upper = (1 - right) * dark[y, x] + right * dark[y, x + 1]
    lower = (1 - right) * dark[y + 1, x] + right * dark[y + 1, x + 1]
    return float(upper + down * (lower - upper))


@inlined
def to_edge(dark: Grey, point: complex, direction: complex, peak: float, reach: float) -> float:
    """How far it is to where the darkness has fallen to half of `peak`, or infinity if past `reach`."""
    step, distance, before = max(0.7, reach / 12), 0.0, peak
    while distance < reach:
        value = shade(dark, point + (distance + step) * direction)
        if value >= peak / 2:
            distance, before = distance + step, value
        elif step > 1:
            step /= 2
        else:
            return distance + step * (before - peak / 2) / (before - value)
    return np.inf
