"""Run with pytest, once grx and this package are installed."""

import grx.testing


def test_matcher():
    grx.testing.check_matcher("nearest")


def test_format():
    grx.testing.check_format("obj")
