"""From a network's scores to masks at the photo's own size."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import cv2
import numpy as np

from leaf_mmplugin.core.labels import paint, resize_labels
from leaf_mmplugin.core.regions import leaf_boxes, number_leaves
from leaf_mmplugin.core.segmentation import Box, Kind, Leaf, Segmentation, reading_order
from leaf_mmplugin.formats.model_folder import Postprocess
from leaf_mmplugin.inference.geometry import EVEN
from leaf_mmplugin.inference.logits import CropLogits
from leaf_mmplugin.inference.outline import Outline
from leaf_mmplugin.inference.species import doubts_about

__all__ = ["Piece", "in_reading_order", "paste", "paste_leaves", "paste_whole"]

_SAME_LEAF_OVERLAP = 0.6


@dataclass(frozen=True)
class Piece:
    """A leaf that is still to be pasted, and to get its number. Its box may be larger than it."""

    leaf: Leaf
    levels: Callable[[], np.ndarray]
    """Gives a new array over the box, which is above EVEN on the leaf."""
    logits: CropLogits | None = None
    """Given, each pixel takes its own class from them."""


def paste(pieces: Sequence[Piece], width: int, height: int) -> Segmentation:
    """The most likely piece comes first. A pixel goes to the higher level."""
    mask, held_by = np.zeros((height, width), np.uint8), np.zeros((height, width), np.uint8)
    objects = np.zeros((height, width), np.min_scalar_type(len(pieces)))
    boxes, leaves = np.array([piece.leaf.box for piece in pieces]), []
    for number, piece in enumerate(pieces, start=1):
        left, top, right, bottom = box = piece.leaf.box
        window, levels = np.s_[top:bottom, left:right], piece.levels()
        meets = (boxes[:, :2] < box[2:]).all(axis=1) & (boxes[:, 2:] > box[:2]).all(axis=1)
        if meets.sum() > 1:
            won = _won(levels, held_by[window])
        else:
            won = cv2.threshold(levels, EVEN, 1, cv2.THRESH_BINARY, levels)[1]
        if won is None:
            continue
        leaves.append(replace(piece.leaf, number=number))
        if piece.logits:
            piece.logits.paint_classes(mask[window], first=1, where=won)
        else:
            paint(mask[window], piece.leaf.class_id, where=won)
        paint(objects[window], number, where=won)
    return in_reading_order(mask, objects, leaves)


def _won(levels: np.ndarray, held: np.ndarray) -> np.ndarray | None:
    """Where it beats the `held` levels, which it raises. None for a second piece on one leaf."""
    own = levels > EVEN
    if np.count_nonzero(own & (held > EVEN)) > _SAME_LEAF_OVERLAP * np.count_nonzero(own):
        return None
    own &= levels > held
    np.maximum(held, levels, out=held)
    return own.view(np.uint8)


def paste_leaves(
    outlines: Sequence[Outline], width: int, height: int, kind: Kind, postprocess: Postprocess
) -> Segmentation:
    """One leaf for each of a segmenter's outlines, given best box first."""
    has_one_class = kind != "parts" and postprocess.one_species_per_leaf
    pieces = [
        Piece(
            _voted(0, one.logits.crop.window, one.logits, one.inside, kind),
            partial(one.logits.crop.enlarge, one.leafness),
            None if has_one_class else one.logits,
        )
        for one in outlines
    ]
    return paste(pieces, width, height)


def paste_whole(logits: CropLogits, kind: Kind, postprocess: Postprocess) -> Segmentation:
    """A photo segmented in one piece: its leaves are connected regions, or classes for cover.

    Without any post-processing the mask is MMSeg's. Specks then stay in it, but are no leaves.
    """
    if kind == "cover":
        mask = objects = logits.best_classes() if postprocess.drop_specks else logits.argmax()
    elif postprocess.drop_specks:
        objects = number_leaves(logits.crop.positive(logits.leafness))
    else:
        objects = number_leaves(mask := logits.argmax())
    coarse = resize_labels(objects, logits.leafness.shape)
    leaves = []
    for number, box in leaf_boxes(objects).items():
        region = (coarse == number).view(np.uint8)
        if kind == "cover":
            score = float(logits.mean_probabilities(region)[number])
            leaves.append(Leaf(number, number, score, box))
        else:
            leaves.append(_voted(number, box, logits, region, kind))
    if kind == "species" and postprocess.one_species_per_leaf:
        voted = np.array([0, *(leaf.class_id for leaf in leaves)], np.uint8)[objects]
        mask = voted if postprocess.drop_specks else np.where(objects, voted, mask)
    elif kind != "cover" and postprocess.drop_specks:
        mask = logits.best_classes(first=1) * (objects > 0)
    if kind == "cover":
        return Segmentation(mask, objects, leaves)
    return in_reading_order(mask, objects, leaves)


def _voted(number: int, box: Box, logits: CropLogits, region: np.ndarray, kind: Kind) -> Leaf:
    """Its score is the mean probability of its species, or else of being a leaf."""
    votes = logits.mean_probabilities(region)[1:]
    if kind == "species":
        return Leaf(number, int(votes.argmax()) + 1, float(votes.max()), box, doubts_about(votes))
    return Leaf(number, int(votes.argmax()) + 1, float(votes.sum()), box)


def in_reading_order(mask: np.ndarray, objects: np.ndarray, leaves: list[Leaf]) -> Segmentation:
    """Number the leaves that kept any pixels row by row, and tighten their boxes."""
    tight = [replace(leaf, box=box) for leaf in leaves if (box := _tight_box(objects, leaf))]
    tight = [tight[place] for place in reading_order([leaf.box for leaf in tight])]
    old_numbers, new_numbers = [leaf.number for leaf in tight], list(range(1, len(tight) + 1))
    if old_numbers != new_numbers:
        table = np.zeros(max(256, max(old_numbers) + 1), objects.dtype)
        table[old_numbers] = new_numbers
        objects = cv2.LUT(objects, table) if objects.dtype == np.uint8 else table[objects]
    renumbered = [replace(leaf, number=number) for number, leaf in enumerate(tight, start=1)]
    return Segmentation(mask, objects, renumbered)


def _tight_box(objects: np.ndarray, leaf: Leaf) -> Box | None:
    left, top, right, bottom = leaf.box
    own = objects[top:bottom, left:right] == leaf.number
    x, y, width, height = cv2.boundingRect(own.view(np.uint8))
    return (left + x, top + y, left + x + width, top + y + height) if width else None
