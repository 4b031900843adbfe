"""Neurons and other trees in the SWC format."""

import math
from collections.abc import Iterator
from pathlib import Path

from grx import Format, Graph, GrxError, limits
from grx_formats.items import read_text

_TYPES = {1: "soma", 2: "axon", 3: "basal dendrite", 4: "apical dendrite"}


class Swc(Format):
    """SWC trees. Each sample is a node with its type as its label, and is joined to its parent."""

    def read(self, path: Path) -> Iterator[Graph]:
        lines = enumerate(read_text(path).split("\n"), 1)
        rows = [(line, text) for line, content in lines if (text := content.partition("#")[0].strip())]
        limits.require_within(len(rows), limits.NODES, "nodes")
        if not rows:
            raise GrxError("found no samples: each line needs an id, a type, x, y, z, a radius and a parent")
        ids, types, points, radii, parents = zip(*(_sample(*row) for row in rows), strict=True)
        nodes = {name: node for node, name in enumerate(ids)}
        edges = []
        for node, parent in enumerate(parents):
            if parent in nodes and parent != ids[node]:
                edges.append((nodes[parent], node))
            elif parent > 0 and parent != ids[node]:
                raise GrxError(f"line {rows[node][0]}: no sample has the parent's id, {parent}")
        labels = [_TYPES.get(kind, str(kind)) if kind else None for kind in types]
        yield Graph(points, edges, ids=ids, labels=labels, attributes=[{"radius": r} for r in radii])


def _sample(line: int, text: str) -> tuple[int, int, tuple[float, float, float], float, int]:
    cells = text.split()
    try:
        numbers = list(map(float, cells[:7]))
        name, kind, x, y, z, radius, parent = numbers
        if math.isfinite(x + y + z) and all(value.is_integer() for value in (name, kind, parent)):
            return int(name), int(kind), (x, y, z), radius, int(parent)
    except ValueError:
        pass
    raise GrxError(
        f"line {line}: expected an id, a type, x, y, z, a radius and a parent, as numbers with a decimal "
        f"point and spaces between them, but found {text[:60]!r}"
    )
