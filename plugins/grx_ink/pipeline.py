"""The compiled steps from a raster to centre lines, in order."""

import numpy as np

from grx.values import Grey
from grx_geometry import kernel
from grx_ink.binarisation import binarise
from grx_ink.corners import with_bends, with_corners
from grx_ink.junctions import fit_junctions
from grx_ink.overlaps import separate_overlaps
from grx_ink.paths import DOT, CentreLine, trace
from grx_ink.pruning import prune
from grx_ink.simplification import Simplified, simplify
from grx_ink.subpixel import fit_dots, fit_ends, recentre
from grx_ink.thinning import skeletonise


@kernel
def vectorise(
    dark: Grey, raster: tuple[float, float, float, complex, float], options: tuple[float, float, float, bool]
) -> Simplified:
    """The centre lines of a `Raster`, given as its darkness and a tuple of its other fields."""
    (level, faint, pen, origin, pixel), (spur, merge, corner, bends) = raster, options
    mask, pixels, width = binarise(dark.reshape(-1), dark.shape[1], level, faint, pen)
    points, radii, links = skeletonise(mask, pixels, dark.shape[1])
    size = len(points)
    line = CentreLine(points, radii, np.zeros(size, np.int64), np.zeros(size), np.zeros(size))
    graph = trace(links, line.kinds)
    for point in range(size):
        line.kinds[point] = 0 if graph.degrees[point] else DOT
    graph = prune(graph, line, spur, 0.0, width)  # the junctions of spurs must not be merged with true ones
    graph = prune(graph, line, spur, merge, width)
    recentre(graph, line, dark, 1 if pen else 2)
    fit_ends(graph, line, dark)
    graph = prune(separate_overlaps(graph, line, merge), line, spur, merge, width)
    fit_junctions(graph, line, dark, False)
    graph = prune(graph, line, spur, merge, width)  # a node may have moved onto another
    fit_dots(line, dark)
    graph = with_corners(graph, line, corner)
    fit_junctions(graph, line, dark, True)
    return simplify(with_bends(graph, line) if bends else graph, line, level, origin, pixel)
