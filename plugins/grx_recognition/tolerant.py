"""The two papers together: a grammar derives a class's variants, and an aligner corrects the input."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from grx import (
    Aligner,
    Family,
    Findings,
    Graph,
    GrxError,
    Options,
    Pool,
    Recognizer,
    Variant,
    option,
    registry,
)
from grx.errors import unknown
from grx.values import Arrays, Floats, drawing
from grx_recognition import engines, storing, syntactic
from grx_recognition.explaining import findings
from grx_recognition.nearest import Nearest
from grx_recognition.syntactic import Ranking

if TYPE_CHECKING:
    from grx import Grammar


@dataclass(frozen=True)
class _Variants:
    """Those of all classes in a row."""

    variants: list[Variant]
    owners: list[int]
    priors: Floats
    prepared: Any  # by the aligner
    grammars: "dict[int, Grammar]"  # the classes that have no variants


class Tolerant(Recognizer):
    """Merges examples into random graphs, and aligns each input with them, correcting its errors."""

    matcher: str | None = option(
        None, "An aligner or any matcher; by default the aligner that suits the data."
    )
    variants: int = option(12, "The most variants of one class.", least=1, most=1000)
    rotate: bool = option(False, "Whether a turned copy is of the same class.")
    threshold: float = option(0.5, "The least fit with which an input belongs to a class.", least=0, most=1)

    _given: Mapping[str, Any]  # the options for the aligner

    def __init__(self, /, **values: object) -> None:
        super().__init__(**{name: value for name, value in values.items() if name in self.declared()})
        accepted = self.accepted(values) if values.keys() - self.declared().keys() else self.declared()
        for name in values.keys() - accepted.keys():
            raise unknown("option", name, accepted)
        vars(self)["_given"] = {name: accepted[name].convert(name, value) for name, value in values.items()}

    @classmethod
    def plugins(cls, options: Mapping[str, Any]) -> list[type[Options]]:
        """The aligner that is named comes last, so that its declarations count."""
        aligners = _aligners()
        return [aligners[name] for name in sorted(aligners, key=lambda name: name == options.get("matcher"))]

    def settings(self) -> dict[str, Any]:
        theirs = {} if isinstance(self._aligner, Nearest) else self._aligner.settings()
        return super().settings() | theirs

    def adapted(self, classes: Sequence[Sequence[Graph]], pool: Pool) -> Self:
        engines.required(self.engine, verbatim=True, outcomes=False)
        drawn = [list(map(drawing, examples)) for examples in classes]
        given = {**self._given, "matcher": self.matcher or _most_suitable([g for own in drawn for g in own])}
        with (named := type(self)(**given))._entry.blamed():
            return type(self)(**given | named._aligner.adapted(drawn, pool).settings())

    def learn(self, examples: Sequence[Graph]) -> Family:
        with self._entry.blamed():
            return storing.canonical(
                self._aligner.merge(list(map(self._aligner.view, examples)), self.variants)
            )

    def grammar(self, learnt: "Family | Grammar") -> "Grammar":
        return storing.as_grammar(learnt, self.engine) if isinstance(learnt, Family) else learnt

    def restore(self, grammar: "Grammar") -> "Family | Grammar":
        """The variants of a recursive grammar cannot be listed, so it is kept to parse the input."""
        return grammar if syntactic.is_recursive(grammar) else storing.as_family(grammar, self.engine)

    def pack(self, classes: "Sequence[Family | Grammar]") -> Arrays | None:
        families = [one for one in classes if isinstance(one, Family)]
        return storing.packed(families) if len(families) == len(classes) else None

    def unpack(self, arrays: Arrays) -> list[Family]:
        return storing.unpacked(arrays)

    def prepare(self, classes: "Sequence[Family | Grammar]") -> _Variants:
        families = {k: one for k, one in enumerate(classes) if isinstance(one, Family)}
        grammars = {k: one for k, one in enumerate(classes) if not isinstance(one, Family)}
        variants = [variant for family in families.values() for variant in family.variants]
        owners = [owner for owner, family in families.items() for _ in family.variants]
        with self._entry.blamed():
            prepared = self._aligner.prepare(list(families.values())) if families else None
        return _Variants(variants, owners, np.log([v.weight for v in variants]), prepared, grammars)

    def rank(self, graph: Graph, prepared: _Variants, count: int) -> Ranking:
        aligned = self._aligned(graph, prepared, count) if prepared.variants else []
        if not prepared.grammars:
            return aligned
        return syntactic.ranked(graph, prepared.grammars, aligned, self.engine, self.rotate, False)[:count]

    def _aligned(self, graph: Graph, prepared: _Variants, count: int) -> Ranking:
        """A class's probability is the sum over its variants, and its best variant explains it."""
        with self._entry.blamed():
            graph = self._aligner.view(graph)
            scores = self._aligner.scores(graph, prepared.prepared, count) + prepared.priors
            tried = np.flatnonzero(scores > -np.inf)
            tried = tried[np.argsort(-scores[tried], kind="stable")]
            likelihoods = np.exp(scores[tried] - scores[tried[0]])
        odds: dict[int, float] = {}
        best: dict[int, int] = {}
        for variant, likelihood in zip(tried.tolist(), likelihoods.tolist(), strict=True):
            owner = prepared.owners[variant]
            odds[owner] = odds.get(owner, 0.0) + likelihood
            best.setdefault(owner, variant)
        total, leaders = sum(odds.values()), sorted(odds, key=odds.__getitem__, reverse=True)[:count]
        return [(k, odds[k] / total, partial(self._findings, graph, prepared, best[k])) for k in leaders]

    def _findings(self, graph: Graph, prepared: _Variants, variant: int) -> Findings:
        with self._entry.blamed():
            comparison = self._aligner.align(graph, prepared.prepared, variant)
            if comparison.findings is not None:
                return replace(comparison.findings, fits=comparison.fit >= self.threshold)
            return findings(graph, prepared.variants[variant], comparison, self.threshold)

    @cached_property
    def _entry(self) -> registry.Entry:
        name = self.matcher or _most_suitable([])
        named = {entry.name: entry for kind in ("matcher", "aligner") for entry in registry.entries(kind)}
        if name not in named:
            raise unknown("matcher", name, named)
        return named[name]

    @cached_property
    def _aligner(self) -> Aligner:
        plugin = self._entry.loaded if self._entry.kind == "aligner" else Nearest
        aligner: Aligner = plugin.pick({**self._given, "rotate": self.rotate})
        return aligner


def _aligners() -> dict[str, type[Aligner]]:
    """A broken one is reported only when it is named."""
    found = {}
    for entry in registry.entries("aligner"):
        with suppress(GrxError):
            found[entry.name] = entry.loaded
    return found


def _most_suitable(examples: Sequence[Graph]) -> str:
    aligners = _aligners()
    return max(aligners, key=lambda name: aligners[name].suitability(examples))
