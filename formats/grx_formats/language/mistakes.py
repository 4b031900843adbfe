"""Messages and advice for syntax errors, and the heuristics that error recovery uses."""

import re
from typing import NamedTuple

from lark.lexer import Pattern

from grx_formats.language.report import Report
from grx_formats.language.tables import literal

_DESCRIPTIONS = {
    **dict.fromkeys(["NAME", "IDENTIFIER"], "a name"),
    **dict.fromkeys(["NUMBER", "INDEX", "OWNER"], "a number"),
    **dict.fromkeys(["VECTOR", "VECTORS"], "`(`"),
    **dict.fromkeys(["_NEWLINE", "_SEMICOLON"], "the end of the line"),
    **dict.fromkeys(["COMPARATOR", "PLUS", "MINUS", "TIMES", "OVER", "AND", "OR"], "an operator"),
    "NONTERMINAL": "a nonterminal such as `<S>`",
    "QUOTED": "text in quotes",
    "_SHAFT": "`-label->`",
}

_OUTSIDE = "this must stand inside a block, between `{` and `}`"
_IMAGE = "(new node's label, old neighbour's label, edge label, in or out)"

# What stands at the mistake, and the advice for it.
_AT_MISTAKE = {
    r"\x00": "the file seems to be UTF-16 or not text at all; save it as UTF-8",
    r"%[ \t]*[){]": "write 30% as 0.3",
    r"//|/\*|%": "comments begin with `#`",
    r"['`‘’“”„«»]": 'put text between plain double quotes, as in "dark green"',
    r'"(?:[^"\\\n]|\\.)*+\n': "close the text with a double quote on the same line",
    r'"(?:[^"\\\n]|\\["\\/bfnrt])*+\\': r"in text, a backslash is written `\\` and a quote `\"`",
    r"[−–—‐‑]": "this is a typeset dash; type `-`",
    r"[→⟶⇒]|::=|=>|:=": "an arrow is typed `->`",
    r"[≤≥≠∧∨¬]|&&|\|\||!(?!=)": "write `<=`, `>=`, `!=`, `and`, `or` and `not`",
    r"\|": "write each alternative as a production of its own, `<Name> -> 0.5 { 1: a }`",
    r"[⟨⟩]": "a nonterminal is typed `<Name>`",
    r"[\u200b-\u200f\u202a-\u202e\u2060\ufeff]": "an invisible character stands here; delete it",
}

# How the statement begins, and the advice for it.
_BY_KEYWORD = {
    r"C\s*\(": f"a rule is `C(edge label, in or out) = {_IMAGE}`",
    r"keep\s+(?![-:\[]|at\s*\()": "in a production, write `keep in`, `keep out` or `keep in, out`",
    r"where\b.*[^<>=!]=(?!=)": "compare with `==`",
    r"where\b": "a production or a start graph may have a predicate, such as `where 1 <= height <= 2`",
    r"<.*[0-9],[0-9]": "write decimals with a point, as in 0.5",
    r"<": "a production stands inside `grammar name { }`, and is `<Name> -> 0.5 { 1: a }`",
    r"start\b\s*[^-:\s]": "in a grammar, write `start <S>` or `start { 1: a; 2: <B>; 1 -s-> 2 }`",
    r"(di)?graph\b": 'graphs stand in .ieg files, as `graph name { }` or `graph "a name" { }`',
    r"(grammar|model)\b": 'grammars stand in .grm files, as `grammar name { }` or `grammar "a name" { }`',
    r"directions\b": "write `directions 8`, or name them clockwise from north: `directions n e s w`",
    r"relations\b": "write each label with its inverse: `relations inside/around, touches`",
    r"(?i:graph|grammar)\b.*\{": "keywords are written in lower case",
    r"\}": "this brace closes nothing; delete it, or one above it",
}

# What any other statement holds, and the advice for it.
_BY_SHAPE = {
    r"\w+\s*->\s*[0-9./]*\s*\{": "a nonterminal stands between `<` and `>`, as in `<Name> -> 0.5 { 1: a }`",
    r"[^\n(]*=\s*-?[0-9]+,[0-9]": "write decimals with a point, as in 0.5",
    r"[^\n]*\{[^}\n]*[0-9]": "a random label is written `{a(0.3), b(0.7)}`",
    r"[^\n]*:\s*<": "a nonterminal is one name between `<` and `>`, and stands only in a grammar",
    r"[^\n]*\[": 'attributes are written `[height = 1.2, colour = "red", shape = (0.3, 0.1)]`',
    r"[^\n]*\bvia\b": "one edge may pass through points: `a -- b via (0, 1) (1, 2)`",
    r"(?![^\n]*->)[^\n(=]*\w-\w": 'a name with a hyphen needs quotes, as in "left-foot"',
    r"[^\n]*\bat\b": "a position is `at (0.5, 1)` or `at (0.5, 1, 2)`, with decimal points",
    r"[^\n(=]*(--|->|<-|\s-\s)": (
        "an edge is `a -- b` or `1 -s-> 2`, and in a `digraph` `a -> b`; each node has a line of its own"
    ),
    r"[^\n(]*=": 'a setting is `name = value`; text with spaces or signs needs "quotes"',
    r"": 'a node is `name: label at (x, y)`; a name with spaces or signs needs "quotes"',
}

_HEADERS = {
    "ieg": [r"(?:di)?graph\b[^\n;]*\{"],
    "grm": [r"(?:grammar|model)\b[^\n;]*\{", r"start\s*[{<]|<[^\n>]*>\s*->"],
}
_STATEMENT = re.compile(r"\s*+(?:\}|\Z|<[^\n>]*>\s*->|[^\s,:(){}\[\]-]++\s*+(?::|-|at\b)|keep\b|where\b|C\()")
_DELIMITER = re.compile(r'"(?:[^"\\\n]|\\.)*+"|#[^\n]*|[(){}\[\];]|\n\s*+')
_LONGEST_LINE = 1000  # how far to look for the shape of a statement


class ErrorSite(NamedTuple):
    """The offsets of a mistake, and what is open there."""

    start: int  # of the statement
    done: int  # the end of its last good token
    next: int  # the start of the token after that, perhaps on a later line
    end: int  # of the statement
    brackets: list[int]
    depth: int  # in blocks


def explain(report: Report, site: ErrorSite, expected: dict[str, Pattern]) -> None:
    text = report.text
    if site.brackets and site.end < site.next:
        at = site.brackets[-1]
        closer = ")]}"["([{".index(text[at])]
        code = "missing-brace" if closer == "}" else "syntax"
        report.add(
            code, range(at, at + 1), f"this `{text[at]}` is never closed", f"add the missing `{closer}`"
        )
        return
    cut_short = site.end < site.next and site.done > site.start
    found = "the end of the line" if cut_short else _quoted(report.lexeme_at(site.next))
    statement = text[site.start : min(site.end, site.start + _LONGEST_LINE)]
    rest = "" if cut_short else text[site.next : site.next + _LONGEST_LINE]
    outside = not site.depth and site.next == site.start
    general = _OUTSIDE if outside else _advice(_BY_SHAPE, statement)
    advice = _advice(_AT_MISTAKE, rest) or _advice(_BY_KEYWORD, statement) or general
    malformed = "malformed embedding: " if re.match(r"C\s*\(", statement) else ""
    report.add(
        "embedding" if malformed else "syntax",
        range(site.done, site.done) if cut_short else site.next,
        f"{malformed}expected {_choices(expected)}, found {found}",
        advice,
    )


def _advice(known: dict[str, str], text: str) -> str:
    return next((advice for pattern, advice in known.items() if re.match(pattern, text)), "")


def _quoted(lexeme: str) -> str:
    shown = lexeme if lexeme.isprintable() else ascii(lexeme)[1:-1]
    return f"`{shown[:40]}`"


def _choices(expected: dict[str, Pattern]) -> str:
    if "IDENTIFIER" in expected:
        return "a number, an attribute or another value"
    words = {_DESCRIPTIONS.get(name) or f"`{literal(pattern)}`" for name, pattern in expected.items()}
    *others, last = sorted(words, key=lambda word: (word.startswith("the"), word[0] == "`", word))
    return f"{', '.join(others)} or {last}" if others else last


def statement_end(text: str, start: int, done: int) -> int:
    """Where the statement at `start` seems to end, though no sooner than `done`."""
    opened: list[str] = []  # brackets, and "block" for the brace of a block
    for found in _DELIMITER.finditer(text, start):
        sign, at = found[0][0], found.start()
        if sign in "([{":
            is_block = sign == "{" and not text[max(at - 9, start) : at].rstrip(" ").endswith(tuple("-:(,="))
            opened.append("block" if is_block else sign)
        elif sign in ")]" and opened[-1:] != ["block"]:
            del opened[-1:]
        elif sign == "}":
            while opened[-1:] in (["("], ["["]):
                opened.pop()
            if not opened and at >= done:
                return max(at, start + 1)
            if opened and opened.pop() == "block" and not opened and at >= done:
                return at + 1
        elif sign in ";\n" and at >= done and opened[:1] != ["block"]:
            ends = _STATEMENT.match(text, at + 1) if opened else not text.startswith("{", found.end())
            if ends:
                return max(at, start + 1)
    return len(text)


def header_level(text: str, start: int, language: str) -> float:
    """How many blocks should be open around the statement at `start`, if it begins a block."""
    line = text[start : start + _LONGEST_LINE]
    levels = (level for level, header in enumerate(_HEADERS[language]) if re.match(header, line))
    return next(levels, float("inf"))


def lacks_open_brace(text: str, done: int, following: int) -> bool:
    """Whether a header ends at `done`, and the block's first statement follows with no brace."""
    return "\n" in text[done:following] and following < len(text)


def closes_outer_block(text: str, opened: int, closed: int) -> bool:
    """Whether a closing brace stands alone, and further left than the line of the brace that it closes."""
    before = text[max(closed - 20, 0) : closed].rpartition("\n")
    if not before[1] or before[2].strip():
        return False
    header = text[max(opened - _LONGEST_LINE, 0) : opened].rpartition("\n")[2]
    return len(before[2]) < len(header) - len(header.lstrip())
