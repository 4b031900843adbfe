"""The elastic matcher and the nodewise parse, against independent oracles."""

import math
from itertools import combinations, product

import networkx as nx
import numpy as np
import pytest
from scipy.special import logsumexp

import grx
from grx.values.variant import Variant
from grx_matchers.elastic.cloud import TOPOLOGY, Cloud
from grx_recognition.nodewise.beam import SIZE, STRAY_EDGES, Pose, parse_all
from grx_recognition.nodewise.tables import Codes, Noise
from tests.recognition.shapes import ODDITIES, STROKES, examples, moved, shuffled

CURVED = grx.extract([*STROKES["E"], STROKES["O"][0][:25] * 0.4 + (2, 0)])


@pytest.mark.parametrize("turn", [0, 0.4, 2, 5])
def test_elastic_finds_the_nodes_of_a_turned_copy(turn):
    twin, truth = shuffled(moved(CURVED, 30, turn, 7), np.random.default_rng(0))
    match = grx.match(CURVED, twin, "elastic")
    assert match.mapping.tolist() == truth.tolist()
    assert match.score > 0.99
    assert np.allclose(match.transform(CURVED.points), twin.points[truth])


def test_elastic_follows_a_bend():
    def bent(points):
        return None if points is None else points + 0.2 * np.sin(1.5 * points[:, ::-1])

    twin = CURVED.replace(points=bent(CURVED.points), curves=list(map(bent, CURVED.curves)))
    assert grx.match(CURVED, twin, "elastic").mapping.tolist() == list(range(len(twin)))


def test_elastic_sees_the_curve_between_equal_nodes():
    def arc(height):
        xs = np.linspace(0, 1, 12)[1:-1]
        return grx.Graph([(0, 0), (1, 0)], [(0, 1)], curves=[np.column_stack([xs, height * xs * (1 - xs)])])

    table = grx.distances([arc(2)], [arc(2), arc(2.4), arc(0), arc(-2)], "elastic", rotate=False)[0]
    assert table[0] == pytest.approx(0, abs=1e-3)
    assert table[1] < min(table[2:]) / 2


def test_elastic_distances_are_one_minus_the_score():
    graphs = examples("ink", 1, seed=0)[0]
    scores = [[grx.match(a, b, "elastic").score for b in graphs] for a in graphs]
    assert np.allclose(grx.distances(graphs, graphs, "elastic"), 1 - np.array(scores))


@pytest.mark.parametrize("odd", ODDITIES)
def test_elastic_on_oddities(odd):
    graph = ODDITIES[odd]
    assert grx.match(graph, graph, "elastic").score > 0.99
    assert 0 <= grx.match(graph, CURVED, "elastic").score < 0.7
    assert 0 <= grx.match(CURVED, graph, "elastic").score < 0.7


@pytest.mark.parametrize(
    ("graph", "message"),
    [
        (grx.Graph(None, [(0, 1)]), "coordinates"),
        (grx.Graph(np.eye(3)), "in the plane"),
        (grx.Graph(np.zeros((5001, 2)), []), "past the limit"),
    ],
)
def test_elastic_refuses(graph, message):
    with pytest.raises(grx.GrxError, match=message):
        grx.match(graph, graph, "elastic")


@pytest.mark.parametrize("seed", range(5))
def test_the_parse_sums_the_probability_of_every_reading(seed):
    """Two nodes against two have seven readings, all of which the beam holds."""
    random = np.random.default_rng(seed)
    variant, drawn = (
        Variant.of(grx.Graph(random.normal(size=(2, 2)), edges)) for edges in ([(0, 1)], [(0, 1)][: seed % 2])
    )
    vars(variant).update(spread=random.uniform(0.3, 1, 2), presence=random.uniform(0.2, 0.9, 2))
    variant.edge_presence[:] = 0.8
    codes, noise = Codes.of([variant]), Noise(0.4, 0.1)
    bank = codes.bank([variant], [noise])
    centre, size, stray_edge = bank.heads[0, :2], bank.heads[0, SIZE], bank.heads[0, STRAY_EDGES]

    def log_probability(reading):
        total = -noise.strays + sum(math.log(1 - variant.presence[a]) for a in (0, 1) if a not in reading)
        for point, a in zip(drawn.points, reading, strict=True):
            if a is None:
                total += math.log(noise.strays / size**2 / 2) - ((point - centre) ** 2).sum() / 2 / size**2
            else:
                miss = ((point - variant.points[a]) ** 2).sum() / variant.spread[a] ** 2
                total += math.log(
                    0.975 * variant.presence[a] / variant.spread[a] ** 2 / (1 + miss / 20) ** 11
                )
        for pair in combinations(reading, 2):
            joined = stray_edge if None in pair else 0.8
            total += math.log(joined if len(drawn.edges) else 1 - joined)
        return total

    readings = [r for r in product((0, 1, None), repeat=2) if r[0] != r[1] or r[0] is None]
    cost = parse_all(codes.drawings([drawn])[0], bank, Pose(2, True, False, False))[0][0, 0]
    assert -cost == pytest.approx(logsumexp(list(map(log_probability, readings))))


@pytest.mark.parametrize("seed", range(20))
def test_a_cloud_counts_the_ends_loops_and_marks_of_its_graph(seed):
    network = nx.gnm_random_graph(12, seed, seed)
    graph = grx.Graph(np.random.default_rng(seed).random((12, 2)), list(network.edges))
    ends = sum({0: 2, 1: 1}.get(degree, 0) for _, degree in network.degree)
    expected = [ends, len(nx.cycle_basis(network)), nx.number_connected_components(network)]
    assert Cloud.of(Variant.of(graph)).points[TOPOLOGY, :3].tolist() == expected


def test_upright_elastic_distances_are_symmetric():
    graphs = examples("ink", 2, seed=0)[0]
    table = grx.distances(graphs, graphs, "elastic", rotate=False)
    assert np.allclose(table, table.T)
