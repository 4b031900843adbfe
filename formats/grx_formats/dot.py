"""Graphs for Graphviz."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, BinaryIO

from grx import Distribution, Format, Graph, GrxError
from grx.values import Attributes, Label
from grx_formats.items import encoded, only_graphs, warn

_UNQUOTABLE = re.compile(r'(?<!\\)\\(?:\\\\)*(?:["\n]|\Z)')  # a backslash that would escape what follows
_LABEL_ESCAPES = str.maketrans({"\\": "\\\\", "\n": "\\n", "\r": "\\r", "\0": "\\0", "&": "&amp;"})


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
        if label is None and _shown(graph.ids[node]) != graph.ids[node]:  # Graphviz shows the id as a label
            label = graph.ids[node]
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
    own = own if label is None else {"label": _shown(label), **own}
    pairs = [f"{name}={_quoted(text)}" for name, text in own.items()]
    pairs += [f"{_quoted('data_' + name)}={_quoted(value)}" for name, value in attributes.items()]
    return f" [{', '.join(pairs)}]" if pairs else ""


def _shown(label: object) -> str:
    """Graphviz reads escapes and entities in a label, and nowhere else."""
    return str(label).translate(_LABEL_ESCAPES)


def _quoted(value: object) -> str:
    """The DOT id that stands for exactly this text."""
    text = str(value)
    if "\0" not in text:
        if not _UNQUOTABLE.search(text):
            return '"' + text.replace('"', '\\"') + '"'
        if not {"<", ">"} & set(text):
            return f"<{text}>"
    raise GrxError(f"DOT cannot hold the text {text[:40]!r}; write .graphml or .json")
