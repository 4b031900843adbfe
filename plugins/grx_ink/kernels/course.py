"""The whole way from darkness to centre lines."""

import numpy as np

from grx.values import Grey
from grx_geometry import kernel
from grx_ink.kernels.corners import with_bends, with_corners
from grx_ink.kernels.fit import centre, fit_dots, fit_ends
from grx_ink.kernels.joints import fit_joints
from grx_ink.kernels.mask import ink_mask
from grx_ink.kernels.paths import DOT, Line, trace
from grx_ink.kernels.skeleton import skeleton
from grx_ink.kernels.stems import unzip
from grx_ink.kernels.summary import Summary, summarise
from grx_ink.kernels.tidy import tidy


@kernel
def follow(
    dark: Grey, sheet: tuple[float, float, float, complex, float], options: tuple[float, float, float, bool]
) -> Summary:
    """The centre lines on a sheet, whose parts `grx_ink.sheets.Sheet` names."""
    (level, faint, pen, origin, pixel), (spur, merge, corner, bends) = sheet, options
    mask, pixels, width = ink_mask(dark.reshape(-1), dark.shape[1], level, faint, pen)
    points, radii, links = skeleton(mask, pixels, dark.shape[1])
    line = Line(points, radii, np.zeros(len(points), np.int64), np.zeros(len(points)), np.zeros(len(points)))
    net = trace(links, line.kinds)
    for point in range(len(points)):
        line.kinds[point] = 0 if net.degrees[point] else DOT
    net = tidy(net, line, spur, 0.0, width)  # the junctions of spurs must not be merged with true ones
    net = tidy(net, line, spur, merge, width)
    centre(net, line, dark, 1 if pen else 2)
    fit_ends(net, line, dark)
    net = tidy(unzip(net, line, merge), line, spur, merge, width)
    fit_joints(net, line, dark, False)
    net = tidy(net, line, spur, merge, width)  # a node may have moved to the end of its tail, or to its twin
    fit_dots(line, dark)
    net = with_corners(net, line, corner)
    fit_joints(net, line, dark, True)
    return summarise(with_bends(net, line) if bends else net, line, level, origin, pixel)
