"""Which pixels are ink. Every threshold is a share of the ink's own darkness, so contrast does not matter.

Pixels are numbered row by row, and `stride` is the length of a row.
"""

import numpy as np

from grx.jit import kernel
from grx.values.arrays import Ints
from grx.values.ink import Grey

_VISIBLE = 8  # grey levels: anything fainter is paper, even in a scan without noise
_FAINTEST = 0.14  # of the ink's darkness: the faintest ridge that continues a stroke
_FAINTEST_ALONE = 0.25  # and the faintest mark that stands alone
_RIDGE = 5  # pixels: how soon a faint stroke must fall away on both sides
_SPECK, _PINHOLE = 0.15, 0.06  # of the squared stroke width


@kernel
def ink_level(dark: Grey, noise: float) -> float:
    """The darkness of typical ink, or 0 on a blank page: a median in which darker pixels weigh more."""
    weights, floor, total = np.zeros(256), max(_VISIBLE, int(4 * noise)), 0.0
    for value in dark.reshape(-1):
        if value > floor:
            weights[value] += 1
    for level in range(256):
        weights[level] *= float(level) ** 3
        total += weights[level]
    below = 0.0
    for level in range(256):
        if weights[level] and below + weights[level] >= total / 2:
            return min(level - 0.5 + (total / 2 - below) / weights[level], 255.0)
        below += weights[level]
    return 0.0


@kernel
def _falls_away(dark: Grey, pixel: int, step: int) -> bool:
    for distance in range(1, _RIDGE + 1):
        value = dark[pixel + distance * step]
        if value <= 0.5 * dark[pixel]:
            return True
        if value > 1.3 * dark[pixel]:
            break
    return False


@kernel
def _threshold(dark: Grey, stride: int, level: float, noise: float) -> tuple[Grey, Ints]:
    """Ink is half as dark as typical ink, or else the ridge of a faint stroke."""
    faint, count = int(min(max(_FAINTEST * level, 3.5 * noise), level / 2)), 0
    for value in dark:
        count += value > faint
    mask, pixels, count = np.zeros(len(dark), np.uint8), np.empty(count, np.int64), 0
    for pixel in range(len(dark)):
        if dark[pixel] > faint:
            inked = dark[pixel] > level / 2
            for step in (1, stride - 1, stride, stride + 1):
                inked = inked or (_falls_away(dark, pixel, step) and _falls_away(dark, pixel, -step))
            if inked:
                mask[pixel], pixels[count] = 1, pixel
                count += 1
    return mask, pixels[:count]


@kernel
def _drop_specks(dark: Grey, mask: Grey, pixels: Ints, stride: int, level: float) -> float:
    """Erase the marks that are too small or too faint to be dots. Returns the typical stroke width."""
    queue, starts = np.empty(len(pixels), np.int64), np.zeros(len(pixels) + 1, np.int64)
    marks = queued = 0
    log_width = weight = 0.0
    for seed in pixels:
        if mask[seed] != 1:
            continue
        head, outline = queued, 0
        mask[seed], queue[queued], queued = 2, seed, queued + 1
        while head < queued:
            pixel, head = queue[head], head + 1
            for step in (1, -1, stride, -stride):
                outline += mask[pixel + step] == 0
            for step in (1, -1, stride, -stride, stride + 1, stride - 1, 1 - stride, -1 - stride):
                if mask[pixel + step] == 1:
                    mask[pixel + step], queue[queued], queued = 2, pixel + step, queued + 1
        say = (
            outline * min(outline / 50, 1.0) ** 3
        )  # long marks have a say by their length, specks hardly any
        log_width, weight = log_width + say * np.log(2.5 * (queued - starts[marks]) / outline), weight + say
        marks += 1
        starts[marks] = queued
    width = float(np.exp(log_width / weight)) if marks else 1.0
    for mark in range(marks):
        mass = peak = 0.0
        for i in range(starts[mark], starts[mark + 1]):
            mass, peak = mass + dark[queue[i]], max(peak, dark[queue[i]])
        for i in range(starts[mark], starts[mark + 1]):
            mask[queue[i]] = mass >= _SPECK * width**2 * level and peak >= _FAINTEST_ALONE * level
    return width


@kernel
def _fill_pinholes(mask: Grey, pixels: Ints, stride: int, largest: int) -> int:
    """Fill the holes of at most `largest` pixels. Returns how many pixels that took."""
    queue, filled = np.empty(largest + 5, np.int64), 0
    for pixel in pixels:
        if not mask[pixel] or mask[pixel + 1] or not mask[pixel + 1 - stride]:
            continue  # a hole begins below one pixel of ink and after another
        mask[pixel + 1], queue[0], head, queued = 1, pixel + 1, 0, 1
        while head < queued <= largest and queue[head] < len(mask) - stride and queue[head] >= pixel:
            for step in (1, -1, stride, -stride):
                if not mask[queue[head] + step]:
                    mask[queue[head] + step], queue[queued], queued = 1, queue[head] + step, queued + 1
            head += 1
        for i in range(queued):
            mask[queue[i]] = head == queued
        filled += queued if head == queued else 0
    return filled


@kernel
def ink_mask(dark: Grey, stride: int, level: float, noise: float) -> tuple[Grey, Ints]:
    """The mask of ink, without specks and pinholes, and its pixels in order."""
    mask, pixels = _threshold(dark, stride, level, noise)
    width = _drop_specks(dark, mask, pixels, stride, level)
    filled = _fill_pinholes(mask, pixels, stride, int(min(_PINHOLE * width**2 + 0.5, 100.0)))
    kept, count = np.empty(len(pixels) + filled, np.int64), 0
    for pixel in pixels:  # a filled pixel follows one of `pixels` in its row
        if count and pixel <= kept[count - 1]:
            continue
        while mask[pixel]:
            kept[count], count, pixel = pixel, count + 1, pixel + 1
    return mask, kept[:count]
