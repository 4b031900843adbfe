import math
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from grx import limits
from grx.errors import GrxError
from grx.languages import expand
from grx.options import option
from grx.values.directions import LINK
from grx.values.grammar import Grammar
from grx.values.graph import Graph
from grx.values.picture import Layer, Panel
from grx.values.settings import Settings
from grx_cli.command import Call
from grx_cli.verbs.convert import Writing

_VARIANTS = 3  # of each class of a model


class Draw(Writing):
    """Draw the graphs or the productions of a file, a list or a folder.

    The graph of an image or of pen strokes is drawn over them. A learnt model is drawn as the likeliest
    variants of each class; name= shows the productions of one.
    """

    usage = "FILE"

    out: Path | None = option(None, "The picture to write: an .svg or .png file.")

    def run(self, call: Call) -> int:
        if self.out is None or self.out.suffix.lower() not in (".svg", ".png"):
            raise GrxError("name the picture to write, as in out=picture.svg or out=picture.png")
        items = [
            Panel([ink, Layer(item, "matched")], item.name) if ink and isinstance(item, Graph) else item
            for item, ink in self.contents(call, call.paths[0])
        ]
        if self.name is not None:
            items = [item for item in items if not isinstance(item, Settings)]
        elif any(isinstance(item, Settings) for item in items):
            panels = (panel for item in items if isinstance(item, Grammar) for panel in _variants(item))
            items = list(islice(panels, limits.PANELS + 1))
        return self.save(call, items, self.out)


def _variants(grammar: Grammar) -> Iterator[Panel]:
    for graph, weight in expand(grammar, limits.NODES, _VARIANTS, outcomes=False):
        layer = Layer(graph)
        if graph.points is not None:  # the strokes alone then say it best
            rows = [row for row, label in enumerate(graph.edge_labels) if label != LINK]
            strokes = Graph(graph.points, graph.edges[rows], curves=[graph.curves[row] for row in rows])
            layer = Layer(strokes, node_texts={})
        yield Panel([layer], f"{grammar.name}\nprobability {math.exp(weight):.2g}")
