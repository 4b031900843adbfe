"""The two formats, as the registry sees them."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO, ClassVar

from grx import GrxError, SourceFormat
from grx.diagnostics import Diagnostic, SourceError
from grx_formats.items import encoded, named, only_graphs, read_text, told_apart
from grx_formats.language.report import Report

if TYPE_CHECKING:
    from grx import Grammar
    from grx_formats.language.parts import Chunk


class _Language(SourceFormat):
    language: ClassVar[str]

    def read(self, path: Path) -> Iterable[object]:
        from grx_formats.language.reading import items_of

        return items_of(self.language, Report(str(path), read_text(path)))

    def parts(self, path: Path) -> Iterable[Callable[[], Iterable[object]]]:
        from grx_formats.language.parts import chunks

        return (partial(self._part, one) for one in chunks(self.language, str(path), read_text(path)))

    def _part(self, chunk: "Chunk") -> Iterable[object]:
        return chunk.items()

    def check(self, path: Path, engine: str) -> list[Diagnostic]:
        from grx_formats.language.reading import items_of

        report = Report(str(path), read_text(path))
        try:
            for _ in items_of(self.language, report, engine):
                pass
        except SourceError as error:
            return error.diagnostics
        return report.in_order()

    def tidied(self, path: Path) -> bytes:
        from grx_formats.language.formatting import formatted

        return encoded(formatted(self.language, Report(str(path), read_text(path))))


class Ieg(_Language):
    """Drawings, IE graphs and random graphs as text."""

    language = "ieg"

    def read(self, path: Path) -> Iterable[object]:
        return told_apart(only_graphs(list(super().read(path)), path), path)

    def _part(self, chunk: "Chunk") -> Iterable[object]:
        return named(only_graphs(chunk.items(), path := Path(chunk.file)), path, chunk.blocks + 1)

    def write(self, items: Sequence[Any], file: BinaryIO, path: Path) -> None:
        from grx_formats.language.writing import graph_texts

        _write_paragraphs(graph_texts(only_graphs(items, path)), file)


class Grm(_Language):
    """Graph grammars as text."""

    language = "grm"

    def revised(self, path: Path, grammar: "Grammar") -> bytes:
        from grx_formats.language.revising import revised

        return encoded(revised(Report(str(path), read_text(path)), grammar))

    def write(self, items: Sequence[Any], file: BinaryIO, path: Path) -> None:
        from grx import Grammar, Settings
        from grx_formats.language.writing import grammar_texts

        for item in items:
            if not isinstance(item, Grammar | Settings):
                found = type(item).__name__.lower()
                raise GrxError(
                    f"a .grm file holds grammars, not a {found}; `grx infer` makes one from graphs"
                )
        _write_paragraphs(grammar_texts(items), file)


def _write_paragraphs(paragraphs: Iterable[str], file: BinaryIO) -> None:
    for i, paragraph in enumerate(paragraphs):
        file.write(encoded(f"\n{paragraph}\n" if i else f"{paragraph}\n"))
