"""`grx.match` on large Delaunay graphs, beside ICP on a k-d tree."""

import multiprocessing
import resource

import numpy as np

import grx
from benchmarks.bench_matching import ours
from benchmarks.common import report, timed
from benchmarks.peers import tree_icp
from benchmarks.synthetic import correct_share, jittered_pair, record

SEEDS = {1000: 10, 10_000: 5, 100_000: 3}


def measure(method, pairs):
    results = [timed(lambda a=a, b=b: method(a, b), 2) for a, b, _ in pairs]
    shares = [
        correct_share(mapping, truth) for (_, mapping), (_, _, truth) in zip(results, pairs, strict=True)
    ]
    return np.mean([seconds for seconds, _ in results]), np.mean(shares)


def peak_megabytes(a, b):
    """Of a whole fresh process that matches the pair."""
    ours(a, b)
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def main():
    rows, previous = [], None
    for size, seeds in SEEDS.items():
        pairs = [jittered_pair(size, seed) for seed in range(100, 100 + seeds)]
        seconds, share = measure(ours, pairs)
        icp_seconds, icp_share = measure(tree_icp, pairs) if size <= 10_000 else (None, None)
        with multiprocessing.get_context("forkserver").Pool(1) as pool:
            memory = pool.apply(peak_megabytes, pairs[0][:2])
        peer = [f"{100 * icp_share:.1f}", f"{icp_seconds / seconds:.1f}"] if icp_seconds else ["", ""]
        growth = f"{seconds / previous:.1f}" if previous else ""
        rows.append([f"{size:,}", f"{100 * share:.1f}", f"{seconds:.4f}", growth, f"{memory:.0f}", *peer])
        previous = seconds
    columns = [
        "nodes",
        "correct, %",
        "s",
        "times the row above",
        "peak MB",
        "ICP correct, %",
        "ICP's time, times",
    ]
    report("Large graphs", columns, rows)

    grid = record(np.array(list(np.ndindex(316, 317)), float))
    turned = grid | {"points": grid["points"] @ [[0.6, 0.8], [-0.8, 0.6]]}
    rows = []
    for name, (a, b) in {
        "a regular grid": (grid, turned),
        "unrelated": jittered_pair(100_000, outliers=1)[:2],
    }.items():
        seconds, found = timed(lambda a=a, b=b: grx.match(grx.Graph(**a), grx.Graph(**b)), 1)
        rows.append([name, f"{seconds:.1f}", f"{100 * (found.mapping >= 0).mean():.1f}", found.converged])
    report("Hard cases of 100,000 nodes", ["graphs", "s", "matched, %", "converged"], rows)
