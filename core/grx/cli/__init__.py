"""The command line: a verb, paths, then `key=value` options."""
