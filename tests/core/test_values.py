import pickle

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.spatial.transform import Rotation
from scipy.stats import special_ortho_group

import grx

SQUARE = [[0, 0], [1, 0], [1, 1], [0, 1]]


def test_each_edge_stands_once_and_equality_is_by_content():
    graph = grx.Graph(SQUARE, [[0, 1], [1, 0], [2, 1], [0, 1], [3, 3]])
    assert graph.edges.tolist() == [[0, 1], [2, 1], [3, 3]]
    assert (
        graph
        == grx.Graph(SQUARE, [[3, 3], [1, 2], [1, 0]], name="other")
        == pickle.loads(pickle.dumps(graph))
    )
    assert graph != grx.Graph(SQUARE, [[0, 1]])


def test_edges_that_carry_nothing_can_be_replaced_by_any_number():
    assert grx.Graph(SQUARE).replace(edges=[[0, 1]]) == grx.Graph(SQUARE, [[0, 1]])
    assert grx.Graph(SQUARE, []).replace(edges=None) == grx.Graph(SQUARE)
    with pytest.raises(grx.GrxError, match="expected 0 edge_labels"):
        grx.Graph(SQUARE, [[0, 1]], edge_labels=["a"]).replace(edges=[])


def test_a_graph_keeps_its_own_unchangeable_copy():
    points = np.array(SQUARE, float)
    graph = grx.Graph(points)
    points[0] = 9
    assert graph.points[0].tolist() == [0, 0]
    with pytest.raises(ValueError, match="read-only"):
        graph.points[0] = 9


@pytest.mark.parametrize(
    ("points", "edges"),
    [
        ([], 0),
        ([[1, 1]], 0),
        ([[0, 0], [2, 2], [1, 1]], 2),
        ([[1, 1]] * 3, 2),
        (SQUARE, 5),
        ([*SQUARE, [0, 0]], 6),
        (np.array(SQUARE) * 1e-3 + 1e9, 5),
        ([[x, y, 7] for x, y in SQUARE], 5),
        ([[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1]], 6),
    ],
)
def test_delaunay_edges_in_whatever_the_points_span(points, edges):
    assert len(grx.Graph(points).edges) == edges


@pytest.mark.parametrize(
    ("points", "edges", "message"),
    [
        ([[0, 0], [1, np.nan]], [], "node 1"),
        ([[0, 0], [np.inf, 1]], None, "node 1"),
        (SQUARE, [[0, 1], [2, 4]], r"edge 1, \(2, 4\)"),
        (SQUARE, [[0, -1]], "edge 0"),
        (SQUARE, [[0, 1.5]], "whole"),
        (SQUARE, [[0, 1, 2]], r"\(m, 2\)"),
        ([[0, 0], [1]], [], "same number"),
        ([["a", "b"]], [], "real numbers"),
        ([[1, 2, 3, 4]], [], r"\(n, 2\) or \(n, 3\)"),
        (np.zeros((1_000_001, 2)), None, "limit of 1,000,000"),
    ],
)
def test_bad_graphs_name_the_place(points, edges, message):
    with pytest.raises(grx.GrxError, match=message):
        grx.Graph(points, edges)


@pytest.mark.parametrize("dimensions", [2, 3, 5])
def test_procrustes_recovers_a_similarity(dimensions):
    rng = np.random.default_rng(dimensions)
    x, rotation = rng.random((8, dimensions)), special_ortho_group.rvs(dimensions, random_state=rng)
    fit = grx.procrustes(x, 3 * x @ rotation + 5)
    assert fit.distance < 1e-12 and fit.scale == pytest.approx(3)
    assert np.allclose(fit.rotation, rotation) and np.allclose(fit.translation, 5)


def test_procrustes_is_the_least_distance_over_proper_rotations():
    rng = np.random.default_rng(0)
    x = rng.random((7, 3))
    y = x * [1, 1, -1] + rng.normal(0, 0.05, x.shape)
    unit_x, unit_y = ((z - z.mean(axis=0)) / np.linalg.norm(z - z.mean(axis=0)) for z in (x, y))

    def distance(parameters):
        return np.linalg.norm(
            unit_y - abs(parameters[3]) * Rotation.from_rotvec(parameters[:3]).apply(unit_x)
        )

    least = min(minimize(distance, rng.normal(size=4)).fun for _ in range(8))
    fit = grx.procrustes(x, y)
    assert fit.distance == pytest.approx(least, abs=1e-6)
    assert np.linalg.det(fit.rotation) == pytest.approx(1)
    assert grx.procrustes(x, y, mirror=True).distance < least


@pytest.mark.parametrize(
    ("x", "y", "distance"),
    [
        ([], [], 0),
        ([[1, 2]], [[3, 4]], 0),
        ([[0.1, 0.1]] * 3, [[0, 0], [1, 0], [0, 1]], 1),
        ([[0, 0], [1, 0], [0, 1]], [[0.1, 0.1]] * 3, 1),
        ([[0], [1]], [[1], [0]], 1),
        ([[0, 0], [1e-200, 0]], [[0, 0], [0, 1e100]], 0),
    ],
)
def test_degenerate_procrustes(x, y, distance):
    fit = grx.procrustes(x, y)
    assert fit.distance == pytest.approx(distance, abs=1e-12)
    assert np.isfinite([fit.scale, *fit.translation, *fit.rotation.flat]).all()
