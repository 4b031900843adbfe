"""What the formats of other tools share: saying what a graph has no place for."""

from collections.abc import Container, Iterable, Iterator, Mapping
from pathlib import Path
from xml.etree.ElementTree import Element

from grx import Format, Graph, option
from grx.values import Value
from grx.values.records import Record, Records
from grx_formats.items import warn
from grx_formats.markup import fault_at

NESTED = "nested graphs are flattened: which node is in which group is dropped"


class Interchange(Format):
    """A format of other tools."""

    omissions: bool = option(False, "Warn of all that a graph has no place for, as `grx convert` does.")
    directed: bool = option(True, "Whether to keep the directions of edges that a file calls directed.")

    def graph(self, records: Records, path: Path, directed: set[bool], unread: Iterable[str] = ()) -> Graph:
        """`directed` is what the file says of its edges, and `unread` names what is not in the records."""
        if self.directed and len(directed) > 1:
            warn(path, "only some edges are directed, so all are read as undirected")
        curved = directed == {True} and any(isinstance(own.get("curve"), tuple) for *_, own in records.edges)
        if curved and records.values.pop("undirected", True):  # with curves, only this mark tells
            directed = {False}
        graph = Graph.from_records(records, path, self.directed and directed == {True})
        if self.omissions:
            records.warn_omitted(path, len(graph.edges), unread)
        return graph


def records_and_mode(graph: Graph) -> tuple[Records, str]:
    """Other tools may turn an undirected edge round, so curves and IE labels are written as directed too."""
    records = graph.to_records()
    if curved := any(curve is not None for curve in graph.curves):
        records.values["undirected"] = not graph.directed
    return records, "directed" if graph.directed or graph.directions or curved else "undirected"


def put_once(values: Record, name: str, value: Value, source: Element) -> Value:
    """Add a value and give it back, unless its name already has another."""
    if (first := values.setdefault(name, value)) is not value and first != value:
        raise fault_at(source, f"{name!r} is given twice, as {first!r} and {value!r}; rename one")
    return value


def unread_markup(graph: Element, read: Mapping[str, Container[str]]) -> Iterator[str]:
    """The attributes and children of a graph, its nodes and its edges that are not among those `read`."""
    for tag, known in read.items():
        for owner in graph.iter(tag):
            names = (name for name in owner.attrib if name.isidentifier() and name not in known)
            yield from (f"the {name}= of <{tag}>" for name in names)
            yield from (f"<{child.tag}>" for child in owner if child.tag not in known)
