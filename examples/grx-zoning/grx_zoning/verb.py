import grx
import grx_cli
from grx_zoning.ink import zones


class Zones(grx_cli.Command):
    """Print the share of the ink in each cell of a grid, for each input."""

    usage = "INPUTS..."

    cells: int = grx.option(5, "Cells along each side of the grid.", least=1, most=50)

    def run(self, call: grx_cli.Call) -> int:
        grids = {}
        for sample in call.samples(call.paths):
            with call.reported(sample.name):
                grids[sample.name] = zones(sample.graph, self.cells).round(2)
        if self.json:
            grx_cli.print_json({"zones": grids, "errors": call.errors})
        else:
            for name, grid in grids.items():
                grx_cli.say(f"{name}\n{grid}")
        return grx_cli.DONE
