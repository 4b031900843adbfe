"""The formatter. It changes only white space and redundant semicolons, and so never the meaning."""

import re

from grx_formats.language.parser import BOUNDARIES, CLOSERS, CONTINUING, OPENERS, Parser
from grx_formats.language.report import Report
from grx_formats.language.writing import INDENT

_COMMENT_COLUMN = 32
_TIGHT_AFTER = OPENERS | {"_SHAFT", "_SLASH", "_DOT", "OWNER", "SIGN"}
_TIGHT_BEFORE = CLOSERS | {"_COMMA", "_COLON", "_SEMICOLON", "_HEAD", "_SLASH", "_DOT"}
_CALLED = {"NAME", "IDENTIFIER", "RULE", "EDGE", "IN"}  # a bracket follows these with no space


def formatted(language: str, report: Report) -> str:
    tokens: list[tuple[str, str]] = []
    for _ in Parser(language, report, tokens).statements():
        pass
    report.require_no_errors()
    out = _Printer()
    multiline = _multiline_braces(tokens)
    for i, (kind, text) in enumerate(tokens):
        following = tokens[i + 1][0] if i + 1 < len(tokens) else None
        if kind == "_NEWLINE":
            if following != "OPEN" or "#" in text:
                out.line_break(text)
        elif kind != "_SEMICOLON" or not (out.previous in BOUNDARIES or following in BOUNDARIES - {"OPEN"}):
            if kind == "_CLOSE" and i in multiline:
                out.end_line()
            out.put(kind, text)
            if kind == "OPEN" and i in multiline and following != "_NEWLINE":
                out.end_line()
    return "".join(f"{line}\n" for line in out.lines[: -1 if out.lines[-1:] == [""] else None])


def _multiline_braces(tokens: list[tuple[str, str]]) -> set[int]:
    """The braces of the blocks that take several lines."""
    multiline, opened, last_break = set(), [], -1
    for i, (kind, _) in enumerate(tokens):
        if kind == "_NEWLINE":
            last_break = i
        elif kind == "OPEN":
            opened.append(i)
        elif kind == "_CLOSE" and (start := opened.pop()) < last_break:
            multiline |= {start, i}
    return multiline


class _Printer:
    def __init__(self) -> None:
        self.lines: list[str] = []
        self.line: list[str] = []
        self.previous = "_NEWLINE"  # the terminal of the last token, or of a line break that ends a statement
        self.blocks = self.brackets = 0
        self.block_is_empty = True

    def put(self, kind: str, text: str) -> None:
        self.blocks -= kind == "_CLOSE"
        self.brackets -= kind in CLOSERS
        if not self.line:
            if kind in CLOSERS | {"_CLOSE"} and self.lines[-1] == "":
                self.lines.pop()
            self.line.append(self._indent(continues=kind not in CLOSERS | {"OPEN", "_CLOSE"}))
        elif self._needs_space(kind, text):
            self.line.append(" ")
        if kind in ("VECTOR", "VECTORS"):
            text = re.sub(r"\),? ?\(", ") (", re.sub(", ?", ", ", text))
        self.line.append(text)
        self.blocks += kind == "OPEN"
        self.brackets += kind in OPENERS
        self.previous, self.block_is_empty = kind, kind == "OPEN"

    def line_break(self, text: str) -> None:
        """Line breaks with the comments among them."""
        first, *others = (part.strip() for part in text.split("\n")[:-1])
        if first and self.line:
            self.line = ["".join(self.line).ljust(_COMMENT_COLUMN - 2), "  ", first]
        elif first:
            others.insert(0, first)
        self.end_line()
        if not self.brackets and self.previous not in CONTINUING:
            self.previous = "_NEWLINE"
        for comment in others:
            if comment or (not self.block_is_empty and self.lines[-1]):
                self.lines.append(comment and self._indent(continues=True) + comment)
                self.block_is_empty = False

    def end_line(self) -> None:
        if self.line:
            self.lines.append("".join(self.line))
            self.line = []

    def _indent(self, *, continues: bool) -> str:
        return INDENT * (self.blocks + max(self.brackets, continues and self.previous not in BOUNDARIES))

    def _needs_space(self, kind: str, text: str) -> bool:
        if self.previous == "SIGN" and kind in ("NUMBER", "SIGN"):
            return True  # or the two would be one token
        return not (
            self.previous in _TIGHT_AFTER
            or kind in _TIGHT_BEFORE
            or (kind == "LEFT" and self.previous in _CALLED)
        )
