"""The grammar engine: how parsing and inference grow, the parser against VF2++, and real examples."""

import random
import tempfile
from collections import defaultdict
from functools import partial
from pathlib import Path

import networkx as nx

import grx
from benchmarks.common import data_folder, report, timed, timed_command
from grx import registry

EIGHT = grx.Directions("p r s t u v x y")


def ladder(size):
    rungs = size // 2
    points = [(x, y) for y in (1, 0) for x in range(rungs)]
    edges = [(v, v + 1) for v in range(size - 1) if v != rungs - 1] + [(v, v + rungs) for v in range(rungs)]
    return grx.Graph(points, edges, labels=["top"] * rungs + ["weld"] * rungs)


def scattered(size, rng):
    """A Delaunay mesh of random points."""
    return grx.Graph([(rng.random(), rng.random()) for _ in range(size)])


def long_stem(size, rng):
    """A path that runs east, with loops on its far half: no lookahead tells two of these apart."""
    loops = [(v, v) for v in range(size // 2, size) if rng.random() < 0.5]
    return grx.Graph([(x, 0) for x in range(size)], [(v, v + 1) for v in range(size - 1)] + loops)


def parse_time(grammar, graphs, repeats=5):
    """Seconds a graph. The best of the repeats leaves out what is done once a grammar."""
    seconds, parses = timed(lambda: [grx.parse(grammar, graph).accepted for graph in graphs], repeats)
    return seconds / len(graphs), sum(parses)


def growth(grammar):
    rows = []
    for kind, prepare in ("IE graph", lambda g: grx.ie_graph(g, EIGHT)), ("drawing", lambda g: g):
        (small, _), (large, accepted) = (parse_time(grammar, [prepare(ladder(n))]) for n in (10_000, 100_000))
        rows.append(
            [kind, f"{small * 1e3:.0f}", f"{large * 1e3:.0f}", f"{large / small:.1f}", bool(accepted)]
        )
    report("Parsing a ladder", ["input", "10,000 nodes, ms", "100,000 nodes, ms", "ratio", "accepted"], rows)


def against_vf2pp(grammar):
    rows, mesh = [], scattered(1000, random.Random(0))
    cases = (
        ("ladder, ladder.grm", ladder(1000), grammar),
        ("ladder, inferred", ladder(1000), None),
        ("mesh, inferred", mesh, None),
    )
    for name, drawing, given in cases:
        graph = grx.ie_graph(drawing, EIGHT)
        used = given or grx.infer([graph])
        stored = nx.Graph(graph.edges.tolist())
        nx.set_node_attributes(stored, {v: label or "" for v, label in enumerate(graph.labels)}, "label")
        peer, same = timed(partial(nx.vf2pp_is_isomorphic, stored, stored.copy(), node_label="label"), 5)
        (ours, accepted), (whole, _) = parse_time(used, [graph], 15), parse_time(used, [drawing], 15)
        assert same and accepted
        rows.append(
            [name, f"{peer * 1e3:.1f}", f"{ours * 1e3:.1f}", f"{peer / ours:.1f}", f"{peer / whole:.1f}"]
        )
    report(
        "Parsing 1,000 nodes",
        ["graph, grammar", "VF2++, ms", "parse, ms", "times as fast", "from the drawing"],
        rows,
    )


def many_structures():
    rows = []
    for name, make in ("random meshes", scattered), ("alike but deep down", long_stem):
        rng = random.Random(0)
        graphs = [grx.ie_graph(make(32, rng)) for _ in range(1100)]
        structures = grx.aggregate(graphs[:-20])[:1000]
        assert len(structures) == 1000
        grammars = grx.infer(structures[:10]), grx.infer(structures)
        for kind, inputs in ("members", grx.sample(grammars[0], 20)), ("others", graphs[-20:]):
            few, many = (parse_time(grammar, inputs)[0] for grammar in grammars)
            rows.append([name, kind, f"{few * 1e3:.2f}", f"{many * 1e3:.2f}", f"{many / few:.1f}"])
    report(
        "Parsing 32 nodes under many structures",
        ["structures", "input", "10, ms", "1,000, ms", "ratio"],
        rows,
    )


def inference():
    rows, rng = [], random.Random(0)
    cases = {
        "one ladder": lambda n: [ladder(n)],
        "one mesh": lambda n: [scattered(n, rng)],
        "meshes of 10 nodes": lambda n: [scattered(10, rng) for _ in range(n // 10)],
    }
    for name, make in cases.items():
        for size in 2_000, 20_000:
            graphs = make(size)
            seconds, grammar = timed(lambda graphs=graphs: grx.infer(graphs), 2)
            parts = sum(len(g) + len(g.edges) for g in [*graphs, *(p.right for p in grammar.productions)])
            parts += sum(len(rule.images) for p in grammar.productions for rule in p.rules)
            rows.append([name, f"{size:,}", f"{parts:,}", f"{seconds:.2f}", f"{seconds / parts * 1e6:.0f}"])
    report("Inference", ["examples", "nodes", "parts in and out", "s", "µs a part"], rows)


def real_examples():
    rows = []
    for folder in "letter/LOW", "letter/MED", "letter/HIGH", "grec":
        classes = defaultdict(list)
        for graph in grx.read_all(data_folder() / folder / "train.cxl"):
            classes[graph.category].append(graph)
        inferring, grammars = timed(lambda classes=classes: {c: grx.infer(g) for c, g in classes.items()}, 1)
        pairs = [(grammars[name], graph) for name, graphs in classes.items() for graph in graphs]
        parsing, verdicts = timed(lambda pairs=pairs: [grx.parse(*pair).accepted for pair in pairs], 1)
        rows.append([folder, f"{sum(verdicts)} of {len(pairs)}", f"{inferring:.2f}", f"{parsing:.2f}"])
    report(
        "Training graphs under their own class's grammar", ["set", "accepted", "infer, s", "parse, s"], rows
    )


def command_line(file):
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        for size in 6, 100_000:
            grx.write(ladder(size), path := Path(folder, "ladder.ieg"))
            rows.append([f"{size:,}", f"{timed_command('-m', 'grx', 'parse', file, path, repeats=2):.2f}"])
    report("grx parse, from start to exit", ["nodes", "s"], rows)


def main():
    file = registry.load("dataset", "grammars") / "ladder.grm"
    grammar = grx.read_grammar(file)
    growth(grammar)
    against_vf2pp(grammar)
    many_structures()
    inference()
    command_line(file)
    real_examples()


if __name__ == "__main__":
    main()
