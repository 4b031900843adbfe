"""The `elastic` matcher: curves as clouds of oriented points, laid on one another by a smooth warp."""
