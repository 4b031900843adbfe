"""The TLP, PL(k) and ETPL(k) conditions. Without them the parser is still exact, but may not be linear."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from grx import Directions, Grammar, Graph, Problem
from grx.values import Location, edge_label_problem, parents, sibling_warnings
from grx_setpl.labels import label_text, log_probs
from grx_setpl.lookahead import members
from grx_setpl.losses import lost_derivations
from grx_setpl.rewriting import PendingEdge, Rewrite, Symbol
from grx_setpl.tables import Tables

_SHOWN = 3  # conflicts of one nonterminal


def check(tables: Tables) -> Iterator[Problem]:
    for symbol in tables.symbols:
        if symbol.terminal:
            continue
        if symbol not in tables.min_size:
            message = f"no derivation from {symbol.label} ever ends"
            advice = "give it a production that ends the recursion"
            yield _warning("endless", message, symbol.rewrites[0], advice)
        for rewrite in symbol.rewrites:
            yield from _two_levels(rewrite)
            yield from _embedding(symbol, rewrite, tables.pending_edges[symbol])
            yield from _idle_rules(symbol, rewrite, tables.pending_edges[symbol])
        if symbol in tables.lookaheads:
            yield from _conflicts(symbol, tables)
    yield from (misnumbered := list(_numbering(tables.grammar)))
    if all(problem.code != "numbering" for problem in misnumbered):
        yield from lost_derivations(tables)


def _warning(code: str, message: str, rewrite: Rewrite, advice: str, *inner: str | int) -> Problem:
    return Problem(code, message, ("productions", rewrite.index, *inner), advice, "warning")


def _numbering(grammar: Grammar) -> Iterator[Problem]:
    """Node numbers that the IE graph of a drawing never has, so that matching drawings are rejected."""
    sides: dict[Location, Graph] = {("productions", i): p.right for i, p in enumerate(grammar.productions)}
    if isinstance(start := grammar.start, Graph):
        sides["start",] = start
        for node in [v for v, parent in enumerate(parents(len(start), start.edges)) if v == parent][1:2]:
            message = f"node {node + 1} of the start graph has no neighbour with a lower number"
            advice = "number the nodes breadth first, or the language is empty"
            yield Problem("numbering", message, ("start", "nodes", node), advice, "warning")
    for part, side in sides.items():
        if len(side) > 2 and (problem := _misplaced_child(side, grammar.directions)):
            yield replace(problem, part=part + problem.part)


def _misplaced_child(side: Graph, directions: Directions) -> Problem | None:
    """The first of the root's children that is out of label order, if all other nodes are such children."""
    rows = [row for row, (u, v) in enumerate(side.edges.tolist()) if u != v and 0 in (u, v)]
    labels = [side.edge_labels[row] for row in rows]
    if len(rows) < len(side) - 1 or any(edge_label_problem(label, directions.order) for label in labels):
        return None
    return next(sibling_warnings(len(side), side.edges[rows], labels, directions), None)


def _two_levels(rewrite: Rewrite) -> Iterator[Problem]:
    """TLP: a right side is a terminal root with its children."""
    joined = {holder for holder, other, _, _ in rewrite.edges if not other}
    for node in islice((node for node in range(1, len(rewrite.labels)) if node not in joined), 1):
        message = f"not TLP: node {node + 1} of this right side is not joined to the root"
        yield _warning("tlp", message, rewrite, "join it to node 1, or derive it from a child", "nodes", node)


def _embedding(symbol: Symbol, rewrite: Rewrite, pending_edges: list[PendingEdge]) -> Iterator[Problem]:
    """ETPL(k): an in-edge from a terminal has one image, and keeps its label if it stays on the root."""
    for edge in pending_edges:
        if not edge.from_terminal or edge.side != "in":
            continue
        images = {image[:3] for image in rewrite.images[edge]}
        stays = [(holder, image) for holder, other, image in images if 0 in (holder, other)]
        if len(images) != 1:
            fault = f"has {len(images)} images" if images else "is dropped"
            advice = "give it one image" if images else "add `keep in`, or a rule for it"
        elif stays and not edge.later and stays[0][1].log_probs != log_probs(edge.label):
            fault, advice = f"becomes {label_text(stays[0][1].label)}", "let it keep its label"
        else:
            continue
        described = f"an edge {label_text(edge.label)} from a terminal into {symbol.label}"
        yield _warning("etpl", f"not ETPL(k): in this production, {described} {fault}", rewrite, advice)
        return


def _idle_rules(symbol: Symbol, rewrite: Rewrite, pending_edges: list[PendingEdge]) -> Iterator[Problem]:
    """Embedding rules that match no edge which the nonterminal has in any derivation."""
    for i, rule in enumerate(rewrite.production.rules if rewrite.production else ()):
        edges = [
            edge for edge in pending_edges if edge.side == rule.side and rule.label in (None, edge.label)
        ]
        neighbours = {None, *(edge.neighbour.label for edge in edges if edge.neighbour)}
        if edges and (not rule.images or any(image.neighbour in neighbours for image in rule.images)):
            continue
        name = f"C({'*' if rule.label is None else label_text(rule.label)}, {rule.side})"
        fault = (
            "no such edge leads to a neighbour that its images name"
            if edges
            else f"{symbol.label} never has such an edge"
        )
        own = sorted({f"({label_text(edge.label)}, {edge.side})" for edge in pending_edges})
        advice = f"the edges of {symbol.label} are {', '.join(own)}" if own else "delete the rule"
        yield _warning("idle-rule", f"the rule {name} can never apply: {fault}", rewrite, advice, "rules", i)


def _conflicts(symbol: Symbol, tables: Tables) -> Iterator[Problem]:
    """PL(k): no k-TL graph fits two productions. Each is reported with the first that it conflicts with."""
    lookahead, k, pairs = tables.lookaheads[symbol], tables.grammar.k, []
    # The parser finds these start productions by their edges: see parsing/precomputed.py.
    looked_up = tables.deterministic_mask if [symbol] == tables.axiom.children else 0
    for later in range(len(symbol.rewrites)):
        masks = lookahead.conflicts(later)
        for earlier in islice(members(masks[min(k, len(masks) - 1)] & ((1 << later) - 1)), 1):
            if enough := next((depth for depth, mask in enumerate(masks) if not mask >> earlier & 1), None):
                advice = f"k = {enough} decides"
            elif looked_up >> earlier & looked_up >> later & 1:
                advice = "no k decides, but nothing needs mending: the parser looks up the graph's structure"
            else:
                advice = "no k decides; the parser follows both, which is exact but slower"
            pairs.append((symbol.rewrites[earlier], symbol.rewrites[later], advice))
    for i, (first, second, advice) in enumerate(pairs[:_SHOWN], 1):
        message = f"not PL({k}): a lookahead of {k} does not decide between two productions of {symbol.label}"
        message += f", nor for {len(pairs) - i} more" if i == _SHOWN < len(pairs) else ""
        yield replace(_warning("conflict", message, first, advice), related=(("productions", second.index),))
