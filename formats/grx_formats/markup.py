"""XML in and out, for every plugin: bounded entities and nesting, and faults with their line."""

import re
from functools import partial
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import DefusedXMLParser

from grx import GrxError, limits
from grx.values import Value

DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>'

_LINE = "#line"  # where an element keeps its line number; no attribute can have this name
_SPACE = "http://www.w3.org/XML/1998/namespace}space"
_EXPANDED = 10_000_000
_TRUTH = {"true": True, "1": True, "false": False, "0": False}
_UNWRITABLE = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_SPECIAL = re.compile(r'[&<>"\t\n\r]')
_ESCAPES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "\t": "&#9;", "\n": "&#10;", "\r": "&#13;"}


def parse(path: Path, root: str | None = None, *, abbreviations: bool = False) -> Element:
    """The document, with no namespaces in its tags. Entities are refused, but perhaps for `abbreviations`."""
    data = path.read_bytes()
    if data.count(b"<node") > limits.NODES:  # counted in the bytes, before memory is spent on them
        largest = max(graph.count(b"<node") for graph in data.split(b"<graph"))
        limits.require_within(largest, limits.NODES, "nodes")
    try:
        document = _tree(data, abbreviations)
    except expat.ExpatError as error:
        fault = expat.ErrorString(error.code)
        raise GrxError(f"line {error.lineno}, column {error.offset + 1}: malformed XML: {fault}") from error
    except DefusedXmlException as error:
        raise GrxError("the file declares XML entities, which grx does not read") from error
    except (LookupError, ValueError) as error:
        raise GrxError(f"the file's encoding cannot be read ({error}); save it as UTF-8") from error
    if root and document.tag != root:
        raise fault_at(document, f"expected <{root}>, but the document is a <{document.tag}>")
    return document


def _tree(data: bytes, abbreviations: bool) -> Element:
    """defusedxml's guarded parser, feeding the standard library's fast tree builder directly."""
    builder, depth = TreeBuilder(), 0
    parser: Any = DefusedXMLParser().parser

    def start(tag: str, attributes: dict[str, Any]) -> None:
        nonlocal depth
        if (depth := depth + 1) > limits.NESTING:
            limits.require_within(depth, limits.NESTING, "levels of nesting")
        attributes[_LINE] = parser.CurrentLineNumber
        builder.start(tag.rpartition("}")[2], attributes)

    def end(tag: str) -> None:
        nonlocal depth
        depth -= 1
        builder.end(tag)

    parser.ordered_attributes = False
    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.CharacterDataHandler = builder.data
    parser.DefaultHandlerExpand = parser.CommentHandler = parser.ProcessingInstructionHandler = None
    parser.SkippedEntityHandler = _refuse_entity
    if abbreviations:
        parser.EntityDeclHandler = partial(_require_abbreviation, data.count(b"&"))
    parser.Parse(data, True)
    return builder.close()


def _require_abbreviation(uses: int, name: str, is_parameter: bool, text: str | None, *_: object) -> None:
    """Let an entity pass if it is plain text, as Illustrator's are, and all its `uses` stay small."""
    if is_parameter or text is None or "&" in text:
        raise GrxError(
            f"the XML entity {name} refers to a file or to other entities, which grx does not read"
        )
    limits.require_within(uses * len(text), _EXPANDED, "characters that XML entities may stand for")


def _refuse_entity(name: str, _: bool) -> None:
    raise GrxError(f"the file uses the XML entity &{name};, which grx does not read")


def fault_at(element: Element, message: str) -> GrxError:
    return GrxError(f"line {element.get(_LINE)}: {message}")


def required(element: Element, name: str) -> str:
    if (value := element.get(name)) is None:
        raise fault_at(element, f"<{element.tag}> lacks its {name}=")
    return value


def content(element: Element, kind: str) -> Value:
    """The text of an element as a value of the type that its file names. Padding is dropped."""
    text, kind = element.text or "", kind.lower()
    try:
        if kind in ("float", "double"):
            return float(text)
        if kind in ("int", "integer", "long"):
            return int(text) if text.strip().lstrip("+-").isdecimal() else float(text)
        if kind in ("bool", "boolean"):
            return _TRUTH[text.strip().lower()]
        if kind == "vector":
            return tuple(map(float, text.split()))
    except (KeyError, ValueError) as error:
        raise fault_at(element, f"{text.strip()[:40]!r} is not a value of the type {kind}") from error
    return text if is_verbatim(element) else text.strip()


def is_verbatim(element: Element) -> bool:
    return element.get(_SPACE) == "preserve"


def escaped(text: str) -> str:
    """`text` as it must stand in an element or between double quotes."""
    if found := _UNWRITABLE.search(text):
        raise GrxError(f"XML cannot hold the character {found[0]!r} of {text[:40]!r}; write .ieg or .json")
    return _SPECIAL.sub(lambda special: _ESCAPES[special[0]], text)


def serialised(element: Element) -> str:
    """A parsed element as XML again, with no text but that of a style sheet."""
    attributes = "".join(f' {name}="{escaped(value)}"' for name, value in element.items() if name != _LINE)
    text = escaped(element.text or "") if element.tag == "style" else ""
    return f"<{element.tag}{attributes}>{text}{''.join(map(serialised, element))}</{element.tag}>"


def element_for(value: Value, tag: str, attributes: str = "") -> str:
    """The element that `content` reads back as `value`."""
    if isinstance(value, str):
        attributes += "" if value and value == value.strip() else ' xml:space="preserve"'
        text = escaped(value)
    else:
        text = " ".join(map(repr, value)) if isinstance(value, tuple) else repr(value).lower()
    return f"<{tag}{attributes}>{text}</{tag}>"
