"""Training one network from a config, as MMSeg's train script does."""

import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
from mmengine.config import Config
from mmengine.registry import RUNNERS
from mmengine.runner import Runner

from leaf_mmplugin.apis.configuration import load_config, stage_in
from leaf_mmplugin.engine.run_facts import data_of
from leaf_mmplugin.errors import UsageError
from leaf_mmplugin.formats.model_folder import MODEL_FILE
from leaf_mmplugin.formats.voc_check import quick_check
from leaf_mmplugin.models.stored import without_starting_weights

__all__ = ["build_runner", "explained_downloads", "start_from_weights", "train"]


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
    resumable = (folder / "last_checkpoint").exists()
    if (resumable or (folder / MODEL_FILE).exists()) and not (cfg.resume or overwrite):
        raise UsageError(
            f"{folder}: holds an earlier run. "
            "Add --resume or --overwrite, or give another --work-dir."
        )
    start_from = start_from or cfg.get("load_from")
    if cfg.resume and resumable and not cfg.get("load_from"):
        cfg.model = without_starting_weights(cfg.model)
    elif start_from:
        cfg.resume = cfg.resume and bool(cfg.get("load_from"))
        start_from_weights(cfg, start_from)
    if amp:
        on_cuda = torch.cuda.is_available()
        cfg.optim_wrapper.type = "AmpOptimWrapper" if on_cuda else "MixedPrecisionOptimWrapper"
    if "classes" in cfg.get("default_hooks", {}):
        quick_check(data_of(cfg))
    build_runner(cfg).train()
    return folder


def start_from_weights(cfg: Config, source: Path | str) -> None:
    """Begin with a trained model's weights. Layers sized by other classes start afresh."""
    cfg.load_from = str(source)
    if Path(source).is_dir() or Path(source).suffix == ".pt":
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
    with explained_downloads():
        return RUNNERS.build(cfg) if "runner_type" in cfg else Runner.from_cfg(cfg)


@contextmanager
def explained_downloads() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        if type(error).__module__.startswith(("huggingface_hub", "httpx")):
            raise UsageError(
                "The backbone's ImageNet weights cannot be downloaded from huggingface.co. Go "
                "online once, or train without them: `fit --no-pretrained`, or `train "
                "--cfg-options model.backbone.pretrained=False`."
            ) from error
        raise
