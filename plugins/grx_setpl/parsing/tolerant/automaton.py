"""A grammar as a pushdown automaton, whose moves are worked out by `Form.rewrite` when first needed.

A state is a connected part of a sentential form, with its nodes renumbered from 0. Parts that share no node
without a place cannot affect one another, so they are stacked and derived in turn. That keeps the states few:
a tree grammar has one for each nonterminal. A move rewrites the first unvisited node, or places a node, or
both. A node is placed as soon as a final edge joins it to one that has a place.
"""

import threading
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, TypeAlias, cast

import numpy as np
from numpy.typing import NDArray

from grx import Grammar, Graph
from grx.values import Label
from grx_setpl.labels import log_probs
from grx_setpl.parsing.tolerant.constraints import Constraint, constraints
from grx_setpl.rewriting import NO_DATA, Form, PendingEdge, Rewrite, Symbol
from grx_setpl.tables import Tables

UNPLACED = -1
Records: TypeAlias = NDArray[Any]
Edge: TypeAlias = tuple[int, int, Label]  # the lower node, the higher, and the label in that direction
Bound: TypeAlias = tuple[Constraint, tuple[int, ...]]  # with its nodes

_STATE = [("size", "i4"), ("first_move", "i4"), ("end_move", "i4"), ("tests", "?")]
_MOVE = [
    *[
        (name, "i4")
        for name in ("node", "label", "degree", "first_edge", "end_edge", "first_cell", "end_cell")
    ],
    ("weight", "f8"),
    ("ends", "?"),  # whether nothing of the state is left to derive
]
_EDGE = [("other", "i4"), ("label", "i4"), ("pendant", "?")]
_CELL = [("source", "i4"), ("constant", "i4")]  # a cell of the stack copies a node's place, or is a constant


class State(NamedTuple):
    """The visited nodes come first. Each has its label until it is placed, and then None."""

    visited: tuple[Label | None, ...]
    unvisited: tuple[tuple[Symbol, frozenset[tuple[int, PendingEdge]]], ...]
    edges: tuple[Edge, ...] = ()  # final, but with an end that has no place yet
    constraints: tuple[Bound, ...] = ()
    tips: frozenset[int] = frozenset()  # placed nodes that have just one edge

    @property
    def size(self) -> int:
        return len(self.visited) + len(self.unvisited)

    @property
    def done(self) -> bool:
        """Whether all nodes have places, so that only constraints are left to test."""
        return not self.unvisited and all(label is None for label in self.visited)

    def has_place(self, node: int) -> bool:
        return node < len(self.visited) and self.visited[node] is None

    def pairs(self) -> list[tuple[int, int]]:
        """The ends of all edges, final or pending."""
        holders = enumerate(self.unvisited, len(self.visited))
        pending = [(node, other) for node, (_, edges) in holders for other, _ in edges]
        return [(low, high) for low, high, _ in self.edges] + pending


class Move(NamedTuple):
    """What a move does, in the numbers of its state. The children that it adds are numbered next."""

    rewrite: Rewrite | None
    root: int
    placed: int
    parts: list[tuple[int, list[int]]]  # the states to push, each with its nodes


class _Table:
    """A record array that grows."""

    def __init__(self, fields: Sequence[tuple[str, str]]) -> None:
        self.rows: Records = np.zeros(64, np.dtype(list(fields), align=True))
        self.size = 0

    def extend(self, rows: Sequence[tuple[Any, ...]]) -> tuple[int, int]:
        first, self.size = self.size, self.size + len(rows)
        if self.size > len(self.rows):
            self.rows = np.concatenate([self.rows, np.zeros(self.size, self.rows.dtype)])
        self.rows[first : self.size] = list(rows)
        return first, self.size


class Automaton:
    """State 0 is the start graph. Several threads may share one automaton."""

    def __init__(self, grammar: Grammar) -> None:
        self.tables = tables = grammar.derived(Tables)
        self.directions = grammar.directions
        self.states: list[State] = []
        self.moves: list[Move] = []
        self.node_labels = _numbered([r.labels[0] for s in tables.symbols for r in s.rewrites if r.labels])
        self.edge_labels = _numbered(list(self._edge_labels(grammar)))
        self.constrained = False  # whether any state so far has a constraint
        self._numbers: dict[State, int] = {}
        self._states, self._moves, self._edges, self._cells = map(_Table, (_STATE, _MOVE, _EDGE, _CELL))
        self._lock = threading.Lock()
        form = tables.start()
        side = grammar.start if isinstance(grammar.start, Graph) else None
        bound = constraints(grammar.where, side, range(form.size), [])
        self._number(State((), _frozen(form), (), bound))

    def arrays(self) -> tuple[Records, Records, Records, Records]:
        """The states, moves, edges and cells, for compiled code."""
        with self._lock:
            return self._states.rows, self._moves.rows, self._edges.rows, self._cells.rows

    def expand(self, number: int) -> None:
        """Work out the moves of a state."""
        with self._lock:
            if self._states.rows[number]["first_move"] < 0:
                state = self.states[number]
                moves = self._moves.extend([self._move(*step) for step in self._rewritten(state)])
                self._states.rows[number] = state.size, *moves, False

    def _edge_labels(self, grammar: Grammar) -> Iterator[Label]:
        """All that a final edge may have, from either end."""
        sides = [grammar.start, *(production.right for production in grammar.productions)]
        labels = [label for side in sides if isinstance(side, Graph) for label in side.edge_labels]
        labels += [image.label for p in grammar.productions for rule in p.rules for image in rule.images]
        for label in dict.fromkeys(labels):
            if label is not None and log_probs(label).keys() <= self.directions.inverses.keys():
                yield from (label, self.directions.inverse(label))

    def _number(self, state: State) -> int:
        if state not in self._numbers:
            self._numbers[state] = len(self.states)
            self.states.append(state)
            self.constrained |= bool(state.constraints)
            self._states.extend([(state.size, -1, -1, state.done)])
        return self._numbers[state]

    def _rewritten(self, state: State) -> Iterator[tuple[State, Rewrite | None, int]]:
        """The state after each production that leads to a graph, or as it is if a node waits to be placed."""
        root, size = len(state.visited), state.size
        if _next_to_place(state) is not None:
            yield state, None, size
            return
        for rewrite in state.unvisited[0][0].rewrites:
            if not rewrite.labels or not all(child in self.tables.min_size for child in rewrite.children):
                continue
            unvisited = enumerate(state.unvisited, root)
            form = Form(
                size, {v: (symbol, dict.fromkeys(edges, NO_DATA)) for v, (symbol, edges) in unvisited}
            )
            final = form.rewrite(root, rewrite)
            labels = {other: edge.label for other, edge in final}
            if len(labels) < len(final) or not all(label in self.edge_labels for label in labels.values()):
                continue  # two edges join the same nodes, or a carrier is left
            lower = sorted(labels)
            edges = state.edges + tuple((other, root, labels[other]) for other in lower)
            side = rewrite.production.right if rewrite.production else None
            nodes = [root, *range(size, form.size)]
            bound = state.constraints + constraints(
                rewrite.where, side, nodes, [v for v in lower if v < root]
            )
            yield (
                State((*state.visited, rewrite.labels[0]), _frozen(form), edges, bound, state.tips),
                rewrite,
                size,
            )

    def _move(self, state: State, rewrite: Rewrite | None, old_size: int) -> tuple[Any, ...]:
        """The record of the move that places a node of a rewritten state, if it can, and splits the rest."""
        node, label, degree, edges = _next_to_place(state), 0, 0, []
        if node is not None:
            label = self.node_labels[cast(Label, state.visited[node])]
            degree = sum(node in pair for pair in state.pairs())
            state, joining = self._placed(state, node, degree)
            edges = [
                (other, self.edge_labels[way], degree == 1 or other in state.tips) for other, way in joining
            ]
        parts = [(self._number(part), nodes) for part, nodes in _split(state)]
        cells = []
        for number, nodes in parts:
            cells += [(v if v < old_size else -1, UNPLACED) for v in nodes] + [(-1, number)]
        node = -1 if node is None else node
        self.moves.append(Move(rewrite, len(state.visited) - 1, node, parts))
        ends = all(self.states[number].done for number, _ in parts)
        weight = rewrite.weight if rewrite else 0.0
        return node, label, degree, *self._edges.extend(edges), *self._cells.extend(cells), weight, ends

    def _placed(self, state: State, node: int, degree: int) -> tuple[State, list[tuple[int, Label]]]:
        """The state once `node` has a place, and the node's edges from placed nodes, a loop last."""
        state = state._replace(visited=(*state.visited[:node], None, *state.visited[node + 1 :]))
        joining, waiting = [], []
        for low, high, label in state.edges:
            if state.has_place(low) and state.has_place(high):
                joining.append((low, label) if high == node else (high, self.directions.inverse(label)))
            else:
                waiting.append((low, high, label))
        tips = state.tips | {node} if degree == 1 and not joining else state.tips
        return state._replace(edges=tuple(waiting), tips=tips), sorted(joining, key=lambda e: e[0] == node)


def _numbered(labels: list[Label]) -> dict[Label, int]:
    return {label: number for number, label in enumerate(dict.fromkeys(labels))}


def _frozen(form: Form) -> tuple[tuple[Symbol, frozenset[tuple[int, PendingEdge]]], ...]:
    return tuple((symbol, frozenset(edges)) for symbol, edges in form.unvisited.values())


def _next_to_place(state: State) -> int | None:
    """A node that a final edge joins to a placed one. Failing that, one that has nothing to wait for."""
    for low, high, _ in state.edges:
        if state.has_place(low) != state.has_place(high):
            return high if state.has_place(low) else low
    waiting = [node for node, label in enumerate(state.visited) if label is not None]
    anchored = any(state.has_place(other) for _, other in state.pairs())
    return waiting[0] if waiting and not (anchored and state.unvisited) else None


def _split(state: State) -> list[tuple[State, list[int]]]:
    """The independent parts of a state with their nodes, in the order in which they are pushed."""
    groups = [{node} for node in range(state.size) if not state.has_place(node)]
    for tied in [*state.pairs(), *(nodes for _, nodes in state.constraints)]:
        if free := {node for node in tied if not state.has_place(node)}:
            joined = set(tied).union(*(group for group in groups if group & free))
            groups = [group for group in groups if not group & free] + [joined]
    parts = [(_part(state, sorted(group)), sorted(group)) for group in groups]
    # Terminals are derived first, as they confirm a production at once; then the lowest node.
    parts.sort(key=lambda part: (all(s.terminal for s, _ in part[0].unvisited), -part[1][-1]))
    for constraint, nodes in state.constraints:
        if all(map(state.has_place, nodes)):
            parts.append(
                (State((None,) * len(nodes), (), (), ((constraint, tuple(range(len(nodes)))),)), [*nodes])
            )
    return parts


def _part(state: State, nodes: list[int]) -> State:
    new, visited = {node: i for i, node in enumerate(nodes)}, len(state.visited)
    free = {node for node in nodes if not state.has_place(node)}
    unvisited = [state.unvisited[node - visited] for node in nodes if node >= visited]
    return State(
        tuple(state.visited[node] for node in nodes if node < visited),
        tuple((symbol, frozenset((new[v], edge) for v, edge in edges)) for symbol, edges in unvisited),
        tuple((new[low], new[high], label) for low, high, label in state.edges if free & {low, high}),
        tuple((one, tuple(map(new.__getitem__, own))) for one, own in state.constraints if free & set(own)),
        frozenset(new[node] for node in state.tips if node in new),
    )
