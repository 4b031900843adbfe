"""Whether a graph is in a grammar's language, with its derivation or the reason why not."""
