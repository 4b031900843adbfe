"""Sizes past which input is refused."""

from grx.errors import GrxError

__all__ = ["DIRECTIONS", "FILE_BYTES", "NESTING", "NODES", "PANELS", "PIXELS", "require_within"]

NODES = 1_000_000
"""The most nodes of a graph."""
FILE_BYTES = 256 * 2**20
"""The size of the largest file."""
PIXELS = 100_000_000
"""The most pixels of an image."""
NESTING = 100
"""The deepest nesting of brackets, predicates and XML elements."""
DIRECTIONS = 3600
"""The most directions of an IE graph."""
PANELS = 100
"""The most panels of a picture."""


def require_within(amount: int, limit: int, what: str) -> None:
    """Raise a `GrxError` if `amount` is past `limit`. `what` names the things counted, in the plural.

    >>> require_within(5000, NODES, "nodes")
    """
    if amount > limit:
        raise GrxError(f"{amount:,} {what} are past the limit of {limit:,}")
