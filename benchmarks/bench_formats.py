"""Reading and writing files, against networkx on GraphML."""

import tempfile
import tracemalloc
import warnings
from functools import partial
from pathlib import Path

import networkx
import numpy as np

import grx
from benchmarks.common import report, timed
from grx.files import read_grammars
from grx.values.labels import Nonterminal
from grx.values.productions import Production


def drawing(size):
    return grx.Graph(np.random.default_rng(0).random((size, 2)))


def chain_grammar(random, length=30):
    """Like a learnt class: a production a node, each with positions, a curve and statistics."""

    def numbers(*shape):
        return random.normal(size=shape).round(3)

    def production(i):
        right = grx.Graph(
            numbers(2, 2),
            [(0, 1)],
            labels=["a", Nonterminal(f"N{i + 1}") if i + 1 < length else "b"],
            attributes=[{"spread": abs(numbers(1)[0]), "presence": 0.9}, None],
            edge_labels=[str(i % 24)],
            curves=[numbers(6, 2)],
        )
        return Production(f"N{i}", right, keep="in")

    return grx.Grammar("N0", map(production, range(length)))


def peak_megabytes(function):
    tracemalloc.start()
    function()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def against_networkx(folder):
    graph, theirs = drawing(10_000), folder / "theirs.graphml"
    peer = graph.to_networkx()
    write_time = timed(lambda: networkx.write_graphml(peer, theirs))[0]
    read_time = timed(lambda: networkx.read_graphml(theirs))[0]
    memory = peak_megabytes(lambda: networkx.read_graphml(theirs))
    rows = [["networkx, GraphML", f"{read_time:.2f}", "1", f"{write_time:.2f}", "1", f"{memory:.0f}", "1"]]
    for suffix in ("ieg", "graphml", "gxl", "json", "csv"):
        path = folder / f"a.{suffix}"
        writing = timed(lambda path=path: grx.write(graph, path))[0]
        reading, again = timed(lambda path=path: grx.read(path))
        assert again == graph
        used = peak_megabytes(lambda path=path: grx.read(path))
        times = (f"{x:.2f}" for x in (reading, reading / read_time, writing, writing / write_time))
        rows.append([f".{suffix}", *times, f"{used:.0f}", f"{used / memory:.2f}"])
    columns = ["format", "read, s", "ratio", "write, s", "ratio", "peak of reading, MB", "ratio"]
    report(f"A drawing of {len(graph):,} nodes and {len(graph.edges):,} edges", columns, rows)


def growth(folder):
    rows, path = [], folder / "a.ieg"
    for size in (1_000, 10_000, 100_000):
        grx.write(drawing(size), path)
        seconds, megabytes = timed(lambda: grx.read(path), repeats=2)[0], path.stat().st_size / 1e6
        rows.append([f"{size:,}", f"{megabytes:.2f}", f"{seconds:.2f}", f"{seconds / size * 1e6:.0f}"])
    report("Reading .ieg files of growing size", ["nodes", "MB", "s", "µs a node"], rows)


def many_grammars(folder):
    random, path = np.random.default_rng(0), folder / "a.grm"
    grammars = [chain_grammar(random) for _ in range(200)]
    writing = timed(lambda: grx.write(grammars, path))[0]
    reading, again = timed(lambda: read_grammars(path))
    assert again == grammars
    row = [
        f"{path.stat().st_size / 1e6:.1f}",
        *(f"{s / len(grammars) * 1e3:.1f}" for s in (reading, writing)),
    ]
    report("200 grammars of 30 productions", ["MB", "read, ms a grammar", "write, ms a grammar"], [row])


def refusals(folder):
    count = 1_000_001
    texts = {
        "ieg": "graph {\n" + "".join(f"n{i} at (0, 1)\n" for i in range(count)) + "}",
        "gxl": "<gxl><graph>" + "".join(f'<node id="{i}"/>' for i in range(count)) + "</graph></gxl>",
        "json": '{"points": [' + "[0, 1], " * (count - 1) + "[0, 1]]}",
        "csv": "0,1\n" * count,
    }
    rows = []
    for suffix, text in texts.items():
        (path := folder / f"huge.{suffix}").write_text(text)
        seconds, peak = timed(partial(refuse, path))[0], peak_megabytes(partial(refuse, path))
        rows.append([f".{suffix}", f"{len(text) / 1e6:.0f}", f"{seconds:.2f}", f"{peak:.0f}"])
    report(f"Refusing a graph of {count:,} nodes", ["format", "file, MB", "s", "peak, MB"], rows)


def refuse(path):
    try:
        grx.read(path)
    except grx.GrxError:
        return
    raise AssertionError(f"{path} was read")


def main():
    warnings.simplefilter("ignore", grx.GrxWarning)  # that a table drops the edges
    with tempfile.TemporaryDirectory() as folder:
        for part in (against_networkx, growth, many_grammars, refusals):
            part(Path(folder))


if __name__ == "__main__":
    main()
