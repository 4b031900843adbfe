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


@pytest.mark.parametrize(
    "text",
    [
        " ,Area,XM,YM\n1,100,0.5,1\n2,107,0.001,-2\n3,114,3,4.25\n",
        " ,Area,X,Y,XM,YM\n1,9,0.5,1,7,7\n2,9,0.001,-2,7,7\n3,9,3,4.25,7,7\n",
        "index,axis-0,axis-1\n0.0,1,0.5\n1.0,-2,0.001\n2.0,4.25,3\n",
        "Image\tCentroid X µm\tCentroid Y µm\tArea µm^2\na b\t0.5\t1\t7\na b\t0.001\t-2\t8\na b\t3\t4.25\t\n",
        '"x" "y"\n"1" 0.5 1\n"2" 0.001 -2\n"4" 3 4.25\n',
        '"V1" "V2"\n"1" 0.5 1\n"2" 0.001 -2\n"3" 3 4.25\n',
        '"","X1","X2"\n"1",0.5,1\n"2",0.001,-2\n"3",3,4.25\n',
        '"X","x","y"\n1,0.5,1\n2,0.001,-2\n3,3,4.25\n',
        "city,population,lat,lon\na,900,1,0.5\nb,70,-2,0.001\nc,8,4.25,3\n",
    ],
)
def test_the_headings_of_other_tools(read, text):
    assert read(text).points.tolist() == POINTS


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("area,mass,age\n1,2,3\n", "'area', 'mass', 'age'.*columns="),
        ("id,area,mass\n1,2,3\n", "columns="),
        ("# id area mass\n7 2 3\n", "'id', 'area', 'mass'"),
        ("# girth,mass\n7,2\n", "'girth', 'mass'"),
        ("name,girth,mass\na,,\nb,3,4\n", "'girth', 'mass'"),
        ("1,0.5,2.5\n2,1.5,3\n7,2,0.5\n", "may number the rows.*columns="),
        ("axis-0,axis-1,axis-2,axis-3\n1,2,3,4\n", "columns="),
        ("x;y\n1.200;950\n980;1.100\n", "line 2: the point in 1.200"),
        ("t # 1\nv 1 C\nv 2 N\ne 1 2 1\n", "vertices and edges"),
        ("v 1 1\nv 2 5\ne 1 2\n", "vertices and edges"),
    ],
)
def test_coordinates_are_not_guessed(read, text, message):
    with pytest.raises(grx.GrxError, match=message):
        read(text)


def test_columns_can_be_chosen(read):
    text = "area,Across,up\n9,1,2\n8,3,4\n"
    assert read(text, columns="across, up") == read(text, columns="2,3")
    assert read(text, columns="3,2").points.tolist() == [[2, 1], [4, 3]]
    with pytest.raises(grx.GrxError, match="no column 'down'"):
        read(text, columns="across,down")


def test_a_short_header_shifts_only_for_the_row_names_of_r(read):
    assert read("x\ty\n1\t5\t6\n2\t7\t8\n").points.tolist() == [[5, 6], [7, 8]]
    assert read("frame,x,y,\n1,5,6,0\n2,7,8,0\n").points.tolist() == [[5, 6], [7, 8]]
    with pytest.raises(grx.GrxError, match="line 2 should have 3 cells"):
        read("id,x,y\n1,5,5,6\n2,7,5,8\n")
