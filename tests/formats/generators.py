"""Seeded random graphs and grammars that use every part, with awkward names and numbers."""

import math
import random

from grx import Directions, Grammar, Graph
from grx.values.labels import Nonterminal
from grx.values.predicates import Attribute, Comparison, Constant, InEdge, Operation
from grx.values.productions import Image, Production, Rule

KEYWORDS = "graph grammar start keep where at via C in out directions relations none k true not and edge inf"
NAMES = [
    *KEYWORDS.split(),
    *["a", "b", "x", "y", "label", "label.a", "attribute.x", "id", "pos", "curve", "name", "category", "_"],
    *[
        "1",
        "2",
        "07",
        "1.5",
        "1e3",
        "e3",
        "a.b",
        "a-b",
        "a b",
        " padded ",
        "",
        "*",
        "<S>",
        "#",
        "--",
        "a;b",
        "{",
    ],
    *['say "hi"', "back\\slash", "two\nlines", "tab\t", "\r", "&amp;<", "$x$", "=1+1", "'", "\u2028", "→"],
    *["узел", "हिन्दी", "e\u0301", "漢字", "عربى", "🙂", "x′"],
]
FLOATS = [0.0, -0.0, 1.0, 10.0, 0.1, 1 / 3, 1e-3, 1e22, 1e-300, 5e-324, 1.7e308, -2.5, 100.05]


class Random(random.Random):
    def maybe(self, make, chance=0.5):
        return make() if self.random() < chance else None

    def several(self, make, most, fewest=0):
        return [make() for _ in range(self.randint(fewest, most))]

    def name(self):
        return self.choice(NAMES)

    def number(self):
        return self.choice([self.choice(FLOATS), self.gauss(0, 1) * 10 ** self.randint(-8, 8)])

    def value(self):
        vector = tuple(self.several(self.number, 3))
        whole = self.choice([0, -7, 2**70])
        return self.choice(
            [self.number(), whole, self.name(), vector, True, False, -math.inf, (math.inf, 1.0)]
        )

    def attributes(self):
        return dict(self.several(lambda: (self.name(), self.value()), 2))

    def chances(self, count):
        weights = [self.random() + 0.01 for _ in range(count)]
        return [weight / sum(weights) for weight in weights]

    def label(self, names=NAMES):
        outcomes = self.sample(names, self.choice([1, 1, 2]))
        return dict(zip(outcomes, self.chances(len(outcomes)), strict=True))

    def directions(self):
        names = self.sample([name for name in NAMES if name not in ("1", "2")], 7)
        others = [names[4], (names[5], names[6])][: self.randint(0, 2)]
        return Directions(self.choice([0, 8, 24, names[:2], names[:4]]), others)

    def graph(self):
        size, directions = self.randint(0, 5), self.maybe(self.directions)
        if directions:
            edges = self.numbered_edges(size)
            edge_labels = [self.label(list(directions.order)) for _ in edges]
        else:
            pairs = [self.sample((u, v), 2) for u in range(size) for v in range(u, size)]
            edges, labelled = self.sample(pairs, self.randint(0, len(pairs))), self.choice([0, 0.5, 1])
            edge_labels = [self.maybe(self.label, labelled) for _ in edges]
        numerals = [str(number) for number in range(1, size + 1)]
        return self.dressed(
            [self.maybe(self.label) for _ in range(size)],
            edges,
            edge_labels=edge_labels,
            ids=self.choice([None, self.sample(NAMES, size), self.sample(numerals, size)]),
            directions=directions,
            name=self.name() or "g",
            category=self.name(),
        )

    def numbered_edges(self, size):
        parents = sorted(self.randrange(node) for node in range(1, size))
        return [(parent, node) for node, parent in enumerate(parents, 1)]

    def dressed(self, labels, edges, **parts):
        dimensions = self.choice([0, 2, 3]) if labels else 0

        def point():
            return [self.number() for _ in range(dimensions)]

        return Graph(
            [point() for _ in labels] if dimensions else None,
            edges,
            labels=labels,
            attributes=[self.attributes() for _ in labels],
            edge_attributes=[self.attributes() for _ in edges],
            curves=[self.several(point, 2) for _ in edges] if dimensions else None,
            graph_attributes=self.attributes(),
            **parts,
        )

    def grammar(self):
        directions, carriers = self.directions(), ["c1", "c 2"][: self.randint(0, 2)]
        known = [*directions.order, *carriers]
        symbols = [Nonterminal(name) for name in self.sample(NAMES, self.randint(1, 3))]

        def side():
            labels = [self.label(), *self.several(lambda: self.choice([self.label(), None, *symbols]), 2)]
            edges = [(0, node) for node in range(1, len(labels))]
            return self.dressed(labels, edges, edge_labels=[self.label(known) for _ in edges])

        def rule(right):
            def image():
                ends = self.choice([None, *right.labels]), self.choice([None, self.label(), *symbols])
                curve = self.several(lambda: (self.number(), self.number()), 2)
                label = self.maybe(lambda: self.label(known))
                return Image(*ends, label, self.choice(["in", "out"]), self.attributes(), curve)

            return Rule(
                self.maybe(lambda: self.label(known)), self.choice(["in", "out"]), self.several(image, 2)
            )

        def production(symbol, chance):
            right, keep = side(), self.sample(["in", "out"], self.randint(0, 2))
            where = self.maybe(lambda: self.expression(right, 3))
            return Production(symbol, right, chance, self.several(lambda: rule(right), 2), keep, where)

        start = self.choice([symbols[0], side()])
        return Grammar(
            start,
            [production(symbol, chance) for symbol in symbols for chance in self.chances(self.randint(1, 3))],
            directions=directions,
            k=self.randint(1, 3),
            carriers=carriers,
            where=self.maybe(lambda: self.expression(start, 2)) if isinstance(start, Graph) else None,
            attributes=self.attributes(),
            name=self.name(),
        )

    def expression(self, graph, depth):
        if not depth or self.random() < 0.2:
            owners = [1, len(graph), InEdge(2), *(tuple(edge) for edge in (graph.edges + 1).tolist())]
            return self.choice([Constant(self.value()), Attribute(self.name(), self.choice(owners))])
        operators = {"and": 3, "or": 2, "not": 1, "+": 2, "-": self.randint(1, 2), "*": 2, "/": 2}
        operators |= {"abs": 1, "min": 3, "distance": 2, "<": 2, "<=": 3, "!=": 2}
        operator, count = self.choice(list(operators.items()))
        operands = tuple(self.expression(graph, depth - 1) for _ in range(count))
        if operator[0] in "<!":
            return Comparison((operator,) * (count - 1), operands)
        return Operation(operator, operands)

    def edited(self, text):
        """The text after a few slips of the hand."""
        pieces = [
            *'{}()[]<>-=,;:"#*./\\\n 0',
            "->",
            "--",
            "1e999",
            "-1",
            "0",
            "9" * 30,
            "\0",
            "é",
            *KEYWORDS.split(),
        ]
        for _ in range(self.randint(1, 3)):
            at, other = self.randrange(len(text) + 1), self.randrange(len(text) + 1)
            inserted = self.choice(["", self.choice(pieces), text[other : other + self.randint(1, 40)]])
            text = text[:at] + inserted + text[at + self.choice([0, 1, 1, 5, 30]) :]
        return text
