"""Scans and drawings as one kind of raster, so that the later steps treat both alike."""

import math
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from grx import GrxError, Ink
from grx.values import Grey, frozen
from grx_ink.background import subtract_background
from grx_ink.binarisation import BORDER
from grx_ink.padding import unpadded
from grx_ink.rasterisation import draw, measure

_FAINTEST = 0.14  # of the ink's darkness: the faintest stroke
_CLEAR = 6  # standard deviations of the noise: with less contrast, the image is downsampled
_LEAST_TONE = 0.01  # the share of a two-tone image that each shade has at least
_SPECKLE = 0.002  # the share of pixels unlike all eight neighbours; random ones give 0.004 or more
_PEN = 3.0  # pixels: the width at which strokes are drawn
_SIDE = 4000  # pixels: a drawing that would need a longer side is drawn with a wider pen


class Raster(NamedTuple):
    """Ink as darkness. The pixel in column x and row y shows the point origin + pixel · (x - yi)."""

    dark: Grey
    level: float  # the darkness of typical ink
    faint: float  # and of the faintest stroke
    pen: float  # the width in pixels at which a drawing was drawn; 0 for a scan
    origin: complex
    pixel: float


_BLANK = Raster(np.zeros((1, 1), np.uint8), 255.0, 255.0, 0.0, 0j, 1.0)


def from_image(image: Grey, ink: str) -> Raster:
    """The raster of an image whose ink is "dark", "light" or, with "auto", whichever there is less of."""
    if not image.size:
        return _BLANK
    top = len(image) - 1
    image, row, column = unpadded(image)
    for pixel in 1.0, 2.0, 4.0:
        dark, level, noise = subtract_background(image, ink == "light", ink == "auto", False)
        if pixel == 1 and noise and level <= _CLEAR * noise and _is_two_tone(image):
            dark, level, noise = subtract_background(image, ink == "light", ink == "auto", True)
        if level > _CLEAR * noise:
            shift = (pixel - 1) / 2 - BORDER * pixel
            origin = complex(column + shift, top - row - shift)
            return Raster(dark, level, max(_FAINTEST * level, 3.5 * noise), 0.0, origin, pixel)
        if noise < 2:
            break
        image = _halved(image)
    return _BLANK


def _is_two_tone(image: Grey) -> bool:
    """Whether the image has two flat shades and no speckle, so that what seems noise is dense strokes."""
    darkest, brightest = int(image.min()), int(image.max())
    margin = (brightest - darkest) // 8
    dark, light = image <= darkest + margin, image >= brightest - margin
    if min(dark.mean(), light.mean()) < _LEAST_TONE or (dark | light).mean() < 0.6:
        return False
    from scipy import ndimage

    inked = image < (darkest + brightest) / 2
    around = ndimage.convolve(inked.astype(np.uint8), np.ones((3, 3), np.uint8))
    return bool(np.mean(around == np.where(inked, 1, 8)) < _SPECKLE)


def _halved(image: Grey) -> Grey:
    """The means of squares of four pixels, which have half the noise."""
    from PIL import Image

    return frozen(np.array(Image.fromarray(image).reduce(2)))


def from_strokes(ink: Ink, pen: float | None) -> Raster:
    """The raster of a drawing, at a resolution that its thinnest pen sets."""
    lines = ink.strokes + ink.areas
    starts = np.array([0, *accumulate(map(len, lines))])
    if not starts[-1]:
        return _BLANK
    points = np.concatenate(lines).view(np.complex128).ravel()
    low, high, length = measure(points, starts)
    box = high - low
    size = max(box.real, box.imag)
    if length + size > 1e100 or 0 < size < 1e-100:
        raise GrxError(f"the drawing is {size:.3g} across; scale it to between 1e-100 and 1e100")
    if pen or ink.widths is None:
        widths = [pen or _fitting_pen(box, length)] * len(ink.strokes)
    else:
        widths = ink.widths.tolist()
    thinnest, thickest = min(widths, default=size), max(widths, default=0.0)
    extent = size + thickest
    pixel = max(min(thinnest / _PEN, extent / (600 if ink.areas else 64)), extent / _SIDE) or 1.0
    margin = math.ceil(max(thickest / pixel, _PEN) / 2) + BORDER + 1
    origin = complex(low.real - margin * pixel, high.imag + margin * pixel)
    rows, columns = int(box.imag / pixel) + 2 * margin + 1, int(box.real / pixel) + 2 * margin + 1
    pens = np.array([max(width / pixel, _PEN) for width in widths])
    in_pixels = ((points - low).conj() + 1j * box.imag) / pixel + complex(margin, margin)
    dark = draw(in_pixels, starts, pens, rows, columns)
    return Raster(dark, 255.0, 255.0, 0.0 if ink.areas else max(thinnest / pixel, _PEN), origin, pixel)


def _fitting_pen(box: complex, length: float) -> float:
    """A 40th of a drawing's size or, if its lines are dense, an eighth of the mean gap between them."""
    size = max(box.real, box.imag)
    if not length:
        return size / 40 or 1.0
    density = length / size
    by_gaps = 8 * length / max(min(box.real, box.imag), size / 1e6)
    parts = max(40, min(by_gaps, 40 * density**3))
    return size / round(parts)  # rounded, so that the order of a sum cannot matter
