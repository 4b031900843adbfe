"""Sizes past which input is refused. The manual lists them in `docs/limits.md`."""

from grx.errors import GrxError

NODES = 1_000_000
FILE_BYTES = 256 * 2**20
PIXELS = 100_000_000
NESTING = 100
DIRECTIONS = 3600
PANELS = 100


def require_within(amount: int, limit: int, what: str) -> None:
    if amount > limit:
        raise GrxError(f"{amount:,} {what} are past the limit of {limit:,}")
