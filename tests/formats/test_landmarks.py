"""TPS, 3D Slicer's markups and SWC."""

import json

import pytest

import grx

FCSV = "# CoordinateSystem = {}\n# columns = id,x,y,z,ow,ox,oy,oz,vis,sel,lock,label,desc,associatedNodeID\n"


@pytest.fixture
def read(tmp_path):
    def graphs(suffix, text):
        (path := tmp_path / f"a.{suffix}").write_text(text)
        return grx.read_all(path)

    return graphs


def test_tps_specimens_are_scaled_and_followed_by_their_curves(read):
    text = (
        "LM=2\n1,5 2\n3 4\nCURVES=1\nPOINTS=1\n5 7\nIMAGE=a.jpg\nID=s\nSCALE=2\n\nlm3=1\n1 2 3\nscale=0,5\n"
    )
    first, second = read("TPS", text)
    assert (first.name, first.points.tolist()) == ("s", [[3, 4], [6, 8], [10, 14]])
    assert (second.name, second.points.tolist()) == ("a_2", [[0.5, 1, 1.5]])


def test_tps_scales_all_specimens_or_none(read):
    with pytest.warns(grx.GrxWarning, match="none is scaled"):
        assert read("tps", "LM=1\n1 2\nSCALE=2\nLM=1\n1 2\n")[0].points.tolist() == [[1, 2]]


@pytest.mark.parametrize("gap", ["-1 -1", "-1.00000 -1.00000", "NA NA", "-999 -999"])
def test_a_missing_tps_landmark_leaves_a_gap(read, gap):
    with pytest.warns(grx.GrxWarning, match="keep their ids: 2"):
        assert read("tps", f"LM=4\n10 20\n{gap}\n40 22\n35 60\nSCALE=0.1\n")[0].ids == ("1", "3", "4")


def test_minus_one_is_a_place_among_centred_landmarks(read):
    with pytest.warns(grx.GrxWarning, match="landmark 1 is kept"):
        assert len(read("tps", "LM=3\n-1 -1\n1 -1\n0 2\n")[0]) == 3


def test_slicer_files_of_one_specimen_agree(read):
    def rows(sign):
        line = '{},{},{},3,0,0,0,1,1,1,0,"tip, left",,,{},0\n'
        return "".join(line.format(n, sign * n, sign * 2, status) for n, status in ((1, 2), (2, 3), (3, 2)))

    controls = [{"label": "tip, left", "position": [n, 2, 3]} for n in (1, 2, 3)]
    controls[1]["positionStatus"] = "missing"
    files = [("fcsv", FCSV.format(system) + rows(sign)) for system, sign in (("LPS", 1), ("0", -1))]
    for file in *files, ("mrk.json", json.dumps({"markups": [{"controlPoints": controls}]})):
        with pytest.warns(grx.GrxWarning, match="missing"):
            (graph,) = read(*file)
        assert graph == grx.Graph([(1, 2, 3), (3, 2, 3)], labels=["tip, left"] * 2) and graph.ids == (
            "1",
            "3",
        )


def test_a_slicer_curve_is_joined_in_order(read):
    controls = [{"position": [n, n * n, 0]} for n in range(4)]
    (graph,) = read("mrk.json", json.dumps({"markups": [{"type": "ClosedCurve", "controlPoints": controls}]}))
    assert graph.edges.tolist() == [[0, 1], [1, 2], [2, 3], [3, 0]]


def test_swc_is_a_tree(read):
    (graph,) = read("swc", "# a cell\n1 1 0 0 0 5 -1\n 7 3 2 0 1 .5 4\n4\t2 1 1 0 1 1\n")
    assert (graph.ids, graph.edges.tolist()) == (("1", "7", "4"), [[2, 1], [0, 2]])
    assert (graph.labels[0], graph.attributes[1]) == ("soma", {"radius": 0.5})


@pytest.mark.parametrize(
    "suffix, text, message",
    [
        ("tps", "LM=3\n1 2\n3 4\n", "line 1: .*3 points, not 2"),
        ("tps", "LM=1\n1 2 3\n", "line 2: expected 2"),
        ("tps", "LM=99999999\n", "past the limit"),
        ("fcsv", FCSV.format("IJK"), "coordinate system"),
        ("fcsv", FCSV.format("LPS") + "a,1,b,3\n", "line 3"),
        ("mrk.json", '{"markups": [{"controlPoints": [{"position": [1, 2]}]}]}', "wrong type"),
        ("swc", "1 1 0 0 0 1 9\n", "line 1: no sample"),
        ("swc", "1 1 0 0 0 1 -1\n2 1 0,5 0 0 1 1\n", "line 2"),
    ],
)
def test_a_bad_file_names_the_place(read, suffix, text, message):
    with pytest.raises(grx.GrxError, match=message):
        read(suffix, text)
