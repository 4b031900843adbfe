"""Finding members on a page whose layout is known."""

import numpy as np
import pytest

import grx
from benchmarks import drawings
from benchmarks.drawings import GRAMMARS


def placed(strokes, x, seed):
    return [
        line + np.array([x, 0]) for line in drawings.shaken(strokes, np.random.default_rng(seed), strays=0)
    ]


TRIANGLE = [np.array([(5, -2), (9, -2), (7, 1), (5, -2)], float)]
PAGE = (
    placed(drawings.ladder(3), 0, 0)
    + TRIANGLE
    + placed(drawings.ladder(5), 12, 1)
    + placed(drawings.rings(3), 17, 2)
)


def test_each_member_is_found_with_its_box():
    image = drawings.scan(PAGE)
    hits = grx.find([GRAMMARS["ladder"], GRAMMARS["rings"]], image)
    assert [(hit.label, len(hit.parse.derived)) for hit in hits] == [
        ("ladder", 10),
        ("ladder", 14),
        ("rings", 14),
    ]
    rows, columns = np.nonzero(np.asarray(image)[:, :150] < 128)
    assert hits[0].box == pytest.approx((columns.min(), rows.min(), columns.max(), rows.max()), abs=6)
    assert all(hit.score > 0.9 for hit in hits) and not grx.find(GRAMMARS["ladder"], TRIANGLE)


def test_members_may_stand_on_a_ruled_line():
    strokes = [np.add(line, (x, 0)) for x in (0, 8, 16) for line in drawings.ladder(6)]
    image = drawings.scan([*strokes, np.array([(-3, -5.7), (21, -5.7)])])
    middles = [(hit.box[0] + hit.box[2]) / 2 for hit in grx.find(GRAMMARS["ladder"], image)]
    assert middles == pytest.approx([202, 602, 1002], abs=10)


def test_the_scene_is_parsed_by_a_second_grammar(cli, tmp_path):
    page, scene, row = (tmp_path / name for name in ("page.png", "scene.ieg", "row.grm"))
    drawings.scan(placed(drawings.ladder(4), 0, 0) + placed(drawings.ladder(4), 8, 1)).save(page)
    done = cli("find", "drawings", page, f"out={scene}", f"picture={tmp_path / 'found.svg'}", "--json")
    assert done.status == 0 and [hit["label"] for hit in done.json["hits"]] == ["ladder", "ladder"]
    row.write_text("grammar row { directions n ne e se s sw w nw; start { 1: ladder; 2: ladder; 1 -e-> 2 } }")
    assert cli("parse", row, scene).status == 0
    assert cli("find", "drawings", page, "name=dendrogram", f"out={scene}").status == 1


def test_what_cannot_be_searched_is_refused():
    with pytest.raises(grx.GrxError, match="learnt model cannot be found"):
        grx.find(grx.learn([TRIANGLE], ["O"], mode="exact"), PAGE)
    with pytest.raises(grx.GrxError, match="needs coordinates"):
        grx.find(GRAMMARS["ladder"], grx.Graph(None, [(0, 1)]))
    assert not grx.find(GRAMMARS["ladder"], grx.Graph())
