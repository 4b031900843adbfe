"""Pairs with their true matches, and starting mappings, from JSON."""

import json
from collections.abc import Callable, Iterator
from contextlib import suppress
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from grx import limits
from grx.errors import GrxError, located, unknown
from grx.values.arrays import Ints, as_mapping, require_fit
from grx.values.graph import Graph
from grx_cli.experiments.workloads import Case, Workload
from grx_cli.samples import Sample

_GRAPH_KEYS = "points", "edges", "labels"
_STRUCTURE_KEYS = "attributes", "edge_labels", "edge_attributes", "directed"  # of a graph without points


def read_pairs(path: Path, report: Callable[[GrxError], None]) -> Workload:
    """Pairs as {"a": {"points", "edges"}, "b": {...}, "truth": [...]}. Bad ones go to `report`."""
    models: list[Sample] = []
    cases = []
    for name, record in _records(path, report):
        try:
            with located(name):
                a, b, truth = _pair(record)
        except GrxError as error:
            report(error)
            continue
        cases.append(Case(Sample(name, a, ""), range(len(models), len(models) + 1), truth))
        models.append(Sample("b", b, ""))
    if not cases:
        raise GrxError(f"{path}: the file holds no pair")
    return Workload(models, cases)


def read_start(path: Path) -> Ints:
    """A mapping from JSON: a list, or a document with the key "mapping", as `grx run --json` prints it."""
    document = _parsed(_text(path), path)
    with located(path):
        return _mapping(
            document.get("mapping", "") if isinstance(document, dict) else document, "the mapping"
        )


def _records(path: Path, report: Callable[[GrxError], None]) -> Iterator[tuple[str, Any]]:
    """The named values of a file that has a whole object on some line, or else is one JSON document."""
    text = _text(path)
    lines = [(number, line) for number, line in enumerate(text.split("\n"), 1) if line.strip()]
    if text.lstrip().startswith("[") or not any(_is_object(line) for _, line in lines):
        document = _parsed(text, path) if lines else []
        for number, record in enumerate(document if isinstance(document, list) else [document], 1):
            yield f"{path}, pair {number}", record
        return
    for number, line in lines:
        try:
            yield f"{path}:{number}", _parsed(line, path, number)
        except GrxError as error:
            report(error)


def _is_object(line: str) -> bool:
    with suppress(RecursionError, ValueError):
        return isinstance(json.loads(line), dict)
    return False


def _text(path: Path) -> str:
    with located(path):
        limits.require_within(path.stat().st_size, limits.FILE_BYTES, "bytes")
        try:
            return path.read_text("utf-8-sig")
        except UnicodeDecodeError as error:
            raise GrxError("the file is not UTF-8 text") from error


def _parsed(text: str, path: Path, line: int = 1) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        place = f"{path}:{line + error.lineno - 1}"
        raise GrxError(f"{place}: not valid JSON at character {error.colno}: {error.msg}") from error
    except (RecursionError, ValueError) as error:
        raise GrxError(f"{path}:{line}: the JSON is nested too deeply, or a number is too long") from error


def _pair(record: Any) -> tuple[Graph, Graph, Ints]:
    if not isinstance(record, dict) or not {"a", "b", "truth"} <= record.keys():
        raise GrxError('expected an object with "a", "b" and "truth"')
    a, b = _graph(record, "a"), _graph(record, "b")
    require_fit(truth := _mapping(record["truth"], '"truth"'), len(a), len(b), '"truth"')
    return a, b, truth


def _graph(record: dict[str, Any], side: str) -> Graph:
    with located(f'"{side}"'):
        if not isinstance(part := record[side], dict) or not part.keys() & {"points", "edges"}:
            raise GrxError('expected an object with "points", "edges" or both')
        absent = [key for key in _GRAPH_KEYS if key not in part]
        for key in part:
            if get_close_matches(key.lower(), absent, cutoff=0.8):  # other keys are the user's own
                raise unknown("key", key, absent)
        if not isinstance(labels := part.get("labels"), list | None):
            raise GrxError('"labels" must be a list')
        structure = {key: part[key] for key in _STRUCTURE_KEYS if key in part and part.get("points") is None}
        return Graph(part.get("points"), part.get("edges"), labels=labels, **structure)


def _mapping(given: Any, what: str) -> Ints:
    return as_mapping([-1 if n is None else n for n in given] if isinstance(given, list) else given, what)
