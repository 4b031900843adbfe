"""A description of a picture, which any plugin can build and `grx.write(picture, "a.svg")` renders.

    doubtful = Layer(graph, node_tones={3: "deviating"}, node_texts={3: "too far left"})
    Picture([Panel([scan, doubtful], "questioned"), Panel([prototype], "class A")])

All text is drawn as it stands.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from types import MappingProxyType
from typing import Literal, TypeAlias, get_args

from grx.errors import GrxError, unknown
from grx.formats import as_text
from grx.values.arrays import Floats, Ints, as_mapping, require_fit
from grx.values.directions import Directions
from grx.values.graph import Graph
from grx.values.ink import Ink

Tone: TypeAlias = Literal["plain", "faint", "matched", "missing", "extra", "deviating"]
Numbers: TypeAlias = Sequence[float] | Floats


@dataclass(frozen=True, eq=False)
class _Part:
    """Keeps its own unchangeable copy of each list and dict that it is given."""

    def __post_init__(self) -> None:
        for name in (part.name for part in fields(self)):
            if isinstance(value := getattr(self, name), list | dict):
                vars(self)[name] = tuple(value) if isinstance(value, list) else MappingProxyType(dict(value))
        self._check()

    def _check(self) -> None:
        pass

    def _repr_svg_(self) -> str:
        return as_svg(self)


@dataclass(frozen=True, eq=False)
class Layer(_Part):
    """A graph, with tones and texts by node number and by row of `graph.edges`.

    Without texts, a small graph shows its labels and ids; `{}` shows none. A graph with no coordinates is
    laid out, and one in 3D is projected.
    """

    graph: Graph
    tone: Tone = "plain"  # of whatever has none of its own
    node_tones: Mapping[int, Tone] = field(default_factory=dict)
    edge_tones: Mapping[int, Tone] = field(default_factory=dict)
    node_texts: Mapping[int, str] | None = None
    edge_texts: Mapping[int, str] | None = None
    directions: Directions | None = None  # by which to lay out a right side, which has none of its own

    def _check(self) -> None:
        _require_tones(self.tone, *self.node_tones.values(), *self.edge_tones.values())
        nodes, edges = (
            (*self.node_tones, *(self.node_texts or ())),
            (*self.edge_tones, *(self.edge_texts or ())),
        )
        for what, named, count in ("node", nodes, len(self.graph)), ("edge", edges, len(self.graph.edges)):
            if astray := [number for number in named if not 0 <= number < count]:
                raise GrxError(f"the picture names {what} {astray[0]}, but the graph has {count} {what}s")


@dataclass(frozen=True, eq=False)
class Panel(_Part):
    """Ink and graphs in one frame of coordinates, the first at the back."""

    layers: Sequence[Ink | Graph | Layer]
    caption: str = ""  # its first line stands above the panel, and any others below


@dataclass(frozen=True, eq=False)
class Pair(_Part):
    """Two graphs side by side at one size, with a line from each node on the left to its partner.

    Nodes with no tone of their own are "matched", or else "extra" on the left and "missing" on the right.
    """

    left: Graph | Layer
    right: Graph | Layer
    mapping: Sequence[int] | Ints  # for each node on the left, its node on the right, or -1
    caption: str = ""

    def _check(self) -> None:
        vars(self)["mapping"] = mapping = as_mapping(self.mapping, "the mapping")
        a, b = (side.graph if isinstance(side, Layer) else side for side in (self.left, self.right))
        require_fit(mapping, len(a), len(b), "the mapping")


@dataclass(frozen=True, eq=False)
class Series(_Part):
    """A line of a chart, with a band from y - error to y + error. Its x are numbers or names."""

    name: str
    x: Numbers | Sequence[str]
    y: Numbers
    error: Numbers | None = None

    def _check(self) -> None:
        if any(len(part) != len(self.x) for part in (self.y, self.error) if part is not None):
            raise GrxError(f"the series {self.name!r} needs one y, and one error if any, for each x")


@dataclass(frozen=True, eq=False)
class Chart(_Part):
    """A line chart. Series of one name look alike in all the charts of a picture."""

    series: Sequence[Series]
    x_label: str = ""
    y_label: str = ""
    caption: str = ""
    y_range: tuple[float, float] | None = None


@dataclass(frozen=True, eq=False)
class Picture(_Part):
    """Panels in rows. The legend says what tones mean, as in {"missing": "not found in the input"}."""

    panels: Sequence[Panel | Pair | Chart]
    title: str = ""
    legend: Mapping[Tone, str] = field(default_factory=dict)
    columns: int | None = None

    def _check(self) -> None:
        _require_tones(*self.legend)

    @classmethod
    def joined(cls, pictures: "Sequence[Picture]", title: str = "", columns: int | None = None) -> "Picture":
        """One picture with the panels and legends of all `pictures`, under `title` and in `columns`."""
        legend = {tone: words for picture in pictures for tone, words in picture.legend.items()}
        return cls([panel for picture in pictures for panel in picture.panels], title, legend, columns)


def as_svg(item: object) -> str:
    """A picture, a panel, a graph or a grammar as an SVG document."""
    return as_text([item], ".svg")


def _require_tones(*tones: str) -> None:
    for tone in set(tones) - set(get_args(Tone)):
        raise unknown("tone", str(tone), get_args(Tone))
