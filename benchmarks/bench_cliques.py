"""What the Procrustes term costs, and hubs."""

import numpy as np

import grx
from benchmarks.bench_matching import read_pairs
from benchmarks.common import report, timed
from grx_cli.experiments.trials import corrupted

MATCHERS = "cliques", "procrustes-cliques"


def seconds(cases, matcher, **options):
    return timed(lambda: [grx.match(a, b, matcher, init=start, **options) for a, b, start in cases])[0] / len(
        cases
    )


def main():
    rows = []
    for name, count in ("letters", None), ("characters", 20), ("house", 10):
        cases = [
            (grx.Graph(**a), grx.Graph(**b), corrupted(truth, len(b["points"]), 0.5, [seed]))
            for seed, (a, b, truth) in enumerate(read_pairs(name)[:count])
        ]
        for start, chosen, options in (
            ("the default", [(a, b, None) for a, b, _ in cases], {}),
            ("half corrupted, one sweep", cases, {"sweeps": 1}),
        ):
            plain, weighed = (seconds(chosen, matcher, **options) for matcher in MATCHERS)
            rows.append([name, start, f"{1000 * plain:.2f}", f"{weighed / plain:.2f}"])
    report(
        "The cost of the Procrustes term",
        ["set", "start", "cliques, ms", "procrustes-cliques, times that"],
        rows,
    )

    rng = np.random.default_rng(0)
    points, spokes = np.vstack([[0, 0], rng.normal(size=(200, 2))]), [[0, leaf] for leaf in range(1, 201)]
    a, b = (
        grx.Graph(points, spokes),
        grx.Graph(points @ [[0, 1], [-1, 0]] + rng.normal(0, 0.003, points.shape), spokes),
    )
    starts = None, corrupted(np.arange(201), 201, 0.5, [0])
    rows = [
        [matcher, *(f"{seconds([(a, b, start)], matcher):.3f}" for start in starts)] for matcher in MATCHERS
    ]
    report("A hub of 200 neighbours, s", ["matcher", "default start", "half corrupted"], rows)
