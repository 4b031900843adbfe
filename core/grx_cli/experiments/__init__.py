"""Matching experiments: settings and their sweeps, the pairs to match, trials, and their summaries."""
