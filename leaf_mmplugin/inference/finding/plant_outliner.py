"""The outliner of `--find plants`."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from leaf_mmplugin.core.labels import resize_labels
from leaf_mmplugin.core.notes import Code, Note
from leaf_mmplugin.core.regions import nearest_numbers
from leaf_mmplugin.core.segmentation import Leaf, Segmentation
from leaf_mmplugin.formats.images.photos import Photo
from leaf_mmplugin.inference.finding.colours import colour_codes
from leaf_mmplugin.inference.finding.maps import Head, chance
from leaf_mmplugin.inference.finding.plant_rows import plant_rows
from leaf_mmplugin.inference.finding.settling import Settled, settle
from leaf_mmplugin.inference.finding.survey import survey
from leaf_mmplugin.inference.geometry import EVEN, to_levels

__all__ = ["PlantOutliner"]

# Shares of a row's area.
_UNSETTLED_SHARE, _DISPUTED_SHARE = 0.15, 0.2


@dataclass(frozen=True)
class PlantOutliner:
    """Grass is too fine for the reduced photo, so colour decides at each of the photo's pixels.

    `doubts` go on every row.
    """

    head: Head
    name: str = "DINOv2"
    doubts: tuple[Note, ...] = ()

    def __call__(self, photos: Sequence[Photo], _: object = None) -> list[Segmentation]:
        return [self._outlined(photo) for photo in photos]

    def _outlined(self, photo: Photo) -> Segmentation:
        sight = survey(self.head, photo, "plants")
        (left, top), step, (rows, columns) = sight.corner, sight.step, sight.rgb.shape[:2]
        window = np.s_[top : top + step * rows, left : left + step * columns]
        pixels = photo.pixels()[window]
        samples = cv2.resize(pixels, (columns, rows), interpolation=cv2.INTER_NEAREST_EXACT)
        settled = settle(sight, samples)
        by_place = cv2.resize(to_levels(settled.by_place), None, fx=step, fy=step)
        by_colour = settled.colours.levels(colour_codes(pixels))
        both = cv2.addWeighted(by_place[: len(pixels), : pixels.shape[1]], 1, by_colour, 1, -EVEN)
        mask = np.zeros((photo.height, photo.width), np.uint8)
        mask[window] = both > EVEN + 1
        found = plant_rows(mask if (inside := photo.inside) is None else mask * inside)
        leaves = self._judged(
            found.leaves, resize_labels(found.objects[window], (rows, columns)), settled
        )
        return replace(found, leaves=leaves, method=self.name)

    def _judged(self, rows: list[Leaf], objects: np.ndarray, settled: Settled) -> list[Leaf]:
        """With their scores and notes. What is left out counts for the nearest row."""
        nearest = nearest_numbers(objects).ravel() if len(rows) > 1 else None

        def totals(values: np.ndarray) -> np.ndarray:
            if nearest is None:
                return np.full(2, values.sum(dtype=float))
            return np.bincount(nearest, values.ravel(), len(rows) + 1)

        is_plant, inside = chance(settled.by_place + settled.by_colour), objects > 0
        areas = totals(inside).clip(1)
        notes = {
            Code.UNSETTLED(): totals(np.minimum(is_plant, 1 - is_plant)) > _UNSETTLED_SHARE * areas,
            Code.DISAGREEMENT(): totals(settled.overruled & inside) > _DISPUTED_SHARE * areas,
            Code.LEFT_OUT(): totals(settled.overruled & ~inside) > _DISPUTED_SHARE * areas,
        }
        scores = (totals(is_plant * inside) / areas).clip(0.5)
        return [
            replace(
                row,
                score=float(scores[row.number]),
                doubts=(
                    *self.doubts,
                    *row.doubts,
                    *(one for one in notes if notes[one][row.number]),
                ),
            )
            for row in rows
        ]
