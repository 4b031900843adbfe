"""Files that version 0.1.0 wrote, most from the letters of the recognition tests. They never change."""

from pathlib import Path

import numpy as np
import pytest

import grx
from tests.recognition.shapes import examples, written


def stored(name):
    return Path(__file__).with_name(f"0.1.0-{name}")


@pytest.mark.parametrize(
    ("name", "kind", "seed"), [("elastic", "ink", 1), ("nodewise", "drawn", 1), ("exact", "drawn", 0)]
)
def test_a_model_still_classifies(name, kind, seed):
    graphs, labels = examples(kind, 4, seed)
    model = grx.load(stored(f"{name}.grm"))
    best = [model.rank(graph)[0] for graph in graphs]
    assert [one.label for one in best] == labels
    assert all(one.fits for one in best)


def test_a_writer_still_verifies():
    writer, random = grx.load(stored("writer.grm")), np.random.default_rng(0)
    assert [writer.verify(written(letter, random)).accepted for letter in "EO"] == [True, False]


def test_a_graph_of_ink_is_whole():
    graph = grx.read(stored("ink.ieg"))
    assert sorted(graph.labels) == ["corner", "corner", "end", "end", "end", "junction"]
    assert graph.graph_attributes == {"ink": "strokes"}
    assert all(edge["width"] > 0 for edge in graph.edge_attributes)


@pytest.mark.parametrize("suffix", ["gxl", "graphml"])
def test_a_drawing_with_curves_gains_no_directions(suffix):
    expected = grx.Graph([(0, 0), (4, 0), (4, 3)], [(1, 0), (1, 2)], curves=[[(3, 1), (1, 1)], None])
    assert grx.read(stored(f"curves.{suffix}")) == expected
