"""The LALR tables that lark builds from the grammars, laid out for a quick parser."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from importlib.resources import files
from typing import Any, NamedTuple

from lark import Lark
from lark.lexer import Lexer, Pattern, PatternStr
from lark.parsers.lalr_analysis import Shift

from grx_formats.language.syntax import Actions

END = "$END"


class Reduction(NamedTuple):
    size: int
    symbol: str
    build: Callable[[list[Any]], Any]


@dataclass(eq=False)
class State:
    """What to do with each symbol that may come next: go to a state, or reduce."""

    patterns: dict[str, Pattern]  # of all terminals, in the order in which to try them
    actions: dict[str, "State | Reduction"] = field(default_factory=dict)

    @cached_property
    def scan(self) -> Callable[[str, int], re.Match[str] | None]:
        """Skips spaces and matches one token, whose terminal is the name of the match's last group."""
        names = (name for name in self.patterns if name in self.actions or name == "_NEWLINE")
        choices = "|".join(f"(?P<{name}>{self.patterns[name].to_regexp()})" for name in names)
        return re.compile(rf"[^\S\n]*+(?:{choices})").match


class _NoLexer(Lexer):
    """Spares lark the building of a lexer that is never run."""

    def __init__(self, _: object) -> None:
        pass

    def lex(self, *_: object, **__: object) -> Iterator[Any]:
        return iter(())


@cache
def first_state(language: str) -> State:
    """The way into the tables of "ieg" or "grm"."""
    grammar = "".join(
        (files(__package__) / f"{name}.lark").read_text("utf-8") for name in ("common", language)
    )
    lark = Lark(grammar, parser="lalr", lexer=_NoLexer, transformer=Actions())
    tables = lark.parse_interactive("").parser_state.parse_conf
    terminals = sorted(lark.terminals, key=lambda terminal: (-terminal.priority, -terminal.pattern.min_width))
    patterns = {terminal.name: terminal.pattern for terminal in terminals}
    states = {number: State(patterns) for number in tables.states}
    for number, actions in tables.states.items():
        for symbol, (action, target) in actions.items():
            states[number].actions[str(symbol)] = (
                states[target]
                if action is Shift
                else Reduction(len(target.expansion), str(target.origin.name), tables.callbacks[target])
            )
    return states[tables.start_state]


def accepts(stack: Sequence[State], terminal: str) -> bool:
    """Whether `terminal` may come next. A state alone may promise more than the stack allows."""
    states = list(stack)
    while isinstance(action := states[-1].actions.get(terminal), Reduction):
        del states[len(states) - action.size :]
        following = states[-1].actions[action.symbol]
        assert isinstance(following, State)
        states.append(following)
    return action is not None


def literal(pattern: Pattern) -> str | None:
    """The text of a terminal that is a sign or a keyword."""
    if isinstance(pattern, PatternStr):
        return pattern.value
    return keyword[0] if (keyword := re.match("[A-Za-z]+", pattern.value)) else None
