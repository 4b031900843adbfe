"""Ink to graphs: speed beside scikit-image with sknw, growth with size, threads, and every public file."""

import tarfile
import tempfile
from pathlib import Path

import numpy as np
import sknw
from PIL import Image
from skimage.filters import threshold_otsu
from skimage.morphology import skeletonize

import grx
from benchmarks.common import data_folder, report, timed
from grx.files import Reader
from grx.pool import Pool

A4 = (3508, 2480)  # at 300 dpi


def peer(image):
    return sknw.build_sknw(skeletonize(image <= threshold_otsu(image)))


def spread(pattern, count):
    files = sorted(data_folder().glob(pattern))
    return files[:: max(1, len(files) // count)]


def scans(pattern, count):
    return [np.asarray(Image.open(file).convert("L")) for file in spread(pattern, count)]


def each(function, items):
    """Milliseconds an item."""
    function(items[0])
    return 1000 * timed(lambda: [function(item) for item in items], 5)[0] / len(items)


def beside_peer(sets):
    for name, images in sets.items():
        ours, theirs = each(grx.extract, images), each(peer, images)
        pixels = np.mean([image.size for image in images])
        times = f"{ours:.2f}", f"{theirs:.2f}", f"{ours / theirs:.2f}", f"{1e6 * ours / pixels:.0f}"
        yield name, f"{pixels:,.0f}", *times


def on_cores(inks, workers):
    return timed(lambda: list(Pool(workers=workers).map(grx.extract, inks)), 3)[0]


def two_cores(sets):
    for name, inks in sets.items():
        gains = (on_cores(batch, 1) / on_cores(batch, 2) for batch in (inks, inks * 10))
        yield name, len(inks), *(f"{gain:.2f}" for gain in gains)


def changed_scans(images):
    def width(image):
        graph = grx.extract(image.round().clip(0, 255).astype(np.uint8))
        return np.mean([width for edge in graph.edge_attributes for width in edge["widths"]])

    rng = np.random.default_rng(0)
    changes = {
        "30 levels darker": lambda image: image - 30.0,
        "half the contrast": lambda image: image * 0.5 + 100,
        "light falling to 40%": lambda image: image * np.linspace(0.4, 1, image.shape[1]),
        "noise of 6 levels": lambda image: image - 20 + rng.normal(0, 6, image.shape),
        "15 levels brighter, which clips the paper": lambda image: image + 15.0,
    }
    before = np.array([width(image * 1.0) for image in images])
    for name, change in changes.items():
        shifts = np.array([width(change(image * 1.0)) for image in images]) / before - 1
        yield name, f"{shifts.mean():+.1%}", f"{abs(shifts).max():.1%}"


def every_file():
    with tempfile.TemporaryDirectory() as glyphs:
        with tarfile.open(data_folder() / "kanji/kanjivg.tar.gz") as archive:
            archive.extractall(glyphs, filter="data")
        for folder, suffix in (data_folder(), "png"), (data_folder(), "inkml"), (Path(glyphs), "svg"):
            files = sorted(folder.rglob(f"*.{suffix}"))
            seconds, sizes = timed(lambda files=files: [len(grx.read(file)) for file in files], 1)
            yield suffix, len(files), np.count_nonzero(sizes), f"{1000 * seconds / len(files):.1f}"


def main():
    sets = {
        "capitals": scans("capitals/*/*/*.png", 200),
        "Omniglot": scans("omniglot/*/*/*.png", 200),
        "CEDAR": scans("cedar/*/*/*.png", 40),
    }
    signature = sets["CEDAR"][1]
    page = np.tile(signature, (20, 10))[: A4[0], : A4[1]]
    pages = {
        "a sixteenth of a page": [page[: A4[0] // 4, : A4[1] // 4]],
        "a quarter of a page": [page[: A4[0] // 2, : A4[1] // 2]],
        "an A4 page of signatures": [page],
        "a capital enlarged 25 times": [
            np.asarray(Image.fromarray(sets["capitals"][0]).resize((3200, 2400)))
        ],
    }
    columns = ["Images", "Pixels", "grx, ms", "scikit-image and sknw, ms", "Ratio", "grx, ns a pixel"]
    report("From pixels to a keypoints graph", columns, beside_peer(sets | pages))
    kanji = {"kanji strokes": [Reader().items(file)[0] for file in spread("kanji/*/*/*.inkml", 200)]}
    report(
        "Extraction on two cores", ["Ink", "Inputs", "Speed-up", "Ten times as many"], two_cores(sets | kanji)
    )
    report(
        "Change of the mean stroke width on CEDAR", ["Scan", "Mean", "Worst"], changed_scans(sets["CEDAR"])
    )
    report("Every public file", ["Suffix", "Files", "With nodes", "ms a file"], every_file())
