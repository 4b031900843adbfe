import numpy as np

import grx


class Nearest(grx.Matcher):
    """Send each node to the nearest one, once both graphs have the same centre and size."""

    reach: float = grx.option(0.5, "How far a partner may be, in radii of the graph.", above=0)

    def prepare(self, graph: grx.Graph) -> np.ndarray:
        points = graph.require_points("nearest")
        if not len(points):
            return points
        centred = points - points.mean(axis=0)
        return centred / (np.sqrt((centred**2).sum(axis=1).mean()) or 1)

    def match(self, a: np.ndarray, b: np.ndarray) -> grx.Match:
        if not (len(a) and len(b)):
            return grx.Match(np.full(len(a), -1), score=0)
        if a.shape[1] != b.shape[1]:
            raise grx.GrxError("one graph is in 2D and the other in 3D")
        gaps = np.linalg.norm(a[:, None] - b, axis=2)
        near = gaps.min(axis=1) <= self.reach
        return grx.Match(np.where(near, gaps.argmin(axis=1), -1), score=near.mean())
