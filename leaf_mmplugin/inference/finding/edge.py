"""The edge slot: each outline decided by colour, at the photo's own pixels.

A pixel near an outline belongs to the leaf if its colour is nearer to that of the leaf beside it
than to that of the surface beside it. Where those two hardly differ, the outline stays as it is.
"""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from leaf_mmplugin.core.morphology import shrunk
from leaf_mmplugin.core.notes import Code
from leaf_mmplugin.core.segmentation import Box, Leaf, Segmentation
from leaf_mmplugin.formats.images.photos import Photo
from leaf_mmplugin.inference.finding.reduction import reduced
from leaf_mmplugin.inference.finding.windows import side_of

__all__ = ["CLEAR_CONTRAST", "ColourEdge", "clear_edges"]

_LEAST_CONTRAST = 18  # in levels of 255
_MOST_ASIDE = 0.3  # of the contrast
_SQUARES_AT_ONCE = 20_000
_MOST_CHANGE = 0.1
CLEAR_CONTRAST = 55  # between two greens, colour would only fray the outline
_REACH_SHARE_OF_LEAF, _MOST_REACH = 1 / 130, 3


@dataclass(frozen=True)
class ColourEdge:
    """`reach` is how far an outline may move, in pixels of the reduced photo.

    Only the listed leaves change, and the masks are changed in place.
    """

    reach: int = 1
    least_contrast: float = _LEAST_CONTRAST

    def __call__(self, photo: Photo, found: Segmentation) -> Segmentation:
        if not found.leaves:
            return found
        small, step = reduced(photo)
        before = [_area(found.objects, leaf, step) for leaf in found.leaves]
        self._decide(photo.pixels(), small, step, found)
        leaves = []
        for leaf, rough in zip(found.leaves, before, strict=True):
            if box := _tidy(found, leaf, step, (self.reach + 1) * step):
                leaf = replace(leaf, box=box)
                change = abs(_area(found.objects, leaf, step) / max(rough, 1) - 1)
                moved = change > _MOST_CHANGE and change * rough > 2 * _span(leaf.box) / step
                doubts = dict.fromkeys(leaf.doubts + (Code.DISAGREEMENT(),) * moved)
                leaves.append(replace(leaf, doubts=tuple(doubts)))
        return replace(found, leaves=leaves)

    def _decide(
        self, pixels: np.ndarray, small: np.ndarray, step: int, found: Segmentation
    ) -> None:
        """Changes the masks in place, in the squares of the reduced photo along the outlines."""
        room = 3 * self.reach + 4
        boxes = np.array([leaf.box for leaf in found.leaves]) // step
        left, top = np.maximum(boxes[:, :2].min(axis=0) - room, 0)
        right, bottom = np.minimum(boxes[:, 2:].max(axis=0) + room, small.shape[1::-1])
        height, width = found.mask.shape
        middles = np.ix_(
            np.minimum(np.arange(top, bottom) * step + step // 2, height - 1),
            np.minimum(np.arange(left, right) * step + step // 2, width - 1),
        )
        numbers, classes = found.objects[middles], found.mask[middles]
        inside, small = numbers > 0, small[top:bottom, left:right]
        kernel = np.ones((2 * self.reach + 1,) * 2, np.uint8)
        band = cv2.morphologyEx(inside.view(np.uint8), cv2.MORPH_GRADIENT, kernel)
        rows, columns = np.nonzero(band)
        nearest = cv2.dilate(numbers, kernel)[rows, columns]
        is_listed = np.isin(nearest, [leaf.number for leaf in found.leaves])
        rows, columns = rows[is_listed], columns[is_listed]
        leaf, surface = (self._near(small, side, rows, columns) for side in (inside, ~inside))
        way = leaf - surface
        clear = np.linalg.norm(way, axis=1) >= self.least_contrast
        rows, columns, way = rows[clear], columns[clear], way[clear]
        surface, length = surface[clear], np.linalg.norm(way, axis=1, keepdims=True)
        number, class_id = (cv2.dilate(one, kernel)[rows, columns] for one in (numbers, classes))

        for start in range(0, len(rows), _SQUARES_AT_ONCE):
            some = np.s_[start : start + _SQUARES_AT_ONCE]
            y = np.minimum((rows[some, None] + top) * step + np.arange(step), height - 1)
            x = np.minimum((columns[some, None] + left) * step + np.arange(step), width - 1)
            places = (y[:, :, None] * width + x[:, None, :]).reshape(len(y), -1)
            colours = pixels.reshape(-1, 3).take(places, axis=0) - surface[some, None]
            along = (colours @ (way[some] / length[some])[..., None])[..., 0]
            aside = np.einsum("spc,spc->sp", colours, colours) - along * along
            # A colour that is no blend of the two, such as a pale vein's, stays on its side.
            is_blend = aside < (_MOST_ASIDE * length[some] + _LEAST_CONTRAST / 2) ** 2
            is_leaf = np.where(is_blend, along > length[some] / 2, found.mask.take(places) > 0)
            for labels, new in ((found.objects, number), (found.mask, class_id)):
                old = labels.take(places)
                labels.put(places, np.where(old, old, new[some, None]) * is_leaf)

    def _near(
        self, small: np.ndarray, side: np.ndarray, rows: np.ndarray, columns: np.ndarray
    ) -> np.ndarray:
        """The colour of one side near these places. Its rim is a blend, and counts for little."""
        window, sums = (4 * self.reach + 5,) * 2, np.zeros((len(rows), 4), np.float32)
        opaque = cv2.cvtColor(small, cv2.COLOR_RGB2RGBA)
        for part, weight in ((shrunk(side, self.reach + 1), 1), (shrunk(side), 0.1), (side, 0.005)):
            own = cv2.bitwise_and(opaque, opaque, mask=part.view(np.uint8))
            sums += weight * cv2.boxFilter(own, cv2.CV_32S, window, normalize=False)[rows, columns]
        return 255 * sums[:, :3] / np.maximum(sums[:, 3:], 1e-6)


def clear_edges(photo: Photo, found: Segmentation) -> Segmentation:
    """The edge after SAM, whose masks have only about a hundred cells across."""
    if not found.leaves:
        return found
    side = np.median([side_of(leaf.box) for leaf in found.leaves]) / reduced(photo)[1]
    reach = int(np.clip(round(_REACH_SHARE_OF_LEAF * side), 1, _MOST_REACH))
    return ColourEdge(reach, CLEAR_CONTRAST)(photo, found)


def _span(box: Box) -> int:
    return box[2] - box[0] + box[3] - box[1]


def _area(objects: np.ndarray, leaf: Leaf, step: int) -> int:
    """In pixels of the reduced photo."""
    left, top, right, bottom = leaf.box
    return int(np.count_nonzero(objects[top:bottom:step, left:right:step] == leaf.number))


def _tidy(found: Segmentation, leaf: Leaf, step: int, room: int) -> Box | None:
    """Drops the specks and pinholes that noise leaves along an outline. Gives the leaf's box."""
    left, top = max(0, leaf.box[0] - room), max(0, leaf.box[1] - room)
    window = np.s_[top : leaf.box[3] + room, left : leaf.box[2] + room]
    objects, mask = found.objects[window], found.mask[window]
    own = (objects == leaf.number).view(np.uint8)
    outlines, nesting = cv2.findContours(own, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    if not outlines:
        return None
    areas = [cv2.contourArea(outline) for outline in outlines]
    smallest, kept = min(2 * step**2 + 2, max(areas)), []
    for outline, area, (*_, parent) in zip(outlines, areas, nesting[0], strict=True):
        if area >= smallest:
            kept.append(outline)
            continue
        x, y, width, height = cv2.boundingRect(outline)
        spot = np.s_[y : y + height, x : x + width]
        drawn = cv2.drawContours(
            np.zeros((height, width), np.uint8), [outline], 0, 1, -1, offset=(-x, -y)
        )
        is_hole = parent >= 0
        changed = (drawn > 0) & (objects[spot] == (0 if is_hole else leaf.number))
        objects[spot][changed], mask[spot][changed] = leaf.number * is_hole, leaf.class_id * is_hole
    x, y, width, height = cv2.boundingRect(np.concatenate(kept))
    return left + x, top + y, left + x + width, top + y + height
