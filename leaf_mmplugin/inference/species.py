"""A leaf's species: whether a model knows it, and naming it from DINOv2's summary of the leaf."""

from dataclasses import dataclass, replace

import numpy as np

from leaf_mmplugin.core.labels import resize_labels
from leaf_mmplugin.core.notes import Code, Note
from leaf_mmplugin.core.segmentation import Box, Segmentation
from leaf_mmplugin.formats.images.photos import Photo
from leaf_mmplugin.inference.geometry import PADDING, pad_box, resized_window
from leaf_mmplugin.inference.logits import softmax
from leaf_mmplugin.inference.runtimes import Network

__all__ = [
    "KEPT_WHEN_UNKNOWN",
    "SIDE",
    "SpeciesTable",
    "doubts_about",
    "named",
    "portraits",
    "summaries",
    "unit",
]

KEPT_WHEN_UNKNOWN = 0.1
"""A network says that it knows no such leaf by spreading the rest evenly over its species."""
SIDE = 224

_RIVAL_ODDS = 0.25
_EVEN_ENOUGH = 1 - 1.5 * KEPT_WHEN_UNKNOWN
_MARGINS, _WEIGHTS = (0.2, 0.03), np.array([[1], [0.6]], np.float32)  # of the two portraits
_VIEWS = 2


def doubts_about(shares: np.ndarray) -> tuple[Note, ...]:
    """`shares` are a leaf's probabilities of each species."""
    if len(shares) < 2:
        return ()
    if shares.min() > _EVEN_ENOUGH * shares.mean():
        return (Code.UNKNOWN_SPECIES(),)
    second, best = np.sort(shares)[-2:]
    return (Code.OTHER_SPECIES(),) * bool(second > _RIVAL_ODDS * best)


@dataclass(frozen=True)
class SpeciesTable:
    """A linear classifier, with each species' mean direction and the farthest a leaf may be."""

    weights: np.ndarray
    biases: np.ndarray
    directions: np.ndarray
    farthest: np.ndarray

    def shares(self, summary: np.ndarray) -> np.ndarray:
        shares = softmax(self.weights @ summary + self.biases)
        if 1 - (self.directions @ unit(summary)).max() > self.farthest:
            return KEPT_WHEN_UNKNOWN * shares + (1 - KEPT_WHEN_UNKNOWN) * shares.mean()
        return shares


def portraits(photo: Photo, objects: np.ndarray, number: int, box: Box) -> np.ndarray:
    """Two square pictures of a leaf: in its surroundings but without other leaves, and alone."""
    left, top, right, bottom = box
    across, down = (max(0, side // 2) for side in np.array([1, -1]) * (bottom - top - right + left))
    square = left - across, top - down, right + across, bottom + down
    pictures = np.full((2, SIDE, SIDE, 3), PADDING, np.uint8)
    for picture, margin, alone in zip(pictures, _MARGINS, (False, True), strict=True):
        left, top, right, bottom = window = pad_box(
            square, margin, (0, 0, photo.width, photo.height)
        )
        scale = SIDE / max(right - left, bottom - top)
        width, height = max(1, round(scale * (right - left))), max(1, round(scale * (bottom - top)))
        numbers = resize_labels(objects[top:bottom, left:right], (height, width))
        shown = (numbers == number) | ((numbers == 0) & (not alone))
        picture[:height, :width][shown] = resized_window(photo, window, (width, height))[shown]
    return pictures


def summaries(network: Network, pictures: np.ndarray, views: int) -> np.ndarray:
    """A unit vector for each of up to eight rotations and reflections of a leaf's `portraits`."""
    rotated = (
        np.rot90(pictures[:, :, :: -1 if view > 3 else 1], view, (1, 2)) for view in range(views)
    )
    both = [unit(network(np.ascontiguousarray(pair))) * _WEIGHTS for pair in rotated]
    return unit(np.reshape(both, (views, -1)))


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)


def named(network: Network, table: SpeciesTable, photo: Photo, found: Segmentation) -> Segmentation:
    """The same outlines, each with its species and the probability of that as its score."""
    class_ids = np.zeros(max((leaf.number for leaf in found.leaves), default=0) + 1, np.uint8)
    leaves = []
    for leaf in found.leaves:
        pictures = portraits(photo, found.objects, leaf.number, leaf.box)
        shares = table.shares(summaries(network, pictures, _VIEWS).mean(axis=0))
        class_ids[leaf.number] = class_id = int(shares.argmax()) + 1
        doubts = leaf.doubts + doubts_about(shares)
        leaves.append(replace(leaf, class_id=class_id, score=float(shares.max()), doubts=doubts))
    return replace(found, mask=class_ids[found.objects], leaves=leaves)
