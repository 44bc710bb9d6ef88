"""The detector's data: boxes taken from the masks, on small cached copies of the photos."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from mmcv.transforms import BaseTransform, Compose, RandomResize
from mmdet.datasets.transforms import CachedMosaic, FilterAnnotations, Pad, RandomCrop
from mmdet.registry import DATASETS, TRANSFORMS
from mmdet.structures.bbox import HorizontalBoxes
from mmengine.dataset import BaseDataset

from leaf_mmplugin.core.errors import UsageError
from leaf_mmplugin.datasets.patches import cache_patches
from leaf_mmplugin.datasets.photos import metainfo_of, samples_of
from leaf_mmplugin.formats.images.photos import Photo
from leaf_mmplugin.formats.voc.folder import VocFolder
from leaf_mmplugin.inference.geometry import PADDING, View

__all__ = ["LeafBoxDataset", "LoadCachedPhoto", "ScaleJitter", "box_classes"]


def box_classes(folder: VocFolder, per_species: bool) -> list[str]:
    if folder.kind == "cover":
        raise UsageError(f"{folder.root}: is cover data, which has no single leaves to detect.")
    return folder.classes[1:] if per_species and folder.kind == "species" else ["leaf"]


@DATASETS.register_module()
class LeafBoxDataset(BaseDataset):
    """A VOC folder as an MMDet data set. Its pipeline starts with LoadCachedPhoto.

    Args:
        size: The input size, as width and height. The model keeps it for prediction.
        per_species: Give each species its own box class, instead of the one class "leaf".
        names: The photos to take in place of the split's.
    """

    def __init__(
        self,
        data_root: str,
        size: Sequence[int],
        split: str = "train",
        per_species: bool = False,
        names: Sequence[str] | None = None,
        **dataset_cfg: Any,
    ) -> None:
        self.folder, self.names = VocFolder(Path(data_root)), names
        self.view, self.split = View((size[0], size[1])), split
        metainfo = metainfo_of(box_classes(self.folder, per_species), self.folder)
        del metainfo["kind"]  # MMEngine would take any text for the name of a file
        super().__init__(metainfo=metainfo, **dataset_cfg)

    def load_data_list(self) -> list[dict[str, Any]]:
        samples = samples_of(self.folder, self.split, self.names)
        files = cache_patches(self.folder, samples, self.view)
        per_species = len(self.metainfo["classes"]) > 1
        return [
            dict(
                img_id=index,
                img_path=str(sample.photo),
                patches=file,
                view=self.view,
                labels=(file.class_ids - 1) * per_species,
            )
            for index, (sample, file) in enumerate(zip(samples, files, strict=True))
        ]


@TRANSFORMS.register_module(["LoadCachedPhoto", "LoadCanvas"])  # stored configs have the second
class LoadCachedPhoto(BaseTransform):
    """Scales a photo as prediction does, and with `pad` fills the rest of the input with grey."""

    def __init__(self, pad: bool = True) -> None:
        self.pad = pad

    def transform(self, results: dict[str, Any]) -> dict[str, Any]:
        file, labels = results["patches"], results["labels"]
        crop = results["view"].whole(*file.photo_size)
        small = Photo(file.read(0).bgr)
        window = (0, 0, small.width, small.height)
        image = replace(crop, window=window).cut(small)
        if not self.pad:
            image = image[: crop.content[1], : crop.content[0]].copy()
        width, height = file.photo_size[::-1] if crop.transposed else file.photo_size
        on_photo = file.boxes[:, [1, 0, 3, 2]] if crop.transposed else file.boxes
        return dict(
            img=image,
            input_size=crop.input_size,
            img_id=results["img_id"],
            img_path=results["img_path"],
            img_shape=image.shape[:2],
            ori_shape=(height, width),
            scale_factor=(crop.content[0] / width, crop.content[1] / height),
            gt_bboxes=HorizontalBoxes(crop.boxes_on_input(file.boxes).astype(np.float32)),
            gt_bboxes_labels=labels,
            gt_ignore_flags=np.zeros(len(labels), bool),
            instances=[
                dict(bbox=box, bbox_label=label)
                for box, label in zip(on_photo.tolist(), labels.tolist(), strict=True)
            ],
        )


@TRANSFORMS.register_module()
class ScaleJitter(BaseTransform):
    """Scales a photo, or a `mosaic` of four, by a random ratio and cuts an input out of it.

    The input size is the data set's, so a config has only one size to change.
    """

    def __init__(self, mosaic: bool, ratio_range: tuple[float, float] = (0.5, 1.5)) -> None:
        self.mosaic, self.ratio_range = mosaic, ratio_range
        self._steps: Compose | None = None

    def transform(self, results: dict[str, Any]) -> dict[str, Any]:
        self._steps = self._steps or self._build(results["input_size"])
        return self._steps(results)

    def _build(self, input_size: tuple[int, int]) -> Compose:
        span = tuple(side * (2 if self.mosaic else 1) for side in input_size)
        return Compose(
            [
                *[CachedMosaic(img_scale=input_size, pad_val=PADDING)] * self.mosaic,
                RandomResize(span, self.ratio_range, resize_type="mmdet.Resize", keep_ratio=True),
                RandomCrop(input_size, allow_negative_crop=True),
                FilterAnnotations(min_gt_bbox_wh=(2, 2), keep_empty=False),
                Pad(size=input_size, pad_val=dict(img=(PADDING,) * 3)),
            ]
        )
