"""`procrustes-growth`: grow a match outwards from a seed, predicting each node from those matched so far.

`model` says what a good match is, `beam` grows matches, `search` chooses the seeds and the effort, and
`windows` carries a match across graphs that are too large to take whole.
"""
