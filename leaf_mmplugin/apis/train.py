"""Training one network from a config, as MMSeg's train script does."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from mmengine.config import Config
from mmengine.device import get_device

from leaf_mmplugin.core.errors import UsageError
from leaf_mmplugin.core.shipped import model_path
from leaf_mmplugin.engine.config.facts import leaf_datasets
from leaf_mmplugin.engine.distributed import join_processes
from leaf_mmplugin.engine.loops.resuming import checkpoints_in
from leaf_mmplugin.formats.model_folder import MODEL_FILE
from leaf_mmplugin.formats.voc.check import quick_check
from leaf_mmplugin.formats.voc.folder import VocFolder
from leaf_mmplugin.models.stored import without_starting_weights
from leaf_mmplugin.training.config import load_config, stage_in
from leaf_mmplugin.training.runner import open_runner
from leaf_mmplugin.training.work_dir import clear_checkpoints, work_directory

__all__ = ["train"]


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
        cfg.model = without_starting_weights(cfg.model, keep="feature_cache")
        cfg.load_from = str(checkpoints[-1])
    elif start_from := start_from or cfg.get("load_from"):
        # As in MMSeg, --resume with a checkpoint in load_from goes on from that one.
        cfg.resume = cfg.resume and str(cfg.get("load_from")).endswith(".pth")
        _start_from(cfg, start_from)
    elif cfg.resume and (folder / MODEL_FILE).exists():
        raise UsageError(f"{folder}: has no checkpoint to resume. Give it to --start-from instead.")
    else:
        cfg.resume = False
    if amp:
        on_cuda = get_device() == "cuda"
        cfg.optim_wrapper.type = "AmpOptimWrapper" if on_cuda else "MixedPrecisionOptimWrapper"
        if not on_cuda:
            cfg.optim_wrapper.pop("loss_scale", None)  # bf16 needs none
    for root in dict.fromkeys(dataset.data_root for dataset in leaf_datasets(cfg, "train", "val")):
        quick_check(VocFolder(Path(root)))
    join_processes(launcher, cfg.get("env_cfg", {}).get("dist_cfg", {}))
    with work_directory(folder, cfg.resume) as ledger:
        ledger.inherit(ledger.protected([folder / Path(cfg.filename).name]))
        with open_runner(cfg) as runner:
            if overwrite and not cfg.resume and runner.rank == 0:
                clear_checkpoints(ledger, but=Path(cfg.get("load_from") or ""))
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
