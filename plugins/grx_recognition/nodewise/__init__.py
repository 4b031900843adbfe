"""Drawings with straight edges, aligned node by node with random graphs."""
