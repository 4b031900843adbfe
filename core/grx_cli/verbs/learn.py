from grx import recognition
from grx.pool import Pool
from grx_cli import output
from grx_cli.command import DONE, Call
from grx_cli.verbs.models import Learning


class Learn(Learning):
    """Learn one grammar a class, and write them all as a .grm file for `grx classify`.

    EXAMPLES are folders with a subfolder or a file for each class, .cxl lists, or files that name their
    graphs' classes. They may hold graphs, images or pen strokes.
    """

    usage = "EXAMPLES..."
    kind = "recognizer"
    product = "model"

    def run(self, call: Call) -> int:
        out, options = self.checked(call)
        samples = list(call.samples(call.paths))
        call.protect(out)
        graphs, labels = [sample.graph for sample in samples], [sample.label for sample in samples]
        model = recognition.learn(graphs, labels, **options)
        model.save(out, **Pool.pick(call.options).settings())
        if self.json:
            done = {
                "out": out,
                "examples": len(graphs),
                "labels": model.labels,
                "settings": model.settings,
            }
            output.print_json(done | {"errors": call.errors})
        else:
            how = ", ".join(
                f"{name}={model.settings[name]}" for name in ("mode", "matcher") if name in model.settings
            )
            output.say(f"Wrote {out} (classes: {len(model.labels)}, examples: {len(graphs)}, {how}).")
        return DONE
