"""Signature verification on CEDAR: error rates at one threshold for all writers, robustness and speed.

Each writer is enrolled from the first genuine signatures, and judged on genuine 11 to 24 and all 24 skilled
forgeries. The method was developed on writers 1 to 10 alone.
"""

import io
import tempfile
import warnings
from pathlib import Path

import numpy as np
from PIL import Image

import grx
from benchmarks.common import data_folder, report, timed, timed_command
from grx.pool import Pool
from grx.values.verification import error_rates

ENROLLED, GENUINE, DEVELOPED = 10, 24, 10
RATES = "equal error rate", "FAR", "FRR"


def grey(values):
    return np.clip(np.rint(values), 0, 255).astype(np.uint8)


def compressed(scan):
    Image.fromarray(scan).save(file := io.BytesIO(), "JPEG", quality=60)
    return np.array(Image.open(file))


def askew(scan):
    return np.array(Image.fromarray(scan).rotate(10, Image.BICUBIC, True, fillcolor=int(np.median(scan))))


CHANGES = {
    "contrast × 0.6, brightness + 40": lambda scan: grey(0.6 * scan + 40),
    "paper clipped to white": lambda scan: grey(scan * (258 / np.median(scan))),
    "gamma 2": lambda scan: grey(255 * (scan / 255) ** 2),
    "gamma 0.5": lambda scan: grey(255 * (scan / 255) ** 0.5),
    "noise of 5 grey levels": lambda scan: grey(np.random.default_rng(0).normal(0.9 * scan, 5)),
    "JPEG, quality 60": compressed,
    "turned by 10°": askew,
    "half the resolution": lambda scan: np.array(Image.fromarray(scan).reduce(2)),
    "black and white": lambda scan: grey(255 * (scan > np.median(scan) - 35)),
}


def each(function, writers):
    return list(Pool().map(function, writers))


def scores(enrolled, questioned, count=ENROLLED, **options):
    """A row a writer: the scores of the genuine samples past the first ten, then of the forgeries."""

    def row(pair):
        writer = grx.enroll(pair[0][:count], workers=1, **options)
        return [writer.verify(graph).score for graph in pair[1][ENROLLED:]]

    return np.array(each(row, zip(enrolled, questioned, strict=True)))


def rates(table):
    found = error_rates(table[:, : GENUINE - ENROLLED].ravel(), table[:, GENUINE - ENROLLED :].ravel())
    return [f"{rate:.1%}" for rate in (found.eer, found.far, found.frr)]


def extracted(scans, change=lambda scan: scan, **options):
    return each(lambda own: [grx.extract(change(scan), **options) for scan in own], scans)


def hog_scores(scans):
    """The peer: HOG of the binarised scan, and the distance to the nearest sample over its usual value."""
    from skimage.feature import hog
    from skimage.filters import threshold_otsu
    from sklearn.metrics import pairwise_distances

    def features(scan):
        ink = Image.fromarray(grey(255 * (scan <= threshold_otsu(scan))))
        return hog(np.array(ink.crop(ink.getbbox()).resize((192, 96))), pixels_per_cell=(16, 16))

    def row(own):
        found = np.array(list(map(features, own)))
        distances = np.sort(pairwise_distances(found, found[:ENROLLED]), axis=1)
        return -distances[ENROLLED:, 0] / distances[:ENROLLED, 1].mean()

    return np.array(each(row, scans))


def accuracy(scans, graphs, table):
    bare = [[graph.replace(edge_attributes=None) for graph in own] for own in graphs]
    curves = extracted(scans, extractor="curves")
    others = [own[:GENUINE] + [other[0] for other in graphs if other is not own] for own in graphs]
    rows = [
        ["10 samples, all writers", *rates(table)],
        ["10 samples, writers used in development", *rates(table[:DEVELOPED])],
        ["10 samples, writers held out", *rates(table[DEVELOPED:])],
        *([f"{count} enrolled", *rates(scores(graphs, graphs, count))] for count in (5, 3, 2, 1)),
        ["shape alone, as for pen strokes", *rates(scores(bare, bare))],
        ["other writers' signatures as forgeries", *rates(scores(graphs, others))],
        ["mode=exact", *rates(scores(curves, curves, mode="exact"))],
        ["HOG, nearest sample", rates(hog_scores(scans))[0], "", ""],
    ]
    report(f"Skilled forgeries, {len(scans)} writers", ["case", *RATES], rows)


def robustness(scans, graphs, table):
    rows = []
    for name, change in CHANGES.items():
        changed = scores(graphs, extracted(scans, change))
        rows.append([name, *rates(changed), f"{np.abs(changed - table).mean():.3f}"])
    report("Only the questioned scans are changed", ["change", *RATES, "mean change of score"], rows)


def pen_strokes():
    """Each character of Tegaki stands in for a signature: four of its five samples enrolled, each in turn."""
    folder = data_folder() / "kanji"
    own = {path.name: list(map(grx.read, sorted(path.iterdir()))) for path in sorted(folder.glob("pen/*"))}
    genuine, others, copies = [], [], []
    for name, samples in own.items():
        for left in range(len(samples)):
            writer = grx.enroll(samples[:left] + samples[left + 1 :], workers=1)
            genuine.append(writer.verify(samples[left]))
        others += [writer.verify(rival[0]) for rival in own.values() if rival is not samples]
        copies += map(writer.verify, folder.glob(f"drawn/{name}/*"))
    cases = {"its remaining sample": genuine, "other characters": others, "the same in another hand": copies}
    rows = [[case, len(found), f"{np.mean(list(map(bool, found))):.1%}"] for case, found in cases.items()]
    report("Pen strokes, a character as the signature", ["questioned", "count", "accepted"], rows)


def speed(paths):
    with tempfile.TemporaryDirectory() as folder:
        file, questioned = Path(folder, "writer.grm"), paths[-1]
        enrolling, writer = timed(lambda: grx.enroll(paths[:ENROLLED]))
        seconds = {
            "grx.enroll, 10 files": enrolling,
            "writer.save": timed(lambda: writer.save(file))[0],
            "grx.load": timed(lambda: grx.load(file))[0],
            "writer.verify, 1 file": timed(lambda: writer.verify(questioned))[0],
            "grx enroll, 10 files": timed_command("-m", "grx", "enroll", *paths[:ENROLLED], f"out={file}"),
            "grx verify, 1 file": timed_command("-m", "grx", "verify", file, questioned),
        }
    report("Speed", ["job", "ms"], [[job, f"{1000 * time:.0f}"] for job, time in seconds.items()])


def main():
    warnings.simplefilter("ignore", grx.GrxWarning)
    folders = sorted((data_folder() / "cedar").iterdir())
    paths = [[*sorted(own.glob("genuine/*.png")), *sorted(own.glob("forged/*.png"))] for own in folders]
    scans = [[np.array(Image.open(path).convert("L")) for path in own] for own in paths]
    graphs = extracted(scans)
    table = scores(graphs, graphs)
    accuracy(scans, graphs, table)
    robustness(scans, graphs, table)
    pen_strokes()
    speed(paths[1])


if __name__ == "__main__":
    main()
