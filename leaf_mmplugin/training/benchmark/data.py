"""A segmenter's config, pointed at the benchmark's photos or at the crops of their leaves."""

from typing import Any

import numpy as np
from mmengine.config import Config, ConfigDict

from leaf_mmplugin.datasets.crops import loads_patches
from leaf_mmplugin.engine.config.facts import dataset_of, datasets_in, leaf_datasets
from leaf_mmplugin.formats.voc.folder import VocFolder
from leaf_mmplugin.training.zoo import parts_of

__all__ = ["Size", "put_on_data"]

Size = tuple[int, int]

_USUAL_SIZE, _USUAL_MARGIN = (512, 512), 0.1
_LENGTHS = {
    "Resize": ["scale"],
    "RandomResize": ["scale"],
    "RandomChoiceResize": ["scales", "max_size"],
    "ResizeShortestEdge": ["scale", "max_size"],
    "RandomCrop": ["crop_size"],
    "RandomMosaic": ["img_scale"],
    "Pad": ["size"],
}


def put_on_data(cfg: Config, data: VocFolder, size: Size | None, crops: bool) -> list[str]:
    """The augmentation stays, at the scale of `size`. Returns what had to change."""
    changes: list[str] = []
    ours, trained = bool(leaf_datasets(cfg, "train")), dataset_of(cfg)
    from_files = not (ours and "size" in trained and loads_patches(trained.pipeline))
    for_crops = not from_files and trained.get("margin") is not None and data.kind != "cover"
    scored = leaf_datasets(cfg, "test", "val")
    keeps_test = ours and not (crops or for_crops or (from_files and size))
    test_pipeline = scored[0].pipeline if keeps_test and scored else [dict(type="PackWholePhoto")]

    if from_files and not keeps_test:
        changes += _load_at_input_size(cfg, data, size)
    elif size:
        factor = max(size) / np.max(trained.size)
        _scale_lengths(cfg.train_dataloader, factor)
        if padded := cfg.model.data_preprocessor.get("size"):
            cfg.model.data_preprocessor.size = _scaled(padded, factor)
        for dataset in leaf_datasets(cfg, "train"):
            dataset.size = size
    for dataset in leaf_datasets(cfg, "train"):
        if "size" in dataset:
            own = dataset.get("margin")
            dataset.margin = (_USUAL_MARGIN if own is None else own) if crops else None
        if dataset.data_root == data.root.as_posix():  # or it could train on what is scored
            dataset.pop("ann_file", None)
            dataset.split = "train"
    if crops and not for_crops:
        changes.append(
            f"It is written for whole photos. Its crops have a margin of {_USUAL_MARGIN}."
        )

    photos = dict(type="LeafVOCDataset", data_root=data.root.as_posix(), test_mode=True)
    for split in ("val", "test"):
        cfg[f"{split}_dataloader"] = dict(
            batch_size=1,
            sampler=dict(type="DefaultSampler", shuffle=False),
            dataset=dict(photos, split=split, pipeline=test_pipeline),
        )
        cfg[f"{split}_cfg"] = dict(type=f"{split.title()}Loop")
        cfg[f"{split}_evaluator"] = cfg.get(f"{split}_evaluator") or dict(type="BFScoreMetric")
    cfg.test_pipeline = test_pipeline
    if data.kind != "cover":  # alike with and without the detector, so that only it differs
        given = cfg.get("postprocess") or {}
        switches = {name: value for name, value in given.items() if value is not None}
        cfg.postprocess = dict(one_species_per_leaf=True, drop_specks=True) | switches
    return changes


def _load_at_input_size(cfg: Config, data: VocFolder, size: Size | None) -> list[str]:
    """MMSeg's pipelines load a photo, scale it to about a base size, and cut an input out of it."""
    loader, model = cfg.train_dataloader, cfg.model
    cuts = [step.crop_size for step in parts_of(loader) if step.get("type") == "RandomCrop"]
    written = cuts[0] if cuts else model.data_preprocessor.get("size") or _USUAL_SIZE
    height, width = np.broadcast_to(written, 2).tolist()
    size = size or (width, height)
    while loader.dataset.type in ("RepeatDataset", "ConcatDataset"):
        loader.dataset = loader.dataset.get("dataset") or loader.dataset.datasets[0]
    (dataset,) = datasets_in(loader)
    steps = [step for step in dataset.pipeline if not str(step.type).startswith("Load")]
    dataset.clear()
    dataset.update(
        ConfigDict(
            type="LeafCropDataset",
            data_root=data.root.as_posix(),
            size=size,
            pipeline=[dict(type="LoadCachedCrop"), *steps],
        )
    )
    _scale_lengths(loader, min(size) / min(width, height))
    for step in parts_of(loader):
        if step.get("type") in ("Resize", "RandomResize") and np.ndim(step.get("scale")) == 1:
            step.scale = size
        elif step.get("type") == "RandomCrop":
            step.crop_size = size[::-1]
    model.data_preprocessor.update(size=size[::-1], size_divisor=None)
    changes = ["Photos are scaled to the input size, and the lengths in its augmentation follow."]
    if (model.get("test_cfg") or {}).get("mode") != "whole":
        model.test_cfg = dict(mode="whole")
        changes.append("It predicts in one piece, without sliding windows.")
    return changes


def _scale_lengths(loader: Any, factor: float) -> None:
    for step in parts_of(loader):
        for key in _LENGTHS.get(step.get("type"), ()):
            if step.get(key):
                step[key] = _scaled(step[key], factor)


def _scaled(length: Any, factor: float) -> Any:
    if isinstance(length, list | tuple):
        return type(length)(_scaled(one, factor) for one in length)
    return max(1, round(length * factor))
