"""Recent CSS that drawing programs write and resvg would drop in silence, spelt the old way."""

import re
from xml.etree.ElementTree import Element

_VALUE = r"((?:[^(),]|\([^()]{0,99}\)){1,99})"
_DEFINITION = re.compile(r"(--[\w-]{1,99})\s*:([^;}]{1,99})")
_VARIABLE = re.compile(rf"var\(\s*(--[\w-]+)\s*(?:,{_VALUE})?\)")
_LIGHT_DARK = re.compile(rf"light-dark\({_VALUE},{_VALUE}\)")
_SLASHED = re.compile(r"(rgb|hsl)a?\(\s*([\d.%]+)\s+([\d.%]+)\s+([\d.%]+)\s*/\s*(\d*\.?\d+)(%?)\s*\)")


def resolve_colours(document: Element) -> None:
    """Replace `var()`, `light-dark()` and `rgb(r g b / a)`. A variable has its first value everywhere."""
    sheets = list(document.iter("style"))
    texts = [sheet.text or "" for sheet in sheets] + [one.get("style", "") for one in document.iter()]
    variables = dict(reversed(_DEFINITION.findall(";".join(texts))))

    def resolved(text: str) -> str:
        if "(" not in text:
            return text
        text = _VARIABLE.sub(lambda found: (variables.get(found[1]) or found[2] or "none").strip(), text)
        return _SLASHED.sub(_with_commas, _LIGHT_DARK.sub(r"\1", text))

    for sheet in sheets:
        sheet.text = resolved(sheet.text or "")
    for element in document.iter():
        for name in element.attrib.keys() & {
            "style",
            "fill",
            "stroke",
            "stroke-width",
            "stop-color",
            "color",
        }:
            element.set(name, resolved(element.attrib[name]))


def _with_commas(colour: re.Match[str]) -> str:
    alpha = float(colour[5]) / (100 if colour[6] else 1)
    return f"{colour[1]}a({colour[2]},{colour[3]},{colour[4]},{alpha})"
