"""The two papers together: a grammar derives a class's variants, and a matcher corrects the input."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from itertools import chain
from typing import TYPE_CHECKING, Self

import numpy as np

from grx import Graph, Recognizer, option, registry
from grx.errors import located
from grx.interfaces.modeller import Modeller, Scorer
from grx.interfaces.recognizer import Arrays, Judge, by_name
from grx.matching import CheckedMatcher
from grx.pool import Pool
from grx.values.variant import Family, drawing
from grx.values.verdict import Explanation
from grx_recognition import storing
from grx_recognition.explaining import Aligned
from grx_recognition.nearest import Nearest

if TYPE_CHECKING:
    from grx import Grammar

ELASTIC, NODEWISE = "elastic", "nodewise"

_FEW_NODES = 100
_MANY_EXAMPLES = 500  # these take long enough to merge to be worth a fork


class Tolerant(Recognizer):
    """Merges examples into random graphs, and parses with error correction."""

    matcher: str | None = option(
        None, "elastic, nodewise or any other matcher; by default chosen from the data."
    )
    variants: int = option(12, "The most variants of one class.", least=1, most=1000)
    rotate: bool = option(False, "Whether a turned copy is of the same class.")
    placed: bool | None = option(
        None, "For nodewise: whether position and size count; by default from the data."
    )
    threshold: float = option(0.5, "The least fit with which an input belongs to a class.", least=0, most=1)

    def learn(self, classes: Mapping[str, Sequence[Graph]], pool: Pool) -> Judge:
        drawn = {name: list(map(drawing, examples)) for name, examples in classes.items()}
        chosen = self._chosen(drawn, pool)
        modeller = chosen.modeller()

        def merged(item: tuple[str, list[Graph]]) -> tuple[str, Family]:
            with located(f"class {item[0]}"):
                return item[0], storing.settled(modeller.merge(item[1], self.variants))

        long = sum(map(len, drawn.values())) > _MANY_EXAMPLES
        largest_first = sorted(drawn.items(), key=lambda item: -len(item[1]))
        families = dict(pool.map(merged, largest_first, long=long))
        judge = VariantJudge(chosen, {name: families[name] for name in drawn})
        return judge if chosen.matcher == ELASTIC else judge.checked()  # elastic can score whatever it merged

    def restore(self, grammars: "Sequence[Grammar]") -> Judge:
        return self.load([lambda: grammars], Pool(workers=1))

    def load(self, parts: "Sequence[Callable[[], Sequence[Grammar]]]", pool: Pool) -> Judge:
        found = pool.map(lambda read: [(one.name, storing.as_family(one)) for one in read()], parts)
        return VariantJudge(self, by_name(chain.from_iterable(found))).checked()

    def recall(self, arrays: Arrays) -> Judge:
        return VariantJudge(self, storing.unpacked(arrays)).checked()

    def modeller(self) -> Modeller:
        if self.matcher in (NODEWISE, None):
            from grx_recognition.nodewise.modeller import Nodewise

            return Nodewise(self.rotate, bool(self.placed))
        turning = (
            {"rotate": self.rotate} if "rotate" in registry.load("matcher", self.matcher).declared() else {}
        )
        matcher = CheckedMatcher(self.matcher, **turning)
        return matcher.plugin if isinstance(matcher.plugin, Modeller) else Nearest(matcher)

    def _chosen(self, classes: Mapping[str, Sequence[Graph]], pool: Pool) -> "Tolerant":
        """These options, with those that were left open settled by the examples."""
        matcher, placed = self.matcher or _fitting_matcher(chain(*classes.values())), self.placed
        if matcher == NODEWISE and placed is None:
            from grx_recognition.nodewise.modeller import lie_in_one_place

            placed = lie_in_one_place(classes.values(), self.rotate, pool)
        return type(self)(**self.settings() | {"matcher": matcher, "placed": placed})


class VariantJudge(Judge):
    recognizer: Tolerant

    def __init__(self, recognizer: Tolerant, families: Mapping[str, Family]) -> None:
        self.recognizer, self.families, self.names = recognizer, families, list(families)
        self.variants = [variant for family in families.values() for variant in family.variants]
        self.owners = [owner for owner, family in enumerate(families.values()) for _ in family.variants]
        self.priors = np.log([variant.weight for variant in self.variants])

    @cached_property
    def scorer(self) -> Scorer:
        """Made when it is needed, which it is not for a model that is only saved."""
        return self.recognizer.modeller().scorer(list(self.families.values()))

    def checked(self) -> Self:
        """Raise now what the scorer has against the variants."""
        _ = self.scorer
        return self

    def grammar(self, index: int) -> "Grammar":
        return storing.as_grammar(self.names[index], self.families[self.names[index]])

    def arrays(self) -> Arrays:
        return storing.packed(self.families)

    def rank(self, graph: Graph, count: int) -> list[tuple[int, float, Explanation]]:
        graph = drawing(graph)
        scores = self.scorer.scores(graph, count) + self.priors
        tried = np.flatnonzero(scores > -np.inf)
        tried = tried[np.argsort(-scores[tried], kind="stable")]
        odds: dict[int, float] = {}
        best: dict[int, int] = {}
        for variant, likelihood in zip(
            tried.tolist(), np.exp(scores[tried] - scores[tried[0]]).tolist(), strict=True
        ):
            owner = self.owners[variant]
            odds[owner] = odds.get(owner, 0.0) + likelihood
            best.setdefault(owner, variant)
        total, threshold = sum(odds.values()), self.recognizer.threshold
        return [
            (
                owner,
                odds[owner] / total,
                Aligned(graph, self.variants[best[owner]], self.scorer, best[owner], threshold),
            )
            for owner in sorted(odds, key=odds.__getitem__, reverse=True)[:count]
        ]


def _fitting_matcher(graphs: Iterable[Graph]) -> str:
    """Curves count in handwriting and in large drawings, and nodes in the rest."""
    flat = [graph for graph in graphs if graph.points is not None and graph.points.shape[1] == 2]
    curved = sum(
        "ink" in graph.graph_attributes or any(c is not None for c in graph.curves) for graph in flat
    )
    return ELASTIC if 2 * curved > len(flat) or max(map(len, flat), default=0) > _FEW_NODES else NODEWISE
