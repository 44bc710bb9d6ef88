"""The segmenter's training data: one sample a leaf, or a photo, from small cached copies."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from mmseg.registry import DATASETS

from leaf_mmplugin.core.errors import InputError
from leaf_mmplugin.core.parallel import map_in_threads
from leaf_mmplugin.core.regions import leaf_boxes
from leaf_mmplugin.core.sampling import spread
from leaf_mmplugin.core.segmentation import Box
from leaf_mmplugin.datasets.patches import cache_patches
from leaf_mmplugin.datasets.photos import LeafVOCDataset, open_sample, samples_of
from leaf_mmplugin.formats.voc.folder import SPLITS, Sample, VocFolder
from leaf_mmplugin.inference.geometry import View, pad_box

__all__ = ["LeafCropDataset", "loads_patches", "look_at_leaves", "view_for"]

_PHOTOS_TO_LOOK_AT = 32
_MOST_STRETCH = 4
_STRIDE = 32


def look_at_leaves(folder: VocFolder, samples: list[Sample]) -> list[tuple[Box, list[Box]]]:
    """The bounds of some of these photos, each with its leaves' boxes."""

    def look(sample: Sample) -> tuple[Box, list[Box]]:
        photo, _, objects = open_sample(sample, len(folder.classes), folder.kind)
        return (0, 0, photo.width, photo.height), list(leaf_boxes(objects).values())

    return list(map_in_threads(look, spread(samples, _PHOTOS_TO_LOOK_AT)))


def view_for(folder: VocFolder, size: int | Sequence[int], margin: float | None) -> View:
    """Cover data has no leaves to crop, whatever the config says."""
    margin = None if folder.kind == "cover" else margin
    if not isinstance(size, int):
        return View((size[0], size[1]), margin)
    seen = look_at_leaves(folder, next(filter(None, map(folder.samples, SPLITS)), []))
    windows = [bounds for bounds, _ in seen]
    if margin is not None:
        windows = [pad_box(box, margin, bounds) for bounds, boxes in seen for box in boxes]
    sides = [(right - left, bottom - top) for left, top, right, bottom in windows] or [(1, 1)]
    stretch = min(_MOST_STRETCH, np.median(np.max(sides, axis=1) / np.min(sides, axis=1)))
    return View((size, min(size, _STRIDE * max(1, round(size / stretch / _STRIDE)))), margin)


def loads_patches(pipeline: Sequence[Any]) -> bool:
    """Whether a pipeline starts from the cached copies, and not from the photo's own file."""
    return not any(
        loader in repr(pipeline[:1]) for loader in ("LoadImage", "LoadPhoto", "LoadLeafSample")
    )


@DATASETS.register_module()
class LeafCropDataset(LeafVOCDataset):
    """The model keeps `size` and `margin` for prediction.

    Its pipeline starts with RandomView or LoadCachedCrop. One that starts with LoadImageFromFile
    gets whole photos, as from LeafVOCDataset.

    Args:
        size: The input size, as width and height. One number is the long side, and the short side
            then follows the median shape of the data, so that little of the input is padding.
        margin: The rim around a leaf's box, as a share of its mean side. None trains on whole
            photos, for use without a detector.
    """

    def __init__(self, size: int | Sequence[int], margin: float | None, **dataset_cfg: Any) -> None:
        self.size, self.margin = size, margin
        self._loads_patches = loads_patches(dataset_cfg.get("pipeline", []))
        super().__init__(**dataset_cfg)

    def load_data_list(self) -> list[dict[str, Any]]:
        if not self._loads_patches:
            return super().load_data_list()
        view, samples = (
            view_for(self.folder, self.size, self.margin),
            samples_of(self.folder, self.split, self.names),
        )
        data_list = [
            dict(patches=file, patch_index=index, view=view, img_path=str(sample.photo))
            for sample, file in zip(samples, cache_patches(self.folder, samples, view), strict=True)
            for index in range(file.count)
        ]
        if not data_list:
            raise InputError(f"{self.folder.root}: no {self.split} mask holds a leaf.")
        return data_list
