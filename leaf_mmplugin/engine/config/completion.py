"""Filling in what a config leaves to its data, so that the saved config stands alone."""

import copy
from collections.abc import Iterator
from dataclasses import fields
from pathlib import Path
from typing import Any

from mmengine.config import Config
from mmengine.runner import Runner

from leaf_mmplugin.core.errors import UsageError
from leaf_mmplugin.core.progress import say
from leaf_mmplugin.datasets.crops import loads_patches, view_for
from leaf_mmplugin.datasets.photos import metainfo_of
from leaf_mmplugin.engine.config.facts import (
    classes_of,
    data_of,
    dataset_of,
    leaf_datasets,
    model_of,
    prepares_as_in_training,
    role_of,
    splits_of,
)
from leaf_mmplugin.formats.model_folder import Postprocess
from leaf_mmplugin.formats.voc.folder import VocFolder, find_voc_root
from leaf_mmplugin.models.backbones.by_name import fit_to_backbone
from leaf_mmplugin.models.class_count import prepare_class_weights, set_class_count

__all__ = ["complete", "complete_in_every_runner"]

_REGISTER = "leaf_mmplugin.register"
_BY_ITERATION = ("IterBasedTrainLoop", "QuickResumeTrainLoop")
_STOCK_HOOKS = ("runtime_info", "timer", "sampler_seed", "logger", "param_scheduler", "checkpoint")
_DEFAULT_VAL_INTERVAL = 1000  # IterBasedTrainLoop's


def complete_in_every_runner() -> None:
    """MMSeg's scripts hand a config straight to Runner.from_cfg, which builds the model and saves
    the config before any hook runs. So this is the one place that all launchers pass in time.
    """
    stock = Runner.from_cfg.__func__  # type: ignore[attr-defined]

    def from_cfg(cls: type[Runner], cfg: Any) -> Runner:
        if leaf_datasets(cfg):
            cfg = copy.deepcopy(cfg if isinstance(cfg, Config) else Config(cfg))
            complete(cfg)
            # None turns a hook off, but a Runner takes that only for its own hooks.
            hooks = cfg.default_hooks.items()
            cfg.default_hooks = {name: one for name, one in hooks if one or name in _STOCK_HOOKS}
        return stock(cls, cfg)

    Runner.from_cfg = classmethod(from_cfg)  # type: ignore[assignment, method-assign]


def complete(cfg: Config) -> None:
    """A config without one of our data sets is left alone, and so is one that is complete."""
    if not leaf_datasets(cfg):
        return
    _complete_data(cfg)
    classes = classes_of(cfg)
    cfg.metainfo = metainfo_of(classes, data_of(cfg)) | _given_palette(cfg)
    set_class_count(cfg.model, len(classes))
    _complete_schedule(cfg)
    _complete_hooks(cfg)
    _complete_sync_bn(cfg)
    if role_of(cfg) == "detector":
        trained = dataset_of(cfg)
        for dataset in leaf_datasets(cfg, "val", "test"):  # it is scored as it is trained
            dataset.update(size=trained.size, per_species=trained.get("per_species", False))
        return
    prepare_class_weights(cfg.model, classes)
    fit_to_backbone(model_of(cfg))
    if (cfg.get("visualizer") or {}).get("type") == "SegLocalVisualizer":
        cfg.visualizer.type = "LeafVisualizer"
    _complete_view(cfg)
    _complete_pipelines(cfg)
    _complete_postprocess(cfg)
    for split in splits_of(cfg):
        if split != "train":
            _choose_loop(cfg, split)
            _share_score_names(cfg.get(f"{split}_evaluator"))


def _given_palette(cfg: Config) -> dict[str, Any]:
    given = leaf_datasets(cfg)[0].get("metainfo") or {}
    return dict(palette=given["palette"]) if "palette" in given else {}


def _complete_data(cfg: Config) -> None:
    for split in splits_of(cfg):
        datasets = leaf_datasets(cfg, split)
        for dataset in datasets:
            dataset.data_root = Path(dataset.data_root).expanduser().absolute().as_posix()
            dataset.setdefault("split", Path(dataset.get("ann_file") or split).stem)
        roots = (Path(dataset.data_root) for dataset in datasets)
        folders = [VocFolder(root) for root in roots if len(datasets) > 1 and find_voc_root(root)]
        for one in folders[1:]:
            if (one.classes, one.kind) != (folders[0].classes, folders[0].kind):
                raise UsageError(
                    f"{one.root}: has the {one.kind} classes {one.classes}, but {folders[0].root} "
                    f"has the {folders[0].kind} classes {folders[0].classes}. Convert both with "
                    "the same --classes and --kind."
                )
    cfg.data_root = leaf_datasets(cfg)[0].data_root


def _complete_schedule(cfg: Config) -> None:
    """Our configs count epochs, so all that goes with counting steps follows the loop."""
    for split in set(splits_of(cfg)) - {"train"}:
        cfg[f"{split}_cfg"] = dict(type=f"{split.title()}Loop") | (cfg.get(f"{split}_cfg") or {})
    loop = cfg.get("train_cfg") or {}
    by_epoch = loop.get("type") not in _BY_ITERATION and loop.get("by_epoch", True)
    if checkpoint := (cfg.get("default_hooks") or {}).get("checkpoint"):
        by_epoch_too = checkpoint.setdefault("by_epoch", by_epoch)
        steps = loop.get("val_interval", _DEFAULT_VAL_INTERVAL)
        checkpoint.setdefault("interval", 1 if by_epoch_too else steps)
    if not by_epoch:
        cfg.log_processor = dict(by_epoch=False) | (cfg.get("log_processor") or {})
        if (cfg.train_dataloader.get("sampler") or {}).get("type") == "DefaultSampler":
            cfg.train_dataloader.sampler.type = "InfiniteSampler"
            cfg.train_dataloader.sampler.pop("round_up", None)


def _complete_hooks(cfg: Config) -> None:
    best = "mAP50-95" if role_of(cfg) == "detector" else "mIoU"
    ours = dict(
        classes=dict(type="ClassesFromDataHook"),
        single_sample=dict(type="SingleSampleHook"),
        gather=dict(type="GatherResultsHook"),
        model_folder=dict(type="ModelFolderHook", key=best),
    )
    hooks = cfg.default_hooks = cfg.get("default_hooks") or {}
    for name, hook in (ours | cfg.pop("plugin_hooks", {})).items():
        given = hooks.get(name, {})
        cfg.default_hooks[name] = None if given is None else {**hook, **given}
    custom = cfg.get("custom_imports") or {}
    imports = custom.get("imports") or []
    imports = [imports] if isinstance(imports, str) else imports
    cfg.custom_imports = {**custom, "imports": list(dict.fromkeys([_REGISTER, *imports]))}


def _complete_sync_bn(cfg: Config) -> None:
    """MMEngine's own option is handed to our wrapper, which converts timm's layers rightly."""
    wrapper = cfg.get("model_wrapper_cfg") or {}
    if cfg.get("sync_bn") == "torch" and wrapper.get("type") == "LeafDataParallel":
        cfg.sync_bn, wrapper["sync_bn"] = None, True


def _complete_view(cfg: Config) -> None:
    datasets = leaf_datasets(cfg, "train")
    views: set[Any] = set()
    for dataset in datasets:
        if "size" not in dataset:
            views.add(None)
            continue
        if dataset.get("margin") is not None and not loads_patches(dataset.get("pipeline", [])):
            say("The train_pipeline loads whole photos, so this model will use no detector.")
            dataset.margin = None
        size = dataset.size
        if views and isinstance(size, int) and size == max(datasets[0].get("size", [0])):
            size = datasets[0].size  # the parts of a ConcatDataset take the shape of the first
        if isinstance(size, int) or find_voc_root(Path(dataset.data_root)):
            view = view_for(data_of(cfg), size, dataset.get("margin"))
            dataset.update(size=view.size, margin=view.margin)
        views.add(None if dataset.margin is None else (tuple(dataset.size), dataset.margin))
    if len(views) > 1:
        raise UsageError("The training data sets differ in `size` or `margin`. Give all the same.")


def _complete_pipelines(cfg: Config) -> None:
    scored = leaf_datasets(cfg, "test", "val")
    if not cfg.get("test_pipeline") and scored and not prepares_as_in_training(cfg):
        cfg.test_pipeline = scored[0].pipeline
    cfg.setdefault("tta_model", dict(type="SegTTAModel"))
    pipelines = [cfg.get(f"{name}_pipeline") for name in ("train", "test", "tta")]
    size = dataset_of(cfg).get("size")
    for step in _steps_in([pipelines, leaf_datasets(cfg)]):
        if step.get("type") == "ResizeToInput" and size:
            step["scale"] = tuple(size)
        if step.get("reduce_zero_label"):  # class 0 is the background, and is scored
            step["reduce_zero_label"] = False


def _steps_in(config: Any) -> Iterator[Any]:
    if isinstance(config, dict):
        yield config
        config = list(config.values())
    if isinstance(config, list | tuple):
        for item in config:
            yield from _steps_in(item)


def _complete_postprocess(cfg: Config) -> None:
    names = [field.name for field in fields(Postprocess)]
    given = cfg.get("postprocess") or {}
    if unknown := set(given) - set(names):
        raise UsageError(f"The config's postprocess has {sorted(unknown)}. It takes {names}.")
    default = prepares_as_in_training(cfg)
    cfg.postprocess = {name: default if given.get(name) is None else given[name] for name in names}


def _choose_loop(cfg: Config, split: str) -> None:
    """MMSeg's own loop, unless leaves are cropped or masks are post-processed."""
    loop, stock = cfg[f"{split}_cfg"], f"{split.title()}Loop"
    as_in_training = prepares_as_in_training(cfg)
    if loop.type not in (stock, f"WholePhoto{stock}"):
        return
    if not (as_in_training or any(cfg.postprocess.values()) or loop.get("mirror")):
        if loop.pop("detector", None) not in (None, "none"):
            raise UsageError(f"This model trains on whole photos. Leave out {split}_cfg.detector.")
        loop.type = stock
        loop.pop("mirror", None)
        return
    loop.type = f"WholePhoto{stock}"
    augments = split == "test" and "module" in cfg.model
    if augments:  # as MMSeg's test.py arranges it for --tta
        say("With crops or post-processing, test-time augmentation averages over mirror images.")
        cfg.model, loop.mirror = cfg.model.module, True
    for dataset in leaf_datasets(cfg, split):
        if as_in_training:
            if "'Resize'" in repr(dataset.get("pipeline")) and not augments:
                say(f"The {split} pipeline is not used: photos are prepared as in training.")
            dataset.pipeline = [dict(type="PackWholePhoto")]
        elif augments:
            dataset.pipeline = cfg.test_pipeline


def _share_score_names(evaluator: Any) -> None:
    """An Evaluator refuses two scores of one name, so ours leave theirs to MMSeg's IoUMetric."""
    metrics = evaluator.get("metrics") if isinstance(evaluator, dict) else evaluator
    unprefixed = {one.get("type"): one for one in metrics or [] if not one.get("prefix")}
    if {"IoUMetric", "BFScoreMetric"} <= unprefixed.keys():
        chosen = unprefixed["IoUMetric"].get("iou_metrics", ["mIoU"])
        taken = dict(aAcc=True, mIoU="mIoU" in chosen, mAcc="mIoU" in chosen or "mDice" in chosen)
        unprefixed["BFScoreMetric"]["leave_out"] = [name for name in taken if taken[name]]
