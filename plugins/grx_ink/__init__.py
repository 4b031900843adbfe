"""Images and pen strokes to graphs.

The ink is thinned to a skeleton one pixel wide, whose ends, junctions and corners become nodes. Thinning adds
spurs and displaces junctions, so the skeleton is then pruned and fitted to the grey values. Pen strokes are
first drawn into an image, so that their order and direction cannot matter. The steps, in order:

    padding, background   a scan is cropped, and its paper is estimated on a grid and subtracted
    rasterisation         or else pen strokes and filled areas are drawn
    binarisation          global and local thresholds, despeckling and hole filling
    thinning              ordered by the 3-4 chamfer distance, with Yokoi's connectivity number
    pruning               spurs are removed and split junctions merged
    subpixel              points move midway between the stroke's edges, found at half maximum
    overlaps, junctions   strokes that run together are separated, and nodes placed by least squares
    corners               local maxima of the change in tangent angle
    simplification        the Douglas-Peucker method

`raster` runs the first two lines and `pipeline` the rest. The extractors `keypoints` and `curves` make graphs
of the result. In compiled code a point is the complex number column + row·i, and "darkness" is 0 on paper.

Unless a comment derives it, a threshold was tuned by hand on the sets of `python -m benchmarks ink` and
`python -m benchmarks recognition`. No command fits the thresholds again.
"""

from grx import Register, hookimpl


@hookimpl
def grx_register_extractors(register: Register) -> None:
    register("keypoints", "grx_ink.keypoints:Keypoints")
    register("curves", "grx_ink.curves:Curves")
