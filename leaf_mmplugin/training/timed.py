"""Training one stage from a `fit` config, for a time."""

import time
from dataclasses import dataclass
from pathlib import Path

from mmengine.config import Config
from mmengine.device import get_device

from leaf_mmplugin.core.progress import say
from leaf_mmplugin.core.shipped import shipped_config
from leaf_mmplugin.engine.config.facts import dataset_of, role_of
from leaf_mmplugin.formats.model_folder import Role
from leaf_mmplugin.formats.voc.folder import VocFolder
from leaf_mmplugin.training.config import load_config, set_input_size
from leaf_mmplugin.training.fit_plan import Plan
from leaf_mmplugin.training.runner import open_runner

__all__ = ["TimedRun", "timed_config", "train_until"]

_LARGEST_CPU_BATCH = 4  # the paper's batches would leave a short budget too few steps
_SECONDS_BETWEEN_COPIES = 60  # from which a killed fit goes on


@dataclass(frozen=True)
class TimedRun:
    in_full: bool
    """False if Ctrl-C ended it."""
    losses: list[float]


def timed_config(role: Role, recipe: str, data: VocFolder, plan: Plan) -> Config:
    cfg = load_config(shipped_config(f"fit/{recipe.replace('-', '_')}_{role}.py"), data.root)
    cfg.default_hooks.update(param_scheduler=None, checkpoint=None)
    cfg.default_hooks.logger.interval = 50
    cfg.default_hooks.model_folder.every_seconds = _SECONDS_BETWEEN_COPIES
    cfg.log_processor = dict(by_epoch=False)
    cfg.train_dataloader.sampler.type = "InfiniteSampler"
    if recipe != "paper":
        set_input_size(cfg, plan.detector_size if role == "detector" else plan.segmenter_size)
        if role == "segmenter" and plan.shallow:
            cfg.model.backbone.layers = (1, 1, 1, 1)
        if role == "segmenter" and plan.window:
            dataset_of(cfg).pipeline[0].window = (plan.window, plan.window)
            cfg.train_dataloader.batch_size *= 2
    elif get_device() != "cuda":
        cfg.train_dataloader.batch_size = _LARGEST_CPU_BATCH
    return cfg


def train_until(cfg: Config, work_dir: Path, deadline: float, title: str | None = None) -> TimedRun:
    """Train until `time.monotonic()` reaches `deadline`."""
    (width, height), title = dataset_of(cfg).size, title or role_of(cfg)
    say(f"Training the {title} at {width} x {height} px.")
    cfg.work_dir = work_dir.as_posix()
    cfg.train_cfg.update(seconds=deadline - time.monotonic(), title=title)
    with open_runner(cfg) as runner:
        runner.train()
    losses = runner.message_hub.log_scalars.get("train/loss")
    return TimedRun(not runner.train_loop.interrupted, losses.data[0].tolist() if losses else [])
