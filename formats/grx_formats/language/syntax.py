"""The statements of a file, and how the rules of the lark grammars make them.

Every `at` is an offset into the text. Statements are syntactically correct; their meaning is checked later.
"""

import json
import math
import re
from itertools import chain
from typing import Any, NamedTuple, TypeAlias

from grx.values import Value
from grx.values.predicates import Attribute, Comparison, Constant, Expression, InEdge, Operation

Token: TypeAlias = tuple[str, int]  # a token as it stands in the file, quotes included, and its offset
Numbers: TypeAlias = tuple[float, ...]
Vector: TypeAlias = tuple[Numbers, int]
Probability: TypeAlias = tuple[float, int]
Children: TypeAlias = list[Any]

_TRUTH = {"true": True, "false": False}
_BRACKETED = re.compile(r"\([^)]*\)")
_INTEGER = re.compile(r"[-+]?[0-9]{1,4000}")


class RandomLabel(NamedTuple):
    outcomes: list[tuple[Token, Probability]]
    at: int


class Curve(NamedTuple):
    points: list[Numbers]
    at: int


class Setting(NamedTuple):
    name: Token
    value: Value


class Node(NamedTuple):
    name: Token
    label: Token | RandomLabel | None
    place: Vector | None
    attributes: list[Setting] | None


class Edge(NamedTuple):
    source: Token
    label: Token | RandomLabel | None
    target: Token
    curve: Curve | None
    attributes: list[Setting] | None


class Declaration(NamedTuple):
    """A keyword with what follows it: `directions`, `relations`, `carriers`, `keep` or `version`."""

    keyword: str
    at: int
    entries: Children


class Image(NamedTuple):
    at: int
    node: Token | RandomLabel | None
    neighbour: Token | RandomLabel | None
    label: Token | RandomLabel | None
    side: Token
    curve: Curve | None
    attributes: list[Setting] | None


class Rule(NamedTuple):
    at: int
    label: Token | RandomLabel | None
    side: Token
    images: list[Image]


class Term(NamedTuple):
    """A predicate or a part of one."""

    expression: Expression
    at: int
    operands: tuple["Term", ...] = ()


class Broken(NamedTuple):
    """A statement that could not be read, and has been reported."""

    text: str


class Block(NamedTuple):
    """A `graph`, `grammar`, `model` or `start`, or a production, whose `head` is its nonterminal."""

    head: Token
    lines: Children
    name: Token | None = None
    category: Token | None = None
    chance: Probability | None = None


def name_of(word: Token | None) -> str:
    text = word[0] if word else '""'
    return json.loads(text, strict=False) if text[0] == '"' else text


def _number_of(text: str) -> int | float:
    return int(text) if "." not in text and _INTEGER.fullmatch(text) else float(text)


def _vector_of(text: str) -> Numbers:
    return tuple(map(float, text[1:-1].split(",")))


def _operation(word: Token, operands: Children) -> Term:
    operator, at = word
    return Term(Operation(operator, tuple(term.expression for term in operands)), at, tuple(operands))


class Actions:
    """The semantic actions: a method for each rule, which takes the values of the rule's children."""

    def start(self, parts: Children) -> object:
        return parts[0] if parts else None

    def nothing(self, _: Children) -> None:
        return None

    def broken(self, parts: Children) -> Broken:
        return Broken(parts[0][0])

    def block(self, parts: Children) -> Children:
        return parts[1:]

    def graph(self, parts: Children) -> Block:
        head, name, category, lines = parts
        return Block(head, lines, name, category)

    def grammar(self, parts: Children) -> Block:
        return Block(parts[0], parts[3:], parts[1])

    def model(self, parts: Children) -> Block:
        return Block(*parts)

    def start_graph(self, parts: Children) -> Block:
        head, body = parts
        return Block(head, body) if isinstance(body, list) else Block(head, [], body)

    def production(self, parts: Children) -> Block:
        head, chance, lines = parts
        return Block(head, lines, chance=chance)

    def version(self, parts: Children) -> Declaration:
        return Declaration("version", parts[0][1], parts)

    def directions(self, parts: Children) -> Declaration:
        return Declaration(parts[0][0], parts[0][1], parts[1:])

    relations = carriers = keep = directions

    def relation(self, parts: Children) -> tuple[Token, Token]:
        return parts[0], parts[1] or parts[0]

    setting, node, edge = map(staticmethod, (Setting._make, Node._make, Edge._make))

    def chain(self, parts: Children) -> list[Edge]:
        return [Edge._make([*parts[i : i + 3], None, parts[-1]]) for i in range(0, len(parts) - 3, 2)]

    def curve(self, parts: Children) -> Curve:
        return Curve(list(chain.from_iterable(parts[1:])), parts[0][1])

    def points(self, parts: Children) -> list[Numbers]:
        return list(map(_vector_of, _BRACKETED.findall(parts[0][0])))

    def point(self, parts: Children) -> list[Numbers]:
        return [parts[0][0]]

    def distribution(self, parts: Children) -> RandomLabel:
        return RandomLabel(parts[1:], parts[0][1])

    def outcome(self, parts: Children) -> tuple[Token, Probability]:
        return parts[0], parts[2]

    def probability(self, parts: Children) -> Probability:
        (text, at), divisor = parts[0], float(parts[1][0]) if parts[1] else 1
        return float(text) / divisor if divisor else math.inf, at

    def attributes(self, parts: Children) -> Children:
        return parts

    def number(self, parts: Children) -> Value:
        return _number_of(parts[0][0])

    def word(self, parts: Children) -> Value:
        return _TRUTH.get(parts[0][0], name_of(parts[0]))

    def whole_vector(self, parts: Children) -> Vector:
        text, at = parts[0]
        return _vector_of(text), at

    def numbers(self, parts: Children) -> Vector:
        return tuple(float(text) for text, _ in parts[1:]), parts[0][1]

    def vector_value(self, parts: Children) -> object:
        return parts[0][0]

    def rule(self, parts: Children) -> Rule:
        return Rule(parts[0][1], *parts[2:])

    def images(self, parts: Children) -> list[Image]:
        return [part for part in parts if isinstance(part, Image)]

    def image(self, parts: Children) -> Image:
        return Image(parts[0][1], *parts[1:])

    def where(self, parts: Children) -> object:
        return parts[1]

    bracketed = where

    def joined(self, parts: Children) -> Term:
        return _operation(parts[1], parts[::2])

    infix = joined

    def prefix(self, parts: Children) -> Term:
        return _operation(parts[0], parts[1:])

    def call(self, parts: Children) -> Term:
        return _operation(parts[0], parts[2:])

    def compared(self, parts: Children) -> Term:
        symbols, operands = tuple(symbol for symbol, _ in parts[1::2]), tuple(parts[::2])
        return Term(Comparison(symbols, tuple(term.expression for term in operands)), parts[1][1], operands)

    def constant(self, parts: Children) -> Term:
        text, at = parts[0]
        return Term(Constant(name_of(parts[0]) if text[0] == '"' else _number_of(text)), at)

    def vector_constant(self, parts: Children) -> Term:
        return Term(Constant(parts[0][0]), parts[0][1])

    def identifier(self, parts: Children) -> Term:
        text, at = parts[0]
        return Term(Constant(_TRUTH[text]) if text in _TRUTH else Attribute(text), at)

    def node_attribute(self, parts: Children) -> Term:
        return Term(Attribute(name_of(parts[1]), int(parts[0][0][:-1])), parts[0][1])

    def edge_attribute(self, parts: Children) -> Term:
        return Term(Attribute(name_of(parts[4]), (int(parts[2][0]), int(parts[3][0]))), parts[0][1])

    def in_attribute(self, parts: Children) -> Term:
        return Term(Attribute(name_of(parts[3]), InEdge(int(parts[2][0]))), parts[0][1])
