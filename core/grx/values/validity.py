"""The rules that every grammar obeys."""

import math
import numbers
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace

from grx import limits
from grx.values.directions import Directions, edge_label_problem
from grx.values.graph import Graph
from grx.values.labels import Attributes, Nonterminal
from grx.values.predicates import (
    ARITY,
    COMPARISONS,
    FUNCTIONS,
    Attribute,
    Comparison,
    Constant,
    Expression,
    InEdge,
    Operation,
    walk,
)
from grx.values.problems import Location, Problem
from grx.values.productions import PRESENCE, SPREAD, Image, Production, Rule, node_labels

_SIDES = {"in", "out"}


def grammar_problems(
    start: Graph | Nonterminal,
    productions: Sequence[Production],
    directions: Directions,
    k: int = 1,
    carriers: Sequence[str] = (),
    where: Expression | None = None,
) -> Iterator[Problem]:
    """All problems of the `Grammar` of `start`, `productions`, `directions`, `k`, `carriers` and `where`.

    A problem's part is ("k",), ("carriers", i), or starts with ("start",) or ("productions", i). Then may
    follow "probability", ("nodes", j), ("edges", j), ("rules", j), ("rules", j, "images", m), "keep", or
    ("where", j) with j counting the predicate's parts as `predicates.walk` does.

    >>> [problem.part for problem in grammar_problems(grx.Graph(labels=["a"]), [], Directions(), k=0)]
    [('k',)]
    """
    if not isinstance(k, numbers.Integral) or isinstance(k, bool) or k < 1:
        yield Problem("lookahead", f"k is {k}, not a whole number of at least 1", ("k",), "write k = 1")
    known = dict.fromkeys(directions.order)
    for i, label in enumerate(carriers):
        if label in known:
            yield Problem(
                "repeated-label", f"the edge label {label!r} is taken", ("carriers", i), "rename it"
            )
        known[label] = None
    axiom = start if isinstance(start, Graph) else Graph(labels=[start]) if where else None
    if axiom is not None:
        yield from _within(("start",), "the start graph", _side_problems(axiom, where, known))
    for i, production in enumerate(productions):
        problems = _production_problems(production, known)
        yield from _within(("productions", i), f"a production of {production.left}", problems)
    yield from _nonterminal_problems(start, productions)


def _within(part: Location, place: str, problems: Iterable[Problem]) -> Iterator[Problem]:
    return (replace(p, part=part + p.part, message=f"{p.message}, in {place}") for p in problems)


def _side_problems(graph: Graph, where: Expression | None, known: Collection[str]) -> Iterator[Problem]:
    for i, label in enumerate(graph.edge_labels):
        if problem := edge_label_problem(label, known, "edges", i):
            yield problem
    pairs = set()
    for i, (u, v) in enumerate(graph.edges.tolist()):
        pairs.add((min(u, v) + 1, max(u, v) + 1))
        if u == v and isinstance(graph.labels[u], Nonterminal):
            advice = "put it on the root of each of its productions"
            yield Problem("loop", f"the nonterminal {graph.labels[u]} has a loop", ("edges", i), advice)
    for group, column in (("nodes", graph.attributes), ("edges", graph.edge_attributes)):
        for i, attributes in enumerate(column):
            for name in _wrong_statistics(attributes) if attributes else ():
                advice = f"{PRESENCE} is a probability, and {SPREAD} a standard deviation"
                yield Problem("statistic", f"{name} cannot be {attributes[name]!r}", (group, i), advice)
    for i, (part, depth) in enumerate(walk(where) if where is not None else ()):
        if depth > limits.NESTING:
            yield Problem("predicate", f"the predicate is nested over {limits.NESTING} deep", ("where", 0))
            return
        if fault := _expression_fault(part, len(graph), pairs):
            yield Problem("predicate", fault[0], ("where", i), fault[1])


def _wrong_statistics(attributes: Attributes) -> Iterator[str]:
    presence, spread = attributes.get(PRESENCE, 1), attributes.get(SPREAD, 0)
    if isinstance(presence, str | tuple) or not 0 <= presence <= 1:
        yield PRESENCE
    spreads = spread if isinstance(spread, tuple) else (spread,)
    if not all(not isinstance(part, str) and 0 <= part < math.inf for part in spreads):
        yield SPREAD


def _expression_fault(part: Expression, size: int, pairs: set[tuple[int, int]]) -> tuple[str, str] | None:
    """A message and its help line."""
    match part:
        case Attribute(of=InEdge(rank)):
            return None if rank >= 1 and size else (f"there is no in({rank})", "in-edges count from 1")
        case Attribute(of=(u, v)):
            joined = (min(u, v), max(u, v)) in pairs
            return None if joined else (f"no edge joins nodes {u} and {v}", "name an edge of this graph")
        case Attribute(of=int(node)):
            fault = f"there is no node {node}", f"the nodes are 1 to {size}"
            return None if 1 <= node <= size else fault
        case Operation(name, operands):
            if name not in ARITY:
                return f"unknown function {name!r}", f"the functions are {', '.join(FUNCTIONS)}"
            fewest, most = ARITY[name]
            fault = f"{name} cannot take {len(operands)} operands", f"give it {fewest}"
            return None if fewest <= len(operands) <= most else fault
        case Comparison(symbols, operands):
            sound = len(operands) == len(symbols) + 1 > 1 and all(symbol in COMPARISONS for symbol in symbols)
            return None if sound else ("a comparison is malformed", f"compare by {' '.join(COMPARISONS)}")
    return None if isinstance(part, Constant) else (f"{part!r} is no expression", "")


def _production_problems(production: Production, known: Collection[str]) -> Iterator[Problem]:
    chance, labels = production.probability, node_labels(production.right)
    if not _is_probability(chance):
        message = f"the probability {chance} is not above 0 and at most 1"
        advice = "delete a production that never applies" if chance == 0 else "write 3 in 4 as 0.75 or 3/4"
        yield Problem("probability", message, ("probability",), advice)
    if labels and isinstance(labels[0], Nonterminal):
        message = f"the root is the nonterminal {labels[0]}"
        yield Problem(
            "root", message, ("nodes", 0), "node 1 takes the rewritten node's place: make it terminal"
        )
    yield from _side_problems(production.right, production.where, known)
    if not production.keep <= _SIDES:
        yield Problem("embedding", "keep names an unknown side", ("keep",), "write keep in, out")
    present = set(labels)
    for i, rule in enumerate(production.rules):
        yield from _edge_problems(rule, known, ("rules", i))
        for j, image in enumerate(rule.images):
            yield from _edge_problems(image, known, part := ("rules", i, "images", j))
            if image.node is not None and image.node not in present:
                advice = "an image is (new node's label, old neighbour's label, edge label, in or out)"
                yield Problem(
                    "embedding", f"no node of the right side is labelled {image.node}", part, advice
                )


def _edge_problems(edge: Rule | Image, known: Collection[str], part: Location) -> Iterator[Problem]:
    if edge.side not in _SIDES:
        yield Problem("embedding", f"unknown side {edge.side!r}", part, "write in or out")
    if edge.label is not None and (problem := edge_label_problem(edge.label, known, *part)):
        yield problem


def _nonterminal_problems(start: Graph | Nonterminal, productions: Sequence[Production]) -> Iterator[Problem]:
    choices: dict[Nonterminal, list[int]] = {}
    for i, production in enumerate(productions):
        choices.setdefault(production.left, []).append(i)
    first: dict[Nonterminal, Location] = (
        {start: ("start",)} if isinstance(start, Nonterminal) else _uses(start, ("start",))
    )
    inner = [_uses(production.right, ("productions", i)) for i, production in enumerate(productions)]
    undefined = {
        symbol: part
        for uses in (*inner[::-1], first)
        for symbol, part in uses.items()
        if symbol not in choices
    }
    for symbol, part in undefined.items():
        yield Problem("undefined", f"{symbol} has no production", part, f"add one: {symbol} -> {{ ... }}")
    may_vanish = None if isinstance(start, Graph) or any(start in uses for uses in inner) else start
    for i, production in enumerate(productions):
        if not production.right and production.left != may_vanish:
            message = f"a production of {production.left} has no nodes"
            advice = "only a start symbol that stands in no right side may derive the empty graph"
            yield Problem("root", message, ("productions", i), advice)
        for symbol, part in _neighbours(production, ("productions", i)):
            if symbol not in choices and symbol not in undefined:
                advice = "name the old neighbour's label, or write *"
                yield Problem("embedding", f"no node is ever labelled {symbol}", part, advice, "warning")
    reached, stack = set(), list(first)
    while stack:
        if (symbol := stack.pop()) not in reached:
            reached.add(symbol)
            stack += [child for i in choices.get(symbol, ()) for child in inner[i]]
    for symbol, rows in choices.items():
        yield from _sum_problems(symbol, {i: productions[i].probability for i in rows})
        if symbol not in reached:
            message, advice = (
                f"{symbol} is never reached",
                "use it in a right side, or delete its productions",
            )
            yield Problem("unreached", message, ("productions", rows[0]), advice, "warning")


def _sum_problems(symbol: Nonterminal, chances: dict[int, float]) -> Iterator[Problem]:
    if all(map(_is_probability, chances.values())) and abs((total := math.fsum(chances.values())) - 1) > 1e-9:
        message = f"the probabilities of the productions of {symbol} sum to {total:g}, not 1"
        first, *others = (("productions", i, "probability") for i in chances)
        yield Problem("probability", message, first, "make them sum to 1", related=tuple(others))


def _is_probability(chance: float) -> bool:
    return isinstance(chance, float | numbers.Real) and 0 < chance <= 1


def _uses(graph: Graph, part: Location) -> dict[Nonterminal, Location]:
    """Where each nonterminal of a graph first stands."""
    labels = reversed(list(enumerate(graph.labels)))
    return {label: (*part, "nodes", i) for i, label in labels if isinstance(label, Nonterminal)}


def _neighbours(production: Production, part: Location) -> Iterator[tuple[Nonterminal, Location]]:
    for i, rule in enumerate(production.rules):
        for j, image in enumerate(rule.images):
            if isinstance(image.neighbour, Nonterminal):
                yield image.neighbour, (*part, "rules", i, "images", j)
