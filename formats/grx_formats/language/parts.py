"""Cuts a large file between its blocks, so that several cores can read it, and none need hold all of it."""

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
    rf'{_GAP}(?P<header>(?:{_HEADER}{_GAP})*+)(?:graph|grammar|model)\b(?:[^{{}}"#;\n]++|{_TEXT})*+{_braces(3)}'
    r"[^\S\n]*+(?:#[^\n]*+)?(?:\n|\Z)"
)


@dataclass(frozen=True)
class Stretch:
    """Whole blocks, under the statements that open their file."""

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


def stretches(language: str, file: str, text: str) -> Iterator[Stretch]:
    """None for a file that has one block, changes its header on the way, or is laid out in a rare way."""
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
        yield Stretch(language, file, header if start else "", text[start:stop], line, before)
        line += text.count("\n", start, stop)
