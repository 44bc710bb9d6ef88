"""Hashes of all that a training depends on, so that an earlier one is reused only if it holds."""

import json
import platform
from collections.abc import Callable, Mapping
from importlib import import_module
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import torch
from mmengine.config import Config
from mmengine.device import get_device

from leaf_mmplugin.core.parallel import core_count, map_in_threads
from leaf_mmplugin.formats.voc.folder import SPLITS, Sample, VocFolder
from leaf_mmplugin.storage.cache import key_digest
from leaf_mmplugin.storage.files import file_digest

__all__ = ["config_digest", "data_digest", "machine", "versions"]

_NO_EFFECT = {"work_dir", "num_workers", "persistent_workers", "log_level", "seed"}
_WEIGHT_FILES = {"load_from", "checkpoint", "checkpoint_path", "pretrained", "class_weight", "file"}
_LIBRARIES = ("leaf_mmplugin", "torch", "mmengine", "mmcv", "mmseg", "mmdet", "timm")


def data_digest(data: VocFolder) -> str:
    """Of the classes, the splits, and the bytes of every photo and mask; not of where they lie."""

    def digests(sample: Sample) -> list[str]:
        paths = filter(None, (sample.photo, sample.mask, sample.objects))
        return [sample.name, *map(file_digest, paths)]

    splits = [list(map_in_threads(digests, data.samples(split))) for split in SPLITS]
    return key_digest(data.classes, data.kind, splits)


def config_digest(cfg: Config, digest_of_data: Callable[[str], str]) -> str:
    """Of the settings but for the seed, and of the data, weights and user's code that they name."""

    def by_content(value: Any, key: str = "") -> Any:
        if isinstance(value, Mapping):
            kept = (name for name in value if name not in _NO_EFFECT)
            return {str(name): by_content(value[name], name) for name in kept}
        if isinstance(value, list | tuple):
            return [by_content(item) for item in value]
        if key == "data_root" and isinstance(value, str) and Path(value).is_absolute():
            return digest_of_data(value)
        if key in _WEIGHT_FILES and isinstance(value, str) and Path(value).is_file():
            return file_digest(Path(value))
        return value

    modules = [name for name in cfg.custom_imports.imports if name.split(".")[0] not in _LIBRARIES]
    code = [file_digest(path) for name in modules for path in _source_files(name)]
    return key_digest(json.dumps(by_content(cfg.to_dict()), sort_keys=True, default=repr), code)


def _source_files(module: str) -> list[Path]:
    spec = find_spec(module)
    if spec is None:
        return []
    folders = spec.submodule_search_locations or []
    found = sorted(path for folder in folders for path in Path(folder).rglob("*.py"))
    return found if folders else [path for path in [Path(str(spec.origin))] if path.is_file()]


def versions() -> dict[str, str]:
    found = {name: import_module(name).__version__ for name in _LIBRARIES}
    return dict(Python=platform.python_version(), **found, ultralytics=version("ultralytics"))


def machine() -> str:
    if get_device() == "cuda":
        return torch.cuda.get_device_name()
    info = Path("/proc/cpuinfo")
    lines = info.read_text().splitlines() if info.is_file() else []
    names = (line.partition(":")[2].strip() for line in lines if line.startswith("model name"))
    cores = min(core_count(), torch.get_num_threads())
    return f"{next(names, platform.processor())}, {cores} {'core' if cores == 1 else 'cores'}"
