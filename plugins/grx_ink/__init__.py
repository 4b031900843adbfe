"""Images and pen strokes to graphs."""

from grx import Register, hookimpl


@hookimpl
def grx_register_extractors(register: Register) -> None:
    register("keypoints", "grx_ink.keypoints:Keypoints")
    register("curves", "grx_ink.curves:Curves")
