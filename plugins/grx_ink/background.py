"""Background subtraction: how much darker than the paper each pixel of a scan is.

The paper's brightness is estimated on a coarse grid of cells and interpolated, so the lighting may be uneven.
"""

import numpy as np

from grx.values import Floats, Grey, Ints
from grx_geometry import inlined, inner, kernel
from grx_ink.binarisation import BORDER

_VISIBLE = 8  # grey levels: anything fainter is paper, even in a scan without noise
_CELLS = 24  # along the longer side
_SAMPLES = 6  # along the side of a cell
_STEP = 0.25  # of the image's range: a cell this much darker than its neighbours lies inside a thick stroke


@inner
def _cell_bounds(pixels: int, image: Grey) -> Ints:
    """Where the cells along a side of so many pixels begin and end."""
    cells = max(1, int(pixels / max(_SAMPLES, max(image.shape) / _CELLS)))
    bounds = np.empty(cells + 1, np.int64)
    for cell in range(cells + 1):
        bounds[cell] = cell * pixels // cells
    return bounds


@inner
def _quantile(cells: Floats, share: float, top: int, bottom: int, left: int, right: int) -> int:
    """The grey level above a `share` of some cells. Those on the image's rim, mostly paper, count thrice."""
    counts, total = np.zeros(256), 0
    for r in range(top, bottom):
        for c in range(left, right):
            weight = 1 if 0 < r < cells.shape[0] - 1 and 0 < c < cells.shape[1] - 1 else 3
            counts[int(cells[r, c])] += weight
            total += weight
    level, below = 0, counts[0]
    while below < share * total:
        level += 1
        below += counts[level]
    return level


@inner
def _extremes(image: Grey) -> tuple[Floats, Floats, Floats]:
    """The darkest, the mean and the brightest value in each cell."""
    ys, xs = _cell_bounds(image.shape[0], image), _cell_bounds(image.shape[1], image)
    table = np.zeros((3, len(ys) - 1, len(xs) - 1))
    for r in range(len(ys) - 1):
        dark, bright = np.zeros(image.shape[1], np.uint8), np.zeros(image.shape[1], np.uint8)
        total = np.zeros(image.shape[1], np.uint32)
        for y in range(ys[r], ys[r + 1]):
            for x in range(image.shape[1]):
                dark[x], bright[x] = max(dark[x], np.uint8(~image[y, x])), max(bright[x], image[y, x])
                total[x] += image[y, x]
        for c in range(len(xs) - 1):
            darkest = brightest = whole = 0.0
            for x in range(xs[c], xs[c + 1]):
                darkest, brightest, whole = max(darkest, dark[x]), max(brightest, bright[x]), whole + total[x]
            table[0, r, c], table[2, r, c] = 255 - darkest, brightest
            table[1, r, c] = whole / ((ys[r + 1] - ys[r]) * (xs[c + 1] - xs[c]))
    return table[0], table[1], table[2]


@inner
def _is_light_on_dark(image: Grey, spread: float) -> bool:
    """Whether the grey values are clearly skewed to the bright side of each quarter's median."""
    darkest, means, brightest = _extremes(image)
    (rows, columns), above, below = means.shape, 0.0, 0.0
    overall = _quantile(means, 0.7, 0, rows, 0, columns)
    for quarter in range(4):
        top, bottom = quarter // 2 * rows // 2, (quarter // 2 + 1) * rows // 2
        left, right = quarter % 2 * columns // 2, (quarter % 2 + 1) * columns // 2
        own = _quantile(means, 0.5, top, bottom, left, right)
        usual = (own if abs(own - overall) < 0.35 * spread else overall) + 0.5  # a quarter may be mostly ink
        for r in range(top, bottom):
            for c in range(left, right):
                above += max(brightest[r, c] - usual, 0.0) ** 3
                below += max(usual - darkest[r, c], 0.0) ** 3
    return above > 1.5 * below


@inner
def _inpaint_strokes(cells: Floats, spread: float) -> None:
    """Grow a region from a cell of paper, and give each abruptly darker cell its neighbours' value."""
    rows, columns = cells.shape
    queue, state = np.zeros(cells.size, np.int64), np.zeros(cells.shape, np.uint8)  # 1: queued, 2: settled
    carried = np.zeros(cells.shape)  # the value that a cell passes on, free of ink and highlights
    usual, count = _quantile(cells, 0.75, 0, rows, 0, columns), 1
    while int(cells[queue[0] // columns, queue[0] % columns]) != usual:
        queue[0] += 1
    for head in range(cells.size):
        row, column = divmod(queue[head], columns)
        state[row, column] = 1
        total = settled = 0.0
        for r in range(max(row - 1, 0), min(row + 2, rows)):
            for c in range(max(column - 1, 0), min(column + 2, columns)):
                total, settled = total + carried[r, c], settled + (state[r, c] == 2)
                if not state[r, c]:
                    state[r, c], queue[count], count = 1, r * columns + c, count + 1
        around, state[row, column] = total / settled if head else cells[row, column], 2
        step = _STEP * spread * min(max(around / max(usual, 1), 0.5), 1.0)  # ink is paler in the shade
        carried[row, column] = cells[row, column] if abs(cells[row, column] - around) <= step else around
        cells[row, column] = max(cells[row, column], carried[row, column])


@inner
def _sample(image: Grey, flip: int, ys: Ints, xs: Ints) -> tuple[Grey, float]:
    """Pixels spread over each cell, and the noise: the standard deviation in the smoother cells."""
    samples = np.empty((len(ys) - 1, len(xs) - 1, _SAMPLES**2), np.uint8)
    histogram = np.zeros(2551, np.int64)  # of the cells' mean differences, 0 to 255 in tenths
    for r in range(len(ys) - 1):
        for c in range(len(xs) - 1):
            top, left, difference = ys[r], xs[c], 0.0
            height, width = ys[r + 1] - top, xs[c + 1] - left
            for i in range(_SAMPLES):
                y = top + (2 * i + 1) * height // (2 * _SAMPLES)
                for j in range(_SAMPLES):
                    x = left + (2 * j + 1) * width // (2 * _SAMPLES)
                    samples[r, c, i * _SAMPLES + j] = image[y, x] ^ flip
                    sides = float(image[y, max(x - 3, 0)]) + float(image[y, min(x + 3, image.shape[1] - 1)])
                    difference += abs(image[y, x] - sides / 2)
            histogram[int(10 * difference / _SAMPLES**2)] += 1
    tenths, cells = 0, histogram[0]
    while 5 * cells < (len(ys) - 1) * (len(xs) - 1):
        tenths += 1
        cells += histogram[tenths]
    return samples, tenths / 10 if min(len(ys), len(xs)) > 4 else 0.0  # a tiny image may have no smooth cell


@inlined
def _fill_valleys(cells: Floats, noise: float) -> None:
    """Raise the cells that are darker than both of two opposite neighbours: a stroke all but covers them."""
    rows, columns = cells.shape
    for r in range(rows):
        for c in range(columns):
            for down, right in ((0, 1), (1, 0), (1, 1), (1, -1)):
                if down <= r < rows - down and abs(right) <= c < columns - abs(right):
                    sides = min(cells[r - down, c - right], cells[r + down, c + right])
                    cells[r, c] = sides if sides > cells[r, c] + noise else cells[r, c]


@inner
def _background(samples: Grey, noise: float, spread: float) -> Floats:
    """The paper's brightness in each cell: the mean of the samples that are about as bright as any."""
    rows, columns, _ = samples.shape
    cells, about = np.empty((rows, columns)), max(4 * noise, 0.06 * spread)
    for r in range(rows):
        for c in range(columns):
            first = second = third = total = count = 0.0
            for value in samples[r, c]:
                third, second = max(third, min(second, value)), max(second, min(first, value))
                first = max(first, value)
            for value in samples[r, c]:
                if abs(value - third) <= about:
                    total, count = total + value, count + 1
            cells[r, c] = total / count
    _inpaint_strokes(cells, spread)
    _fill_valleys(cells, noise)
    return cells


@inlined
def _interpolation(pixel: int, pixels: int, cells: int) -> tuple[int, int, float]:
    """The two cells to interpolate between at a pixel, and the weight of the second."""
    place = (pixel + 0.5) * cells / pixels - 0.5
    first = max(0, min(int(place), cells - 2))
    return first, min(first + 1, cells - 1), place - first


@inner
def _darkness(image: Grey, flip: int, spread: float, clean: bool) -> tuple[Grey, float]:
    """The darkness of `image ^ flip`, as if it were evenly lit, and the standard deviation of its noise."""
    height, width = image.shape
    samples, noise = _sample(image, flip, _cell_bounds(height, image), _cell_bounds(width, image))
    noise = 0.0 if clean else noise
    cells = _background(samples, noise, spread)
    bands, brightest = np.empty((len(cells), width), np.float32), np.float32(1)
    for x in range(width):
        left, right, share = _interpolation(x, width, cells.shape[1])
        for r in range(len(cells)):
            bands[r, x] = cells[r, left] + share * (cells[r, right] - cells[r, left])
            brightest = max(brightest, bands[r, x])
    dark, dimmest = np.zeros((height + 2 * BORDER, width + 2 * BORDER), np.uint8), np.float32(brightest / 3)
    for y in range(height):
        top, bottom, share = _interpolation(y, height, len(cells))
        above, below, weight = bands[top], bands[bottom], np.float32(share)
        row, out = image[y], dark[y + BORDER, BORDER:]
        for x in range(width):
            paper = above[x] + weight * (below[x] - above[x])
            value = (paper - np.float32(np.uint8(row[x] ^ flip))) * brightest / max(paper, dimmest)
            out[x] = np.int32(min(max(value + np.float32(0.5), np.float32(0)), np.float32(255)))
    return dark, noise


@inner
def _ink_level(dark: Grey, noise: float, spread: float) -> float:
    """The darkness of typical ink, or 0 on a blank page: a median in which darker pixels weigh more."""
    flat, stride, floor = dark.reshape(-1), dark.shape[1], int(max(_VISIBLE, 4 * noise, 0.08 * spread))
    weights, total, joined = np.zeros(256), 0.0, 0.0
    for p, value in enumerate(flat):
        if value > floor:
            weight = float(value) ** 3
            weights[value], total = weights[value] + weight, total + weight
            joined += weight * (
                max(flat[p + 1], flat[p + stride - 1], flat[p + stride], flat[p + stride + 1]) > floor
            )
    if noise and joined < total / 2:  # isolated pixels are noise
        return 0.0
    below = 0.0
    for level in range(256):
        if weights[level] and below + weights[level] >= total / 2:
            return min(level - 0.5 + (total / 2 - below) / weights[level], 255.0)
        below += weights[level]
    return 0.0


@kernel
def subtract_background(image: Grey, light: bool, guess: bool, clean: bool) -> tuple[Grey, float, float]:
    """The darkness image, the darkness of typical ink, and the noise, which a `clean` image has none of.

    `guess` overrides `light`.
    """
    darkest, brightest = np.uint8(255), np.uint8(0)
    for y in range(image.shape[0]):
        for x in range(image.shape[1]):
            darkest, brightest = min(darkest, image[y, x]), max(brightest, image[y, x])
    spread = float(brightest - darkest)
    flip = 255 * (_is_light_on_dark(image, spread) if guess else light)
    dark, noise = _darkness(image, flip, spread, clean)
    return dark, _ink_level(dark, noise, spread), noise
