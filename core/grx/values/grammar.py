"""Stochastic, attribute-controlled edNLC graph grammars (definition 3 of Ogiela and Piekarczyk)."""

import copy
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, fields
from typing import Any, TypeVar

from grx.errors import GrxError
from grx.formats import as_text
from grx.values.directions import DEFAULT_DIRECTIONS, Directions
from grx.values.graph import Graph
from grx.values.labels import Attributes, Nonterminal, as_attributes
from grx.values.predicates import Expression
from grx.values.problems import require_none
from grx.values.productions import Production, as_side
from grx.values.validity import grammar_problems

T = TypeVar("T")


@dataclass(frozen=True, init=False, repr=False)
class Grammar:
    """An immutable graph grammar. Grammars are equal when their content is, whatever their names.

    Args:
        start: The graph or the nonterminal that every derivation begins with.
        productions: The ways to rewrite nonterminals.
        directions: The edge labels.
        k: The lookahead that is meant to decide between productions.
        carriers: Further edge labels, which serve a derivation and are gone by its end.
        where: The predicate of the start graph.
        attributes: Free-form settings.
        name: What messages and files call the grammar.

    >>> grx.Grammar("S", [grx.Production("S", grx.Graph(labels=["a"]))], name="dot")
    <Grammar dot: 1 productions, k=1>
    """

    start: Graph | Nonterminal
    productions: tuple[Production, ...]
    directions: Directions
    k: int
    carriers: tuple[str, ...]
    where: Expression | None
    attributes: Attributes
    name: str = field(compare=False)

    def __init__(
        self,
        start: Graph | Nonterminal | str,
        productions: Iterable[Production] = (),
        *,
        directions: Directions = DEFAULT_DIRECTIONS,
        k: int = 1,
        carriers: Iterable[str] = (),
        where: Expression | None = None,
        attributes: Mapping[str, object] | None = None,
        name: str = "",
    ) -> None:
        start = Nonterminal(start) if isinstance(start, str) else start
        vars(self).update(
            start=start if isinstance(start, Nonterminal) else as_side(start),
            productions=tuple(productions),
            directions=directions if isinstance(directions, Directions) else Directions(directions),
            k=k,
            carriers=tuple(map(str, carriers)),
            where=where,
            attributes=as_attributes(attributes),
            name=str(name),
        )
        if not all(isinstance(production, Production) for production in self.productions):
            raise GrxError("each production of a grammar must be a grx.Production")
        require_none(grammar_problems(self.start, self.productions, self.directions, k, self.carriers, where))

    def replace(self, **changes: Any) -> "Grammar":
        """A copy with `changes` to some of the constructor's arguments."""
        return Grammar(**self.__getstate__() | changes)

    def called(self, name: str) -> "Grammar":
        """The same content under another `name`, with nothing to check again."""
        twin = copy.copy(self)
        vars(twin)["name"] = str(name)
        return twin

    def derived(self, build: Callable[["Grammar"], T]) -> T:
        """`build(self)`, worked out once for this grammar: the place for an engine's tables."""
        memo: dict[object, T] = vars(self).setdefault("_memo", {})
        return memo[build] if build in memo else memo.setdefault(build, build(self))

    def __getstate__(self) -> dict[str, Any]:
        return {part.name: getattr(self, part.name) for part in fields(self)}

    def _repr_svg_(self) -> str:
        return as_text([self], ".svg")

    def __repr__(self) -> str:
        title = f"{self.name}: " if self.name else ""
        return f"<Grammar {title}{len(self.productions)} productions, k={self.k}>"
