"""The compiled steps from ink to centre lines, in the order that they run.

paper, pen   a scan or a drawing becomes darkness: 0 on paper, higher on ink, with a blank rim
mask         which pixels are ink
skeleton     the mask thinned to linked points
paths        the links followed from node to node, and what the later steps share
tidy         spurs pruned and split junctions merged
fit          points, ends and junctions moved to where the pen was
corners      nodes where a path turns
course       all of these in turn, and the result with few points

Points are complex numbers, column + row·i.
"""
