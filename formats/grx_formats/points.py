"""What the formats that hold only points share: joining them, and leaving gaps for missing landmarks."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal

import numpy as np

from grx import Format, Graph, option
from grx.values import Floats, Ints, standardised
from grx_formats.items import warn

_NAMED = 20  # missing landmarks in a warning


class Points(Format):
    """A format whose files give points but no edges."""

    edges: Literal["delaunay", "nearest", "none"] = option(
        "delaunay", "How to join points that have no edges."
    )
    neighbours: int = option(3, "How many each point is joined to, with edges=nearest.", least=1, most=100)

    def joined(self, points: Floats, place: Path | str, **columns: Sequence[Any] | None) -> Graph:
        """The graph of `points` and the nodes' other `columns`. A row with a NaN is a missing landmark."""
        parts: dict[str, Any] = {name: column for name, column in columns.items() if column is not None}
        if (missing := np.isnan(points).any(axis=1)).any():
            ids = parts.setdefault("ids", range(1, len(points) + 1))
            named = ", ".join(str(ids[row]) for row in np.flatnonzero(missing)[:_NAMED])
            more = ", ..." * bool(missing.sum() > _NAMED)
            warn(place, f"missing landmarks are left out, and the rest keep their ids: {named}{more}")
            rows = np.flatnonzero(~missing).tolist()
            points, parts = points[rows], {name: [part[row] for row in rows] for name, part in parts.items()}
        graph = Graph(points, None if self.edges == "delaunay" else (), **parts)
        if self.edges == "nearest" and len(points) > 1:
            return graph.replace(edges=_nearest_edges(points, self.neighbours))
        return graph


def _nearest_edges(points: Floats, neighbours: int) -> Ints:
    """An edge from each point to each of its nearest `neighbours`. An edge may repeat."""
    from scipy.spatial import KDTree

    unit, count = standardised(points)[0], min(neighbours + 1, len(points))
    near = KDTree(unit).query(unit, count)[1]
    others = near != np.arange(len(points))[:, None]
    others[others.all(axis=1), -1] = False  # among coincident points, a point may not find itself
    return np.column_stack([others.nonzero()[0], near[others]])
