"""Handwriting before it is a graph."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from grx import limits
from grx.errors import GrxError, located
from grx.values.arrays import Floats, coordinates, frozen

if TYPE_CHECKING:
    from PIL.Image import Image

Grey: TypeAlias = NDArray[np.uint8]
"""An image of (rows, columns), from 0 for black to 255 for white."""

_LUMA = np.array([0.299, 0.587, 0.114], np.float32)  # ITU-R BT.601
_SQUARE, _OBLONG = 1.01, 10  # a ratio of resolutions outside these is rounding, or a damaged header


@dataclass(frozen=True, init=False, eq=False, repr=False)
class Ink:
    """An `image`, or a drawing of pen `strokes`, perhaps with their `widths`, and filled `areas`.

    An image is (rows, columns) or (rows, columns, channels) of any numeric type, top row first, and is kept
    as 8-bit grey. The centre of its bottom left pixel is at `origin`, and a pixel is `pixel` units wide.
    The y axis points up, in drawings too. A stroke is (n, 2), and one point is a dot. An area is an (n, 2)
    outline, filled wherever it winds. An image may come with the `strokes` that drew it, which are then only
    counted. `category` is the class that the ink is an example of.

    >>> grx.Ink(strokes=[[(0, 30), (24, 30)], [(12, 30), (12, 0)]], widths=2)
    <Ink: 2 strokes, 0 areas>
    """

    image: Grey | None
    strokes: tuple[Floats, ...]
    widths: Floats | None
    areas: tuple[Floats, ...]
    origin: tuple[float, float]
    pixel: float
    category: str

    def __init__(
        self,
        image: ArrayLike | None = None,
        strokes: Iterable[ArrayLike] = (),
        widths: ArrayLike | None = None,
        areas: Iterable[ArrayLike] = (),
        *,
        origin: tuple[float, float] = (0.0, 0.0),
        pixel: float = 1.0,
        category: str = "",
    ) -> None:
        lines, outlines = _polylines(strokes, "stroke"), _polylines(areas, "area")
        if image is not None and outlines:
            raise GrxError("ink is an image or a drawing of areas, not both")
        if not 0 < pixel < np.inf:
            raise GrxError("the width of a pixel must be finite and above 0")
        vars(self).update(
            image=None if image is None else _grey(image),
            strokes=lines,
            widths=None if widths is None else _widths(widths, len(lines)),
            areas=outlines,
            origin=tuple(coordinates([origin], "origin", (2,))[0].tolist()),
            pixel=float(pixel),
            category=str(category),
        )

    @classmethod
    def from_pillow(cls, image: "Image") -> "Ink":
        """The ink of a Pillow `image` of any mode, turned upright as EXIF says, with square pixels."""
        from PIL import ExifTags, Image, ImageOps

        across, down = _stretch(image)
        limits.require_within(round(image.width * across * image.height * down), limits.PIXELS, "pixels")
        if exif := image.getexif():
            if exif.get(ExifTags.Base.Orientation) in (5, 6, 7, 8):  # a quarter turn
                across, down = down, across
            image = ImageOps.exif_transpose(image)
        if image.mode == "LAB":
            image = image.getchannel("L")
        elif image.mode != "L" and image.mode[0] not in "IF":  # conversion would clip the deep modes
            image = image.convert("RGBA").convert("LA") if image.has_transparency_data else image.convert("L")
        if across != down:
            size = round(image.width * across), round(image.height * down)
            image = Image.fromarray(_grey(np.asarray(image))).resize(size, Image.Resampling.BILINEAR)
        return cls(np.asarray(image))

    def __repr__(self) -> str:
        if self.image is None:
            return f"<Ink: {len(self.strokes)} strokes, {len(self.areas)} areas>"
        return f"<Ink: {self.image.shape[1]} x {self.image.shape[0]} pixels>"


def _stretch(image: "Image") -> tuple[float, float]:
    """The factors for the width and the height that make the pixels square, as those of a fax are not."""
    stated = (image.info[key] for key in ("dpi", "resolution", "aspect", "jfif_density") if key in image.info)
    x, y = map(float, next((pair for pair in stated if isinstance(pair, tuple)), (1, 1)))
    if not (x > 0 and y > 0 and _SQUARE < max(x / y, y / x) < _OBLONG):
        return 1.0, 1.0
    return max(y / x, 1.0), max(x / y, 1.0)


def _polylines(given: Iterable[ArrayLike], what: str) -> tuple[Floats, ...]:
    lines: list[Floats] = []
    try:
        lines.extend(coordinates(line, "point", (2,)) for line in given)
    except GrxError:
        with located(f"{what} {len(lines)}"):
            raise
    return tuple(lines)


def _widths(given: ArrayLike, count: int) -> Floats:
    try:
        widths = np.full(count, given, np.float64)
    except (TypeError, ValueError) as error:
        raise GrxError(f"expected one width, or one for each of the {count} strokes") from error
    if not (np.isfinite(widths) & (widths > 0)).all():
        raise GrxError("the width of a stroke must be finite and above 0")
    return frozen(widths)


def _grey(given: ArrayLike) -> Grey:
    try:
        image = np.asarray(given)
    except ValueError as error:
        raise GrxError("the rows of the image differ in length") from error
    if image.dtype.kind not in "biuf":
        raise GrxError(f"an image holds real numbers, not {image.dtype.name}")
    if image.ndim != 2 and not (image.ndim == 3 and 1 <= image.shape[2] <= 4):
        raise GrxError(
            f"expected an image of shape (rows, columns) or with 1 to 4 channels, not {image.shape}"
        )
    limits.require_within(image.shape[0] * image.shape[1], limits.PIXELS, "pixels")
    if image.dtype.kind == "f" and not (finite := np.isfinite(image)).all():
        row, column = np.unravel_index(finite.argmin(), image.shape)[:2]
        raise GrxError(f"the pixel in row {row}, column {column} is not a finite number")
    if image.ndim == 2:
        return frozen(_eight_bits(image))
    colours = 3 if image.shape[2] > 2 else 1
    grey = _eight_bits(image[..., :colours])
    grey = np.einsum("ijk,k", grey, _LUMA).round().astype(np.uint8) if colours == 3 else grey[..., 0].copy()
    return frozen(grey if image.shape[2] == colours else _on_paper(grey, image[..., -1]))


def _eight_bits(image: NDArray[np.number | np.bool_]) -> Grey:
    """A copy. Other types than uint8 have no agreed white, so their range is stretched."""
    if image.dtype == np.uint8 or not image.size:
        return image.astype(np.uint8, order="C")
    if image.dtype == np.bool_:
        return np.ascontiguousarray(np.where(image, np.uint8(255), np.uint8(0)))
    low, high = float(image.min()), float(image.max())
    if low == high:
        return np.full(image.shape, 255, np.uint8)
    grey = np.empty(image.shape, np.uint8)
    for top in range(0, len(image), 256):  # in bands, to bound the memory
        band = image[top : top + 256].astype(np.float64)
        grey[top : top + 256] = (band / 2 - low / 2) / (high / 2 - low / 2) * 255 + 0.5
    return grey


def _on_paper(grey: Grey, alpha: NDArray[np.number | np.bool_]) -> Grey:
    """Lay a transparent image on white paper, or on black if all that shows of it is light."""
    if not alpha.size or alpha.min() == alpha.max():
        return grey
    opacity = alpha.astype(np.float32) / np.float32(alpha.max())
    paper = np.float32(0 if grey[opacity > 0.5].min(initial=255) > 170 else 255)
    laid: Grey = (paper + opacity * (grey - paper)).round().astype(np.uint8)
    return laid
