from collections.abc import Mapping
from pathlib import Path
from typing import Any

from grx import files, registry
from grx.errors import GrxError, one_line
from grx.matching import DEFAULT_MATCHER, EDIT_MATCHER, CheckedMatcher
from grx.options import Options, option
from grx.pool import Pool
from grx.searching import INK_MATCHER, Collection, chosen_matcher
from grx.values.graph import Graph
from grx.values.picture import Picture
from grx_cli import output
from grx_cli.command import DONE, Call, Command

_PICTURED = 6


class Search(Command):
    """Find the graphs of a collection that are nearest to each query.

    QUERY and COLLECTION are files, folders or lists. The matcher is by default edit-distance if a graph has
    no coordinates, elastic for ink, and otherwise procrustes-growth.
    """

    usage = "QUERY COLLECTION..."

    matcher: str | None = option(None, "The matcher. With --help, its options are listed too.")
    top: int = option(10, "How many graphs to give for each query.", least=1)
    picture: Path | None = option(None, f"An SVG or PNG file that shows the first {_PICTURED} hits.")

    @classmethod
    def plugins(cls, options: Mapping[str, Any]) -> list[type[Options]]:
        names = [options["matcher"]] if "matcher" in options else [EDIT_MATCHER, INK_MATCHER, DEFAULT_MATCHER]
        return [Pool, *(registry.load("matcher", name) for name in names)]

    def run(self, call: Call) -> int:
        queries, graphs = _named(call, call.paths[:1]), _named(call, call.paths[1:])
        if not (queries and graphs):
            raise GrxError(f"there is no {'graph to search among' if queries else 'query'}")
        faults: set[int] = set()

        def report(index: int, error: GrxError) -> None:
            if index not in faults:
                faults.add(index)
                with call.reported(graphs[index].name):
                    raise error

        collection = Collection(graphs, self._matcher(call, queries, graphs), Pool.pick(call.options), report)
        pictures: list[Picture] = []
        with output.JsonList("results") as listed:
            for query in output.progress(queries, "Searching"):
                with call.reported(query.name):
                    hits = collection.nearest(query, self.top)
                    if self.json:
                        listed.add({"query": query.name, "hits": [hit.as_dict() for hit in hits]})
                    else:
                        output.say("\n  ".join([one_line(query.name), *map(str, hits)]))
                    pictures += [hit.picture() for hit in hits[: _PICTURED - len(pictures)] if self.picture]
            if self.picture and pictures:
                files.write(Picture.joined(pictures), self.picture)
            if self.json:
                rest = {"matcher": collection.matcher.entry.name, "count": len(graphs), "errors": call.errors}
                output.print_pieces(listed.document(rest))
        return DONE

    def _matcher(self, call: Call, queries: list[Graph], graphs: list[Graph]) -> CheckedMatcher:
        name, defaults = chosen_matcher(self.matcher, queries, graphs)
        others = {*self.declared(), *Pool.declared(), *call.reader.options, "extractor"}
        return CheckedMatcher(name, **defaults | {k: v for k, v in call.options.items() if k not in others})


def _named(call: Call, paths: list[Path]) -> list[Graph]:
    """Each graph under the name of its file, with the class that its folder or list gives it."""
    return [one.graph.called(one.name, one.label if one.classed else "") for one in call.samples(paths)]
