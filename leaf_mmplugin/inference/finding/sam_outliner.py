"""The outliner that is SAM, behind any finder."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import cv2
import numpy as np

from leaf_mmplugin.core.notes import Code
from leaf_mmplugin.core.segmentation import Box, Leaf, Segmentation
from leaf_mmplugin.formats.images.photos import Photo
from leaf_mmplugin.inference.finding.windows import windows_for
from leaf_mmplugin.inference.geometry import Crop
from leaf_mmplugin.inference.pasting import Piece, paste
from leaf_mmplugin.inference.pipeline import Candidate
from leaf_mmplugin.inference.sam import Sam, SamMask, SamView, clicks_inside

__all__ = ["SamOutliner"]

_MARGIN, _LEAVES_ACROSS, _MOST_WINDOWS = 0.35, 10, 32
_CLICKS = 3
_PRIOR_ODDS, _PRIOR_REACH = 3.0, 0.12  # the latter as a share of the leaf's side
_SURE_HOLE = -3.0
_LEAST_AGREEMENT, _LEAST_QUALITY = 0.85, 0.8


@dataclass(frozen=True)
class SamOutliner:
    """Leaves that lie close together share one encoding. All get the class 1."""

    sam: Sam

    def __call__(
        self, photos: Sequence[Photo], candidates: Sequence[list[Candidate]] | None
    ) -> list[Segmentation]:
        wholes = ([Candidate((0, 0, photo.width, photo.height))] for photo in photos)
        pairs = zip(photos, wholes if candidates is None else candidates, strict=True)
        return [paste(self.pieces(one, its), one.width, one.height) for one, its in pairs]

    def pieces(self, photo: Photo, candidates: list[Candidate]) -> list[Piece]:
        boxes, bounds = [leaf.box for leaf in candidates], (0, 0, photo.width, photo.height)
        windows = windows_for(
            boxes, bounds, _MARGIN, _LEAVES_ACROSS, self.sam.size // 2, _MOST_WINDOWS
        )
        pieces = {}
        for window, group in windows:
            view = self.sam.encode(photo, window)
            pieces.update({place: _outline_in(view, candidates[place]) for place in group})
        return [one for _, one in sorted(pieces.items()) if one]


def _outline_in(view: SamView, leaf: Candidate) -> Piece | None:
    if leaf.rough_mask is None:
        answers = view.masks(box=leaf.box)
        best = answers[0] if answers[0].stability > 0.95 else max(answers, key=_sureness)
        odds, agreement = best.fine_odds(), 1.0
    else:
        answers = view.masks(clicks_inside(leaf.rough_mask, leaf.box, _CLICKS), leaf.box)
        rough = _on_input(leaf.rough_mask, leaf.box, view.crop)
        coarse = cv2.resize(rough, answers[0].odds.shape, interpolation=cv2.INTER_AREA) > 0
        best = max(answers, key=lambda one: _iou(one.odds > 0, coarse) + _sureness(one) / 4)
        # SAM wavers within a patterned leaf, where the finder is sure. At the edge, SAM is.
        odds = best.fine_odds() + _prior(rough)
        agreement = _iou(odds > 0, rough > 0)
    if not _tidy(odds):
        return None
    doubts = leaf.doubts
    if agreement < _LEAST_AGREEMENT:
        doubts += (Code.DISAGREEMENT(),)
    elif best.quality < _LEAST_QUALITY:
        doubts += (Code.UNSURE(),)
    score = best.quality * (1 if leaf.score is None else leaf.score)
    odds, crop = _around_the_leaf(odds, view.crop)
    found = Leaf(0, 1, score, crop.window, tuple(dict.fromkeys(doubts)), by_sam=True)
    return Piece(found, partial(crop.enlarge, odds))


def _sureness(mask: SamMask) -> float:
    return mask.quality + mask.stability


def _iou(one: np.ndarray, other: np.ndarray) -> float:
    return int(np.count_nonzero(one & other)) / max(1, int(np.count_nonzero(one | other)))


def _on_input(mask: np.ndarray, box: Box, crop: Crop) -> np.ndarray:
    left, top, right, bottom = crop.boxes_on_input(np.array(box))[0]
    across, down = (right - left) / mask.shape[1], (bottom - top) / mask.shape[0]
    matrix = np.array([[across, 0, left + (across - 1) / 2], [0, down, top + (down - 1) / 2]])
    return cv2.warpAffine(mask.view(np.uint8), matrix, crop.input_size)


def _prior(rough: np.ndarray) -> np.ndarray:
    """Log odds that are even on the rough outline, and grow with the distance from it."""
    inward, outward = (cv2.distanceTransform(side, cv2.DIST_L2, 3) for side in (rough, 1 - rough))
    reach = max(4.0, _PRIOR_REACH * float(np.sqrt(np.count_nonzero(rough))))
    return _PRIOR_ODDS * np.clip(
        (np.minimum(inward, 1e4) - np.minimum(outward, 1e4)) / reach, -3, 1
    )


def _tidy(odds: np.ndarray) -> bool:
    """Keeps the largest piece, and only the holes that SAM is sure of. False if there is none."""
    count, pieces, stats, _ = cv2.connectedComponentsWithStats((odds > 0).view(np.uint8))
    if count == 1:
        return False
    leaf = pieces == stats[1:, cv2.CC_STAT_AREA].argmax() + 1
    odds[(pieces > 0) & ~leaf] = -1
    count, gaps = cv2.connectedComponents(
        np.pad(~leaf, 1, constant_values=True).view(np.uint8), connectivity=4
    )
    if count > 2:
        gaps = gaps[1:-1, 1:-1]
        stays = np.isin(np.arange(count), np.r_[0, 1, gaps[odds < _SURE_HOLE]])
        odds[~stays[gaps]] = 1
    return True


def _around_the_leaf(odds: np.ndarray, crop: Crop) -> tuple[np.ndarray, Crop]:
    """The part of the map that holds the leaf, so that no more than that is enlarged."""
    left, top, width, height = cv2.boundingRect((odds > 0).view(np.uint8))
    around = crop.boxes_on_photo(np.array([left - 2, top - 2, left + width + 2, top + height + 2]))
    bounds = np.tile(crop.window[:2], 2), np.tile(crop.window[2:], 2)
    x, y, right, bottom = np.clip((around[0] + [0, 0, 1, 1]).astype(int), *bounds).tolist()
    left, top, stop_x, stop_y = crop.boxes_on_input(np.array([x, y, right, bottom]))[0]
    size = int(np.ceil(stop_x - left)), int(np.ceil(stop_y - top))
    across, down = (stop_x - left) / size[0], (stop_y - top) / size[1]
    matrix = np.array([[across, 0, left + (across - 1) / 2], [0, down, top + (down - 1) / 2]])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    part = cv2.warpAffine(odds, matrix, size, flags=flags, borderMode=cv2.BORDER_REPLICATE)
    return part, replace(crop, window=(x, y, right, bottom))
