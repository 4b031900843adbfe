"""Reads the commonest statements a line at a time, where they stand in the standard layout.

This is a shortcut for large files, which programs write. It gives just what the lark grammars would, and
leaves any other line, and so every mistake, to them.
"""

import re
from collections.abc import Callable
from typing import Any

from grx_formats.language.syntax import (
    Curve,
    Edge,
    Image,
    Listing,
    Node,
    Parts,
    Rule,
    Setting,
    Word,
    number_of,
    vector_of,
    vectors_of,
)

_NAME = r"[0-9A-Za-z_]++"
_NUMBER = r"-?[0-9]++(?:\.[0-9]++)?(?:e[-+]?[0-9]++)?"
_VECTOR = rf"\({_NUMBER}(?:, {_NUMBER})++\)"
_SETTING = rf'({_NAME}) = (?:({_NUMBER})|({_VECTOR})|"([^"\\\n]*+)")'
_CURVE = rf"(?: (?P<via>via(?: {_VECTOR})++))?"
_ATTRIBUTES = rf"(?: \[(?P<attributes>(?:{_SETTING}(?:, |(?=\])))++)\])?"
_END = r"(?=\n(?!\s*+[{#]))"  # a brace, perhaps after comments, would continue the statement
_PATTERN = rf"{_NAME}|<{_NAME}>|\*"

_SETTINGS = re.compile(_SETTING)
_IMAGE = re.compile(
    rf"\(({_PATTERN}), ({_PATTERN}), ({_NAME}|\*), ({_NAME})\){_CURVE}{_ATTRIBUTES}(?:, |{_END})"
)
_RULE = re.compile(rf"\s*+(C)\(({_NAME}|\*), ({_NAME})\) = ")
_KEEP = re.compile(rf"\s*+(keep) (in|out)(?:, (out))?{_END}")


def _row(label: str) -> Callable[[str, int], re.Match[str] | None]:
    edge = rf" -(?:-|({_NAME})->) ({_NAME}){_CURVE}"
    node = rf"(?:: ({label}))?(?: at ({_VECTOR}))?"
    return re.compile(rf"\s*+({_NAME})(?:{edge}|{node}){_ATTRIBUTES}{_END}").match


_ROWS = {"ieg": _row(_NAME), "grm": _row(rf"{_NAME}|<{_NAME}>")}
_make: Any = tuple.__new__  # twice as fast as calling a named tuple's class


def rows_at(text: str, position: int, language: str, *, in_production: bool) -> tuple[Parts, int]:
    """The statements that follow `position`, and the end of the last."""
    rows: Parts = []
    row = _ROWS[language]
    while True:
        if found := row(text, position):
            rows.append(_node_or_edge(found))
        elif not in_production:
            return rows, position
        elif found := _KEEP.match(text, position):
            rows.append(Listing("keep", found.start(1), [side for i in (2, 3) if (side := _word(found, i))]))
        elif not (found := _rule(text, position, rows)):
            return rows, position
        position = found.end()


def _node_or_edge(found: re.Match[str]) -> object:
    name = found[1], found.start(1)
    if found[3]:
        return _make(
            Edge, (name, _word(found, 2), (found[3], found.start(3)), _curve(found), _settings(found))
        )
    place = found[6] and (vector_of(found[6]), found.start(6))
    return _make(Node, (name, _word(found, 5), place, _settings(found)))


def _rule(text: str, position: int, rows: Parts) -> re.Match[str] | None:
    """Add a rule to `rows` and give its last image, if all of it can be read."""
    images: list[Image] = []
    found = head = _RULE.match(text, position)
    while head and found and (found := _IMAGE.match(text, found.end())):
        words = _word(found, 1), _word(found, 2), _word(found, 3), _word(found, 4)
        images.append(_make(Image, (found.start(), *words, _curve(found), _settings(found))))
        if not found[0].endswith(" "):
            rows.append(Rule(head.start(1), _word(head, 2), (head[3], head.start(3)), images))
            return found
    return None


def _word(found: re.Match[str], group: int) -> Word | None:
    word = found[group]
    return (word, found.start(group)) if word and word != "*" else None


def _curve(found: re.Match[str]) -> Curve | None:
    return Curve(vectors_of(found["via"]), found.start("via")) if found["via"] else None


def _settings(found: re.Match[str]) -> list[Setting] | None:
    if not found["attributes"]:
        return None
    return [
        _make(
            Setting, (_word(one, 1), number_of(one[2]) if one[2] else vector_of(one[3]) if one[3] else one[4])
        )
        for one in _SETTINGS.finditer(found.string, *found.span("attributes"))
    ]
