"""`elastic`: bend one drawing smoothly onto the other, and measure what still differs.

Key points come and go between two writings of a character, so this compares the strokes. Both drawings become
clouds of points with tangents. Then two steps alternate: pair each point with the most similar point of the
other cloud, and fit a smooth warp to the pairs. The warp is nearly rigid at first, and is loosened each
round.

It builds on iterative closest points (Besl and McKay, "A method for registration of 3-D shapes", 1992), on
annealed non-rigid registration (Chui and Rangarajan, "A new point matching algorithm for non-rigid
registration", 2003), and on shape contexts (Belongie, Malik and Puzicha, "Shape matching and object
recognition using shape contexts", 2002).

`cloud` samples a drawing, `registration` warps it, and `costs` scores the result. `matcher` is the plugin
that matches two graphs. `aligner` is the one that recognises, with `merging` to learn and `histograms` to
shortlist.

Unless its comment derives it, a constant in this package was tuned by hand on the capitals, Omniglot and
kanji of `python -m benchmarks recognition`. Run that after a change.
"""
