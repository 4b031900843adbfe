import itertools
import warnings
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import BinaryIO

import grx


class Obj(grx.Format):
    """The vertices (`v x y z`) and polylines (`l 1 2 3`) of Wavefront OBJ files."""

    def read(self, path: Path) -> Iterator[grx.Graph]:
        points, edges = [], []
        for number, line in enumerate(path.read_text("utf-8-sig", "replace").splitlines(), 1):
            kind, *words = line.partition("#")[0].split() or [""]
            try:
                if kind == "v":
                    points.append([float(word) for word in words])
                elif kind == "l":
                    edges += itertools.pairwise(int(word) - 1 for word in words)
            except ValueError as error:
                raise grx.GrxError(f"line {number}: expected numbers after {kind!r}") from error
        yield grx.Graph(points, edges)

    def write(self, items: Sequence[object], file: BinaryIO, path: Path) -> None:
        if len(items) != 1 or not isinstance(graph := items[0], grx.Graph):
            raise grx.GrxError("an OBJ file holds one graph")
        points = graph.require_points("an OBJ file")
        if graph != grx.Graph(points, graph.edges):
            warnings.warn(f"{path}: OBJ keeps only positions and edges", grx.GrxWarning, stacklevel=2)
        lines = [f"v {' '.join(map(repr, point))}\n" for point in points.tolist()]
        lines += [f"l {u + 1} {v + 1}\n" for u, v in graph.edges.tolist()]
        file.write("".join(lines).encode())
