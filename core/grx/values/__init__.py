"""Immutable values, checked on construction, and their rules."""
