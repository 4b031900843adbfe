"""`nodewise`: read each node of a drawing as one node of a class's random graph, or as a stray.

It suits drawings whose nodes mean something, such as corners and landmarks. A random graph says where each
node tends to lie, and how often each node and edge is there. That gives every reading of a drawing a
probability, and a beam search sums the likeliest readings. Learning alternates between reading the examples
and estimating the random graph from those readings.

It builds on random graphs as class models (Wong and You, "Entropy and distance of random graphs with
application to structural pattern recognition", 1985), on error-correcting matching (Tsai and Fu,
"Error-correcting isomorphisms of attributed relational graphs for pattern analysis", 1979), and on
expectation-maximisation with hard assignments (Celeux and Govaert, "A classification EM algorithm", 1992).

`beam` reads a drawing, `tables` lays out its input, `fitting` learns, and `aligner` is the plugin.

Unless its comment derives it, a constant in this package was tuned by hand on the Letter and GREC sets of
`python -m benchmarks recognition`. Run that after a change.
"""
