"""The built-in matchers, and the aligner `elastic`.

A constant that is neither derived nor taken from a paper was tuned by hand on
`python -m benchmarks matching`, unless its package names another benchmark.
"""

import grx


@grx.hookimpl
def grx_register_matchers(register: grx.Register) -> None:
    register("procrustes-growth", "grx_matchers.growth.matcher:ProcrustesGrowth")
    register("procrustes-cliques", "grx_matchers.cliques.matcher:ProcrustesCliques")
    register("cliques", "grx_matchers.cliques.matcher:Cliques")
    register("graduated-assignment", "grx_matchers.graduated_assignment:GraduatedAssignment")
    register("em-svd", "grx_matchers.em_svd:EmSvd")
    register("elastic", "grx_matchers.elastic.matcher:Elastic")


@grx.hookimpl
def grx_register_aligners(register: grx.Register) -> None:
    register("elastic", "grx_matchers.elastic.aligner:ElasticAligner")
