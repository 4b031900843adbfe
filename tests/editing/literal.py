"""Edit distance by its definition, an independent application of edit paths, and random graphs for both."""

import math
from itertools import permutations, product

import networkx as nx
import numpy as np

import grx

COSTS = [f"{action}_{kind}" for kind in ("node", "edge") for action in ("insert", "delete", "change")]


def random_graph(rng, size, directed=False, numbers=False, loops=True):
    density = rng.uniform(0.1, 0.8)
    pairs = [(u, v) for u, v in product(range(size), repeat=2) if (u != v or loops) and (directed or u <= v)]
    edges = [
        pair[:: rng.choice([1, -1])] if not directed else pair for pair in pairs if rng.random() < density
    ]

    def measured(count, name, width):
        return (
            [{name: rng.random(width) * 2 if width else rng.random() * 3} for _ in range(count)]
            if numbers
            else None
        )

    return grx.Graph(
        None,
        edges,
        labels=rng.choice(list("aab"), size).tolist(),
        attributes=measured(size, "place", 2),
        edge_labels=rng.choice(list("xxy"), len(edges)).tolist(),
        edge_attributes=measured(len(edges), "weight", 0),
        directed=directed,
    )


def shuffled(graph, rng):
    order = rng.permutation(len(graph))
    return graph.replace(
        edges=np.argsort(order)[graph.edges],
        labels=[graph.labels[node] for node in order],
        attributes=[graph.attributes[node] for node in order],
    )


def parts(graph, directed):
    """What each node and edge carries. Beside a directed graph, an edge is two opposite ones."""
    edges = {}
    for (u, v), *carried in zip(graph.edges.tolist(), graph.edge_labels, graph.edge_attributes, strict=True):
        for ends in {(u, v), (v, u)} if directed and not graph.directed else [(u, v)]:
            edges[ends if directed else frozenset(ends)] = tuple(carried)
    return dict(enumerate(zip(graph.labels, graph.attributes, strict=True))), edges


def difference(x, y, change):
    return change * (x[0] != y[0]) + sum(np.linalg.norm(np.subtract(x[1][name], y[1][name])) for name in x[1])


def distance(a, b, **costs):
    """The least cost of all partial mappings."""
    c, directed = dict.fromkeys(COSTS, 1) | costs, a.directed or b.directed
    (nodes_a, edges_a), (nodes_b, edges_b) = parts(a, directed), parts(b, directed)
    node, edge = c["delete_node"] + c["insert_node"], c["delete_edge"] + c["insert_edge"]
    total = c["delete_node"] * len(a) + c["insert_node"] * len(b)
    total, best = total + c["delete_edge"] * len(edges_a) + c["insert_edge"] * len(edges_b), math.inf
    for mapping in set(permutations([*nodes_b, *[-1] * len(a)], len(a))):
        pairs = [(nodes_a[i], nodes_b[k]) for i, k in enumerate(mapping) if k >= 0]
        cost = total + sum(difference(*pair, c["change_node"]) - node for pair in pairs)
        for ends, carried in edges_a.items():
            if (image := type(ends)(mapping[end] for end in ends)) in edges_b:
                cost += min(difference(carried, edges_b[image], c["change_edge"]) - edge, 0)
        best = min(best, cost)
    return best


def require_path(a, b, found):
    """Applied in order to a, the operations are all possible, and give b."""
    key, (nodes, edges) = tuple if a.directed else frozenset, parts(a, a.directed)
    name = {k: i for i, k in enumerate(found.mapping.tolist()) if k >= 0}  # b's nodes in the edited graph
    name |= {k: f"new {k}" for k in range(len(b)) if k not in name}
    nodes_b, edges_b = parts(b, b.directed)
    for step in found.operations:
        if step.kind == "node":
            table, place = nodes, name[step.b] if step.a is None else step.a
            new = None if step.b is None else nodes_b[step.b]
            assert step.action != "delete" or not any(place in ends for ends in edges)
        else:
            ends = (
                [name[end] for end in b.edges[step.b].tolist()]
                if step.a is None
                else a.edges[step.a].tolist()
            )
            table, place = edges, key(ends)
            new = None if step.b is None else edges_b[key(b.edges[step.b].tolist())]
            assert set(ends) <= set(nodes)
        assert (table.pop(place, None) is None) == (step.action == "insert")
        table |= {} if new is None else {place: new}
    assert nodes == {name[k]: carried for k, carried in nodes_b.items()}
    assert edges == {key(name[end] for end in ends): carried for ends, carried in edges_b.items()}


def cost_of(a, b, mapping):
    """The cost of the edits that `mapping` implies, for undirected graphs with labels."""
    theirs = dict(zip(map(frozenset, b.edges.tolist()), b.edge_labels, strict=True))
    saved = sum(1 + (a.labels[i] == b.labels[k]) for i, k in enumerate(mapping) if k >= 0)
    for (u, v), label in zip(a.edges.tolist(), a.edge_labels, strict=True):
        if (image := frozenset({mapping[u], mapping[v]})) in theirs:
            saved += 1 + (label == theirs[image])
    return len(a) + len(b) + len(a.edges) + len(b.edges) - saved


def by_networkx(a, b):
    """networkx's A* search."""

    def converted(graph):
        result = nx.DiGraph() if graph.directed else nx.Graph()
        result.add_nodes_from((node, {"label": label}) for node, label in enumerate(graph.labels))
        for ends, label in zip(graph.edges.tolist(), graph.edge_labels, strict=True):
            result.add_edge(*ends, label=label)
        return result

    return nx.graph_edit_distance(converted(a), converted(b), dict.__eq__, dict.__eq__)
