"""Graphs for Graphviz."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, BinaryIO

from grx import Distribution, Format, Graph
from grx.values import Attributes, Label
from grx_formats.items import encoded, only_graphs, warn

_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "\n": "\\n", "\r": "\\r", "\0": "\\0", "&": "&amp;"})


class Dot(Format):
    """DOT, for Graphviz. An attribute is written as `data_NAME`, so that it never steers the layout."""

    def write(self, items: Sequence[Any], file: BinaryIO, path: Path) -> None:
        graphs = only_graphs(items, path)
        if any(curve is not None for graph in graphs for curve in graph.curves):
            warn(path, "DOT leaves the course of an edge to Graphviz, so curves are dropped")
        if any(graph.directions for graph in graphs):
            warn(path, "edge labels are kept, but their order and inverses are dropped")
        for graph in graphs:
            file.writelines(encoded(f"{line}\n") for line in _lines(graph))


def _lines(graph: Graph) -> Iterator[str]:
    directed = graph.directed or any(label is not None for label in graph.edge_labels)
    yield f"{'digraph' if directed else 'graph'} {_quoted(graph.name)} {{"
    if own := _list(None, graph.graph_attributes, **({"class": graph.category} if graph.category else {})):
        yield f"  graph{own};"
    ids = list(map(_quoted, graph.ids))
    for node, (label, attributes) in enumerate(zip(graph.labels, graph.attributes, strict=True)):
        place = (
            {} if graph.points is None else {"pos": ",".join(map(repr, graph.points[node].tolist())) + "!"}
        )
        yield f"  {ids[node]}{_list(label, attributes, **place)};"
    for (u, v), label, attributes in zip(
        graph.edges.tolist(), graph.edge_labels, graph.edge_attributes, strict=True
    ):
        plain = {"dir": "none"} if directed and label is None and not graph.directed else {}
        yield f"  {ids[u]} {'->' if directed else '--'} {ids[v]}{_list(label, attributes, **plain)};"
    yield "}"


def _list(label: Label | None, attributes: Attributes, **own: str) -> str:
    if isinstance(label, Distribution):
        label = ", ".join(f"{outcome}({chance!r})" for outcome, chance in label.items())
    pairs = [f"{name}={_quoted(text)}" for name, text in {"label": label, **own}.items() if text is not None]
    pairs += [f"{_quoted('data_' + name)}={_quoted(value)}" for name, value in attributes.items()]
    return f" [{', '.join(pairs)}]" if pairs else ""


def _quoted(text: object) -> str:
    return f'"{str(text).translate(_ESCAPES)}"'
