"""What a classifier answers, and why."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal

from grx.errors import one_line
from grx.values.graph import Graph
from grx.values.picture import Layer, Pair, Panel, Picture, Tone
from grx.values.plain import plain_fields
from grx.values.results import Result


@dataclass(frozen=True)
class Part:
    """A node or an edge (its `kind`), by its number or row (`index`) and in `words`.

    It is of the input if it is matched or extra, and of the class if it is missing.

    >>> print(grx.Part("edge", 2, "stroke at the top"))
    stroke at the top
    """

    kind: Literal["node", "edge"]
    index: int
    words: str

    def __str__(self) -> str:
        return self.words


@dataclass(frozen=True)
class Findings:
    """How an input compares with one class: the `reason`, and the `matched`, `missing` and `extra` parts.

    `fit` is their likeness from 0 to 1, whatever the other classes are, and `fits` says if that is enough.
    `draw` makes panels from a caption; without it, the input is shown alone.

    >>> grx.Findings(0.8, True, "the tail is a little short").fits
    True
    """

    fit: float
    fits: bool
    reason: str
    matched: tuple[Part, ...] = field(default=(), repr=False)
    missing: tuple[Part, ...] = field(default=(), repr=False)
    extra: tuple[Part, ...] = field(default=(), repr=False)
    draw: Callable[[str], list[Panel | Pair]] | None = field(default=None, repr=False, compare=False)


@dataclass(frozen=True, kw_only=True)
class Candidate(Findings, Result):
    """A class that the input `graph` may belong to, with its `label` and the `Findings`, from `Model.rank`.

    `score` is its probability, given that the input is of one of the model's classes.

    >>> best = grx.learn([dash := grx.Graph([(0, 0), (4, 0)])], ["dash"]).rank(dash)[0]
    >>> best.label, best.score, best.reason
    ('dash', 1.0, '3 of 3 parts matched')
    """

    label: Any
    score: float
    graph: Graph = field(repr=False, compare=False)

    def as_dict(self) -> dict[str, Any]:
        """The label, the score and the findings."""
        return plain_fields(self, "label", "score", "fit", "fits", "reason", "matched", "missing", "extra")

    def picture(self) -> Picture:
        """The input beside the class."""
        caption = f"{self.label}: score {self.score:.2f}, fit {self.fit:.2f}"
        if self.draw is None:
            return Picture([Panel([self.graph], caption)])
        panels = self.draw(caption)
        legend: dict[Tone, str] = {"matched": "matched", "missing": "missing", "extra": "extra"}
        for side in (panel.left for panel in panels if isinstance(panel, Pair)):
            if isinstance(side, Layer) and "deviating" in (
                *side.node_tones.values(),
                *side.edge_tones.values(),
            ):
                legend["deviating"] = "changed"
        return Picture(panels, "", legend)

    def summary(self, *remarks: str) -> str:
        """The verdict as the best candidate, with any `remarks`, and the reason on a second line."""
        verdict = self.label if self.fits else f"no class fits; nearest is {self.label}"
        notes = "; ".join([f"score {self.score:.2f}, fit {self.fit:.2f}", *remarks])
        return one_line(f"{verdict} ({notes})") + f"\n  {one_line(self.reason)}"

    def __str__(self) -> str:
        return f"{self.label} (score {self.score:.3f}, fit {self.fit:.2f}): {self.reason}"
