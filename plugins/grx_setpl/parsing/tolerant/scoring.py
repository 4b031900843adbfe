"""How well the labels of a grammar fit those of an input, as tables for the search."""

import numpy as np

from grx import Directions
from grx.values import BLANK, LINK, Label
from grx_setpl.labels import headings, log_likelihood, log_probs
from grx_setpl.parsing.tolerant import costs
from grx_setpl.parsing.tolerant.automaton import Automaton
from grx_setpl.parsing.tolerant.beam import Scoring
from grx_setpl.parsing.tolerant.lattice import Lattice

KEY_POINTS = frozenset({"end", "junction", "corner", "bend", "dot"})  # the labels that ink can show


def node_fit(lattice: Lattice, expected: Label, found: Label | None) -> float | None:
    """The log-probability of a place's label, or None if it is wrong."""
    weights = log_probs(expected)
    fit = log_likelihood(weights, BLANK if found is None else found)
    if fit is not None:
        return fit
    if BLANK in weights:
        return weights[BLANK]
    if "ink" in lattice.graph.graph_attributes and lattice.drawn and (found is None or found in KEY_POINTS):
        return 0.0 if KEY_POINTS.isdisjoint(weights) else None  # such a label only names the node
    return None


def edge_fit(directions: Directions, expected: Label, found: Label | None) -> float | None:
    """The same for a route's label. Two directions are compared by their angle, and not here."""
    weights = log_probs(expected)
    if found is None or not any(set(directions.names).isdisjoint(w) for w in (weights, log_probs(found))):
        return 0.0
    return log_likelihood(weights, found)


def scoring(automaton: Automaton, lattice: Lattice, rotate: bool) -> Scoring:
    kinds = {label: number for number, label in enumerate(dict.fromkeys(lattice.labels))}
    nodes = np.zeros((len(automaton.node_labels), len(kinds)))
    for expected, row in automaton.node_labels.items():
        wrong = costs.WRONG_KEY_POINT if lattice.drawn and log_probs(expected).keys() <= KEY_POINTS else None
        fits = (node_fit(lattice, expected, found) for found in kinds)
        nodes[row] = [_or_wrong(fit, expected, wrong or costs.WRONG_LABEL) for fit in fits]
    directions, compass = automaton.directions, headings(automaton.directions)
    labels = list(automaton.edge_labels)
    edges = np.zeros((len(labels), len(lattice.edge_labels)))
    outcomes = np.zeros((len(labels), max((len(log_probs(label)) for label in labels), default=1)), complex)
    weights = np.full(outcomes.shape, -np.inf)
    for row, expected in enumerate(labels):
        fits = (edge_fit(directions, expected, found) for found in lattice.edge_labels)
        edges[row] = [_or_wrong(fit, expected, costs.WRONG_LABEL) for fit in fits]
        for column, (name, weight) in enumerate(o for o in log_probs(expected).items() if o[0] in compass):
            outcomes[row, column], weights[row, column] = compass[name], weight
    return Scoring(
        lattice.values,
        lattice.place_costs,
        lattice.mismatch,
        np.array([kinds[label] for label in lattice.labels], np.int64),
        nodes,
        edges,
        outcomes,
        weights,
        np.array([lattice.drawn and label == LINK for label in labels], bool),
        lattice.drawn,
        rotate,
        np.inf if lattice.drawn else costs.WRONG_LABEL,
        costs.MISSING_EDGE * (2 if lattice.drawn else 1),  # with no route, its ends are far apart as well
        lattice.tip_costs,
        costs.MERGED_NODES,
        costs.REUSED_PLACE,
        costs.DISCOUNT,
    )


def _or_wrong(fit: float | None, expected: Label, price: float) -> float:
    """A wrong label is less likely than the rarest right one."""
    return min(log_probs(expected).values()) - price if fit is None else fit
