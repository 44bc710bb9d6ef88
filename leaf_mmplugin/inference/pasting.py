"""From the segmenter's scores to masks at the photo's own size."""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from leaf_mmplugin.core.labels import paint, resize_labels
from leaf_mmplugin.core.regions import leaf_boxes, number_leaves
from leaf_mmplugin.core.segmentation import Box, Kind, Leaf, Segmentation
from leaf_mmplugin.formats.model_folder import Postprocess
from leaf_mmplugin.inference.geometry import EVEN
from leaf_mmplugin.inference.logits import CropLogits
from leaf_mmplugin.inference.outline import Outline
from leaf_mmplugin.inference.species import doubts_about

__all__ = ["in_reading_order", "paste_leaves", "paste_whole"]

_SAME_LEAF_OVERLAP = 0.6


def paste_leaves(
    outlines: Sequence[Outline], width: int, height: int, kind: Kind, postprocess: Postprocess
) -> Segmentation:
    """One leaf for each outline, given best box first. A pixel goes to the higher score."""
    mask = np.zeros((height, width), np.uint8)
    objects = np.zeros((height, width), np.min_scalar_type(len(outlines)))
    held_by = np.full((height, width), EVEN, np.uint8) if len(outlines) > 1 else None
    leaves = []
    for number, outline in enumerate(outlines, start=1):
        crop = outline.logits.crop
        won = crop.positive(outline.leafness) if held_by is None else _won(outline, held_by)
        if won is None:
            continue
        leaves.append(_voted(number, crop.window, outline.logits, outline.inside, kind))
        if kind != "parts" and postprocess.one_species_per_leaf:
            paint(mask[crop.slices], leaves[-1].class_id, where=won)
        else:
            outline.logits.paint_classes(mask[crop.slices], first=1, where=won)
        paint(objects[crop.slices], number, where=won)
    return in_reading_order(mask, objects, leaves)


def _won(outline: Outline, held_by: np.ndarray) -> np.ndarray | None:
    """Where it beats the odds in `held_by`, which it raises. None for a second box on a leaf."""
    crop = outline.logits.crop
    leafness, held = crop.enlarge(outline.leafness), held_by[crop.slices]
    own = leafness > EVEN
    if np.count_nonzero(own & (held > EVEN)) > _SAME_LEAF_OVERLAP * np.count_nonzero(own):
        return None
    won = leafness > held
    np.maximum(held, leafness, out=held)
    return won.view(np.uint8)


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
    return Segmentation(mask, objects, leaves)


def _voted(number: int, box: Box, logits: CropLogits, region: np.ndarray, kind: Kind) -> Leaf:
    """Its score is the mean probability of its species, or else of being a leaf."""
    votes = logits.mean_probabilities(region)[1:]
    if kind == "species":
        return Leaf(number, int(votes.argmax()) + 1, float(votes.max()), box, doubts_about(votes))
    return Leaf(number, int(votes.argmax()) + 1, float(votes.sum()), box)


def in_reading_order(mask: np.ndarray, objects: np.ndarray, leaves: list[Leaf]) -> Segmentation:
    """Number the leaves that kept any pixels from the top down, and tighten their boxes."""
    tight = [replace(leaf, box=box) for leaf in leaves if (box := _tight_box(objects, leaf))]
    tight.sort(key=lambda leaf: (leaf.box[1], leaf.box[0]))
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
