"""Stochastic, attribute-controlled ETPL(k) graph grammars, after Ogiela and Piekarczyk.

`inference` builds a grammar from examples, `parsing` tests a graph against one, and `generation` samples or
enumerates its language. All three use the rewriting step in `rewriting` and the analyses in `tables`.

A "weight" in parsing and generation is a natural log-probability. The constants are work limits and display
settings; none is fitted to data.
"""

import grx


@grx.hookimpl
def grx_register_engines(register: grx.Register) -> None:
    register("setpl", "grx_setpl.engine:Setpl")
