"""What both extractors start from: the centre lines of the ink."""

import math
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import Literal

import numpy as np

from grx import limits
from grx.errors import GrxError
from grx.interfaces.extractor import Extractor
from grx.options import option
from grx.values.arrays import Floats, Ints, frozen
from grx.values.ink import Grey, Ink

_PEN = 3.0  # pixels: the width at which strokes are drawn
_SIDE = 4000  # pixels: a drawing that needs a longer side is drawn with a wider pen
_CLEAR = 9  # standard deviations of the noise: ink that stands out less is looked at from further away


@dataclass(frozen=True)
class Sheet:
    """Ink as darkness. The pixel in column x and row y shows the point origin + pixel · (x - yi)."""

    dark: Grey
    level: float  # the darkness of typical ink
    noise: float
    origin: complex
    pixel: float


@dataclass(frozen=True)
class Lines:
    """Centre lines between nodes, in the ink's coordinates. Lines may be closed, or share both ends."""

    nodes: Floats
    kinds: list[str]
    dots: dict[int, float]  # the width of each node that is a dot
    edges: Ints
    curves: list[Floats]  # the points between the ends of each edge
    width: list[float]
    widths: list[tuple[float, ...]]  # along each edge
    shades: list[tuple[float, ...]]


class Tracer(Extractor):
    """The options of the extractors that follow centre lines."""

    ink: Literal["auto", "dark", "light"] = option("auto", "Whether an image's ink is darker than its paper.")
    pen: float | None = option(None, "Width of strokes; by default the file's, or from their size.", above=0)
    spur: float = option(0.5, "Prune branches that stand out by less, in stroke widths.", least=0, most=100)
    merge: float = option(1.0, "Merge junctions that are closer, in stroke widths.", least=0, most=100)
    corner: float = option(35.0, "The least turn that makes a corner, in degrees.", above=0, most=360)

    def lines(self, ink: Ink, bends: bool) -> Lines:
        from grx_ink.kernels import course, paths

        sheet = self._drawn(ink) if ink.image is None else self._scanned(ink.image)
        found = course.follow(
            sheet.dark, sheet.level, sheet.noise, self.spur, self.merge, math.radians(self.corner), bends
        )
        kept, edges, bounds, means, profiles = course.summarise(*found)
        points, radii, kinds = found[3:6]
        digits = 2 - math.floor(math.log10(sheet.pixel))
        places = (sheet.origin + sheet.pixel * points[kept].conj()).view(np.float64).reshape(-1, 2)
        places = frozen(places.round(digits))
        (curves, pieces), nodes = bounds.tolist(), kept[: bounds[0, 0]]
        limits.require_within(len(nodes), limits.NODES, "nodes")
        names = [paths.KINDS[kind] for kind in kinds[nodes].tolist()]
        widths = tuple((profiles[0] * sheet.pixel).round(digits).tolist())
        shades = tuple((profiles[1] / sheet.level).round(2).tolist())
        return Lines(
            places[: len(nodes)],
            names,
            {
                i: round(2 * float(radii[nodes[i]]) * sheet.pixel, digits)
                for i, n in enumerate(names)
                if n == "dot"
            },
            frozen(edges),
            [places[a:b] for a, b in pairwise(curves)],
            (means * sheet.pixel).round(digits).tolist(),
            [widths[a:b] for a, b in pairwise(pieces)],
            [shades[a:b] for a, b in pairwise(pieces)],
        )

    def _scanned(self, image: Grey) -> Sheet:
        from grx_ink.kernels import mask, paper

        if not image.size:
            return _blank()
        light = paper.is_light_on_dark(image) if self.ink == "auto" else self.ink == "light"
        top = len(image) - 1
        for pixel in (1, 2, 4):
            dark, noise = paper.darkness(image, 255 * light)
            level = mask.ink_level(dark, noise)
            if level > _CLEAR * noise:
                return Sheet(dark, level, noise, complex(-(pixel + 1) / 2, top + (pixel + 1) / 2), pixel)
            if not noise:
                break
            image = _halved(image)
        return _blank()

    def _drawn(self, ink: Ink) -> Sheet:
        from grx_ink.kernels import pen

        lines = ink.strokes + ink.areas
        starts = np.array([0, *accumulate(map(len, lines))])
        if not starts[-1]:
            return _blank()
        points = np.concatenate(lines).view(np.complex128).ravel()
        low, high, length = pen.measure(points, starts)
        box = high - low
        size = max(box.real, box.imag)
        if not math.isfinite(length + size):
            raise GrxError("the strokes are too far apart to measure")
        given = self.pen or (_fitting_pen(box, length) if ink.widths is None else ink.widths)
        widths = np.full(len(ink.strokes), given)
        thinnest, thickest = (float(widths.min()), float(widths.max())) if len(widths) else (size, 0.0)
        finest = (size + thickest) / (600 if ink.areas else 64)
        pixel = max(min(thinnest / _PEN, finest), (size + thickest) / _SIDE) or 1.0
        margin = math.ceil(max(thickest / pixel, _PEN) / 2) + 3
        origin = complex(low.real - margin * pixel, high.imag + margin * pixel)
        rows, columns = (int(side / pixel) + 2 * margin + 1 for side in (box.imag, box.real))
        dark = pen.draw(
            (points - origin).conj() / pixel, starts, np.maximum(widths / pixel, _PEN), rows, columns
        )
        return Sheet(dark, 255.0, 0.0, origin, pixel)


def _blank() -> Sheet:
    return Sheet(np.zeros((3, 3), np.uint8), 255.0, 0.0, 0j, 1.0)


def _halved(image: Grey) -> Grey:
    """The means of squares of four pixels, which have half the noise."""
    from PIL import Image

    return frozen(np.array(Image.fromarray(image).reduce(2)))


def _fitting_pen(box: complex, length: float) -> float:
    """A 40th of a drawing's size, or an eighth of the mean gap between its lines if they are dense."""
    size = max(box.real, box.imag)
    if not length:
        return size / 40 or 1.0
    density = length / size
    by_gaps = 8 * density * size / max(min(box.real, box.imag), size / 1e6)
    return size / round(max(40, min(by_gaps, 40 * density**3)))
