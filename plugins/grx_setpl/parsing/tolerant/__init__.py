"""Error-correcting parsing: the member of a language that explains the input at the least cost.

Exact parsing needs the input numbered as the derivation numbers it, and one stray node spoils that. Here the
derivation leads, and each node that it makes is looked for in the input. Parts may be inserted, deleted
or substituted, each at a price. `docs/parsing.md` describes the method.

    automaton      the grammar's sentential forms and the moves between them, from the shared rewriting step
    lattice        the input as places for nodes and routes for edges
    drawings       the lattice of a drawing: `segmentation` cuts its ink, and `routes` finds straight paths
    networks       the lattice of a graph without geometry
    search, beam   a beam search for the best derivation with a place for each node, and its compiled step
    constraints    predicates and proportions, tested as soon as their nodes have places
    member         the derived graph, laid on the input
    corrections    how the input differs from it, in words
    evidence       whether that is a member with errors, or something else
    parser         all of the above in order, and the result
    spotting       the same, again and again, for the members on a page

`costs` holds the prices of the errors, and `scoring` those of labels.
"""
