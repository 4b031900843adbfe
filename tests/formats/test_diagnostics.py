"""Each mistake gets one diagnostic, which marks the place."""

import tracemalloc

import pytest

import grx
from grx import limits
from grx.diagnostics import SourceError
from grx.files import Reader


@pytest.fixture
def errors(tmp_path):
    def found(text):
        path = tmp_path / ("a.grm" if "grammar" in text else "a.ieg")
        path.write_text(text, "utf-8")
        with pytest.raises(SourceError) as caught:
            Reader().items(path)
        return caught.value.diagnostics

    return found


def marked(diagnostic):
    span = diagnostic.span
    return span.source[span.column - span.source_column : span.end_column - span.source_column]


def production(lines):
    return f"grammar g {{\n  start <S>\n  <S> -> {{\n    1: a\n    {lines}\n  }}\n}}\n"


@pytest.mark.parametrize(
    ("text", "code", "line", "mark", "advice"),
    [
        ("graph { 1: {a(0.3), b(0.6)} }", "probability", 1, "{a(0.3), b(0.6)}", "sum to 1"),
        ("graph { 1: {a(30), b(0.7)} }", "probability", 1, "30", "0.3"),
        ("graph { 1: {a(0.5), a(0.5)} }", "probability", 1, "a", "once"),
        ("graph {\n left\n right\n left -- rigth\n}", "unknown-node", 4, "rigth", "`right`"),
        ("graph {\n a\n a\n}", "repeated-node", 3, "a", "rename"),
        ("graph { a [x = 1, x = 2] }", "repeated-attribute", 1, "x", "keep one"),
        ("graph { a -- b [w = 1]; b -- a [w = 2] }", "repeated-edge", 1, "b", "one edge"),
        ("directions n e s w\ngraph { 1 -q-> 2 }", "unknown-direction", 2, "q", "n e s w"),
        ("directions n e s\ngraph { 1 -n-> 2 }", "odd-directions", 1, "directions", "even"),
        ("directions n n\ngraph { 1 -n-> 2 }", "repeated-label", 1, "n", "rename"),
        ("directions 99999999999999999999999", "limit", 1, "directions", "fewer"),
        ("graph { 1; 2; 3; 1 -6-> 3; 3 -6-> 2 }", "numbering", 1, "2", "level"),
        ("graph { 1; 3; 1 -6-> 3 }", "numbering", 1, "3", "gaps"),
        ("graph { 1; 2; 3; 1 -6-> 2; 2 -- 3 }", "unlabelled-edge", 1, "2", "-s->"),
        ("graph { a at (0, nan) }", "position", 1, "(0, nan)", "number"),
        ("graph { a at (0, 1e999) }", "position", 1, "(0, 1e999)", "number"),
        ("graph { a at (0, 0); b }", "position", 1, "b", "every node"),
        ("graph { a at (0, 0); b at (0, 0, 0) }", "position", 1, "(0, 0, 0)", "as many"),
        ("graph { a at (0,5, 1,5) }", "position", 1, "(0,5, 1,5)", "point"),
        ("graph { a -- b via (0, 0) }", "position", 1, "via", "place"),
        ("graph a {\n  1: a\n", "missing-brace", 1, "{", "end of the file"),
        ("graph a {\n  1: a\ngraph b {\n  1: b\n}", "missing-brace", 1, "{", "next block"),
        ("graph a\n  1: a\n}", "missing-brace", 1, "", "open"),
        ("graph {\n 1: {a(0.5), b(0.5)\n 2: b\n 1 -6-> 2\n}", "missing-brace", 2, "{", "`}`"),
        ("graph {\n a at (0, 0\n b at (1, 1)\n a -- b\n}", "syntax", 2, "(", "`)`"),
        ("graph {\n a at (0, 0) [x = 1\n b at (1, 1)\n}", "syntax", 2, "[", "`]`"),
        ("graph { a }\n}", "syntax", 2, "}", "closes nothing"),
        ("graph { 1: {a(30%), b(70%)} }", "syntax", 1, "%", "0.3"),
        ("Graph g { a }", "syntax", 1, "Graph", "lower case"),
        ("graph { \u00e9; b; e\u0301 -- b }", "unknown-node", 1, "e\u0301", "accents"),
        ("grammar { start <S>; <S> -> { 1: a } | { 1: b } }", "syntax", 1, "|", "of its own"),
        ("grammar { start { 1: a }; S -> 0.5 { 1: a } }", "syntax", 1, "->", "between `<` and `>`"),
        ("grammar { k = true; start { 1: a } }", "lookahead", 1, "k", "k = 1"),
        ("grammar { start <S>; <S> -> 3 { 1: a } }", "probability", 1, "3", "3/4"),
        (
            "grammar { start <S>; <S> -> 1 { 1: a }\n<S> -> { 1: b } }",
            "probability",
            2,
            "<S>",
            "lower theirs",
        ),
        ("graph { a -> b }", "syntax", 1, "->", "a -- b"),
        ("graph { a at (−1, 0) }", "syntax", 1, "−1", "type `-`"),
        ("graph { a: 'b' }", "syntax", 1, "'", "double quotes"),
        ('graph {\n a: "b\n}', "syntax", 2, '"b', "close the text"),
        ("graph {\n // note\n}", "syntax", 2, "/", "`#`"),
        ("graph {\n left-foot at (0, 0)\n}", "syntax", 2, "at", "quotes"),
        ("graph { a [x = 1,5] }", "syntax", 1, "]", "point"),
        ("graph { a at 0, 0 }", "syntax", 1, "0", "at (0.5, 1)"),
        ("a at (0, 0)", "syntax", 1, "a", "inside a block"),
        ("version = 2\ngraph ? {", "version", 1, "2", "newer grx"),
        ("grammar { start <S> }", "undefined", 1, "<S>", "<S> ->"),
        ("grammar { <S> -> { 1: a } }", "start", 1, "grammar", "start <S>"),
        ("grammar { start <S>\n <S> -> 0.5 { 1: a }\n <S> -> 0.4 { 1: b } }", "probability", 2, "0.5", "sum"),
        ("grammar { k = 1.5; start { 1: a } }", "lookahead", 1, "k", "k = 1"),
        (production("2: <T>; 1 -6-> 2"), "undefined", 5, "<T>", "<T> ->"),
        (production("C(6, out) = (a, b, in)"), "embedding", 5, ")", "old neighbour"),
        (production("C(6, up) = {}"), "embedding", 5, "up", "in or out"),
        (production("C(6, in) = (b, *, 6, in)"), "embedding", 5, "(b, *, 6, in)", "new node"),
        (production("C(6, in) = (a, *, z, in)"), "unknown-direction", 5, "z", "labels are"),
        (production("keep in, ot"), "embedding", 5, "ot", "keep in, out"),
        (production("where x > 1; where 2.x > 1"), "predicate", 5, "2.x", "nodes"),
        (production("where x = 1"), "syntax", 5, "=", "`==`"),
        (production("where " + "(" * 5000), "limit", 5, "(", "fewer"),
        (production("where " + "not " * 5000 + "x"), "predicate", 5, "not", ""),
        (production("where " + "1 + " * 5000 + "x"), "predicate", 5, "+", ""),
        (production("").replace("  }\n", ""), "missing-brace", 3, "{", "`}`"),
    ],
    ids=lambda value: value[:40] if isinstance(value, str) else None,
)
def test_one_mistake_gives_one_diagnostic(errors, text, code, line, mark, advice):
    (found,) = errors(text)
    assert (found.code, found.span.line, marked(found)) == (code, line, mark)
    assert advice in found.help


def test_independent_errors_come_in_one_run(errors):
    found = errors("graph a {\n 1: {x(0.2), y(0.2)}\n 2 :: b\n 1 -6-> 2\n 1 -7-> 9\n\ngraph b { a; a }\n")
    assert [(error.span.line, error.code) for error in found] == [
        (1, "missing-brace"),
        (2, "probability"),
        (3, "syntax"),
        (5, "unknown-node"),
        (7, "repeated-node"),
    ]


def test_the_marks_stand_under_wide_letters_and_tabs(errors):
    (found,) = errors("graph {\n\t漢字\n\t漢字 -- b\n}")
    assert str(found).splitlines()[2:] == [
        "  |",
        "3 |  漢字 -- b",
        "  |          ^",
        "  = help: declare it on a line of its own",
    ]


def test_a_long_line_is_cut_and_errors_are_capped(errors):
    found = errors("graph { " + "a ? b; " * 10_000 + "}")
    assert len(found) == 101 and found[-1].code == "too-many"
    assert marked(found[99]) == "?" and len(str(found[99])) < 600


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "latin-1"])
def test_another_encoding_is_named(tmp_path, encoding):
    (tmp_path / "a.ieg").write_text("graph { e }" if "le" in encoding else "graph { é }", encoding)
    with pytest.raises(grx.GrxError, match="UTF-8"):
        grx.read(tmp_path / "a.ieg")


@pytest.mark.parametrize("suffix", ["ieg", "gxl", "graphml", "json", "csv"])
def test_the_node_limit_holds_exactly_and_before_memory_is_spent(tmp_path, monkeypatch, suffix):
    path = tmp_path / f"a.{suffix}"
    grx.write(grx.Graph([(i / 7, i * i) for i in range(5000)], []), path)
    monkeypatch.setattr(limits, "NODES", 5000)
    assert len(grx.read(path)) == 5000
    monkeypatch.setattr(limits, "NODES", 4999)
    tracemalloc.start()
    with pytest.raises(grx.GrxError, match="limit of 4,999"):
        grx.read(path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 4 * path.stat().st_size
