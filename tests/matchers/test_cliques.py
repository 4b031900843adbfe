import itertools

import numba
import numpy as np
import pytest

import grx
from grx_matchers.cliques.dictionary import Odds
from grx_matchers.cliques.relaxation import clique_probability, new_memo, sweep
from grx_matchers.cliques.rings import rings_of
from grx_matchers.posteriors import Posteriors, new_posteriors
from grx_matchers.shapes import Shape
from tests.matchers import literal

CASES = [(2, 0.0), (2, 0.15), (3, 0.0), (3, 0.3), (0, 0.0)]  # dimensions, sigma


@numba.njit
def compiled_probability(a, j, b, mapping, odds):
    return clique_probability(a, j, b, mapping, odds, new_memo(b))


def random_case(rng, dimensions, most):
    """Two related graphs of unequal degrees, and a mapping with nulls, errors and shared partners."""
    n, m = rng.integers(3, most, 2)
    points = rng.random((most, dimensions or 2))
    pairs = [pair for pair in itertools.combinations(range(most), 2) if rng.random() < 0.65]

    def graph(size):
        edges = [pair for pair in pairs if max(pair) < size and rng.random() < 0.85]
        moved = points[:size] + rng.normal(0, 0.08, points[:size].shape)
        return grx.Graph(moved if dimensions else None, edges, size=size)

    mapping = np.where((rng.random(n) < 0.65) & (np.arange(n) < m), np.arange(n), rng.integers(-1, m, n))
    mapping[rng.random(n) < 0.15] = -1
    return graph(n), graph(m), mapping


def compiled(a, b, dimensions, sigma, error_rate):
    odds = Odds(0.1, error_rate * 0.9, (1 - error_rate) * 0.9, sigma, bool(dimensions))
    return rings_of(Shape.of(a).mesh), rings_of(Shape.of(b).mesh), odds


@pytest.mark.parametrize(("dimensions", "sigma"), CASES)
def test_kernels_agree_with_the_enumerated_dictionary(dimensions, sigma):
    rng = np.random.default_rng(dimensions)
    for _ in range(25):
        a, b, mapping = random_case(rng, dimensions, 9 if dimensions else 8)
        error_rate = rng.choice([0.4, 0.1, 0.002])
        rings_a, rings_b, odds = compiled(a, b, dimensions, sigma, error_rate)
        for j in range(len(a)):
            expected = literal.clique_probability(a, j, b, mapping, 0.1, error_rate, sigma)
            assert compiled_probability(rings_a, j, rings_b, mapping, odds) == pytest.approx(
                expected, 1e-9, 0
            )


@pytest.mark.parametrize("with_unary", [False, True])
@pytest.mark.parametrize(("dimensions", "sigma"), CASES)
def test_a_sweep_is_the_map_rule(dimensions, sigma, with_unary):
    rng = np.random.default_rng(10 + dimensions)
    for _ in range(4):
        a, b, expected = random_case(rng, dimensions, 5)
        rings_a, rings_b, odds = compiled(a, b, dimensions, sigma, 0.2)
        unary = (
            rng.dirichlet(np.full(len(b) + 1, 30), len(a)) if with_unary else np.ones((len(a), len(b) + 1))
        )
        found = expected.copy()
        sweep(
            rings_a,
            rings_a.order,
            rings_b,
            found,
            odds,
            Posteriors.of(unary[:, :-1]) if with_unary else new_posteriors(0),
        )
        for u in rings_a.order:
            posteriors = {}
            for label in range(-1, len(b)):
                expected[u] = label
                posteriors[label] = unary[u, label] * literal.joint_prior(a, b, expected, 0.1, 0.2, sigma)
            assert posteriors[found[u]] == pytest.approx(max(posteriors.values()), 1e-8, 0)
            expected[u] = found[u]
