"""Which pixels make one leaf, and where each leaf lies."""

import math

import cv2
import numpy as np

from leaf_mmplugin.core.segmentation import IGNORE, Box

__all__ = [
    "best_overlaps",
    "leaf_boxes",
    "main_class",
    "nearest_numbers",
    "nearest_with_distances",
    "number_leaves",
    "overlaps",
    "smallest_leaf",
]


_SPECK_SHARE_OF_LARGEST = 0.005
_DUST_PIXELS, _DUST_SHARE_OF_PICTURE = 50, 1e-5
_PLANT_SHARE_OF_BLANK_PAGE = 0.001
_FEW_LEAVES = 16


def number_leaves(mask: np.ndarray, smallest: int | None = None) -> np.ndarray:
    """Number the connected regions of all non-background classes from 1, without the specks.

    A speck has fewer than `smallest` pixels. By default it is anything far smaller than the
    largest region, which suits a network's output and a cut-out.
    """
    regions, areas = _regions(mask)
    kept = areas >= (smallest or _SPECK_SHARE_OF_LARGEST * areas.max(initial=0))
    numbers = np.zeros(len(areas) + 1, np.min_scalar_type(kept.sum()))
    numbers[1:][kept] = np.arange(1, kept.sum() + 1)
    return numbers[regions]


def smallest_leaf(mask: np.ndarray) -> int:
    """The fewest pixels of a leaf in a user's mask, in which only dust and noise are no leaves.

    Dust is tiny in itself, and also beside the largest region, unless the page holds nothing else.
    """
    areas = _regions(mask)[1]
    dust, largest = max(_DUST_PIXELS, _DUST_SHARE_OF_PICTURE * mask.size), areas.max(initial=0)
    is_blank = largest < dust and areas.sum() < _PLANT_SHARE_OF_BLANK_PAGE * mask.size
    return math.ceil(dust if is_blank else min(dust, _SPECK_SHARE_OF_LARGEST * largest))


def _regions(mask: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    plant = ((mask != 0) & (mask != IGNORE)).view(np.uint8)
    _, regions, stats, _ = cv2.connectedComponentsWithStats(plant, connectivity=8)
    return regions, stats[1:, cv2.CC_STAT_AREA]


def overlaps(numbers: np.ndarray, others: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The pairs of non-zero numbers that share pixels in two arrays, and how many they share."""
    both, base = (numbers != 0) & (others != 0), int(others.max(initial=0)) + 1
    pairs, shared = np.unique(
        numbers[both].astype(np.int64) * base + others[both], return_counts=True
    )
    return pairs // base, pairs % base, shared


def best_overlaps(numbers: np.ndarray, others: np.ndarray) -> tuple[np.ndarray, ...]:
    """Each number that meets another, the one that it meets most, and how much; largest first."""
    ours, theirs, shared = overlaps(numbers, others)
    order = np.argsort(-shared, kind="stable")
    best = order[np.sort(np.unique(ours[order], return_index=True)[1])]
    return ours[best], theirs[best], shared[best]


def nearest_numbers(numbers: np.ndarray) -> np.ndarray:
    """For each pixel, the nearest number that is not zero."""
    return nearest_with_distances(numbers)[0]


def nearest_with_distances(numbers: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    is_empty = numbers == 0
    distances, sources = cv2.distanceTransformWithLabels(
        is_empty.view(np.uint8), cv2.DIST_L2, 5, labelType=cv2.DIST_LABEL_PIXEL
    )
    by_source = np.zeros(sources.max() + 1, numbers.dtype)
    by_source[sources[~is_empty]] = numbers[~is_empty]
    return by_source[sources], distances


def main_class(mask: np.ndarray, objects: np.ndarray, number: int, box: Box) -> int:
    """The class that most of a leaf's pixels have."""
    inside = slice(box[1], box[3]), slice(box[0], box[2])
    own = (objects[inside] == number).view(np.uint8)
    return int(cv2.calcHist([mask[inside]], [0], own, [IGNORE - 1], [1, IGNORE]).argmax()) + 1


def leaf_boxes(objects: np.ndarray) -> dict[int, Box]:
    """The tight box of each leaf number that occurs."""
    if (highest := int(objects.max())) <= _FEW_LEAVES:  # one quick pass each, and no SciPy to load
        rectangles = {
            number: cv2.boundingRect((objects == number).view(np.uint8))
            for number in range(1, highest + 1)
        }
        return {n: (x, y, x + w, y + h) for n, (x, y, w, h) in rectangles.items() if w}
    from scipy import ndimage

    return {
        number: (found[1].start, found[0].start, found[1].stop, found[0].stop)
        for number, found in enumerate(ndimage.find_objects(objects), start=1)
        if found is not None
    }
