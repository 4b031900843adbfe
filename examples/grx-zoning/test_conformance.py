"""Run with pytest, once grx and this package are installed."""

import grx.testing


def test_recognizer():
    grx.testing.check_recognizer("zoning")


def test_aligner():
    grx.testing.check_aligner("chamfer")


def test_verb():
    grx.testing.check_verb("zones")
