"""A VOC folder as an MMSeg data set with one sample a photo, and the transforms that load it."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from mmcv.transforms import BaseTransform
from mmengine.logging import print_log
from mmengine.structures import PixelData
from mmseg.datasets import BaseSegDataset
from mmseg.registry import DATASETS, TRANSFORMS
from mmseg.structures import SegDataSample
from PIL import Image

from leaf_mmplugin.core.errors import InputError, UsageError
from leaf_mmplugin.core.labels import resize_labels
from leaf_mmplugin.core.regions import number_leaves
from leaf_mmplugin.core.segmentation import IGNORE, Kind
from leaf_mmplugin.formats.images.photos import Photo
from leaf_mmplugin.formats.masks.png import PALETTE, read_mask, write_mask
from leaf_mmplugin.formats.voc.folder import Sample, VocFolder
from leaf_mmplugin.inference.resizing import ResizedView
from leaf_mmplugin.storage.cache import cache_path, file_stamp

__all__ = [
    "LeafVOCDataset",
    "LoadLeafSample",
    "LoadPhoto",
    "PackWholePhoto",
    "ResizeToInput",
    "metainfo_of",
    "open_sample",
    "samples_of",
]


def samples_of(folder: VocFolder, split: str, names: Sequence[str] | None = None) -> list[Sample]:
    """The photos of a split, or those with these names. Without a test split, val is tested on."""
    samples = folder.samples(split) if names is None else list(map(folder.sample, names))
    if not samples and split == "test":
        print_log(f"{folder.root} has no test split, so val is scored.", "current")
        return samples_of(folder, "val")
    if not samples:
        raise UsageError(f"{folder.root}: ImageSets/Segmentation/{split}.txt lists no photos.")
    return samples


def open_sample(
    sample: Sample, class_count: int, kind: Kind
) -> tuple[Photo, np.ndarray, np.ndarray]:
    """The photo, its class mask and its leaf numbers, which cover data has none of."""
    photo = Photo(sample.photo)
    mask, objects = sample.read_labels()
    if mask.shape != (photo.height, photo.width):
        raise InputError(f"{sample.mask}: is not the size of its photo. Run `leafseg check`.")
    if mask.max() >= class_count and ((mask >= class_count) & (mask != IGNORE)).any():
        raise InputError(
            f"{sample.mask}: holds ids that class_names.txt lacks. Run `leafseg check`."
        )
    if kind == "cover":
        return photo, mask, np.zeros_like(mask)
    return photo, mask, number_leaves(mask) if objects is None else objects


def metainfo_of(classes: list[str], folder: VocFolder) -> dict[str, Any]:
    return dict(classes=tuple(classes), palette=PALETTE[: len(classes)].tolist(), kind=folder.kind)


@DATASETS.register_module()
class LeafVOCDataset(BaseSegDataset):
    """The paper's data set as published, or what `leafseg convert` writes.

    The classes, their colours and their kind come from the data. MMSeg's pipelines run on it.

    Args:
        split: The list in ImageSets/Segmentation. By default it is that of `ann_file`, or train.
        names: The photos to take in place of the split's, as for a fold of a cross-validation.
        metainfo: May give another `palette`.
    """

    def __init__(
        self,
        data_root: str,
        split: str | None = None,
        metainfo: dict[str, Any] | None = None,
        names: Sequence[str] | None = None,
        **dataset_cfg: Any,
    ) -> None:
        self.folder, self.names = VocFolder(Path(data_root)), names
        self.split = split or Path(dataset_cfg.get("ann_file") or "train").stem
        metainfo = metainfo_of(self.folder.classes, self.folder) | dict(metainfo or {})
        if list(metainfo["classes"]) != self.folder.classes:
            raise UsageError(
                f"{self.folder.root}: has the classes {self.folder.classes}, but the config's "
                f"metainfo has {list(metainfo['classes'])}. Leave them out of the config."
            )
        self._has_stock_loader = "LoadAnnotations" in repr(dataset_cfg.get("pipeline"))
        kind = metainfo.pop("kind")  # MMEngine would take any text for the name of a file
        super().__init__(data_root=str(data_root), metainfo=metainfo, **dataset_cfg)
        self._metainfo["kind"] = kind

    def load_data_list(self) -> list[dict[str, Any]]:
        return [
            dict(
                sample=sample,
                class_count=len(self.folder.classes),
                kind=self.folder.kind,
                img_path=str(sample.photo),
                seg_map_path=str(sample.mask),
                reduce_zero_label=False,
                seg_fields=[],
            )
            for sample in samples_of(self.folder, self.split, self.names)
        ]

    def get_data_info(self, idx: int) -> dict[str, Any]:
        info = super().get_data_info(idx)
        if self._has_stock_loader:
            info["seg_map_path"] = str(_as_class_ids(Path(info["seg_map_path"])))
        return info


def _as_class_ids(mask: Path) -> Path:
    """MMSeg's LoadAnnotations would read an RGB mask as three maps, so it gets a cached copy."""
    with Image.open(mask) as image:
        if image.mode in ("P", "L"):
            return mask
    copy = cache_path("class_ids", file_stamp(mask), suffix=".png")
    if not copy.is_file():
        write_mask(copy, read_mask(mask))
    return copy


@TRANSFORMS.register_module()
class LoadPhoto(BaseTransform):
    """As LoadImageFromFile, but it reads every kind of photo that `predict` reads, and alike."""

    def transform(self, results: dict[str, Any]) -> dict[str, Any]:
        bgr = np.ascontiguousarray(Photo(Path(results["img_path"])).pixels()[..., ::-1])
        return results | dict(img=bgr, img_shape=bgr.shape[:2], ori_shape=bgr.shape[:2])


@TRANSFORMS.register_module()
class ResizeToInput(BaseTransform):
    """As Resize with keep_ratio, but it averages pixels when it shrinks, as training does.

    Its `scale` is set to `train_dataloader.dataset.size`, so a config has only one size to change.
    """

    def __init__(self, scale: Sequence[int]) -> None:
        resize = dict(type="ResizeToInput", scale=scale)
        self.view = ResizedView((scale[0], scale[1]), resize=resize, preprocessor={})

    def transform(self, results: dict[str, Any]) -> dict[str, Any]:
        photo = Photo(results["img"])
        crop = self.view.whole(photo.width, photo.height)
        results["img"], results["img_shape"] = crop.cut(photo), crop.content[::-1]
        results["scale_factor"] = tuple(np.divide(crop.content, crop.window_size).tolist())
        for key in results.get("seg_fields", []):
            results[key] = resize_labels(results[key], results["img_shape"])
        return results


@TRANSFORMS.register_module()
class LoadLeafSample(BaseTransform):
    """LoadPhoto and LoadAnnotations in one, which also checks that the mask suits the photo."""

    def transform(self, results: dict[str, Any]) -> dict[str, Any]:
        photo, mask, _ = open_sample(results["sample"], results["class_count"], results["kind"])
        return results | dict(
            img=np.ascontiguousarray(photo.pixels()[..., ::-1]),
            gt_seg_map=mask.copy(),
            seg_fields=["gt_seg_map"],
            img_shape=mask.shape,
            ori_shape=mask.shape,
        )


@TRANSFORMS.register_module()
class PackWholePhoto(BaseTransform):
    """A whole test pipeline: the photo is then cropped, scaled and padded as in training."""

    def transform(self, results: dict[str, Any]) -> dict[str, Any]:
        sample = results["sample"]
        photo, mask, objects = open_sample(sample, results["class_count"], results["kind"])
        packed = SegDataSample(
            metainfo=dict(name=sample.name, img_path=results["img_path"], ori_shape=mask.shape)
        )
        packed.gt_sem_seg = PixelData(data=torch.tensor(mask[None]))
        packed.gt_objects = objects
        return dict(inputs=photo, data_samples=packed)
