"""Scans and photographs, through Pillow."""

import threading
import warnings
from collections.abc import Iterator
from pathlib import Path

from grx import Format, GrxError, Ink, limits

_FILTERING = threading.Lock()  # the filters of warnings belong to the whole process


class Image(Format):
    """PNG, JPEG, TIFF and BMP images. Each page of a TIFF file is one graph."""

    def read(self, path: Path) -> Iterator[Ink]:
        from PIL import Image, UnidentifiedImageError

        with path.open("rb") as file:
            try:
                with _FILTERING, warnings.catch_warnings(action="ignore"):  # grx has its own limit
                    image = Image.open(file, formats=("PNG", "JPEG", "BMP", "TIFF"))
                pixels = 0
                for page in range(getattr(image, "n_frames", 1) if image.format == "TIFF" else 1):
                    image.seek(page)
                    pixels += image.width * image.height
                    limits.require_within(pixels, limits.PIXELS, "pixels")
                    yield Ink.from_pillow(image)
            except UnidentifiedImageError as error:
                raise GrxError("this is not a PNG, JPEG, TIFF or BMP image, or it is truncated") from error
            except Image.DecompressionBombError as error:
                raise GrxError(f"the image is past the limit of {limits.PIXELS:,} pixels") from error
            except (OSError, ValueError, SyntaxError, EOFError, TypeError, LookupError) as error:
                raise GrxError(f"the image is damaged or truncated ({error})") from error
