"""The compiled toolkit against numpy and scipy."""

import numpy as np
import pytest
from scipy.spatial import KDTree

import grx
import grx_geometry as geometry
from grx_geometry import kernel, warps


@kernel
def fitted(x, y, dimensions, rotate):
    rows = np.arange(len(x))
    fit = geometry.fit_similarity(geometry.paired_moments(x, rows, y, rows), dimensions, rotate, 0.0)
    return fit.scale, fit.rotation, fit.shift, fit.distance


@pytest.mark.parametrize("dimensions", [2, 3])
@pytest.mark.parametrize("rotate", [True, False])
def test_the_compiled_fit_is_that_of_the_svd(dimensions, rotate):
    for x, y in np.random.default_rng(0).normal(size=(50, 2, 7, 3)) * (np.arange(3) < dimensions):
        expected = grx.procrustes(x[:, :dimensions], y[:, :dimensions], rotate=rotate)
        scale, rotation, shift, distance = fitted(x, y, dimensions, rotate)
        assert distance == pytest.approx(expected.distance)
        assert np.allclose(
            (scale * x @ rotation + shift)[:, :dimensions], expected(x[:, :dimensions]), atol=1e-6
        )


def test_the_tree_finds_what_scipy_finds():
    points, places = np.random.default_rng(0).random((2, 300, 3))
    tree, found, gaps = geometry.build_tree(points), np.zeros(5, int), np.zeros(5)
    for place, *expected in zip(places, *KDTree(points).query(places, 5), strict=True):
        geometry.nearest(tree, tuple(place), found, gaps, np.empty((64, 3)))
        assert np.allclose([gaps**0.5, found], expected)


@pytest.mark.parametrize("count", [0, 1, 7, 99])
def test_the_least_are_the_head_of_a_stable_sort(count):
    values = np.random.default_rng(count).integers(0, 9, 40).astype(float)
    expected = [place for place in values.argsort(kind="stable")[:count] if values[place] <= values.min() + 3]
    assert geometry.least(values, count, 3.0).tolist() == expected


def test_resampling_is_interpolation_by_arc_length():
    points = np.random.default_rng(0).normal(size=(12, 2)) @ [1, 1j]
    starts = np.array([0, 5, 12])
    middles, tangents, lengths, owners, shares = geometry.resample(
        geometry.Polylines(points, starts), 50.0, 0.0, 0.0
    )
    assert abs(len(middles) - 50) <= 1 and np.allclose(abs(tangents), 1)
    for owner, line in enumerate(np.split(points, [5])):
        along, own = np.cumsum([0, *abs(np.diff(line))]), owners == owner
        assert np.allclose(middles[own], np.interp(shares[own] * along[-1], along, line))
        assert lengths[own].sum() == pytest.approx(along[-1])


def test_a_warp_with_all_its_modes_is_gaussian_process_regression():
    points, goals = np.random.default_rng(0).normal(size=(2, 2, 12)).astype(np.float32)
    covariance = warps._covariance(*points[:, :, None], *points, 1 / 2 / 0.5**2)
    modes, at_anchors = geometry.warp_modes(points, 12, 12, 0.5)
    amounts = geometry.fit_warp(points, at_anchors, np.vstack([goals, np.ones(12, np.float32)]), 0.3)
    expected = (goals - points) @ np.linalg.solve(covariance + 0.3 * np.eye(12), covariance)
    assert np.allclose(amounts @ modes, expected, atol=1e-3)
