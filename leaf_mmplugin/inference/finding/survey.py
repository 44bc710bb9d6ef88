"""The network's maps of a whole photo, with closer looks where its plants are small."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from typing import Literal

import cv2
import numpy as np

from leaf_mmplugin.core.morphology import Region, depth_in
from leaf_mmplugin.core.segmentation import Box
from leaf_mmplugin.formats.images.photos import Photo
from leaf_mmplugin.inference.finding.maps import Head, Maps, chance
from leaf_mmplugin.inference.finding.reduction import reduced
from leaf_mmplugin.inference.finding.windows import nearly_square, side_of
from leaf_mmplugin.inference.geometry import pad_box, resized_window

__all__ = ["Find", "Sight", "survey"]

Find = Literal["leaves", "main-leaf", "plants"]

_MOST_STRETCH = 2.4  # the network learnt on none beyond it
_MOST_TILES, _TILE_OVERLAP = 6, 0.2
_HINT = 0.25  # the chance from which a place is worth a closer look
_CLOSER_LOOKS = 2  # each with up to four tiles
_LEAST_WINDOW = 200  # pixels of the photo, below which a closer look shows only blur
_LEAST_TILED = 600  # the same, for a window that is to be cut into tiles
_NO_MAIN_LEAF = -10
_NO_HINT, _HINT_REACH = -1, 15  # the odds below which a first look counts on, and over what side


@dataclass(frozen=True)
class _Wish:
    """When to look closer. The shares are of what was found, and say how much of it is unsure:
    outlines and rims take more of small things. Tiles would cut up what is over `fine` of a window.
    """

    unsure_to_zoom: float
    unsure_to_tile: float
    fine: float
    margin: float = 0.12
    least_zoom: float = 1.3
    least_tiled: int = _LEAST_TILED
    """For the first look. Grass gains even from tiles that are only enlarged."""


_WISHES = {
    "leaves": _Wish(0.06, 0.2, fine=0.12),
    "main-leaf": _Wish(0, 0, fine=0, margin=0.45, least_zoom=1.8),
    "plants": _Wish(0.06, 0.12, fine=0.3, least_tiled=300),
}


@dataclass(frozen=True)
class Sight:
    """The photo's frame in cells of `step` pixels from `corner` on, and the maps of those cells."""

    rgb: np.ndarray
    maps: Maps
    step: int
    corner: tuple[int, int]
    grain: float
    """The cells to one pixel of the network's input."""
    shown: np.ndarray | None
    """False where the photo is transparent, if it is anywhere."""

    def box_of(self, region: Region) -> Box:
        """In the photo's pixels. The last cells may reach beyond the photo."""
        (rows, columns), (x, y) = region.window, self.corner
        cells = columns.start, rows.start, columns.stop, rows.stop
        left, top, right, bottom = (self.step * one for one in cells)
        return x + left, y + top, x + right, y + bottom


def survey(head: Head, photo: Photo, find: Find) -> Sight:
    small, step = reduced(photo)
    left, top, right, bottom = photo.frame
    cells = np.s_[top // step : -(-bottom // step), left // step : -(-right // step)]
    rgb, corner = small[cells], (left // step * step, top // step * step)
    looker, whole = _Looker(head, photo, rgb, step, corner, find), (0, 0, rgb.shape[1], len(rgb))
    tiles = _along(whole, max(head.size) // step)
    maps = _blended(whole, [(tile, looker.look(tile, _CLOSER_LOOKS)) for tile in tiles])
    shown = None
    if photo.opaque is not None:
        shown = cv2.resize(photo.opaque.view(np.uint8), small.shape[1::-1])[cells] > 0
    return Sight(rgb, maps, step, corner, side_of(tiles[0]) / max(head.size), shown)


@dataclass(frozen=True)
class _Looker:
    """Windows are in cells of `rgb`."""

    head: Head
    photo: Photo
    rgb: np.ndarray
    step: int
    corner: tuple[int, int]
    find: Find

    def look(self, window: Box, looks_left: int) -> Maps:
        left, top, right, bottom = window
        picture = self.rgb[top:bottom, left:right]
        if self.step > 1 and side_of(window) < max(self.head.size):
            a, b, c, d = (np.multiply(window, self.step) + self.corner * 2).tolist()
            picture = resized_window(self.photo, (a, b, c, d), self.head.size)
        coarse = self.head(picture)
        maps = coarse.resized((right - left, bottom - top))
        windows = self._closer(coarse, window, looks_left == _CLOSER_LOOKS) if looks_left else []
        if not windows:
            return maps
        closer = [(one, self.look(one, looks_left - 1)) for one in windows]
        if self.find == "main-leaf":
            maps.main[:] = _NO_MAIN_LEAF
        finer = _blended(window, closer, maps)
        # A closer look has less context, and finds leaves in any clutter.
        hinted = cv2.dilate(coarse.plant, np.ones((_HINT_REACH,) * 2, np.uint8)) - _NO_HINT
        finer.plant[:] += cv2.resize(np.minimum(hinted, 0), finer.plant.shape[::-1])
        return finer

    def _closer(self, maps: Maps, window: Box, is_first: bool) -> list[Box]:
        """One window around all that was seen, or else the quarters that show any of it."""
        wish, (left, top, right, bottom) = _WISHES[self.find], window
        if self.find == "main-leaf":
            seen = maps.chance_of_main_leaf()
            inner, hints = seen, seen > max(_HINT, seen.max() / 2)
        elif self.find == "leaves":
            seen = maps.chance_of_leaf()
            inner, hints = seen * chance(-maps.rim), seen > _HINT
        else:
            inner = seen = chance(maps.plant)
            hints = seen > _HINT
        if not hints.any() or side_of(window) * self.step < wish.least_zoom * _LEAST_WINDOW:
            return []
        unsure = np.minimum(seen, 1 - inner)[seen > _HINT / 4].sum() / seen[hints].sum()
        marked = cv2.resize(hints.view(np.uint8) * 255, (right - left, bottom - top))
        x, y, width, height = cv2.boundingRect(marked)
        if unsure < wish.unsure_to_zoom or not width:
            return []
        around = pad_box(
            (left + x, top + y, left + x + width, top + y + height), wish.margin, window
        )
        bounds = 0, 0, self.rgb.shape[1], len(self.rgb)
        around = _within(nearly_square(around, _LEAST_WINDOW // self.step, bounds), window)
        if wish.least_zoom * side_of(around) < side_of(window):
            return [around]
        is_fine = unsure > wish.unsure_to_tile and 2 * depth_in(hints).max() < wish.fine * len(seen)
        least = wish.least_tiled if is_first else _LEAST_TILED
        return [
            (a, b, c, d)
            for a, b, c, d in _tiles(around, 2, 2)
            * bool(is_fine and side_of(around) * self.step > least)
            if marked[b - top : d - top, a - left : c - left].any()
        ]


def _within(box: Box, bounds: Box) -> Box:
    return pad_box(box, 0, bounds)


def _along(window: Box, least_side: int) -> list[Box]:
    """A panorama or a strip is seen in several tiles."""
    width, height = window[2] - window[0], window[3] - window[1]
    across, down = (
        min(_MOST_TILES, int(np.ceil(one / max(other, least_side) / _MOST_STRETCH)))
        for one, other in ((width, height), (height, width))
    )
    return _tiles(window, across, down)


def _tiles(window: Box, across: int, down: int) -> list[Box]:
    def spans(start: int, stop: int, count: int) -> list[tuple[int, int]]:
        length = int(np.ceil((stop - start) / (count - _TILE_OVERLAP * (count - 1))))
        return [
            (at, at + length) for at in np.linspace(start, stop - length, count, dtype=int).tolist()
        ]

    pairs = product(spans(window[0], window[2], across), spans(window[1], window[3], down))
    return [(left, top, right, bottom) for (left, right), (top, bottom) in pairs]


def _blended(window: Box, parts: Sequence[tuple[Box, Maps]], rest: Maps | None = None) -> Maps:
    """The parts fade into each other, and into `rest`, so that no seam shows."""
    if parts[0][0] == window:
        return parts[0][1]
    shape = window[3] - window[1], window[2] - window[0]
    weights = np.full(shape, rest is not None, np.float32)
    sums = np.zeros((len(Maps._fields), *shape), np.float32) if rest is None else np.stack(rest)
    for (left, top, right, bottom), maps in parts:
        ramps = (
            np.minimum(
                np.arange(side, 0, -1) + side * (stop == end),
                np.arange(1, side + 1) + side * (start == first),
            )
            for side, start, stop, first, end in (
                (bottom - top, top, bottom, window[1], window[3]),
                (right - left, left, right, window[0], window[2]),
            )
        )
        weight = np.minimum.outer(*ramps).astype(np.float32) ** 2
        place = np.s_[top - window[1] : bottom - window[1], left - window[0] : right - window[0]]
        weights[place] += weight
        for total, one in zip(sums, maps, strict=True):
            total[place] += weight * one
    return Maps(*(sums / weights))
