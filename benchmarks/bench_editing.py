"""Edit distance and search, on the half of the molecules that took no part in tuning. Times are CPU times."""

import time

import numpy as np

import grx
from benchmarks import editing_peers
from benchmarks.common import data_folder, report
from tests.editing.literal import by_networkx, cost_of, random_graph, require_path
from tests.editing.molecules import edited, read_molecules

PAIRS, QUERIES = 200, 12


def each(function, pairs):
    """The results, and the mean time in ms."""
    start = time.process_time()
    results = [function(*pair) for pair in pairs]
    return results, 1000 * (time.process_time() - start) / len(pairs)


def copies(molecules):
    rng = np.random.default_rng(0)
    for edits in range(6):
        pairs = [(graph, edited(graph, edits, rng)) for graph in molecules]
        found, ms = each(grx.edit_distance, pairs)
        for pair, one in zip(pairs, found, strict=True):
            require_path(*pair, one)
        assert max(one.lower_bound for one in found) <= edits
        within, exact = sum(one.cost <= edits for one in found), np.mean([one.exact for one in found])
        yield edits, f"{within} of {len(found)}", f"{exact:.1%}", f"{ms:.2f}"


def exact(molecules):
    tens = [graph for graph in molecules if len(graph) == 10]
    rng = np.random.default_rng(0)
    seeded = [random_graph(rng, 6, loops=False) for _ in range(40)]
    for name, graphs in ("molecules of 10 nodes", tens), ("seeded, of 6 nodes", seeded):
        pairs = list(zip(graphs[::2], graphs[1::2], strict=False))
        (ours, ms), (theirs, peer_ms) = each(grx.edit_distance, pairs), each(by_networkx, pairs)
        equal = sum(one.exact and one.cost == cost for one, cost in zip(ours, theirs, strict=True))
        yield name, f"{equal} of {len(pairs)}", f"{ms:.2f}", f"{peer_ms:.0f}", f"{peer_ms / ms:.0f}"


def random_pairs(molecules):
    chosen = np.random.default_rng(0).integers(len(molecules), size=(PAIRS, 2))
    pairs = [(molecules[i], molecules[j]) for i, j in chosen]
    peers = {
        "bipartite assignment": editing_peers.bipartite,
        "scipy's FAQ, 10 starts": editing_peers.faq,
        "pygmtools' IPFP, 2 starts": editing_peers.ipfp,
    }
    for name, peer in peers.items():
        peer(*pairs[0])
        found, ms = each(peer, pairs)
        costs = [cost_of(*pair, mapping) for pair, mapping in zip(pairs, found, strict=True)]
        yield name, f"{np.mean(costs):.2f}", "", "", f"{ms:.2f}"
    for effort in 1, 16:
        found, ms = each(lambda a, b, effort=effort: grx.edit_distance(a, b, effort=effort), pairs)
        cost, bound, proved = np.mean([(one.cost, one.lower_bound, one.exact) for one in found], axis=0)
        yield f"grx, effort={effort}", f"{cost:.2f}", f"{bound:.2f}", f"{proved:.0%}", f"{ms:.2f}"


def searches(collection, molecules):
    """A query is a molecule after three edits. The tenfold collection adds nine such copies of each."""
    rng = np.random.default_rng(0)
    queries = [edited(molecules[i], 3, rng) for i in rng.integers(len(molecules), size=QUERIES)]
    tenfold = collection + [edited(graph, 3, rng) for _ in range(9) for graph in collection]
    rows, whole = zip(
        *(each(lambda q: grx.distances([q], collection, workers=1)[0], [[q]]) for q in queries), strict=True
    )
    for top in 1, 10:

        def search(query, graphs, top=top):
            return [hit.index for hit in grx.search(query, graphs, top=top, workers=1)]

        found, ms = zip(*(each(search, [(query, collection)]) for query in queries), strict=True)
        same = sum(
            hits == row.argsort(kind="stable")[:top].tolist()
            for (hits,), (row,) in zip(found, rows, strict=True)
        )
        ratios, larger = np.divide(whole, ms), each(search, [(query, tenfold) for query in queries])[1]
        yield (
            *(top, f"{same} of {QUERIES}", f"{np.mean(ms):.0f}", f"{np.mean(whole):.0f}"),
            *(f"{sum(whole) / sum(ms):.1f}", f"{np.median(ratios):.1f}", f"{larger / np.mean(ms):.1f}"),
        )


def main():
    collection = read_molecules(data_folder())
    molecules = [graph for graph in collection[1000:] if len(graph) <= 60]
    grx.edit_distance(*molecules[:2], effort=2)  # loads the kernels
    grx.search(molecules[0], molecules[:20])
    report("Renumbered copies", ["Edits", "Cost at most that", "Proved", "ms"], copies(molecules))
    report("Exact distances", ["Graphs", "Equal and proved", "ms", "networkx, ms", "Ratio"], exact(molecules))
    report("Random pairs", ["Method", "Mean cost", "Mean bound", "Proved", "ms"], random_pairs(molecules))
    columns = (
        "top",
        "Same hits",
        "ms",
        "Each, ms",
        "Ratio of means",
        "Median ratio",
        "Tenfold collection, times",
    )
    report("Search of 2,000", columns, searches(collection, molecules))
