from abc import ABC, abstractmethod
from typing import ClassVar

from grx.options import Options
from grx.values.graph import Graph
from grx.values.ink import Ink


class Extractor(Options, ABC):
    """Turns ink into a graph.

    >>> class Dots(grx.Extractor):
    ...     def extract(self, ink): return grx.Graph(np.concatenate(ink.strokes), edges=[])
    """

    labels: ClassVar[frozenset[str]] = frozenset()
    """The labels that it gives to nodes, if they can be listed."""

    @abstractmethod
    def extract(self, ink: Ink) -> Graph:
        """The graph of `ink`, in its coordinates with the y axis up."""
