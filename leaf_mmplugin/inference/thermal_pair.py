"""Thermal files with no trained model: find the plants in the visible picture that they hold."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from leaf_mmplugin.core.notes import Code
from leaf_mmplugin.core.regions import leaf_boxes
from leaf_mmplugin.core.segmentation import Segmentation
from leaf_mmplugin.formats.images.photos import Photo
from leaf_mmplugin.formats.thermal.temperatures import read_temperatures
from leaf_mmplugin.formats.thermal.visible import VisiblePicture, read_visible
from leaf_mmplugin.inference.pipeline import Pipeline
from leaf_mmplugin.measure.thermal_edges import misplaced_leaves

__all__ = ["VISIBLE_METHOD", "with_thermal_pairs"]

VISIBLE_METHOD = "visible"
"""Begins the method of a segmentation that was carried over from the visible picture."""

_WHOLE_VIEW = 0.98


def with_thermal_pairs(pipeline: Pipeline) -> Pipeline:
    """The same pipeline, which sees a thermal file's visible picture in place of its false colours.

    The masks still cover the thermal view. A thermal file without a usable picture is refused.
    """

    def segment(photos: Sequence[Photo], _: object) -> list[Segmentation]:
        pictures = [
            read_visible(photo.path) if photo.is_thermal and photo.path else None
            for photo in photos
        ]
        pairs = list(zip(photos, pictures, strict=True))
        results = pipeline([Photo(visible.pixels) if visible else one for one, visible in pairs])
        return [
            _carried(found, visible, photo) if visible else found
            for found, (photo, visible) in zip(results, pairs, strict=True)
        ]

    return Pipeline(pipeline.classes, pipeline.kind, segment, workers=pipeline.workers)


def _carried(found: Segmentation, visible: VisiblePicture, photo: Photo) -> Segmentation:
    assert photo.path is not None
    shape = photo.height, photo.width
    mask, objects, searched = (
        visible.carry(array, shape)
        for array in (found.mask, found.objects, np.ones((1, 1), np.uint8))
    )
    boxes = leaf_boxes(objects)
    misplaced = misplaced_leaves(read_temperatures(photo.path), objects, searched)
    of_all = [Code.PART_OF_VIEW()] * (visible.share_of_view < _WHOLE_VIEW)
    leaves = [
        replace(
            leaf,
            box=boxes[leaf.number],
            doubts=(*leaf.doubts, *of_all, *[Code.MISPLACED()] * (leaf.number in misplaced)),
        )
        for leaf in found.leaves
        if leaf.number in boxes  # a speck may fall between the coarser pixels
    ]
    method = ", ".join(filter(None, (VISIBLE_METHOD, found.method)))
    return replace(found, mask=mask, objects=objects, leaves=leaves, method=method)
