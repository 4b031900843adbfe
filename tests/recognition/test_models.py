"""Learning, ranking and the model file, through Python."""

import io
import math
import os
import re
from functools import cache
from pathlib import Path

import numpy as np
import pytest

import grx
from grx import model_file
from tests.recognition.shapes import DRAWINGS, ODDITIES, STROKES, examples, moved, shuffled, written

KINDS = "ink", "drawings"


@cache
def learnt(kind):
    return grx.learn(*examples(kind, 8, seed=0))


def answers(model, graphs):
    return [[(c.label, c.score, c.fit, c.reason) for c in model.rank(graph)] for graph in graphs]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("count", [1, 8])
def test_new_examples_are_recognised(kind, count):
    model = grx.learn(*examples(kind, count, seed=0))
    graphs, labels = examples(kind, 5, seed=1)
    assert model.predict(graphs) == labels
    assert all(model.rank(graph)[0].fits for graph in graphs)
    assert model.settings["matcher"] == {"ink": "elastic", "drawings": "nodewise"}[kind]


@pytest.mark.parametrize("kind", KINDS)
def test_position_size_and_node_order_do_not_change_the_class(kind):
    graphs, labels = examples(kind, 2, seed=2)
    random = np.random.default_rng(0)
    for scale, shift in (1, 50), (1e-3, 0), (1e4, -1e6):
        others = [shuffled(moved(graph, scale, 0, shift), random)[0] for graph in graphs]
        assert learnt(kind).predict(others) == labels
        assert all(learnt(kind).rank(graph)[0].fits for graph in others)


def test_position_counts_only_where_the_examples_share_it():
    graphs, labels = examples("drawings", 8, seed=0)
    random = np.random.default_rng(0)
    scattered = grx.learn([moved(g, random.uniform(1, 3), 0, random.normal(0, 9, 2)) for g in graphs], labels)
    assert (learnt("drawings").settings["placed"], scattered.settings["placed"]) == (True, False)
    assert scattered.predict(graphs) == labels


@pytest.mark.parametrize("kind", KINDS)
def test_recognition_is_upright_unless_asked(kind):
    graphs, labels = examples(kind, 4, seed=3)
    assert learnt(kind).predict([moved(graphs[labels.index("N")], turn=math.pi / 2)]) == ["Z"]
    random, keep = np.random.default_rng(0), [i for i, label in enumerate(labels) if label != "Z"]
    turned = [[moved(graphs[i], turn=random.uniform(0, 7)) for i in keep] for _ in range(2)]
    labels = [labels[i] for i in keep]
    assert grx.learn(turned[0], labels, rotate=True).predict(turned[1]) == labels


@pytest.mark.parametrize("kind", KINDS)
def test_candidates_are_ordered_and_do_not_depend_on_how_many_are_asked_for(kind):
    for graph in examples(kind, 1, seed=4)[0]:
        ranked = learnt(kind).rank(graph, top=99)
        scores = [candidate.score for candidate in ranked]
        assert sorted(candidate.label for candidate in ranked) == list(learnt(kind).labels)
        assert scores == sorted(scores, reverse=True)
        assert sum(scores) == pytest.approx(1)
        assert learnt(kind).rank(graph, top=1)[0].label == ranked[0].label


@pytest.mark.parametrize("kind", KINDS)
def test_a_scribble_and_a_blank_fit_no_class(kind):
    random = np.random.default_rng(5)
    for _ in range(5):
        points = random.uniform(0, 3, (14, 2))
        scribble = (
            grx.extract([points]) if kind == "ink" else grx.Graph(points, [(i, i + 1) for i in range(13)])
        )
        assert not learnt(kind).rank(scribble)[0].fits
    assert not learnt(kind).rank(grx.Graph())[0].fits


def test_a_drawing_is_explained_by_its_missing_and_extra_parts():
    points, edges = DRAWINGS["A"]
    best = learnt("drawings").rank(grx.Graph([*points, (3, 3)], [*edges[:-1], (2, 5)]))[0]
    assert best.label == "A"
    assert [(part.kind, part.index) for part in best.extra] == [("node", 5), ("edge", 4)]
    assert [part.kind for part in best.missing] == ["edge"]
    assert best.reason.startswith("9 of 11 parts matched; missing edge")
    assert "extra node 6 at the top right" in best.reason


def test_handwriting_is_explained_by_its_missing_and_extra_strokes(tmp_path):
    def as_e(strokes):
        return next(c for c in learnt("ink").rank(strokes, top=5) if c.label == "E")

    assert [str(part) for part in as_e(STROKES["E"][:1]).missing] == ["stroke from left to right"]
    dotted = as_e([*STROKES["E"], [(2.6, 0)]])
    assert ([str(part) for part in dotted.extra], dotted.missing) == (["dot at the bottom right"], ())
    grx.write(dotted.picture(), tmp_path / "why.svg")
    assert "extra" in (tmp_path / "why.svg").read_text()


def test_labels_of_nodes_and_edges_tell_classes_apart():
    plain = grx.Graph(*DRAWINGS["L"])
    graphs = [
        plain.replace(labels="aab"),
        plain.replace(labels="abb"),
        plain.replace(labels="aab", edge_labels="xy"),
        plain.replace(labels="aab", edge_attributes=[{"type": "arc"}, {"type": "arc"}]),
    ]
    assert grx.learn(graphs, range(4)).predict(graphs) == [0, 1, 2, 3]


def test_drawings_in_space(tmp_path):
    points = np.random.default_rng(0).normal(size=(5, 3))
    shapes = [(0, 1), (1, 2), (2, 3), (3, 4)], [(0, 1), (0, 2), (0, 3), (0, 4)]
    graphs = [grx.Graph(points, edges) for edges in shapes]
    model = grx.learn(graphs, ["path", "star"])
    assert [model.rank(graph)[0].label for graph in graphs] == ["path", "star"]
    model.save(tmp_path / "m.grm")
    assert grx.load(tmp_path / "m.grm").predict(graphs) == ["path", "star"]
    with pytest.raises(grx.GrxError, match="in 2D"):
        model.rank(grx.Graph(*DRAWINGS["L"]))


@pytest.mark.parametrize("matcher", ["elastic", "nodewise"])
@pytest.mark.parametrize("odd", ODDITIES)
def test_oddities_can_be_learnt_saved_and_ranked(matcher, odd, tmp_path):
    graphs = [ODDITIES[odd], ODDITIES[odd], grx.Graph(*DRAWINGS["A"])]
    model = grx.learn(graphs, ["odd", "odd", "A"], matcher=matcher)
    model.save(tmp_path / "m.grm")
    for one in model, grx.load(tmp_path / "m.grm"):
        assert one.predict(graphs) == ["odd", "odd", "A"]
        assert all(0 <= c.score <= 1 and 0 <= c.fit <= 1 for graph in graphs for c in one.rank(graph))


@pytest.mark.parametrize("kind", KINDS)
def test_any_number_of_workers_gives_the_same_file_and_answers(kind, tmp_path):
    graphs, labels = examples(kind, 8, seed=0)
    for workers in 1, 3:
        model = grx.learn(graphs, labels, workers=workers)
        model.save(tmp_path / f"{workers}.grm")
        assert model.predict(iter(graphs), workers=workers) == labels
    assert (tmp_path / "1.grm").read_bytes() == (tmp_path / "3.grm").read_bytes()


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("options", [{}, {"mode": "exact"}, {"matcher": "procrustes-growth"}])
def test_a_reloaded_model_gives_the_same_answers(kind, options, tmp_path):
    model = grx.learn(*examples(kind, 4, seed=0), **options)
    model.save(tmp_path / "m.grm")
    again, graphs = grx.load(tmp_path / "m.grm"), examples(kind, 2, seed=6)[0]
    assert again.settings == model.settings
    assert answers(again, graphs) == answers(model, graphs)


@pytest.mark.parametrize("labels", [[7, -1, 20, 3], ["1", "a b", '"<é>"', "grammar"]])
def test_labels_keep_their_type_and_text(labels, tmp_path):
    graphs = examples("drawings", 1, seed=0)[0]
    grx.learn(graphs, np.array(labels)).save(tmp_path / "m.grm")
    assert grx.load(tmp_path / "m.grm").predict(graphs) == labels


@pytest.mark.parametrize("kind", KINDS)
def test_each_grammar_derives_its_variants_and_samples_its_class(kind):
    model = learnt(kind)
    for label in model.labels:
        grammar = model.grammar(label)
        language = grx.expand(grammar, 1000)
        assert sum(math.exp(weight) for _, weight in language) == pytest.approx(1)
        assert all(grx.parse(grammar, graph).accepted for graph, _ in language)
        assert model.predict(grx.sample(grammar, 20)).count(label) >= 15


def test_figures_are_those_of_the_examples():
    random, (points, edges) = np.random.default_rng(0), DRAWINGS["A"]
    graphs = [grx.Graph(points + random.normal(0, 0.1, (5, 2)), edges[: 4 + (i % 4 > 0)]) for i in range(400)]
    ((variant, _),) = grx.expand(grx.learn(graphs, ["A"] * 400).grammar("A"), 99)
    assert np.allclose(sorted(variant.points.round(1).tolist()), points)
    assert np.allclose([own["spread"] for own in variant.attributes], 0.1, atol=0.01)
    presence = sorted(own.get("presence", 1) for own in variant.edge_attributes)
    assert np.allclose(presence, [0.75, 1, 1, 1, 1], atol=0.02)


@pytest.fixture
def saved(tmp_path, monkeypatch):
    """A model file that is large enough to be cached."""
    monkeypatch.setattr(model_file, "_CACHED_BYTES", 0)
    learnt("ink").save(tmp_path / "m.grm")
    return tmp_path / "m.grm"


def test_weights_are_written_tidily_and_read_back_exactly(tmp_path):
    graphs = examples("drawings", 7, seed=0)[0]
    model = grx.learn(graphs, "a" * 21 + "b" * 7, matcher="procrustes-growth")
    model.save(tmp_path / "m.grm")
    assert not re.search(r"-> 0\.\d{6}", (tmp_path / "m.grm").read_text())
    assert answers(grx.load(tmp_path / "m.grm"), graphs) == answers(model, graphs)


def test_editing_the_file_changes_the_verdicts_whatever_the_cache_holds(saved):
    strokes = written("T", np.random.default_rng(0))
    assert grx.load(saved).rank(strokes)[0].fits
    saved.write_text(
        saved.read_text().replace("grammar T", "grammar U").replace("threshold = 0.5", "threshold = 1")
    )
    best = grx.load(saved).rank(strokes)[0]
    assert (best.label, best.fits) == ("U", False)


def test_an_edge_that_is_edited_out_is_extra(tmp_path):
    path, graph = tmp_path / "m.grm", grx.Graph(*DRAWINGS["L"])
    grx.learn([graph], ["L"], matcher="elastic").save(path)
    path.write_text(re.sub(r"(1 -\d+-> 2)", r"\1 [presence = 0]", path.read_text(), count=1))
    assert grx.load(path).rank(graph)[0].extra


def test_the_cache_is_used_and_disposable(saved, monkeypatch):
    graphs = examples("ink", 1, seed=7)[0]
    expected = answers(learnt("ink"), graphs)
    with monkeypatch.context() as patch:
        patch.setattr(grx, "expand", pytest.fail)
        assert answers(grx.load(saved), graphs) == expected
    (kept,) = Path(os.environ["XDG_CACHE_HOME"], "grx").iterdir()
    whole = kept.read_bytes()
    flipped = (
        whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :] for at in range(6, len(whole), len(whole) // 9)
    )
    np.savez(other := io.BytesIO(), rest=np.zeros(3))
    for damaged in b"", b"nonsense", whole[:999], other.getvalue(), *flipped:
        kept.write_bytes(damaged)
        assert answers(grx.load(saved), graphs) == expected
    monkeypatch.setenv("XDG_CACHE_HOME", str(saved))  # no folder can be made there
    assert answers(grx.load(saved), graphs) == expected


def test_small_models_do_not_push_a_large_one_out_of_the_cache(saved, monkeypatch):
    monkeypatch.setattr(model_file, "_CACHES_KEPT", 1)
    grx.learn([ODDITIES["hub"]], ["hub"]).save(saved)
    for count in 1, 2, 3:
        grx.learn([ODDITIES["collinear"]], [count]).save(saved.with_name("small.grm"))
    assert len(list(Path(os.environ["XDG_CACHE_HOME"], "grx").iterdir())) == 2
    assert model_file.ModelFile(saved).cached


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("version = 1", "version = 2", "version 2"),
        ("mode = tolerant", "mode = fuzzy", "fuzzy"),
        ("threshold", "treshold", "did you mean 'threshold'"),
        ("grammar T", "grammar E", "E"),
        ("spread = ", "spread = -", "spread"),
    ],
)
def test_a_wrong_file_is_refused_by_name(saved, old, new, message):
    saved.write_text(saved.read_text().replace('"', "").replace(old, new))
    with pytest.raises(grx.GrxError, match=rf"(?s)m\.grm.*{message}|{message}.*m\.grm"):
        grx.load(saved)


def test_extraction_settings_are_recorded_and_used(tmp_path):
    random = np.random.default_rng(0)
    grx.learn([written(letter, random) for letter in "NZ"], "NZ", corner=360).save(tmp_path / "m.grm")
    model = grx.load(tmp_path / "m.grm")
    assert (model.settings["extractor"], model.settings["corner"]) == ("keypoints", 360)
    assert model.reader.extractor.corner == 360


def test_exact_mode_is_judged_by_the_parser_alone(tmp_path):
    graphs = [grx.Graph(*shape) for shape in DRAWINGS.values()]
    model = grx.learn(graphs, list(DRAWINGS), mode="exact")
    points, edges = DRAWINGS["A"]
    barless = grx.Graph(points, edges[:-1])
    for graph in *graphs, barless:
        for candidate in model.rank(graph, top=4):
            assert candidate.fits == grx.parse(model.grammar(candidate.label), graph).accepted
    assert model.predict(graphs) == list(DRAWINGS)
    assert not model.rank(barless)[0].fits
    grx.write([model.grammar(label) for label in model.labels], tmp_path / "plain.grm")
    assert grx.load(tmp_path / "plain.grm").settings["mode"] == "syntactic"
    assert grx.learn([STROKES["T"]], "T", mode="exact").settings["extractor"] == "curves"


@pytest.mark.parametrize(
    ("graphs", "labels", "options", "message"),
    [
        ([], [], {}, "no examples"),
        ([grx.Graph()], ["a", "b"], {}, "1 graphs but 2 labels"),
        ([grx.Graph()], None, {}, r"label of graphs\[0\]"),
        ([grx.Graph()] * 2, ["1", 1], {}, r"label of graphs\[1\]"),
        (grx.Graph(), ["a"], {}, "list of inputs"),
        ([grx.Graph(), 5], "ab", {}, r"graphs\[1\]"),
        (["no-such.png"], "a", {}, "no-such.png"),
        ([grx.Graph()], "a", {"varients": 2}, "did you mean 'variants'"),
        ([grx.Graph()], "a", {"matcher": "elastik"}, "did you mean 'elastic'"),
        ([grx.Graph([(0, 0)]), grx.Graph([(0, 0, 0)])], "ab", {}, "2D and some in 3D"),
        ([grx.Graph(None, [(0, 1)])], "a", {"matcher": "nodewise"}, "needs coordinates"),
        ([grx.Graph([(1e200, 0)])], "a", {}, "past the limit"),
        ([grx.Graph(np.zeros((301, 3)), [])], "a", {}, "past the limit"),
    ],
)
def test_bad_input_is_named(graphs, labels, options, message):
    with pytest.raises(grx.GrxError, match=message):
        grx.learn(graphs, labels, **options)


def test_the_classifier_works_with_scikit_learn():
    from sklearn.base import clone, is_classifier
    from sklearn.model_selection import GridSearchCV, cross_val_score

    graphs, labels = examples("drawings", 6, seed=0)
    classifier = grx.Classifier(variants=2)
    assert is_classifier(classifier)
    with pytest.raises(ValueError, match="not fitted"):
        classifier.predict(graphs)
    assert cross_val_score(classifier, graphs, labels, cv=3).tolist() == [1, 1, 1]
    search = GridSearchCV(classifier, {"matcher": ["procrustes-growth", "nodewise"]}, cv=2).fit(
        graphs, labels
    )
    assert search.best_estimator_.model_.settings["matcher"] == search.best_params_["matcher"]
    numbers = np.array([ord(label) / 2 for label in labels])
    chances = classifier.fit(graphs, numbers).predict_proba(graphs)
    assert (classifier.classes_[chances.argmax(axis=1)] == numbers).all()
    assert classifier.score(graphs, numbers) == 1
    assert clone(classifier).get_params() == classifier.get_params()
    assert not hasattr(clone(classifier), "classes_")


@pytest.mark.parametrize(
    ("train", "test", "least"),
    [
        ("letter/HIGH/train.cxl", "letter/HIGH/validation.cxl", 0.945),
        ("grec/train.cxl", "grec/valid.cxl", 0.975),
    ],
)
def test_public_drawings(data, train, test, least):
    graphs = grx.read_all(data / test)
    predicted = grx.learn(grx.read_all(data / train)).predict(graphs)
    assert np.mean([label == graph.category for label, graph in zip(predicted, graphs, strict=True)]) >= least


def test_public_capitals(data):
    train, test = (sorted((data / "capitals" / part).glob("*/*.png")) for part in ("train", "validation"))
    classifier = grx.Classifier().fit(train, [path.parent.name for path in train])
    assert classifier.score(test, [path.parent.name for path in test]) >= 0.965
