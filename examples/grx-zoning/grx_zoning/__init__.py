"""An example plugin. This module only names what it offers, so that grx starts quickly."""

import grx


@grx.hookimpl
def grx_register_recognizers(register: grx.Register) -> None:
    register("zoning", "grx_zoning.recognizer:Zoning")


@grx.hookimpl
def grx_register_aligners(register: grx.Register) -> None:
    register("chamfer", "grx_zoning.aligner:Chamfer")


@grx.hookimpl
def grx_register_verbs(register: grx.Register) -> None:
    register("zones", "grx_zoning.verb:Zones", summary="Print how much ink lies in each cell of a grid.")
