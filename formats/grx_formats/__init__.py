"""The built-in file formats. Each is imported when a file first needs it."""

import grx

# The suffixes that Pillow decodes by itself. They are spelt out, so that listing formats does not load it.
_IMAGES = """
    png apng jpg jpeg jpe jfif mpo tif tiff bmp dib gif webp avif avifs jp2 j2c j2k jpc jpf jpx pbm pgm ppm
    pnm pfm pcx dcx tga icb vda vst sgi bw rgb rgba ras psd qoi ico cur icns xbm xpm dds blp ftc ftu fit fits
    flc fli gbr im msp pcd pxr
"""


@grx.hookimpl
def grx_register_formats(register: grx.Register) -> None:
    register("gxl", "grx_formats.gxl:Gxl")
    register("cxl", "grx_formats.gxl:Cxl")
    register("ieg", "grx_formats.language.files:Ieg")
    register("grm", "grx_formats.language.files:Grm")
    register("picture", "grx_formats.pictures.files:Pictures", writes=("svg", "png"))
    register("graphml", "grx_formats.graphml:GraphMl")
    register("json", "grx_formats.json_graphs:Json", reads=("json", "cyjs"), writes=("json",))
    register(
        "table", "grx_formats.tables:Table", reads=("csv", "tsv", "txt", "xy", "xyz"), writes=("csv", "tsv")
    )
    register("tps", "grx_formats.tps:Tps", reads=("tps",))
    register("fcsv", "grx_formats.slicer:Fcsv", reads=("fcsv",))
    register("swc", "grx_formats.swc:Swc", reads=("swc",))
    register("npy", "grx_formats.npy:Npy", reads=("npy",))
    register("dot", "grx_formats.dot:Dot", writes=("dot", "gv"))
    register("image", "grx_formats.ink.image:Image", reads=_IMAGES.split())
    register("pdf", "grx_formats.ink.pdf:Pdf", reads=("pdf",))
    register("svg-ink", "grx_formats.ink.svg:Svg", reads=("svg",))
    register("inkml", "grx_formats.ink.inkml:InkML", reads=("inkml",))
