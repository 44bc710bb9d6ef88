"""Training one network from a config, as MMSeg's train script does."""

import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.error import URLError

import torch
from mmengine.config import Config
from mmengine.logging import MMLogger
from mmengine.registry import RUNNERS
from mmengine.runner import Runner

from leaf_mmplugin.apis.configuration import load_config, stage_in
from leaf_mmplugin.engine.distributed import join_processes
from leaf_mmplugin.engine.resuming import checkpoints_in
from leaf_mmplugin.engine.run_facts import data_of
from leaf_mmplugin.errors import LeafError, UsageError
from leaf_mmplugin.formats.model_folder import MODEL_FILE
from leaf_mmplugin.formats.voc_check import quick_check
from leaf_mmplugin.models.stored import build_network, without_starting_weights
from leaf_mmplugin.shipped import model_path

__all__ = ["DownloadError", "build_runner", "fetch_starting_weights", "train"]


class DownloadError(LeafError):
    """Starting weights cannot be fetched."""


def train(
    config: Path | str,
    data: Path | str | None = None,
    *,
    work_dir: Path | str | None = None,
    resume: bool = False,
    start_from: Path | str | None = None,
    amp: bool = False,
    overwrite: bool = False,
    launcher: str = "none",
    options: Mapping[str, Any] | None = None,
) -> Path:
    """Train, and return the work directory, which `predict` and `pack` take as a model."""
    cfg = load_config(config, data, options)
    cfg.work_dir, cfg.launcher = str(work_dir or cfg.work_dir), launcher
    cfg.resume = resume or cfg.get("resume", False)
    folder = Path(cfg.work_dir)
    checkpoints = checkpoints_in(folder)
    if (checkpoints or (folder / MODEL_FILE).exists()) and not (cfg.resume or overwrite):
        raise UsageError(
            f"{folder}: holds an earlier run. "
            "Add --resume or --overwrite, or give another --work-dir."
        )
    if cfg.resume and checkpoints:
        cfg.model, cfg.load_from = without_starting_weights(cfg.model), str(checkpoints[-1])
    elif start_from := start_from or cfg.get("load_from"):
        # As in MMSeg, --resume with a checkpoint in load_from goes on from that one.
        cfg.resume = cfg.resume and str(cfg.get("load_from")).endswith(".pth")
        _start_from(cfg, start_from)
    elif cfg.resume and (folder / MODEL_FILE).exists():
        raise UsageError(f"{folder}: has no checkpoint to resume. Give it to --start-from instead.")
    else:
        cfg.resume = False
    if amp:
        on_cuda = torch.cuda.is_available()
        cfg.optim_wrapper.type = "AmpOptimWrapper" if on_cuda else "MixedPrecisionOptimWrapper"
    if "classes" in cfg.get("default_hooks", {}):
        quick_check(data_of(cfg))
    runner = build_runner(cfg)
    if overwrite and not cfg.resume and runner.rank == 0:
        for stale in checkpoints:  # --resume would take them for this run's
            if stale.resolve() != Path(cfg.get("load_from") or "").resolve():
                stale.unlink()
    runner.train()
    return folder


def _start_from(cfg: Config, source: Path | str) -> None:
    """Begin with a trained model's weights. Layers sized by other classes start afresh."""
    cfg.load_from = str(source)
    if model_path(source).is_dir() or Path(source).suffix == ".pt":
        stage = stage_in(Path(source), cfg)
        cfg.load_from = str(stage.weights)
        if "scale" in stage.config and "scale" in cfg.model:
            cfg.model.scale = stage.config["scale"]


def build_runner(cfg: Config) -> Runner:
    # MMEngine shares its logger, message hub and visualizer among Runners that name them alike.
    name = f"{Path(cfg.work_dir).name}_{uuid.uuid4().hex[:6]}"
    cfg.setdefault("experiment_name", name)
    if cfg.get("visualizer"):
        cfg.visualizer.name = name
    join_processes(cfg.get("launcher", "none"), cfg.get("env_cfg", {}).get("dist_cfg", {}))
    with _explained_downloads():
        return RUNNERS.build(cfg) if "runner_type" in cfg else Runner.from_cfg(cfg)


def fetch_starting_weights(model: Mapping[str, Any]) -> None:
    """Download a segmenter's ImageNet weights now, so that no training waits on a failure."""
    MMLogger.get_instance(uuid.uuid4().hex, log_level="ERROR")  # or every tensor gets a line
    with _explained_downloads():
        build_network(model, "segmenter").init_weights()


@contextmanager
def _explained_downloads() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        if isinstance(error, URLError) or type(error).__module__.startswith(("hugging", "httpx")):
            raise DownloadError(
                "The backbone's ImageNet weights cannot be downloaded. Go online once, or train "
                "without them: `fit --no-pretrained`, or `train --cfg-options "
                "model.backbone.pretrained=False`."
            ) from error
        raise
