"""Scans in the containers that scanners, fax machines and browsers write."""

import numpy as np
import pytest
from PIL import Image, TiffImagePlugin

import grx
from grx.formats import suffixes

PIXELS = np.full((160, 120), 255, np.uint8)
PIXELS[20:140, 26:34] = PIXELS[20:28, 26:100] = PIXELS[70:78, 26:80] = 0
F = Image.fromarray(PIXELS)


def same_f(graph):
    expected = grx.extract(F)
    gaps = np.linalg.norm(graph.points[:, None] - expected.points, axis=2).min(axis=1)
    return sorted(graph.labels) == sorted(expected.labels) and gaps.max() < 2


@pytest.mark.parametrize("suffix", ["gif", "jfif", "webp", "pdf", "pgm", "tga", "pcx", "jp2", "sgi"])
def test_every_format_gives_the_same_graph(tmp_path, suffix):
    F.save(tmp_path / f"a.{suffix}")
    assert same_f(grx.read(tmp_path / f"a.{suffix}"))


def test_all_that_pillow_decodes_by_itself_has_a_suffix():
    helped = {"EPS", "IPTC", "BUFR", "GRIB", "HDF5", "MPEG", "WMF"}
    known = {s for s, name in Image.registered_extensions().items() if name in Image.OPEN.keys() - helped}
    assert known <= suffixes("reads").keys()


def test_postscript_is_never_run(tmp_path):
    F.save(tmp_path / "a.png", format="EPS")
    with pytest.raises(grx.GrxError, match="this is not a PNG"):
        grx.read(tmp_path / "a.png")


def test_each_page_of_a_pdf_is_read_at_its_own_resolution(tmp_path):
    F.save(tmp_path / "a.pdf", resolution=300, save_all=True, append_images=[F])
    assert list(map(same_f, grx.read_all(tmp_path / "a.pdf"))) == [True, True]
    (tmp_path / "a.pdf").write_bytes(b"%PDF-1.4 and no more")
    with pytest.raises(grx.GrxError, match=r"a\.pdf: the PDF is damaged"):
        grx.read(tmp_path / "a.pdf")


def test_a_thumbnail_is_no_page(tmp_path):
    with TiffImagePlugin.AppendingTiffWriter(tmp_path / "a.tif", new=True) as file:
        for image, kind in (F.reduce(4), 1), (F, 0):
            image.save(file, format="TIFF", tiffinfo={254: kind})
            file.newFrame()
    assert same_f(grx.read(tmp_path / "a.tif"))


@pytest.mark.parametrize("suffix", ["tif", "png", "jpg", "bmp"])
def test_a_fax_is_not_squashed(tmp_path, suffix):
    F.resize((120, 77)).save(tmp_path / f"a.{suffix}", dpi=(204, 98))
    assert same_f(grx.read(tmp_path / f"a.{suffix}"))


def test_an_animation_says_what_it_drops(tmp_path):
    F.save(tmp_path / "a.gif", save_all=True, append_images=[F.rotate(180)])
    with pytest.warns(grx.GrxWarning, match="first frame"):
        assert same_f(grx.read(tmp_path / "a.gif"))


@pytest.mark.parametrize("period", [5, 10, 20])
def test_dense_clean_strokes_are_not_noise(period):
    bars = np.tile(np.arange(200) % period >= 0.4 * period, (200, 1))
    assert len(grx.extract(bars).edges) == 200 // period


def test_two_tone_speckle_is_still_noise():
    assert not len(grx.extract(np.random.default_rng(0).random((200, 200)) > 0.4))
