"""The compiled steps from ink to centre lines, in the order that they run.

paper, pen   a scan or a drawing becomes darkness: 0 on paper, higher on ink
mask         which pixels are ink
skeleton     the mask thinned to linked points
paths        the links followed from node to node
tidy         spurs pruned and split junctions merged
fit, joints  points, ends and junctions moved to where the pen was, by the measurements of `gauge`
corners      nodes where a path turns
summary      the result with few points

`course` runs them. Points are complex numbers, column + row·i.
"""
