"""Recursive and hand-written grammars as the classes of a model."""

from pathlib import Path

import numpy as np
import pytest

import grx
from benchmarks import drawings

CASES = Path(__file__).parents[1] / "grammars" / "cases"
DRAWINGS = grx.registry.load("dataset", "grammars") / "drawings.grm"
STAIRS = [[((i + 1) // 2, -(i // 2)) for i in range(8)]]


@pytest.mark.parametrize("file", ["comb.grm", "recursive_model.grm"])
def test_a_comb_is_a_comb(cli, file, tmp_path):
    done = cli("classify", CASES / file, CASES / "comb_clean.png", f"picture={tmp_path / 'why.svg'}")
    assert done.status == 0 and "comb (score 1.00" in done.out


def test_grammars_with_no_model_block_correct_ink():
    model, random = grx.load(DRAWINGS), np.random.default_rng(0)
    ladder = drawings.shaken(drawings.ladder(5), random)
    assert model.predict([ladder, drawings.shaken(STAIRS, random)]) == ["ladder", "stairs"]
    best = model.rank(ladder)[0]
    assert best.fits and best.score > 0.99 and len(best.matched) > 10 and "stray" in str(best.extra)
    assert not model.rank(drawings.rings(4))[0].fits


def test_a_model_block_allows_a_pose(tmp_path):
    (file := tmp_path / "m.grm").write_text(
        "model { mode = syntactic; rotate = true }\n" + DRAWINGS.read_text()
    )
    lying = drawings.shaken(drawings.ladder(5), np.random.default_rng(0), turn=1.5)
    best = grx.load(file).rank(lying)[0]
    assert best.label == "ladder" and best.fits and not grx.load(DRAWINGS).rank(lying)[0].fits


def test_a_recursive_class_stands_beside_learnt_ones(tmp_path):
    vee, cross = [[(0, 2), (1, 0), (2, 2)]], [[(0, 0), (2, 2)], [(0, 2), (2, 0)]]
    grx.learn([vee, cross], ["V", "X"]).save(file := tmp_path / "m.grm")
    file.write_text(file.read_text() + (CASES / "comb.grm").read_text())
    grx.load(file).save(file)
    comb = drawings.shaken(drawings.comb(9), np.random.default_rng(0))
    assert grx.load(file).predict([vee, comb, cross]) == ["V", "comb", "X"]
    assert sum(grx.load(file).scores(comb).values()) == pytest.approx(1)


def test_grammars_of_curves_and_graph_files_stay_exact(tmp_path):
    tee = [[(0, 30), (24, 30)], [(12, 30), (12, 0)]]
    grx.write(grx.infer([grx.extract(tee, extractor="curves")], name="T"), tmp_path / "t.grm")
    assert grx.load(tmp_path / "t.grm").rank(tee)[0].reason == "derived with probability 1"
    assert grx.load(CASES / "flow.grm").rank(grx.read_all(CASES / "ifelse.ieg")[0])[0].fit == 0
