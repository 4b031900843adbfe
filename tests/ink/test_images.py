import struct
import zlib

import numpy as np
import pytest
from PIL import Image

import grx
from tests.ink.shapes import census, gap, picture, strokes_of

GREY = picture(strokes_of("L"))
CORNERS = np.array([(25, 85), (25, 15), (75, 15)])


def coloured(ink, paper):
    return Image.fromarray((ink + GREY[..., None] / 255 * np.subtract(paper, ink)).astype(np.uint8))


def transparent(ink):
    return Image.fromarray(np.dstack([np.full((100, 100, 3), ink, np.uint8), 255 - GREY]))


FILES = {
    "grey.png": lambda: Image.fromarray(GREY),
    "grey.JPG": lambda: Image.fromarray(GREY),
    "colour.jpeg": lambda: coloured((20, 30, 160), (250, 240, 200)),
    "cmyk.jpg": lambda: coloured((20, 30, 160), (250, 240, 200)).convert("CMYK"),
    "yellow.png": lambda: coloured((255, 255, 0), (255, 255, 255)),
    "chalk.bmp": lambda: coloured((240, 240, 240), (20, 70, 40)),
    "palette.png": lambda: coloured((200, 0, 0), (255, 255, 255)).quantize(8),
    "bits.png": lambda: Image.fromarray(GREY > 127),
    "bits.tif": lambda: Image.fromarray(GREY > 127),
    "bits.bmp": lambda: Image.fromarray(GREY > 127),
    "deep.png": lambda: Image.fromarray(GREY.astype(np.uint16) * 200 + 3000),
    "twelve.tiff": lambda: Image.fromarray(GREY.astype(np.uint16) * 16),
    "float.tif": lambda: Image.fromarray(GREY.astype(np.float32) / 255),
    "black on clear.png": lambda: transparent(0),
    "white on clear.png": lambda: transparent(255),
    "grey on clear.png": lambda: transparent(150).convert("LA"),
    "palette on clear.png": lambda: transparent(0).quantize(8),
}


def assert_is_the_l(graph):
    assert census(graph) == (2, 0, 1, 0, 0)
    assert gap(graph.points, CORNERS) < 1.5


@pytest.mark.parametrize("name", FILES)
def test_every_kind_of_image_gives_the_same_graph(name, tmp_path):
    FILES[name]().save(tmp_path / name)
    assert_is_the_l(grx.read(tmp_path / name))
    assert_is_the_l(grx.extract(FILES[name]()))


@pytest.mark.parametrize("suffix", ["jpg", "png", "tif"])
def test_exif_turns_the_image_upright(suffix, tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.fromarray(np.rot90(GREY)).save(tmp_path / f"a.{suffix}", exif=exif)
    assert_is_the_l(grx.read(tmp_path / f"a.{suffix}"))


@pytest.mark.parametrize("padding", [0, 255])
@pytest.mark.parametrize("angle", [0, 12])
def test_padding_around_a_scan_is_not_ink(padding, angle):
    scan = Image.fromarray((40 + 0.6 * np.pad(GREY, 30, constant_values=255)).astype(np.uint8))
    page = Image.new("L", (400, 300), padding)
    page.paste(scan, (120, 70))
    graph = grx.extract(page.rotate(angle, Image.BICUBIC, fillcolor=padding))
    corners = ((CORNERS - 49.5) @ [1, 1j]) * np.exp(1j * np.radians(angle)) + (199.5 + 149.5j)
    assert census(graph) == (2, 0, 1, 0, 0)
    assert gap(graph.points, np.column_stack([corners.real, corners.imag])) < 1.5


def test_ink_on_overexposed_paper_beside_a_shadow_is_kept():
    rows, columns = np.mgrid[:200, :400]
    page = np.minimum(255, 225 + 0.4 * np.hypot(rows - 100, columns - 100))
    page[60:140, 98:102] = page[60:140, 298:302] = 30
    assert census(grx.extract(page.astype(np.uint8))) == (4, 0, 0, 0, 0)


def test_each_page_of_a_tiff_is_a_graph(tmp_path):
    pages = [Image.fromarray(picture(strokes_of(name))) for name in "LT"]
    pages[0].save(tmp_path / "a.tif", save_all=True, append_images=pages[1:])
    assert [len(graph) for graph in grx.read_all(tmp_path / "a.tif")] == [3, 4]


@pytest.mark.parametrize(
    "array",
    [
        GREY / 255,
        GREY.astype(int),
        np.asfortranarray(GREY),
        GREY[..., None],
        np.dstack([GREY / 255] * 3),
        np.dstack([GREY, GREY, GREY, np.full_like(GREY, 255)]),
        grx.Ink(GREY),
        GREY.astype(">u2"),
    ],
)
def test_arrays_of_any_type(array):
    assert grx.extract(array) == grx.extract(GREY)


@pytest.mark.parametrize(
    "strokes", [CORNERS, CORNERS[None], [CORNERS.tolist(), []], iter([CORNERS]), CORNERS.tolist()]
)
def test_strokes_in_any_container(strokes):
    assert_is_the_l(grx.extract(strokes))


@pytest.mark.parametrize("shape", [(0, 0), (1, 1), (1, 50), (50, 1), (3, 3, 4), (0, 5, 3)])
def test_tiny_blank_images(shape):
    assert len(grx.extract(np.zeros(shape))) == 0


def test_ink_keeps_its_own_copy():
    image = GREY.copy()
    ink = grx.Ink(image)
    image[:] = 0
    assert (ink.image == GREY).all() and not ink.image.flags.writeable


@pytest.mark.parametrize(
    "given, message",
    [
        ("a.png", "grx.read takes files"),
        (None, "expected an image or a list of strokes"),
        (np.zeros(5), "shape"),
        (np.zeros((5, 5, 7)), "1 to 4 channels"),
        (np.full((3, 3), "a"), "real numbers"),
        (np.where(np.eye(4, k=1), np.nan, 0), "row 0, column 1"),
        ([[(0, 0), (1, 1)], [(0, 0), (np.inf, 1)]], "stroke 1: point 1"),
        ([[(0, 0), (1, 1, 1)]], "stroke 0"),
        ([[(0, 0), (1e308, -1e308)]], "scale it"),
        (np.broadcast_to(np.uint8(0), (10_001, 10_000)), "past the limit of 100,000,000"),
    ],
)
def test_bad_ink_is_named(given, message):
    with pytest.raises(grx.GrxError, match=message):
        grx.extract(given)


@pytest.mark.parametrize("name", ["grey.png", "colour.jpeg", "chalk.bmp", "twelve.tiff"])
@pytest.mark.parametrize("share", [0.1, 0.6])
def test_a_truncated_image_is_refused(name, share, tmp_path):
    path = tmp_path / name
    FILES[name]().save(path)
    path.write_bytes(path.read_bytes()[: int(share * path.stat().st_size)])
    with pytest.raises(grx.GrxError, match=f"{name}: .*truncated"):
        grx.read(path)


@pytest.mark.parametrize("content", [b"", b"some text"])
def test_a_file_that_is_no_image_is_refused(content, tmp_path):
    (tmp_path / "a.png").write_bytes(content)
    with pytest.raises(grx.GrxError, match=r"a\.png: this is not a PNG, JPEG, TIFF or BMP image"):
        grx.read(tmp_path / "a.png")


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("side", [10_001, 60_000])
def test_an_oversized_image_is_refused_by_its_header(side, tmp_path):
    path = tmp_path / "a.png"
    Image.fromarray(GREY).save(path)
    whole = path.read_bytes()
    header = b"IHDR" + struct.pack(">II", side, side) + whole[24:29]
    path.write_bytes(whole[:12] + header + struct.pack(">I", zlib.crc32(header)) + whole[33:])
    with pytest.raises(grx.GrxError, match="past the limit of 100,000,000"):
        grx.read(path)


def test_an_a4_page(tmp_path):
    page = np.full((3508, 2480), 255, np.uint8)
    page[200:3200, 200:2200] = np.tile(picture(strokes_of("theta")), (30, 20))
    assert census(grx.extract(page)) == (0, 1200, 0, 0, 1200)


@pytest.mark.parametrize("extractor", ["keypoints", "curves"])
def test_convert_and_draw(extractor, cli, tmp_path):
    scan = tmp_path / "scan.png"
    Image.fromarray(picture(strokes_of("theta"))).save(scan)
    assert cli("convert", scan, tmp_path / "scan.ieg", f"extractor={extractor}").status == 0
    assert grx.read(tmp_path / "scan.ieg") == grx.read(scan, extractor=extractor)
    assert cli("draw", scan, f"out={tmp_path / 'a.svg'}", f"extractor={extractor}").status == 0
    assert "<image" in (tmp_path / "a.svg").read_text()


def test_two_capitals_are_matched(data, cli, tmp_path):
    a, b = sorted((data / "capitals/train/A").iterdir())[:2]
    done = cli(
        "run", "matcher=procrustes-cliques", f"data={a}", f"model={b}", f"picture={tmp_path / 'm.png'}"
    )
    assert done.status == 0 and Image.open(tmp_path / "m.png").width > 100


@pytest.mark.parametrize("folder", ["capitals", "omniglot", "cedar", "kanji", "files"])
def test_public_files_give_valid_graphs(data, folder):
    files = sorted(path for path in (data / folder).rglob("*") if path.suffix in (".png", ".inkml"))
    for path in files[:: 1 + len(files) // 25]:
        graph = grx.read(path)
        assert len(graph) and graph == graph.replace() and sum(census(graph))
        assert len(grx.read(path, extractor="curves"))
