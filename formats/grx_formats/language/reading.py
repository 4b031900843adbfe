"""From a file's text to the graphs or grammars in it."""

import re
from collections.abc import Iterator

from grx import Settings, limits
from grx_formats.language.graphs import graph_of
from grx_formats.language.labels import Scope, attributes_of
from grx_formats.language.parser import Parser
from grx_formats.language.report import Report
from grx_formats.language.syntax import Block, Declaration, Setting

VERSION = 1  # of the language; a file that names none is of this one

_GRAPH = re.compile(r"(?:graph|start)\b[^\n{]{0,999}\{|>[ \t]*->")
_NODE = re.compile(r"[\n;][ \t]*+[^\s#;:={}\[-]++[ \t]*+(?=[:\[\n;]|at\b)")


def items_of(language: str, report: Report, engine: str | None = None) -> Iterator[object]:
    """Each item, until there is an error; then the other errors are gathered and raised together.

    With an `engine`, warnings are gathered too.
    """
    _refuse_huge_graphs(report)
    scope, learnt = Scope(), False
    for statement in Parser(language, report).statements():
        if isinstance(statement, Declaration) and statement.keyword == "version":
            _require_known_version(statement, report)
        elif not isinstance(statement, Block):
            scope = scope.within([statement], report)
        elif (item := _item(statement, scope, report, engine, learnt)) is not None and not report.errors:
            learnt |= isinstance(item, Settings)
            yield item
    report.require_no_errors()


def _item(block: Block, scope: Scope, report: Report, engine: str | None, learnt: bool) -> object:
    if block.head[0] in ("graph", "digraph"):
        return graph_of(block, scope, report, warn=engine is not None)
    if block.head[0] == "model":
        return Settings(attributes_of([line for line in block.lines if isinstance(line, Setting)], report))
    from grx_formats.language.grammars import grammar_of

    return grammar_of(block, scope, report, engine, learnt=learnt)


def _require_known_version(line: Declaration, report: Report) -> None:
    if (version := line.entries[0][0]) != str(VERSION):
        message = f"the file is of format version {version}, and this grx reads version {VERSION}"
        report.give_up("version", line.at, message, "a newer version needs a newer grx")


def _refuse_huge_graphs(report: Report) -> None:
    """Count what looks like a node before any memory is spent on it."""
    text = report.text
    if text.count("\n") + text.count(";") <= limits.NODES:
        return
    starts = [0, *(found.start() for found in _GRAPH.finditer(text))]
    for start, end in zip(starts, [*starts[1:], len(text)], strict=True):
        if end - start > limits.NODES:
            for count, _ in enumerate(_NODE.finditer(text, start, end)):
                if count == limits.NODES:
                    message = f"this graph has more nodes than the limit of {limits.NODES:,}"
                    report.give_up("limit", start, message, "split the graph")
