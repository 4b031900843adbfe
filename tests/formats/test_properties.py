"""Seeded properties of every reader and writer."""

import os
import re
import warnings

import pytest
from pygments.lexers import get_lexer_for_filename
from pygments.token import Error

import grx
from grx.diagnostics import SourceError
from grx.files import Reader
from grx.formats import format_for
from grx_formats.language.parser import Parser
from grx_formats.language.report import Report
from tests.formats.generators import Random

ROUNDS = int(os.environ.get("GRX_ROUNDS", 100))


def written(random, path):
    make = random.grammar if path.suffix == ".grm" else random.graph
    items = random.several(make, 2, 1)
    grx.write(items, path)
    return items


def tidied(path):
    return format_for(path, "reads")().tidied(path)


@pytest.mark.parametrize("suffix", ["ieg", "gxl", "graphml", "json"])
def test_graphs_read_back_equal(tmp_path, suffix):
    path = tmp_path / f"a.{suffix}"
    for seed in range(ROUNDS):
        graphs, again = written(Random(seed), path), grx.read_all(path)
        assert again == graphs, seed
        for graph, twin in zip(graphs, again, strict=True):
            assert (twin.ids, twin.name, twin.category) == (graph.ids, graph.name, graph.category), seed
            assert twin.edges.tolist() == graph.edges.tolist(), seed
            assert repr(sorted(twin.graph_attributes.items())) == repr(sorted(graph.graph_attributes.items()))


def test_graphs_return_from_networkx_equal():
    for seed in range(ROUNDS):
        graph = Random(seed).graph()
        twin = grx.Graph.from_networkx(graph.to_networkx())
        assert (twin, twin.ids, twin.name, twin.category) == (graph, graph.ids, graph.name, graph.category), (
            seed
        )


def test_grammars_read_back_equal(tmp_path):
    path = tmp_path / "a.grm"
    for seed in range(ROUNDS):
        grammars, again = written(Random(seed), path), Reader().items(path)
        assert again == grammars, seed
        assert [grammar.name for grammar in again] == [grammar.name for grammar in grammars]


@pytest.mark.parametrize("suffix", ["ieg", "grm"])
def test_what_is_written_is_tidy_and_highlighted_whole(tmp_path, suffix):
    path = tmp_path / f"a.{suffix}"
    lexer = get_lexer_for_filename(path)
    for seed in range(ROUNDS // 3):
        written(Random(seed), path)
        assert tidied(path).decode() == path.read_text("utf-8"), seed
        tokens = list(lexer.get_tokens(path.read_text("utf-8")))
        assert "".join(text for _, text in tokens) == path.read_text("utf-8")
        assert Error not in dict(tokens)


def scrambled(random, text, suffix):
    """The same tokens with other spaces, line breaks and comments between them; and those comments."""
    tokens, parts, comments, depth = [], [], [], 0
    list(Parser(suffix, Report("", text), tokens).statements())

    def line_break():
        comments.append(f"# note {len(comments)}; {{")
        return random.choice([f" {comments[-1]}\n", f"\n\n\n\t{comments[-1]}  \n\n"])

    for kind, token in tokens:
        if kind == "_NEWLINE":
            token = random.choice([";", "\n", " ;;\n\n", line_break])
        elif (depth or kind in ("OPEN", "OPEN_SET")) and parts[-1] and random.random() < 0.2:
            parts.append(random.choice(["\n", line_break]))
        parts[-1:] = [part() if callable(part) else part for part in parts[-1:]]
        depth += (token in ("(", "[") or kind == "OPEN_SET") - (token in (")", "]") or kind == "_CLOSE_SET")
        parts += [
            token() if callable(token) else token,
            "" if kind == "OWNER" else random.choice([" ", "\t  "]),
        ]
    return "".join(parts), comments


@pytest.mark.parametrize("suffix", ["ieg", "grm"])
def test_fmt_keeps_meaning_and_comments_and_settles(tmp_path, suffix):
    path = tmp_path / f"a.{suffix}"
    for seed in range(ROUNDS // 2):
        random = Random(seed)
        items = written(random, path)
        text, comments = scrambled(random, path.read_text("utf-8"), suffix)
        path.write_text(text, "utf-8")
        assert Reader().items(path) == items, seed
        path.write_bytes(once := tidied(path))
        assert Reader().items(path) == items, seed
        assert re.findall("# note.*", once.decode()) == comments, seed
        assert tidied(path).decode() == once.decode(), seed


@pytest.mark.parametrize("suffix", ["ieg", "grm"])
def test_an_edited_source_gives_values_or_diagnostics(tmp_path, suffix):
    path, refused = tmp_path / f"a.{suffix}", 0
    for seed in range(2 * ROUNDS):
        random = Random(seed)
        written(random, path)
        path.write_text(random.edited(path.read_text("utf-8")), "utf-8")
        try:
            items = Reader().items(path)
        except SourceError as error:
            refused += 1
            for found in error.diagnostics:
                assert found.help and found.span.line <= path.read_text("utf-8").count("\n") + 1, seed
                assert not re.search(r"[A-Z]{4}|`None`|\$END", found.message + found.help), seed
            assert f"{path}:" in str(error)
        else:
            path.write_bytes(tidied(path))
            assert Reader().items(path) == items, seed
    assert ROUNDS < refused < 2 * ROUNDS


@pytest.mark.parametrize("suffix", ["gxl", "graphml", "json", "csv"])
def test_an_edited_file_gives_graphs_or_a_message(tmp_path, suffix):
    path, refused = tmp_path / f"a.{suffix}", 0
    warnings.simplefilter("ignore", grx.GrxWarning)
    for seed in range(2 * ROUNDS):
        random = Random(seed)
        graph = next(g for g in iter(random.graph, None) if suffix != "csv" or g.points is not None)
        grx.write(graph, path)
        path.write_text(random.edited(path.read_text("utf-8")), "utf-8")
        try:
            grx.read_all(path)
        except grx.GrxError as error:
            refused += 1
            assert str(path) in str(error)
    assert 0 < refused < 2 * ROUNDS
