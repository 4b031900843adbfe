"""Binarisation. Every threshold is a share of the ink's own darkness, so contrast does not matter.

Pixels are numbered row by row, and `stride` is the length of a row.
"""

import numpy as np

from grx.values import Grey, Ints
from grx_geometry import inlined, inner

BORDER = 2  # pixels of blank paper around the darkness, so that no step needs a bounds check

_FAINTEST_ALONE = 0.28  # of the ink's darkness: the least peak of a connected component that is kept
_SPECK, _PINHOLE = 0.15, 0.03  # of the squared stroke width
_FRAME = 2  # pixels: a hairline that keeps so close to the border is left by the scanner or by cropping
_LARGEST_PINHOLE = 200  # pixels


@inner
def _darker_than(dark: Grey, least: int) -> Ints:
    count = 0
    for pixel in range(len(dark)):
        count += dark[pixel] > least
    pixels, count = np.empty(count + 1, np.int64), 0
    for pixel in range(len(dark)):
        pixels[count] = pixel
        count += dark[pixel] > least
    return pixels[:count]


@inner
def _add_faint_strokes(dark: Grey, mask: Grey, pixels: Ints, stride: int, level: float) -> None:
    """Add the pixels that, once blurred, are about half as dark as any near them.

    A light pixel that blurring makes dark is a slit between two strokes, and stays paper.
    """
    blurred = np.zeros(len(dark), np.uint8)
    for p in pixels:
        sides = dark[p - 1] + dark[p + 1] + dark[p - stride] + dark[p + stride]
        corners = dark[p - stride - 1] + dark[p - stride + 1] + dark[p + stride - 1] + dark[p + stride + 1]
        blurred[p] = (4 * dark[p] + 2 * sides + corners + 8) // 16
    for p in pixels:
        if not mask[p]:
            peak = blurred[p]
            for row in range(p - 2 * stride, p + 3 * stride, stride):
                peak = max(
                    peak, blurred[row - 2], blurred[row - 1], blurred[row], blurred[row + 1], blurred[row + 2]
                )
            mask[p] = 0.55 * peak < blurred[p] < level / 2


@inlined
def _bridge_gaps(dark: Grey, mask: Grey, pixels: Ints, stride: int, level: float, faint: float) -> None:
    """Bridge the gap that the local threshold leaves where a faint stroke meets a dark one."""
    for p in pixels:
        if mask[p] and dark[p] <= level / 2:
            for step in (1, stride - 1, stride, stride + 1, -1, 1 - stride, -stride, -1 - stride):
                gap = 1
                while (
                    gap < 5 and not mask[p + gap * step] and dark[p + gap * step] > max(0.9 * dark[p], faint)
                ):
                    gap += 1
                if gap > 1 and mask[p + gap * step] and dark[p + gap * step] > 1.3 * dark[p]:
                    for i in range(1, gap):
                        mask[p + i * step] = 1


@inner
def _components(mask: Grey, pixels: Ints, stride: int) -> tuple[Ints, Ints]:
    """The 8-connected components, whose pixels become 2. Number i is members[starts[i]:starts[i + 1]]."""
    members, starts = np.empty(len(pixels), np.int64), np.empty(len(pixels) + 1, np.int64)
    starts[0] = components = head = count = 0
    for seed in pixels:
        if mask[seed] == 1:
            mask[seed], members[count], count = 2, seed, count + 1
            while head < count:
                for row in range(members[head] - stride, members[head] + 2 * stride, stride):
                    for p in range(row - 1, row + 2):
                        if mask[p] == 1:
                            mask[p], members[count], count = 2, p, count + 1
                head += 1
            components += 1
            starts[components] = count
    return members, starts[: components + 1]


@inner
def _despeckle(dark: Grey, mask: Grey, pixels: Ints, stride: int, level: float) -> float:
    """Erase the components that are too small or too faint to be dots. Returns the typical stroke width.

    A stroke's width is 2 · area / outline. Counting pixel sides overstates an outline by 4 / π on average,
    which makes the factor about 2.5.
    """
    members, starts = _components(mask, pixels, stride)
    log_width = weight = 0.0
    for component in range(len(starts) - 1):
        area, outline = starts[component + 1] - starts[component], 0.0
        for p in members[starts[component] : starts[component + 1]]:
            outline += 4 - (mask[p - 1] + mask[p + 1] + mask[p - stride] + mask[p + stride]) / 2
        vote = outline * min(outline / 50, 1.0) ** 3  # strokes count by their length, specks hardly at all
        log_width, weight = log_width + vote * np.log(2.5 * area / outline), weight + vote
    width = float(np.exp(log_width / weight)) if weight else 1.0
    for component in range(len(starts) - 1):
        mass = peak = 0.0
        for p in members[starts[component] : starts[component + 1]]:
            y, x = divmod(p, stride)
            if width < 2.5 or min(x, y, stride - 1 - x, len(mask) // stride - 1 - y) >= BORDER + _FRAME:
                mass, peak = mass + (dark[p] / level) ** 2, max(peak, dark[p])
        for p in members[starts[component] : starts[component + 1]]:
            mask[p] = mass >= _SPECK * width**2 and peak >= _FAINTEST_ALONE * level
    return width


@inner
def _fill_pinholes(dark: Grey, mask: Grey, pixels: Ints, stride: int, level: float, most: float) -> None:
    """Fill the holes that show no more paper than `most` blank pixels do."""
    hole = np.empty(_LARGEST_PINHOLE + 4, np.int64)
    for pixel in pixels:
        if not mask[pixel] or mask[pixel + 1] or not mask[pixel + 1 - stride]:
            continue  # a hole begins after one pixel of ink and below another
        mask[pixel + 1], hole[0], head, count, paper = 1, pixel + 1, 0, 1, 0.0
        while head < count <= _LARGEST_PINHOLE and pixel < hole[head] < len(mask) - stride:
            paper += max(1 - dark[hole[head]] / level, 0.0) ** 2
            if paper > most:
                break
            for step in (1, -1, stride, -stride):
                if not mask[hole[head] + step]:
                    mask[hole[head] + step], hole[count], count = 1, hole[head] + step, count + 1
            head += 1
        for i in range(count):
            mask[hole[i]] = head == count


@inner
def binarise(dark: Grey, stride: int, level: float, faint: float, pen: float) -> tuple[Grey, Ints, float]:
    """The mask of ink, its pixels in order, and the typical stroke width.

    Ink is at least half as dark as `level`, or part of a stroke darker than `faint`. A drawing made with a
    known `pen` has neither faint strokes nor specks.
    """
    mask, pixels = np.zeros(len(dark), np.uint8), _darker_than(dark, int(min(faint, level / 2)))
    for p in pixels:
        mask[p] = dark[p] > level / 2
    width = pen
    if not pen:
        _add_faint_strokes(dark, mask, pixels, stride, level)
        _bridge_gaps(dark, mask, pixels, stride, level, faint)
        width = _despeckle(dark, mask, pixels, stride, level)
    _fill_pinholes(dark, mask, pixels, stride, level, max(_PINHOLE * width**2, 2.0))
    count = 0
    for p in range(len(mask)):
        count += mask[p]
    inked, count = np.empty(count, np.int64), 0
    for p in pixels:  # a filled pixel follows one of `pixels` in its row
        while mask[p] and (not count or p > inked[count - 1]):
            inked[count], count, p = p, count + 1, p + 1
    return mask, inked[:count], width
