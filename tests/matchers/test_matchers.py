"""What the matchers must find, on synthetic and on public data."""

import json

import networkx as nx
import numpy as np
import pytest

import grx
from benchmarks.synthetic import correct_share, jittered_pair, rotation
from grx.values.arrays import standardised
from grx_matchers.shapes import Shape

GEOMETRIC = ["procrustes-growth", "procrustes-cliques", "cliques"]
QUARTER_TURN = np.array([[0, 1], [-1, 0]])


def pair(size, **options):
    a, b, truth = jittered_pair(size, **options)
    return grx.Graph(**a), grx.Graph(**b), truth


def renumbered(graph, order):
    """Node i of the result is node order[i]."""
    points = None if graph.points is None else graph.points[order]
    return grx.Graph(
        points, np.argsort(order)[graph.edges][::-1], labels=[graph.labels[node] for node in order]
    )


def moved(graph, rng):
    dimensions = graph.points.shape[1]
    turn = rotation(dimensions, rng)
    return graph.replace(
        points=10 ** rng.uniform(-6, 6) * (graph.points @ turn + rng.normal(0, 100, dimensions))
    )


def pairs_of(data, name):
    for line in (data / "pairs" / f"{name}.jsonl").read_text().splitlines():
        record = json.loads(line)
        yield grx.Graph(**record["a"]), grx.Graph(**record["b"]), np.array(record["truth"])


@pytest.mark.parametrize("matcher", GEOMETRIC)
@pytest.mark.parametrize(("size", "dimensions"), [(7, 2), (25, 2), (20, 3), (300, 2)])
def test_pose_and_numbering_do_not_matter(matcher, size, dimensions):
    rng = np.random.default_rng(size)
    for seed in range(4):
        a, b, _ = pair(size, seed=seed, dimensions=dimensions, jitter=0.12, outliers=0.15)
        first = grx.match(a, b, matcher)
        assert first == grx.match(a, b, matcher)
        order_a, order_b = rng.permutation(size), rng.permutation(size)
        second = grx.match(moved(renumbered(a, order_a), rng), moved(renumbered(b, order_b), rng), matcher)
        assert np.append(order_b, -1)[second.mapping].tolist() == first.mapping[order_a].tolist()
        assert second.score == pytest.approx(first.score)
        partners = first.mapping[first.mapping >= 0]
        assert len(set(partners)) == len(partners)


def test_relaxation_from_a_start_does_not_depend_on_the_numbering():
    rng = np.random.default_rng(0)
    for seed in range(10):
        a, b, truth = pair(9, seed=seed)
        start, order = np.where(rng.random(9) < 0.5, truth, rng.integers(0, 9, 9)), rng.permutation(9)
        first = grx.match(a, b, "procrustes-cliques", init=start)
        second = grx.match(moved(renumbered(a, order), rng), b, "procrustes-cliques", init=start[order])
        assert second.mapping.tolist() == first.mapping[order].tolist()


@pytest.mark.parametrize("dimensions", [2, 3])
def test_the_transform_is_the_procrustes_fit_of_the_pairs(dimensions):
    a, b, _ = pair(30, dimensions=dimensions, outliers=0.2)
    found = grx.match(a, b)
    expected = grx.procrustes(a.points[found.mapping >= 0], b.points[found.mapping[found.mapping >= 0]])
    assert np.allclose(found.transform(a.points), expected(a.points))
    assert found.transform.distance == pytest.approx(expected.distance)


@pytest.mark.parametrize(
    ("size", "options", "least"),
    [
        (3000, {}, 0.985),
        (2000, {"bend": 2.0}, 0.95),
        (2000, {"outliers": 0.3}, 0.96),
        (2000, {"dimensions": 3}, 0.99),
        (60, {"bend": 0.7}, 0.95),
    ],
)
def test_large_and_bent_graphs(size, options, least):
    a, b, truth = pair(size, **options)
    found = grx.match(a, b)
    assert correct_share(found.mapping, truth) >= least and found.converged
    assert (found.mapping[truth < 0] < 0).mean() > 0.6


@pytest.mark.parametrize(("part", "whole"), [(15, 60), (25, 3000), (400, 3000)])
def test_a_part_is_found_in_the_whole_either_way_round(part, whole):
    a, b, truth = pair(whole, outliers=0)
    kept = np.argsort(((a.points - a.points[0]) ** 2).sum(axis=1))[:part]
    piece = grx.Graph(a.points[kept])
    assert correct_share(grx.match(piece, b).mapping, truth[kept]) > 0.9
    assert (grx.match(b, piece).mapping[truth[kept]] == np.arange(part)).mean() > 0.9


@pytest.mark.parametrize("size", [60, 140, 1000])
def test_an_evenly_sampled_outline_does_not_slide(size):
    rng, angles = np.random.default_rng(size), np.arange(size) * 2 * np.pi / size
    ring = [[node, (node + 1) % size] for node in range(size)]
    for _ in range(5):
        radii = 1 + sum(rng.normal(0, 0.25 / k) * np.cos(k * angles + rng.uniform(0, 6)) for k in range(2, 7))
        points = radii[:, None] * np.column_stack([np.cos(angles), np.sin(angles)])
        copy = moved(grx.Graph(points + rng.normal(0, 0.5 / size, points.shape), ring), rng)
        assert correct_share(grx.match(grx.Graph(points, ring), copy).mapping, range(size)) > 0.95


def test_unrelated_large_graphs_stay_unmatched_and_say_so():
    a, b, _ = pair(1000, outliers=1)
    found = grx.match(a, b)
    assert (found.mapping == -1).all() and not found.converged and found.transform is None


def test_a_small_budget_is_reported():
    a, b, _ = pair(40, jitter=0.3)
    assert not grx.match(a, b, starts=1).converged


@pytest.mark.parametrize("side", [2, 6, 25])
def test_a_symmetric_shape_matches_itself_upright(side):
    grid = grx.Graph(list(np.ndindex(side, side)), [])
    assert grx.match(grid, grid).mapping.tolist() == list(range(side * side))


@pytest.mark.parametrize(("size", "dimensions"), [(20, 2), (20, 3), (400, 2)])
def test_mirror_images_match_only_if_allowed(size, dimensions):
    a, b, truth = pair(size, dimensions=dimensions, outliers=0, jitter=0.01)
    image = b.replace(points=b.points[:, ::-1])
    assert correct_share(grx.match(a, image).mapping, truth) < 0.5
    found = grx.match(a, image, mirror=True)
    assert correct_share(found.mapping, truth) > 0.99 and np.linalg.det(found.transform.rotation) < 0
    assert np.abs(found.transform(a.points) - image.points[truth]).max() < 0.2
    assert np.linalg.det(grx.match(a, b, mirror=True).transform.rotation) > 0


@pytest.mark.parametrize(("option", "decoy"), [("rotate", QUARTER_TURN), ("rescale", 1.8 * np.eye(2))])
def test_a_forbidden_transform_loses_to_a_rougher_allowed_one(option, decoy):
    rng = np.random.default_rng(0)
    points = rng.random((12, 2))
    a, b = grx.Graph(points, []), grx.Graph([*points @ decoy + 5, *points + rng.normal(0, 0.01, (12, 2))], [])
    assert grx.match(a, b).mapping.tolist() == list(range(12))
    found = grx.match(a, b, **{option: False})
    assert found.mapping.tolist() == list(range(12, 24))
    assert (
        found.transform.scale == 1 if option == "rescale" else (found.transform.rotation == np.eye(2)).all()
    )


@pytest.mark.parametrize(
    "traits",
    [
        {"labels": list("abcdef")},
        {"attributes": [{"kind": kind} for kind in "aabbcc"]},
        {"attributes": [{"mass": float(node), "vector": (node, -node)} for node in range(6)]},
    ],
)
def test_traits_settle_what_geometry_cannot(traits):
    angles = np.arange(6) * np.pi / 3
    hexagon = np.column_stack([np.cos(angles), np.sin(angles)])
    a, b = grx.Graph(hexagon, [], **traits), grx.Graph(np.roll(hexagon, 2, axis=0), [], **traits)
    blind, found = grx.match(a, b, traits=False), grx.match(a, b)
    assert found.mapping.tolist() == list(range(6)) != blind.mapping.tolist()
    assert blind.confidence.max() < 0.3 and found.confidence.min() > 0.8


@pytest.mark.parametrize("matcher", GEOMETRIC)
def test_a_hub_of_200(matcher):
    points = np.vstack([[0, 0], np.random.default_rng(0).normal(size=(200, 2))])
    star = grx.Graph(points, [[0, leaf] for leaf in range(1, 201)])
    assert grx.match(star, star.replace(points=points @ QUARTER_TURN), matcher).mapping.tolist() == list(
        range(201)
    )


@pytest.mark.parametrize("matcher", ["graduated-assignment", "cliques", "em-svd"])
def test_isomorphisms_are_found_without_coordinates(matcher):
    for seed in range(5):
        a = grx.Graph(None, list(nx.gnp_random_graph(30, 0.2, seed).edges), size=30)
        order = np.random.default_rng(seed).permutation(30)
        assert grx.match(renumbered(a, order), a, matcher).mapping.tolist() == order.tolist()


@pytest.mark.parametrize("placed", [False, True])
def test_relaxation_leaves_a_match_of_many_symmetries_whole(placed):
    angles = np.arange(40) * np.pi / 20
    points = [[0, 0], *zip(np.cos(angles), np.sin(angles), strict=True)] if placed else None
    star = grx.Graph(points, [[0, leaf] for leaf in range(1, 41)])
    assert grx.match(star, star, "cliques").score == pytest.approx(1)


def test_graduated_assignment_finds_a_subgraph():
    """The first experiment of Gold and Rangarajan: 100 nodes, 16% of the links, a tenth deleted."""
    whole = nx.gnp_random_graph(100, 0.16, seed=0)
    part = grx.Graph(None, list(whole.subgraph(range(90)).edges), size=90)
    order = np.random.default_rng(0).permutation(90)
    found = grx.match(renumbered(part, order), grx.Graph(None, list(whole.edges)), "graduated-assignment")
    assert found.mapping.tolist() == order.tolist()


@pytest.mark.parametrize("matcher", ["em-svd", "cliques", "procrustes-cliques"])
def test_a_corrupted_start_is_mended_on_delaunay_graphs(matcher):
    a, b, truth = pair(40, jitter=0, outliers=0)
    start = np.where(np.arange(40) < 12, np.roll(truth, 1), truth)
    assert correct_share(grx.match(a, b, matcher, init=start).mapping, truth) >= 0.95


@pytest.mark.parametrize(
    ("arguments", "options", "message"),
    [
        (
            (grx.Graph(None, [[0, 1]], name="bare"),) * 2,
            {"matcher": "procrustes-growth"},
            "needs coordinates, and bare has none",
        ),
        ((grx.Graph(np.eye(2)), grx.Graph(np.eye(3))), {}, "2D but the second is in 3D"),
        (([[0, 0]],) * 2, {}, "expected a grx.Graph"),
        ((grx.Graph(np.eye(2)),) * 2, {"mirorr": True}, "did you mean 'mirror'"),
        ((grx.Graph(np.eye(2)),) * 2, {"init": [0, 1]}, "takes no init"),
        ((grx.Graph(np.eye(2)),) * 2, {"matcher": "cliques", "init": [0, 2]}, "sends node 1 to 2"),
        ((grx.Graph(None, size=5000),) * 2, {"matcher": "graduated-assignment"}, "past the limit"),
    ],
)
def test_bad_input(arguments, options, message):
    with pytest.raises(grx.GrxError, match=message):
        grx.match(*arguments, **options)


@pytest.mark.parametrize(
    ("matcher", "name", "least"),
    [
        ("procrustes-cliques", "house", 0.995),
        ("procrustes-cliques", "house-missing", 0.93),
        ("procrustes-growth", "house", 1),
        ("procrustes-growth", "house-missing", 0.964),
        ("procrustes-growth", "characters", 0.927),
        ("procrustes-growth", "duck", 0.86),
        ("procrustes-growth", "cars", 0.855),
        ("procrustes-growth", "dna-3d", 1),
        ("procrustes-growth", "halves", 0.987),
        ("procrustes-growth", "trees", 0.965),
    ],
)
def test_public_pairs(data, matcher, name, least):
    results = [(grx.match(a, b, matcher).mapping, truth) for a, b, truth in pairs_of(data, name)]
    assert np.mean([correct_share(*result) for result in results]) >= least
    if name == "house-missing":
        assert np.mean(np.concatenate([mapping[truth < 0] < 0 for mapping, truth in results])) >= 0.7


def test_the_procrustes_term_helps_as_the_paper_says(data, cli):
    words = f"pairs={data}/pairs/letters.jsonl", "matcher=cliques,procrustes-cliques", "corruption=1"
    plain, weighed = cli("run", *words, "--json").json["results"]
    assert weighed["correct"] >= 1.6 * plain["correct"]


@pytest.mark.parametrize("scale", [0, 1e-200, 1, 1e300])
@pytest.mark.parametrize("dimensions", [2, 3])
def test_a_mesh_is_standardised_as_all_other_points_are(scale, dimensions):
    points = scale * np.random.default_rng(0).normal(3, 1, (9, dimensions))
    shape, (unit, centre, size) = Shape.of(grx.Graph(points, [])), standardised(points)
    assert np.allclose(shape.mesh.points[:, :dimensions], unit)
    assert np.allclose([*shape.centre[:dimensions], shape.size], [*centre, size or 1], atol=0)
