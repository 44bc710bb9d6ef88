"""The short way: both stages, within a time, into one model folder."""

import io
import math
import tempfile
import time
from contextlib import redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import torch
from mmengine.config import Config

from leaf_mmplugin.apis.configuration import load_config, splits_of, stage_in
from leaf_mmplugin.apis.fit_plan import Plan, plan_fit
from leaf_mmplugin.apis.packing import assemble_model, check_model_output
from leaf_mmplugin.apis.training import build_runner, explained_downloads
from leaf_mmplugin.engine.classes_from_data import set_class_count
from leaf_mmplugin.engine.model_folder_hook import BEST_METRICS
from leaf_mmplugin.engine.run_facts import classes_of, dataset_of
from leaf_mmplugin.errors import UsageError
from leaf_mmplugin.formats.model_folder import Role, read_model, write_model
from leaf_mmplugin.formats.output import atomic_folder
from leaf_mmplugin.formats.voc import VocFolder
from leaf_mmplugin.formats.voc_check import quick_check
from leaf_mmplugin.models.stored import build_network, trusted_config
from leaf_mmplugin.parallel import core_count
from leaf_mmplugin.progress import say
from leaf_mmplugin.shipped import shipped_config

__all__ = ["Fitted", "Recipe", "fit"]

Recipe = Literal["fast", "paper", "canopy"]

_SECONDS_TO_START_AND_STOP = 12  # importing the libraries, building and storing the networks
_VALIDATION_SHARE = 0.03
_FEWEST_VALIDATION_PHOTOS = 16
_GPU_IN_PAIRS_OF_CORES = 30
_LARGEST_CPU_BATCH = 8  # one step of 32 photos would take much of a short budget


@dataclass(frozen=True)
class Fitted:
    """`scores` holds each stage's validation scores; the segmenter's are with the detector."""

    model: Path
    scores: dict[Role, dict[str, float]]


def fit(
    data: Path | str,
    *,
    out: Path | str,
    minutes: float = 10,
    recipe: Recipe = "fast",
    start_from: Path | str | None = None,
    pretrained: bool = True,
    overwrite: bool = False,
) -> Fitted:
    """Train a model on `data` in about `minutes`, keeping each stage's best on validation."""
    if not 0 < minutes < math.inf:
        raise UsageError(f"--minutes {minutes}: give a time above zero.")
    deadline = time.monotonic() + 60 * minutes - min(_SECONDS_TO_START_AND_STOP, 15 * minutes)
    folder, out = VocFolder(Path(data)), Path(out)
    check_model_output(out, overwrite, [folder.root, *([Path(start_from)] if start_from else [])])
    quick_check(folder)
    speed = _GPU_IN_PAIRS_OF_CORES if torch.cuda.is_available() else core_count() / 2
    one_stage = folder.kind == "cover" or recipe == "canopy"
    plan = plan_fit(folder, minutes * speed, one_stage)
    if one_stage and recipe == "fast":
        recipe = "canopy"
    roles: list[Role] = ["segmenter"] if one_stage else ["detector", "segmenter"]
    configs = {role: _configure(role, recipe, folder, plan, minutes * speed) for role in roles}
    if not pretrained:
        configs["segmenter"].model.backbone.pretrained = False
    if start_from:
        _start_from(Path(start_from), configs)
    with explained_downloads():  # fail now, not after the detector's minutes
        build_network(configs["segmenter"].model, "segmenter")

    log, scores, detector = io.StringIO(), {}, None
    with tempfile.TemporaryDirectory() as work, redirect_stdout(log):
        for role, cfg in configs.items():
            share = 1 if role == "segmenter" else plan.detector_share if recipe == "fast" else 0.5
            cfg.work_dir = Path(work, role).as_posix()
            if detector and cfg.val_cfg:
                cfg.val_cfg.detector = detector
            scores[role] = _train_stage(cfg, role, share, deadline)
            detector = cfg.work_dir if role == "detector" else detector
        with atomic_folder(out) as draft:
            write_model(draft, assemble_model(Path(work, "segmenter"), detector))
            (draft / "training.log").write_text(log.getvalue(), "utf-8")
    return Fitted(out, scores)


def _configure(role: Role, recipe: Recipe, data: VocFolder, plan: Plan, minutes: float) -> Config:
    cfg = load_config(shipped_config(f"fit/{recipe}_{role}.py"), data.root)
    cfg.default_hooks.update(param_scheduler=None, checkpoint=None)
    cfg.default_hooks.logger.interval = 50
    cfg.log_processor = dict(by_epoch=False)
    cfg.train_dataloader.sampler.type = "InfiniteSampler"
    if recipe != "paper":
        _set_canvas(cfg, plan.detector_size if role == "detector" else plan.segmenter_size)
        if role == "segmenter" and plan.window:
            dataset_of(cfg).pipeline[0].window = (plan.window, plan.window)
            cfg.train_dataloader.batch_size *= 2
    elif not torch.cuda.is_available():
        cfg.train_dataloader.batch_size = min(cfg.train_dataloader.batch_size, _LARGEST_CPU_BATCH)
    if photos := len(data.samples("val")):
        affordable = _VALIDATION_SHARE * 60 * minutes / plan.seconds_per_validation_photo
        count = min(photos, max(_FEWEST_VALIDATION_PHOTOS, int(affordable)))
        dataset_of(cfg, "val").indices = [index * photos // count for index in range(count)]
    else:
        cfg.val_cfg = cfg.val_dataloader = cfg.val_evaluator = None
    return cfg


def _set_canvas(cfg: Config, size: tuple[int, int]) -> None:
    for split in splits_of(cfg):
        if "size" in dataset_of(cfg, split):
            dataset_of(cfg, split).size = size


def _start_from(source: Path, configs: dict[Role, Config]) -> None:
    """Each stage that `source` holds takes its network and its weights from there."""
    held = ["detector"] if source.is_file() else list(read_model(source).stages)
    if not configs.keys() & held:
        raise UsageError(f"{source}: holds only a detector, and this recipe trains none.")
    for role, cfg in configs.items():
        if role in held:
            stage = stage_in(source, cfg)
            cfg.model, cfg.load_from = trusted_config(stage), str(stage.weights)
            set_class_count(cfg.model, len(classes_of(cfg)))


def _train_stage(cfg: Config, role: Role, share: float, deadline: float) -> dict[str, float]:
    width, height = dataset_of(cfg).size
    say(f"Training the {role} at {width} x {height} px.")
    cfg.train_cfg.update(seconds=share * (deadline - time.monotonic()), title=role)
    runner = build_runner(cfg)
    runner.train()
    return runner.message_hub.get_info(BEST_METRICS) or {}
