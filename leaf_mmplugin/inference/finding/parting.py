"""One patch of leaf as the leaves that it is made of, by the rims that the network sees in it."""

import cv2
import numpy as np

from leaf_mmplugin.core.morphology import Region
from leaf_mmplugin.core.regions import leaf_boxes
from leaf_mmplugin.inference.finding.maps import chance

__all__ = ["parted"]

_WALL = 0.25  # the chance of a rim from which a cut is tried
_MERGING_LEVELS = 0.03, 0.1, 0.2, 0.3, 0.4  # a cut stays if its mean chance is above the last
_LEAST_SHARE = 0.015  # of the largest part: less is a tooth or a corner where three leaves meet


def parted(patch: Region, rim_odds: np.ndarray, grain: float) -> list[Region]:
    """A rim is often broken. So the patch is cut at all its rims and necks, and the cuts that
    follow no rim are then taken back.
    """
    rim = chance(rim_odds[patch.window]) * patch.mask
    if rim.max() < _MERGING_LEVELS[-1]:
        return [patch]
    from skimage.segmentation import watershed  # slow to import, and few scans come here

    open_ground = (patch.mask & (rim < _WALL)).view(np.uint8)
    depth = cv2.distanceTransform(np.pad(open_ground, 1), cv2.DIST_L2, 3)[1:-1, 1:-1]
    height = cv2.GaussianBlur(depth - 3 * grain * rim, (0, 0), max(1, grain))
    around = np.ones((2 * round(3 * grain) + 1,) * 2, np.uint8)
    peaks = (height >= cv2.dilate(height, around)) & (open_ground > 0)
    count, seeds = cv2.connectedComponents(peaks.view(np.uint8))
    if count <= 2:
        return [patch]
    parts = watershed(-height, seeds, connectivity=2, mask=patch.mask)
    parts = _merged(parts, rim)[parts]
    return [patch.part(parts, number, box) for number, box in leaf_boxes(parts).items()]


def _merged(parts: np.ndarray, rim: np.ndarray) -> np.ndarray:
    """The new number of each part. The weakest cuts go first, so a long rim is judged whole."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    count, ends, strengths = int(parts.max()) + 1, [], []
    for one, other in (np.s_[1:], np.s_[:-1]), (np.s_[:, 1:], np.s_[:, :-1]):
        is_cut = (parts[one] != parts[other]) & (parts[one] > 0) & (parts[other] > 0)
        ends.append([parts[one][is_cut], parts[other][is_cut]])
        strengths.append(np.maximum(rim[one][is_cut], rim[other][is_cut]))
    sides, strength, numbers = np.hstack(ends), np.hstack(strengths), np.arange(count)

    def cuts() -> tuple[np.ndarray, np.ndarray]:
        """The pairs of parts that meet, and the mean rim between them."""
        low, high = np.sort(numbers[sides], axis=0)
        pairs, which = np.unique(low * count + high, return_inverse=True)
        means = np.bincount(which, strength) / np.bincount(which)
        is_cut = pairs // count != pairs % count
        return np.stack(np.divmod(pairs[is_cut], count)), means[is_cut]

    def joined(pairs: np.ndarray) -> np.ndarray:
        links = coo_array((np.ones(pairs.shape[1]), tuple(pairs)), (count, count))
        return connected_components(links, directed=False)[1].astype(int)[numbers]

    for level in _MERGING_LEVELS:
        pairs, means = cuts()
        numbers = joined(pairs[:, means < level])
    pairs, means = cuts()
    areas = np.bincount(numbers[parts[parts > 0]], minlength=count)
    weakest_first = pairs[:, np.argsort(means)]
    smaller = np.where(np.less(*areas[weakest_first]), *weakest_first)
    scraps, first = np.unique(smaller, return_index=True)
    return joined(weakest_first[:, first[areas[scraps] < _LEAST_SHARE * areas.max()]])
