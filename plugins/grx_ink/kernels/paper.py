"""How much darker than the paper each pixel of a scan is.

The paper's brightness is measured on a coarse grid of cells, so that the lighting may be uneven.
"""

import numpy as np

from grx.jit import kernel
from grx.values.arrays import Floats
from grx.values.ink import Grey

_CELLS = 24  # along the longer side
_SAMPLES = 6  # along the side of a cell
_STEP = 0.25  # of the image's range: a cell this much darker than its neighbours lies inside a thick stroke


@kernel
def _edges(pixels: int, image: Grey) -> Floats:
    """Where the cells along a side of so many pixels begin and end."""
    cells = max(1, int(pixels / max(_SAMPLES, max(image.shape) / _CELLS)))
    edges = np.empty(cells + 1)
    for cell in range(cells + 1):
        edges[cell] = cell * pixels // cells
    return edges


@kernel
def _fill_strokes(cells: Floats, step: float) -> None:
    """Spread out from a cell of paper, and give each cell that is abruptly darker its neighbours' value."""
    rows, columns = cells.shape
    flat = cells.reshape(-1)
    queue, state = np.empty(len(flat), np.int64), np.zeros(len(flat), np.int64)  # 1: queued, 2: settled
    darkest, brightest, mean = np.inf, -np.inf, 0.0
    for value in flat:
        darkest, brightest, mean = min(darkest, value), max(brightest, value), mean + value / len(flat)
    queue[0], queued = 0, 1
    for cell in range(len(flat)):  # the dullest of the brighter half: neither ink nor a glint
        if flat[queue[0]] < mean - 1e-6 or mean - 1e-6 <= flat[cell] < flat[queue[0]]:
            queue[0] = cell
    for head in range(len(flat)):
        row, column = divmod(queue[head], columns)
        state[queue[head]], around = 1, np.inf
        for r in range(max(row - 1, 0), min(row + 2, rows)):
            for c in range(max(column - 1, 0), min(column + 2, columns)):
                if state[r * columns + c] == 2:
                    around = min(around, cells[r, c])
                elif state[r * columns + c] == 0:
                    state[r * columns + c], queue[queued] = 1, r * columns + c
                    queued += 1
        if head and cells[row, column] < around - step:
            cells[row, column] = around
        state[queue[head]] = 2


@kernel
def is_light_on_dark(image: Grey) -> bool:
    """Whether there is far less ink, above all along the rim, if the ink is taken to be light."""
    ys, xs = _edges(image.shape[0], image), _edges(image.shape[1], image)
    rows, columns = len(ys) - 1, len(xs) - 1
    light, dark, mean = np.zeros((rows, columns)), np.zeros((rows, columns)), np.zeros((rows, columns))
    darkest, brightest = 255.0, 0.0
    for r in range(rows):
        high, low = np.zeros(image.shape[1], np.uint8), np.zeros(image.shape[1], np.uint8)
        total = np.zeros(image.shape[1], np.uint32)
        for y in range(int(ys[r]), int(ys[r + 1])):
            for x in range(image.shape[1]):
                high[x], low[x] = max(high[x], image[y, x]), max(low[x], np.uint8(~image[y, x]))
                total[x] += image[y, x]
        for c in range(columns):
            for x in range(int(xs[c]), int(xs[c + 1])):
                light[r, c], dark[r, c] = max(light[r, c], high[x]), max(dark[r, c], low[x])
                mean[r, c] += total[x]
            mean[r, c] /= (ys[r + 1] - ys[r]) * (xs[c + 1] - xs[c])
            darkest, brightest = min(darkest, 255 - dark[r, c]), max(brightest, light[r, c])
    _fill_strokes(light, _STEP * (brightest - darkest))
    _fill_strokes(dark, _STEP * (brightest - darkest))
    dark_ink = light_ink = 0.0
    for r in range(rows):
        for c in range(columns):
            weight = 1 if 0 < r < rows - 1 and 0 < c < columns - 1 else 4
            dark_ink += weight * (light[r, c] - mean[r, c]) ** 2
            light_ink += weight * (dark[r, c] - (255 - mean[r, c])) ** 2
    return dark_ink > 1.5 * light_ink


@kernel
def _sample(image: Grey, flip: int, ys: Floats, xs: Floats) -> tuple[Grey, float]:
    """Pixels spread over each cell, and the noise: the standard deviation in the calmer cells."""
    samples = np.empty((len(ys) - 1, len(xs) - 1, _SAMPLES**2), np.uint8)
    calm = np.zeros(2560, np.int64)  # a histogram of the cells' mean differences, in tenths
    for r in range(len(ys) - 1):
        for c in range(len(xs) - 1):
            top, left, difference = int(ys[r]), int(xs[c]), 0
            height, width = int(ys[r + 1]) - top, int(xs[c + 1]) - left
            for i in range(_SAMPLES):
                y = top + (2 * i + 1) * height // (2 * _SAMPLES)
                for j in range(_SAMPLES):
                    x = left + (2 * j + 1) * width // (2 * _SAMPLES)
                    samples[r, c, i * _SAMPLES + j] = image[y, x] ^ flip
                    difference += abs(np.int64(image[y, x]) - np.int64(image[y, max(x - 3, left)]))
            calm[10 * difference // _SAMPLES**2] += 1
    tenths, cells = 0, calm[0]
    while 5 * cells < (len(ys) - 1) * (len(xs) - 1):
        tenths += 1
        cells += calm[tenths]
    return samples, tenths / 10 if min(len(ys), len(xs)) > 4 else 0.0  # a tiny image may have no calm cell


@kernel
def _paper(samples: Grey, noise: float) -> Floats:
    """The paper's brightness in each cell: the mean of the samples that are about as bright as any."""
    rows, columns, _ = samples.shape
    cells, darkest, brightest = np.empty((rows, columns)), 255.0, 0.0
    for r in range(rows):
        for c in range(columns):
            first = second = third = total = count = 0.0
            for value in samples[r, c]:
                third, second = max(third, min(second, value)), max(second, min(first, value))
                first, darkest = max(first, value), min(darkest, value)
            for value in samples[r, c]:
                if abs(value - third) <= 4 * noise + 1:
                    total, count = total + value, count + 1
            cells[r, c], brightest = total / count, max(brightest, third)
    _fill_strokes(cells, _STEP * (brightest - darkest))
    for r in range(rows):  # a cell that is all but covered by a stroke leaves a dent
        for c in range(columns):
            across = min(cells[r, c - 1], cells[r, c + 1]) if 0 < c < columns - 1 else 0.0
            down = min(cells[r - 1, c], cells[r + 1, c]) if 0 < r < rows - 1 else 0.0
            if max(across, down) > cells[r, c] + noise:
                cells[r, c] = max(across, down)
    return cells


@kernel
def _between(pixel: int, pixels: int, cells: int) -> tuple[int, int, float]:
    """The two cells to interpolate between at a pixel, and the weight of the second."""
    place = (pixel + 0.5) * cells / pixels - 0.5
    first = max(0, min(int(place), cells - 2))
    return first, min(first + 1, cells - 1), place - first


@kernel
def darkness(image: Grey, flip: int) -> tuple[Grey, float]:
    """The darkness of `image ^ flip`, as if it were evenly lit, and the standard deviation of its noise."""
    height, width = image.shape
    samples, noise = _sample(image, flip, _edges(height, image), _edges(width, image))
    cells = _paper(samples, noise)
    bands, brightest = np.empty((len(cells), width), np.float32), np.float32(1)
    for x in range(width):
        left, right, share = _between(x, width, cells.shape[1])
        for r in range(len(cells)):
            bands[r, x] = cells[r, left] + share * (cells[r, right] - cells[r, left])
            brightest = max(brightest, bands[r, x])
    dark, dimmest = np.zeros((height + 2, width + 2), np.uint8), np.float32(brightest / 3)
    for y in range(height):
        top, bottom, share = _between(y, height, len(cells))
        above, below, weight, row, out = (
            bands[top],
            bands[bottom],
            np.float32(share),
            image[y],
            dark[y + 1, 1:],
        )
        for x in range(width):
            paper = above[x] + weight * (below[x] - above[x])
            value = (paper - np.float32(np.uint8(row[x] ^ flip))) * brightest / max(paper, dimmest)
            out[x] = np.int32(min(max(value + np.float32(0.5), np.float32(0)), np.float32(255)))
    return dark, noise
