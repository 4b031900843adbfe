"""The number of pen strokes as evidence."""

import pytest

import grx

ONE = [[(0, 10), (0, 0), (8, 0)]]
TWO = [[(0, 10), (0, 0)], [(0.01, 0), (8, 0)]]


@pytest.mark.parametrize(
    ("strokes", "count"),
    [
        (ONE, 1),
        (TWO, 2),
        ([[(0, 10), (0, 0)], [(8, 0), (0, 0)]], 1),
        ([*TWO, [(9, 9)]], 3),
        ([[(0, 0), (0, 5), (5, 5), (0, 0)], [(9, 0), (9, 5)]], 2),
    ],
)
def test_strokes_are_counted_but_not_their_pieces(strokes, count):
    assert grx.extract(strokes).graph_attributes["strokes"] == count


def test_the_count_tells_equal_shapes_apart_and_is_stored(tmp_path):
    grx.learn([ONE, TWO], ["one", "two"]).save(path := tmp_path / "m.grm")
    model = grx.load(path)
    assert model.predict([ONE, TWO]) == ["one", "two"]
    assert model.rank(TWO)[1].reason.endswith("pen strokes: 2, and usually 1")
    path.write_text(path.read_text().replace("strokes = 2", "strokes = 5"))
    assert grx.load(path).scores(TWO)["two"] == pytest.approx(0.5, abs=0.1)


def test_an_input_without_a_count_favours_no_class():
    bare = grx.extract(ONE).replace(graph_attributes={})
    assert grx.learn([ONE, TWO], ["one", "two"]).scores(bare)["one"] == pytest.approx(0.5, abs=0.1)


def test_a_count_that_is_no_number_is_refused(tmp_path):
    grx.learn([ONE, TWO], ["one", "two"]).save(path := tmp_path / "m.grm")
    path.write_text(path.read_text().replace("strokes = 2", "strokes = many"))
    with pytest.raises(grx.GrxError, match="strokes = many"):
        grx.load(path)
