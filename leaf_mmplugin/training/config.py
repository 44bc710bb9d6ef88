"""A config file made ready for this data and this computer."""

import copy
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from mmengine.config import Config
from mmengine.device import get_device

import leaf_mmplugin.register  # noqa: F401  (a config may use our components without naming them)
from leaf_mmplugin.core.errors import UsageError
from leaf_mmplugin.core.parallel import core_count
from leaf_mmplugin.core.shipped import CONFIG_PREFIX, model_path, shipped_config
from leaf_mmplugin.deploy.assembly import detector_stage
from leaf_mmplugin.engine.config.completion import complete
from leaf_mmplugin.engine.config.facts import datasets_in, leaf_datasets, role_of, splits_of
from leaf_mmplugin.formats.model_folder import Stage, read_model

__all__ = ["load_config", "read_config", "set_input_size", "stage_in"]


def load_config(
    config: Path | str, data: Path | str | None = None, options: Mapping[str, Any] | None = None
) -> Config:
    """Read `config`, point it at `data`, apply `options` as --cfg-options, and complete it.

    The result suits any Runner, and MMSeg's `init_model`.
    """
    cfg = read_config(config, data, options)
    complete(cfg)
    return cfg


def read_config(
    config: Path | str, data: Path | str | None, options: Mapping[str, Any] | None
) -> Config:
    """As `load_config`, but not yet completed."""
    path = _find(str(config))
    cfg = Config.fromfile(path)
    default_root = cfg.get("data_root")
    cfg.merge_from_dict(copy.deepcopy(dict(options or {})))  # it takes `_delete_` out of them
    cfg.setdefault("work_dir", str(Path("work_dirs", path.stem)))
    data = data or (options or {}).get("data_root")
    for split in splits_of(cfg):
        if data is not None:
            _point_at(datasets_in(cfg[f"{split}_dataloader"]), Path(data), default_root)
        _fit_workers(cfg[f"{split}_dataloader"])
    if (cfg.get("train_cfg") or {}).get("type") == "IterBasedTrainLoop":
        cfg.train_cfg.type = "QuickResumeTrainLoop"
    if cfg.get("find_unused_parameters") and cfg.get("model_wrapper_cfg"):
        cfg.model_wrapper_cfg.find_unused_parameters = True
    return cfg


def set_input_size(cfg: Config, size: tuple[int, int]) -> None:
    for dataset in leaf_datasets(cfg):
        if "size" in dataset:
            dataset.size = size


def _point_at(datasets: list[Any], data: Path, default_root: str | None) -> None:
    """Of several folders, as in a ConcatDataset, only the config's own `data_root` is replaced."""
    if len({dataset.get("data_root") for dataset in datasets}) > 1:
        datasets = [dataset for dataset in datasets if dataset.get("data_root") == default_root]
    if not datasets:
        raise UsageError("This config names several data sets itself. Leave out --data.")
    for dataset in datasets:
        dataset.data_root = data.as_posix()


def stage_in(source: Path, cfg: Config) -> Stage:
    """The stage that `cfg` trains, from a model folder, a work directory or a `.pt` file."""
    if role_of(cfg) == "detector":
        return detector_stage(source)
    stage = read_model(model_path(source)).stages.get("segmenter")
    if stage is None:
        raise UsageError(f"{source}: holds only a detector, and this config is a segmenter's.")
    return stage


def _find(config: str) -> Path:
    shipped = shipped_config(config.removeprefix(CONFIG_PREFIX).removeprefix("configs/"))
    for path in (Path(config), shipped):
        if path.is_file():
            return path
    raise UsageError(f"{config}: no such config. Try configs/leaf/deeplabv3plus_dense_sp.py.")


def _fit_workers(loader: Any) -> None:
    """On a CPU the network needs the cores more than the loader does."""
    spare = core_count() - 1 if get_device() == "cuda" else core_count() // 8
    loader.num_workers = min(loader.get("num_workers", 0), spare)
    if not loader.num_workers:
        loader.persistent_workers = False
