from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import grx
from tests.verification.hands import house, scan


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    root = tmp_path_factory.mktemp("signatures")
    for name, hand, signings in (
        ("own", 1, range(5)),
        ("test/genuine", 1, (5, 6)),
        ("test/forged", 2, (7, 8, 9)),
    ):
        (root / name).mkdir(parents=True)
        for signing in signings:
            Image.fromarray(scan(1, signing, hand)).save(root / name / f"{signing}.png")
    grx.enroll(sorted((root / "own").iterdir())).save(root / "writer.grm")
    return root


@pytest.fixture(autouse=True)
def inside(folder, monkeypatch):
    monkeypatch.chdir(folder)


def test_enroll_writes_what_python_does_and_other_verbs_read_it(cli):
    done = cli("enroll", "own", "out=again.grm", "--json")
    assert (done.status, done.json["samples"], done.json["errors"]) == (0, 5, [])
    assert Path("again.grm").read_text() == Path("writer.grm").read_text()
    assert cli("check", "again.grm").status == cli("sample", "again.grm", "count=1").status == 0
    assert "grx verify" in cli("classify", "again.grm", "own").err


def test_the_status_is_the_verdict(cli):
    assert cli("verify", "writer.grm", "test/genuine/5.png").status == 0
    assert cli("verify", "writer.grm", "test/forged/7.png").status == 1
    assert cli("verify", "writer.grm", "test/genuine/5.png", "threshold=3").status == 1


def test_labelled_input_gives_error_rates_and_a_picture(cli):
    document = cli("verify", "writer.grm", "test", "--json", "picture=why.svg").json
    assert [document[key] for key in ("genuine", "forged", "far", "frr", "eer", "rejected")] == [
        2,
        3,
        0,
        0,
        0,
        3,
    ]
    first = document["results"][0]
    assert first["score"] == grx.load("writer.grm").verify(first["name"]).score
    assert Path("why.svg").read_text().count("rejected, score") == 3
    assert cli("verify", "writer.grm", "test", "--json", "workers=1").json == document
    text = cli("verify", "writer.grm", "test/genuine", "test/forged", "threshold=-9").out
    assert "FAR: 100.0% of 3" in text
    assert "Equal error rate: 0.0%" in text
    assert cli("verify", "writer.grm", "own", "--json").json["eer"] is None


def test_forgeries_are_not_enrolled(cli):
    done = cli("enroll", "test", "out=mixed.grm", "--json")
    assert done.json["samples"] == 2
    assert "left out: 3" in done.err


def test_bad_files_are_named_and_the_rest_are_done(cli):
    Path("broken.png").write_text("no image")
    Image.fromarray(np.full((40, 40), 255, np.uint8)).save("blank.png")
    grx.write(grx.Graph([(0, 0, 0), (1, 1, 1)], [(0, 1)]), "solid.ieg")
    done = cli("enroll", "own", "broken.png", "blank.png", "solid.ieg", "out=rest.grm", "--json")
    assert (done.status, done.json["samples"]) == (2, 5)
    assert [error.split(":")[0] for error in done.json["errors"]] == ["broken.png", "blank.png", "solid.ieg"]
    done = cli("verify", "rest.grm", "broken.png", "solid.ieg", "test/genuine", "--json")
    assert (done.status, done.json["count"], len(done.json["errors"])) == (2, 2, 2)


def test_a_good_writer_is_not_replaced_when_samples_fail(cli):
    before = Path("writer.grm").read_text()
    done = cli("enroll", "own/0.png", "onw/1.png", "out=writer.grm")
    assert done.status == 2 and "onw/1.png" in done.err and "kept as it was" in done.err
    assert Path("writer.grm").read_text() == before


def test_verdicts_are_shown_when_the_picture_cannot_be_saved(cli, full_disk):
    done = cli("verify", "writer.grm", "test/genuine", "picture=taken.svg", "--json")
    assert (done.status, done.json["count"], len(done.json["errors"])) == (2, 2, 1)


def test_copies_are_pointed_out(cli):
    assert "the 6 samples are only 5" in cli("enroll", "own", "own/0.png", "out=copies.grm").err


def test_a_misspelt_cue_is_not_passed_over(cli):
    Path("edited.grm").write_text(Path("writer.grm").read_text().replace("  shape =", "  shap ="))
    done = cli("verify", "edited.grm", "own")
    assert done.status == 2 and "did you mean 'shape'" in done.err


def test_bad_usage(cli):
    assert "out=writer.grm" in cli("enroll", "own").err
    assert "ends in .grm" in cli("enroll", "own", "out=writer.txt").err
    grx.write(grx.infer([house(0)]), "classes.grm")
    assert "no enrolled writer" in cli("verify", "classes.grm", "own").err


def test_exact_mode_reads_scans_as_curves(cli):
    assert (
        cli("enroll", "own", "out=exact.grm", "mode=exact", "--json").json["settings"]["extractor"]
        == "curves"
    )
    assert cli("verify", "exact.grm", "own", "picture=exact.svg").status == 0
    assert cli("verify", "exact.grm", "test/forged", "--json").json["far"] == 0
