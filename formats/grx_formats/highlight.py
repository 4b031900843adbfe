"""Syntax highlighting for `.ieg` and `.grm`, as a Pygments lexer."""

from typing import ClassVar

from pygments.lexer import RegexLexer, default, include
from pygments.token import Comment, Keyword, Name, Number, Operator, Punctuation, String, Text, Whitespace

_LETTER = r"[^\s!-/:-@\[-^`{-~]"
_WORD = rf"{_LETTER}+(?:\.{_LETTER}+)*"
_TEXT = r'"(?:[^"\\\n]|\\.)*"?'
_WHOLE = rf"(?!{_LETTER}|\.{_LETTER})"
_NO_NODE = (
    rf"{_WHOLE}(?![ \t]*(?:[:\[;\n]|--|->|-\S*->|at\s*\())"  # what follows could not follow a node's name
)


class GrxLexer(RegexLexer):
    """The graphs and graph grammars of grx."""

    name = "grx"
    aliases: ClassVar = ["grx", "ieg", "grm"]
    filenames: ClassVar = ["*.ieg", "*.grm"]

    tokens: ClassVar = {
        "root": [  # the start of a statement
            (r"\s+", Whitespace),
            (rf"(graph|digraph|grammar|model){_NO_NODE}", Keyword.Declaration, "statement"),
            (rf"where{_NO_NODE}", Keyword, "predicate"),
            (rf"keep{_NO_NODE}|C(?=\s*\()", Keyword, "embedding"),
            (rf"(version|directions|relations|carriers|start){_NO_NODE}", Keyword, "statement"),
            default("statement"),
        ],
        "statement": [
            (r"\n", Whitespace, "#pop"),
            (rf";|\{{(?!\s*(?:{_WORD}|{_TEXT})\s*\()", Punctuation, "#pop"),
            (r"#.*", Comment.Single),
            (r"[^\S\n]+", Whitespace),
            (rf"(at|via)(?=\s*\(){_WHOLE}", Keyword),
            (rf"(true|false){_WHOLE}", Keyword.Constant),
            (rf"<(?:{_WORD}|{_TEXT})>", Name.Class),
            (rf"-{_WORD}->", Name.Label),
            (rf"{_WORD}(?=[ \t]*=(?!=))", Name.Attribute),
            (rf"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?{_WHOLE}", Number),
            (_TEXT, String.Double),
            (_WORD, Name),
            (r"--|->|[<>=!]=|[-+*/<>=]", Operator),
            (r"[(){}\[\],:.]", Punctuation),
            (r".", Text),
        ],
        "embedding": [(rf"(in|out){_WHOLE}", Keyword.Constant), include("statement")],
        "predicate": [
            (rf"(and|or|not){_WHOLE}", Operator.Word),
            (r"(abs|min|max|distance|edge|in)(?=\s*\()", Name.Builtin),
            include("statement"),
        ],
    }
