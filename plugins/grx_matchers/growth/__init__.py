"""`procrustes-growth`: match a few nodes first, then let the pairs so far predict each next node.

A seed pairs two close nodes of one graph (three in space) with nodes of the other. That fixes a rotation and
a scale, and so says where the partner of a neighbouring node should lie. Each new pair sharpens the
prediction. A beam search keeps the likeliest partial matches, and several seeds are tried until they agree.

It builds on seed-and-extend matching in an interpretation tree (Grimson and Lozano-Pérez, "Localizing
overlapping parts by searching the interpretation tree", 1987), on Procrustes analysis (Dryden and Mardia,
"Statistical shape analysis", 1998), and on Gaussian-process regression for the bending (Rasmussen and
Williams, "Gaussian processes for machine learning", 2006).

`model` and `states` give the likelihood of a match, and `beam` grows one. `seeds` and `poses` say where to
start, `search` decides how long to go on, and `windows` carries a match across a large graph.

Unless its comment derives it, a constant in this package was tuned by hand on the sets of
`python -m benchmarks matching` or, for `windows`, of `python -m benchmarks scale`. Run those after a change.
"""
