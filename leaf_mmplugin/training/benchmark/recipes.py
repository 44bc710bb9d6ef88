"""What a benchmark trains: each config as its author wrote it, but for the data and the budget."""

import copy
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from mmengine.config import Config
from mmengine.device import get_device

from leaf_mmplugin.core.errors import UsageError
from leaf_mmplugin.core.sampling import spread
from leaf_mmplugin.core.shipped import model_path, shipped_config
from leaf_mmplugin.engine.config.completion import complete
from leaf_mmplugin.engine.config.facts import dataset_of, leaf_datasets, role_of, stage_of
from leaf_mmplugin.formats.voc.folder import VocFolder
from leaf_mmplugin.models.graphs import DetectorGraph, SegmenterGraph
from leaf_mmplugin.models.stored import build_network, without_starting_weights
from leaf_mmplugin.training.benchmark.budget import Budget, is_steered_by_validation, lay_over
from leaf_mmplugin.training.benchmark.data import Size, put_on_data
from leaf_mmplugin.training.config import read_config, stage_in
from leaf_mmplugin.training.runner import DownloadError, fetch_starting_weights
from leaf_mmplugin.training.zoo import adapted_model, cost_of, names_starting_weights, try_a_step

__all__ = ["Recipe", "Terms", "detector_recipe", "segmenter_recipes"]

_PHOTOS_FOR_THE_THRESHOLD = 200
_ESSENTIALS = dict(
    train_dataloader="data pipeline", optim_wrapper="optimizer", train_cfg="schedule"
)


@dataclass(frozen=True)
class Terms:
    """What all segmenters of a benchmark share. Without a `size`, each keeps its own."""

    data: VocFolder
    budget: Budget
    size: Size | None = None
    pretrained: bool = True
    options: Mapping[str, Any] = field(default_factory=dict)
    detector_iters: int | None = None

    def __str__(self) -> str:
        size = "" if self.size is None else " at {} x {} px".format(*self.size)
        return f"{self.budget}{size}" + ("" if self.pretrained else ", from scratch")


@dataclass(frozen=True)
class Recipe:
    """A complete config that lacks only its seed, and what the tables say about it."""

    cfg: Config
    pretrained: bool
    size: Size
    parameters: int
    flops: int
    changes: list[str]


def segmenter_recipes(name: str, path: Path, terms: Terms, two_stages: bool) -> dict[str, Recipe]:
    """One for "whole" photos, and with `two_stages` one for "crops". Each has tried a step."""
    source = _read(path, terms.data, terms.options)
    if role_of(source) != "segmenter":
        raise UsageError(f"{path}: is a detector's config. Give it to --detector.")
    shared = [f"Its config is {path.name}."] * (name != path.stem)
    shared += [f"The plan sets {key} to {value}." for key, value in terms.options.items()]
    shared += _fill_in(source, terms.data)
    adapted_model(source, len(terms.data.classes), shared)
    recipes, costs, pretrained = {}, {}, None
    for view in ("whole", "crops")[: 1 + two_stages]:
        cfg = copy.deepcopy(source)
        changes = put_on_data(cfg, terms.data, terms.size, crops=view == "crops")
        changes += _finish(cfg, terms.budget, validation_photos=1)
        stage = stage_of(cfg, Path())
        if stage.size not in costs:
            network = try_a_step(stage.config, stage.size)
            costs[stage.size] = cost_of(SegmenterGraph(network), stage.size)
        if pretrained is None:
            pretrained = terms.pretrained and _has_starting_weights(cfg, shared)
        _choose_start(cfg, pretrained)
        changes = list(dict.fromkeys([*shared, *changes]))
        recipes[view] = Recipe(cfg, pretrained, stage.size, *costs[stage.size], changes)
    return recipes


def detector_recipe(path: Path, terms: Terms) -> Recipe:
    cfg = _read(path, terms.data, {})
    if role_of(cfg) != "detector" or not leaf_datasets(cfg, "train"):
        raise UsageError(f"{path}: is not a detector's config over _base_/datasets/leaf_boxes.py.")
    budget = Budget(terms.detector_iters) if terms.detector_iters else terms.budget
    changes = _finish(cfg, budget, _PHOTOS_FOR_THE_THRESHOLD)
    pretrained = terms.pretrained and bool(
        cfg.get("load_from") or names_starting_weights(cfg.model)
    )
    _choose_start(cfg, pretrained)
    stage = stage_of(cfg, Path())
    cost = cost_of(DetectorGraph(build_network(stage.config, "detector")), stage.size)
    return Recipe(cfg, pretrained, stage.size, *cost, changes)


def _read(path: Path, data: VocFolder, options: Mapping[str, Any]) -> Config:
    cfg = read_config(path, None, options)
    if leaf_datasets(cfg, "train"):
        cfg = read_config(path, data.root, options)
    return cfg


def _fill_in(cfg: Config, data: VocFolder) -> list[str]:
    """A config may hold little more than a model."""
    changes = []
    cfg.setdefault("default_scope", "mmseg")
    if "plugin_hooks" not in cfg:  # they check and speed up a training, and change no result
        cfg.plugin_hooks = Config.fromfile(shipped_config("_base_/runtime.py")).plugin_hooks
    for key, part in _ESSENTIALS.items():
        if not cfg.get(key):
            usual = read_config(shipped_config("_base_/leaf_recipe.py"), data.root, None)
            cfg[key] = usual[key]
            if key == "train_cfg":
                cfg.param_scheduler = [dict(type="PolyLR", power=0.9, by_epoch=True)]
            changes.append(f"It has no {part}, and takes the leaf paper's.")
    return changes


def _finish(cfg: Config, budget: Budget, validation_photos: int) -> list[str]:
    """The last validation stores the weights, with their moving average if the config keeps one,
    and sets a detector's threshold. It runs on training photos, so that val chooses nothing.
    """
    changes = []
    if is_steered_by_validation(cfg):
        changes.append("Its scores on val steer its training, so only those on test are fair.")
    else:
        photos = range(len(VocFolder(Path(dataset_of(cfg, "val").data_root)).samples("train")))
        dataset_of(cfg, "val").update(split="train", indices=spread(photos, validation_photos))
    if cfg.optim_wrapper.get("type") == "AmpOptimWrapper" and get_device() != "cuda":
        cfg.optim_wrapper.type = "MixedPrecisionOptimWrapper"
        for key in ("loss_scale", "dtype"):
            cfg.optim_wrapper.pop(key, None)
        changes.append("Its fp16 needs a GPU, so it trains in bf16 or fp32.")
    cfg.resume, cfg.launcher = False, "none"
    complete(cfg)
    cfg.default_hooks.model_folder = dict(type="ModelFolderHook", key="last")
    return changes + lay_over(cfg, budget)


def _has_starting_weights(cfg: Config, changes: list[str]) -> bool:
    if not names_starting_weights(cfg.model):
        return bool(cfg.get("load_from"))
    try:
        fetch_starting_weights(cfg.model)
    except DownloadError:
        changes.append("Its starting weights cannot be downloaded, so it trains from scratch.")
        return False
    return True


def _choose_start(cfg: Config, pretrained: bool) -> None:
    if not pretrained:
        cfg.model, cfg.load_from = without_starting_weights(cfg.model), None
    elif (source := cfg.get("load_from")) and model_path(source).is_dir():
        cfg.load_from = stage_in(Path(source), cfg).weights.as_posix()
