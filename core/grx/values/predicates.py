"""Predicates on attributes (definition 3 of the paper): a syntax tree, its text and its interpreter."""

import json
import math
import operator
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

from grx.values.labels import Value

__all__ = [
    *("Attribute", "Comparison", "Constant", "Expression", "InEdge", "Lookup", "Operation", "Undefined"),
    *("conjuncts", "evaluate", "holds", "joined", "text", "walk"),
]


@dataclass(frozen=True, slots=True)
class Constant:
    """A `value` that is written out.

    >>> text(Constant((1.0, 2.5)))
    '(1.0, 2.5)'
    """

    value: Value


@dataclass(frozen=True, slots=True)
class InEdge:
    """An edge that enters the root from a lower node. The edge from the lowest has the `rank` 1.

    >>> text(Attribute("length", InEdge(2)))
    'in(2).length'
    """

    rank: int


@dataclass(frozen=True, slots=True)
class Attribute:
    """The attribute `name` `of` a node (1 is the root), of the edge between two nodes, or of an `InEdge`.

    >>> text(Attribute("height", 2)), text(Attribute("length", (1, 2)))
    ('2.height', 'edge(1, 2).length')
    """

    name: str
    of: int | tuple[int, int] | InEdge = 1


@dataclass(frozen=True, slots=True)
class Operation:
    """An `operator` on its `operands`: and, or, not, +, -, *, /, abs, min, max or distance.

    >>> text(Operation("max", (Attribute("height"), Constant(2))))
    'max(height, 2)'
    """

    operator: str
    operands: tuple["Expression", ...]


@dataclass(frozen=True, slots=True)
class Comparison:
    """A chain of comparisons, with one of `operators` between each two `operands`.

    >>> text(Comparison(("<=", "<"), (Constant(1), Attribute("height"), Constant(2))))
    '1 <= height < 2'
    """

    operators: tuple[str, ...]
    operands: tuple["Expression", ...]


Expression: TypeAlias = Constant | Attribute | Operation | Comparison
"""A predicate, or a part of one."""


class Undefined(Exception):
    """A predicate has no value, and so fails. The message says why.

    >>> holds(Constant(3), lookup={}.get)
    Traceback (most recent call last):
    grx.values.predicates.Undefined: 3 is 3, which is neither true nor false
    """


def _minus(a: float, b: float | None = None) -> float:
    return -a if b is None else a - b


def _distance(a: Any, b: Any) -> float:
    return math.dist(a, b) if isinstance(a, tuple) else float(abs(a - b))


_ORDERINGS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
COMPARISONS: dict[str, Callable[[Any, Any], Any]] = {"==": operator.eq, "!=": operator.ne, **_ORDERINGS}
FUNCTIONS: dict[str, Callable[..., Any]] = {"abs": abs, "min": min, "max": max, "distance": _distance}
_ARITHMETIC: dict[str, Callable[..., Any]] = {
    "+": operator.add,
    "-": _minus,
    "*": operator.mul,
    "/": operator.truediv,
    **FUNCTIONS,
}
ARITY: dict[str, tuple[int, float]] = {  # the fewest and the most operands
    **dict.fromkeys(["and", "or", "min", "max"], (2, math.inf)),
    **dict.fromkeys(["+", "*", "/", "distance"], (2, 2)),
    **dict.fromkeys(["not", "abs"], (1, 1)),
    "-": (1, 2),
}
_OR, _AND, _NOT, _COMPARISON, _SUM, _PRODUCT, _SIGN, _ATOM = range(8)  # from the loosest binding
_BINDING = {"or": _OR, "and": _AND, "+": _SUM, "-": _SUM, "*": _PRODUCT, "/": _PRODUCT}

Lookup: TypeAlias = Callable[[Attribute], Value]
"""Gives the value of an attribute, or raises `Undefined` if it is missing."""


def holds(predicate: Expression, lookup: Lookup) -> bool:
    """Whether `predicate` is true of the attributes that `lookup` gives. It may raise `Undefined`.

    >>> holds(Comparison(("<",), (Attribute("height"), Constant(2))), lambda attribute: 1.5)
    True
    """
    value = evaluate(predicate, lookup)
    if value not in (True, False):
        raise Undefined(f"{text(predicate)} is {text(Constant(value))}, which is neither true nor false")
    return bool(value)


def evaluate(expression: Expression, lookup: Lookup) -> Value:
    """The value of `expression` with the attributes that `lookup` gives. It may raise `Undefined`.

    >>> evaluate(Operation("*", (Constant(2), Attribute("height"))), lambda attribute: 1.5)
    3.0
    """
    if isinstance(expression, Constant):
        return expression.value
    if isinstance(expression, Attribute):
        return lookup(expression)
    if isinstance(expression, Operation) and expression.operator in ("and", "or", "not"):
        truths = (holds(operand, lookup) for operand in expression.operands)
        return all(truths) if expression.operator == "and" else any(truths) == (expression.operator == "or")
    values = [evaluate(operand, lookup) for operand in expression.operands]
    try:
        if isinstance(expression, Comparison):
            return all(map(_compare, expression.operators, values, values[1:]))
        if expression.operator != "distance":
            values = [float(_number(value)) for value in values]
        result: Value = _ARITHMETIC[expression.operator](*values)
    except (TypeError, ValueError, ArithmeticError):
        shown = " and ".join(text(Constant(value)) for value in values)
        raise Undefined(f"{text(expression)} cannot be worked out from {shown}") from None
    return result


def _compare(symbol: str, a: Value, b: Value) -> bool:
    operands = map(_number, (a, b)) if symbol in _ORDERINGS else (a, b)
    return bool(COMPARISONS[symbol](*operands))


def _number(value: Value) -> float:
    if isinstance(value, str | tuple):
        raise TypeError
    return value


def walk(expression: Expression) -> Iterator[tuple[Expression, int]]:
    """Every part of `expression` with its depth, each before its operands, from left to right.

    >>> [(text(part), depth) for part, depth in walk(Operation("not", (Attribute("closed"),)))]
    [('not closed', 1), ('closed', 2)]
    """
    stack = [(expression, 1)]
    while stack:
        part, depth = stack.pop()
        yield part, depth
        if isinstance(part, Operation | Comparison):
            stack += [(operand, depth + 1) for operand in reversed(part.operands)]


def joined(word: str, parts: Sequence[Expression]) -> Expression:
    """One or more `parts` as one expression, joined by the `word` "and" or "or".

    >>> text(joined("or", [Attribute("closed"), Attribute("dotted")]))
    'closed or dotted'
    """
    return parts[0] if len(parts) == 1 else Operation(word, tuple(parts))


def conjuncts(predicate: Expression) -> tuple[Expression, ...]:
    """The parts of `predicate` that must all hold.

    >>> list(map(text, conjuncts(joined("and", [Attribute("closed"), Attribute("dotted")]))))
    ['closed', 'dotted']
    """
    if isinstance(predicate, Operation) and predicate.operator == "and":
        return predicate.operands
    return (predicate,)


def _value_text(value: Value) -> str:
    if isinstance(value, tuple):
        return f"({', '.join(map(repr, value))}{',' * (len(value) == 1)})"
    return json.dumps(value, ensure_ascii=False)


def text(
    expression: Expression, name: Callable[[str], str] = str, value: Callable[[Value], str] = _value_text
) -> str:
    """`expression` as a file has it. A writer passes its own ways to spell a `name` and a `value`.

    >>> text(Operation("*", (Constant(2), Operation("+", (Attribute("width"), Constant(1))))))
    '2 * (width + 1)'
    """

    def show(part: Expression, least: int) -> str:
        binding, shown = spell(part)
        return shown if binding >= least else f"({shown})"

    def spell(part: Expression) -> tuple[int, str]:
        match part:
            case Constant():
                return _ATOM, value(part.value)
            case Attribute(of=InEdge(rank)):
                return _ATOM, f"in({rank}).{name(part.name)}"
            case Attribute(of=(source, target)):
                return _ATOM, f"edge({source}, {target}).{name(part.name)}"
            case Attribute():  # alone, a quoted name would be a text
                bare = part.of == 1 and name(part.name) == part.name
                return _ATOM, part.name if bare else f"{part.of}.{name(part.name)}"
            case Comparison(symbols, operands):
                first, *rest = (show(operand, _SUM) for operand in operands)
                return _COMPARISON, first + "".join(map(" {} {}".format, symbols, rest))
            case Operation("not", (operand,)):
                return _NOT, f"not {show(operand, _NOT)}"
            case Operation("-", (operand,)):  # -(1) is an operation, and -1 a constant
                return _SIGN, f"-{show(operand, _ATOM + isinstance(operand, Constant))}"
        if part.operator in FUNCTIONS:
            return _ATOM, f"{part.operator}({', '.join(show(operand, _OR) for operand in part.operands)})"
        binding = _BINDING[part.operator]
        first, *rest = (
            show(operand, binding + (i > 0 or binding < _SUM)) for i, operand in enumerate(part.operands)
        )
        return binding, f" {part.operator} ".join([first, *rest])

    return show(expression, _OR)
