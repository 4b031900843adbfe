"""Recognition with default options, beside `mode=exact`, HOG with an SVM, and zinnia."""

import os
import shutil
import subprocess
import tarfile
import tempfile
import warnings
from pathlib import Path

import numpy as np

import grx
from benchmarks.common import data_folder, report, timed, timed_command
from grx.files import Reader

ALPHABETS = "Balinese", "Early_Aramaic", "Greek", "Korean", "Latin"
ZINNIA_MODEL = Path("/usr/share/tegaki/models/zinnia/handwriting-ja.model")


def labelled(paths):
    """Pairs of the file's ink or graph, and the name of its folder."""
    return [(Reader().items(path)[0], path.parent.name) for path in paths]


def listed(path):
    return [(graph, graph.category) for graph in grx.read_all(path)]


def tasks(data):
    """For each set, its runs: pairs of examples to learn and examples to score."""
    for level in "LOW", "MED", "HIGH":
        folder = data / "letter" / level
        yield f"Letter {level}", [(listed(folder / "train.cxl"), listed(folder / "validation.cxl"))]
    yield "GREC", [(listed(data / "grec/train.cxl"), listed(data / "grec/valid.cxl"))]
    train, test = (
        labelled(sorted((data / "capitals" / part).glob("*/*"))) for part in ("train", "validation")
    )
    yield "capitals, 20 examples", [(train, test)]
    yield "capitals, 1 example", [(train[::20], test)]
    yield "Omniglot, background protocol", list(omniglot_runs(data, ALPHABETS, (0, 2, 4)))
    others = sorted({folder.name for folder in (data / "omniglot").iterdir()} - set(ALPHABETS))
    yield "Omniglot, three other alphabets", list(omniglot_runs(data, others, (10, 12, 14, 16, 18)))


def omniglot_runs(data, alphabets, drawers):
    for alphabet in alphabets:
        characters = [sorted(one.iterdir()) for one in sorted((data / "omniglot" / alphabet).iterdir())[:20]]
        for drawer in drawers:
            yield tuple(labelled(files[drawer + k] for files in characters) for k in (0, 1))


def share(hits):
    return f"{100 * np.mean(hits):.1f}"


def tolerant(train, test):
    inputs, labels = zip(*test, strict=True)
    return np.array(grx.learn(*zip(*train, strict=True)).predict(inputs)) == labels


def exact(train, test):
    """An input that the best class rejects is an error."""
    model = grx.learn(*zip(*train, strict=True), mode="exact")
    return [(best := model.rank(given, 1)[0]).fits and best.label == label for given, label in test]


def hog(train, test):
    """Of the ink's bounding square at 32 × 32 pixels; with one example a class, the nearest neighbour."""
    from skimage.feature import hog
    from skimage.transform import resize
    from sklearn.neighbors import KNeighborsClassifier
    from sklearn.svm import SVC

    def features(ink):
        rows, columns = np.nonzero(ink.image < 128)
        box = 1 - ink.image[rows.min() : rows.max() + 1, columns.min() : columns.max() + 1] / 255
        square = np.pad(box, [((max(box.shape) - side) // 2 + 2,) * 2 for side in box.shape])
        return hog(resize(square, (32, 32), anti_aliasing=True), cells_per_block=(2, 2))

    labels = [label for _, label in train]
    peer = SVC(C=10) if len(set(labels)) < len(labels) else KNeighborsClassifier(1)
    with warnings.catch_warnings(action="ignore"):  # scikit-learn doubts a class for every example
        peer.fit([features(ink) for ink, _ in train], labels)
    return peer.predict([features(ink) for ink, _ in test]) == [label for _, label in test]


def accuracy(sets):
    rows = []
    for name, runs in sets.items():
        methods = (tolerant, exact, hog) if isinstance(runs[0][0][0][0], grx.Ink) else (tolerant, exact)
        shares = [share(np.concatenate([method(*run) for run in runs])) for method in methods]
        rows.append([name, sum(len(test) for _, test in runs), *shares, ""][:5])
    report("Accuracy, %", ["set", "queries", "grx", "mode=exact", "HOG"], rows)


def rejection(sets):
    """Learn every second class, and see what is flagged."""
    rows = []
    for name in "Letter LOW", "Letter HIGH", "GREC", "capitals, 20 examples", "capitals, 1 example":
        ((train, test),) = sets[name]
        known = sorted({label for _, label in train})[::2]
        model = grx.learn(*zip(*(pair for pair in train if pair[1] in known), strict=True))
        flagged = np.array([not model.rank(given, 1)[0].fits for given, _ in test])
        own = np.isin([label for _, label in test], known)
        rows.append([name, share(flagged[own]), share(flagged[~own])])
    report("Inputs flagged as fitting no class, %", ["set", "of learnt classes", "of other classes"], rows)


def speed(sets):
    rows = []
    for name in "Letter HIGH", "capitals, 20 examples":
        ((train, test),) = sets[name]
        graphs, queries = (
            [grx.extract(x) if isinstance(x, grx.Ink) else x for x, _ in s] for s in (train, test)
        )
        labels = [label for _, label in train]
        model = grx.learn(graphs, labels)
        for workers in 1, 2:
            times = [
                timed(lambda: grx.learn(graphs, labels, workers=workers))[0],  # noqa: B023
                timed(lambda: grx.learn(graphs * 10, labels * 10, workers=workers), 1)[0],  # noqa: B023
                timed(lambda: model.predict(queries, workers=workers))[0],  # noqa: B023
            ]
            rows.append([name, workers, *(f"{seconds:.2f}" for seconds in times)])
    report(
        "Seconds, from graphs", ["set", "workers", "learn", "learn ten times the examples", "predict"], rows
    )


def zinnia(test, folder):
    """Its hits, and its seconds a query without the time to start."""

    def run(queries):
        with (folder / "queries.s").open("w") as file:
            for ink, _ in queries:
                strokes = ("".join(f"({x:.0f} {-y:.0f})" for x, y in stroke) for stroke in ink.strokes)
                print(f"(character (width 1000) (height 1000) (strokes ({')('.join(strokes)})))", file=file)
        command = ["zinnia", "-n", "1", "-m", ZINNIA_MODEL, folder / "queries.s"]
        return timed(lambda: subprocess.run(command, capture_output=True, text=True, check=True).stdout, 2)

    seconds, printed = run(test)
    answers = [f"{ord(line[0]):05x}" for line in printed.splitlines() if not line.startswith("Answer")]
    return np.array(answers) == [label for _, label in test], (seconds - run(test[:1])[0]) / (len(test) - 1)


def kanji(data, folder):
    with tarfile.open(data / "kanji/kanjivg.tar.gz") as archive:
        archive.extractall(folder, filter="data")
    glyphs = sorted(folder.glob("**/*.svg"))
    train = [(Reader().items(path)[0], path.stem) for path in glyphs]
    learning, model = timed(lambda: grx.learn(*zip(*train, strict=True)), 1)
    glyph, rows = {label: ink for ink, label in train}, []
    for name in "pen", "drawn":
        test = labelled(sorted((data / "kanji" / name).glob("*/*")))
        seconds, answers = timed(lambda: model.predict([ink.strokes for ink, _ in test], workers=1), 2)  # noqa: B023
        hits = np.array(answers) == [label for _, label in test]
        among = [label in [candidate.label for candidate in model.rank(ink, 2)] for ink, label in test]
        parsed = [exact([(glyph[label], label)], [(ink, label)]) for ink, label in test]
        rows.append([name, "grx", share(hits), share(among), f"{1000 * seconds / len(test):.1f}"])
        rows.append([name, "mode=exact, accepted by its own class", share(parsed), "", ""])
        if name == "pen" and shutil.which("zinnia") and ZINNIA_MODEL.exists():
            hits, seconds = zinnia(test, folder)
            rows.append([name, "zinnia", share(hits), "", f"{1000 * seconds:.1f}"])
    report(
        "Kanji among 6,703 classes", ["set", "method", "right, %", "in the best two, %", "ms a query"], rows
    )
    path, os.environ["XDG_CACHE_HOME"] = folder / "kanji.grm", str(folder / "cache")
    times = [learning, timed(lambda: model.save(path), 1)[0]]
    shutil.rmtree(folder / "cache")
    times += [timed_command("-c", f"import grx; grx.load({str(path)!r})", repeats=1) for _ in range(2)]
    columns = ["learn from strokes", "save", "load without the cache", "load again", "MB"]
    report("The kanji model, seconds", columns, [[f"{x:.1f}" for x in (*times, path.stat().st_size / 1e6)]])


def main():
    data = data_folder()
    sets = dict(tasks(data))
    accuracy(sets)
    rejection(sets)
    speed(sets)
    with tempfile.TemporaryDirectory() as folder:
        kanji(data, Path(folder))
