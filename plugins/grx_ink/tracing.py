"""What both extractors start from: the centre lines of the ink."""

import math
from itertools import pairwise
from typing import Literal, NamedTuple

from grx import Extractor, Ink, limits, option
from grx.values import Attributes, Floats, FrozenMap, Ints, frozen


class Lines(NamedTuple):
    """Centre lines between nodes, in the ink's coordinates."""

    nodes: Floats
    kinds: list[str]
    sizes: list[float]  # the width of each node that is a dot
    edges: Ints
    curves: list[Floats]  # the points between the ends of each edge
    widths: list[float]
    pieces: list[int]  # where each edge's rows of `profile` begin, and where the last ends
    profile: Floats  # the width and the shade of each piece


class Tracer(Extractor):
    """The options of the extractors that follow centre lines."""

    ink: Literal["auto", "dark", "light"] = option("auto", "Whether an image's ink is darker than its paper.")
    pen: float | None = option(
        None, "Width of pen strokes; by default the file's, or from their size.", above=0
    )
    spur: float = option(0.25, "Prune branches that stand out by less, in stroke widths.", least=0, most=100)
    merge: float = option(1.0, "Merge junctions that are closer, in stroke widths.", least=0, most=100)
    corner: float = option(35.0, "The least turn that makes a corner, in degrees.", above=0, most=360)

    def lines(self, ink: Ink, bends: bool) -> Lines:
        """Without `bends`, a line may be closed or share both its ends with another."""
        from grx_ink.paths import KINDS  # late, as these load numba
        from grx_ink.pipeline import vectorise
        from grx_ink.raster import from_image, from_strokes

        raster = from_strokes(ink, self.pen) if ink.image is None else from_image(ink.image, self.ink)
        if ink.image is not None:
            origin = complex(*ink.origin) + ink.pixel * raster.origin
            raster = raster._replace(origin=origin, pixel=ink.pixel * raster.pixel)
        options = self.spur, self.merge, math.radians(self.corner), bends
        places, kinds, sizes, edges, bounds, widths, profile = vectorise(raster.dark, raster[1:], options)
        limits.require_within(len(kinds), limits.NODES, "nodes")
        places, (starts, pieces) = frozen(places), bounds.tolist()
        return Lines(
            places[: len(kinds)],
            [KINDS[kind] for kind in kinds.tolist()],
            sizes.tolist(),
            frozen(edges),
            [places[start:stop] for start, stop in pairwise(starts)],
            widths.tolist(),
            pieces,
            profile,
        )


def source(ink: Ink) -> Attributes:
    """The graph attribute that tells what a graph was made from."""
    return FrozenMap(ink="strokes" if ink.image is None else "image")
