"""Telling a writer's own samples from forgeries, from genuine samples alone."""
