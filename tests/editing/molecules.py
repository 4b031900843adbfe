"""The molecules, and copies of graphs whose edit distance is known to be small."""

import json

import numpy as np

import grx


def read_molecules(folder):
    with (folder / "molecules.jsonl").open() as lines:
        return [grx.Graph(**json.loads(line)) for line in lines]


def edited(graph, edits, rng):
    """A copy after `edits` random operations of unit cost, with its nodes and edges shuffled."""
    labels = dict(enumerate(graph.labels))
    edges = {
        frozenset(ends): label for ends, label in zip(graph.edges.tolist(), graph.edge_labels, strict=True)
    }
    atoms, bonds = sorted({*graph.labels, "C", "N", "S"}), ["1", "2", "3"]

    def one_of(items):
        return items[rng.integers(len(items))]

    while edits:
        kind, node, other = rng.integers(6), one_of(list(labels)), one_of(list(labels))
        edge, pair = one_of(list(edges)) if edges else None, frozenset({node, other})
        lone = sorted(labels.keys() - {end for ends in edges for end in ends})
        if kind == 0:
            labels[node] = one_of([atom for atom in atoms if atom != labels[node]])
        elif kind == 1:
            labels[max(labels) + 1] = one_of(atoms)
        elif kind == 2 and lone and len(labels) > 1:
            del labels[one_of(lone)]
        elif kind == 3 and edge:
            edges[edge] = one_of([bond for bond in bonds if bond != edges[edge]])
        elif kind == 4 and edge:
            del edges[edge]
        elif kind == 5 and node != other and pair not in edges:
            edges[pair] = one_of(bonds)
        else:
            continue
        edits -= 1
    order, pairs = rng.permutation(list(labels)).tolist(), list(edges)
    pairs = [pairs[row] for row in rng.permutation(len(pairs))]
    return grx.Graph(
        None,
        np.array([[order.index(end) for end in rng.permutation(list(pair))] for pair in pairs], int),
        labels=[labels[node] for node in order],
        edge_labels=[edges[pair] for pair in pairs],
    )
