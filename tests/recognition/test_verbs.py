"""`grx learn` and `grx classify`."""

import numpy as np
import pytest
from PIL import Image, ImageDraw

import grx
from tests.recognition.shapes import STROKES, examples, written


def scan(strokes, path):
    everything = np.concatenate(strokes)
    image = Image.new("L", (120, 120), 255)
    for stroke in strokes:
        points = stroke - everything.min(axis=0)
        points = points / np.ptp(everything, axis=0).max() * (90, -90) + (15, 105)
        ImageDraw.Draw(image).line(points.ravel().tolist(), 0, 5, "curve")
    path.parent.mkdir(parents=True, exist_ok=True)
    image.save(path)


@pytest.fixture
def here(tmp_path, monkeypatch, cli):
    """A folder of scans a class to learn from and to test on, and the model m.grm."""
    monkeypatch.chdir(tmp_path)
    random = np.random.default_rng(0)
    for part, count in ("train", 3), ("test", 2):
        for letter in STROKES:
            for number in range(count):
                scan(written(letter, random), tmp_path / part / letter / f"{number}.png")
    assert cli("learn", "train", "out=m.grm").out.startswith("Wrote m.grm (classes: 5, examples: 15")
    return tmp_path


def test_accuracy_and_confusions(here, cli):
    (here / "test/N/0.png").rename(here / "test/Z/2.png")
    done = cli("classify", "m.grm", "test", "top=2", "--json")
    assert (done.status, done.json["accuracy"], done.json["errors"]) == (0, 0.9, [])
    assert done.json["confusions"] == [{"truth": "Z", "label": "N", "count": 1}]
    first = done.json["results"][0]
    assert (first["label"], first["truth"], first["fits"], len(first["candidates"])) == ("E", "E", True, 2)
    assert first["candidates"][0]["matched"][0].keys() == {"kind", "index", "words"}
    assert cli("classify", "m.grm", "test", "top=2", "--json", "workers=1").out == done.out
    assert "Accuracy: 90.00% (9 of 10)" in cli("classify", "m.grm", "test").out


def test_files_and_folders_that_name_no_class_are_not_scored(here, cli):
    for name in "a.png", "monday/b.png":
        scan(written("T", np.random.default_rng(1)), here / "new" / name)
    assert cli("classify", "m.grm", "new", "--json").json["accuracy"] is None


def test_an_input_that_fits_no_class_gives_status_1(here, cli):
    Image.new("L", (50, 50), 255).save("blank.png")
    done = cli("classify", "m.grm", "blank.png", "picture=why.svg")
    assert done.status == 1
    assert "no class fits" in done.out
    assert "missing" in (here / "why.svg").read_text()


def test_a_bad_file_is_named_and_the_rest_are_finished(here, cli):
    for part in "train", "test":
        (here / part / "E/bad.png").write_text("not an image")
    for words in ("learn", "train", "out=n.grm"), ("classify", "n.grm", "test"):
        done = cli(*words, "--json")
        assert done.status == 2
        assert ["bad.png" in error for error in done.json["errors"]] == [True]
    assert done.json["accuracy"] == 1


def test_a_model_from_some_inputs_does_not_replace_one_from_all(here, cli):
    whole = (here / "m.grm").read_text()
    (here / "train/E/0.png").write_text("not an image")
    assert cli("learn", "train", "out=m.grm").status == 2
    assert (here / "m.grm").read_text() == whole


def test_a_picture_does_not_replace_a_scan_in_an_input_folder(here, cli):
    before = (here / "test/E/0.png").read_bytes()
    assert "overwrite" in cli("classify", "m.grm", "test", "picture=test/E/0.png").err
    assert (here / "test/E/0.png").read_bytes() == before


def test_the_model_is_a_grammar_file_like_any_other(here, cli):
    for words in ("check", "m.grm"), ("draw", "m.grm", "out=m.svg"), ("sample", "m.grm", "name=T", "count=2"):
        assert cli(*words).status == 0


@pytest.mark.parametrize("mode", ["tolerant", "exact"])
def test_a_file_a_class(mode, tmp_path, cli):
    graphs, labels = examples("drawings", 4, seed=0)
    for start in range(0, len(graphs), 4):
        named = [graph.called(f"g{i}", "") for i, graph in enumerate(graphs[start : start + 4])]
        grx.write(named, tmp_path / f"{labels[start]}.ieg")
    model = tmp_path / "m.grm"
    assert cli("learn", tmp_path, f"out={model}", f"mode={mode}", "--json").json["settings"]["mode"] == mode
    done = cli("classify", model, tmp_path, f"picture={tmp_path / '.why.png'}", "--json")
    assert (done.status, done.json["labelled"], done.json["accuracy"]) == (0, 16, 1)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["learn", "train"], "out=model.grm"),
        (["learn", "train", "out=m.txt"], "ends in .grm"),
        (["learn", "train", "out=nowhere/m.grm"], "no folder"),
        (["learn", "train", "out=m.grm", "variants=0"], "variants=0"),
        (["learn", "nothing", "out=m.grm"], "m.grm is kept"),
        (["classify", "test", "m.grm"], "ends in .grm"),
        (["classify", "absent.grm", "test"], "absent.grm"),
        (["classify", "m.grm", "test", "picture=why.doc"], "why.doc"),
    ],
)
def test_bad_usage_leaves_the_model_alone(here, cli, words, message):
    before = (here / "m.grm").read_bytes()
    done = cli(*words)
    assert (done.status, (here / "m.grm").read_bytes()) == (2, before)
    assert message in done.err
