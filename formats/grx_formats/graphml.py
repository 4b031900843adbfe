"""GraphML, with positions as plain `x` and `y` or in yEd's graphics, whose y axis points down."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple, TypeAlias
from xml.etree.ElementTree import Element

import numpy as np

from grx import Graph, option
from grx.values import Value
from grx.values.records import Record, Records, warn_dropped
from grx_formats import markup
from grx_formats.interchange import NESTED, Interchange, put_once, records_and_mode, unread_markup
from grx_formats.items import only_graphs, told_apart, warn
from grx_formats.markup import escaped, required

_OPENING = (
    '<graphml xmlns="http://graphml.graphdrawing.org/xmlns" xmlns:y="http://www.yworks.com/xml/graphml">'
)
_READ = {
    "graph": {"id", "edgedefault", "data", "node", "edge", "hyperedge"},
    "node": {"id", "data", "graph"},
    "edge": {"source", "target", "directed", "data"},
}
_TYPES = {bool: "boolean", int: "long", float: "double", str: "string", tuple: "vector"}
_VECTOR = "a vector of numbers"  # GraphML has no such type: it is text, and its key is described so
_YED_NODE = 30.0  # the side of a node, where the drawing is large enough
_GRX = "urn:grx"
_OWN_TYPE = f"{_GRX}}}type"  # of a value that differs from its key in type; other tools ignore it

_ByKey: TypeAlias = dict[tuple[str, str], str]  # by the owner and the name of an attribute


class GraphMl(Interchange):
    """GraphML, plain or as yEd writes it."""

    yed: bool = option(False, "Write GraphML positions, labels and curves as yEd's graphics.")

    def read(self, path: Path) -> list[Graph]:
        document = markup.parse(path, "graphml")
        keys = _Keys(document)
        graphs = [self._read(graph, keys, path) for graph in document.findall("graph")]
        warn_dropped(path, keys.dropped)
        return told_apart(graphs, path)

    def _read(self, graph: Element, keys: "_Keys", path: Path) -> Graph:
        if next(graph.iter("hyperedge"), None) is not None:
            warn(path, "hyperedges are dropped")
        if graph.find("node/graph") is not None:
            warn(path, NESTED)
        nodes = [(required(node, "id"), keys.values(node)) for node in graph.iter("node")]
        edges = [(required(e, "source"), required(e, "target"), keys.values(e)) for e in graph.iter("edge")]
        mode = graph.get("edgedefault")
        flags = {edge.get("directed", mode) for edge in graph.iter("edge")} - {None} or {mode}
        directed = {flag in ("true", "1", "directed") for flag in flags}
        records = Records(graph.get("id", ""), keys.values(graph), nodes, edges)
        return self.graph(records, path, directed, chain(keys.unread, unread_markup(graph, _READ)))

    def write(self, items: Sequence[Any], file: BinaryIO, path: Path) -> None:
        graphs = [(graph, *records_and_mode(graph)) for graph in only_graphs(items, path)]
        types, keys = _common_types(records for _, records, _ in graphs), dict[tuple[str, str], str]()
        body = [line for one in graphs for line in _lines(*one, types, keys, self.yed)]
        head = [_key(key, *meaning, types[meaning]) for meaning, key in keys.items()]
        if self.yed:
            head += [
                f'<key id="y{kind}" for="{kind}" yfiles.type="{kind}graphics"/>' for kind in ("node", "edge")
            ]
        file.writelines(
            f"{line}\n".encode() for line in (markup.DECLARATION, _OPENING, *head, *body, "</graphml>")
        )


class _Key(NamedTuple):
    name: str
    type: str
    is_graphics: bool


class _Keys:
    """What the keys of a document mean."""

    def __init__(self, document: Element) -> None:
        self.keys: dict[str, _Key] = {}
        self.defaults: dict[str, Record] = {"graph": {}, "node": {}, "edge": {}}
        self.dropped: set[str] = set()
        self.unread = {"the <data> of <graphml>"} if document.find("data") is not None else set()
        for element in document.findall("key"):
            id = required(element, "id")
            kind = "vector" if element.findtext("desc") == _VECTOR else element.get("attr.type", "string")
            is_graphics = any(name.startswith(("yfiles.", "http://www.yworks")) for name in element.attrib)
            self.keys[id] = key = _Key(element.get("attr.name", id), kind, is_graphics)
            if (default := element.find("default")) is not None and (default.text or "").strip():
                for owner, defaults in self.defaults.items():
                    if element.get("for", "all") in (owner, "all"):
                        defaults[key.name] = markup.content(default, kind)

    def values(self, owner: Element) -> Record:
        values = dict(self.defaults[owner.tag])
        given: Record = {}
        graphics: Record = {}
        for data in owner.findall("data"):
            if (key := self.keys.get(required(data, "key"))) is None:
                raise markup.fault_at(data, f"no <key> has the id {data.get('key')!r}")
            kind = data.get(_OWN_TYPE, key.type)
            if key.is_graphics:
                graphics |= _yed_values(data)
                self.unread.add("yEd's sizes, colours and shapes")
            elif len(data):
                self.dropped.add(key.name)
            elif (data.text or "").strip() or kind == "vector" or markup.is_verbatim(data):
                values[key.name] = put_once(given, key.name, markup.content(data, kind), data)
            elif key.name in values and key.type == "string":  # elsewhere, no text is no value
                values[key.name] = ""
        for name in graphics.keys() & values.keys():
            if values[name] != graphics[name]:
                values[f"attribute.{name}"] = values[name]
        return values | graphics


def _yed_values(data: Element) -> Record:
    """The centre, label and bends that yEd's graphics give a node or an edge."""

    def number(element: Element, name: str) -> float:
        try:
            return float(element.get(name) or element.get(name.title(), 0))
        except ValueError as error:
            raise markup.fault_at(element, f"the {name} of <{element.tag}> is not a number") from error

    values: Record = {}
    for part in data.iter():
        if part.tag in ("Geometry", "RectD") and "x" not in values:
            values["x"] = number(part, "x") + number(part, "width") / 2
            values["y"] = 0 - (number(part, "y") + number(part, "height") / 2)
        elif part.tag in ("NodeLabel", "EdgeLabel", "Label.Text") and (part.text or "").strip():
            values.setdefault("label", markup.content(part, "string"))
        elif part.tag == "Path" and (bends := part.findall("Point")):
            values["curve"] = [(number(bend, "x"), 0 - number(bend, "y")) for bend in bends]
    return values


def _common_types(graphs: Iterable[Records]) -> _ByKey:
    """A name has one key, as other tools require: a double if it mixes numbers, and else text."""
    found: dict[tuple[str, str], set[type]] = defaultdict(set)
    for records in graphs:
        for owner, parts in ("graph", [(records.values,)]), ("node", records.nodes), ("edge", records.edges):
            for name, kind in {(name, type(value)) for part in parts for name, value in part[-1].items()}:
                found[owner, name].add(kind)
    return {
        key: _TYPES[next(iter(kinds)) if len(kinds) == 1 else float if kinds == {int, float} else str]
        for key, kinds in found.items()
    }


def _lines(
    graph: Graph, records: Records, mode: str, types: _ByKey, keys: _ByKey, yed: bool
) -> Iterator[str]:
    """A graph's elements. The keys that they use are added to `keys`."""

    def data(owner: str, values: Record) -> str:
        def element(name: str, value: Value) -> str:
            key, kind = keys.setdefault((owner, name), f"d{len(keys)}"), _TYPES[type(value)]
            own = "" if kind == types[owner, name] else f' xmlns:grx="{_GRX}" grx:type="{kind}"'
            return markup.element_for(value, "data", f' key="{key}"{own}')

        graphics = _take_graphics(owner, values, side) if side and owner != "graph" else ""
        return "".join(map(element, values, values.values())) + graphics

    side = 0.0
    if yed and graph.points is not None and graph.points.shape[1] == 2 and len(graph):
        side = min(float(np.ptp(graph.points / 16, axis=0).max()) or _YED_NODE, _YED_NODE)
    name = f' id="{escaped(graph.name)}"' if graph.name else ""
    yield f'<graph{name} edgedefault="{mode}">{data("graph", records.values)}'
    for node, values in records.nodes:
        yield f'  <node id="{escaped(node)}">{data("node", values)}</node>'
    for u, v, values in records.edges:
        yield f'  <edge source="{escaped(u)}" target="{escaped(v)}">{data("edge", values)}</edge>'
    yield "</graph>"


def _take_graphics(owner: str, values: Record, side: float) -> str:
    has_label = str(values.get("label", "")).strip()
    label = markup.element_for(values.pop("label"), f"y:{owner.title()}Label") if has_label else ""
    if owner == "node":
        x, y = values.pop("x") - side / 2, -values.pop("y") - side / 2
        box = f'<y:Geometry x="{x!r}" y="{y!r}" width="{side!r}" height="{side!r}"/>'
        return f'<data key="ynode"><y:ShapeNode>{box}{label}<y:Shape type="ellipse"/></y:ShapeNode></data>'
    curve = values.pop("curve", ())
    bends = "".join(f'<y:Point x="{x!r}" y="{-y!r}"/>' for x, y in zip(curve[::2], curve[1::2], strict=True))
    return f'<data key="yedge"><y:PolyLineEdge><y:Path>{bends}</y:Path>{label}</y:PolyLineEdge></data>'


def _key(key: str, owner: str, name: str, kind: str) -> str:
    start = f'<key id="{key}" for="{owner}" attr.name="{escaped(name)}"'
    if kind == "vector":
        return f'{start} attr.type="string"><desc>{_VECTOR}</desc></key>'
    return f'{start} attr.type="{kind}"/>'
