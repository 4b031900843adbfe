"""Every feature, in Python and as a command, at a usual size and ten times that; start-up; two cores."""

import os
import tempfile
from contextlib import chdir
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

import grx
from benchmarks.common import report, timed, timed_command
from benchmarks.synthetic import jittered_pair


def scribble(shape, rng):
    """A scan of one of many shapes, each time drawn a little differently."""
    turns = np.cumsum(np.random.default_rng(shape).normal(0, 0.45, 60))
    path = np.cumsum(np.column_stack([np.cos(turns), np.sin(turns)]) + rng.normal(0, 0.08, (60, 2)), axis=0)
    path = 15 + 170 * (path - path.min(axis=0)) / np.ptp(path, axis=0).max()
    image = Image.new("L", (200, 200), 255)
    ImageDraw.Draw(image).line(path.ravel().tolist(), 0, 4, "curve")
    return image


def make_inputs(times):
    rng = np.random.default_rng(times)
    for name, graph in zip("ab", jittered_pair(1000 * times, seed=times), strict=False):
        grx.write(grx.Graph(**graph), f"{name}.ieg")
    graphs = [grx.Graph(**jittered_pair(25, seed)[0]) for seed in range(10 * times)]
    grx.write([graph.called(f"shape{index}", "") for index, graph in enumerate(graphs)], "shapes.ieg")
    grx.write(graphs[:10], "ten.ieg")
    for shape in range(10):
        Path(f"scans/{shape}").mkdir(parents=True)
        for copy in range(5 * times):
            scribble(shape, rng).save(f"scans/{shape}/{copy}.png")
    rows = [np.hstack([np.array(scribble(shape, rng)) for shape in range(5)]) for _ in range(times)]
    Image.fromarray(np.vstack(rows)).save("page.png")


def scans(folder="scans"):
    files = sorted(Path(folder).rglob("*.png"))
    return [grx.read(file) for file in files], [file.parent.name for file in files]


def each(method, inputs):
    return [method(graph) for graph in inputs]


def shapes():
    return grx.read_all("shapes.ieg")


def grammar():
    return grx.read_grammar("g.grm")


# The usual size, the command, and the same job in Python.
FEATURES = [
    ("1,000 nodes", "run data=a.ieg model=b.ieg", lambda _: grx.match(grx.read("a.ieg"), grx.read("b.ieg"))),
    (
        "100 pairs",
        "run data=shapes.ieg model=ten.ieg",
        lambda _: grx.distances(shapes(), grx.read_all("ten.ieg")),
    ),
    ("1,000 nodes", "convert a.ieg a.gxl", lambda _: grx.write(grx.read("a.ieg"), "a.gxl")),
    ("5 scribbles", "convert page.png page.ieg", lambda _: grx.write(grx.read("page.png"), "page.ieg")),
    ("1,000 nodes", "check a.ieg", None),
    ("1,000 nodes", "fmt a.ieg", None),
    ("1,000 nodes", "draw a.ieg out=a.png", lambda _: grx.write(grx.read("a.ieg"), "a.png")),
    ("10 graphs", "infer shapes.ieg out=g.grm", lambda _: grx.write(grx.infer(shapes()), "g.grm")),
    ("10 graphs", "parse g.grm shapes.ieg", lambda _: each(partial(grx.parse, grammar()), shapes())),
    ("10 graphs", "sample g.grm count={count}", lambda count: grx.sample(grammar(), count=count)),
    ("50 scans", "learn scans out=m.grm", lambda _: grx.learn(*scans()).save("m.grm")),
    ("50 scans", "classify m.grm scans", lambda _: grx.load("m.grm").predict(scans()[0])),
    ("5 scans", "enroll scans/0 out=w.grm", lambda _: grx.enroll(scans("scans/0")[0]).save("w.grm")),
    ("5 scans", "verify w.grm scans/1", lambda _: each(grx.load("w.grm").verify, scans("scans/1")[0])),
]
ON_TWO_CORES = ["run data=shapes.ieg model=ten.ieg", "learn scans out=m.grm", "classify m.grm scans"]


def command(words, repeats=2):
    return timed_command("-m", "grx", *words.split(), repeats=repeats)


def time_features(times):
    for _, words, function in FEATURES:
        line = command(words.format(count=10 * times))
        yield f"{timed(partial(function, 10 * times), 2)[0]:.3f}" if function else "", f"{line:.2f}"


def time_cores():
    graphs = shapes()
    seconds = [
        timed(partial(grx.distances, graphs, graphs[:10], workers=workers), 2)[0] for workers in (1, 2)
    ]
    yield "grx.distances", *seconds
    for words in ON_TWO_CORES:
        yield f"grx {words}", command(f"{words} workers=1"), command(f"{words} workers=2")


def time_start_up():
    grx.write(grx.Graph(**jittered_pair(30)[0]), "small.gxl")
    numpy = timed_command("-c", "import numpy", repeats=10)
    for words in "--help", "run matcher=procrustes-cliques data=small.gxl model=small.gxl":
        seconds = command(words, 10)
        yield f"grx {words}", f"{seconds:.2f}", f"{seconds / numpy:.1f}"
    os.environ["NUMBA_CACHE_DIR"] = str(Path("cache").resolve())
    yield (
        "grx run matcher=procrustes-cliques, the first time",
        f"{command('run matcher=procrustes-cliques', 1):.1f}",
        "",
    )
    del os.environ["NUMBA_CACHE_DIR"]


def main():
    sizes = []
    for times in 1, 10:
        with tempfile.TemporaryDirectory() as folder, chdir(folder):
            make_inputs(times)
            sizes.append(list(time_features(times)))
            if times == 10:
                cores = [
                    [job, f"{one:.2f}", f"{two:.2f}", f"{one / two:.2f}"] for job, one, two in time_cores()
                ]
                start_up = list(time_start_up())
    rows = [
        [f"grx {words.split()[0]}", size, *usual, *tenfold]
        for (size, words, _), usual, tenfold in zip(FEATURES, *sizes, strict=True)
    ]
    report(
        "Every feature, s", ["job", "usual size", "Python", "command", "Python, × 10", "command, × 10"], rows
    )
    report("Two cores, at ten times the usual size", ["job", "one, s", "two, s", "times as fast"], cores)
    report("Start-up", ["command", "s", "times `import numpy`"], start_up)
