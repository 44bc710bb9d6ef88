"""Small operations on boolean masks, and a region that is kept in a window of its own."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property

import cv2
import numpy as np

from leaf_mmplugin.core.segmentation import Box

__all__ = ["Region", "depth_in", "grown", "holes_of", "opened", "regions_of", "shrunk"]

Window = tuple[slice, slice]
_ROOM = 4  # pixels around a region, so that its surroundings can be looked at


@cache
def _disk(radius: int) -> np.ndarray:
    return cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * radius + 1,) * 2)


def grown(mask: np.ndarray, radius: int = 1) -> np.ndarray:
    return cv2.dilate(mask.view(np.uint8), _disk(radius)).view(bool)


def shrunk(mask: np.ndarray, radius: int = 1) -> np.ndarray:
    return cv2.erode(mask.view(np.uint8), _disk(radius)).view(bool)


def depth_in(mask: np.ndarray) -> np.ndarray:
    """Each pixel's distance from the outside, which includes all beyond the frame."""
    return cv2.distanceTransform(np.pad(mask.view(np.uint8), 1), cv2.DIST_L2, 3)[1:-1, 1:-1]


def holes_of(mask: np.ndarray) -> np.ndarray:
    outside = np.pad(mask.view(np.uint8), 1)
    cv2.floodFill(outside, None, (0, 0), 1)
    return outside[1:-1, 1:-1] == 0


def opened(mask: np.ndarray, radius: int = 1) -> np.ndarray:
    """Without the parts that are too thin to hold a disk of this radius."""
    if radius <= 4:
        return grown(shrunk(mask, radius), radius)
    core = cv2.distanceTransform(mask.view(np.uint8), cv2.DIST_L2, 5) > radius  # quicker for these
    return mask & (cv2.distanceTransform((~core).view(np.uint8), cv2.DIST_L2, 5) <= radius + 0.5)


@dataclass(frozen=True)
class Region:
    """`mask` covers the `window` of a picture of `shape`."""

    window: Window
    mask: np.ndarray
    shape: tuple[int, ...]

    def window_in(self, whole: "Region") -> Window:
        """Where this part lies within the window of the region that it is a part of."""
        (rows, columns), (top, left) = self.window, (side.start for side in whole.window)
        return np.s_[rows.start - top : rows.stop - top, columns.start - left : columns.stop - left]

    def joined(self, other: "Region") -> "Region":
        rows, columns = (
            slice(min(one.start, two.start), max(one.stop, two.stop))
            for one, two in zip(self.window, other.window, strict=True)
        )
        size = rows.stop - rows.start, columns.stop - columns.start
        both = Region((rows, columns), np.zeros(size, bool), self.shape)
        for part in (self, other):
            both.mask[part.window_in(both)] |= part.mask
        return both

    def cropped(self, room: int = _ROOM) -> "Region":
        """With no more window than it needs."""
        rows, columns = _window(cv2.boundingRect(self.mask.view(np.uint8)), self.mask.shape, room)
        return self._within((rows, columns), self.mask[rows, columns])

    def _within(self, window: Window, mask: np.ndarray) -> "Region":
        rows, columns = (
            slice(outer.start + inner.start, outer.start + inner.stop)
            for outer, inner in zip(self.window, window, strict=True)
        )
        return Region((rows, columns), mask, self.shape)

    def parts(self, mask: np.ndarray, smallest: int = 1) -> Iterator["Region"]:
        """The connected regions of another mask over the same window."""
        return (self._within(part.window, part.mask) for part in regions_of(mask, smallest))

    def part(self, numbers: np.ndarray, number: int, box: Box) -> "Region":
        """What has this number, and lies in this box, in an array over the same window."""
        window = _window((*box[:2], box[2] - box[0], box[3] - box[1]), numbers.shape)
        return self._within(window, numbers[window] == number)

    @cached_property
    def area(self) -> int:
        return int(np.count_nonzero(self.mask))

    @cached_property
    def rim(self) -> np.ndarray:
        """The pixels just outside."""
        return grown(self.mask) & ~self.mask


def regions_of(mask: np.ndarray, smallest: int = 1) -> Iterator[Region]:
    # Outlines are several times as quick to find as OpenCV's statistics of components.
    found, nesting = cv2.findContours(mask.view(np.uint8), cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    for outline, (*_, parent) in zip(found, nesting[0] if found else (), strict=True):
        x, y, width, height = cv2.boundingRect(outline)
        if parent < 0 and width * height >= smallest:
            rows, columns = window = _window((x, y, width, height), mask.shape)
            own, start = mask[window].astype(np.uint8), outline[0, 0] - (columns.start, rows.start)
            if cv2.floodFill(own, None, start.tolist(), 2, flags=8)[0] >= smallest:
                yield Region(window, own == 2, mask.shape)


def _window(rectangle: Sequence[int], shape: tuple[int, ...], room: int = _ROOM) -> Window:
    x, y, width, height = rectangle
    return np.s_[
        max(0, y - room) : min(shape[0], y + height + room),
        max(0, x - room) : min(shape[1], x + width + room),
    ]
