"""Grammars as people write them: the shipped ones, the paper's, and odd ones."""

import math
import re

import pytest

import grx
from grx import languages, registry
from grx.values.predicates import text
from tests.grammars import oracle

SHIPPED = registry.load("dataset", "grammars")


@pytest.fixture
def written(tmp_path):
    def read(body):
        (tmp_path / "g.grm").write_text(f"grammar g {{\ndirections n e s w\n{body}\n}}")
        return grx.read_grammar(tmp_path / "g.grm")

    return read


def path(labels, direction="e"):
    return oracle.graph_of(labels, {(v, v + 1): direction for v in range(len(labels) - 1)})


@pytest.mark.parametrize(
    "file", sorted(file.with_suffix(".grm") for file in SHIPPED.glob("*.ieg")), ids=lambda file: file.stem
)
def test_shipped_grammars_do_what_their_comments_say(file):
    grammar, examples = grx.read_grammar(file), file.with_suffix(".ieg")
    accepted, rejected = (grx.parse(grammar, graph) for graph in grx.read_all(examples))
    assert accepted.probability == pytest.approx(
        float(re.search(r"# Accepted.* (\S+)", examples.read_text())[1])
    )
    assert not rejected
    assert not languages.check(grammar)
    assert all(grx.parse(grammar, graph) for graph in grx.sample(grammar, 30))
    assert all(
        grx.parse(grammar, g).log_probability == pytest.approx(w) for g, w in grx.expand(grammar, 99, 9)
    )


def test_a_derivation_lists_its_steps():
    found = grx.parse(grx.read_grammar(SHIPPED / "ladder.grm"), oracle.ladder(3))
    assert [(*step[:3], list(step.children)) for step in found.derivation] == [
        (2, "Top", 0, [4, 5]),
        (3, "Bottom", 2, []),
        (4, "Top", 1, [6]),
        (5, "Bottom", 2, []),
        (6, "Bottom", 2, []),
    ]


def test_a_long_ladder_needs_no_recursion_and_does_not_underflow():
    found = grx.parse(grx.read_grammar(SHIPPED / "ladder.grm"), oracle.ladder(10_000), limit=1)
    assert found.log_probability == pytest.approx(
        9998 * math.log(0.6) + math.log(0.4) + 10_000 * math.log(0.7)
    )


def test_the_production_of_figure_6(tmp_path):
    (tmp_path / "six.grm").write_text("""grammar six {
      directions p r s t u v x y
      start { 1: c; 2: {a(0.3), d(0.7)}; 3: d; 4: <A7>; 1 -s-> 2; 1 -u-> 3; 2 -t-> 4; 3 -r-> 4 }
      <A7> -> {
        1: {b(1.0)}
        C({t(1.0)}, in) = ({b(1.0)}, {a(0.3), d(0.7)}, {t(1.0)}, in)
        C({r(1.0)}, in) = ({b(1.0)}, {d(1.0)}, {r(1.0)}, in)
      }
    }""")
    grammar = grx.read_grammar(tmp_path / "six.grm")
    edges = frozenset({(0, 1): "s", (0, 2): "u", (1, 3): "t", (2, 3): "r"}.items())
    listed = [(oracle.key(graph), math.exp(weight)) for graph, weight in grx.expand(grammar, 4)]
    assert listed == [
        ((tuple("cddb"), edges), pytest.approx(0.7)),
        ((tuple("cadb"), edges), pytest.approx(0.3)),
    ]
    assert grx.parse(
        grammar, oracle.graph_of("cadb", edges, grammar.directions)
    ).probability == pytest.approx(0.3)
    assert not languages.check(grammar)


CHAIN = (
    "start <A>\n<A> -> 0.5 { 1: a; 2: <A>; 1 -e-> 2; keep in }\n<A> -> 0.5 { 1: {b(0.5), c(0.5)}; keep in }"
)


@pytest.mark.parametrize(
    ("graph", "reason"),
    [
        (path("ax"), "at node 2: expected the label a or the label b or the label c, but found x"),
        (path("ab", "s"), "at node 2: expected the edge 1 -e-> 2, but found 1 -s-> 2"),
        (path("aa"), "at node 2: expected 1 new successor (by e), but found none"),
        (path("abb"), "at node 2: expected no new successor, but found 2 -e-> 3"),
        (
            oracle.graph_of("ab", {(0, 1): "e", (1, 1): "here"}),
            "at node 2: expected no edge from 2 to 2, but found 2 -here-> 2",
        ),
        (grx.Graph([]), "at node 1: expected a node 1, but the graph has 0 nodes"),
        (grx.Graph([(0, 0)], ids=["dot"], labels=["z"]), "at node 1 (called dot): expected the label a or"),
    ],
)
def test_a_rejection_names_the_node_and_what_was_expected_and_found(written, graph, reason):
    found = grx.parse(written(CHAIN), graph)
    assert found.reason.startswith(reason)
    assert (found.accepted, found.log_probability, found.node) == (False, -math.inf, int(reason[8]))


AMBIGUOUS = """start <A>
<A> -> 0.3 { 1: a; 2: <A>; 1 -e-> 2; keep in }
<A> -> 0.2 { 1: a; 2: <B>; 1 -e-> 2; keep in }
<A> -> 0.5 { 1: a; keep in }
<B> -> 0.5 { 1: a; 2: <A>; 1 -e-> 2; keep in }
<B> -> 0.5 { 1: a; keep in }"""


def test_exponentially_many_derivations_are_summed_in_linear_time(written):
    found = grx.parse(written(AMBIGUOUS), path("a" * 2000), limit=1)
    assert found.log_probability == pytest.approx(2000 * math.log(0.5))


def test_a_search_that_outgrows_its_limit_says_so(written):
    grammar = written("""start <A>
    <A> -> 0.2 { 1: a; 2: <A>; 3: <A>; 1 -e-> 2; 1 -s-> 3; keep in }
    <A> -> 0.2 { 1: a; 2: <B>; 3: <A>; 1 -e-> 2; 1 -s-> 3; keep in }
    <A> -> 0.6 { 1: a; keep in }
    <B> -> 0.4 { 1: a; 2: <A>; 3: <A>; 1 -e-> 2; 1 -s-> 3; keep in }
    <B> -> 0.6 { 1: a; keep in }""")

    def tree(size):
        return oracle.graph_of("a" * size, {((v - 1) // 2, v): "se"[v % 2] for v in range(1, size)})

    assert grx.parse(grammar, tree(15)).probability == pytest.approx(0.4**7 * 0.6**8)
    with pytest.raises(grx.GrxError, match="limit of 1,000 steps"):
        grx.parse(grammar, tree(255), limit=1000)
    with pytest.raises(grx.GrxError, match="limit of 1,000 steps"):
        grx.expand(grammar, 99, limit=1000)


@pytest.mark.parametrize(
    ("body", "code", "words"),
    [
        (AMBIGUOUS, "conflict", "two productions of <A>; no k decides"),
        ("start <A>\n<A> -> { 1: a; 2: b; 3: c; 1 -e-> 2; 2 -e-> 3 }", "tlp", "node 3"),
        ("start { 1: a; 2: <A>; 1 -e-> 2 }\n<A> -> { 1: b }", "etpl", "is dropped"),
        ("start { 1: a; 2: <A>; 1 -e-> 2 }\n<A> -> { 1: b; C(e, in) = (b, a, s, in) }", "etpl", "becomes s"),
        (
            "start { 1: a; 2: <A>; 1 -e-> 2 }\n<A> -> { 1: b; 2: c; 1 -s-> 2; C(e, in) = (*, a, e, in) }",
            "etpl",
            "2 images",
        ),
        ("start <A>\n<A> -> { 1: a; 2: <A>; 1 -e-> 2; keep in }", "endless", "ever ends"),
    ],
)
def test_check_warns_of_each_broken_condition(written, body, code, words):
    (problem,) = (one for one in languages.check(written(body)) if one.code != "lost-derivations")
    assert (problem.code, problem.severity, words in str(problem)) == (code, "warning", True)
    assert len(problem.related) == (code == "conflict")


def with_predicate(written, predicate):
    return written(f"start {{ 1: a; 2: b; 1 -e-> 2; where {predicate} }}")


POST = path("ab").replace(
    attributes=[{"h": 2, "kind": "oak", "z": (3, 4), "ok": True}, {"h": 0.5}], edge_attributes=[{"length": 4}]
)


@pytest.mark.parametrize(
    ("predicate", "failure"),
    [
        ("1 <= h <= 2 and 2.h < h", ""),
        ("h * (2.h + 1) - 1 / 2 == 2.5 and -h == -2", ""),
        ('not kind == "elm" and ok', ""),
        ("distance(z, (0, 0)) == 5 and abs(2.h - h) == max(1, 1.5, min(0, 9))", ""),
        ("edge(2, 1).length == 4 or missing > 0", ""),
        ("h > 1 and 2.h > 1", "expected 2.h > 1, but found 2.h = 0.5"),
        ("not width > 3", "node 1 has no attribute 'width'"),
        ("edge(1, 2).h > 0", "the edge 1 -e-> 2 has no attribute 'h'"),
        ("in(1).h > 0", "no such node or edge"),
        ("kind < 3", 'cannot be worked out from "oak" and 3'),
        ("kind * 1000000000000 > 3", "cannot be worked out"),
        ("1 / (h - 2) > 0", "cannot be worked out"),
        ("distance(z, (1, 2, 3)) < 9", "cannot be worked out"),
        ("h", "neither true nor false"),
    ],
)
def test_predicates(written, predicate, failure):
    grammar = with_predicate(written, predicate)
    found = grx.parse(grammar, POST)
    assert found.accepted == (not failure)
    assert failure in found.reason
    assert with_predicate(written, text(grammar.where)) == grammar


@pytest.mark.parametrize(
    "predicate",
    [
        "100 < h < 101 and 2.h >= 1e6 and not edge(1, 2).length > -5",
        '(kind == "oak" or kind == "elm") and kind != "oak" and ok and not 2.ok',
        "distance(z, (30, 40)) <= 0.01",
        "h > 2 * 3 and 2.h > h",
    ],
)
def test_sampling_meets_simple_bounds(written, predicate):
    grammar = with_predicate(written, predicate)
    assert all(grx.parse(grammar, graph) for graph in grx.sample(grammar, 10))


def test_sampling_draws_from_stored_statistics(written):
    grammar = written(
        'start { 1: a [h = 5, "h.spread" = 2, t = "x", "t=x" = 0.8, "t=y" = 0.2]; where h > 5 - 9 }'
    )
    drawn = [graph.attributes[0] for graph in grx.sample(grammar, 500)]
    assert {name for found in drawn for name in found} == {"h", "t"}
    assert math.fsum((found["h"] - 5) ** 2 for found in drawn) / 500 == pytest.approx(4, rel=0.2)
    assert sum(found["t"] == "y" for found in drawn) == pytest.approx(100, abs=25)


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("start { 1: a; where h * h == 2 }", "no attributes were found for which h \\* h == 2"),
        ("start <A>\n<A> -> { 1: a; 2: <A>; 1 -e-> 2; keep in }", "no derivation ever ends"),
        ("start { 1: a; 2: <A>; 1 -e-> 2 }\n<A> -> { 1: b }", "node 2 is not numbered breadth first"),
        ("carriers c\nstart { 1: a; 2: b; 1 -c-> 2 }", "the carrier c is left"),
    ],
)
def test_sampling_says_why_it_cannot(written, body, words):
    with pytest.raises(grx.GrxError, match=words):
        grx.sample(written(body), limit=20_000)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda g: grx.parse("g.grm", path("a")), "expected a grx.Grammar"),
        (lambda g: grx.parse(g, 7), "expected an image or a list of strokes"),
        (lambda g: grx.parse(g, path("a"), engine="other"), "unknown engine"),
        (lambda g: grx.sample(g, -1), "count=-1"),
        (lambda g: grx.sample(g, seed=-1), "seed=-1"),
        (lambda g: grx.infer([]), "at least one graph"),
        (lambda g: grx.infer([path("a")], smoothing=1), "smoothing=1"),
        (lambda g: grx.infer([path("a"), grx.Graph(None, [(0, 1)])]), r"graphs\[1\]: .* needs coordinates"),
        (lambda g: g.replace(k=0), "k is 0"),
        (lambda g: g.replace(start="B"), "<B> has no production"),
        (lambda g: g.replace(productions=g.productions[:1]), "sum to 0.5"),
        (lambda g: g.replace(directions=grx.Directions(8)), "unknown direction or edge label 'e'"),
    ],
)
def test_bad_calls(written, call, words):
    with pytest.raises(grx.GrxError, match=words):
        call(written(CHAIN))


def test_a_predicate_may_call_a_node_by_its_name(written):
    body = "start { gate: a; post: b; gate -e-> post; where post.h > gate.h + h.min }"
    assert written(body) == written("start { 1: a; 2: b; 1 -e-> 2; where 2.h > h + h.min }")


@pytest.mark.parametrize(
    ("body", "found"),
    [
        ("start { 1; 2; 3; 1 -s-> 2; 1 -e-> 3 }", [("sibling-order", ("start", "nodes", 2))]),
        ("start { 1; 2; 3; 2 -w-> 1; 1 -s-> 3 }", []),
        ("start { 1; 2; 3; 1 -e-> 3; 3 -s-> 2 }", [("numbering", ("start", "nodes", 1))]),
        (
            "start <S>; <S> -> { 1; 2; 3; 1 -s-> 2; 1 -e-> 3 }",
            [("sibling-order", ("productions", 0, "nodes", 2))],
        ),
    ],
)
def test_numbers_that_no_drawing_has_are_pointed_out(written, body, found):
    assert [(problem.code, problem.part) for problem in grx.check(written(body))] == found


def test_a_lone_node_has_no_directions_to_disagree(written):
    lone = grx.Graph(labels=["a"], directions=24)
    assert grx.parse(written("start { 1: a }"), lone).accepted
    assert grx.infer([lone, path("ab")]).directions == path("ab").directions


def test_a_relation_must_have_the_grammars_inverse(written):
    grammar = written("relations inside/around; start { 1; 2; 1 -inside-> 2 }")
    mutual = grx.Directions("n e s w", ["inside"])
    with pytest.raises(grx.GrxError, match="the inverse of inside is inside, not around"):
        grx.parse(grammar, grx.Graph(edges=[(1, 0)], edge_labels=["inside"], directions=mutual))
