"""Splits a large file into chunks of whole blocks, which can be parsed in parallel and one at a time."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from grx.diagnostics import SourceError
from grx_formats.language.reading import items_of
from grx_formats.language.report import Report

_PART = 8_000  # characters

_TEXT = r'"(?:[^"\\\n]|\\.)*+"'
_GAP = r"(?:\s|#[^\n]*+)*+"
_HEADER = rf'(?:version|directions|relations)\b(?:[^{{}}"#;\n]++|{_TEXT})*+'


def _braces(depth: int) -> str:
    inner = f"|{_braces(depth - 1)}" if depth else ""
    return rf'\{{(?:[^{{}}"#]++|{_TEXT}|#[^\n]*+{inner})*+\}}'


_BLOCK = re.compile(
    rf'{_GAP}(?P<header>(?:{_HEADER}{_GAP})*+)(?:graph|digraph|grammar|model)\b(?:[^{{}}"#;\n]++|{_TEXT})*+{_braces(3)}'
    r"[^\S\n]*+(?:#[^\n]*+)?(?:\n|\Z)"
)


@dataclass(frozen=True)
class Chunk:
    """Consecutive blocks, with the header statements of their file."""

    language: str
    file: str
    header: str
    text: str
    line: int  # the lines before it
    blocks: int  # the blocks before it

    def items(self) -> list[object]:
        try:
            return self._items(0)
        except SourceError:
            return self._items(self.line - self.header.count("\n"))  # again, for the true line numbers

    def _items(self, padding: int) -> list[object]:
        return list(items_of(self.language, Report(self.file, self.header + "\n" * padding + self.text)))


def chunks(language: str, file: str, text: str) -> Iterator[Chunk]:
    """Yields nothing if the file has one block, changes its header midway, or has an unusual layout."""
    cuts, header, end, blocks = [(0, 0)], "", 0, 0
    while found := _BLOCK.match(text, end):
        if not blocks:
            header, opening = text[: found.end("header")], found["header"].split()
        elif found["header"] and found["header"].split() != opening:
            return
        if end - cuts[-1][0] >= _PART:
            cuts.append((end, blocks))
        end, blocks = found.end(), blocks + 1
    if len(cuts) < 2 or len(header) > _PART or not re.fullmatch(_GAP, text[end:]):
        return
    line = 0
    for (start, before), (stop, _) in zip(cuts, [*cuts[1:], (len(text), blocks)], strict=True):
        yield Chunk(language, file, header if start else "", text[start:stop], line, before)
        line += text.count("\n", start, stop)
