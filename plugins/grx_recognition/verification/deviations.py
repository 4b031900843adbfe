"""Which strokes speak against an input, in words and as a picture."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from grx import Part, Variant
from grx.values import Bools, Floats
from grx.values.picture import Layer, Panel, Picture, Tone
from grx_recognition.explaining import Namer, listed
from grx_recognition.verification.likeness import Likeness
from grx_recognition.verification.specimen import Specimen

_FOUND = 0.4  # of the usual likeness in shape: what a stroke must reach to count as found
_STEADY = 0.8  # and what it must reach in the other samples to be missed
_PEN_DEVIATIONS = 1.0  # standard deviations of width and shade by which a stroke may differ from its partners

_LEGEND: dict[Tone, str] = {
    "faint": "as usual",
    "deviating": "unusual shape",
    "extra": "unusual width or shade",
    "missing": "missing from the input",
}


@dataclass(frozen=True, eq=False)
class Deviations:
    """Flags are by part: the edges of a graph and then its nodes, of which only dots are ever flagged."""

    questioned: Specimen
    samples: Sequence[Specimen]
    found: Sequence[Likeness]  # for each sample; empty if the input is blank
    usual: Floats
    steadiness: Callable[[int], Floats]

    @cached_property
    def nearest(self) -> int:
        return int(np.argmax([one.cues.sum() for one in self.found] or [0]))

    @cached_property
    def misshapen(self) -> Bools:
        """The strokes that even the samples which suit them best do not have."""
        by_sample = [self.questioned.by_part(one.forward.shape) for one in self.found]
        best: Floats = np.sort(by_sample, axis=0)[len(by_sample) * 2 // 3] if by_sample else np.zeros(0)
        return best < _FOUND * float(self.usual[0])

    @cached_property
    def unusual_pen(self) -> Bools:
        """The other strokes that are thicker and darker than their partners, or thinner and paler."""
        if not (self.found and self.questioned.pen.any() and self.usual[1:].any()):
            return np.zeros_like(self.misshapen)
        partners = [b.pen[:, one.forward.partners] for b, one in zip(self.samples, self.found, strict=True)]
        excess = (self.questioned.pen - np.mean(partners, axis=0)).mean(axis=0)
        return np.greater(np.abs(self.questioned.by_part(excess)), _PEN_DEVIATIONS) & ~self.misshapen

    @cached_property
    def missing(self) -> Bools:
        """The strokes of the nearest sample that the writer seldom leaves out, and the input lacks."""
        sample = self.samples[self.nearest]
        shape = self.found[self.nearest].backward.shape if self.found else np.zeros(len(sample))
        steady = sample.by_part(self.steadiness(self.nearest)) >= _STEADY * float(self.usual[0])
        return (sample.by_part(shape) < _FOUND * float(self.usual[0])) & steady

    @cached_property
    def parts(self) -> tuple[tuple[Part, ...], tuple[Part, ...]]:
        """Those that deviate, and those that are missing."""
        deviating = _parts(self.questioned, self.misshapen | self.unusual_pen)
        return deviating, _parts(self.samples[self.nearest], self.missing)

    def reason(self, cues: Mapping[str, float]) -> str:
        if not self.found:
            return "the input is blank"
        clauses = [", ".join(f"{cue} {score:.2f}" for cue, score in cues.items())]
        if len(cues) > 1 and not self.questioned.pen.any():
            clauses.append("the samples were scans, but the input shows neither width nor shade")
        if self.questioned.key == self.samples[self.nearest].key:
            clauses.append("an exact copy of an enrolled sample")
        named = zip(("deviating", "missing"), self.parts, strict=True)
        return "; ".join(clauses + [f"{what} {listed(parts)}" for what, parts in named if parts])

    def picture(self, caption: str) -> Picture:
        ours = _layer(self.questioned, {"deviating": self.misshapen, "extra": self.unusual_pen})
        theirs = _layer(self.samples[self.nearest], {"missing": self.missing})
        legend = {tone: words for tone, words in _LEGEND.items() if tone != "extra" or self.usual[1:].any()}
        return Picture(
            [Panel([ours], caption), Panel([theirs], "the most similar genuine sample")], "", legend
        )


def _parts(specimen: Specimen, flags: Bools) -> tuple[Part, ...]:
    """The longest first."""
    if not flags.any():
        return ()
    graph, shares = specimen.graph, specimen.shares.round(9)
    edges, curved = len(graph.edges), any(curve is not None for curve in graph.curves)
    parts = Namer(Variant.of(graph), curved).parts(flags[edges:], flags[:edges])
    return tuple(
        sorted(parts, key=lambda one: (-shares[one.index + edges * (one.kind == "node")], one.words))
    )


def _layer(specimen: Specimen, flags: Mapping[Tone, Bools]) -> Layer:
    edges = len(specimen.graph.edges)
    tones = {part: tone for tone, flagged in flags.items() for part in np.flatnonzero(flagged).tolist()}
    dots = {part - edges: tone for part, tone in tones.items() if part >= edges}
    return Layer(specimen.graph, "faint", dots, {k: tone for k, tone in tones.items() if k < edges}, {}, {})
