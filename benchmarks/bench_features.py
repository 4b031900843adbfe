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


def pen_path(shape, rng):
    """One of many shapes, each time drawn a little differently."""
    turns = np.cumsum(np.random.default_rng(shape).normal(0, 0.45, 60))
    path = np.cumsum(np.column_stack([np.cos(turns), np.sin(turns)]) + rng.normal(0, 0.08, (60, 2)), axis=0)
    return 15 + 170 * (path - path.min(axis=0)) / np.ptp(path, axis=0).max()


def scribble(shape, rng):
    image = Image.new("L", (200, 200), 255)
    ImageDraw.Draw(image).line(pen_path(shape, rng).ravel().tolist(), 0, 4, "curve")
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


def symbol(shape, rng):
    """A drawing of five corners."""
    corners = np.random.default_rng(shape).random((5, 2)) + rng.normal(0, 0.05, (5, 2))
    return grx.Graph(corners.round(3), [(0, 1), (1, 2), (2, 3), (shape % 4, 4)], category=str(shape))


def make_batches():
    rng = np.random.default_rng(0)
    for shape in range(40):
        Path(f"many/{shape}").mkdir(parents=True)
        for copy in range(80):
            scribble(shape, rng).save(f"many/{shape}/{copy}.png")
    symbols = [symbol(index % 10, rng) for index in range(16_000)]
    for name, count in {"symbols": 16_000, "half": 8000, "some": 1500, "prototypes": 10}.items():
        grx.write(symbols[:count], f"{name}.ieg")
    grx.write([symbol(index % 2, rng) for index in range(16_000)], "two.ieg")
    Path("listed").mkdir()
    for index, graph in enumerate(symbols[:8000]):
        grx.write(graph.called("g", ""), f"listed/{index}.gxl")
    lines = (f'<print file="{index}.gxl" class="{index % 10}"/>' for index in range(8000))
    Path("listed/all.cxl").write_text(f"<GraphCollection><set>{''.join(lines)}</set></GraphCollection>")
    Path("glyphs").mkdir()
    for shape in range(2000):
        paths = (" ".join(map(str, pen_path(2 * shape + k, rng).round(1).ravel())) for k in range(2))
        strokes = "".join(f'<polyline points="{path}" fill="none" stroke="black"/>' for path in paths)
        Path(f"glyphs/{shape}.svg").write_text(f'<svg xmlns="http://www.w3.org/2000/svg">{strokes}</svg>')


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
ON_TWO_CORES = [
    ("15,000 pairs of 5 nodes", "run data=some.ieg model=prototypes.ieg"),
    ("3,200 scans, 40 classes", "learn many out=m.grm"),
    ("3,200 scans", "classify m.grm many"),
    ("2,000 SVG files, a class each", "learn glyphs out=m.grm"),
    ("a list of 8,000 GXL files, 10 classes", "learn listed/all.cxl out=m.grm"),
    ("a list of 8,000 GXL files", "classify m.grm listed/all.cxl"),
    ("one file of 16,000 graphs, 2 classes", "learn two.ieg out=m.grm"),
    ("one file of 16,000 graphs, 10 classes", "learn symbols.ieg out=m.grm"),
    ("one file of 8,000 graphs", "classify m.grm half.ieg"),
    ("24,000 graphs", "classify m.grm symbols.ieg half.ieg"),
    ("64,000 graphs, 10 classes", "learn symbols.ieg symbols.ieg symbols.ieg symbols.ieg out=m.grm"),
    ("80,000 pairs of 5 nodes", "run data=half.ieg model=prototypes.ieg"),
]


def command(words, repeats=2):
    return timed_command("-m", "grx", *words.split(), repeats=repeats)


def time_features(times):
    for _, words, function in FEATURES:
        line = command(words.format(count=10 * times))
        yield f"{timed(partial(function, 10 * times), 2)[0]:.3f}" if function else "", f"{line:.2f}"


def time_cores():
    """Each job is long enough to be timed once."""
    make_batches()
    symbols, model = grx.read_all("symbols.ieg"), grx.load("m.grm")
    files = sorted(Path("many").rglob("*.png"))
    for name, job, function in [
        ("distances", "500 pairs of 25 nodes", partial(grx.distances, shapes()[:50], shapes()[:10])),
        ("distances", "10,000 pairs of 5 nodes", partial(grx.distances, symbols[:1000], symbols[:10])),
        ("learn", "3,200 scans, 40 classes", partial(grx.learn, files, [file.parent.name for file in files])),
        ("Model.predict", "3,200 scans", partial(model.predict, files)),
    ]:
        yield f"grx.{name}", job, *(timed(partial(function, workers=workers), 1)[0] for workers in (1, 2))
    for job, words in ON_TWO_CORES:
        yield f"grx {words.split()[0]}", job, *(command(f"{words} workers={n}", 1) for n in (1, 2))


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
            os.environ["XDG_CACHE_HOME"] = folder
            make_inputs(times)
            sizes.append(list(time_features(times)))
            if times == 10:
                cores = [
                    [*job, f"{one:.2f}", f"{two:.2f}", f"{one / two:.2f}"] for *job, one, two in time_cores()
                ]
                start_up = list(time_start_up())
    rows = [
        [f"grx {words.split()[0]}", size, *usual, *tenfold]
        for (size, words, _), usual, tenfold in zip(FEATURES, *sizes, strict=True)
    ]
    report(
        "Every feature, s", ["job", "usual size", "Python", "command", "Python, × 10", "command, × 10"], rows
    )
    report("Two cores", ["job", "input", "one, s", "two, s", "times as fast"], cores)
    report("Start-up", ["command", "s", "times `import numpy`"], start_up)
