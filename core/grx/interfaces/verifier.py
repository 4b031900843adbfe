from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

from grx.interfaces.recognizer import Mode
from grx.options import option
from grx.pool import Pool
from grx.values.graph import Graph
from grx.values.verification import Verification


class Verifier(Mode, ABC):
    """Tells a writer's own samples from others. Only `enroll` and `verify` are required.

    Several threads may call one verifier at once.

    >>> exact, graph = grx.registry.load("verifier", "exact")(), grx.Graph([(0, 0), (1, 0)])
    >>> exact.verify(graph, exact.enroll([graph], grx.Pool()), 0.5).accepted
    True
    """

    threshold: float = option(0.5, "The least score that is accepted.")

    def check(self, graph: Graph) -> None:
        """Raise a `GrxError` if `graph` cannot serve as a genuine sample."""

    @abstractmethod
    def enroll(self, genuine: Sequence[Graph], pool: Pool) -> Any:
        """A writer from `genuine` samples, on `pool`: a `Grammar`, or what `grammar` turns into one."""

    @abstractmethod
    def verify(self, graph: Graph, writer: Any, threshold: float) -> Verification:
        """Whether `graph` is by `writer`. A score of `threshold` or more is accepted."""
