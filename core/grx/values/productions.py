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
"""Whether an edge enters a node or leaves it."""
BLANK = "_"
"""What rules and random labels call the label of a node that has none."""
PRESENCE = "presence"
"""The attribute for the probability that a node or an edge is there at all, in a sample."""
SPREAD = "spread"
"""The attribute for the standard deviation of a node's position; "NAME.spread" is that of an attribute."""


@dataclass(frozen=True, slots=True)
class Image:
    """(a, b, g2, d2): join each new node labelled `node` to the old `neighbour`, by an edge `label`.

    None stands for `*`: any node, any neighbour, or the old edge's label. `side` is seen from the new node.
    The edge has the old one's `attributes` and no `curve`, from its source on, unless the image gives them.

    >>> image = grx.Image("a", None, "e", "in")  # an edge e from any neighbour into each new node a
    """

    node: Label | None
    neighbour: Label | None
    label: Label | None
    side: Side
    attributes: Attributes = NO_ATTRIBUTES
    curve: tuple[tuple[float, ...], ...] = ()

    def __post_init__(self) -> None:
        for part in ("node", "neighbour", "label"):
            object.__setattr__(self, part, as_label(getattr(self, part)))
        object.__setattr__(self, "attributes", as_attributes(self.attributes))
        course = coordinates(self.curve, "curve point", (2, 3)).tolist() if len(self.curve) else ()
        object.__setattr__(self, "curve", tuple(map(tuple, course)))


@dataclass(frozen=True, slots=True)
class Rule:
    """C(`label`, `side`) = `images`: what becomes of such edges of a node when the node is rewritten.

    None stands for any label. With no images, the rule drops its edges.

    >>> rule = grx.Rule("e", "in", (grx.Image("a", None, "s", "in"),))  # incoming e becomes s, into a
    """

    label: Label | None
    side: Side
    images: tuple[Image, ...]

    def __post_init__(self) -> None:
        object.__setattr__(self, "label", as_label(self.label))
        object.__setattr__(self, "images", tuple(self.images))


@dataclass(frozen=True, slots=True, init=False)
class Production:
    """The nonterminal `left` becomes the graph `right`, with a `probability`, `where` a predicate holds.

    The first node of `right` is the root, and its edges run as they are listed. `rules` rejoin the old node's
    edges, and on the sides in `keep`, those that no rule matches stay on the root. The grammar checks it all.

    >>> grx.Production("S", grx.Graph(labels=["a"]), 0.5, keep="in").left
    Nonterminal(name='S')
    """

    left: Nonterminal
    right: Graph
    probability: float
    rules: tuple[Rule, ...]
    keep: frozenset[Side]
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
    """The labels of the nodes of `graph` as rules see them, with `BLANK` for none.

    >>> node_labels(grx.Graph(labels=["a", None]))
    ['a', '_']
    """
    return [BLANK if label is None else label for label in graph.labels]
