"""From examples to a grammar: aggregation, reduction, optional folding, and composition of productions."""
