"""The graph of Sanromà, Serratosa and Alquézar: ends, junctions and points of high curvature."""

from itertools import pairwise

from grx.values.graph import Graph
from grx.values.ink import Ink
from grx.values.labels import NO_ATTRIBUTES, Attributes, FrozenMap
from grx_ink.tracing import Lines, Tracer, source


class Keypoints(Tracer):
    """Nodes at the ends, junctions and corners of strokes; edges with their curve and width."""

    def extract(self, ink: Ink) -> Graph:
        lines = self.lines(ink, bends=True)
        nodes = zip(lines.kinds, lines.sizes, strict=True)
        return Graph.unchecked(
            len(lines.nodes),
            lines.edges,
            points=lines.nodes,
            labels=tuple(lines.kinds),
            attributes=tuple(
                [FrozenMap(width=size) if kind == "dot" else NO_ATTRIBUTES for kind, size in nodes]
            ),
            curves=tuple([curve if len(curve) else None for curve in lines.curves]),
            edge_attributes=tuple(
                [FrozenMap(width=w) for w in lines.widths] if ink.image is None else _profiles(lines)
            ),
            graph_attributes=source(ink),
        )


def _profiles(lines: Lines) -> list[Attributes]:
    widths, shades = map(tuple, lines.profile.T.tolist())
    return [
        FrozenMap(width=width, widths=widths[start:stop], shades=shades[start:stop])
        for width, (start, stop) in zip(lines.widths, pairwise(lines.pieces), strict=True)
    ]
