"""The leaves in a photo that has been surveyed and settled, or the one that the photo is of."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from leaf_mmplugin.core.morphology import Region, grown, regions_of, shrunk
from leaf_mmplugin.core.notes import Code, Note
from leaf_mmplugin.inference.finding.parting import parted
from leaf_mmplugin.inference.finding.settling import DECISIVE, Settled
from leaf_mmplugin.inference.finding.survey import Sight

__all__ = ["Found", "leaves_in", "left_out", "main_leaf_in"]

_LEAST_VOTE = 0.3  # the network's mean chance of leaf in a patch, which is low for a needle
_FEWEST_CELLS = 9  # fewer have no outline to speak of
_LEAST_SHARE = 0.005  # of the largest leaf: what is smaller is litter, or lies far behind
_CLEAR_SHARE = 0.8  # of an outline
_DISPUTED_SHARE = 0.05  # of a leaf's area, as much as may be wrong without a note
_LEFT_OUT_SHARE = 0.2  # of the usual leaf's area
_RIVAL_SHARE = 0.3  # of the main leaf's vote
_LEAST_PEAK = 0.2


@dataclass(frozen=True)
class Found:
    """A leaf in the cells of a `Sight`."""

    region: Region
    score: float
    is_clear: bool
    """Colour tells it from what lies around it, along most of its outline."""
    doubts: tuple[Note, ...] = ()


def leaves_in(sight: Sight, settled: Settled) -> tuple[list[Found], int]:
    """Gives the leaves, and how many more were too small."""
    is_leaf = sight.maps.chance_of_leaf()

    def vote(region: Region) -> float:
        return cv2.mean(is_leaf[region.window], region.mask.view(np.uint8))[0]

    patches = regions_of(settled.mask & (sight.maps.leaf > 0), _FEWEST_CELLS // 2)
    groups = [
        parted(one, sight.maps.rim, sight.grain) for one in patches if vote(one) > _LEAST_VOTE
    ]
    areas = [part.area for parts in groups for part in parts]
    least = max(_FEWEST_CELLS, _LEAST_SHARE * max(areas, default=0))
    leaves = [
        _judged(part, vote(part), sight, settled, was_parted=len(parts) > 1)
        for parts in groups
        for part in parts
        if part.area >= least
    ]
    return leaves, len(areas) - len(leaves)


def _judged(
    region: Region, score: float, sight: Sight, settled: Settled, was_parted: bool
) -> Found:
    """The cells on the outline itself are blends, so those just beyond them are asked."""
    mask, by_colour = region.mask, settled.by_colour[region.window]
    outside = by_colour[grown(mask, 3) & ~grown(mask)] < -DECISIVE
    inside = by_colour[mask & ~shrunk(mask, 3)] > 0
    is_clear = min(outside.size and outside.mean(), inside.size and inside.mean()) >= _CLEAR_SHARE
    beside = grown(mask, 3) & settled.overruled[region.window]
    is_disputed = (
        beside.any() and _touched(settled.overruled, region) > _DISPUTED_SHARE * region.area
    )
    doubts = [Code.PARTED()] * was_parted + [Code.DISAGREEMENT()] * bool(is_disputed)
    return Found(region, score, bool(is_clear), tuple(doubts) if is_clear else ())


def _touched(patches: np.ndarray, region: Region) -> int:
    """The area of those patches that lie in the region or beside it."""
    _, numbers, stats, _ = cv2.connectedComponentsWithStats(patches.view(np.uint8))
    touched = np.unique(numbers[region.window][grown(region.mask, 3)])
    return int(stats[touched[touched > 0], cv2.CC_STAT_AREA].sum())


def left_out(settled: Settled, usual_area: float) -> bool:
    """Whether the network refused a thing of some size that has the plants' colours."""
    refused = settled.overruled & ~settled.mask
    return any(regions_of(refused, max(_FEWEST_CELLS, int(_LEFT_OUT_SHARE * usual_area))))


def main_leaf_in(sight: Sight, settled: Settled) -> Found | None:
    """Among other leaves, the map of the main one has a better outline than the rims give."""
    votes = sight.maps.chance_of_main_leaf()

    def vote(region: Region) -> float:
        return float(np.square(votes[region.window][region.mask]).sum())

    leaf = max(leaves_in(sight, settled)[0], key=lambda one: vote(one.region), default=None)
    if (leaf is None or not leaf.is_clear) and votes.max() > _LEAST_PEAK:
        # Where several leaves share the vote, none of them reaches a half.
        region = max(regions_of(votes > votes.max() / 2), key=vote)
        leaf = Found(region, float(votes[region.window][region.mask].mean()), is_clear=False)
    if leaf is None:
        return None
    window, near = leaf.region.window, grown(leaf.region.mask, 4)
    own = votes[window][near].sum()
    has_rival = votes.sum() - own > _RIVAL_SHARE * own
    return replace(leaf, doubts=leaf.doubts + (Code.RIVAL(),) * bool(has_rival))
