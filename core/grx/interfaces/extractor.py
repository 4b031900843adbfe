from abc import ABC, abstractmethod

from grx.options import Options
from grx.values.graph import Graph
from grx.values.ink import Ink


class Extractor(Options, ABC):
    """Turns ink into a graph."""

    @abstractmethod
    def extract(self, ink: Ink) -> Graph:
        """The graph of `ink`, in its coordinates with the y axis up."""
