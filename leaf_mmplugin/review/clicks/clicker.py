"""What each way of answering a click gives, and the steps that they share."""

from collections.abc import Iterable, Iterator
from typing import Protocol

import cv2
import numpy as np

from leaf_mmplugin.core.morphology import Region
from leaf_mmplugin.review.strokes import Point

__all__ = ["Clicker", "Pixel", "distinct", "piece_at"]

Pixel = tuple[int, int]
"""A row and a column."""
_SAME = 0.9


class Clicker(Protocol):
    """Each method gives its answers with the most likely first, and may have none."""

    def leaves_at(self, point: Point, /) -> Iterator[Region]: ...

    def parts_to_add(self, leaf: Region, point: Point, /) -> Iterator[Region]: ...

    def parts_to_remove(self, leaf: Region, point: Point, /) -> Iterator[Region]: ...


def piece_at(mask: np.ndarray, pixel: Pixel) -> np.ndarray:
    """The connected part of a boolean mask that holds this pixel, which may be nothing."""
    marked = mask.astype(np.uint8)
    if mask[pixel]:
        cv2.floodFill(marked, None, (int(pixel[1]), int(pixel[0])), 2, flags=8)
    return marked == 2


def distinct(masks: Iterable[np.ndarray]) -> Iterator[np.ndarray]:
    """Without the empty ones, and those that nearly repeat an earlier one."""
    seen: list[np.ndarray] = []
    for mask in masks:
        if mask.any() and all((mask & one).sum() < _SAME * (mask | one).sum() for one in seen):
            seen.append(mask)
            yield mask
