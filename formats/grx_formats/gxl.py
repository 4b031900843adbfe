"""GXL graphs, and the CXL lists that give their classes, as the IAM graph database has them."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, BinaryIO
from xml.etree.ElementTree import Element

from grx import Format, Graph, GrxError, Listed, write
from grx.values import Value
from grx.values.records import Record, Records
from grx_formats import markup
from grx_formats.interchange import NESTED, Interchange, put_once, records_and_mode, unread_markup
from grx_formats.items import only_graphs, told_apart, warn
from grx_formats.markup import escaped, required

_COLLECTIONS = ("vec", "seq", "tup", "set", "bag")
_READ = {
    "graph": {"id", "edgeids", "edgemode", "hypergraph", "attr", "node", "edge", "rel"},
    "node": {"id", "attr", "graph"},
    "edge": {"from", "to", "isdirected", "attr"},
}
_LINK = "http://www.w3.org/1999/xlink}href"
_TAGS = {bool: "bool", int: "int", float: "float", str: "string"}


class Gxl(Interchange):
    """GXL, the Graph eXchange Language."""

    def read(self, path: Path) -> list[Graph]:
        graphs = markup.parse(path, "gxl").findall("graph")
        return told_apart((self._read(graph, path) for graph in graphs), path)

    def _read(self, graph: Element, path: Path) -> Graph:
        if next(graph.iter("rel"), None) is not None:
            warn(path, "hyperedges (<rel>) are dropped")
        if graph.find("node/graph") is not None:
            warn(path, NESTED)
        nodes = [(required(node, "id"), _values(node)) for node in graph.iter("node")]
        edges = [(required(e, "from"), required(e, "to"), _values(e)) for e in graph.iter("edge")]
        mode = graph.get("edgemode")
        flags = {edge.get("isdirected", mode) for edge in graph.iter("edge")} - {None} or {mode}
        directed = {flag in ("true", "directed", "defaultdirected") for flag in flags}
        records = Records(graph.get("id", ""), _values(graph), nodes, edges)
        return self.graph(records, path, directed, unread_markup(graph, _READ))

    def write(self, items: Sequence[Any], file: BinaryIO, path: Path) -> None:
        file.write(f"{markup.DECLARATION}\n<gxl>\n".encode())
        for graph in told_apart(only_graphs(items, path), path):
            file.writelines(f"{line}\n".encode() for line in _lines(graph, graph.name or path.stem))
        file.write(b"</gxl>\n")


class Cxl(Format):
    """A list of graph files with their classes. Graphs are written as GXL into a folder beside the list."""

    def read(self, path: Path) -> Iterator[Listed]:
        listed = [element for element in markup.parse(path).iter() if "file" in element.attrib]
        if not listed:
            raise GrxError('the list names no file; expected lines like <print file="a.gxl" class="A"/>')
        for element in listed:
            file = element.attrib["file"].strip().replace("\\", "/")
            yield Listed(path.parent / file, element.get("class", "").strip())

    def write(self, items: Sequence[Any], file: BinaryIO, path: Path) -> None:
        if not all(isinstance(item, Listed) for item in items):
            items = list(_write_beside(only_graphs(items, path), path.with_suffix("")))
        file.write(f'{markup.DECLARATION}\n<GraphCollection>\n<graphs count="{len(items)}">\n'.encode())
        for item in items:
            name = Path(os.path.relpath(item.path, path.parent)).as_posix()
            file.write(f'  <print file="{escaped(name)}" class="{escaped(item.category)}"/>\n'.encode())
        file.write(b"</graphs>\n</GraphCollection>\n")


def _write_beside(graphs: list[Graph], folder: Path) -> Iterator[Listed]:
    """Write each graph to a file of its own, never over one that exists."""
    folder.mkdir(exist_ok=True)
    copies: dict[str, int] = {}
    for graph in graphs:
        stem = re.sub(r"[^\w-]+", "_", graph.name)[:50] or "graph"
        target = folder / f"{stem}.gxl"
        while target.exists():
            copies[stem] = copies.get(stem, 1) + 1
            target = folder / f"{stem}-{copies[stem]}.gxl"
        write(graph, target)
        yield Listed(target, graph.category)


def _values(owner: Element) -> Record:
    values: Record = {}
    for attr in owner.findall("attr"):
        put_once(values, required(attr, "name"), _value(attr), attr)
    return values


def _value(attr: Element) -> Value:
    if not len(attr):  # some sets of the IAM database have <attr name="x" value="1"/>
        return attr.get("value", attr.text or "").strip()
    value = attr[-1]
    if value.tag == "locator":
        return value.get(_LINK, "")
    if value.tag.lower() not in _COLLECTIONS:
        return markup.content(value, value.tag)
    parts = [markup.content(part, part.tag) for part in value.iter() if part.tag.lower() not in _COLLECTIONS]
    numbers = tuple(part for part in parts if isinstance(part, int | float))
    return numbers if len(numbers) == len(parts) else " ".join(map(str, parts))


def _lines(graph: Graph, name: str) -> Iterator[str]:
    records, mode = records_and_mode(graph)
    yield f'<graph id="{escaped(name)}" edgeids="false" edgemode="{mode}">{_attrs(records.values)}'
    for node, values in records.nodes:
        yield f'  <node id="{escaped(node)}">{_attrs(values)}</node>'
    for u, v, values in records.edges:
        yield f'  <edge from="{escaped(u)}" to="{escaped(v)}">{_attrs(values)}</edge>'
    yield "</graph>"


def _attrs(values: Record) -> str:
    return "".join(f'<attr name="{escaped(name)}">{_element(value)}</attr>' for name, value in values.items())


def _element(value: Value) -> str:
    if isinstance(value, tuple):
        return f"<seq>{''.join(map(_element, value))}</seq>"
    return markup.element_for(value, _TAGS[type(value)])
