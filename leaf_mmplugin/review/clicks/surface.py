"""Clicks on a plain surface, answered by colour.

The answer is chosen in the reduced photo, and its outline is then decided at the
photo's own pixels, as `predict` does it.
"""

from collections.abc import Iterator
from functools import partial

import cv2
import numpy as np

from leaf_mmplugin.core.labels import frame_of
from leaf_mmplugin.core.morphology import Region, depth_in, grown, holes_of, opened
from leaf_mmplugin.core.segmentation import Leaf
from leaf_mmplugin.formats.images.photos import Photo
from leaf_mmplugin.inference.finding.edge import ColourEdge
from leaf_mmplugin.inference.finding.leaf_outliner import enlarged
from leaf_mmplugin.inference.finding.reduction import reduced
from leaf_mmplugin.inference.pasting import Piece, paste
from leaf_mmplugin.review.clicks.clicker import Pixel, distinct, piece_at
from leaf_mmplugin.review.clicks.ground import Ground, plain_ground
from leaf_mmplugin.review.strokes import Point, pixel_at

__all__ = ["SurfaceClicker"]

_SNAP = 2  # pixels of the reduced photo by which a click may miss a needle or a stalk
_FAINTEST, _NOISE = 0.06, 3  # in log levels, and in spreads of the surface's own pixels
_OTHER_COLOUR = 0.2
_MOST_ASIDE = 0.5  # of the way between two colours, so that a lesion does not go with a shadow
_WEIGHTS = np.array([1, 2, 1.5], np.float32)  # hue tells more than brightness
_WEIGHTS_OF_THINGS = np.array([0.3, 2, 1.5], np.float32)  # and so a shadow is no thing
_LEVELS = 100  # to one log level
_CLEAR = 0.6
_MOST_OF_PHOTO = 0.6


class SurfaceClicker:
    def __init__(self, photo: Photo, ground: Ground) -> None:
        self.photo, self.step = photo, reduced(photo)[1]
        self.change = cv2.blur(ground.change, (3, 3)) * _WEIGHTS
        self.faintest = max(_FAINTEST, _NOISE * float(np.linalg.norm(ground.noise * _WEIGHTS)))
        self.is_clear = ground.share_of_frame >= _CLEAR
        away = cv2.sqrt(cv2.transform(ground.change**2, _WEIGHTS_OF_THINGS[None] ** 2))
        levels = cv2.convertScaleAbs(away, alpha=_LEVELS)
        otsu = cv2.threshold(levels, 0, 1, cv2.THRESH_OTSU)[0] / _LEVELS
        self.things = away > max(otsu, self.faintest)

    @classmethod
    def of(cls, photo: Photo) -> "SurfaceClicker | None":
        """None for a photo without a plain ground."""
        ground = plain_ground(reduced(photo)[0])
        return cls(photo, ground) if ground else None

    def leaves_at(self, point: Point) -> Iterator[Region]:
        pixel = self._snapped(point, self.things)

        def guesses() -> Iterator[np.ndarray]:
            yield piece_at(self.things, pixel)
            yield piece_at(self._coloured_like(pixel), pixel)

        return (self._sharpened(leaf) for leaf in distinct(guesses()))

    def parts_to_add(self, leaf: Region, point: Point) -> Iterator[Region]:
        own = self._reduced(leaf)
        beside = ~grown(own)
        pixel = self._snapped(point, (self.things & beside) | holes_of(own))

        def guesses() -> Iterator[np.ndarray]:
            yield piece_at(holes_of(own), pixel)  # glare can have the very colour of the surface
            for mask in (self.things, self._coloured_like(pixel)):
                part = piece_at(mask & beside, pixel)
                # What is as large as the leaf and leaves the photo is the table or a shadow.
                if part.sum() < own.sum() / 4 or not frame_of(part).any():
                    yield part

        for part in distinct(guesses()):
            yield self._sharpened(own | (grown(part, 2) & ~beside) | part, near=part)

    def parts_to_remove(self, leaf: Region, point: Point) -> Iterator[Region]:
        own = self._reduced(leaf)
        pixel = self._snapped(point, own)
        if not own[pixel]:
            return
        for part in distinct(guess(own, pixel) for guess in (self._other_colour, _lobe_at)):
            rest = own & ~part
            rest &= opened(rest) | ~grown(part, 2)  # without the rim of what was removed
            if rest.any():
                yield self._sharpened(rest, near=own & ~rest, outside=True)

    def _snapped(self, point: Point, onto: np.ndarray) -> Pixel:
        row, column = pixel_at((point[0] / self.step, point[1] / self.step), onto.shape)
        top, left = max(0, row - _SNAP), max(0, column - _SNAP)
        near = np.argwhere(onto[top : row + _SNAP + 1, left : column + _SNAP + 1])
        if not len(near):
            return row, column
        down, across = near[np.square(near - (row - top, column - left)).sum(axis=1).argmin()]
        return top + int(down), left + int(across)

    def _coloured_like(self, pixel: Pixel) -> np.ndarray:
        """For what is too faint to be among the things: halfway from the surface to this colour."""
        colour = self.change[pixel]
        if np.linalg.norm(colour) < self.faintest:
            return np.zeros_like(self.things)
        alike = cv2.transform(self.change, colour[None]) > colour @ colour / 2
        return alike & (alike.mean() < _MOST_OF_PHOTO)

    def _other_colour(self, own: np.ndarray, pixel: Pixel) -> np.ndarray:
        """A shadow, tape or a hole: what is nearer to the clicked colour than to the leaf's."""
        usual = np.median(self.change[own][::7], axis=0)
        way = self.change[pixel] - usual
        if np.linalg.norm(way) < max(_OTHER_COLOUR, 0.3 * float(np.linalg.norm(usual))):
            return np.zeros_like(own)
        colours, alike = self.change[own] - usual, np.zeros_like(own)
        along = (colours * way).sum(axis=1) / (way @ way)
        aside = np.linalg.norm(colours - along[:, None] * way, axis=1)
        alike[own] = (along > 0.5) & (aside < _MOST_ASIDE * np.linalg.norm(way))
        return piece_at(alike, pixel)

    def _reduced(self, leaf: Region) -> np.ndarray:
        """Each pixel takes the value in the middle of its square."""
        mask, step = np.zeros_like(self.things), self.step
        top, left = (side.start for side in leaf.window)
        down, across = (step // 2 - top) % step, (step // 2 - left) % step
        samples = leaf.mask[down::step, across::step]
        row, column = (top + down) // step, (left + across) // step
        mask[row : row + samples.shape[0], column : column + samples.shape[1]] = samples
        return mask

    def _sharpened(
        self, rough: np.ndarray, near: np.ndarray | None = None, outside: bool = False
    ) -> Region:
        """The rough mask or its outside at the photo's own pixels, `near` one part of it."""
        zone = grown(rough if near is None else near, 2)
        rough = rough & grown(zone, 8)  # the rest of the outline would only cost time
        shape, step = (self.photo.height, self.photo.width), self.step
        box, piece = self._cut_out(rough if rough.any() else zone, rough)
        levels = partial(enlarged, piece, step, (box[2] - box[0], box[3] - box[1]))
        pasted = paste([Piece(Leaf(0, 1, None, box), levels)], *shape[::-1])
        sharp = ColourEdge()(self.photo, pasted).mask
        (left, top, right, bottom), zone = self._cut_out(zone, zone)
        window = np.s_[top:bottom, left:right]
        zone = zone.repeat(step, 0).repeat(step, 1)[: bottom - top, : right - left]
        return Region(window, zone & ((sharp[window] > 0) != outside), shape)

    def _cut_out(
        self, bounds: np.ndarray, mask: np.ndarray
    ) -> tuple[tuple[int, int, int, int], np.ndarray]:
        """The box of `bounds` in the photo, and what `mask` has in it."""
        x, y, width, height = cv2.boundingRect(bounds.view(np.uint8))
        right = min((x + width) * self.step, self.photo.width)
        bottom = min((y + height) * self.step, self.photo.height)
        return (x * self.step, y * self.step, right, bottom), mask[y : y + height, x : x + width]


def _lobe_at(own: np.ndarray, pixel: Pixel) -> np.ndarray:
    """The clicked side of the narrowest neck on the way to the leaf's broadest part."""
    from skimage.segmentation import watershed

    piece = piece_at(own, pixel)
    depth = depth_in(own)
    middle = np.unravel_index(depth.argmax(), depth.shape)
    if not piece[middle]:
        return piece
    seeds = np.zeros(own.shape, np.int32)
    seeds[depth >= 0.9 * depth[middle]] = 1
    if seeds[pixel]:
        return np.zeros_like(own)
    radius = int(depth[pixel]) + 2
    while radius < depth[middle] / 2 and opened(own, radius)[pixel]:
        radius = int(radius * 1.3) + 1
    if radius < depth[middle] / 2:  # a stalk, a thread or a twig
        thin = own & ~opened(own, max(radius, int(2 * depth[pixel]) + 2))
        return piece_at(opened(thin) | (thin & (depth[pixel] < 2)), pixel)
    seeds[pixel] = 2
    return watershed(-depth, seeds, mask=piece) == 2
