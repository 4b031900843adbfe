import numpy as np

import grx
from grx_geometry import Polylines, polylines, resample


def sampled(drawn: grx.Variant) -> tuple[np.ndarray, np.ndarray]:
    """Points x + yi along the edges, centred and within the unit circle, and the edge that each lies on."""
    if drawn.points.shape[1] != 2:
        raise grx.GrxError("the drawing must lie in the plane")
    lines = polylines(drawn.points, drawn.edges, drawn.course, drawn.cuts, np.arange(len(drawn.edges)))
    points, _, _, edges, _ = resample(Polylines(*lines), 100.0, 0.0, 0.0)
    if len(points):
        points = points - points.mean()
        points = points / (np.abs(points).max() or 1)
    return points, edges


def zones(graph: grx.Graph, cells: int) -> np.ndarray:
    """The share of the ink in each cell of a grid, with the top row first."""
    points, _ = sampled(grx.Variant.of(graph))
    counts = np.histogram2d(-points.imag, points.real, cells, [(-1, 1), (-1, 1)])[0]
    return counts / max(len(points), 1)
