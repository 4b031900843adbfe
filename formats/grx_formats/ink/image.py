"""Scans and photographs, through Pillow."""

import struct
import threading
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from grx import Format, GrxError, Ink, limits
from grx_formats.items import warn

_FILTERING = threading.Lock()  # the filters of warnings belong to the whole process
_USUAL = "PNG", "JPEG", "BMP", "TIFF"  # tried first, as loading all of Pillow's plugins takes a while
_UNSAFE = "EPS", "IPTC"  # the first is a program for Ghostscript, and the second may hold one
_DAMAGED = OSError, ValueError, SyntaxError, EOFError, TypeError, LookupError, RuntimeError, struct.error
_NEW_SUBFILE_TYPE, _THUMBNAIL_OR_MASK = 254, 0b101  # a TIFF tag, and its flags
_SUBFILE_TYPE, _THUMBNAIL = 255, 2  # the same in older files


class Image(Format):
    """Images in any format that Pillow decodes. Each page of a TIFF file is one graph."""

    def read(self, path: Path) -> Iterator[Ink]:
        from PIL import Image, UnidentifiedImageError

        with path.open("rb") as file:
            try:
                with _FILTERING, warnings.catch_warnings(action="ignore"):  # grx has its own limit
                    try:
                        image = Image.open(file, formats=_USUAL)
                    except UnidentifiedImageError:
                        Image.init()
                        image = Image.open(file, formats=[name for name in Image.ID if name not in _UNSAFE])
                pixels = 0
                for page in _pages(image, path):
                    image.seek(page)
                    pixels += image.width * image.height
                    limits.require_within(pixels, limits.PIXELS, "pixels")
                    yield Ink.from_pillow(image)
            except UnidentifiedImageError as error:
                raise GrxError(
                    "this is not a PNG, JPEG, TIFF or BMP image, nor another known kind, or it is truncated"
                ) from error
            except Image.DecompressionBombError as error:
                raise GrxError(f"the image is past the limit of {limits.PIXELS:,} pixels") from error
            except _DAMAGED as error:
                raise GrxError(f"the image is damaged or truncated ({error})") from error


def _pages(image: Any, path: Path) -> list[int]:
    """The frames that are pages."""
    if image.format in ("TIFF", "DCX"):
        return [frame for frame in range(image.n_frames) if _is_page(image, frame)] or [0]
    if image.format not in ("MPO", "PSD") and getattr(image, "is_animated", False):  # previews, and layers
        warn(path, "only the first frame of an animation is read")
    return [image.tell()]


def _is_page(image: Any, frame: int) -> bool:
    image.seek(frame)
    tags = getattr(image, "tag_v2", {})
    return not tags.get(_NEW_SUBFILE_TYPE, 0) & _THUMBNAIL_OR_MASK and tags.get(_SUBFILE_TYPE) != _THUMBNAIL
