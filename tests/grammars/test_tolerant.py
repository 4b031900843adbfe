"""Error-correcting parsing, against brute force, the exact parser, and drawings whose structure is known."""

import csv
import itertools
import math
import subprocess
import sys
from pathlib import Path

import networkx as nx
import numpy as np
import pytest

import grx
from benchmarks import drawings
from benchmarks.bench_parsing import POSES
from benchmarks.drawings import GRAMMARS
from grx_setpl.labels import headings
from grx_setpl.parsing.tolerant import costs
from grx_setpl.parsing.tolerant.parser import ELEMENTS, TolerantParser
from tests.grammars import oracle

CASES = Path(__file__).parent / "cases"
SHIPPED = grx.registry.load("dataset", "grammars")
LADDER, COMB = GRAMMARS["ladder"], GRAMMARS["comb"]
FLOW, RC = (grx.read_grammar(CASES / name) for name in ("flow.grm", "rc.grm"))


@pytest.fixture
def written(tmp_path):
    def read(text):
        (tmp_path / "g.grm").write_text(f"grammar g {{ {text} }}")
        return grx.read_grammar(tmp_path / "g.grm")

    return read


def kinds(parse):
    return sorted(correction.kind for correction in parse.corrections)


def shuffled(graph, random):
    """With no positions, its nodes and edges in any order, and each edge read from either end."""
    order, rows = random.permutation(len(graph)), random.permutation(len(graph.edges))
    edges, labels = np.argsort(order)[graph.edges[rows]], [graph.edge_labels[row] for row in rows]
    for row in np.flatnonzero(random.random(len(rows)) < 0.5) if graph.directions else ():
        edges[row], labels[row] = edges[row, ::-1].copy(), graph.directions.inverse(labels[row])
    nodes = {"labels": [graph.labels[v] for v in order], "attributes": [graph.attributes[v] for v in order]}
    return grx.Graph(
        None, edges, edge_labels=labels, edge_attributes=[graph.edge_attributes[r] for r in rows], **nodes
    )


def slow_score(lattice, compass, edges, places):
    """The score of one placement of a tree with no node labels, read straight from the lattice."""
    routes, degrees = lattice.routes, np.bincount(np.ravel(list(edges)))
    score, used = lattice.values[places[0]] - lattice.place_costs[places[0]], {places[0]}
    for (low, high), label in sorted(edges.items(), key=lambda edge: edge[0][1]):
        source, target = places[low], places[high]
        if source == target:
            score -= lattice.tip_costs[target] if 1 in (degrees[low], degrees[high]) else costs.MERGED_NODES
            continue
        if (route := lattice.route(source, target)) is None:
            return -math.inf
        askew = abs(routes.heading[route]) - (routes.heading[route] / compass[label]).real
        score -= routes.cost[route] + askew + 3 * max(askew - 4, 0) + lattice.place_costs[target]
        for entry in range(*routes.first_item[route : route + 2]):
            item = routes.item[entry]
            score += (
                -routes.reuse[entry] if item in used else lattice.values[item] * (item >= len(lattice.points))
            )
            used.add(item)
        score += -costs.REUSED_PLACE if target in used else lattice.values[target]
        used.add(target)
    return score


@pytest.mark.parametrize("name", ["stairs", "comb", "tree"])
def test_the_search_agrees_with_brute_force(name):
    grammar, random, compared = GRAMMARS[name], np.random.default_rng(0), 0
    members, compass = list(oracle.derivations(grammar, 5)), headings(grammar.directions)
    for _ in range(12):
        _, labels, edges = members[random.integers(len(members))]
        points = [0j] * len(labels)
        for (low, high), label in sorted(edges.items()):
            points[high] = (
                points[low] + compass[label] * random.uniform(0.7, 1.5) + complex(*random.normal(0, 0.25, 2))
            )
        kept = [edge for edge in edges if random.random() < 0.85]
        graph = grx.Graph([(z.real, z.imag) for z in points], kept)
        found, _ = TolerantParser(grammar, False, False, 200, 1000).likeliest(graph)
        if len(found.lattice.points) > 5:
            continue
        best = max(
            math.log(chance) + slow_score(found.lattice, compass, edges, places)
            for chance, labels, edges in members
            for places in itertools.product(range(len(found.lattice.points)), repeat=len(labels))
        )
        assert found.placement.score == pytest.approx(best) or (
            found.placement.score > best and len(found.places) > 5
        )
        compared += 1
    assert compared >= 6


@pytest.mark.parametrize("name", ["ladder", "tree", "house", "fence", "staircase"])
def test_members_need_no_correction_however_they_are_numbered(name):
    grammar, random = grx.read_grammar(SHIPPED / f"{name}.grm"), np.random.default_rng(0)
    for member in grx.sample(grammar, 15, max_nodes=40):
        exact = grx.parse(grammar, member)
        for graph in member, shuffled(member, random):
            found = grx.parse(grammar, graph, mode="tolerant")
            assert found.accepted and not found.corrections and found.derivation == exact.derivation
            assert found.log_probability == pytest.approx(exact.log_probability)
            assert found.derived.labels == member.labels and grx.parse(grammar, found.derived)


def test_a_clean_drawing_gets_the_exact_derivation():
    graph = grx.extract(drawings.ladder(5)).replace(labels=None)
    exact, found = grx.parse(LADDER, graph, mode="exact"), grx.parse(LADDER, graph)
    assert exact.accepted and found.evidence > 5 and exact.evidence is None
    assert (found.derivation, found.corrections) == (exact.derivation, ())
    searched, _ = TolerantParser(LADDER, False, False, 200, 1000).likeliest(graph)
    assert searched.steps() == exact.derivation


@pytest.mark.parametrize(
    ("change", "kind"),
    [
        ({3: [(0, -1), (1.05, -1)]}, "gap"),
        ({3: [(0, -1), (1.7, -1)]}, "overshoot"),
        ({6: [(0, -1.5), (-0.3, -1.5)]}, "spur"),
        ({6: [(3, 0), (3.2, -0.3)]}, "stray"),
        ({6: [(0, -1), (1.3, -2)]}, "extra"),
        ({1: [(1.3, 0), (1.3, -3.7)]}, "missing"),
    ],
)
def test_each_error_is_named_and_placed(change, kind):
    found = grx.parse(LADDER, list((dict(enumerate(drawings.ladder(4))) | change).values()))
    assert found.accepted and len(found.derived) == 12 and kinds(found) == [kind]
    (stroke,) = change.values()
    assert min(math.dist(found.corrections[0].point, end) for end in stroke) < 0.9
    assert grx.parse(LADDER, found.derived, mode="exact").derivation == found.derivation


def test_a_crossing_drawn_as_two_junctions_is_one_node():
    strokes = drawings.grid(3)
    strokes[4:5] = [[(1, 0), (0.92, -1)], [(1.1, -1), (1, -2)]]
    found = grx.parse(GRAMMARS["grid"], strokes)
    assert found.accepted and len(found.derived) == 12 and "split" in kinds(found)


@pytest.mark.parametrize(
    ("name", "nodes"), [("ladder", 16), ("comb", 12), ("rings", 26), ("grid", 21), ("tree", 11)]
)
def test_shaky_scans_are_counted_and_other_shapes_rejected(name, nodes):
    random = np.random.default_rng(5)
    strokes = drawings.tree(6, random) if name == "tree" else getattr(drawings, name)(6)
    graph = grx.extract(drawings.scan(drawings.shaken(strokes, random, turn=2.0)))
    found = grx.parse(GRAMMARS[name], graph, rotate=True)
    assert found.accepted and len(found.derived) == nodes
    assert min(abs(found.rotation - turn) for turn in (114.6, -65.4)) < 10
    for other in {"ladder", "rings", "grid", "zigzag"} - {name}:
        refused = grx.parse(GRAMMARS[other], graph, rotate=True)
        assert not refused and refused.evidence < 0 and refused.derived and "correction" in refused.reason


def test_position_size_and_numbering_do_not_matter():
    random = np.random.default_rng(1)
    graph = grx.extract(drawings.shaken(drawings.ladder(4), random))
    plain = grx.Graph(graph.points, graph.edges)
    found, order = grx.parse(LADDER, plain, mode="tolerant"), random.permutation(len(graph))
    for scale in 1e-6, 1e6:
        moved = grx.Graph((graph.points[order] + 7) * scale, np.argsort(order)[graph.edges])
        again = grx.parse(LADDER, moved, mode="tolerant")
        assert again.derivation == found.derivation and again.evidence == pytest.approx(
            found.evidence, abs=0.3
        )


def test_a_pose_must_be_allowed():
    stairs = [[(-((i + 1) // 2), -(i // 2)) for i in range(8)]]
    assert not grx.parse(GRAMMARS["stairs"], stairs) and grx.parse(GRAMMARS["stairs"], stairs, mirror=True)
    lying = [[(y, x) for x, y in stroke] for stroke in drawings.comb(5)]
    assert not grx.parse(COMB, lying) and grx.parse(COMB, lying, rotate=True)
    zed = grx.Grammar(grx.Graph(None, [(0, 1), (1, 2), (2, 3)], edge_labels=["2", "5", "2"]), directions=8)
    backwards = [[(0, 0), (-2, 0), (0, -2), (-2, -2)]]
    assert not grx.parse(zed, backwards, rotate=True) and grx.parse(zed, backwards, mirror=True).mirrored


@pytest.mark.parametrize("leaves", [5, 12])
def test_a_dendrogram_with_its_axes_gives_its_tree(leaves):
    image, tree = drawings.dendrogram(leaves, np.random.default_rng(leaves))
    assert drawings.nested_pairs(grx.parse(GRAMMARS["dendrogram"], image).derived) == tree


def test_a_long_ladder_is_counted():
    image = drawings.scan([np.array(stroke) for stroke in drawings.ladder(150)], scale=25)
    assert len(grx.parse(LADDER, image.rotate(90, expand=True), rotate=True).derived) == 304


def test_predicates_choose_productions_and_reject(written):
    grammar = written("""directions n e s w; start <T>
        <T> -> 0.4 { 1: long; 2: <T>; 3; 1 -e-> 2; 1 -s-> 3; keep in
            where 1.5 < edge(1, 3).length / edge(1, 2).length < 3 }
        <T> -> 0.4 { 1: short; 2: <T>; 3; 1 -e-> 2; 1 -s-> 3; keep in
            where edge(1, 3).length <= 1.5 * edge(1, 2).length }
        <T> -> 0.2 { 1; keep in }""")
    teeth = [2, 1, 1, 2, 1, 2]
    found = grx.parse(
        grammar, [[(0, 0), (6, 0)], *([(x, 0), (x, -length)] for x, length in enumerate(teeth))]
    )
    assert found and [label for label in found.derived.labels if label] == [
        ("short", "long")[n - 1] for n in teeth
    ]
    fence = grx.read_grammar(SHIPPED / "fence.grm")
    tall = grx.parse(fence, grx.read_all(SHIPPED / "fence.ieg")[1], mode="tolerant")
    assert not tall and "1 <= height <= 2" in tall.reason


def test_positions_are_evidence_of_proportions(written):
    grammar = written("""directions n e s w; start <L>
        <L> -> { 1: wide at (0, 0); 2 at (0, 1); 3 at (3, 0); 1 -n-> 2; 1 -e-> 3 }
        <L> -> { 1: tall at (0, 0); 2 at (0, 3); 3 at (1, 0); 1 -n-> 2; 1 -e-> 3 }""")
    assert grx.parse(grammar, [[(0, 20), (0, 0), (50, 0)]]).derived.labels[0] == "wide"
    assert grx.parse(grammar, [[(0, 50), (0, 0), (20, 0)]]).derived.labels[0] == "tall"


def flowchart(random, depth):
    """A structured program, built without the grammar."""
    chart = nx.DiGraph()

    def node(label):
        chart.add_node(name := len(chart), label=label)
        return name

    def statement(then, depth):
        kind = random.integers(3) if depth else -1
        first = node("if" if kind == 1 else "while" if kind == 2 else "act")
        if kind == 1:
            for way in "yes", "no":
                chart.add_edge(first, statement(then, depth - 1), label=way)
        elif kind == 2:
            chart.add_edges_from([(first, then), (loop := node("loop"), first)], label="next")
            chart.add_edge(first, statement(loop, depth - 1), label="yes")
        else:
            chart.add_edge(first, then if kind else statement(then, depth - 1), label="next")
        return first

    chart.add_edge(node("begin"), statement(node("end"), depth), label="next")
    return chart


def test_flowcharts_parse_and_their_faults_are_named():
    random = np.random.default_rng(0)
    for depth in 1, 2, 3, 4, 5, 6, 6:
        chart = flowchart(random, depth)
        found = grx.parse(FLOW, graph := grx.Graph.from_networkx(chart), mode="tolerant")
        assert found and not found.corrections and sorted(found.derived.ids) == sorted(graph.ids)
    act = next(node for node, label in chart.nodes(data="label") if label == "act")
    chart.nodes[act]["label"] = "atc"
    chart.add_edge(act, "note", label="next")
    found = grx.parse(FLOW, grx.Graph.from_networkx(chart), mode="tolerant")
    assert found and kinds(found) == ["extra", "label"]
    assert "has the label atc, not act" in str(found.corrections[0]) and "note" in str(found.corrections[1])
    assert not grx.parse(FLOW, grx.Graph.from_networkx(nx.petersen_graph()), mode="tolerant")


def test_what_the_numbering_loses_is_parsed():
    for graph in grx.read_all(CASES / "ifelse.ieg"):
        found = grx.parse(FLOW, graph, mode="tolerant")
        assert found and not found.corrections and not grx.parse(FLOW, graph)
    net, last = nx.DiGraph([("source", "ground", {"label": "gnd"})]), "source"
    for i in range(30):
        net.add_edges_from([(last, f"R{i}"), (f"R{i}", last := f"net{i}")], label="series")
        net.add_edges_from([(last, f"C{i}", {"label": "shunt"}), (f"C{i}", "ground", {"label": "gnd"})])
    nx.set_node_attributes(net, {name: name.rstrip("0123456789") for name in net}, "label")
    found = grx.parse(RC, grx.Graph.from_networkx(net), mode="tolerant")
    assert found and not found.corrections and found.probability == pytest.approx(0.6**29 * 0.4)
    net.remove_edge("C7", "ground")
    assert kinds(grx.parse(RC, grx.Graph.from_networkx(net), mode="tolerant")) == ["missing"]


@pytest.mark.parametrize(
    "graph",
    [
        grx.Graph(),
        grx.Graph([(1, 1)]),
        grx.Graph([(0, 0), (0, 0)], [(0, 1), (1, 1)]),
        grx.Graph(size=3),
        grx.Graph([(0, 0, 0), (1, 0, 5)]),
    ],
)
def test_degenerate_inputs_are_rejected(graph, tmp_path):
    found = grx.parse(LADDER, graph, mode="tolerant")
    assert not found and found.as_dict()["accepted"] is False
    grx.write(found.picture(), tmp_path / "why.svg")


def test_limits_and_misuse(written):
    with pytest.raises(grx.GrxError, match="past the limit of 20,000"):
        grx.parse(LADDER, grx.Graph(size=ELEMENTS + 1), mode="tolerant")
    with pytest.raises(grx.GrxError, match="need mode=tolerant"):
        grx.parse(LADDER, drawings.ladder(3), mode="exact", rotate=True)
    with pytest.raises(grx.GrxError, match="expected one of exact, tolerant"):
        grx.parse(LADDER, drawings.ladder(3), mode="loose")
    with pytest.raises(grx.GrxError, match="mode=tolerant needs no positions"):
        grx.parse(FLOW, grx.Graph(None, [(0, 1)]))
    endless = written("directions n e s w; start <A>; <A> -> { 1; 2: <A>; 1 -e-> 2; keep in }")
    found = grx.parse(endless, [[(0, 0), (5, 0)]])
    assert not found and found.derived is None and "no derivation ended" in found.reason
    assert "beam=" in str(grx.parse(LADDER, drawings.rings(3), beam=1))


def test_an_engine_with_only_parse_stays_exact(monkeypatch):
    class Plain(grx.Engine):
        def parse(self, grammar, graph):
            return grx.Parse(False, -math.inf, reason=f"with {graph.directions}")

    monkeypatch.setattr("grx.languages._engine", lambda name, options: Plain())
    assert str(grx.parse(COMB, drawings.comb(3))) == "rejected with n e s w"
    with pytest.raises(grx.GrxError, match="cannot parse tolerantly"):
        grx.parse(COMB, drawings.comb(3), mode="tolerant")


def test_the_verb_corrects_scans_and_leaves_graph_files_exact(cli, tmp_path):
    scan, graph, picture = (tmp_path / name for name in ("a.png", "a.ieg", "why.svg"))
    drawings.scan(drawings.shaken(drawings.ladder(4), np.random.default_rng(3))).save(scan)
    done = cli("parse", "drawings", scan, "name=ladder", f"picture={picture}")
    assert done.status == 0 and "a member of 12 nodes" in done.out and "  1. " in done.out
    assert "<image" in picture.read_text()
    (result,) = cli("parse", "drawings", scan, "name=ladder", "--json").json["results"]
    assert (
        result["evidence"] > 0 and len(result["derived"]["points"]) == 12 and result["corrections"][0]["kind"]
    )
    cli("convert", scan, graph)
    done = cli("parse", "drawings", graph, "name=ladder")
    assert done.status == 1 and "mode=tolerant corrects errors" in done.out and not grx.parse(LADDER, graph)
    assert cli("parse", "drawings", graph, "name=ladder", "mode=tolerant").status == 0


def test_exact_parsing_does_not_load_numba():
    code = "import grx, sys; grx.parse(grx.infer([g := grx.Graph([(0, 0), (4, 0)])]), g)"
    code += "; print('numba' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "False\n"


def test_doodles(data):
    right = accepted = 0
    for row in (rows := list(csv.DictReader((data / "doodles/counts.csv").read_text().splitlines()))):
        name, count = row["file"].split("/")[0], int(row["count"])
        found = grx.parse(GRAMMARS[name], data / "doodles" / row["file"], **POSES[name])
        right += len(found.derived) == (2 * count + 4 if name == "ladder" else count + 1)
        accepted += found.accepted
    others = [grx.read(path) for path in (data / "doodles/other").iterdir()]
    mistaken = sum(
        any(grx.parse(GRAMMARS[name], graph, **pose) for name, pose in POSES.items()) for graph in others
    )
    assert right >= 0.9 * len(rows) and accepted >= 0.9 * len(rows) and mistaken <= 0.03 * len(others)
