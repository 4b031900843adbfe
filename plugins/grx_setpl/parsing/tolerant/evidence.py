"""The log-odds that the input is a member with errors, against the likelier of two alternatives.

One is *clutter*: strokes of any direction and shape, or any labels. A member beats it by each edge that runs
as its label says, less the cost of its derivation and of its errors. The other is *a different shape* that
has the member as a part, such as a grid for a ladder. A member beats that if its errors are few for its size.
"""

import math

import numpy as np

from grx_setpl.parsing.tolerant import costs
from grx_setpl.parsing.tolerant.member import Member

# Tuned with the prices in `costs`.
_STRAIGHT = 1.0  # the log-odds of a straight edge, against a stroke of clutter
_POSE = 1.5  # for being free to choose the rotation
_ERRORS, _DIFFERENCES = 0.08, 0.42  # the share of a member that is in error, and of a different shape


def against_clutter(member: Member, rotate: bool) -> float:
    lattice = member.lattice
    if not lattice.drawn:
        return member.placement.score
    routes = [route for route in member.routes if route is not None]
    concentrations = np.abs(lattice.routes.heading[routes])
    peaks = (1 - lattice.gaps[routes]) * (concentrations - np.log(np.i0(concentrations)) + _STRAIGHT)
    cost = lattice.values[member.explained].sum() - member.placement.score
    return float(peaks.sum() - cost - _POSE * rotate)


def against_other_shapes(member: Member, wrong: float) -> float:
    """A binomial likelihood ratio, if so many typical edges are `wrong`."""
    lattice = member.lattice
    right = lattice.values[member.explained].sum() / (costs.INK / 2 if lattice.drawn else costs.ELEMENT)
    return float(
        right * math.log((1 - _ERRORS) / (1 - _DIFFERENCES)) + wrong * math.log(_ERRORS / _DIFFERENCES)
    )
