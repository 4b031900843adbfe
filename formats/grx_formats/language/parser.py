"""An LALR parser with a contextual lexer and panic-mode recovery: after an error it skips the statement.

Lark's own loop would do for the first error, but takes several times as long for each token.
"""

import re
from collections.abc import Iterator
from typing import Any

from grx import limits
from grx_formats.language import mistakes
from grx_formats.language.report import Report
from grx_formats.language.tables import END, State, accepts, first_state

OPENERS = frozenset({"LEFT", "_OPEN_LIST", "OPEN_SET"})
CLOSERS = frozenset({"_RIGHT", "_CLOSE_LIST", "_CLOSE_SET"})
BOUNDARIES = frozenset({"_NEWLINE", "_SEMICOLON", "OPEN", "_CLOSE", "BROKEN"})  # a statement follows these
CONTINUING = frozenset({"_COMMA", "_BECOMES", "AND", "OR"})  # a line that ends in one of these goes on

_STRUCTURAL = OPENERS | CLOSERS | BOUNDARIES
_SPACE = re.compile(r"(?:\s|#[^\n]*+)*+")


class Parser:
    def __init__(self, language: str, report: Report, tokens: list[tuple[str, str]] | None = None) -> None:
        """`tokens`, if given, collects the terminal and the text of every token and line break."""
        self.language, self.report, self.text, self.tokens = language, report, report.text, tokens
        self.states: list[State] = [first_state(language)]
        self.values: list[Any] = []
        self.position = 0
        self.statement = 0  # where the text of the present statement begins
        self.brackets: list[int] = []  # the offsets of those that are open
        self.blocks: list[int] = []
        self.unclosed: int | None = None  # an open brace that was matched with an outer block's `}`

    def statements(self) -> Iterator[object]:
        """Each statement at the top of the file, as soon as it is read."""
        while self.position < len(self.text) or self.blocks or self.brackets:
            if not self._read():
                self._recover()
            if self.position >= len(self.text) or not (self.blocks or self.brackets):
                while self.position >= len(self.text) and self.blocks:
                    self._close_block("the end of the file")
                yield from self._finish()

    def _read(self) -> bool:
        """Read up to the end of a statement at the top of the file, or else up to a mistake."""
        text, states, shift = self.text, self.states, self._shift
        tokens, brackets = self.tokens, self.brackets
        end = position = self.position
        kind: Any = None
        while found := states[-1].scan(text, position):
            previous, kind, position = kind, found.lastgroup, found.end()
            token = found[kind]
            if token == "}":  # the one token that a state cannot always tell apart
                kind = "_CLOSE_SET" if brackets else "_CLOSE"
            if tokens is not None:
                tokens.append((kind, token))
            if kind == "_NEWLINE" and (brackets or previous in CONTINUING or text.startswith("{", position)):
                continue
            if not shift(kind, (token, position - len(token))):
                break
            end = position
            if kind in _STRUCTURAL and self._nest(kind, position):
                self.position = end
                return True
        self.position = end
        return False

    def _shift(self, kind: str, value: object) -> bool:
        states, values = self.states, self.values
        action: Any = states[-1].actions.get(kind)
        while type(action) is not State:
            if action is None:
                return False
            size, symbol, build = action
            built = build(values[-size:])
            del values[-size:], states[-size:]
            state: Any = states[-1].actions[symbol]
            values.append(built)
            states.append(state)
            action = state.actions.get(kind)
        values.append(value)
        states.append(action)
        return True

    def _nest(self, kind: str, end: int) -> bool:
        """Keep track of brackets and blocks, and say whether a statement at the top of the file has ended."""
        if kind in OPENERS:
            self.brackets.append(end - 1)
            if len(self.brackets) > limits.NESTING:
                message = f"brackets are nested past the limit of {limits.NESTING}"
                self.report.give_up("limit", range(end - 1, end), message, "write it with fewer brackets")
        elif kind in CLOSERS:
            self.brackets.pop()
        else:
            self.statement = end
            if kind == "OPEN":
                self.blocks.append(end - 1)
            elif kind == "_CLOSE":
                opened = self.blocks.pop()
                if self.unclosed is None and mistakes.closes_outer_block(self.text, opened, end - 1):
                    self.unclosed = opened
            return not self.blocks
        return False

    def _finish(self) -> Iterator[object]:
        self._shift(END, None)
        yield from filter(None, self.values)
        del self.states[1:], self.values[:]
        self.unclosed = None

    def _recover(self) -> None:
        """Report the mistake that follows `position`, and go on from the next statement."""
        start, at = self._skip_space(self.statement), self._skip_space(self.position)
        expected = [name for name in self.states[-1].patterns if accepts(self.states, name)]
        brackets, self.brackets[:] = list(self.brackets), []
        if start == len(self.text):
            self.position = start
        elif (level := mistakes.header_level(self.text, start, self.language)) < len(self.blocks):
            self._rewind("", start)
            while level < len(self.blocks):
                self._close_block("the next block")
        elif "OPEN" in expected and mistakes.lacks_open_brace(self.text, self.position, at):
            self.report.add(
                "missing-brace", range(self.position, self.position), "expected `{`", "open the block"
            )
            self._shift("OPEN", ("{", start))
            self.blocks.append(start)
            self.statement = self.position
        else:
            end = mistakes.statement_end(self.text, start, self.position)
            site = mistakes.ErrorSite(start, self.position, at, end, brackets, len(self.blocks))
            mistakes.explain(self.report, site, {name: self.states[-1].patterns[name] for name in expected})
            self._rewind(self.text[start:end], end)

    def _rewind(self, skipped: str, position: int) -> None:
        """Forget the statement that was being read, and go on at `position`."""
        while "BROKEN" not in self.states[-1].actions:
            self.states.pop()
            self.values.pop()
        self._shift("BROKEN", (skipped, position))
        self.position = self.statement = position

    def _close_block(self, before: str) -> None:
        innermost = self.blocks.pop()
        opened, self.unclosed = innermost if self.unclosed is None else self.unclosed, None
        if self.text[opened] == "{":  # a missing `{` has been reported already
            message = "this `{` is never closed: a closing brace is missing"
            self.report.add(
                "missing-brace", range(opened, opened + 1), message, f"add a `}}` before {before}"
            )
        self._shift("_CLOSE", None)

    def _skip_space(self, position: int) -> int:
        return found.end() if (found := _SPACE.match(self.text, position)) else position
