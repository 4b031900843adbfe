"""Productions (l, D, C, f) and their embedding rules."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, TypeAlias

from grx.errors import GrxError
from grx.values.arrays import coordinates
from grx.values.graph import Graph
from grx.values.labels import NO_ATTRIBUTES, Attributes, Label, Nonterminal, as_attributes, as_label
from grx.values.predicates import Expression

Side: TypeAlias = Literal["in", "out"]

BLANK = "_"  # what rules and random labels call the label of a node that has none

# Attributes that sampling honours, on the nodes and edges of right sides and start graphs.
PRESENCE = "presence"  # the probability that the node or edge is there at all
SPREAD = "spread"  # the standard deviation of a node's position; "NAME.spread" is that of an attribute


@dataclass(frozen=True, slots=True)
class Image:
    """(a, b, g2, d2): join each new node labelled `node` to the old `neighbour`, by an edge `label`.

    None stands for `*`: any node, any neighbour, or the label that the old edge had. The new edge has
    the old one's attributes and no curve, unless the image gives its own.
    """

    node: Label | None
    neighbour: Label | None
    label: Label | None
    side: Side  # seen from the new node
    attributes: Attributes = NO_ATTRIBUTES
    curve: tuple[tuple[float, ...], ...] = ()  # the points that the edge passes, from its source on

    def __post_init__(self) -> None:
        for part in ("node", "neighbour", "label"):
            object.__setattr__(self, part, as_label(getattr(self, part)))
        object.__setattr__(self, "attributes", as_attributes(self.attributes))
        course = coordinates(self.curve, "curve point", (2, 3)).tolist() if len(self.curve) else ()
        object.__setattr__(self, "curve", tuple(map(tuple, course)))


@dataclass(frozen=True, slots=True)
class Rule:
    """C(label, side) = images. None stands for any label. With no images, the rule drops its edges."""

    label: Label | None
    side: Side  # seen from the rewritten node
    images: tuple[Image, ...]

    def __post_init__(self) -> None:
        object.__setattr__(self, "label", as_label(self.label))
        object.__setattr__(self, "images", tuple(self.images))


@dataclass(frozen=True, slots=True, init=False)
class Production:
    """`left` -> `right`, whose first node is the root. The grammar that holds a production checks it."""

    left: Nonterminal
    right: Graph  # its `directions` are None, and its edges run as they are listed
    probability: float
    rules: tuple[Rule, ...]
    keep: frozenset[Side]  # the sides on which edges that no rule matches stay on the root
    where: Expression | None

    def __init__(
        self,
        left: Nonterminal | str,
        right: Graph,
        probability: float = 1.0,
        rules: Iterable[Rule] = (),
        keep: Iterable[Side] | Side = (),
        where: Expression | None = None,
    ) -> None:
        put = object.__setattr__
        put(self, "left", left if isinstance(left, Nonterminal) else Nonterminal(str(left)))
        put(self, "right", as_side(right))
        put(self, "probability", probability)
        put(self, "rules", tuple(rules))
        put(self, "keep", frozenset([keep] if isinstance(keep, str) else keep))
        put(self, "where", where)


def as_side(graph: Graph) -> Graph:
    """A graph as a right side or a start graph: the directions are the grammar's, not its own."""
    if not isinstance(graph, Graph):
        raise GrxError(f"a right side or a start graph is a grx.Graph, not {type(graph).__name__}")
    return graph if graph.directions is None else graph.replace(directions=None)


def node_labels(graph: Graph) -> list[Label]:
    """The labels that rules see."""
    return [BLANK if label is None else label for label in graph.labels]
