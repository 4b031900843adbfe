"""The parser, the sampler and the listing against brute force, on small random grammars."""

import itertools
import math
import random
from collections import Counter

import pytest

import grx
from grx import languages
from tests.grammars import oracle

SIZE = 5
CASES = [(seed, wild) for seed in range(6) for wild in (False, True)]


def grammars(seed, wild, count=20):
    rng = random.Random(seed)
    for _ in range(count):
        grammar = oracle.random_grammar(rng, wild)
        yield rng, grammar, oracle.language(grammar, SIZE)


@pytest.mark.parametrize(("seed", "wild"), CASES)
def test_verdicts_and_probabilities_are_those_of_enumeration(seed, wild):
    verdicts = Counter()
    for rng, grammar, language in grammars(seed, wild):
        for member in rng.sample(list(language), min(len(language), 6)):
            graph = oracle.graph_of(*member)
            for candidate in [graph, *oracle.mutants(graph)]:
                found, expected = grx.parse(grammar, candidate), language.get(oracle.key(candidate), [])
                if len(candidate) <= SIZE:
                    verdicts[found.accepted] += 1
                    assert found.accepted == bool(expected) != bool(found.reason)
                    assert found.probability == pytest.approx(sum(expected))
    assert min(verdicts[True], verdicts[False]) > 10


@pytest.mark.parametrize(("seed", "wild"), CASES)
def test_the_listing_is_the_language_from_its_likeliest_graph(seed, wild):
    for _, grammar, language in grammars(seed, wild, 10):
        listed = grx.expand(grammar, SIZE)
        assert len(listed) == len(language)
        assert {oracle.key(graph): math.exp(weight) for graph, weight in listed} == pytest.approx(
            {graph: sum(chances) for graph, chances in language.items()}
        )
        assert all(a >= b - 1e-9 for (_, a), (_, b) in itertools.pairwise(listed))


@pytest.mark.parametrize(("seed", "wild"), CASES)
def test_a_random_input_gets_its_best_outcome_and_derivation(seed, wild):
    for rng, grammar, language in grammars(seed, wild):
        for labels, edges in rng.sample(list(language), min(len(language), 3)):
            labels = [{"a": 0.4, "b": 0.6}, *(oracle.random_label(rng, "ab", 0.8) for _ in labels[1:])]
            edges = {pair: oracle.random_label(rng, "esw", 0.9) for pair, _ in sorted(edges)}
            scores = {
                (own, lines): max(chances)
                * math.prod(oracle.chances(label).get(o, 0) for label, o in zip(labels, own, strict=True))
                * math.prod(oracle.chances(edges[pair]).get(o, 0) for pair, o in lines)
                for (own, lines), chances in language.items()
                if len(own) == len(labels) and dict(lines).keys() == edges.keys()
            }
            found = grx.parse(grammar, oracle.graph_of(labels, edges))
            assert found.probability == pytest.approx(max(scores.values()))
            assert not found.accepted or scores[oracle.key(found.graph)] == pytest.approx(found.probability)


@pytest.mark.parametrize(("seed", "wild"), CASES)
def test_every_sample_is_in_the_language_and_parses(seed, wild):
    for _, grammar, language in grammars(seed, wild, 10):
        if sum(map(sum, language.values())) > 0.05:
            for graph in grx.sample(grammar, 5, seed, max_nodes=SIZE):
                assert oracle.key(graph) in language
            assert all(grx.parse(grammar, graph) for graph in grx.sample(grammar, 5, seed, max_nodes=12))


def test_samples_come_by_their_probabilities():
    _, grammar, language = next(case for case in grammars(1, False) if 5 < len(case[2]) < 30)
    counts = Counter(map(oracle.key, grx.sample(grammar, 2000, max_nodes=SIZE)))
    total = sum(map(sum, language.values()))
    for graph, chances in language.items():
        assert counts[graph] / 2000 == pytest.approx(sum(chances) / total, abs=0.035)


def test_a_grammar_that_check_passes_has_one_derivation_a_graph():
    passed = 0
    for _, grammar, language in grammars(7, False, 150):
        if not any(problem.code == "conflict" for problem in languages.check(grammar)):
            passed += 1
            assert all(len(chances) == 1 for chances in language.values())
    assert passed > 10
