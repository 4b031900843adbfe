import networkx as nx
import numpy as np
import pytest
from PIL import Image, ImageDraw
from skimage.measure import euler_number, label

import grx
from tests.ink.shapes import SHAPES, arc, census, centre_line, dense, gap, picture, strokes_of

CHANGES = {
    "margin": lambda image: np.pad(image, ((7, 60), (33, 11)), constant_values=255),
    "low contrast": lambda image: image // 8 + 150,
    "light on dark": lambda image: 255 - image,
    "uneven light": lambda image: (
        (image * 0.8 + 50) * np.linspace(0.35, 1, 100) * np.linspace(1, 0.8, 100)[:, None]
    ),
    "noise": lambda image: image * 0.6 + 50 + np.random.default_rng(0).normal(0, 10, image.shape),
    "two levels": lambda image: image > 127,
    "enlarged": lambda image: Image.fromarray(image).resize((400, 400), Image.Resampling.BICUBIC),
}


@pytest.mark.parametrize("scale", [0.5, 1, 4])
@pytest.mark.parametrize("name", SHAPES)
def test_a_shape_has_its_nodes_and_cycles_at_any_resolution(name, scale):
    assert census(grx.extract(picture(strokes_of(name), scale=scale))) == SHAPES[name][1]


@pytest.mark.parametrize("change", CHANGES)
@pytest.mark.parametrize("name", SHAPES)
def test_the_look_of_a_scan_does_not_matter(name, change):
    assert census(grx.extract(CHANGES[change](picture(strokes_of(name))))) == SHAPES[name][1]


@pytest.mark.parametrize("degrees", [0, 17, 45, 110])
@pytest.mark.parametrize("name", [name for name in SHAPES if name != "blank"])
def test_an_image_and_its_strokes_give_the_same_lines(name, degrees):
    strokes = [0.9 * stroke + 5 for stroke in strokes_of(name, degrees)]
    from_image, from_strokes = grx.extract(picture(strokes, width=4)), grx.extract(strokes)
    assert census(from_image) == census(from_strokes) == SHAPES[name][1]
    assert gap(centre_line(from_image), dense(strokes)) < 1.5
    assert gap(centre_line(from_strokes), dense(strokes)) < 1.2


@pytest.mark.parametrize("name", ["L", "T", "Z", "i"])
def test_an_image_and_its_strokes_match(name):
    a, b = grx.extract(picture(strokes_of(name))), grx.extract(strokes_of(name))
    mapping = grx.match(a, b).mapping
    assert sorted(mapping) == list(range(len(b)))
    assert [b.labels[node] for node in mapping] == list(a.labels)


def test_nodes_lie_where_the_pen_was():
    graph = grx.extract(picture(strokes_of("L"), width=8))
    assert gap(graph.points, np.array([(25, 85), (25, 15), (75, 15)])) < 0.6
    assert graph.curves == (None, None)


@pytest.mark.parametrize("width", [2, 3.3, 7.5, 30])
@pytest.mark.parametrize("degrees", [0, 25, 60])
def test_width_is_measured_to_a_fraction_of_a_pixel(width, degrees):
    graph = grx.extract(picture(strokes_of("stroke", degrees), width))
    assert census(graph) == (2, 0, 0, 0, 0)
    assert graph.edge_attributes[0]["width"] == pytest.approx(width, abs=0.25)
    assert graph.edge_attributes[0]["widths"] == pytest.approx(
        [width] * len(graph.edge_attributes[0]["widths"]), abs=0.45
    )


def test_the_profile_runs_from_the_first_node_to_the_second():
    image = np.minimum(
        picture([[(10, 50), (50, 50)]], 8), 100 + picture([[(50, 50), (90, 50)]], 4) * (155 / 255)
    )
    graph = grx.extract(image)
    step = 1 if graph.polyline(0)[0, 0] < 50 else -1
    widths, shades = (graph.edge_attributes[0][name][::step] for name in ("widths", "shades"))
    assert (widths[0], widths[-1]) == pytest.approx((8, 4), abs=0.3)
    assert (shades[0], shades[-1]) == pytest.approx((1, 155 / 255), abs=0.05)


def test_a_dot_has_its_place_and_width():
    graph = grx.extract(picture([[(40.3, 60.6)]], 9))
    assert graph.labels == ("dot",)
    assert graph.points[0] == pytest.approx((40.3, 60.6), abs=0.2)
    assert graph.attributes[0]["width"] == pytest.approx(9, abs=0.3)


@pytest.mark.parametrize("thickness", [1, 2])
def test_thin_diagonals_do_not_vanish(thickness):
    image = sum(np.eye(40, k=k) for k in range(thickness)) == 0
    graph = grx.extract(image)
    assert census(graph) == (2, 0, 0, 0, 0)
    assert np.ptp(graph.points[:, 0]) > 36


def test_a_faint_hairline_crosses_a_bold_stroke():
    image = picture([[(50, 10), (50, 90)]], 9)
    image[50, 10:90] = np.minimum(image[50, 10:90], 170)
    assert census(grx.extract(image)) == (4, 1, 0, 0, 0)


@pytest.mark.parametrize("name", "LTOXZH")
def test_a_bold_letter_cropped_to_its_ink(name):
    image = picture(strokes_of(name), width=14)
    image = image[(image < 255).any(axis=1)][:, (image < 255).any(axis=0)]
    assert census(grx.extract(image)) == census(grx.extract(255 - image, ink="light")) == SHAPES[name][1]


def test_the_ink_option_settles_what_is_ink():
    image = picture(strokes_of("O"), width=20)
    assert (
        grx.extract(image, ink="dark")
        == grx.extract(255 - image, ink="light")
        != grx.extract(image, ink="light")
    )


@pytest.mark.parametrize("width", [6, 12, 24, 48])
@pytest.mark.parametrize("degrees", [0, 10, 17, 30, 45, 70])
def test_a_stroke_with_square_ends_is_one_edge(width, degrees):
    image, reach = Image.new("L", (300, 300), 255), 100 * np.exp(1j * np.radians(degrees))
    ImageDraw.Draw(image).line(
        [150 - reach.real, 150 - reach.imag, 150 + reach.real, 150 + reach.imag], 0, width
    )
    assert census(grx.extract(image)) == (2, 0, 0, 0, 0)


def test_a_tapering_branch_survives():
    image = picture([[(10, 80), (90, 80)]], 14)
    for y in range(20, 80):
        image = np.minimum(image, picture([[(50.5, y)]], 4 + (y - 20) / 6))
    assert census(grx.extract(image)) == (3, 1, 0, 0, 0)


def test_a_seam_along_the_border_is_dropped():
    image = picture(strokes_of("T"))
    image[:, 0] = 60
    assert census(grx.extract(image)) == SHAPES["T"][1]


def test_dust_is_dropped():
    image = picture(strokes_of("T"))
    rows, columns = np.random.default_rng(1).integers(0, 100, (2, 60))
    image[rows, columns] = 255 - image[rows, columns]
    assert census(grx.extract(image)) == SHAPES["T"][1]


@pytest.mark.parametrize("paper, noise", [(0, 0), (128, 0), (200, 3), (128, 30), (255, 4), (255, 20)])
def test_a_blank_page_has_no_nodes(paper, noise):
    page = np.random.default_rng(2).normal(paper, noise, (300, 400)).clip(0, 255).astype(np.uint8)
    assert len(grx.extract(page)) == 0


def test_a_very_noisy_scan_is_read_from_further_away():
    image = picture(strokes_of("T"), scale=4) * 0.4 + np.random.default_rng(3).normal(0, 30, (400, 400))
    graph = grx.extract(image)
    assert census(graph) == SHAPES["T"][1]
    assert graph.points[graph.labels.index("junction")] == pytest.approx((200, 340), abs=3)


def test_options_set_the_scale():
    comb = picture([[(10, 50), (90, 50)], [(40, 50), (40, 62)], [(56, 50), (56, 38)]], 4)
    assert census(grx.extract(comb)) == (4, 2, 0, 0, 0)
    assert census(grx.extract(comb, spur=4)) == (2, 0, 0, 0, 0)
    assert census(grx.extract(comb, merge=5, corner=360)) == (4, 1, 0, 0, 0)
    near = [[(0, 0), (100, 0)], [(50, 5), (50, 60)]]
    assert (census(grx.extract(near)), census(grx.extract(near, pen=8))) == ((4, 0, 0, 0, 0), (3, 1, 0, 0, 0))


@pytest.mark.parametrize("seed", range(10))
def test_the_order_and_direction_of_strokes_do_not_matter(seed):
    rng = np.random.default_rng(seed)
    strokes = [rng.normal(0, 8, (6, 2)).cumsum(axis=0) + rng.uniform(0, 60, 2) for _ in range(8)]
    shuffled = [strokes[i][:: rng.choice([1, -1])] for i in rng.permutation(8)]
    assert grx.extract(shuffled) == grx.extract(strokes)


@pytest.mark.parametrize("factor", [1e-9, 1e9])
def test_the_units_of_strokes_do_not_matter(factor):
    graph = grx.extract([stroke * factor for stroke in strokes_of("theta")])
    assert census(graph) == SHAPES["theta"][1]
    assert gap(graph.points / factor, grx.extract(strokes_of("theta")).points) < 0.02


def test_a_page_of_small_strokes_keeps_its_detail():
    rings = [arc(10 * x, 10 * y, 3) for x in range(20) for y in range(20)]
    assert census(grx.extract(rings)) == (0, 0, 0, 0, 400)


@pytest.mark.parametrize("seed", range(40))
def test_random_pixels_give_a_valid_graph_with_their_marks(seed):
    rng = np.random.default_rng(seed)
    cells = rng.random(rng.integers(1, 25, 2)) < rng.uniform(0.1, 0.7)
    for zoom in (1, 2, 5):
        mask = np.pad(np.kron(cells, np.ones((zoom, zoom), bool)), 40)
        graph = grx.extract(~mask, ink="dark")
        checked = graph.replace()
        assert checked == graph and len(checked.edges) == len(graph.edges)
        assert (graph.edges[:, 0] != graph.edges[:, 1]).all()
    network = nx.empty_graph(len(graph))
    network.add_edges_from(graph.edges.tolist())
    assert nx.number_connected_components(network) == label(mask, connectivity=2).max()
    assert len(graph) - len(graph.edges) == euler_number(mask, connectivity=2)


def mean_width(image):
    graph = grx.extract(image.round().clip(0, 255).astype(np.uint8))
    return np.mean([width for edge in graph.edge_attributes for width in edge["widths"]])


@pytest.mark.parametrize("file", ["01/genuine/01", "05/forged/02", "13/genuine/07"])
def test_the_width_of_a_signature_ignores_brightness_contrast_and_noise(data, file):
    scan = np.asarray(Image.open(data / "cedar" / f"{file}.png").convert("L"), float)
    noise = np.random.default_rng(0).normal(0, 3, scan.shape)
    for changed in (scan - 30, scan * 0.5 + 100, scan - 15 + noise):
        assert mean_width(changed) == pytest.approx(mean_width(scan), rel=0.015)


@pytest.mark.parametrize("degrees", [0, 20])
def test_a_slit_between_two_strokes_stays_open(degrees):
    turn = np.exp(1j * np.radians(degrees))
    prongs = (np.array([30 + 4.2j, -30 + 4.2j, -30 - 4.2j, 30 - 4.2j]) * turn + 50 + 50j).view(float)
    graph = grx.extract(picture([prongs.reshape(-1, 2)], width=7))
    assert gap(centre_line(graph), dense([prongs.reshape(-1, 2)])) < 3.5


@pytest.mark.parametrize("width", [8, 11, 14])
@pytest.mark.parametrize("flip", [1, -1])
def test_a_thick_pen_keeps_the_peaks_of_an_m(width, flip):
    path = (np.array([(25, 15), (28, 85), (50, 45), (72, 85), (75, 15)]) - 50.0) * (1, flip) + 50
    graph = grx.extract(picture([path], width))
    assert gap(centre_line(graph), dense([path])) < 0.4 * width
