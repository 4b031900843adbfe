"""Error-correcting parsing: real doodles, shaky scans, dendrograms, and how the time grows.

The prices were tuned on the sets called "tuning": the doodles with even numbers, and drawings of other seeds.
"""

import csv
import time

import numpy as np

import grx
from benchmarks import drawings
from benchmarks.common import data_folder, report
from benchmarks.drawings import GRAMMARS
from grx.files import Reader

POSES = {"ladder": {"rotate": True}, "stairs": {"mirror": True}, "zigzag": {"rotate": True, "mirror": True}}
NODES = {
    "ladder": lambda n: 2 * n + 4,
    "comb": lambda n: 2 * n,
    "rings": lambda n: 4 * n + 2,
    "grid": lambda n: 3 * n + 3,
    "tree": lambda n: 2 * n - 1,
}
FRESH_SEED = 4


def cpu(function, *arguments, **options):
    """The least CPU time of three calls in ms, and the result."""
    times = []
    for _ in range(3):
        start = time.process_time()
        result = function(*arguments, **options)
        times.append(time.process_time() - start)
    return 1000 * min(times), result


def doodles():
    folder, rows, ratios = data_folder() / "doodles", [], []
    counts = list(csv.DictReader((folder / "counts.csv").read_text().splitlines()))
    for odd, part in enumerate(["tuning", "held out"]):
        members = [row for row in counts if int(row["file"].removesuffix(".inkml")[-1]) % 2 == odd]
        right = accepted = 0
        for row in members:
            name, count = row["file"].split("/")[0], int(row["count"])
            reading, graph = cpu(grx.read, folder / row["file"])
            found = grx.parse(GRAMMARS[name], graph, **POSES[name])
            right += len(found.derived) == (NODES["ladder"](count) if name == "ladder" else count + 1)
            accepted += found.accepted
            ratios.append((reading, cpu(grx.parse, GRAMMARS[name], graph, rotate=True, mirror=True)[0]))
        others = [grx.read(path) for path in sorted(folder.glob(f"other/*-{odd}.inkml"))]
        mistaken = sum(any(grx.parse(GRAMMARS[k], g, **pose) for k, pose in POSES.items()) for g in others)
        size = len(members)
        rows.append((part, f"{right} of {size}", f"{accepted} of {size}", f"{mistaken} of {len(others)}"))
    report("Doodles", ["part", "counted right", "members accepted", "others accepted by any grammar"], rows)
    reading, parsing = np.array(ratios).T
    figures = np.median(reading), np.median(parsing), np.median(parsing / reading), max(parsing / reading)
    columns = ["reading, ms", "parsing, ms", "median ratio", "worst ratio"]
    report("A doodle at any turn, mirrored or not", columns, [[f"{figure:.1f}" for figure in figures]])


def shaky_scans(each=50):
    random, rows = np.random.default_rng(FRESH_SEED), []
    for name, nodes in NODES.items():
        right = accepted = strangers = 0
        others = [other for other in NODES if other != name and {name, other} != {"comb", "tree"}]
        for i in range(each):
            count = int(random.integers(3, 13))
            strokes = drawings.tree(count, random) if name == "tree" else getattr(drawings, name)(count)
            graph = grx.extract(drawings.scan(drawings.shaken(strokes, random, random.uniform(0, 2 * np.pi))))
            found = grx.parse(GRAMMARS[name], graph, rotate=True)
            right, accepted = right + (len(found.derived) == nodes(count)), accepted + found.accepted
            strangers += grx.parse(GRAMMARS[others[i % len(others)]], graph, rotate=True).accepted
        rows.append((name, right, accepted, strangers))
    report(
        f"Shaky scans, of {each}",
        ["grammar", "counted right", "accepted", "accepted by another grammar"],
        rows,
    )


def dendrograms(each=5):
    random, rows = np.random.default_rng(FRESH_SEED), []
    for sizes in range(5, 12), range(12, 19), range(19, 26):
        right, times = 0, []
        for leaves in [*sizes] * each:
            image, tree = drawings.dendrogram(leaves, random)
            graph, start = grx.extract(image), time.process_time()
            right += drawings.nested_pairs(grx.parse(GRAMMARS["dendrogram"], graph).derived) == tree
            times.append(time.process_time() - start)
        rows.append(
            (f"{sizes[0]} to {sizes[-1]}", f"{right} of {len(times)}", f"{1000 * np.median(times):.0f}")
        )
    report("Dendrograms with axes and labels", ["leaves", "the exact tree", "ms"], rows)


def growth():
    rows = []
    for rungs in 10, 100, 1000:
        strokes = drawings.shaken(drawings.ladder(rungs), np.random.default_rng(FRESH_SEED))
        graph = grx.extract(drawings.scan(strokes, scale=40))
        took, found = cpu(grx.parse, GRAMMARS["ladder"], graph, rotate=True)
        rows.append((f"{rungs:,}", f"{(len(found.derived) - 4) // 2:,}", f"{took:.0f}"))
    report("Shaky ladders at any turn", ["rungs", "counted", "ms"], rows)


def page(random, ladders, others, count):
    """Doodles so close that they may touch, a third of them ladders, and the boxes of those."""
    strokes, boxes, columns = [], [], int(np.ceil(np.sqrt(count)))
    for i in range(count):
        pool = others if i % 3 else ladders
        own = Reader().items(pool[random.integers(len(pool))])[0].strokes
        low, high = np.concatenate(own).min(axis=0), np.concatenate(own).max(axis=0)
        scale, middle = random.uniform(0.7, 1.1) / (high - low).max(), np.array(divmod(i, columns))
        middle = middle + random.normal(0, 0.05, 2)
        strokes += [(stroke - (low + high) / 2) * scale + middle for stroke in own]
        boxes += [] if i % 3 else [np.ravel([middle + side * (high - low) * scale / 2 for side in (-1, 1)])]
    return grx.extract(grx.Ink(strokes=strokes, widths=0.016)), boxes


def overlap(a, b):
    """Intersection over union."""
    shared = np.prod(np.maximum(np.minimum(a[2:], b[2:]) - np.maximum(a[:2], b[:2]), 0))
    return shared / (sum(np.prod(np.subtract(box[2:], box[:2])) for box in (a, b)) - shared)


def pages(each=10):
    folder, random, rows = data_folder() / "doodles", np.random.default_rng(FRESH_SEED), []
    for odd, part in enumerate(["tuning", "held out"]):
        pools = sorted(folder.glob("ladder/*.inkml"))[odd::2], sorted(folder.glob(f"other/*-{odd}.inkml"))
        right = found = true = 0
        for graph, boxes in (page(random, *pools, 12) for _ in range(each)):
            hits = grx.find(GRAMMARS["ladder"], graph, rotate=True)
            right += sum(any(overlap(hit.box, box) > 0.5 for hit in hits) for box in boxes)
            found, true = found + len(hits), true + len(boxes)
        rows.append((part, true, found, right, f"{200 * right / (found + true):.1f}"))
    report("Ladders among other doodles", ["part", "ladders", "hits", "right", "F1"], rows)
    graphs = {count: page(random, *pools, count)[0] for count in (12, 120)}
    rows = [(n, f"{cpu(grx.find, GRAMMARS['ladder'], g, rotate=True)[0]:.0f}") for n, g in graphs.items()]
    report("Pages", ["doodles", "ms"], rows)


def main():
    doodles()
    shaky_scans()
    dendrograms()
    growth()
    pages()
