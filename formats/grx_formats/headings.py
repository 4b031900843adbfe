"""The headings under which tools write coordinates."""

import re
from collections.abc import Sequence

_UNIT = r"(?:[ _.]+(?:px|pixels?|[nuµμmck]?m|microns?)\.?|\s*[(\[].*[)\]])?"


def _beside(word: str) -> str:
    return rf"(?:(?:{word})[ _.-]?([xyz])|([xyz])[ _.-]?(?:{word})){_UNIT}"


_XYZ = {axis: axis for axis in "xyz"}
_MAP = {"east": "x", "north": "y", "lon": "x", "lng": "x", "lat": "y"}
_ARRAY = {"0": "0", "1": "1", "2": "2", "3": "3"}  # numbered as an image's axes: x is the last
# Each convention, best first: a pattern whose group names an axis, and what the names mean.
_CONVENTIONS = [
    (re.compile(pattern), axes)
    for pattern, axes in [
        (_beside("|pos|position|coord|coordinate"), _XYZ),
        (_beside("centroid|cent(?:er|re)|location[_ ]center"), _XYZ),  # QuPath, CellProfiler
        (r"([xyz])m", _XYZ),  # Fiji's centre of mass
        (r"(?:centroid|axis)[-_.]([0-3])", _ARRAY),  # scikit-image, napari
        (r"(?:centroid_weighted|weighted_centroid)[-_.]([0-3])", _ARRAY),
        (r"(row)|(col)(?:umn)?", {"row": "y", "col": "x"}),
        (rf"(?:(east|north)(?:ing)?|(lon)(?:g|gitude)?|(lng)|(lat)(?:itude)?){_UNIT}", _MAP),
    ]
]
_UNNAMED = re.compile(r"[vx]?[0-9]+|\[,[0-9]\]")  # what pandas and R call the columns of a bare matrix


def named_axes(header: Sequence[str]) -> dict[str, list[int]]:
    """The columns that claim x, y and perhaps z, by the first convention that has both x and y."""
    headings = [heading.lower() for heading in header]
    for pattern, meanings in _CONVENTIONS:
        axes: dict[str, list[int]] = {}
        for column, heading in enumerate(headings):
            if found := pattern.fullmatch(heading):
                axes.setdefault(meanings[found[found.lastindex or 0]], []).append(column)
        if meanings is _ARRAY and axes.keys() in ({"0", "1"}, {"0", "1", "2"}):
            axes = {axis: axes[number] for axis, number in zip("xyz", sorted(axes)[::-1], strict=False)}
        if {"x", "y"} <= axes.keys():
            return axes
    return {}


def is_unnamed(heading: str) -> bool:
    return _UNNAMED.fullmatch(heading.lower()) is not None
