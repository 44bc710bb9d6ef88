"""Which pale patches of a leaf are holes."""

from dataclasses import replace

import cv2
import numpy as np

from leaf_mmplugin.core.morphology import Region, grown, holes_of, regions_of, shrunk

__all__ = ["without_false_holes"]

_SAME_HUE = 3  # in codes, each of which is nearly 1% in the ratio of two channels
_SOFT_EDGE = 0.35  # of the step in colour along the leaf's own outline


def without_false_holes(leaf: Region, codes: np.ndarray) -> Region:
    """A hole has a sharp edge, and shows the ground. Glare fades, and bleached tissue has a hue.

    On a ground that is not even, light from the leaf may tint a true hole, so hue is not asked.
    """
    holes = holes_of(leaf.mask)
    around = grown(leaf.mask, 4) & ~grown(leaf.mask, 2) & ~holes
    if not (holes.any() and around.any()):
        return leaf
    codes, filled = codes[leaf.window], leaf.mask.copy()
    steps = cv2.morphologyEx(codes, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
    least_step = _SOFT_EDGE * np.median(steps[leaf.rim & ~holes].max(axis=1))
    low, ground, high = np.percentile(codes[around][:, 1:], [5, 50, 95], axis=0)
    for hole in regions_of(holes):
        is_glare = np.median(steps[hole.window][hole.rim].max(axis=1)) < least_step
        middle = codes[hole.window][shrunk(hole.mask, 2)][:, 1:]
        is_told_by_hue = len(middle) and (high - low).max() <= _SAME_HUE
        if is_glare or (
            is_told_by_hue and np.abs(np.median(middle, axis=0) - ground).max() > _SAME_HUE
        ):
            filled[hole.window] |= hole.mask
    return replace(leaf, mask=filled)
