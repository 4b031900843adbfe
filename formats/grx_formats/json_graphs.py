"""Graphs as JSON: an object whose keys are the arguments of `grx.Graph`, or a list of such objects."""

import inspect
import json
import math
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

from grx import Directions, Graph, GrxError, Nonterminal, limits
from grx.errors import located, unknown
from grx.values.records import Records, storable, warn_dropped
from grx_formats.dialects import from_cytoscape, resolve_d3
from grx_formats.interchange import Interchange
from grx_formats.items import only_graphs, read_text, told_apart
from grx_formats.points import Points
from grx_formats.slicer import markups

_KEYS = tuple(inspect.signature(Graph).parameters)
_NAMES = "name", "category"
_POINTS = re.compile(r'"points"\s*:[^"]*')
_NOT_FINITE = "$float"  # strict JSON has no such numbers, so they are written {"$float": "inf"}


class Json(Interchange, Points):
    """Graphs as JSON. Those of networkx, D3 and Cytoscape are read too, and 3D Slicer's markups."""

    def read(self, path: Path) -> list[Graph]:
        text = read_text(path)
        for points in _POINTS.finditer(text):  # counted in the text, before memory is spent on them
            limits.require_within(text.count("[", *points.span()) - 1, limits.NODES, "nodes")
        try:
            document = json.loads(text, object_hook=_decoded)
        except json.JSONDecodeError as error:
            raise GrxError(
                f"line {error.lineno}, column {error.colno}: malformed JSON: {error.msg}"
            ) from error
        except (RecursionError, ValueError) as error:
            raise GrxError(
                f"the nesting is past the limit of {limits.NESTING}, or a number too long"
            ) from error
        if isinstance(document, dict) and "markups" in document:
            with _well_typed():
                return markups(document["markups"], self, path)
        if not isinstance(document, list):
            return [self._read(document, path)]
        if document and isinstance(document[0], list):
            return [Graph(document)]
        if document and isinstance(document[0], dict) and {"x", "y"} <= document[0].keys():
            return [self._read({"nodes": document}, path).replace(edges=None)]
        if (
            document
            and isinstance(document[0], dict)
            and document[0].keys() & {"data", "elements"} == {"data"}
        ):
            return [self._read({"elements": document}, path)]
        graphs = []
        for i, entry in enumerate(document):
            with located(f"entry {i}"):
                graphs.append(self._read(entry, path))
        return told_apart(graphs, path)

    def _read(self, entry: Any, path: Path) -> Graph:
        if not isinstance(entry, dict) or not entry:
            raise GrxError('expected a graph such as {"points": [[0, 0], [1, 0]], "edges": [[0, 1]]}')
        with _well_typed():
            entry = from_cytoscape(entry) if "elements" in entry else entry
            if "nodes" not in entry:
                return _own(entry if self.directed else entry | {"directed": False}, path)
            directed = {bool(entry["directed"])} if "directed" in entry else set()
            return self.graph(_node_link(entry, path), path, directed)

    def write(self, items: Sequence[Any], file: BinaryIO, path: Path) -> None:
        objects = [_object(graph) for graph in only_graphs(items, path)]
        text = objects[0] if len(objects) == 1 else "[" + ", ".join(objects) + "]"
        file.write(f"{text}\n".encode(errors="backslashreplace"))


@contextmanager
def _well_typed() -> Iterator[None]:
    try:
        yield
    except KeyError as error:
        raise GrxError(f"a node or an edge lacks its {error}") from error
    except (TypeError, ValueError, AttributeError, OverflowError) as error:
        raise GrxError(f"a part of the graph has the wrong type: {error}") from error


def _own(entry: dict[str, Any], path: Path) -> Graph:
    for key in sorted(entry.keys() - _KEYS):
        raise unknown("key", key, _KEYS)
    if isinstance(entry.get("directions"), dict):
        entry["directions"] = Directions(**entry["directions"])
    name, category = ("" if (text := entry.pop(key, None)) is None else str(text) for key in _NAMES)
    return Graph(**entry, name=str(path)).called(name, category)  # its warnings then name the file


def _node_link(entry: dict[str, Any], path: Path) -> Records:
    nodes, edges = entry["nodes"], entry.get("links", entry.get("edges", []))
    limits.require_within(len(nodes), limits.NODES, "nodes")
    if "adjacency" in entry or not all(isinstance(part, dict) for part in (*nodes, *edges)):
        raise GrxError(
            'expected "nodes" such as {"id": "a"} and "edges" such as {"source": "a", "target": "b"}'
        )
    resolve_d3(nodes, edges)
    dropped = entry.keys() - {"nodes", "links", "edges", "graph", "directed", "multigraph"}
    records = Records(values=storable(dict(entry.get("graph") or {}), dropped))
    for i, node in enumerate(nodes):
        records.nodes.append((str(node.pop("id", i)), storable(node, dropped)))
    ids = [node for node, _ in records.nodes]
    # In D3, an edge may name its ends by their places in the list.
    by_place = {} if any(map(str.isdecimal, ids)) else {str(i): node for i, node in enumerate(ids)}
    for edge in edges:
        u, v = str(edge.pop("source")), str(edge.pop("target"))
        records.edges.append((by_place.get(u, u), by_place.get(v, v), storable(edge, dropped)))
    warn_dropped(path, dropped)
    return records


def _object(graph: Graph) -> str:
    """A line for each part that the graph has."""
    parts: dict[str, Any] = {key: getattr(graph, key) for key in _NAMES if getattr(graph, key)}
    parts |= {"size": len(graph)} if graph.points is None else {"points": graph.points.tolist()}
    parts |= {"edges": graph.edges.tolist(), "ids": graph.ids}
    parts |= {"directed": True} if graph.directed else {}
    for key in ("labels", "edge_labels"):
        if any(label is not None for label in getattr(graph, key)):
            parts[key] = [
                str(label) if isinstance(label, Nonterminal) else label for label in getattr(graph, key)
            ]
    for key in ("attributes", "edge_attributes"):
        if any(getattr(graph, key)):
            parts[key] = _encoded(getattr(graph, key))
    if any(curve is not None for curve in graph.curves):
        parts["curves"] = [None if curve is None else curve.tolist() for curve in graph.curves]
    if graph.directions:
        parts["directions"] = {"names": graph.directions.names, "others": graph.directions.others}
    if graph.graph_attributes:
        parts["graph_attributes"] = _encoded(graph.graph_attributes)
    lines = (f'  "{key}": {json.dumps(value, ensure_ascii=False)}' for key, value in parts.items())
    return "{\n" + ",\n".join(lines) + "\n}"


def _encoded(value: object) -> object:
    if isinstance(value, dict):
        return {name: _encoded(part) for name, part in value.items()}
    if isinstance(value, tuple):
        return list(map(_encoded, value))
    return {_NOT_FINITE: repr(value)} if isinstance(value, float) and not math.isfinite(value) else value


def _decoded(found: dict[str, Any]) -> object:
    is_number = len(found) == 1 and found.get(_NOT_FINITE) in ("inf", "-inf", "nan")
    return float(found[_NOT_FINITE]) if is_number else found
