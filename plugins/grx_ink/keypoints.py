"""The graph of Sanromà, Serratosa and Alquézar: ends, junctions and points of high curvature."""

from collections import Counter
from itertools import pairwise

from grx import Graph, Ink
from grx.values import NO_ATTRIBUTES, Attributes, FrozenMap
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
            graph_attributes=FrozenMap(**source(ink), **_pen_strokes(ink)),
        )


def _pen_strokes(ink: Ink) -> dict[str, int]:
    """How often the pen was put down. Pieces that meet exactly end to end are one stroke."""
    if not ink.strokes or ink.areas:
        return {}
    pairs = [(complex(*stroke[0]), complex(*stroke[-1])) for stroke in ink.strokes if len(stroke)]
    meetings = Counter(end for pair in pairs for end in pair)
    closed = sum(first == last and meetings[first] == 2 for first, last in pairs)
    return {"strokes": max(sum(count % 2 for count in meetings.values()) // 2 + closed, 1)}


def _profiles(lines: Lines) -> list[Attributes]:
    widths, shades = map(tuple, lines.profile.T.tolist())
    return [
        FrozenMap(width=width, widths=widths[start:stop], shades=shades[start:stop])
        for width, (start, stop) in zip(lines.widths, pairwise(lines.pieces), strict=True)
    ]
