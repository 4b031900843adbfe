"""Writing a grammar's new probabilities into its file, and changing nothing else there."""

import re
from collections.abc import Iterator
from typing import TypeAlias

from grx import Distribution, Grammar, Graph, GrxError
from grx.values import Label
from grx_formats.language.graphs import Body
from grx_formats.language.parser import Parser
from grx_formats.language.reading import items_of
from grx_formats.language.report import Report
from grx_formats.language.syntax import Block, RandomLabel, Rule, name_of

Edit: TypeAlias = tuple[int, int, str]  # a span of the text, and what takes its place

_PROBABILITY = re.compile(r"[-+.0-9eE]+(?:\s*/\s*[-+.0-9eE]+)?")


def revised(report: Report, grammar: Grammar) -> str:
    """The text, in which the grammar of that name must differ from `grammar` in probabilities alone."""
    blocks = [
        one
        for one in Parser("grm", report).statements()
        if isinstance(one, Block) and one.head[0] == "grammar"
    ]
    named = [block for block in blocks if name_of(block.name) == grammar.name] or blocks
    pieces, done = [], 0
    for start, end, new in sorted(_edits(named[0], report, grammar)):
        pieces += [report.text[done:start], new]
        done = end
    text = "".join([*pieces, report.text[done:-1]])  # a report adds a line break
    if grammar not in items_of("grm", Report(report.file, text)):
        raise GrxError("the grammar differs from the file's in more than its probabilities")
    return text


def _edits(block: Block, report: Report, grammar: Grammar) -> Iterator[Edit]:
    text, productions = report.text, iter(grammar.productions)
    for body in (Body(line, report) for line in block.lines if isinstance(line, Block)):
        head, side = body.block.head, grammar.start
        labels: list[tuple[object, Label | None]] = []
        if head[0] != "start" and (production := next(productions, None)):
            side = production.right
            if body.block.chance:
                yield _replaced(text, body.block.chance[1], production.probability)
            elif production.probability != 1:
                arrow = text.index("->", head[1] + len(head[0])) + 2
                yield arrow, arrow, f" {production.probability!r}"
            for written, rule in zip(body.lines[Rule], production.rules, strict=False):
                labels += [(a.label, b.label) for a, b in zip(written.images, rule.images, strict=False)]
        if isinstance(side, Graph):
            body.put_in_order()
            body.graph(grammar.directions)  # this drops the edges that are listed again
            labels += zip([node.label for node in body.nodes], side.labels, strict=False)
            labels += zip([edge.label for edge in body.edges], side.edge_labels, strict=False)
        for written, label in labels:
            if isinstance(written, RandomLabel) and isinstance(label, Distribution):
                yield from (
                    _replaced(text, at, label.get(name_of(word), 0)) for word, (_, at) in written.outcomes
                )


def _replaced(text: str, at: int, probability: float) -> Edit:
    old = _PROBABILITY.match(text, at)
    assert old is not None
    return at, old.end(), repr(probability).removesuffix(".0")
