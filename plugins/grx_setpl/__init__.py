"""Stochastic, attribute-controlled ETPL(k) graph grammars, after Ogiela and Piekarczyk."""

import grx


@grx.hookimpl
def grx_register_engines(register: grx.Register) -> None:
    register("setpl", "grx_setpl.engine:Setpl")
