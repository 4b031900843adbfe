"""From a grammar to graphs of its language, by sampling or by enumeration."""
