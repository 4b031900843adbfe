import numpy as np
import pytest
from scipy.special import eval_jacobi

import grx
from grx_ink.zernike import ORDERS, describe
from tests.ink.shapes import arc, picture, strokes_of

ALPHABET = {
    "dot": [(50, 50)],
    "line": [(20, 30), (80, 70)],
    "arc": arc(50, 0, 60, start=50, stop=130),
    "cup": arc(50, 50, 35, start=50, stop=310),
    "hook": np.concatenate([[(60, 90)], arc(45, 25, 15, start=0, stop=-170)]),
    "wave": np.concatenate([arc(50, 70, 20, start=30, stop=270), arc(50, 30, 20, start=90, stop=-150)]),
    "loop": arc(50, 50, 30),
}


def curves(ink, **options):
    return grx.extract(ink, "curves", **options)


@pytest.mark.parametrize("letter", ALPHABET)
def test_each_letter_of_the_alphabet(letter):
    stroke = np.array(ALPHABET[letter], float)
    assert curves([stroke]).labels == curves(picture([stroke], 4)).labels == (letter,)
    assert curves([stroke @ [[0.6, 0.8], [-0.8, 0.6]]]).labels == (letter,)


@pytest.mark.parametrize(
    "name, labels, edges",
    [
        ("L", "line line", 1),
        ("T", "line line line", 3),
        ("X", "line line line line", 6),
        ("theta", "cup cup line", 3),
        ("8", "loop loop", 1),
        ("blank", "", 0),
    ],
)
def test_curves_that_touch_are_joined(name, labels, edges):
    graph = curves(picture(strokes_of(name)))
    assert (sorted(graph.labels), len(graph.edges)) == (labels.split(), edges)
    assert graph == grx.ie_graph(graph) and len(graph.directions.names) == 24


def test_edges_are_labelled_by_direction_in_steps_of_15_degrees():
    graph = curves([[(0, 100), (0, 0), (100, 0)]])
    assert graph.points == pytest.approx(np.array([(0, 50), (50, 0)]), abs=0.3)
    assert graph.edge_labels == (graph.directions.names[135 // 15],)
    assert graph.attributes[0]["length"] == pytest.approx(100, abs=0.5)


def test_each_grapheme_can_be_taken_on_its_own():
    letters = [
        [stroke + np.array([150 * i, 0]) for stroke in strokes_of(name)] for i, name in enumerate("TOL")
    ]
    word = [stroke for letter in letters for stroke in letter]
    graph = curves(word, pen=3)
    parts = grx.graphemes(graph)
    assert graph.edge_labels.count("link") == 2
    assert [(p.labels, p.edge_labels) for p in parts] == [
        (g.labels, g.edge_labels) for g in map(curves, letters)
    ]
    assert curves(word, pen=3, grapheme=2) == parts[1]
    assert grx.graphemes(curves([])) == []
    with pytest.raises(grx.GrxError, match="grapheme=4: the ink has only 3"):
        curves(word, grapheme=4)


def slow_magnitudes(curve):
    """By Jacobi polynomials, on many evenly spaced points."""
    along = np.r_[0, np.hypot(*np.diff(curve, axis=0).T).cumsum()]
    places = (np.arange(50_000) + 0.5) / 50_000 * along[-1]
    x, y = (np.interp(places, along, column) for column in curve.T)
    radius = np.hypot(*(curve - (x.mean(), y.mean())).T).max()
    rho, theta = np.hypot(x - x.mean(), y - y.mean()) / radius, np.arctan2(y - y.mean(), x - x.mean())
    return [
        (n + 1)
        / np.pi
        * abs(np.mean(rho**m * eval_jacobi((n - m) // 2, m, 0, 1 - 2 * rho**2) * np.exp(-1j * m * theta)))
        for n, m in ORDERS
    ]


def test_zernike_magnitudes_agree_with_an_independent_implementation():
    rng = np.random.default_rng(0)
    shapes = [rng.normal(size=(count, 2)).cumsum(axis=0) for count in (2, 3, 10, 40)]
    assert describe(shapes)[2] == pytest.approx(np.array([slow_magnitudes(s) for s in shapes]), abs=1e-5)


def test_zernike_magnitudes_of_a_circle():
    expected = [(n + 1) / np.pi * (m == 0) for n, m in ORDERS]  # R(n, m, 1) = 1
    assert describe([arc(3, 4, 5)])[2][0] == pytest.approx(expected, abs=0.03)


@pytest.mark.parametrize("degrees", [10, 45, 90, 200])
@pytest.mark.parametrize("letter", ["line", "arc", "cup", "hook", "wave"])
def test_zernike_magnitudes_do_not_change_under_rotation(letter, degrees):
    stroke, turn = np.array(ALPHABET[letter], float), np.radians(degrees)
    turned = (stroke - 50) @ [[np.cos(turn), np.sin(turn)], [-np.sin(turn), np.cos(turn)]] + 50
    assert describe([3 * turned])[2] == pytest.approx(describe([stroke])[2], abs=1e-12)
    a, b = (curves(picture([s], 3, scale=2)).attributes[0]["zernike"] for s in (stroke, turned))
    assert a == pytest.approx(b, abs=0.04)


def test_a_grammar_of_signatures_accepts_its_samples(data, cli, tmp_path):
    genuine = sorted((data / "cedar/06/genuine").glob("*.png"))[:3]
    grammar = tmp_path / "writer.grm"
    assert cli("infer", *genuine, f"out={grammar}", "extractor=curves").status == 0
    assert cli("parse", grammar, *genuine, "extractor=curves").status == 0
    assert cli("parse", grammar, data / "cedar/07/genuine/01.png", "extractor=curves").status == 1
