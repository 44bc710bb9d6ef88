"""Among a photo's outlined leaves: which is the main one, and which are partly hidden."""

from dataclasses import replace

import cv2
import numpy as np

from leaf_mmplugin.core.notes import Code
from leaf_mmplugin.core.segmentation import Leaf, Segmentation

__all__ = ["main_leaf_of", "with_hidden_noted"]

_RIVAL_SHARE = 0.6
_HIDDEN_SHARE = 0.03
_SAMPLES_ACROSS = 256


def main_leaf_of(found: Segmentation) -> Segmentation:
    """Only the leaf that fills most of the middle of the photo."""
    if len(found.leaves) < 2:
        return found
    step = max(1, max(found.objects.shape) // _SAMPLES_ACROSS)
    objects = found.objects[::step, ::step]
    rows, columns = (np.exp(-(np.linspace(-1.8, 1.8, side) ** 2)) for side in objects.shape)
    most = max(leaf.number for leaf in found.leaves)
    weights = np.bincount(objects.ravel(), np.outer(rows, columns).ravel(), most + 1)
    main, second, *_ = sorted(found.leaves, key=lambda leaf: -weights[leaf.number])
    has_rival = bool(weights[second.number] > _RIVAL_SHARE * weights[main.number])
    own = (found.objects == main.number).view(np.uint8)
    leaf = replace(main, number=1, doubts=main.doubts + (Code.RIVAL(),) * has_rival)
    return replace(found, mask=found.mask * own, objects=own, leaves=[leaf])


def with_hidden_noted(found: Segmentation) -> Segmentation:
    leaves = [
        replace(leaf, doubts=(*leaf.doubts, Code.HIDDEN()))
        if _is_hidden(found.objects, leaf)
        else leaf
        for leaf in found.leaves
    ]
    return replace(found, leaves=leaves)


def _is_hidden(objects: np.ndarray, leaf: Leaf) -> bool:
    """The leaf in front fills a hollow in the outline of the one behind."""
    left, top, right, bottom = leaf.box
    step = max(1, max(right - left, bottom - top) // _SAMPLES_ACROSS)
    around = objects[top:bottom:step, left:right:step]
    own = (around == leaf.number).view(np.uint8)
    # Without the stalk, which would stretch the hull over a neighbour that only lies beside it.
    depth = cv2.distanceTransform(np.pad(own, 1), cv2.DIST_L2, 3).max()
    blade = cv2.morphologyEx(own, cv2.MORPH_OPEN, np.ones((int(depth / 2) | 1,) * 2, np.uint8))
    if not blade.any():
        return False
    hull = cv2.fillConvexPoly(np.zeros_like(own), cv2.convexHull(cv2.findNonZero(blade)), 1)
    others = np.count_nonzero(hull & (around > 0) & (own == 0))
    return bool(others > _HIDDEN_SHARE * np.count_nonzero(own))
