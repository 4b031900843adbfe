"""A graph without coordinates as a `Variant`, which is what a model file stores, and back.

A variant is an undirected drawing with labels. So node i is put at x = i, and whatever is more than a plain
label is spelt in the label as JSON: attributes, a node's loop, and the edges `to` the right and `back`.
"""

import json
from typing import Any

import numpy as np

from grx import Graph, GrxError, Variant
from grx.values import Attributes, Label

_DIRECTED = "directed"  # said by each node, as a variant has no attributes of its own


def as_variant(graph: Graph) -> Variant:
    nodes = list(map(_record, graph.labels, graph.attributes))
    links: dict[tuple[int, int], dict[str, Any]] = {}
    edges = map(_record, graph.edge_labels, graph.edge_attributes)
    for (u, v), edge in zip(graph.edges.tolist(), edges, strict=True):
        if u == v:
            nodes[u]["loop"] = edge
        elif graph.directed:
            links.setdefault((min(u, v), max(u, v)), {})["to" if u < v else "back"] = edge
        else:
            links[u, v] = edge
    if graph.directed and nodes:
        nodes[0][_DIRECTED] = True
    x = np.arange(len(graph))
    return Variant.of(
        Graph(
            np.column_stack([x, x * (len(graph) - 1 - x) // max(len(graph) // 4, 1)]),  # an arch, to be drawn
            list(links),
            labels=map(_spelt, nodes),
            edge_labels=map(_spelt, links.values()),
        )
    )


def as_graph(variant: Variant) -> Graph:
    order = np.argsort(variant.points[:, 0], kind="stable")
    try:
        nodes = [_read(variant.labels[node]) for node in order.tolist()]
        edges = {(u, u): node["loop"] for u, node in enumerate(nodes) if "loop" in node}
        directed = any(node.get(_DIRECTED) for node in nodes)
        ends = np.sort(np.argsort(order)[variant.edges], axis=1).tolist()
        for (u, v), link in zip(ends, map(_read, variant.edge_labels), strict=True):
            ways = {(u, v): link.get("to"), (v, u): link.get("back")} if directed else {(u, v): link}
            edges |= {pair: edge for pair, edge in ways.items() if edge is not None}
        pairs = sorted(edges)
        return Graph(
            None,
            pairs,
            labels=[node.get("label") for node in nodes],
            attributes=[node.get("attributes") for node in nodes],
            edge_labels=[edges[pair].get("label") for pair in pairs],
            edge_attributes=[edges[pair].get("attributes") for pair in pairs],
            directed=directed,
        )
    except (ValueError, AttributeError, RecursionError) as error:
        raise GrxError(f"a label that begins with a brace must be a JSON object: {error}") from error


def _record(label: Label | None, attributes: Attributes) -> dict[str, Any]:
    return ({} if label is None else {"label": label}) | ({"attributes": attributes} if attributes else {})


def _spelt(record: dict[str, Any]) -> str | None:
    label = record.get("label")
    if len(record) == 1 and isinstance(label, str) and label[:1].isalnum() and label not in ("here", "link"):
        return label
    return json.dumps(record, ensure_ascii=False, default=str) if record else None


def _read(label: Label | None) -> dict[str, Any]:
    record: dict[str, Any] = (
        json.loads(label) if isinstance(label, str) and label[:1] == "{" else {"label": label}
    )
    return record
