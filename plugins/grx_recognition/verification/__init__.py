"""Verification: is a signature as like a writer's genuine samples as those are like one another?

Each sample becomes points along its strokes, with a description of the ink around each. A point of the
questioned signature is paired with the most similar point of a sample, and the pairs are compared in shape,
in stroke width and in shade. Enrolment measures the writer's usual likeness, which sets the scale of the
score.

It builds on nearest-neighbour matching of local descriptors (Boiman, Shechtman and Irani, "In defense of
nearest-neighbor based image classification", 2008), with orientation histograms (Lowe, "Distinctive image
features from scale-invariant keypoints", 2004). `exact` is the system of Ogiela and Piekarczyk.

`specimen` describes a sample, `likeness` compares two, `deviations` explains, and `tolerant` is the plugin.

Unless its comment derives it, a constant in this package was tuned by hand on CEDAR's writers 1 to 10, in
`python -m benchmarks verification`. Run that after a change.
"""
