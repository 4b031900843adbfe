"""Pictures as data, which any plugin can build and `grx.write` renders. All text is drawn as it stands."""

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

__all__ = ["Chart", "Layer", "Pair", "Panel", "Picture", "Series", "Tone"]

Tone: TypeAlias = Literal["plain", "faint", "matched", "missing", "extra", "deviating"]
"""The part that a node or an edge plays, which sets its colour."""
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
    """A `graph` in one `tone`, but for `node_tones` by node number and `edge_tones` by row of its edges.

    Without `node_texts` and `edge_texts`, a small graph shows its labels and ids; `{}` shows none. A graph in
    3D is projected, and one with no coordinates is laid out, by `directions` if it has none of its own.

    >>> layer = Layer(grx.Graph([(0, 0), (4, 0)]), node_tones={1: "deviating"}, node_texts={1: "too far"})
    """

    graph: Graph
    tone: Tone = "plain"
    node_tones: Mapping[int, Tone] = field(default_factory=dict)
    edge_tones: Mapping[int, Tone] = field(default_factory=dict)
    node_texts: Mapping[int, str] | None = None
    edge_texts: Mapping[int, str] | None = None
    directions: Directions | None = None

    def _check(self) -> None:
        _require_tones(self.tone, *self.node_tones.values(), *self.edge_tones.values())
        nodes = *self.node_tones, *(self.node_texts or ())
        edges = *self.edge_tones, *(self.edge_texts or ())
        for what, named, count in ("node", nodes, len(self.graph)), ("edge", edges, len(self.graph.edges)):
            if astray := [number for number in named if not 0 <= number < count]:
                raise GrxError(f"the picture names {what} {astray[0]}, but the graph has {count} {what}s")


@dataclass(frozen=True, eq=False)
class Panel(_Part):
    """`layers` of ink and graphs, back to front. The `caption`'s first line stands above, the rest below.

    >>> panel = Panel([grx.Ink(strokes=[[(0, 0), (2, 1), (4, 0)]]), grx.Graph([(0, 0), (4, 0)])], "a dash")
    """

    layers: Sequence[Ink | Graph | Layer]
    caption: str = ""


@dataclass(frozen=True, eq=False)
class Pair(_Part):
    """Two graphs under a `caption`, with lines by `mapping`: for each node of `left`, one of `right` or -1.

    Nodes with no tone of their own are "matched", or else "extra" on the left and "missing" on the right.

    >>> pair = Pair(grx.Graph([(0, 0), (4, 0)]), grx.Graph([(0, 0)]), [0, -1], "one node is extra")
    """

    left: Graph | Layer
    right: Graph | Layer
    mapping: Sequence[int] | Ints
    caption: str = ""

    def _check(self) -> None:
        vars(self)["mapping"] = mapping = as_mapping(self.mapping, "the mapping")
        a, b = (side.graph if isinstance(side, Layer) else side for side in (self.left, self.right))
        require_fit(mapping, len(a), len(b), "the mapping")


@dataclass(frozen=True, eq=False)
class Series(_Part):
    """A chart's line called `name`, through `x` (numbers or names) and `y`, in a band of ± `error`.

    >>> series = Series("accuracy", x=[1, 5, 20], y=[0.8, 0.9, 0.95], error=[0.05, 0.02, 0.01])
    """

    name: str
    x: Numbers | Sequence[str]
    y: Numbers
    error: Numbers | None = None

    def _check(self) -> None:
        if any(len(part) != len(self.x) for part in (self.y, self.error) if part is not None):
            raise GrxError(f"the series {self.name!r} needs one y, and one error if any, for each x")


@dataclass(frozen=True, eq=False)
class Chart(_Part):
    """A line chart of `series`, with a `caption`, an `x_label`, a `y_label` and perhaps a fixed `y_range`.

    Series of one name look alike in all the charts of a picture.

    >>> chart = Chart([Series("mine", [1, 5], [0.8, 0.9])], "examples", "accuracy", y_range=(0, 1))
    """

    series: Sequence[Series]
    x_label: str = ""
    y_label: str = ""
    caption: str = ""
    y_range: tuple[float, float] | None = None


@dataclass(frozen=True, eq=False)
class Picture(_Part):
    """`panels` in rows of `columns`, under a `title`. The `legend` says what tones mean.

    >>> grx.write(Picture([Panel([grx.Graph([(0, 0), (4, 0)])])], legend={"plain": "input"}), "dash.svg")
    """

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
