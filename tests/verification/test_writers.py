import pickle
import re

import numpy as np
import pytest
from PIL import Image

import grx
from grx.values.verification import error_rates
from tests.verification.hands import house, scan, signed, stroke


@pytest.fixture(scope="module")
def scans():
    return [grx.extract(scan(1, signing)) for signing in range(8)]


@pytest.fixture(scope="module")
def writer(scans):
    return grx.enroll(scans[:5])


@pytest.mark.parametrize("count", [1, 2, 5, 15])
@pytest.mark.parametrize("own", [1, 2, 3])
def test_pen_strokes_of_the_writer_pass_and_others_do_not(own, count):
    writer = grx.enroll([[stroke(own, signing)] for signing in range(count)])
    assert all(writer.verify(signed(own, signing)).accepted for signing in range(20, 23))
    assert not any(writer.verify(signed(other, 0)).accepted for other in range(4, 9))
    assert list(writer.verify(signed(own, 20)).cues) == ["shape"]


def test_a_traced_outline_is_told_by_its_pressure(writer, scans):
    assert all(writer.verify(graph).accepted for graph in scans[5:])
    for hand in range(2, 5):
        traced = writer.verify(scan(1, 6, hand))
        assert not traced.accepted
        assert traced.cues["shape"] > 0.5 > max(traced.cues["width"], traced.cues["shade"])


def test_leaving_out_the_pressure_is_no_way_in(writer):
    verdict = writer.verify(signed(1, 6))
    assert not verdict
    assert "neither width nor shade" in verdict.reason


def test_place_size_order_and_direction_do_not_count(writer, scans):
    graph = scans[6]
    curves = [None if curve is None else curve * 3 + 50 for curve in graph.curves]
    expected = writer.verify(graph).score
    for twin in graph.replace(points=graph.points * 3 + 50, curves=curves), grx.ie_graph(graph):
        assert writer.verify(twin).score == pytest.approx(expected, abs=1e-3)
    assert grx.enroll(scans[4::-1], workers=1).verify(graph).score == expected


def test_an_edge_that_is_turned_round_turns_its_profile():
    graph = grx.Graph([(5, 0), (0, 0)], [(0, 1)], edge_attributes=[{"widths": (1, 2, 3), "other": (1, 2)}])
    assert dict(grx.ie_graph(graph).edge_attributes[0]) == {"widths": (3, 2, 1), "other": (1, 2)}


def test_the_strokes_that_deviate_are_named():
    with_door, without = (grx.enroll([house(k, door) for k in range(5)]) for door in (True, False))
    assert with_door.verify(house(9)).accepted
    assert with_door.verify(house(9)).deviating == with_door.verify(house(9)).missing == ()
    assert [part.index for part in without.verify(house(9)).deviating] == [6]
    lacking = with_door.verify(house(9, door=False))
    assert list(map(str, lacking.missing)) == ["edge from middle to bottom"]
    assert "missing from the input" in lacking._repr_svg_()


def test_copies_neither_narrow_a_writer_nor_pass_unnoticed(scans):
    with pytest.warns(grx.GrxWarning, match="copies count once"):
        once, thrice = grx.enroll(scans[:1]), grx.enroll(scans[:1] * 3)
    assert once.verify(scans[6]) == thrice.verify(scans[6])
    assert "exact copy" in once.verify(scans[0]).reason


def test_a_stray_sample_is_named_and_unrelated_samples_let_no_one_in():
    with pytest.warns(grx.GrxWarning, match="stray is unlike"):
        grx.enroll([*(signed(1, k) for k in range(5)), signed(2, 0).called("stray", "")])
    with pytest.warns(grx.GrxWarning):
        mixed = grx.enroll([signed(k, 0) for k in range(5)])
    assert not mixed.verify(house(0))


ODD = [
    grx.Graph(np.empty((0, 2)), []),
    grx.Graph([(1, 1)], []),
    grx.Graph([(1, 1), (1, 1)], [(0, 1), (0, 0)]),
    grx.Graph(
        [(0, 0), (1, 0), (2, 0)], [(0, 1), (1, 2)], edge_attributes=[{"widths": "wide"}, {"shades": 0}]
    ),
    grx.Graph([(-1e308, 0), (1e308, 1e308)], [(0, 1)], edge_attributes=[{"widths": (1e308, 0)}]),
    grx.Graph([(0, 0), (1e-300, 0), (0, 1e-300)], []),
    grx.Graph(np.random.default_rng(0).random((1000, 2))),
]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("graph", ODD)
def test_odd_graphs_get_a_verdict(writer, graph):
    verdict = writer.verify(graph)
    assert not verdict.accepted
    assert np.isfinite(verdict.score)
    assert not len(graph) or grx.enroll([graph]).verify(graph).accepted


def test_a_blank_is_never_accepted(writer):
    verdict = writer.verify(np.full((50, 50), 255, np.uint8), threshold=-100)
    assert (verdict.accepted, verdict.reason) == (False, "the input is blank")
    assert "<svg" in verdict._repr_svg_()


@pytest.mark.parametrize(
    ("genuine", "options", "message"),
    [
        ([], {}, "no genuine samples"),
        ("a.png", {}, "put it in brackets"),
        ([house(0), ODD[0]], {}, r"\[1\]: the sample is blank"),
        ([grx.Graph(None, [(0, 1)])], {}, "coordinates in the plane"),
        ([grx.Graph([(0, 0, 0)], [])], {}, "coordinates in the plane"),
        ([house(0)] * 1001, {}, "limit of 1,000"),
        ([house(0)], {"treshold": 1}, "did you mean 'threshold'"),
        ([house(0)], {"threshold": float("nan")}, "expected a number"),
        ([house(0)], {"mode": "exakt"}, "did you mean 'exact'"),
    ],
)
def test_bad_enrolments_are_refused(genuine, options, message):
    with pytest.raises(grx.GrxError, match=message):
        grx.enroll(genuine, **options)


def test_the_file_is_the_whole_model(writer, scans, tmp_path):
    writer.save(path := tmp_path / "writer.grm")
    text, expected = path.read_text(), writer.verify(scans[6])

    def edited(old, new):
        path.write_text(re.sub(old, new, text, count=1))
        return grx.load(path).verify(scans[6])

    for twin in grx.load(path), pickle.loads(pickle.dumps(writer)):
        assert (twin.verify(scans[6]).score, twin.verify(scans[6]).reason) == (
            expected.score,
            expected.reason,
        )
    assert not edited("threshold = 0.5", "threshold = 2").accepted
    assert edited(r"shape = [\d.]+", "shape = 9").score < 0.5
    assert edited(r"shape = [\d.]+", "remark = 1").score == expected.score
    for old, new in (r"shape = [\d.]+", "shape = 0"), ("task = .*", "task = sign"):
        with pytest.raises(grx.GrxError, match=f"writer.grm: .*{new}"):
            edited(old, new)


def test_exact_mode_is_the_parser(tmp_path):
    grx.enroll([house(k) for k in range(5)], mode="exact").save(path := tmp_path / "writer.grm")
    writer = grx.load(path)
    assert writer.settings["mode"] == "exact"
    verdicts = [writer.verify(graph) for graph in (house(0), house(0, door=False), signed(1, 0), ODD[0])]
    assert [verdict.accepted for verdict in verdicts] == [True, False, False, False]
    assert verdicts[0].score == 1 > 0.5 > verdicts[1].score > verdicts[2].score
    assert verdicts[1].reason == grx.parse(writer.grammar(), house(0, door=False)).reason
    assert all("<svg" in verdict._repr_svg_() for verdict in verdicts)


def test_error_rates_by_hand():
    rates = error_rates([0.9, 0.8, 0.5, 0.3], [0.6, 0.2, 0.1, 0.0])
    assert (rates.far, rates.frr, rates.eer, rates.eer_threshold) == (0.25, 0.25, 0.25, 0.4)
    assert (error_rates([1, 2], [0]).eer, error_rates([1, 2], [0]).eer_threshold) == (0, 0.5)
    assert (error_rates([1], [1, 1]).eer, error_rates([0], [1]).eer) == (0.5, 1)
    assert (error_rates([1], []).frr, error_rates([1], []).far, error_rates([1], []).eer) == (0, None, None)


def test_the_equal_error_rate_agrees_with_scikit_learn():
    roc_curve = pytest.importorskip("sklearn.metrics").roc_curve
    random = np.random.default_rng(0)
    for _ in range(20):
        genuine, forged = random.normal(1, 1, 30).round(1), random.normal(0, 1, 47).round(1)
        far, hits, _ = roc_curve([1] * 30 + [0] * 47, [*genuine, *forged])
        assert error_rates(genuine, forged).eer == pytest.approx(np.interp(0, far - (1 - hits), far))


def cedar(data, writer):
    return [sorted((data / "cedar" / writer / kind).iterdir()) for kind in ("genuine", "forged")]


def test_skilled_forgeries_at_one_threshold(data):
    own, other = [], []
    for name in "02", "04", "09", "12", "14":
        genuine, forged = cedar(data, name)
        writer = grx.enroll(genuine[:10])
        own += [writer.verify(path).score for path in genuine[10:]]
        other += [writer.verify(path).score for path in forged[::2]]
    rates = error_rates(own, other)
    assert rates.eer <= 0.07
    assert max(rates.far, rates.frr) <= 0.1


def test_real_pen_strokes(data):
    characters = [sorted(folder.iterdir()) for folder in sorted((data / "kanji" / "pen").iterdir())[::5]]
    writers = [grx.enroll(own[1:]) for own in characters]
    accepted = np.array([[writer.verify(own[0]).accepted for own in characters] for writer in writers])
    assert np.count_nonzero(accepted != np.eye(len(writers))) <= 2


@pytest.mark.parametrize(
    ("change", "most"),
    [
        (lambda scan: 0.6 * scan + 40, 0.03),
        (lambda scan: scan * (258 / np.median(scan)), 0.03),
        (lambda scan: 255 * (scan / 255) ** 1.5, 0.05),
        (lambda scan: np.random.default_rng(0).normal(0.9 * scan, 4), 0.05),
    ],
    ids=["contrast", "white paper", "gamma", "noise"],
)
def test_the_scanner_does_not_reach_the_score(data, change, most):
    genuine, forged = cedar(data, "03")
    writer, shifts = grx.enroll(genuine[:10]), []
    for path in genuine[10:15] + forged[:5]:
        changed = change(np.array(Image.open(path).convert("L"))).round().clip(0, 255).astype(np.uint8)
        shifts.append(writer.verify(changed).score - writer.verify(path).score)
    assert np.abs(shifts).mean() < most
