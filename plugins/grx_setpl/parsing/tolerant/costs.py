"""The prices of errors, as natural log-odds, and the tolerances that go with them.

All were tuned by hand on the sets that `python -m benchmarks parsing` calls "tuning". No command fits them.
"""

INK = 9.0  # gained by explaining a very long segment
HALF_VALUE = 3.5  # the length of one that gains half of that, as a multiple of the resolution
ELEMENT = 3.0  # gained by explaining a node or an edge of a graph without geometry

MISSING_EDGE = 5.0  # in a graph without geometry
UNBACKED = 4.0  # times g + g², for an edge of which a share g has no ink
GAP = 0.2  # on top of that, for each gap
REUSED_INK = 6.0  # an edge whose ink another edge has explained; again by its share
REUSED_PLACE = 9.0  # a node on a place that another node has, or that an edge passes
MISSING_TIP = 1.6  # a node of one edge on its neighbour's place
TIP_ON_A_LINE = 5.0  # on top of that, if the place is neither an end nor a corner
SHORT_EDGE = 1.7  # an edge of no length; one as long as the resolution pays nothing
MERGED_NODES = 5.5  # any other node on its neighbour's place
PASSED_JUNCTION = 2.2  # an edge that runs through a junction
ADDED_PLACE = 0.3  # a node where the input has none
WRONG_LABEL = 4.0
WRONG_KEY_POINT = 1.0  # a gap or a spur changes the kind of a key point, and has been paid for already
FALSE_PREDICATE = 12.0
OVERSHOOT = 0.3  # in the verdict, an overshoot counts as this share of other extra ink

# These only rank hypotheses in the beam.
PASSED_ARM = 3.5  # a stroke at a junction that an edge runs through
SURPLUS_ARM = 1.7  # a stroke at a place that its node will have no edge for
MOST_ARMS = 1.5  # that count at one place
LACKING_ARM = 1.0  # an edge that it will have no stroke for
DISCOUNT = 0.7  # the share of the ink gained that is left out

CONCENTRATION = 7.0  # von Mises κ of an edge's direction: a standard deviation of 22°
BEND = 0.1  # how far a straight edge strays from its chord, as a share of its length
SLANT = 0.8  # in radians: a segment at this angle to its edge is worth nothing
PROPORTION = 0.25  # the standard deviation of the logarithm of a length, within a production
