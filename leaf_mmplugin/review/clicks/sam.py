"""Clicks on any background, answered by SAM.

A click is ambiguous, so SAM is asked in several ways, and its masks are ranked here. All of that
happens on a small grid over the encoded window, and only the chosen mask is enlarged.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from leaf_mmplugin.core.labels import frame_of, resize_labels
from leaf_mmplugin.core.morphology import Region, depth_in, grown, holes_of, opened
from leaf_mmplugin.inference.geometry import EVEN
from leaf_mmplugin.inference.sam import Click, SamMask, SamView
from leaf_mmplugin.review.clicks.clicker import Pixel, distinct, piece_at
from leaf_mmplugin.review.strokes import Point, pixel_at

__all__ = ["SamClicker"]

_PINHOLE = 0.002  # of the mask's area
_SURE_HOLE = -3  # log odds
_ALL_OF_IT = 0.8
_WAVERING = 0.85


@dataclass(frozen=True)
class _Answer:
    """`part` is the piece that was clicked of where `odds` are positive."""

    part: np.ndarray
    odds: np.ndarray
    merit: float


@dataclass(frozen=True)
class SamClicker:
    view: SamView
    shape: tuple[int, int]
    """Of the photo."""

    def leaves_at(self, point: Point) -> Iterator[Region]:
        pixel, answers = self._pixel(point), []
        for mask in self.view.masks([(*point, True)]):
            odds = _smooth_odds(mask)
            leaf = piece_at(odds > 0, pixel)
            whole = leaf.mean() ** 0.5 / 2  # rather the leaf than its half or one lobe
            answers.append(_Answer(leaf, odds, _sureness(mask) + _likeness(leaf) + whole))
        return self._ranked(answers)

    def parts_to_add(self, leaf: Region, point: Point) -> Iterator[Region]:
        return self._ranked(self._parts(self._on_grid(leaf), point, adds=True))

    def parts_to_remove(self, leaf: Region, point: Point) -> Iterator[Region]:
        own = self._on_grid(leaf)
        parts = self._parts(own, point, adds=False)
        return self._ranked(one for one in parts if one.part.sum() < _ALL_OF_IT * own.sum())

    def _parts(self, own: np.ndarray, point: Point, adds: bool) -> Iterator[_Answer]:
        """SAM is asked for the leaf with or without the point, and for the thing at the point."""
        pixel = self._pixel(point)
        of_leaf = [*self._anchors(own, pixel), (*point, adds)]
        for clicks, sign, handicap in ((of_leaf, 1 if adds else -1, 0), ([(*point, True)], 1, 1)):
            for mask in self.view.masks(clicks):
                odds = sign * _smooth_odds(mask)
                if (part := _part_at((odds > 0) & (own != adds), pixel)).any():
                    merit = _sureness(mask) + _likeness(own ^ part) + _aim(part, pixel)
                    yield _Answer(part, odds, merit - handicap)

    def _ranked(self, answers: Iterable[_Answer]) -> Iterator[Region]:
        ranked = sorted(answers, key=lambda answer: -answer.merit)
        for part in distinct(answer.part for answer in ranked):
            yield self._enlarged(next(answer for answer in ranked if answer.part is part))

    def _enlarged(self, answer: _Answer) -> Region:
        part, odds = answer.part, answer.odds.copy()
        holes = holes_of(part)
        _, numbers, stats, _ = cv2.connectedComponentsWithStats(holes.view(np.uint8))
        is_pinhole = stats[:, cv2.CC_STAT_AREA] < _PINHOLE * part.sum()
        is_pinhole[numbers[odds < _SURE_HOLE]] = False
        odds[holes & is_pinhole[numbers]] = 8
        odds[~(grown(part, 2) | holes)] = -8
        crop = self.view.crop
        return Region(crop.slices, crop.enlarge(odds) > EVEN, self.shape).cropped()

    def _pixel(self, point: Point) -> Pixel:
        x, y, _ = self.view.crop.to_input @ (*point, 1)
        return pixel_at((x, y), self.view.crop.input_size[::-1])

    def _on_grid(self, leaf: Region) -> np.ndarray:
        whole = np.zeros(self.shape, np.uint8)
        whole[leaf.window] = leaf.mask
        crop = self.view.crop
        return resize_labels(whole[crop.slices], crop.input_size[::-1]) > 0

    def _anchors(self, own: np.ndarray, clicked: Pixel) -> list[Click]:
        """A point deep in the leaf and away from the click, which tells SAM what the leaf is."""
        rows, columns = np.ogrid[: own.shape[0], : own.shape[1]]
        depth = np.minimum(depth_in(own), np.hypot(rows - clicked[0], columns - clicked[1]) / 2)
        row, column = np.unravel_index(depth.argmax(), depth.shape)
        x, y, _ = np.linalg.solve(self.view.crop.to_input, (column + 0.5, row + 0.5, 1))
        return [(x, y, True)] if own.any() else []


def _smooth_odds(mask: SamMask) -> np.ndarray:
    """Where SAM wavers, its mask breaks into a fine chequer, whose gaps would count as eaten."""
    return cv2.GaussianBlur(mask.fine_odds(), (0, 0), 4 if mask.stability < _WAVERING else 0.8)


def _sureness(mask: SamMask) -> float:
    return mask.quality + mask.stability


def _likeness(leaf: np.ndarray) -> float:
    """A leaf is more compact than two that touch, and lies inside the frame, unlike the ground."""
    outlines, _ = cv2.findContours(leaf.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    hull = cv2.contourArea(cv2.convexHull(np.concatenate(outlines))) if outlines else 0
    return min(1, int(leaf.sum()) / (hull + 1)) - float(frame_of(leaf).mean())


def _aim(part: np.ndarray, pixel: Pixel) -> float:
    """People click well inside what they mean, and not at the rim of something far larger."""
    depth = depth_in(part)
    return min(0.5, float(depth[pixel] / depth.max()))


def _part_at(difference: np.ndarray, pixel: Pixel) -> np.ndarray:
    """Without the slivers in which two outlines of one edge differ, unless one was clicked."""
    solid = opened(difference, 2)
    return piece_at(solid if solid[pixel] else difference, pixel)
