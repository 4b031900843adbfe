"""Fitting probabilities: a known grammar is recovered from its samples, and its file keeps its text."""

import numpy as np
import pytest

import grx
from benchmarks import drawings

TEMPLATE = """# A row of posts.
grammar row {{
  directions n ne e se s sw w nw
  start {{ 1: gate; 2: <Post>; 1 -e-> 2 }}
  <Post> ->{0} {{   # one more
    1: {{wood({2}), iron({3})}}; 2: <Post>
    2 -{{w({4}), sw({5})}}-> 1
    keep in, out
  }}
  <Post> ->{1} {{ 1: {{wood({6}), iron({7})}}; keep in; C(*, out) = (*, *, {{e({8}), se({9})}}, in) }}
  # That was the last.
}}
grammar other {{ start {{ 1: {{a(1/2), b(1/2)}} }} }}
"""
TRUE = " 0.8", " 0.2", 0.9, 0.1, 0.7, 0.3, 0.25, 0.75, 0.4, 0.6
FLAT = "", "", *["1/2"] * 8


def figures(grammar):
    more, last = grammar.productions
    labels = (
        more.right.labels[0],
        more.right.edge_labels[0],
        last.right.labels[0],
        last.rules[0].images[0].label,
    )
    return [more.probability, last.probability, *(chance for label in labels for chance in label.values())]


@pytest.fixture
def files(tmp_path):
    for name, chances in ("true", TRUE), ("flat", FLAT):
        (tmp_path / f"{name}.grm").write_text(TEMPLATE.format(*chances))
    grx.write(grx.sample(grx.read_grammar(tmp_path / "true.grm", "row"), 600), tmp_path / "rows.ieg")
    return tmp_path


@pytest.mark.parametrize("mode", ["exact", "tolerant"])
def test_a_grammar_is_recovered_from_its_samples(files, mode):
    fitted = grx.train(
        grx.read_grammar(files / "flat.grm", "row"), grx.read_all(files / "rows.ieg"), mode=mode
    )
    assert figures(fitted) == pytest.approx(list(map(float, TRUE)), abs=0.04)


def test_the_verb_changes_only_the_probabilities(cli, files):
    done = cli("train", files / "flat.grm", files / "rows.ieg", "name=row", f"out={files / 'fitted.grm'}")
    first, second, *rest = figures(grx.read_grammar(files / "fitted.grm", "row"))
    assert done.status == 0 and first == pytest.approx(0.8, abs=0.04)
    assert (files / "fitted.grm").read_text() == TEMPLATE.format(f" {first}", f" {second}", *rest)
    assert cli("train", files / "flat.grm", files / "rows.ieg", "name=row").out.startswith(
        "# A row of posts."
    )


def test_drawings_train_and_strangers_are_left_out():
    ladder = grx.read_grammar(grx.registry.load("dataset", "grammars") / "drawings.grm", "ladder")
    random = np.random.default_rng(0)
    examples = [drawings.shaken(drawings.ladder(rungs), random) for rungs in (3, 4, 5)]
    with pytest.warns(grx.GrxWarning, match=r"leaves out 1 of 4 examples: graphs\[3\] is rejected"):
        fitted = grx.train(ladder, [*examples, drawings.rings(3)])
    assert fitted.productions[2].probability == pytest.approx((1 + 2 + 3 + 0.7) / (9 + 1))
    with pytest.raises(grx.GrxError, match="accepts none of the examples"):
        grx.train(ladder, [drawings.rings(3)])
