"""From plant pixels to rows: one for each plant where they stand apart, and else one for all."""

from dataclasses import replace

import cv2
import numpy as np

from leaf_mmplugin.core.labels import frame_of, resize_labels
from leaf_mmplugin.core.notes import Code, Note
from leaf_mmplugin.core.regions import leaf_boxes, nearest_numbers, nearest_with_distances, overlaps
from leaf_mmplugin.core.segmentation import IGNORE, Leaf, Segmentation, reading_order

__all__ = ["CLASSES", "as_plants", "plant_rows"]

CLASSES = ["background", "plant"]

_LONG_SIDE = 1024  # plants are told apart on a copy of this size
_MOST_PLANTS = 1000
# Areas are shares of the usual plant's, and distances are shares of the root of that area.
_WHOLE_PLANT, _SEEDLING = 0.2, 0.02
_OWN_PIECE_WITHIN, _TOUCHES_WITHIN = 0.4, 0.05
_FEWEST_PIXELS = 12
_EVENLY_SPACED, _FEWEST_IN_A_PATTERN = 0.72, 9


def as_plants(found: Segmentation) -> Segmentation:
    """Any model's result with all its classes as one. Its scores and notes follow their pixels."""
    plants = plant_rows(((found.mask != 0) & (found.mask != IGNORE)).view(np.uint8))
    earlier = {leaf.number: leaf for leaf in found.leaves}
    parts: dict[int, list[tuple[Leaf, int]]] = {leaf.number: [] for leaf in plants.leaves}
    for plant, number, area in zip(*overlaps(plants.objects, found.objects), strict=True):
        parts[plant].append((earlier[number], area))
    leaves = []
    for plant in plants.leaves:
        doubts = [doubt for leaf, _ in parts[plant.number] for doubt in leaf.doubts]
        scored = [(leaf.score, area) for leaf, area in parts[plant.number] if leaf.score]
        score = sum(s * a for s, a in scored) / sum(a for _, a in scored) if scored else None
        doubts = [*dict.fromkeys([*plant.doubts, *doubts])]
        leaves.append(replace(plant, score=score and float(score), doubts=tuple(doubts)))
    return replace(plants, leaves=leaves, method=found.method)


def plant_rows(mask: np.ndarray) -> Segmentation:
    """`mask` holds 0 and 1. Every plant pixel is in a row, so the rows add up to the cover."""
    plants = _plants_apart(_reduced(mask))
    if plants is None:
        boxes = leaf_boxes(mask)
        return Segmentation(mask, mask.copy(), [Leaf(1, 1, None, box) for box in boxes.values()])
    doubts = _doubts(plants)
    boxes = leaf_boxes(plants)
    in_order = np.array(list(boxes))[reading_order(list(boxes.values()))]
    numbers = np.zeros(len(boxes) + 1, np.min_scalar_type(len(boxes)))
    numbers[in_order] = np.arange(1, len(boxes) + 1)
    objects = resize_labels(numbers[nearest_numbers(plants)], mask.shape) * mask
    leaves = [
        Leaf(number, 1, None, box, doubts[in_order[number - 1] - 1])
        for number, box in leaf_boxes(objects).items()
    ]
    return Segmentation(mask, objects, leaves)


def _reduced(mask: np.ndarray) -> np.ndarray:
    """Thin stalks stay whole in it."""
    scale = _LONG_SIDE / max(mask.shape)
    if scale >= 1:
        return mask
    size = [max(1, round(side * scale)) for side in mask.shape[::-1]]
    return (cv2.resize(mask * 255, size, interpolation=cv2.INTER_AREA) > 32).view(np.uint8)


def _plants_apart(mask: np.ndarray) -> np.ndarray | None:
    """A number for each plant, and none for specks. None unless several plants stand apart."""
    if not mask.any():
        return None
    pieces = _joined(mask, _TOUCHES_WITHIN * _usual_area(_joined(mask, 0)) ** 0.5)
    usual, areas = _usual_area(pieces), _areas(pieces)
    is_whole = areas >= max(_WHOLE_PLANT * usual, _FEWEST_PIXELS)
    if not is_whole.any():
        return None
    whole = pieces * is_whole[pieces]
    nearest, distances = nearest_with_distances(whole)
    gaps = np.full(len(areas), np.inf, np.float32)
    np.minimum.at(gaps, pieces[mask > 0], distances[mask > 0])
    is_attached = gaps <= _OWN_PIECE_WITHIN * usual**0.5
    # A loose leaf joins the plant beside it, and the pieces of a seedling join each other.
    loose = _joined((mask & ~is_attached[pieces]).view(np.uint8), 0.15 * usual**0.5)
    is_seedling = _areas(loose) >= max(_SEEDLING * usual, _FEWEST_PIXELS)
    plants = np.where(is_attached[pieces], nearest, (len(areas) + loose) * is_seedling[loose])
    count = is_whole.sum() + is_seedling.sum()
    is_weedy = is_seedling.sum() > 2 * is_whole.sum() or (
        areas[~is_whole].sum() - _areas(loose)[is_seedling].sum() > 0.15 * areas.sum()
    )
    if not 1 < count <= _MOST_PLANTS or is_weedy:
        return None
    plants = np.r_[0, np.cumsum(_areas(plants)[1:] > 0)][plants]
    return None if _is_field(plants) else plants


def _joined(mask: np.ndarray, gap: float) -> np.ndarray:
    """Numbers for the regions, of which those within `gap` pixels of each other are one."""
    near = cv2.distanceTransform(1 - mask, cv2.DIST_L2, 3) <= gap / 2
    return cv2.connectedComponents(near.view(np.uint8))[1] * mask


def _areas(numbers: np.ndarray) -> np.ndarray:
    return np.bincount(numbers[numbers > 0], minlength=1)


def _usual_area(numbers: np.ndarray) -> float:
    """Half of all plant pixels are in regions of at least this area."""
    areas = np.sort(_areas(numbers))
    return float(areas[np.searchsorted(areas.cumsum(), areas.sum() / 2)])


def _is_field(plants: np.ndarray) -> bool:
    """Crop rows and swards run out of the photo, reach into each other or are spaced unevenly."""
    areas, hulls = _areas(plants), np.zeros(plants.shape, np.uint8)
    is_run, centres = _is_cut(plants), []
    for number, (left, top, right, bottom) in leaf_boxes(plants).items():
        own = (plants[top:bottom, left:right] == number).view(np.uint8)
        hull = cv2.convexHull(cv2.findNonZero(own))
        hulls[top:bottom, left:right] += cv2.fillConvexPoly(np.zeros_like(own), hull, 1)
        width, length = sorted(cv2.minAreaRect(hull)[1])
        is_run[number] |= length > (2.5 if length > 0.5 * min(plants.shape) else 4) * width
        centres.append(((left + right) / 2, (top + bottom) / 2))
    # A few plants are evenly spaced by chance, so all of them must look like single plants.
    run_share = 1 / 3 if len(centres) >= _FEWEST_IN_A_PATTERN else 0.05
    return bool(
        areas[is_run].sum() > run_share * areas.sum()
        or np.sum(hulls > 1) > 0.05 * areas.sum()
        or _evenness(np.array(centres, np.float32)) < _EVENLY_SPACED
    )


def _evenness(centres: np.ndarray) -> float:
    """The usual distance to a neighbour over that of a square grid on the same ground.

    It is about 1 for a tray, and 0.5 for seedlings that came up at random or in crop rows.
    """
    distances = np.linalg.norm(centres[:, None] - centres, axis=2)
    spacing = np.partition(distances, 1, axis=1)[:, 1].mean()
    hull = cv2.convexHull(centres)
    ground = cv2.contourArea(hull) + cv2.arcLength(hull, True) * spacing / 2 + spacing**2
    return float(spacing / np.sqrt(max(1, ground) / len(centres)))


def _is_cut(plants: np.ndarray, share_of_width: float = 0.25) -> np.ndarray:
    """For each number, whether the frame cuts it along that share of the root of its area."""
    areas, frame = _areas(plants), frame_of(plants)
    return np.bincount(frame, minlength=len(areas)) > share_of_width * np.sqrt(areas)


def _doubts(plants: np.ndarray) -> list[tuple[Note, ...]]:
    areas, is_cut = _areas(plants), _is_cut(plants, 0)
    usual = np.median(areas[areas >= _WHOLE_PLANT * _usual_area(plants)])
    doubts = []
    for number, (left, top, right, bottom) in leaf_boxes(plants).items():
        rows, columns = np.nonzero(plants[top:bottom, left:right] == number)
        across, along = np.linalg.eigvalsh(np.cov([rows, columns]))
        is_double = areas[number] > 1.5 * usual and along > 2.5 * across
        notes = {
            Code.CUT_OFF(): is_cut[number],
            Code.PLANTS_TOUCH(): is_double or areas[number] > 3 * usual,
            Code.WEED(): areas[number] < _WHOLE_PLANT / 2 * usual,
        }
        doubts.append(tuple(note for note, holds in notes.items() if holds))
    return doubts
