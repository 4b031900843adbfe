"""The picture format, and the picture that stands for a graph or a grammar."""

from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any, BinaryIO

from grx import Format, Grammar, Graph, GrxError, Ink, Settings, limits, option
from grx.values.picture import Chart, Layer, Pair, Panel, Picture
from grx_formats.items import warn


class Pictures(Format):
    """Pictures of graphs, productions, matches and results."""

    dpi: int = option(150, "Pixels to the inch of a PNG.", least=30, most=600)

    def write(self, items: Sequence[Any], file: BinaryIO, path: Path) -> None:
        from grx_formats.pictures.page import render

        panels = list(
            islice((panel for item in items for panel in _panels(item, len(items) > 1)), limits.PANELS + 1)
        )
        if not panels:
            raise GrxError("there is nothing to draw")
        if len(panels) > limits.PANELS:
            warn(path, f"only the first {limits.PANELS} panels are drawn")
        frame = next((item for item in items if isinstance(item, Picture)), Picture(()))
        picture = Picture(panels[: limits.PANELS], frame.title, frame.legend, frame.columns)
        if not render(picture, file, path.suffix[1:].lower(), self.dpi):
            warn(path, "no installed font has some of the characters; an SVG picture keeps them as text")


def _panels(item: object, one_of_several: bool) -> Iterator[Panel | Pair | Chart]:
    if isinstance(item, Picture):
        for panel in item.panels:
            yield from _panels(panel, one_of_several)
    elif isinstance(item, Panel | Pair | Chart):
        yield item
    elif isinstance(item, Graph):
        yield Panel([item], f"{item.name}: {item.category}" if item.category else item.name)
    elif isinstance(item, Layer | Ink):
        yield Panel([item])
    elif isinstance(item, Grammar):
        yield from _productions(item, f"{item.name}: " if one_of_several else "")
    elif not isinstance(item, Settings):
        raise GrxError(f"a {type(item).__name__} cannot be drawn; graphs, grammars and pictures can")


def _productions(grammar: Grammar, prefix: str) -> Iterator[Panel]:
    from grx_formats.language.writing import conditions, where_lines

    def panel(graph: Graph, *lines: str) -> Panel:
        numbered = Layer(graph.replace(ids=None), directions=grammar.directions)
        return Panel([numbered], prefix + "\n".join(lines))

    start = grammar.start if isinstance(grammar.start, Graph) else Graph(labels=[grammar.start])
    yield panel(start, "start", *where_lines(grammar.where))
    for rule in grammar.productions:
        yield panel(rule.right, f"{rule.left} → {rule.probability:.3g}", *conditions(rule))
