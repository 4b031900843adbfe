"""Images and pen strokes to graphs."""

from grx.hooks import Register, hookimpl


@hookimpl
def grx_register_extractors(register: Register) -> None:
    register("keypoints", "grx_ink.keypoints:Keypoints")
    register("curves", "grx_ink.curves:Curves")


@hookimpl
def grx_register_formats(register: Register) -> None:
    register("image", "grx_ink.image:Image", reads=("png", "jpg", "jpeg", "tif", "tiff", "bmp"))
    register("svg-ink", "grx_ink.svg:Svg", reads=("svg",))
    register("inkml", "grx_ink.inkml:InkML", reads=("inkml",))
