"""How far around two nodes the graphs look the same, by colour refinement (Weisfeiler and Leman, 1968).

A node's first colour is a digest of what it carries. Each round mixes in its edges and neighbours.
"""

import numpy as np

from grx.values import Floats, Ints
from grx_editing.parts import Parts
from grx_geometry import inlined, inner, kernel

_HALFWAY = 4  # the number of rounds that counts half
_ROUNDS = 64


@kernel
def likeness(a: Parts, b: Parts) -> Floats:
    """For each pair of nodes, from 0 to 1, by the number of rounds in which their colours agree."""
    ours, theirs, rounds, earlier = first_colours(a), first_colours(b), np.full((a.size, b.size), 0.0), -1
    for _ in range(_ROUNDS):
        agreeing = 0
        for i in range(a.size):
            for k in range(b.size):
                rounds[i, k] += ours[i] == theirs[k]
                agreeing += ours[i] == theirs[k]
        if agreeing == earlier:
            break
        earlier = agreeing
        refine(a, ours)
        refine(b, theirs)
    for i in range(a.size):
        for k in range(b.size):
            rounds[i, k] /= rounds[i, k] + _HALFWAY
    return rounds


@inlined
def mixed(value: int) -> int:
    """A scrambled value, by the multiplier of Vigna's xorshift64*."""
    value = (value ^ (value >> 29) ^ 1) * 0x2545F4914F6CDD1D
    return value ^ (value >> 32)


@inner
def first_colours(parts: Parts) -> Ints:
    digests = np.full(len(parts.words), 0)
    for part in range(len(digests)):
        digests[part] = parts.words[part]
        if len(parts.keys):
            for number in range(parts.starts[part], parts.starts[part + 1]):
                digests[part] = mixed(digests[part] + np.float64(parts.values[number] + 0.0).view(np.int64))
    return digests


@inner
def refine(parts: Parts, colours: Ints) -> None:
    around, count = np.full(parts.size, 0), len(parts.edges)
    for edge in range(count):
        u, v = parts.edges[edge, 0], parts.edges[edge, 1]
        around[u] += mixed(colours[v] + mixed(colours[parts.size + edge]))
        around[v] += mixed(colours[u] + mixed(colours[len(colours) - count + edge] + parts.directed))
    for u in range(parts.size):
        colours[u] = mixed(mixed(colours[u]) + around[u])
