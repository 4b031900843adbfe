import numpy as np
import pytest

import grx

POINTS = [[0.5, 1], [0.001, -2], [3, 4.25]]


@pytest.fixture
def read(tmp_path):
    def graph(text, **options):
        (tmp_path / "a.CSV").write_bytes(text.encode())
        return grx.read(tmp_path / "a.CSV", **options)

    return graph


@pytest.mark.parametrize(
    "text",
    [
        "0.5,1\n0.001,-2\n3,4.25",
        "\ufeffx,y\r\n.5,1\r\n1e-3,-2\r\n3,4.25\r\n",
        "X\tY\n0.5\t1\n\n0.001\t-2\n\t\n3\t4.25\n",
        "  0.5   1\n0.001 \t-2  \n3 4.25\n",
        "0.5, 1\n0.001, −2\n3, 4.25\n",
        "x;y\n0,5;1\n0,001;-2\n3;4,25\n",
        "0,5 1\n0,001 -2\n3 4,25\n",
        '"x","y"\n"0,5","1"\n"0,001","-2"\n"3","4,25"\n',
        "Landmarks of 3 May 2024,,\n,,\ny (mm),x (mm),\n1,0.5,\n-2,0.001,\n4.25,3,\n",
        "Points with x and y in mm\n0.5 1\n0.001 -2\n3 4.25\n",
        "# y x\n1 0.5\n# a remark\n-2 0.001\n4.25 3\n",
        "sep=;\neast;north\n0,5;1\n0,001;-2\n3;4,25\n",
        ",x,y\n0,0.5,1\n1,0.001,-2\n2,3,4.25\n",
        "left eye,0.5,1\nnose,0.001,-2\nchin,3,4.25\n",
    ],
)
def test_tables_as_people_save_them(read, text):
    assert read(text) == grx.Graph(POINTS)


def test_columns_become_ids_labels_and_attributes(read):
    graph = read("ID,label,x,y,z,code,mass\np,tip,0,0,0,007,1.5\nq,,1,0,2,8,\n")
    assert (graph.ids, graph.labels, graph.points.shape) == (("p", "q"), ("tip", None), (2, 3))
    assert graph.attributes == ({"code": "007", "mass": 1.5}, {"code": "8"})


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no points"),
        ("x,y\n1,2\n3,abc\n", "line 3, column 2.*'abc'"),
        ("1,abc\n1,2\n3,4\n", "line 1 is neither"),
        ("#DIV/0!,1\n1,2\n3,4\n", "line 1 is neither"),
        ("x,y\n1,\n2,3\n", "line 2, column 2.*empty"),
        ("x,y\n1,nan\n", "finite"),
        ("x,y\n0,5,1,5\n", "line 2 should have 2 cells"),
        ("x;y\n0,5;1.5\n", "decimal comma.*'1.5'"),
        ("1,234\t5\n", "decimals or thousands"),
        ("1,5,5\n2,6,1\n3,0,0\n4,2,2\n", "may number the rows"),
        ("source,target\n1,2\n", "seems to list edges"),
        ("5,2,3,4\n", "4 columns of numbers"),
        ("id,x,y\na,1,2\nb,3,4\nTotal,4,6\n", "line 4 seems to sum up"),
    ],
)
def test_a_doubtful_table_names_the_cause(read, text, message):
    with pytest.raises(grx.GrxError, match=message):
        read(text)


def test_the_decimal_mark_can_be_given(read):
    assert read("1,234\t5\n", decimal="comma").points.tolist() == [[1.234, 5]]
    assert read("1,234\t5\n", decimal="point").points.tolist() == [[1234, 5]]


def test_nearest_neighbours_agree_with_brute_force(read):
    points = np.random.default_rng(0).random((40, 2))
    text = "".join(f"{x!r} {y!r}\n" for x, y in points.tolist())
    nearest = np.linalg.norm(points[:, None] - points, axis=2).argsort(axis=1)[:, 1:3]
    assert read(text, edges="nearest", neighbours=2) == grx.Graph(
        points, [(i, j) for i in range(40) for j in nearest[i]]
    )
    assert not len(read(text, edges="none").edges)
    assert all(u != v for u, v in read("0 0\n" * 9, edges="nearest").edges)


def test_a_written_table_holds_no_formula_and_says_what_it_drops(tmp_path):
    graph = grx.Graph(POINTS, ids=["#a", "b", "c"], labels=["=1+1", "a,b", None], attributes=[{"x": -1}] * 3)
    with pytest.warns(grx.GrxWarning, match="edges"):
        grx.write(graph, tmp_path / "a.csv")
    assert "'=1+1" in (tmp_path / "a.csv").read_text()
    assert grx.read(tmp_path / "a.csv") == graph and grx.read(tmp_path / "a.csv").ids == graph.ids


def test_a_row_that_begins_with_a_hash_is_never_lost(read):
    assert read("colour,x,y\n#ff0000,1,2\n# a remark,3,4\nblue,5,6").points.tolist() == [[1, 2], [5, 6]]
    assert read("id,x,y\n'#tip,1,2\nfoot,3,4").ids == ("#tip", "foot")
    with pytest.raises(grx.GrxError, match="line 2 may be a comment or the point #tip"):
        read("id,x,y\n#tip,1,2\nfoot,3,4")


def test_a_count_above_the_points_is_skipped(read):
    assert read("3\nwater\nO 0 0 0\nH 1 0 0\nH 0 1 0").labels == ("O", "H", "H")
    with pytest.raises(grx.GrxError, match="line 1"):
        read("4\nwater\nO 0 0 0\nH 1 0 0\nH 0 1 0")
