"""The graph of Sanromà, Serratosa and Alquézar: ends, junctions and points of high curvature."""

from grx.values.graph import Graph
from grx.values.ink import Ink
from grx.values.labels import NO_ATTRIBUTES, Attributes, FrozenMap
from grx_ink.tracing import Tracer

_EMPTY = Graph()


class Keypoints(Tracer):
    """Nodes at the ends, junctions and corners of strokes; edges with their curve and width."""

    def extract(self, ink: Ink) -> Graph:
        lines = self.lines(ink, bends=True)
        attributes = [NO_ATTRIBUTES] * len(lines.nodes)
        for node, width in lines.dots.items():
            attributes[node] = FrozenMap(width=width)
        measures: list[Attributes]
        if ink.image is None:
            measures = [FrozenMap(width=width) for width in lines.width]
        else:
            profiles = zip(lines.width, lines.widths, lines.shades, strict=True)
            measures = [
                FrozenMap(width=mean, widths=widths, shades=shades) for mean, widths, shades in profiles
            ]
        graph = _EMPTY.called("", "")
        vars(graph).update(
            size=len(lines.nodes),
            points=lines.nodes,
            edges=lines.edges,
            edge_labels=(None,) * len(lines.edges),
            graph_attributes=FrozenMap(ink="strokes" if ink.image is None else "image"),
            labels=tuple(lines.kinds),
            attributes=tuple(attributes),
            edge_attributes=tuple(measures),
            curves=tuple([curve if len(curve) else None for curve in lines.curves]),
        )
        return graph
