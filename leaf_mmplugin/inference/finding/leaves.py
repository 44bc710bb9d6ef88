"""The leaves in a photo that has been surveyed and settled, or the one that the photo is of."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import compress

import cv2
import numpy as np

from leaf_mmplugin.core.morphology import Region, depth_in, grown, regions_of, shrunk
from leaf_mmplugin.core.notes import Code, Note
from leaf_mmplugin.inference.finding.holes import without_false_holes
from leaf_mmplugin.inference.finding.parting import parted
from leaf_mmplugin.inference.finding.settling import DECISIVE, Settled
from leaf_mmplugin.inference.finding.survey import Sight

__all__ = ["Found", "leaves_in", "main_leaf_in", "without_clutter"]

# Votes are the network's mean chance of leaf in a patch, which is low for a needle.
_FAINTLY_LEAF, _LEAST_VOTE, _SURE_VOTE = 0.15, 0.3, 0.8
_BEYOND_DOUBT = (
    0.95  # the vote and a quarter of the clarity, for a leaf that colour sees only in part
)
_CLEAR_SHARE = 0.7  # of an outline
_LEAFS_OWN_COLOUR = 3  # odds
_FEWEST_CELLS = 9  # fewer have no outline to speak of
_SMALL_GAP, _NARROW = 3, 8  # cells, the second as a half width
_THIN, _TOO_THIN_FOR_SAM = 11, 40  # see _thinness
# Shares of a leaf's area.
_LEAST_SHARE = 0.005  # what is smaller is litter, or lies far behind
_STALK_SHARE = 0.1  # with more stem, the patch is a shoot
_THIN_SHARE, _CRUMB_SHARE = 0.3, 0.02  # a larger piece is a leaf of its own
_DISPUTED_SHARE, _LEFT_OUT_SHARE = 0.05, 0.2  # as much as may be wrong without a note
# Of the main leaf's map.
_LEAST_PEAK, _RIVAL_SHARE, _ALL_MAIN = 0.2, 0.3, 0.99


@dataclass(frozen=True)
class Found:
    """A leaf in the cells of a `Sight`."""

    region: Region
    score: float
    clarity: float
    """The share of its outline along which colour tells it from what lies around it."""
    doubts: tuple[Note, ...] = ()

    @property
    def is_clear(self) -> bool:
        return self.clarity >= _CLEAR_SHARE

    @property
    def needs_sam(self) -> bool:
        """SAM's masks are too coarse for needles and sprays."""
        return not self.is_clear and _thinness(self.region) < _TOO_THIN_FOR_SAM


def leaves_in(sight: Sight, settled: Settled) -> tuple[list[Found], int]:
    """Gives the leaves, and how many more were too small."""
    is_leaf = sight.maps.chance_of_leaf()

    def vote(region: Region) -> float:
        return cv2.mean(is_leaf[region.window], region.mask.view(np.uint8))[0]

    goes_on = ((is_leaf > _FAINTLY_LEAF) | (settled.by_colour > DECISIVE)) & (sight.maps.rim < 0)
    patches = _without_stems(settled.mask, sight.maps.leaf > 0)
    wholes = _with_pieces_joined([one for one in patches if vote(one) > _LEAST_VOTE], goes_on)
    groups = [parted(one, sight.maps.rim, sight.grain) for one in wholes]
    least = _LEAST_SHARE * max((part.area for parts in groups for part in parts), default=0)
    leaves = [
        _judged(part, vote(part), sight, settled, was_parted=len(parts) > 1)
        for parts in groups
        for part in parts
        if part.area >= least
    ]
    scraps = [part for parts in groups for part in parts if part.area < least]
    return leaves, sum(vote(one) > _SURE_VOTE for one in scraps)


def _without_stems(plants: np.ndarray, is_leaf: np.ndarray) -> Iterator[Region]:
    """The little stem that a patch of leaf has is its own stalk, and stays."""
    for patch in regions_of(plants, _FEWEST_CELLS):
        leafy = patch.mask & is_leaf[patch.window]
        if np.count_nonzero(leafy) > (1 - _STALK_SHARE) * patch.area:
            yield patch
        else:
            yield from patch.parts(leafy, _FEWEST_CELLS)


def _with_pieces_joined(patches: list[Region], goes_on: np.ndarray) -> list[Region]:
    """A leaf breaks at a pale stalk or a dead tip, where network or colour alone sees it go on."""
    if len(patches) < 2:
        return patches
    numbers = cv2.connectedComponents(grown(goes_on, _SMALL_GAP).view(np.uint8))[1]
    largest: dict[int, tuple[int, int]] = {}
    wholes: list[Region] = []
    for patch in sorted(patches, key=lambda one: -one.area):
        number = int(np.bincount(numbers[patch.window][patch.mask]).argmax())
        place, area = largest.setdefault(number, (len(wholes), patch.area))
        is_thin = patch.area < _THIN_SHARE * area and _has_no_blade(patch)
        if number and (is_thin or patch.area < _CRUMB_SHARE * area):
            wholes[place] = wholes[place].joined(patch)
        else:
            wholes.append(patch)
    return wholes


def _has_no_blade(piece: Region) -> bool:
    """A small leaf on a long stalk is thin as a whole, too."""
    return _thinness(piece) > _THIN and depth_in(piece.mask).max() <= _NARROW


def _thinness(region: Region) -> float:
    """The area over the square of the half width, which for an oval leaf is about 6."""
    return region.area / float(depth_in(region.mask).max()) ** 2


def _judged(
    region: Region, score: float, sight: Sight, settled: Settled, was_parted: bool
) -> Found:
    """The cells on the outline itself are blends, so those just beyond them are asked."""
    mask, by_colour = region.mask, settled.by_colour[region.window]
    calm = cv2.blur(by_colour, (3, 3))  # a camera's noise must not call for SAM
    outside = calm[grown(mask, 4) & ~grown(mask, 2)] < -DECISIVE
    inside = by_colour[mask & ~shrunk(mask, 3)] > 0
    clarity = float(min(outside.size and outside.mean(), inside.size and inside.mean()))
    is_clear = clarity >= _CLEAR_SHARE
    beside = grown(mask, 3) & settled.overruled[region.window]
    is_disputed = (
        beside.any() and _touched(settled.overruled, region) > _DISPUTED_SHARE * region.area
    )
    doubts = [Code.PARTED()] * was_parted + [Code.DISAGREEMENT()] * bool(is_disputed)
    if is_clear and not was_parted:
        region = without_false_holes(region, settled.codes)
    return Found(region, score, clarity, tuple(doubts) if is_clear else ())


def _touched(patches: np.ndarray, region: Region) -> int:
    """The area of those patches that lie in the region or beside it."""
    _, numbers, stats, _ = cv2.connectedComponentsWithStats(patches.view(np.uint8))
    touched = np.unique(numbers[region.window][grown(region.mask, 3)])
    return int(stats[touched[touched > 0], cv2.CC_STAT_AREA].sum())


def without_clutter(leaves: list[Found], settled: Settled) -> tuple[list[Found], bool]:
    """Beside leaves that were laid out, what neither network nor colour is sure of is clutter.

    Also says whether something of some size is left out that has the leaves' colours.
    """
    plain = [one.region.area for one in leaves if one.is_clear]
    if 2 * sum(plain) <= sum(one.region.area for one in leaves):
        return leaves, False  # among foliage, colours mean little
    is_kept = [one.is_clear or one.score + one.clarity / 4 > _BEYOND_DOUBT for one in leaves]
    kept, refused = list(compress(leaves, is_kept)), settled.by_colour > _LEAFS_OWN_COLOUR
    for one in kept:
        refused[one.region.window] &= ~grown(one.region.mask, 2)
    least = max(_FEWEST_CELLS, int(_LEFT_OUT_SHARE * np.median(plain)))
    is_large = (
        one.region.area > least and not keeps for one, keeps in zip(leaves, is_kept, strict=True)
    )
    return kept, any(is_large) or any(regions_of(refused, least))


def main_leaf_in(sight: Sight, settled: Settled) -> Found | None:
    """Among other leaves, the map of the main one has a better outline than the rims give."""
    votes = sight.maps.chance_of_main_leaf()

    def vote(region: Region) -> float:
        return float(np.square(votes[region.window][region.mask]).sum())

    leaf = max(leaves_in(sight, settled)[0], key=lambda one: vote(one.region), default=None)
    if not (leaf and leaf.is_clear and _is_alone(leaf, votes)) and votes.max() > _LEAST_PEAK:
        # Where several leaves share the vote, none of them reaches a half.
        region = max(regions_of(votes > votes.max() / 2), key=vote)
        leaf = Found(region, float(votes[region.window][region.mask].mean()), clarity=0)
    if leaf is None:
        return None
    window, near = leaf.region.window, grown(leaf.region.mask, 4)
    own = votes[window][near].sum()
    has_rival = votes.sum() - own > _RIVAL_SHARE * own
    return replace(leaf, doubts=leaf.doubts + (Code.RIVAL(),) * bool(has_rival))


def _is_alone(found: Found, votes: np.ndarray) -> bool:
    """A patch that runs out of the photo may hold the twig and its next leaves too."""
    leaf = found.region
    (rows, columns), (height, width) = leaf.cropped(room=0).window, votes.shape
    is_inside = rows.start and columns.start and rows.stop < height and columns.stop < width
    return (
        bool(is_inside or np.mean(votes[leaf.window][leaf.mask] > votes.max() / 2) > _ALL_MAIN)
        and Code.PARTED() not in found.doubts
    )
