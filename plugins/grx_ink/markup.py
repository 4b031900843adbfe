from pathlib import Path
from xml.etree.ElementTree import Element, ParseError

from defusedxml.ElementTree import fromstring

from grx.errors import GrxError


def parse(path: Path, root: str) -> Element:
    try:
        document = fromstring(path.read_bytes())
    except (ParseError, ValueError, LookupError) as error:
        raise GrxError(f"malformed XML: {error}") from error
    for element in document.iter():
        element.tag = element.tag.rpartition("}")[2]
    if document.tag != root:
        raise GrxError(f"expected <{root}>, but the document is a <{document.tag}>")
    return document


def fault_at(element: Element, message: str) -> GrxError:
    return GrxError(message)
