"""Accuracy and speed on the public pair files, beside the peers. Every method starts from the same arrays."""

import json
import warnings
from functools import partial

import numpy as np

import grx
from benchmarks import peers
from benchmarks.common import data_folder, report, timed
from benchmarks.synthetic import correct_share

SETS = ["house", "house-missing", "characters", "duck", "cars", "dna-3d", "halves", "trees"]
PEERS = {
    "RRWM": peers.rrwm,
    "IPFP × 12": peers.ipfp,
    "pylibmgm": peers.libmgm,
    "CPD × 8": peers.cpd,
    "ICP": peers.icp,
}
PLANAR = {"IPFP × 12", "CPD × 8", "ICP"}


def ours(a, b, matcher="procrustes-growth", **options):
    return grx.match(grx.Graph(**a), grx.Graph(**b), matcher, **options).mapping


def read_pairs(name):
    pairs = []
    for line in (data_folder() / "pairs" / f"{name}.jsonl").read_text().splitlines():
        record = json.loads(line)
        a, b = ({part: np.array(value) for part, value in record[side].items()} for side in "ab")
        pairs.append((a, b, np.array(record["truth"])))
    return pairs


def measure(method, pairs):
    """The correct share, the share of outliers left unmatched, and the seconds a pair."""
    repeats = 5 if timed(lambda: method(*pairs[0][:2]), 2)[0] < 0.005 else 1
    seconds, mappings = timed(lambda: [method(a, b) for a, b, _ in pairs], repeats)
    results = [(mapping, truth) for mapping, (_, _, truth) in zip(mappings, pairs, strict=True)]
    spared = np.concatenate([mapping[truth < 0] < 0 for mapping, truth in results])
    return (
        np.mean([correct_share(*result) for result in results]),
        spared.mean() if len(spared) else None,
        seconds / len(pairs),
    )


def main():
    warnings.simplefilter("ignore", RuntimeWarning)  # pygmtools divides by zero
    methods = {
        name: partial(ours, matcher=name) for name in ("procrustes-growth", "procrustes-cliques")
    } | PEERS
    accuracy, speed = [], []
    for name in SETS:
        pairs = read_pairs(name)
        planar = pairs[0][0]["points"].shape[1] == 2
        found = [
            measure(method, pairs) if planar or label not in PLANAR else None
            for label, method in methods.items()
        ]
        (_, spared, seconds), others = found[0], found[1:]
        shares = [f"{100 * result[0]:.1f}" if result else "" for result in found]
        accuracy.append([name, *shares, "" if spared is None else f"{100 * spared:.0f}"])
        speed.append(
            [
                name,
                f"{1000 * seconds:.2f}",
                *(f"{result[2] / seconds:.1f}" if result else "" for result in others),
            ]
        )
    report("True pairs found, %", ["set", *methods, "outliers left unmatched by growth"], accuracy)
    report(
        "Time a pair, and the others' as multiples of it",
        ["set", "procrustes-growth, ms", *list(methods)[1:]],
        speed,
    )
