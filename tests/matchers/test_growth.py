"""The likelihood that `procrustes-growth` builds a pair at a time, against the same in closed form."""

import math

import numpy as np
import pytest
from scipy.special import betaln, gammaln

import grx
from grx_geometry import kernel
from grx_matchers.growth import model, states
from grx_matchers.growth.matcher import ProcrustesGrowth
from grx_matchers.growth.model import Patch, count_score, new_problem
from grx_matchers.growth.states import condition, edges_of, evaluate, extend, new_search_tree
from grx_matchers.shapes import FREE
from grx_matchers.traits import shared_traits


@kernel
def grown_score(a, b, traits, deformation, nodes, partners):
    problem, state = new_problem(a, b, traits, FREE), 0
    tree = new_search_tree(problem, deformation, nodes, len(nodes), len(nodes))
    for step, partner in enumerate(partners):
        condition(problem, tree, state, step)
        state = extend(problem, tree, state, step, partner, edges_of(problem, tree, state, step, partner))
    evaluate(problem, tree, state)
    sums, n = problem.count_sums, len(a.nodes)
    return tree.states[state].score + count_score(sums, len(nodes), n - len(nodes)) - sums[1, n]


def typical(values):
    return np.exp(np.log(values).mean())


def covariance(a, prior):
    x, spacing = a.mesh.points, typical(a.spacing)
    reach = 2 * spacing * (len(x) / 25) ** model._REACH_GROWTH
    bending = reach**2 / (1 + ((x[:, None] - x) ** 2).sum(axis=2) / (model._BEND_LENGTH * reach) ** 2) ** 2
    jitter = np.diag(spacing * (a.spacing / spacing) ** model._LOCAL_JITTER) ** 2
    free_shift = model._FREE_SHIFT * reach**2
    return prior.jitter**2 * (jitter + free_shift) + prior.shear**2 * x @ x.T + prior.bending**2 * bending


def positions(a, b, prior, nodes, partners):
    """A multivariate Student density of the residuals, given the first pair, against scattered points."""
    d, k = a.mesh.dimensions, len(nodes)
    x, y = a.mesh.points[nodes, :d], b.mesh.points[partners, :d]
    fit, scale = grx.procrustes(x, y), math.sqrt(y.var(axis=0).sum() / x.var(axis=0).sum())
    whole = covariance(a, prior)[np.ix_(nodes, nodes)]
    weights = whole[1:, 0] / whole[0, 0]
    given_first = whole[1:, 1:] - np.outer(weights, whole[0, 1:])

    def squared(rows):
        rest = rows[1:] - np.outer(weights, rows[0])
        return np.vdot(rest, np.linalg.solve(given_first, rest))

    freedom, strength = d * (d - 1) / 2 + 1, model.STRENGTH_PRIOR
    shape, rate = strength + (d * (k - 1) - freedom) / 2, strength + squared(y / scale - x @ fit.rotation) / 2
    student = strength * math.log(strength) - gammaln(strength) + gammaln(shape) - shape * math.log(rate)
    student -= (shape - strength) * math.log(2 * math.pi) + d / 2 * np.linalg.slogdet(given_first)[1]
    student -= d * (k - 1) * math.log(scale) + freedom / 2 * math.log(squared(x) + 4 * rate / shape)
    cells = typical(b.spacing) * (b.spacing[partners] / typical(b.spacing)) ** model._LOCAL_CHANCE
    chance = np.log(len(b.spacing) * cells**d).sum() + k * model._MATCH_BONUS
    stretch = math.log(scale * typical(a.spacing) / typical(b.spacing)) / states._SCALE_DEVIATION
    turn = states._UPRIGHT * (d - fit.rotation.trace())
    return student + chance - stretch**2 / 2 - turn - k * states._MISFIT_COST * fit.distance**2


def edges(first, second, nodes, partners):
    """A beta-binomial of the kept edges, against a fixed chance of keeping one."""

    def among(graph, chosen):
        rank = {node: k for k, node in enumerate(chosen)}
        return {frozenset((rank[u], rank[v])) for u, v in graph.edges.tolist() if u in rank and v in rank}

    ours, theirs = among(first, nodes), among(second, partners)
    kept, broken = len(ours & theirs), len(ours ^ theirs)
    degree = sum(len(g.edges) / len(g) for g in (first, second)) / (1 if first.points.shape[1] == 2 else 1.8)
    chance = degree / model._CHANCE_DEGREE
    weight = np.interp(degree, [2.2, 3.5], [model._STROKE_WEIGHT, model._MESH_WEIGHT])
    odds = betaln(kept + model._KEPT, broken + model._BROKEN) - betaln(model._KEPT, model._BROKEN)
    return weight * (odds - kept * math.log(chance) - broken * math.log(1 - chance))


def coverage(n, m, k):
    """A beta-binomial of the matched nodes, against matching none, over the ways to choose their partners."""
    odds = betaln(k + model._MATCHED, n - k + model._SKIPPED) - betaln(model._MATCHED, n + model._SKIPPED)
    return odds - math.log(math.perm(m, k))


@pytest.mark.parametrize("seed", range(18))
def test_the_likelihood_is_that_of_the_closed_form(seed):
    random, deformation, dimensions = np.random.default_rng(seed), seed % 3, 2 + seed % 2
    x = random.random((12, dimensions))
    first, second = grx.Graph(x), grx.Graph(3 * (x + random.normal(0, 0.04, x.shape)) + 5)
    nodes = random.permutation(12)[: 12 - seed // 6 * 3]
    surroundings = [ProcrustesGrowth().prepare(graph).surroundings for graph in (first, second)]
    a, b = (Patch(one.mesh, one.spacing, np.arange(12)) for one in surroundings)
    prior = model.PRIORS[deformation]
    expected = positions(a, b, prior, nodes, nodes) + edges(first, second, nodes, nodes)
    expected += coverage(12, 12, len(nodes)) + prior.whole * (len(nodes) == 12)
    found = grown_score(a, b, shared_traits({}, 12, {}, 12), deformation, nodes, nodes)
    assert found == pytest.approx(expected, abs=1e-3)
