"""Cytoscape's and D3's JSON, rewritten as the node-link form of networkx."""

from typing import Any, TypeAlias

Object: TypeAlias = dict[str, Any]

_ENDS = "source", "target"
_SIMULATED = "index", "vx", "vy"  # what a force layout adds to nodes and links, beside x and y


def from_cytoscape(document: Object) -> Object:
    """The elements are one list, or two. A position's y points down, as on the screen."""
    elements = document["elements"]
    if isinstance(elements, dict):
        nodes, edges = elements.get("nodes", []), elements.get("edges", [])
    else:
        edges = [one for one in elements if _is_edge(one)]
        nodes = [one for one in elements if not _is_edge(one)]
    # networkx keeps each node as its `value`, and names the ends of edges by that.
    ids = {
        str(one["data"]["value"]): one["data"]["id"] for one in nodes if {"value", "id"} <= one["data"].keys()
    }
    if "multigraph" in document:
        for edge in edges:
            edge["data"] |= {end: ids.get(str(edge["data"][end]), edge["data"][end]) for end in _ENDS}
    flags = {key: document[key] for key in ("directed", "multigraph") if key in document}
    graph = dict(document.get("data") or {})
    return flags | {"graph": graph, "nodes": list(map(_node, nodes)), "edges": [one["data"] for one in edges]}


def _is_edge(element: Object) -> bool:
    return element.get("group") == "edges" or (
        "group" not in element and set(_ENDS) <= element["data"].keys()
    )


def _node(element: Object) -> Object:
    data = element["data"]
    node = {k: v for k, v in data.items() if k not in ("name", "value") or str(v) != data.get("id")}
    if place := element.get("position"):
        node |= {f"attribute.{axis}": node.pop(axis) for axis in "xyz" if axis in node}
        node |= {"x": place["x"], "y": 0 - place["y"]}
    return node


def resolve_d3(nodes: list[Object], links: list[Object]) -> None:
    """Name the ends of links by id, where they are whole nodes, as after a simulation, or go by `name`."""
    if any(isinstance(link["source"], dict) for link in links):
        for link in links:
            for end in _ENDS:
                node = link[end]
                link[end] = next((node[key] for key in ("id", "index", "name") if key in node), node)
        for part in (*nodes, *links):
            for key in _SIMULATED:
                part.pop(key, None)
    if links and all("id" not in node and "name" in node for node in nodes):
        names = {str(node["name"]) for node in nodes}
        if all(isinstance(link[end], str) and link[end] in names for link in links for end in _ENDS):
            for node in nodes:
                node["id"] = node.pop("name")
