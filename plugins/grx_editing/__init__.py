"""Graph edit distance: the matcher and the aligner `edit-distance`.

An edit path deletes all of one graph and inserts all of the other, except for the parts that a mapping pairs.
So the cheapest path is the mapping with the greatest *gain*, the sum of what its pairs of nodes and of edges
save. `problem` tabulates the gains, `local_search` finds good mappings, `bounds` and `relaxation` limit what
any mapping can gain, and `branching` closes the gap. `solver` runs them in turn.

Constants that are not derived were tuned on the first half of the molecules of `python -m benchmarks
editing`, which reports on the second half.
"""

import grx


@grx.hookimpl
def grx_register_matchers(register: grx.Register) -> None:
    register("edit-distance", "grx_editing.matcher:EditMatcher")


@grx.hookimpl
def grx_register_aligners(register: grx.Register) -> None:
    register("edit-distance", "grx_editing.aligner:EditAligner")
