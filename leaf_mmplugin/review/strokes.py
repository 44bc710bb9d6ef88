"""From what a pointer drew to the pixels that it means.

Points are x and y in the photo, where the pixel in the top left corner spans 0 to 1.
"""

from collections.abc import Sequence

import cv2
import numpy as np

from leaf_mmplugin.core.morphology import Region

__all__ = ["Point", "brushed", "lassoed", "pixel_at", "window_around"]

Point = tuple[float, float]
_SHIFT = 4  # bits of the coordinates that OpenCV draws with


def pixel_at(point: Point, shape: tuple[int, ...]) -> tuple[int, int]:
    """The row and the column of the nearest pixel."""
    x, y = point
    return min(max(int(y), 0), shape[0] - 1), min(max(int(x), 0), shape[1] - 1)


def window_around(
    points: Sequence[Point] | np.ndarray, room: float, shape: tuple[int, ...]
) -> tuple[slice, slice]:
    """At least one pixel, and all within the photo."""
    top, left = pixel_at(np.min(points, axis=0) - room, shape)
    bottom, right = pixel_at(np.max(points, axis=0) + room, shape)
    return np.s_[top : bottom + 1, left : right + 1]


def brushed(points: Sequence[Point], radius: float, shape: tuple[int, ...]) -> Region:
    """The pixels whose centres lie within `radius` of the line, give or take half a pixel."""
    region = _empty(points, radius + 2, shape)
    line = _in_window([points[0], *points], region)
    # OpenCV's lines are about a pixel broader than their thickness.
    thickness = max(1, round(2 * radius - 0.5))
    cv2.polylines(region.mask.view(np.uint8), [line], False, 1, thickness, shift=_SHIFT)
    return region


def lassoed(points: Sequence[Point], shape: tuple[int, ...]) -> Region:
    region = _empty(points, 1, shape)
    cv2.fillPoly(region.mask.view(np.uint8), [_in_window(points, region)], 1, shift=_SHIFT)
    return region


def _empty(points: Sequence[Point], room: float, shape: tuple[int, ...]) -> Region:
    rows, columns = window = window_around(points, room, shape)
    size = rows.stop - rows.start, columns.stop - columns.start
    return Region(window, np.zeros(size, bool), shape)


def _in_window(points: Sequence[Point], region: Region) -> np.ndarray:
    rows, columns = region.window
    centred = np.subtract(points, (columns.start + 0.5, rows.start + 0.5))
    return np.round(centred * 2**_SHIFT).astype(np.int32)
