"""The outliner of `--find leaves` and `--find main-leaf`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

import cv2
import numpy as np

from leaf_mmplugin.core.notes import Code
from leaf_mmplugin.core.segmentation import Leaf, Segmentation
from leaf_mmplugin.formats.images.photos import Photo
from leaf_mmplugin.inference.finding.edge import ColourEdge, clear_edges
from leaf_mmplugin.inference.finding.leaves import Found, leaves_in, main_leaf_in, without_clutter
from leaf_mmplugin.inference.finding.maps import Head
from leaf_mmplugin.inference.finding.sam_outliner import SamOutliner
from leaf_mmplugin.inference.finding.settling import settle
from leaf_mmplugin.inference.finding.survey import Sight, survey
from leaf_mmplugin.inference.geometry import pad_box
from leaf_mmplugin.inference.pasting import Piece, in_reading_order, paste
from leaf_mmplugin.inference.pipeline import Candidate
from leaf_mmplugin.inference.selection import with_hidden_noted

__all__ = ["Background", "LeafOutliner", "enlarged", "starter_edge"]

Background = Literal["auto", "plain", "natural"]


@dataclass(frozen=True)
class LeafOutliner:
    """Colour outlines each leaf that it can, and SAM the others.

    `sam` is called only when a leaf needs it, and gives None if it cannot be had. A plain
    `background` leaves all leaves to colour, and a natural one all to SAM. `unsettled` is the note
    of a leaf that got neither.
    """

    head: Head
    sam: Callable[[], SamOutliner | None]
    main_leaf: bool = False
    background: Background = "auto"
    name: str = "DINOv2"
    unsettled: Code = Code.UNSETTLED

    def __call__(self, photos: Sequence[Photo], _: object = None) -> list[Segmentation]:
        return [self._outlined(photo) for photo in photos]

    def _outlined(self, photo: Photo) -> Segmentation:
        sight = survey(self.head, photo, "main-leaf" if self.main_leaf else "leaves")
        settled, doubts = settle(sight), []
        if self.main_leaf:
            leaves = [leaf] if (leaf := main_leaf_in(sight, settled)) else []
        else:
            leaves, too_small = leaves_in(sight, settled)
            leaves, has_left_out = without_clutter(leaves, settled)
            doubts += [Code.TOO_SMALL(too_small)] * bool(too_small) + [
                Code.LEFT_OUT()
            ] * has_left_out

        needs_sam = [
            self.background != "plain" and (self.background == "natural" or leaf.needs_sam)
            for leaf in leaves
        ]
        sam = self.sam() if any(needs_sam) else None
        pieces, prompts = [], []
        for leaf, needs in zip(leaves, needs_sam, strict=True):
            if sam and needs:
                prompts.append(_prompt(leaf, sight, photo))
            else:
                pieces.append(self._piece(leaf, sight, photo))
        pieces += sam.pieces(photo, prompts) if sam else []
        found = paste(pieces, photo.width, photo.height)
        return replace(found, method=self.name + " and SAM" * bool(sam), doubts=tuple(doubts))

    def _piece(self, leaf: Found, sight: Sight, photo: Photo) -> Piece:
        box = pad_box(sight.box_of(leaf.region), 0, (0, 0, photo.width, photo.height))
        doubts = leaf.doubts + (self.unsettled(),) * (not leaf.is_clear)
        size = box[2] - box[0], box[3] - box[1]
        return Piece(
            Leaf(0, 1, leaf.score, box, doubts),
            partial(enlarged, leaf.region.mask, sight.step, size),
        )


def enlarged(mask: np.ndarray, step: int, size: tuple[int, int]) -> np.ndarray:
    """The levels of a `Piece` whose cells have `step` pixels, cut off at this width and height."""
    levels = cv2.resize(mask.view(np.uint8) * 255, None, fx=step, fy=step)
    return levels[: size[1], : size[0]]


def _prompt(leaf: Found, sight: Sight, photo: Photo) -> Candidate:
    tight = leaf.region.cropped(room=0)
    box = pad_box(sight.box_of(tight), 0, (0, 0, photo.width, photo.height))
    return Candidate(box, tight.mask, leaf.doubts, leaf.score)


def starter_edge(photo: Photo, found: Segmentation) -> Segmentation:
    """Outlines from colour are right to a cell. SAM's are coarser, and often between two greens."""
    by_colour = [leaf for leaf in found.leaves if not leaf.by_sam]
    by_sam = [leaf for leaf in found.leaves if leaf.by_sam]
    leaves = [
        *ColourEdge()(photo, replace(found, leaves=by_colour)).leaves,
        *with_hidden_noted(clear_edges(photo, replace(found, leaves=by_sam))).leaves,
    ]
    if (inside := photo.inside) is not None:
        kept = in_reading_order(found.mask * inside, found.objects * inside, leaves)
        return replace(kept, method=found.method, doubts=found.doubts)
    return replace(found, leaves=sorted(leaves, key=lambda leaf: leaf.number))
