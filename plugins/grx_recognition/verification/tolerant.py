"""A writer is a grammar that derives the genuine samples, with the likeness that is usual between them.

An input's score falls from 1, where it is as like the samples as they are like one another, to 0, where it
lacks as much of that likeness as a skilled forgery does.
"""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

import grx
from grx import Graph, GrxError, GrxWarning, Pool, Verification, Verifier
from grx.errors import unknown
from grx.values import Floats
from grx_recognition import engines, storing
from grx_recognition.verification.deviations import Deviations
from grx_recognition.verification.likeness import CUES, likeness
from grx_recognition.verification.specimen import Specimen, require_flat

if TYPE_CHECKING:
    from grx import Grammar

# For each of CUES:
_COMMON = np.array([0.95, 0.35, 0.35])  # the likeness between two signatures of an average writer
_FORGER_LACKS = np.array([0.4, 0.9, 0.9])  # the share of it that a skilled forgery lacks
_LEAST = np.array([0.45, 0.0, 0.0])  # samples that have nothing in common must not let everything in

_COMMON_WEIGHT = 0.7  # that of `_COMMON`, in samples: it decides when there is one, and fades with more
_COMPARED = 12  # the most other samples that each is compared with on enrolment
_TELLING = 0.05  # the usual likeness from which a cue is reported


class Tolerant(Verifier):
    """Compares shape, and the patterns of width and shade along the strokes, with every genuine sample."""

    def check(self, graph: Graph) -> None:
        require_flat(graph)

    def enroll(self, genuine: Sequence[Graph], pool: Pool) -> "Enrolment":
        samples = _distinct(genuine)
        if len(samples) < len(genuine):
            message = f"copies count once, so the {len(genuine)} samples are only {len(samples)}"
            warnings.warn(message, GrxWarning, stacklevel=3)
        cues = _mutual(samples, pool)
        enrolment = Enrolment(samples, _usual(samples, cues))
        for sample, own in zip(samples, cues, strict=False):
            if enrolment.score(own) < 0:
                name = sample.graph.name or "a sample"
                warnings.warn(f"{name} is unlike the other samples: is it genuine?", GrxWarning, stacklevel=3)
        return enrolment

    def restore(self, grammar: "Grammar") -> "Enrolment":
        samples = _distinct([graph for graph, _ in storing.derived(grammar, self.engine)])
        stated = {cue: grammar.attributes[cue] for cue in CUES if cue in grammar.attributes}
        if absent := [cue for cue in CUES if cue not in stated]:
            for name in grammar.attributes:
                if name not in CUES and get_close_matches(name.lower(), absent, cutoff=0.8):
                    raise unknown("attribute", name, absent)
            stated = dict(zip(CUES, _usual(samples, _mutual(samples, Pool())), strict=True)) | stated
        for cue, least in zip(CUES, (0.01, 0, 0), strict=True):
            if not (isinstance(figure := stated[cue], int | float) and least <= figure <= 10):
                raise GrxError(f"{cue} = {figure}: expected a number from {least} to 10")
        return Enrolment(samples, np.array([stated[cue] for cue in CUES], np.float64))

    def grammar(self, learnt: "Enrolment") -> "Grammar":
        drawings = [sample.graph.replace(graph_attributes=None) for sample in learnt.samples]
        grammar = grx.infer(drawings, **engines.required(self.engine, verbatim=True))
        return grammar.replace(attributes=dict(zip(CUES, learnt.usual.tolist(), strict=True)))

    def verify(self, graph: Graph, writer: "Enrolment", threshold: float) -> Verification:
        return writer.verify(graph, threshold)


@dataclass(frozen=True, eq=False)
class Enrolment:
    """What is known of a writer."""

    samples: Sequence[Specimen]
    usual: Floats  # the likeness between the samples, by cue

    def score(self, cues: Floats) -> float:
        lack = (self.usual - cues)[self.usual > 0].sum()
        return round(1 - float(lack / (_FORGER_LACKS @ self.usual)), 4)

    def verify(self, graph: Graph, threshold: float) -> Verification:
        questioned = Specimen.of(graph)
        found = [likeness(questioned, sample) for sample in self.samples] if len(questioned) else []
        cues = np.mean([one.cues for one in found], axis=0) if found else np.zeros(len(CUES))
        alone = {
            cue: round(1 - float((usual - own) / (lacks * usual)), 4)
            for cue, own, usual, lacks in zip(CUES, cues, self.usual, _FORGER_LACKS, strict=True)
            if usual >= _TELLING
        }
        score = self.score(cues)
        why = Deviations(questioned, self.samples, found, self.usual, self.steadiness)
        accepted = bool(found) and score >= threshold
        return Verification(accepted, score, why.reason(alone), alone, *why.parts, why.picture)

    def steadiness(self, index: int) -> Floats:
        """How well each point of a sample is found in the other samples."""
        if index not in self._steadiness:
            sample = self.samples[index]
            shapes = [likeness(sample, other).forward.shape for other in _others(self.samples, index)]
            self._steadiness[index] = np.mean(shapes or [np.full(len(sample), self.usual[0])], axis=0)
        return self._steadiness[index]

    @cached_property
    def _steadiness(self) -> dict[int, Floats]:
        return {}


def _distinct(graphs: Sequence[Graph]) -> list[Specimen]:
    """In one order, however they were given. A copy says nothing of how a writer varies, and is dropped."""
    samples = {sample.key: sample for sample in map(Specimen.of, graphs)}
    if () in samples:
        raise GrxError("a genuine sample is blank")
    return [samples[key] for key in sorted(samples)]


def _others(samples: Sequence[Specimen], index: int) -> list[Specimen]:
    return [samples[(index + step) % len(samples)] for step in range(1, min(len(samples), _COMPARED + 1))]


def _mutual(samples: Sequence[Specimen], pool: Pool) -> list[Floats]:
    """The cues of each sample as if it were questioned, which takes two samples."""

    def cues(index: int) -> Floats:
        mean: Floats = np.mean([likeness(samples[index], other).cues for other in _others(samples, index)], 0)
        return mean

    return list(pool.map(cues, range(len(samples)))) if len(samples) > 1 else []


def _usual(samples: Sequence[Specimen], cues: Sequence[Floats]) -> Floats:
    """The samples' median likeness, drawn towards an average writer's."""
    grey = np.mean([sample.pen.any(axis=1).all() for sample in samples])  # the share that are grey scans
    common = _COMMON * [1, grey, grey]
    own, weight = np.median(cues or [common], axis=0), len(samples) - 1
    usual: Floats = np.maximum((weight * own + _COMMON_WEIGHT * common) / (weight + _COMMON_WEIGHT), _LEAST)
    return usual.round(3)
