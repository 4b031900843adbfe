"""An example plugin. This module only names what it offers, so that grx starts quickly."""

import grx


@grx.hookimpl
def grx_register_matchers(register: grx.Register) -> None:
    register("nearest", "grx_nearest.matcher:Nearest")


@grx.hookimpl
def grx_register_formats(register: grx.Register) -> None:
    register("obj", "grx_nearest.obj:Obj")
