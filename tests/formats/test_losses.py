"""Nothing is lost in silence, and files of other tools mean what they say."""

from pathlib import Path

import networkx
import pytest

import grx

NODES = '<node id="a"/><node id="b"/>'


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def saved(name, text):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text(text)
    return name


def gxl(body, mode="undirected"):
    return f'<gxl xmlns:xlink="http://www.w3.org/1999/xlink"><graph edgemode="{mode}">{body}</graph></gxl>'


def graphml(body, mode="undirected", keys=""):
    return f'<graphml>{keys}<graph edgedefault="{mode}">{body}</graph></graphml>'


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("suffix", "text", "lost"),
    [
        ("gxl", gxl(NODES + '<edge id="e" from="a" to="b"/>'), "the id= of <edge>"),
        ("gxl", gxl('<node id="a"><type xlink:href="#T"/></node>'), "<type>"),
        ("graphml", graphml(NODES + '<edge source="a" target="b"/>' * 3), "2 of the edges"),
        ("graphml", graphml('<node id="a" x="1"><port name="p"/></node>'), "<port>; the x= of <node>"),
    ],
)
def test_a_conversion_says_what_it_drops(cli, suffix, text, lost):
    grx.read(path := saved(f"a.{suffix}", text))
    with pytest.warns(grx.GrxWarning, match=lost):
        grx.read(path, omissions=True)
    assert lost in cli("convert", path, "b.ieg").err


@pytest.mark.parametrize("suffix", ["gxl", "graphml", "json"])
@pytest.mark.parametrize("labels", [None, ["x", None]])
def test_converting_our_own_files_drops_nothing(cli, suffix, labels):
    grx.write(grx.Graph([(0, 0), (1, 0), (1, 1)], [(0, 1), (2, 1)], edge_labels=labels), f"a.{suffix}")
    assert cli("convert", f"a.{suffix}", "b.ieg").err == "Wrote b.ieg\n"


def test_a_conversion_destroys_no_file(cli):
    saved("bad/a.ieg", "graph {")
    saved("good/a.ieg", "graph { a }")
    saved("kept.ieg", "graph { b }")
    assert cli("convert", "bad", "kept.ieg").status == cli("convert", "good", "good/a.ieg").status == 2
    assert [Path(name).read_text() for name in ("good/a.ieg", "kept.ieg")] == ["graph { a }", "graph { b }"]


@pytest.mark.parametrize("suffix", ["ieg", "gxl", "graphml", "json"])
def test_unnamed_graphs_of_one_file_are_told_apart(suffix):
    grx.write([grx.Graph([(0, 0)], name=name) for name in ("", "dot", "")], f"set.{suffix}")
    assert [graph.name for graph in grx.read_all(f"set.{suffix}")] == ["set_1", "dot", "set_3"]


def test_two_values_of_one_name_are_refused():
    values = '<attr name="w"><int>1</int></attr><attr name="w"><int>2</int></attr>'
    keys = '<key id="p" attr.name="w"/><key id="q" attr.name="w"/>'
    data = '<data key="p">1</data><data key="q">2</data>'
    saved("a.gxl", gxl(f'<node id="a">{values}</node>'))
    saved("a.graphml", graphml(f'<node id="a">{data}</node>', keys=keys))
    for name in "a.gxl", "a.graphml":
        with pytest.raises(grx.GrxError, match="line 1: 'w' is given twice"):
            grx.read(name)


def test_locators_and_nested_graphs_of_gxl():
    link = '<attr name="page"><locator xlink:href="a.html"/></attr>'
    with pytest.warns(grx.GrxWarning, match="flattened"):
        graph = grx.read(saved("a.gxl", gxl(f'<node id="p">{link}<graph>{NODES}</graph></node>')))
    assert (graph.ids, graph.attributes[0]) == (("p", "a", "b"), {"page": "a.html"})


@pytest.mark.parametrize(("kind", "kept"), [(networkx.MultiDiGraph, 2), (networkx.MultiGraph, 1)])
def test_what_networkx_holds_and_a_graph_cannot_is_named(kind, kept):
    with pytest.warns(grx.GrxWarning, match=f": {3 - kept} of the edges"):
        assert len(grx.Graph.from_networkx(kind([(0, 1), (1, 0), (1, 0)])).edges) == kept


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("labels", [None, ["a"]])
def test_a_round_trip_through_networkx_loses_nothing(labels):
    graph = grx.Graph(None, [(0, 1)], edge_labels=labels)
    assert grx.Graph.from_networkx(graph.to_networkx()) == graph


def test_json_as_other_tools_write_it():
    d3 = '{"nodes": [{"id": "a"}, {"id": "b"}], "links": [{"source": 1, "target": 0}], "graph": []}'
    assert grx.read(saved("a.json", d3)).edges.tolist() == [[1, 0]]
    assert grx.read(saved("a.json", '[{"x": 0, "y": 1}, {"x": 2, "y": 3}]')) == grx.Graph([(0, 1), (2, 3)])
    assert grx.read(saved("a.json", '{"name": null, "size": 1}')).name == "a"
    with pytest.raises(grx.GrxError, match="source"):
        grx.read(saved("a.json", '{"nodes": [{"id": 1}], "adjacency": [[{"id": 1}]]}'))


def test_a_nonterminal_without_its_brackets_is_pointed_out(cli):
    saved("g.grm", "grammar { start <S>; <S> -> { 1: S; 2: S; 1 -0-> 2 } }")
    (found,) = cli("check", "g.grm", "--json").json["diagnostics"]
    assert (found["severity"], found["code"], found["column"]) == ("warning", "bare-nonterminal", 40)


def test_a_setting_in_a_production_is_pointed_out(cli):
    saved("g.grm", "grammar { start <S>; <S> -> { 1: a; probability = 0.9 }; <S> -> { 1: b } }")
    assert [(d["code"], d["column"]) for d in cli("check", "g.grm", "--json").json["diagnostics"]] == [
        ("idle", 37)
    ]
