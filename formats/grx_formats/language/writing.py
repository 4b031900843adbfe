"""Graphs and grammars as text that reads back equal, in the standard layout."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache

from grx import (
    Directions,
    Distribution,
    Grammar,
    Graph,
    GrxError,
    Image,
    Nonterminal,
    Production,
    Rule,
    Settings,
)
from grx.values import Label, Value, predicates
from grx_formats.language.graphs import is_number, looks_like_ie
from grx_formats.language.reading import VERSION

INDENT = "  "

_PLAIN = re.compile(r"[0-9A-Za-z_]+(?:\.[0-9A-Za-z_]+)*")
_PRINT_SIGN = re.compile(r"[\u2000-\u206f]")  # a few of these pass for letters in Python, but not here
_STATEMENT_WORDS = frozenset({"directions", "relations", "carriers", "start", "keep", "where", "k"})
_PREDICATE_WORD = re.compile(r"and|or|not|true|false|inf|nan|[eE]?[0-9].*")
_ONE_LINE = 100  # the longest production that stands on one line


def graph_texts(graphs: Sequence[Graph]) -> Iterator[str]:
    """The paragraphs of an .ieg file."""
    sets = {graph.directions for graph in graphs if graph.directions is not None}
    shared = sets.pop() if len(sets) == 1 else None
    if shared is not None:
        yield "\n".join(_directions(shared))
    for graph in graphs:
        yield _graph(graph, shared)


def grammar_texts(items: Sequence[Grammar | Settings]) -> Iterator[str]:
    """The paragraphs of a .grm file."""
    if any(isinstance(item, Settings) for item in items):
        yield f"version = {VERSION}"
    for item in items:
        yield _block("model", _settings(item.attributes)) if isinstance(item, Settings) else _grammar(item)


def _graph(graph: Graph, shared: Directions | None) -> str:
    if any(isinstance(label, Nonterminal) for label in (*graph.labels, *graph.edge_labels)):
        raise GrxError(f"{graph.name or 'a graph'} has a nonterminal, which can stand only in a grammar")
    ids = list(map(name, graph.ids))
    if graph.directions is not None and any(is_number(id) and id != str(i) for i, id in enumerate(ids, 1)):
        ids = [_quoted(id) if is_number(id) else id for id in ids]  # so that they are names, not IE numbers
    lines = graph.edge_labels.count(None)
    taken_for_ie = looks_like_ie(
        size=len(graph),
        arrows=len(graph.edges) - lines,
        lines=lines,
        placed=graph.points is not None,
        numbered=all(map(is_number, ids)),
        labelled=None not in graph.labels,
    )
    if graph.directions is None:
        own = ["directions none"] if taken_for_ie and not graph.directed else []
    else:
        own = [] if taken_for_ie and graph.directions == shared else _directions(graph.directions)
    head = f"{'digraph' if graph.directed else 'graph'} {name(graph.name) if graph.name else ''}".rstrip()
    return _block(f"{head}: {name(graph.category)}" if graph.category else head, own + _body(graph, ids))


def _grammar(grammar: Grammar) -> str:
    top = [f"k = {grammar.k}", *_directions(grammar.directions)]
    top += [f"carriers {' '.join(map(name, grammar.carriers))}"] if grammar.carriers else []
    if isinstance(grammar.start, Nonterminal) and grammar.where is None:
        start = f"{INDENT}start {label(grammar.start)}"
    else:
        axiom = grammar.start if isinstance(grammar.start, Graph) else Graph(labels=[grammar.start])
        start = _inner_block("start", _side(axiom) + where_lines(grammar.where))
    header = "\n".join(INDENT + line for line in top + _settings(grammar.attributes))
    body = "\n\n".join([header, start, *map(_production, grammar.productions)])
    return f"grammar {name(grammar.name) + ' ' if grammar.name else ''}{{\n{body}\n}}"


def _production(production: Production) -> str:
    chance = "" if production.probability == 1 else f" {float(production.probability)!r}"
    return _inner_block(
        f"{label(production.left)} ->{chance}", _side(production.right) + conditions(production)
    )


def conditions(production: Production) -> list[str]:
    """The lines of a production that say how and when it applies."""
    keep = [f"keep {', '.join(sorted(production.keep))}"] if production.keep else []
    return [*keep, *map(_rule, production.rules), *where_lines(production.where)]


def _rule(rule: Rule) -> str:
    return f"C({label(rule.label)}, {rule.side}) = {', '.join(map(_image, rule.images)) or '{}'}"


def _image(image: Image) -> str:
    parts = f"({label(image.node)}, {label(image.neighbour)}, {label(image.label)}, {image.side})"
    return parts + _curve(image.curve) + _attributes(image.attributes)


def where_lines(predicate: predicates.Expression | None) -> list[str]:
    return [] if predicate is None else [f"where {predicates.text(predicate, _attribute_name, value)}"]


def _attribute_name(text: str) -> str:
    return _quoted(text) if _PREDICATE_WORD.fullmatch(text) else name(text)


def _block(head: str, lines: list[str], indent: str = "") -> str:
    if not lines:
        return f"{indent}{head} {{ }}"
    return f"\n{indent}{INDENT}".join([f"{indent}{head} {{", *lines]) + f"\n{indent}}}"


def _inner_block(head: str, lines: list[str]) -> str:
    if 0 < len(lines) <= 2 and len(line := f"{INDENT}{head} {{ {'; '.join(lines)} }}") <= _ONE_LINE:
        return line
    return _block(head, lines, INDENT)


def _side(graph: Graph) -> list[str]:
    return _body(graph, list(map(str, range(1, len(graph) + 1))))


def _body(graph: Graph, ids: list[str]) -> list[str]:
    lines = _settings(graph.graph_attributes)
    points = [None] * len(graph) if graph.points is None else graph.points.tolist()
    for node, tag, point, attributes in zip(ids, graph.labels, points, graph.attributes, strict=True):
        place = "" if point is None else f" at {_vector(point)}"
        lines.append(f"{node}{'' if tag is None else ': ' + label(tag)}{place}{_attributes(attributes)}")
    edges = zip(graph.edges.tolist(), graph.edge_labels, graph.curves, graph.edge_attributes, strict=True)
    for (u, v), tag, curve, attributes in edges:
        arrow = f"-{label(tag)}->" if tag is not None else "->" if graph.directed else "--"
        via = "" if curve is None else _curve(curve.tolist())
        lines.append(f"{ids[u]} {arrow} {ids[v]}{via}{_attributes(attributes)}")
    return lines


def _directions(directions: Directions) -> list[str]:
    names = str(len(directions.names)) if directions.numbered else " ".join(map(name, directions.names))
    others = ", ".join(name(a) if a == b else f"{name(a)}/{name(b)}" for a, b in directions.others)
    return [f"directions {names}", *([f"relations {others}"] if others else [])]


def _settings(settings: Mapping[str, Value]) -> list[str]:
    return [
        f"{_quoted(key) if key in _STATEMENT_WORDS else name(key)} = {value(v)}"
        for key, v in settings.items()
    ]


def _attributes(attributes: Mapping[str, Value]) -> str:
    if not attributes:
        return ""
    return f" [{', '.join([f'{name(key)} = {value(v)}' for key, v in attributes.items()])}]"


def _curve(points: Sequence[Iterable[float]]) -> str:
    return f" via {' '.join(map(_vector, points))}" if points else ""


def _vector(numbers: Iterable[float]) -> str:
    return f"({', '.join(map(repr, numbers))})".replace(".0,", ",").replace(".0)", ")")


def value(given: Value) -> str:
    if isinstance(given, tuple):
        return _vector(map(float, given)) if len(given) != 1 else f"{_vector(map(float, given))[:-1]},)"
    return _quoted(given) if isinstance(given, str) else str(given).lower()


def label(given: Label | None) -> str:
    """A label, or `*` for any."""
    if isinstance(given, str):
        return name(given)
    if isinstance(given, Distribution):
        return f"{{{', '.join(f'{name(outcome)}({chance!r})' for outcome, chance in given.items())}}}"
    return "*" if given is None else f"<{name(given.name)}>"


@lru_cache(4096)
def name(text: str) -> str:
    in_any_script = text.isidentifier() and text.isprintable() and not _PRINT_SIGN.search(text)
    return text if in_any_script or _PLAIN.fullmatch(text) else _quoted(text)


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=not text.isprintable())
