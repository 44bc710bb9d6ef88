"""Fits a click's answer to the leaf that it changes, so that no crumbs or cracks are left."""

from dataclasses import replace

import numpy as np

from leaf_mmplugin.core.morphology import Region, grown, holes_of, regions_of
from leaf_mmplugin.review.clicks.clicker import piece_at
from leaf_mmplugin.review.strokes import Point, pixel_at

__all__ = ["piece_near", "with_crumbs", "with_seam"]

_CRUMB, _CRACK = 0.03, 0.005  # of the leaf's area


def piece_near(region: Region, mask: np.ndarray, point: Point) -> Region:
    """The piece of `mask`, which covers the region's window, that is at or nearest to the point."""
    rows, columns = region.window
    pixel = pixel_at((point[0] - columns.start, point[1] - rows.start), mask.shape)
    if not mask[pixel] and len(others := np.argwhere(mask)):
        pixel = tuple(others[np.square(others - pixel).sum(axis=1).argmin()])
    return replace(region, mask=piece_at(mask, pixel))


def with_crumbs(part: Region, leaf: Region) -> Region:
    """The part, and the bits of the leaf that would be left lying beside it."""
    both = leaf.joined(part)
    gone = np.zeros_like(both.mask)
    gone[part.window_in(both)] = part.mask
    rest, beside = both.mask & ~gone, grown(gone)
    for piece in regions_of(rest):
        if piece.area < _CRUMB * leaf.area and (piece.mask & beside[piece.window]).any():
            gone[piece.window] |= piece.mask
    return replace(both, mask=gone)


def with_seam(part: Region, leaf: Region) -> Region:
    """The part, and the cracks between it and the leaf, which would count as eaten."""
    both = leaf.joined(part)
    added, own = np.zeros((2, *both.mask.shape), bool)
    added[part.window_in(both)], own[leaf.window_in(both)] = part.mask, leaf.mask
    sides = own, added & ~own
    for gap in regions_of(holes_of(both.mask)):
        is_between = all((gap.rim & side[gap.window]).any() for side in sides)
        if is_between and gap.area < _CRACK * both.area:
            added[gap.window] |= gap.mask
    return replace(both, mask=added)
