"""The built-in file formats. Each is imported when a file first needs it."""

import grx


@grx.hookimpl
def grx_register_formats(register: grx.Register) -> None:
    register("gxl", "grx_formats.gxl:Gxl")
    register("cxl", "grx_formats.gxl:Cxl")
    register("ieg", "grx_formats.language.files:Ieg")
    register("grm", "grx_formats.language.files:Grm")
    register("picture", "grx_formats.pictures.files:Pictures", writes=("svg", "png"))
    register("graphml", "grx_formats.graphml:GraphMl")
    register("json", "grx_formats.json_graphs:Json")
    register(
        "table", "grx_formats.tables:Table", reads=("csv", "tsv", "txt", "xy", "xyz"), writes=("csv", "tsv")
    )
    register("dot", "grx_formats.dot:Dot", writes=("dot", "gv"))
    register("image", "grx_formats.ink.image:Image", reads=("png", "jpg", "jpeg", "tif", "tiff", "bmp"))
    register("svg-ink", "grx_formats.ink.svg:Svg", reads=("svg",))
    register("inkml", "grx_formats.ink.inkml:InkML", reads=("inkml",))
