import numpy as np
import pytest

import grx


def examples(size, copies):
    """Two classes of one shape, which only the labels tell apart."""
    random = np.random.default_rng(size)
    points, labels = random.random((size, 2)), random.choice(list("CNO"), (2, size)).tolist()
    graphs = [
        grx.Graph(points + random.normal(0, 0.002, points.shape), labels=own) for own in labels * copies
    ]
    return graphs, ["a", "b"] * copies


@pytest.mark.parametrize("size", [101, 300])
def test_labels_count_in_large_graphs(size):
    graphs, classes = examples(size, 6)
    model = grx.learn(graphs[:4], classes[:4])
    assert model.settings["matcher"] == "nodewise" and list(model.predict(graphs[4:])) == classes[4:]


def test_past_the_limit_a_warning_says_that_labels_are_ignored():
    with pytest.warns(grx.GrxWarning, match="ignores the labels"):
        assert grx.learn(*examples(301, 1)).settings["matcher"] == "elastic"
