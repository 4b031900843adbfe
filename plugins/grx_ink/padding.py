"""The flat white or black that an editor puts around a scan when it turns it or pastes it on a page."""

import numpy as np
from numpy.typing import NDArray

from grx.values import Grey, frozen

_FLAT = 4  # grey levels: padding is this close to white or black
_THUMBNAIL = 48  # pixels: the side of the subsample for a quick first test
_LEAST_PAPER = 100  # a darker patch is ink
_SOLID = 0.9  # the share of its hull that a scan covers
_BLEND = 3  # pixels: the edge of the scan is mixed with the padding this deep
_INK = 40  # grey levels, and six deviations of the paper: how far a scan's ink stands out


def unpadded(image: Grey) -> tuple[Grey, int, int]:
    """The scan, with any padding cut off or given the paper's shade, and its top row and left column.

    A scan is a convex patch of light paper with darker ink on it. Any other image comes back as it is.
    """
    corners = image[0, 0], image[0, -1], image[-1, 0], image[-1, -1]
    if max(corners) <= _FLAT:
        low, high = _FLAT, 256
    elif min(corners) >= 255 - _FLAT:
        low, high = -1, 255 - _FLAT
    else:
        return image, 0, 0
    return (_has_patch(image, low, high) and _scan(image, low, high)) or (image, 0, 0)


def _has_patch(image: Grey, low: int, high: int) -> bool:
    sample = image[:: len(image) // _THUMBNAIL + 1, :: image.shape[1] // _THUMBNAIL + 1]
    paper = (sample > max(low, _LEAST_PAPER)) & (sample < high)
    return bool(np.count_nonzero(paper) > 0.4 * paper.any(axis=0).sum() * paper.any(axis=1).sum())


def _scan(image: Grey, low: int, high: int) -> tuple[Grey, int, int] | None:
    own = (image > low) & (image < high)
    core = _eroded(own, _BLEND)
    hull = _row_hull(core) | _row_hull(core.T).T
    if np.count_nonzero(own & hull) <= _SOLID * np.count_nonzero(hull):
        return None
    darkest, lower, paper, upper = np.percentile(image[core], [0.2, 25, 50, 75])
    deviation = (upper - lower) / 1.35  # the quartiles of a normal distribution are 1.35 deviations apart
    inked = paper > _LEAST_PAPER and paper - darkest > max(_INK, 6 * deviation)
    around = image[_eroded(~hull, 4 * _BLEND)]
    if not inked or not around.size or np.ptp(around) > _INK:  # ink out there lies on overexposed paper
        return None
    rows, columns = np.flatnonzero(hull.any(axis=1)), np.flatnonzero(hull.any(axis=0))
    box = np.s_[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
    return frozen(np.where(hull[box], image[box], np.uint8(paper))), int(rows[0]), int(columns[0])


def _eroded(mask: NDArray[np.bool_], depth: int) -> NDArray[np.bool_]:
    mask = mask.copy()
    for view in [mask, mask.T] * depth:
        view[1:-1] &= view[:-2] & view[2:]
    return mask


def _row_hull(mask: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Each row from its first pixel to its last."""
    return np.logical_or.accumulate(mask, axis=1) & np.logical_or.accumulate(mask[:, ::-1], axis=1)[:, ::-1]
