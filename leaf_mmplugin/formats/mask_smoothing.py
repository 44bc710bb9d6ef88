"""Masks saved as JPEG or with smoothed edges: the colours that were meant, and each pixel's."""

import cv2
import numpy as np

from leaf_mmplugin.formats.mask_codes import COLOUR, pack, unpack
from leaf_mmplugin.formats.mask_survey import MaskSurvey

__all__ = ["intended_codes", "snap"]

_SAME_COLOUR = 31
"""Colours no further apart than this in every channel cannot be told apart once blended."""
_FEWEST_BLENDS = 3
_FEWEST_SOLID_PIXELS = 16
_ROUND_LEVELS = np.array([*range(0, 256, 32), 255])
_EDGE_WIDTH = 4


def intended_codes(survey: MaskSurvey) -> list[int] | None:
    """The few codes of which all others are noise or blends; None where the masks are exact."""
    if not survey.lossy and len(survey.area.keys() - survey.solid.keys()) < _FEWEST_BLENDS:
        return None
    deep = any(255 < code < COLOUR for code in survey.area)
    codes = [code for code, area in survey.solid.most_common() if area >= _FEWEST_SOLID_PIXELS]
    colours = unpack(np.array(codes, np.uint16 if deep and max(codes) < COLOUR else np.uint32))
    kept: list[np.ndarray] = []
    remaining = colours.astype(int)
    while len(remaining):
        kept.append(remaining[0])
        remaining = remaining[np.abs(remaining - remaining[0]).max(axis=1) > _SAME_COLOUR]
    # Solid areas in neighbouring values are ids, and those that are never solid are thin or small.
    if not kept or (not survey.lossy and (len(kept) < len(codes) or len(kept) == 1)):
        return None
    return pack(_undo_jpeg_rounding(np.array(kept))).tolist()


def _undo_jpeg_rounding(colours: np.ndarray) -> np.ndarray:
    nearest = _ROUND_LEVELS[np.abs(colours[..., None] - _ROUND_LEVELS).argmin(axis=-1)]
    return np.where(np.abs(nearest - colours) <= 3, nearest, colours).astype(np.uint8)


def snap(codes: np.ndarray, intended: list[int]) -> np.ndarray:
    """Give each pixel the nearest intended colour.

    A blend of two colours can be nearest to a third, so colours that lie close by go first.
    """
    pixels = unpack(codes)
    reach = np.ones((2 * _EDGE_WIDTH + 1,) * 2, np.uint8)
    best = np.full(codes.shape, np.inf, np.float32)
    snapped = np.empty(codes.shape, np.uint32)
    for code, colour in zip(intended, unpack(np.array(intended, np.uint32)).tolist(), strict=True):
        difference = cv2.absdiff(pixels, (*colour, 0))
        sure = cv2.inRange(difference, (0, 0, 0), (_SAME_COLOUR,) * 3)
        close_by = cv2.dilate(cv2.erode(sure, np.ones((2, 2), np.uint8)), reach)
        cost = np.einsum("yxc,yxc->yx", difference, difference, dtype=np.float32)
        cost[close_by == 0] += 3 * 255**2
        snapped[cost < best] = code
        np.minimum(best, cost, out=best)
    return snapped
