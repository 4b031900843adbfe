"""No input is skipped, and no output replaced, in silence."""

import os
from pathlib import Path

import pytest

import grx

SHAPES = {"wide": [(0, 0), (9, 0), (4, 1)], "tall": [(0, 0), (1, 0), (0, 9)]}


@pytest.fixture(autouse=True)
def train(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, points in SHAPES.items():
        Path("train", name).mkdir(parents=True)
        grx.write(grx.Graph(points), f"train/{name}/1.json")


@pytest.mark.parametrize("name", ["1.heic", "scan"])
@pytest.mark.parametrize("words", ["learn train out=old.grm", "convert train old.ieg"])
def test_a_file_that_may_be_meant_keeps_the_old_output(cli, words, name):
    (out := Path(words.replace("=", " ").split()[-1])).write_text("good")
    Path("train/wide", name).write_text("?")
    done = cli(*words.split())
    assert done.status == 2 and f"{name}: left out" in done.err and out.read_text() == "good"


def test_an_unreadable_folder_is_named(cli, monkeypatch):
    def scandir(path, listing=os.scandir):
        if str(path).endswith("tall"):
            raise PermissionError(13, "Permission denied", str(path))
        return listing(path)

    monkeypatch.setattr(os, "scandir", scandir)
    for words in ("check", "train"), ("convert", "train", "all.ieg"):
        done = cli(*words)
        assert done.status == 2 and "tall: left out, as the folder cannot be read" in done.err


def test_what_is_no_input_is_named_and_is_no_error(cli):
    for name in "README.md", ".DS_Store", "wide/.2.json":
        Path("train", name).write_text("?")
    done = cli("convert", "train", "all.ieg")
    assert done.status == 0 and "not taken as inputs: .DS_Store, README.md, wide/.2.json" in done.err


def test_an_output_that_cannot_be_written_is_refused_before_reading(cli):
    Path("kept.grm").write_text("good")
    Path("kept.grm").chmod(0o444)
    Path("folder.grm").mkdir()
    for out, message in ("kept.grm", "write-protected"), ("folder.grm", "folder"), ("no/a.grm", "no folder"):
        for words in ("convert", "absent.grm", out), ("learn", "absent", f"out={out}"):
            done = cli(*words)
            assert done.status == 2 and message in done.err and "absent" not in done.err
    with pytest.raises(grx.GrxError, match="write-protected"):
        grx.write([], "kept.grm")
    assert Path("kept.grm").read_text() == "good"


def test_one_class_of_a_model_keeps_its_settings(cli):
    cli("learn", "train", "out=m.grm", "threshold=0.25")
    assert cli("convert", "m.grm", "one.grm", "name=tall").status == 0
    assert grx.load("one.grm").settings == grx.load("m.grm").settings and len(grx.load("one.grm").labels) == 1


def test_a_name_cannot_pass_for_a_line_of_results(cli):
    grx.learn([grx.Graph(points) for points in SHAPES.values()], ["a\nforged: b", "c\nforged: d"]).save(
        "m.grm"
    )
    Path("train/wide/1.json").rename("train/wide/\nforged: e.json")
    lines = cli("classify", "m.grm", "train").out.splitlines()
    assert "a\\nforged: b" in "".join(lines) and not any(line.lstrip().startswith("forged") for line in lines)


@pytest.mark.parametrize("text", ["", "# nothing\n", "{}"])
def test_an_empty_yaml_file_is_refused(cli, text):
    Path("a.yaml").write_text(text)
    done = cli("run", "a.yaml")
    assert done.status == 2 and "a.yaml: the file sets no option" in done.err


@pytest.mark.parametrize("words", ["parse ladder a.ieg", "search a.ieg a.ieg", "run data=a.ieg model=b.ieg"])
def test_no_name_or_label_starts_a_line_of_any_verb(words, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    graphs = [grx.Graph(labels=[f"{k}\nforged"], name=f"{k}\nforged") for k in range(3)]
    grx.write(graphs[:2] if "run" not in words else graphs[0], "a.ieg")
    grx.write(graphs[2], "b.ieg")
    printed = cli(*words.split()).out
    assert "\\nforged" in printed and "\nforged" not in printed
