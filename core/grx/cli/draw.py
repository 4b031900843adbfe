from pathlib import Path

from grx.cli.command import Call
from grx.cli.convert import Writing
from grx.errors import GrxError
from grx.options import option
from grx.values.graph import Graph
from grx.values.picture import Layer, Panel


class Draw(Writing):
    """Draw the graphs or the productions of a file, a list or a folder.

    The graph of an image or of pen strokes is drawn over them.
    """

    usage = "FILE"

    out: Path | None = option(None, "The picture to write: an .svg or .png file.")

    def run(self, call: Call) -> int:
        if self.out is None or self.out.suffix.lower() not in (".svg", ".png"):
            raise GrxError("name the picture to write, as in out=picture.svg or out=picture.png")
        items = [
            Panel([ink, Layer(item, "matched")], item.name) if ink and isinstance(item, Graph) else item
            for item, ink in self.contents(call, call.paths[0])
        ]
        return self.save(call, items, self.out)
