"""The built-in file formats. Each is imported when a file first needs it."""

import grx


@grx.hookimpl
def grx_register_formats(register: grx.Register) -> None:
    register("gxl", "grx_formats.gxl:Gxl")
    register("cxl", "grx_formats.gxl:Cxl")
    register("ieg", "grx_formats.language.files:Ieg")
    register("grm", "grx_formats.language.files:Grm")
