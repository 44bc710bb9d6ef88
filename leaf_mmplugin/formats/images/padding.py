"""The black bars with which a program has brought a photo to another size."""

import numpy as np

from leaf_mmplugin.core.segmentation import Box

__all__ = ["BLACK", "within_padding"]

BLACK = 3
"""A camera's black is noisier than this, and JPEG leaves no more on a bar."""
_RINGING = 8  # JPEG smears the picture's edge into the bar, as far as one block
_LIT_SHARE = 0.9  # of the picture's first line. A leaf on black begins with a tip or a curve.
_LEAST_BAR, _LEAST_PICTURE = 2, 32


def within_padding(rgb: np.ndarray) -> Box:
    """The whole picture if it has no such bars."""
    height, width = rgb.shape[:2]
    whole, brightest = (0, 0, width, height), np.maximum.reduce([*np.moveaxis(rgb, 2, 0)])
    rows, columns = (np.flatnonzero(brightest.max(axis=axis) > BLACK) for axis in (1, 0))
    if min(len(rows), len(columns)) < _LEAST_PICTURE:
        return whole
    picture = brightest[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
    bars = [columns[0], rows[0], width - 1 - columns[-1], height - 1 - rows[-1]]
    sides = picture.T, picture, picture.T[::-1], picture[::-1]
    for place, lines in enumerate(sides):
        if bars[place] < _LEAST_BAR:
            bars[place] = 0
            continue
        first = lines[: _RINGING + 1, _RINGING:-_RINGING]
        if np.mean(first[-1] > BLACK) < _LIT_SHARE:
            return whole
        bars[place] += np.argmax(first.mean(axis=1) > first[-1].mean() / 2)
    return int(bars[0]), int(bars[1]), width - int(bars[2]), height - int(bars[3])
