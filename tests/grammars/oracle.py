"""Random graphs and grammars, and a slow reading of the definitions that shares no code with the engine."""

import itertools
import math
from collections import defaultdict

import networkx as nx

import grx
from grx.values.labels import Nonterminal
from grx.values.productions import Image, Production, Rule

COMPASS = grx.Directions("n e s w")
OPPOSITE = {"n": "s", "s": "n", "e": "w", "w": "e"}


def chances(label):
    return label if isinstance(label, dict) else {label: 1.0}


def rewritten(labels, edges, node, production):
    """A whole graph, as a list of labels and a set of (source, label, target), after one edNLC step."""
    right = production.right
    numbers = [node, *range(len(labels), len(labels) + len(right) - 1)]
    new = {edge for edge in edges if node not in (edge[0], edge[2])}
    new |= {
        (numbers[u], label, numbers[v]) for (u, v), label in zip(right.edges, right.edge_labels, strict=True)
    }
    for source, label, target in edges:
        if node not in (source, target):
            continue
        side, other = ("in", source) if target == node else ("out", target)
        rules = [rule for rule in production.rules if rule.side == side and rule.label in (None, label)]
        images = [
            image for rule in rules for image in rule.images if image.neighbour in (None, labels[other])
        ]
        if not images and side in production.keep and all(rule.images for rule in rules):
            new.add((source, label, target))
        for image, (number, own) in itertools.product(images, zip(numbers, right.labels, strict=True)):
            if image.node in (None, own):
                ends = (other, number) if image.side == "in" else (number, other)
                new.add((ends[0], image.label or label, ends[1]))
    return [*labels[:node], right.labels[0], *labels[node + 1 :], *right.labels[1:]], new


def derivations(grammar, max_nodes):
    """Each finished derivation as (probability, labels, {(low, high): label}), if it gives an IE graph."""
    start = grammar.start if isinstance(grammar.start, grx.Graph) else grx.Graph(labels=[grammar.start])
    edges = {(u, label, v) for (u, v), label in zip(start.edges.tolist(), start.edge_labels, strict=True)}
    stack = [(1.0, list(start.labels), edges)]
    while stack:
        chance, labels, edges = stack.pop()
        node = next((i for i, label in enumerate(labels) if isinstance(label, Nonterminal)), None)
        if len(labels) > max_nodes:
            continue
        if node is not None:
            choices = [p for p in grammar.productions if p.left == labels[node]]
            stack += [(chance * p.probability, *rewritten(labels, edges, node, p)) for p in choices]
            continue
        if any(label in grammar.carriers for _, label, _ in edges):
            continue
        rising = {
            (u, label, v) if u <= v else (v, grammar.directions.inverse(label), u) for u, label, v in edges
        }
        by_ends = {(u, v): label for u, label, v in rising}
        if len(by_ends) == len(rising) and breadth_first(len(labels), by_ends):
            yield chance, labels, by_ends


def breadth_first(size, edges):
    graph = nx.Graph(list(edges))
    graph.add_nodes_from(range(size))
    return [v for _, v in nx.bfs_edges(graph, 0, sort_neighbors=sorted)] == list(range(1, size))


def language(grammar, max_nodes):
    """For each graph, as a `key`, the probability of each of its derivations."""
    found = defaultdict(list)
    for chance, labels, edges in derivations(grammar, max_nodes):
        for outcome in itertools.product(*(chances(label).items() for label in [*labels, *edges.values()])):
            drawn, factors = zip(*outcome, strict=True)
            graph = drawn[: len(labels)], frozenset(zip(edges, drawn[len(labels) :], strict=True))
            found[graph].append(chance * math.prod(factors))
    return dict(found)


def key(graph):
    return graph.labels, frozenset(zip(map(tuple, graph.edges.tolist()), graph.edge_labels, strict=True))


def graph_of(labels, edges, directions=COMPASS):
    edges = dict(sorted(dict(edges).items()))
    return grx.Graph(
        None, list(edges), labels=list(labels), edge_labels=list(edges.values()), directions=directions
    )


def random_label(rng, names, odds=0.15):
    if rng.random() > odds:
        return rng.choice(names)
    return grx.Distribution(dict(zip(rng.sample(names, 2), (0.25, 0.75), strict=True)))


def random_grammar(rng, wild):
    """A small grammar. A wild one may break TLP and ETPL(k): edges move, double, turn round and vanish."""
    symbols = [Nonterminal(name) for name in "ABC"]

    def side(size, root):
        labels = [root] + [
            rng.choice(symbols) if rng.random() < 0.8 else random_label(rng, "ab") for _ in range(size - 1)
        ]
        edges = [(rng.randrange(v) if wild and rng.random() < 0.2 else 0, v) for v in range(1, size)]
        edges += [(1, 2)] if size > 2 and (1, 2) not in edges and rng.random() < 0.6 else []
        edges = [edge[::-1] if wild and rng.random() < 0.1 else edge for edge in edges]
        return grx.Graph(None, edges, labels=labels, edge_labels=[random_label(rng, "es") for _ in edges])

    def rule(right):
        ends = ["a", "b", None, *symbols] if wild else symbols
        images = [
            Image(
                rng.choice([*right.labels, None]),
                rng.choice(ends),
                rng.choice(["e", "s", "w", None]),
                rng.choice(["in", "out"]),
            )
            for _ in range(rng.choice([0, 1, 1, 2] if wild else [1, 2]))
        ]
        return Rule(rng.choice(["e", "s", None]), rng.choice(["in", "out"]) if wild else "out", images)

    productions = []
    for symbol in symbols:
        shares = rng.choice([[1.0], [0.5, 0.5], [0.25, 0.75], [0.5, 0.3, 0.2]])
        for i, share in enumerate(shares):
            right = side(rng.choice([1, 2, 2, 3]) if i else rng.choice([1, 1, 2]), random_label(rng, "ab"))
            keep = rng.choice(
                [("in", "out"), ("in", "out"), ("in",), ()] if wild else [("in", "out"), ("in",)]
            )
            productions.append(
                Production(symbol, right, share, [rule(right) for _ in range(rng.randrange(3))], keep)
            )
    start = symbols[0] if rng.random() < 0.3 else side(3, rng.choice(["a", symbols[0]]))
    return grx.Grammar(start, productions, directions=COMPASS)


def random_drawing(rng, size=None, grid=None, labels="ab"):
    """On a coarse grid, so with tied directions and coincident nodes; with cycles, loops and components."""
    size, grid = size or rng.randint(1, 10), grid or rng.choice([2, 3, 5, 100])
    points = [(rng.randrange(grid), rng.randrange(grid)) for _ in range(size)]
    edges = {tuple(sorted(rng.choices(range(size), k=2))) for _ in range(rng.randrange(3 * size))}
    return grx.Graph(points, sorted(edges), labels=rng.choices(labels, k=size))


def shuffled(graph, rng):
    """The same drawing, with its nodes and edges listed in another order."""
    order = rng.sample(range(len(graph)), len(graph))
    edges = [rng.sample([order.index(u), order.index(v)], 2) for u, v in graph.edges.tolist()]
    rng.shuffle(edges)
    columns = {part: [getattr(graph, part)[node] for node in order] for part in ("labels", "attributes")}
    return grx.Graph(graph.points[order], edges, **columns)


def mutants(graph):
    """The IE graphs that differ from `graph` by one label, one edge, or one last node."""
    labels, edges = key(graph)
    edges, size = dict(edges), len(graph)
    changed = [([*labels[:v], "other", *labels[v + 1 :]], edges) for v in range(size)]
    for pair in itertools.combinations_with_replacement(range(size), 2):
        names = [name for name in graph.directions.names[:2] if name != edges.get(pair)]
        changed.append((labels, edges | {pair: names[0]}))
        if pair in edges:
            changed.append((labels, {other: label for other, label in edges.items() if other != pair}))
    changed += [([*labels, "a"], edges | {(v, size): graph.directions.names[1]}) for v in range(size)]
    changed += [(labels[:-1], {pair: label for pair, label in edges.items() if pair[1] < size - 1})] * (
        size > 1
    )
    return [graph_of(*parts, graph.directions) for parts in changed if breadth_first(len(parts[0]), parts[1])]


def ladder(rungs, upright=False):
    points = [(x, y) for y in (1, 0) for x in range(rungs)]
    rails = [(v, v + 1) for v in range(2 * rungs - 1) if v != rungs - 1]
    return grx.Graph(
        [(-y, -x) for x, y in points] if upright else points,
        rails + [(v, v + rungs) for v in range(rungs)],
        labels=["top"] * rungs + ["weld"] * rungs,
    )
