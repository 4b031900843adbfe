"""What `.ieg` and `.grm` files mean."""

import math

import pytest

import grx
from grx.files import Reader
from grx.values.predicates import Attribute, Constant, Operation, evaluate
from grx.values.settings import Settings

DRAWING = """graph A: letter {
  source = "pen"
  a: top at (0, 1) [width = 0.001]   # the apex
  b at (0.5, 0)
  a -- b via (0.25, 1) [style = dashed]
}
"""


@pytest.fixture
def read(tmp_path):
    def items(text, name="a.ieg"):
        (tmp_path / name).write_bytes(text.encode())
        found = Reader().items(tmp_path / name)
        return found[0] if len(found) == 1 else found

    return items


def predicate(read, text):
    return read(f"grammar {{ start {{ 1: a; where {text} }} }}", "a.grm").where


def test_a_drawing_has_every_part(read):
    graph = read(DRAWING)
    assert (graph.name, graph.category, graph.ids) == ("A", "letter", ("a", "b"))
    assert graph == grx.Graph(
        [(0, 1), (0.5, 0)],
        [(0, 1)],
        labels=["top", None],
        attributes=[{"width": 0.001}, None],
        edge_attributes=[{"style": "dashed"}],
        curves=[[(0.25, 1)]],
        graph_attributes={"source": "pen"},
    )
    assert not graph.points.flags.writeable and hash(graph) == hash(graph.replace())


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("graph", "\ufeffgraph"),
        ("\n", "\r\n"),
        ("\n", "\r"),
        (" ", "\t"),
        (" a", "\xa0a"),
        ("}\n", "}"),
        ("\n", "\n\n  \n"),
        ("0.001", "1e-3"),
        ("0.5", ".5"),
        ("0.5", "+5E-1"),
        (", ", ","),
        (", ", ",\n"),
        (" {", " # so\n{"),
        ("[", "[\n"),
        (")", "\n)"),
        ("0)\n", "0);"),
    ],
)
def test_files_as_people_save_them(read, old, new):
    assert read(DRAWING.replace(old, new), "A.IEG") == read(DRAWING)


def test_keywords_are_names_where_names_stand(read):
    assert read("graph { A -- B -- C }").edges.tolist() == [[0, 1], [1, 2]]
    grammar = read(
        """grammar grammar {
          start <start>
          <start> -> { keep: where; C: at; where: in; keep -6-> C; where -6-> keep; keep in }
        }""",
        "a.grm",
    )
    (production,) = grammar.productions
    assert (production.right.ids, production.keep) == (("keep", "C", "where"), {"in"})
    assert production.right.edges.tolist() == [[0, 1], [2, 0]]


def test_names_in_any_script(read):
    names = ("हिन्दी", "e\u0301", "漢字", "узел", "two words")
    assert read('graph { हिन्दी -- e\u0301 -- 漢字 -- узел -- "two words" }').ids == names


def test_numbered_nodes_take_their_numbers_and_edges_are_turned(read):
    graph = read("directions n e s w\ngraph { 2: b; 1: a; 2 -{w(0.75), n(1/4)}-> 1 }")
    assert (graph.labels, graph.edges.tolist()) == (("a", "b"), [[0, 1]])
    assert graph.edge_labels == ({"e": 0.75, "s": 0.25},)


@pytest.mark.parametrize(
    ("text", "directions"),
    [
        ("graph { 1: a; 2: b; 1 -23-> 2 }", grx.Directions(24)),
        ("graph { 1: a }", grx.Directions(24)),
        ("directions = 8\ngraph { a; b; a -7-> b }", grx.Directions(8)),
        ("relations in/out, on\ngraph { 1 -out-> 2 }", grx.Directions(24, [("in", "out"), "on"])),
        ("directions 8\ngraph { directions n, s; 1 -n-> 2 }", grx.Directions("n s")),
        ("directions none\ngraph { a -likes-> b }", None),
        ("directions 8\ngraph { a at (0, 0); b at (1, 1); a -wall-> b }", None),
        ("graph { directions 8; 1 at (0, 0); 2 at (1, 1); 1 -- 2 }", None),
    ],
)
def test_which_graphs_are_ie_graphs(read, text, directions):
    assert read(text).directions == directions


def test_an_edge_may_be_listed_twice_or_both_ways(read):
    assert read("graph { a -- b -- a -- a }").edges.tolist() == [[0, 1], [0, 0]]
    assert read("graph { 1 -6-> 2; 2 -18-> 1 }").edge_labels == ("6",)


def test_rounded_probabilities_are_normalised(read):
    assert list(read("graph { 1: {a(0.33), b(0.33), c(0.33), d(0)} }").labels[0].values()) == pytest.approx(
        [1 / 3] * 3
    )
    grammar = read("grammar { start <S>" + "; <S> -> 0.33 { 1: a }" * 3 + " }", "a.grm")
    assert [production.probability for production in grammar.productions] == pytest.approx([1 / 3] * 3)


def test_productions_without_a_probability_share_the_rest(read):
    grammar = read("grammar { start <S>; <S> -> 0.5 { 1: a } <S> -> { 1: b } <S> -> { 1: c } }", "a.grm")
    assert [production.probability for production in grammar.productions] == [0.5, 0.25, 0.25]


@pytest.mark.parametrize(
    "text",
    [
        "1 + 2 * 3 - 4 / 8",
        "8 -2 -1",
        "-(1 + x) * -2",
        "1 < x <= 3 < 2",
        "not x > 1 or x == 3 and\n x != 3",
        "max(1, abs(-x), min(9, 7))",
        "(x\n + 1)",
    ],
)
def test_predicates_bind_as_python_does(read, text):
    assert evaluate(predicate(read, text), lambda _: 3) == eval(text.replace("\n", " "), {"x": 3})


def test_attributes_and_vectors_in_predicates(read):
    assert predicate(read, "-1.height") == Operation("-", (Attribute("height"),))
    assert predicate(read, "1.e-3") == Constant(0.001)
    assert evaluate(predicate(read, "distance((0, 0), (1,\n1))"), None) == math.sqrt(2)


def test_images_may_stand_between_braces(read):
    text = "grammar {{ start <S>; <S> -> {{ 1: a; C(*, in) = {} }} }}".format
    images = "(a, *, 1, in) via (0, 1),\n(a, {b(.5), c(.5)}, *, out) [w = 1]"
    (rule,) = read(text(f"{{\n{images}\n}}"), "a.grm").productions[0].rules
    assert (rule,) == read(text(images), "a.grm").productions[0].rules
    assert [image.side for image in rule.images] == ["in", "out"]


def test_a_model_keeps_its_settings_and_names_its_version(read, tmp_path):
    items = [Settings({"matcher": "elastic", "k": 3}), read("grammar { start { 1: a } }", "a.grm")]
    grx.write(items, tmp_path / "model.grm")
    assert (tmp_path / "model.grm").read_text().startswith("version = 1\n")
    assert Reader().items(tmp_path / "model.grm") == items


def test_what_a_format_cannot_hold_is_refused_and_nothing_is_written(read, tmp_path):
    grammar = read("grammar { start { 1: a; 2: <B>; 1 -6-> 2 } <B> -> { 1: b; keep in } }", "a.grm")
    for item, name in (grammar, "b.ieg"), (grammar.start, "b.ieg"), (grammar.start, "b.grm"):
        with pytest.raises(grx.GrxError, match="grammar"):
            grx.write(item, tmp_path / name)
    assert [path.name for path in tmp_path.iterdir()] == ["a.grm"]
