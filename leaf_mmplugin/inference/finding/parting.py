"""One patch of leaf as the leaves that it is made of, by the rims that the network sees in it."""

import heapq
from collections import defaultdict
from dataclasses import dataclass

import cv2
import numpy as np

from leaf_mmplugin.core.morphology import Region, depth_in
from leaf_mmplugin.core.regions import leaf_boxes, nearest_numbers
from leaf_mmplugin.inference.finding.maps import chance

__all__ = ["parted"]

_STALK = 0.25  # of the broadest blade's width: no leaf is sought in what is narrower
_SPRAY = 0.03  # of its length: a patch whose half width is nowhere more has needles, not blades
_RIM_ODDS = -7, 4  # are cut off here, so that no one end of a cut outweighs the other
# A cut stays if its rim's odds, and this many more at a neck that closes wholly, reach the level.
_NECK_ODDS, _LEVEL = 14, -1
_RIMS_OF_A_PLANT = 0.035  # of its area. With fewer, the necks may be those of a compound leaf.
_WEAKEST_SPOT = 0.4  # its weight in a lone cut: a leaf that holds together anywhere is one
# Of the largest part. Less is a lobe of a lone leaf, or in a plant a corner between three leaves.
_LEAST_SHARES = 0.15, 0.015


@dataclass(frozen=True)
class _Cut:
    odds: float = 0
    length: int = 0
    depth: float = 0
    least_odds: float = np.inf

    def __add__(self, other: "_Cut") -> "_Cut":
        return _Cut(
            self.odds + other.odds,
            self.length + other.length,
            max(self.depth, other.depth),
            min(self.least_odds, other.least_odds),
        )


def parted(patch: Region, rim_odds: np.ndarray, grain: float) -> list[Region]:
    """A patch without any rim is one leaf, however lobed. In others a rim is often broken, so they
    are cut at all rims and necks, and the weak cuts are then taken back.
    """
    odds = rim_odds[patch.window].clip(*_RIM_ODDS)
    is_rim = patch.mask & (odds > 0)
    if not is_rim.any():
        return [patch]
    from skimage.segmentation import watershed  # slow to import, and few scans come here

    depth, between_rims, reach = depth_in(patch.mask), depth_in(patch.mask & ~is_rim), 3 * grain
    if depth.max() < _SPRAY * max(depth.shape):
        return [patch]
    height = cv2.GaussianBlur(
        depth + between_rims - reach * chance(odds) * patch.mask, (0, 0), max(1, grain)
    )
    peaks = height >= cv2.dilate(height, np.ones((2 * round(reach) + 1,) * 2, np.uint8))
    peaks &= depth > max(2, _STALK * between_rims.max())
    count, seeds = cv2.connectedComponents(peaks.view(np.uint8))
    if count <= 2:
        return [patch]
    parts = watershed(-height, seeds, connectivity=2, mask=patch.mask)
    like_a_plant = min(1, float(chance(odds[patch.mask]).mean()) / _RIMS_OF_A_PLANT)
    parts = nearest_numbers(parts) * patch.mask  # for loose pieces that hold no seed
    parts = _merged(parts, odds, depth, like_a_plant)[parts]
    return [patch.part(parts, number, box) for number, box in leaf_boxes(parts).items()]


def _merged(
    parts: np.ndarray, odds: np.ndarray, depth: np.ndarray, like_a_plant: float
) -> np.ndarray:
    """The new number of each part. The weakest cut goes first, so a long rim is judged whole."""
    cuts, areas = _cuts(parts, odds, depth), np.bincount(parts[parts > 0])
    numbers, depths = np.arange(len(areas)), np.zeros(len(areas))
    np.maximum.at(depths, parts.ravel(), depth.ravel())

    def strength(one: int, other: int) -> float:
        cut = cuts[one][other]
        mean, neck = cut.odds / cut.length, 1 - cut.depth / min(depths[one], depths[other])
        weakness = _WEAKEST_SPOT * (mean - cut.least_odds)
        return mean + like_a_plant * _NECK_ODDS * neck - (1 - like_a_plant) * weakness

    def merge(kept: int, gone: int) -> None:
        numbers[numbers == gone] = kept
        areas[kept], depths[kept] = areas[kept] + areas[gone], max(depths[kept], depths[gone])
        for other, cut in cuts.pop(gone).items():
            del cuts[other][gone]
            if other != kept:
                cuts[kept][other] = cuts[other][kept] = cuts[kept].get(other, _Cut()) + cut

    queue = sorted((strength(one, two), one, two) for one in cuts for two in cuts[one] if one < two)
    while queue and queue[0][0] < _LEVEL:
        queued, one, two = heapq.heappop(queue)
        if two in cuts.get(one, ()) and queued == strength(one, two):
            merge(one, two)
            for other in cuts[one]:
                heapq.heappush(queue, (strength(one, other), one, other))
    least_share = np.interp(like_a_plant, (0, 1), _LEAST_SHARES)
    for one in sorted(cuts, key=areas.__getitem__):
        if cuts[one] and areas[one] < least_share * areas.max():
            merge(min((strength(one, other), other) for other in cuts[one])[1], one)
    return numbers


def _cuts(parts: np.ndarray, odds: np.ndarray, depth: np.ndarray) -> dict[int, dict[int, _Cut]]:
    cuts: dict[int, dict[int, _Cut]] = defaultdict(dict)
    for here, beside in (np.s_[1:], np.s_[:-1]), (np.s_[:, 1:], np.s_[:, :-1]):
        is_cut = (parts[here] != parts[beside]) & (parts[here] > 0) & (parts[beside] > 0)
        values = (
            one[is_cut].tolist() for one in (parts[here], parts[beside], odds[here], depth[here])
        )
        for one, other, its_odds, its_depth in zip(*values, strict=True):
            cut = cuts[one].get(other, _Cut()) + _Cut(its_odds, 1, its_depth, its_odds)
            cuts[one][other] = cuts[other][one] = cut
    return cuts
