"""From the statements of a `grammar` block to a `Grammar`."""

import math
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any, get_args

from grx import Grammar, Graph, GrxError, Image, Nonterminal, Problem, Production, Rule, limits
from grx.values import Location, Side, grammar_problems
from grx.values.predicates import Attribute, Comparison, Expression, Operation, joined
from grx_formats.language import syntax
from grx_formats.language.graphs import Body, is_number
from grx_formats.language.labels import Scope, attributes_of, curve_of, label_of, normalised
from grx_formats.language.report import Report
from grx_formats.language.syntax import Block, Broken, Declaration, RandomLabel, Setting, Term, name_of


def grammar_of(
    block: Block, scope: Scope, report: Report, engine: str | None, *, learnt: bool
) -> Grammar | None:
    """The grammar, unless it has errors. With an `engine`, warnings are reported too.

    The productions of a `learnt` grammar are variants of a shape, which no lookahead is meant to tell apart.
    """
    errors, source = report.errors, _Source(block, scope, report)
    parts, grammar = source.parts(), None
    with suppress(GrxError):  # `grammar_problems` says what is wrong, and where
        grammar = Grammar(**parts, attributes=source.attributes, name=name_of(block.name))
    if grammar is None or engine:
        source.report_all(grammar_problems(**parts))
    if engine:
        source.report_idle_settings()
        source.report_bare_nonterminals()
    if grammar is not None and engine and report.errors == errors and not source.is_damaged():
        from grx import check

        problems = check(grammar, engine)
        source.report_all(found for found in problems if not (learnt and found.code == "conflict"))
    return grammar


class _Source:
    """A grammar's statements, and the source position of each part of the grammar."""

    def __init__(self, block: Block, scope: Scope, report: Report) -> None:
        self.block, self.report = block, report
        self.scope = scope.within(block.lines, report)
        bodies = [Body(line, report) for line in block.lines if isinstance(line, Block)]
        self.starts = [body for body in bodies if body.block.head[0] == "start"]
        self.productions = [body for body in bodies if body.block.head[0] != "start"]
        self.broken = any(isinstance(line, Broken) and line.text for line in block.lines)
        lists = (line for line in block.lines if isinstance(line, Declaration) and line.keyword == "carriers")
        self.carriers = [word for line in lists for word in line.entries]
        settings = [line for line in block.lines if isinstance(line, Setting)]
        self.k = [setting for setting in settings if setting.name[0] == "k"]
        self.attributes = attributes_of([setting for setting in settings if setting.name[0] != "k"], report)

    def parts(self) -> dict[str, Any]:
        return {
            "start": self._start(),
            "productions": list(map(self._production, self.productions, self._chances())),
            "directions": self.scope.directions,
            "k": attributes_of(self.k, self.report).get("k", 1),
            "carriers": list(map(name_of, self.carriers)),
            "where": _predicate(self.starts[0]) if self.starts else None,
        }

    def is_damaged(self) -> bool:
        return self.broken or any(body.damaged for body in self.starts + self.productions)

    def report_all(self, problems: Iterable[Problem]) -> None:
        """Report the problems that do not merely follow from an error already reported."""
        muted = {"unknown-direction"} if self.scope.damaged else set()
        muted |= {"unreached"} if self.is_damaged() or not self.starts else set()
        muted |= {"undefined", "probability"} if self.broken else set()
        for problem in problems:
            body = self._body(problem.part)[0]
            follows = body is not None and body.damaged and problem.code in ("root", "predicate", "embedding")
            if problem.code not in muted and not follows:
                self.report.add_problem(problem, partial(self._locate, problem))

    def report_idle_settings(self) -> None:
        for body in self.starts + self.productions:
            for (name, at), _ in body.lines[Setting]:
                help = "a probability follows the arrow, as in `<A> -> 0.5 {`, and a predicate `where`"
                self.report.add("idle", at, f"setting {name} has no effect here", help, severity="warning")

    def report_bare_nonterminals(self) -> None:
        """A terminal with a nonterminal's name, where a nonterminal could stand."""
        heads = {body.block.head[0] for body in self.productions}
        for body in self.starts + self.productions:
            for node in body.nodes[body.block.head[0] != "start" :]:
                if node.label and not isinstance(node.label, RandomLabel) and f"<{node.label[0]}>" in heads:
                    name, at = node.label
                    message, help = f"{name} is a terminal here", f"write <{name}> to have the node rewritten"
                    self.report.add("bare-nonterminal", at, message, help, severity="warning")

    def _start(self) -> Graph | Nonterminal:
        for body in self.starts[1:]:
            first = [self.starts[0].block.head[1]]
            self.report.add("start", body.block.head[1], "a grammar has one start", "keep one of them", first)
        if not self.starts:
            if not self.broken:
                help = "add `start <S>`, or a start graph such as `start { 1: a; 2: <B>; 1 -s-> 2 }`"
                self.report.add("start", self.block.head[1], "the grammar has no start", help)
            return Graph()
        symbol = label_of(self.starts[0].block.name, self.report)
        return symbol if isinstance(symbol, Nonterminal) else self._side(self.starts[0])

    def _side(self, body: Body) -> Graph:
        body.put_in_order()
        return body.graph(self.scope.directions)

    def _chances(self) -> list[float]:
        """The probability of each production. Those that give none share what the others leave."""
        alternatives: dict[object, list[int]] = {}
        for i, body in enumerate(self.productions):
            alternatives.setdefault(label_of(body.block.head, self.report), []).append(i)
        chances = [1.0] * len(self.productions)
        for rows in alternatives.values():
            given = {i: chance[0] for i in rows if (chance := self.productions[i].block.chance)}
            left = 1 - sum(given.values())
            if len(given) < len(rows) and abs(left) <= 1e-9:
                self._report_nothing_left([i for i in rows if i not in given])
                given, left = {}, 1
            share = left / (len(rows) - len(given) or 1) if 1e-9 < left < math.inf else 1.0
            for i, chance_ in zip(rows, normalised([given.get(i, share) for i in rows]), strict=True):
                chances[i] = chance_
        return chances

    def _report_nothing_left(self, rows: list[int]) -> None:
        for name, at in (self.productions[i].block.head for i in rows):
            message = f"the other productions of {name} sum to 1, and leave this one no probability"
            self.report.add("probability", at, message, "lower theirs, or delete it")

    def _production(self, body: Body, chance: float) -> Production:
        left: Any = label_of(body.block.head, self.report)
        keep: list[Any] = [name_of(side) for line in body.lines[Declaration] for side in line.entries]
        rules = list(map(self._rule, body.lines[syntax.Rule]))
        return Production(left, self._side(body), chance, rules, keep, _predicate(body))

    def _rule(self, rule: syntax.Rule) -> Rule:
        side: Any = name_of(rule.side)
        return Rule(label_of(rule.label, self.report), side, tuple(map(self._image, rule.images)))

    def _image(self, image: syntax.Image) -> Image:
        node, neighbour, label = (label_of(part, self.report) for part in image[1:4])
        side: Any = name_of(image.side)
        attributes = attributes_of(image.attributes, self.report)
        dimensions = 3 if image.curve and len(image.curve.points[0]) == 3 else 2
        curve = tuple(curve_of(image.curve, dimensions, self.report) or ())
        return Image(node, neighbour, label, side, attributes, curve)

    def _body(self, part: Location) -> tuple[Body | None, Location]:
        """The start graph or production that a part lies in, and the rest of its path."""
        match part:
            case ("start", *rest) if self.starts:
                return self.starts[0], tuple(rest)
            case ("productions", int(i), *rest):
                return self.productions[i], tuple(rest)
        return None, part

    def _locate(self, problem: Problem, part: Location) -> int:
        body, rest = self._body(part)
        if body is None:
            if rest[:1] == ("k",) and self.k:
                return self.k[-1].name[1]
            return int(self.carriers[int(rest[1])][1]) if rest[:1] == ("carriers",) else self.block.head[1]
        match rest:
            case ("probability",) if body.block.chance:
                return body.block.chance[1]
            case ("nodes", int(i)) if problem.code == "undefined" and (label := body.nodes[i].label):
                return label[1]
            case ("nodes" | "edges", int()):
                return body.locate(rest)
            case ("rules", int(i), "images", int(j)):
                return _within_rule(problem, body.lines[syntax.Rule][i].images[j])
            case ("rules", int(i)):
                return _within_rule(problem, body.lines[syntax.Rule][i])
            case ("keep",) if problem.severity == "error":
                sides = [side for line in body.lines[Declaration] for side in line.entries]
                return next(int(side[1]) for side in sides if name_of(side) not in get_args(Side))
            case ("where", int(i)):
                return list(_offsets(body.lines[Term]))[i]
        return (body.block.name or body.block.head)[1]


def _within_rule(problem: Problem, piece: syntax.Rule | syntax.Image) -> int:
    if problem.code == "unknown-direction" and piece.label:
        return piece.label[1]
    return piece.side[1] if problem.message.startswith("unknown side") else piece.at


def _predicate(body: Body) -> Expression | None:
    """All the `where` lines of a block must hold."""
    if not body.lines[Term]:
        return None
    predicate = joined("and", [term.expression for term in body.lines[Term]])
    named = {name: i + 1 for name, i in body.number.items() if not is_number(name)}
    return _by_number(predicate, named) if named else predicate


def _by_number(part: Expression, named: dict[str, int], depth: int = 0) -> Expression:
    """With `2.height` for `post.height`, where `post` is the name of node 2."""
    if isinstance(part, Attribute) and part.of == 1:
        node, _, name = part.name.partition(".")
        return Attribute(name, named[node]) if name and node in named else part
    if isinstance(part, Operation | Comparison) and depth <= limits.NESTING:  # deeper ones are refused
        operands = tuple(_by_number(operand, named, depth + 1) for operand in part.operands)
        return replace(part, operands=operands)
    return part


def _offsets(lines: list[Term]) -> Iterator[int]:
    """The offset of each part of a block's predicate, in the order of `predicates.walk`."""
    if len(lines) > 1:
        yield lines[0].at
    stack = lines[::-1]
    while stack:
        term = stack.pop()
        yield term.at
        stack += term.operands[::-1]
