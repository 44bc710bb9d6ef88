"""The one place that imports Ultralytics (AGPL-3.0), and only when a YOLOv8 is built or read."""

import os
from functools import cache
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any, Literal
from unittest.mock import patch

import cv2
import numpy as np
import torch
from PIL import Image

from leaf_mmplugin.compat import only_safe_globals
from leaf_mmplugin.core.errors import InputError, LeafError

__all__ = ["Scale", "build_yolov8", "read_ultralytics_file"]

Scale = Literal["n", "s", "m", "l", "x"]

_SCALE_BY_STEM_WIDTH: dict[int, Scale] = {16: "n", 32: "s", 48: "m", 64: "l", 80: "x"}


@cache
def _tasks() -> ModuleType:
    """Its import changes thread counts and patches other libraries; put all that back."""
    environment, threads = dict(os.environ), cv2.getNumThreads()
    patched = Image.open, torch.save
    os.environ.update(YOLO_OFFLINE="1", YOLO_AUTOINSTALL="False", YOLO_VERBOSE="False")
    os.environ.update(RANK="-1", LOCAL_RANK="-1")  # or it waits until all processes import it
    try:
        with np.printoptions():
            return import_module("ultralytics.nn.tasks")
    finally:
        for name in os.environ.keys() - environment.keys():
            del os.environ[name]
        os.environ.update(environment)
        cv2.setNumThreads(threads)
        Image.open, torch.save = patched


def build_yolov8(scale: Scale, class_count: int) -> Any:
    if scale not in _SCALE_BY_STEM_WIDTH.values():
        raise ValueError(f"scale is {scale!r}; choose n, s, m, l or x.")
    network = _tasks().DetectionModel(f"yolov8{scale}.yaml", nc=class_count, verbose=False)
    network.args = import_module("ultralytics.cfg").get_cfg()  # the loss reads its gains here
    return network


def read_ultralytics_file(path: Path) -> tuple[Any, Scale, list[str], int]:
    """The network in a `.pt` file, with its scale, class names and training size."""
    try:
        tasks = _tasks()
        # Its look-up rewrites a path with an apostrophe or "yolov5", and goes online for that one.
        with patch("ultralytics.utils.downloads.attempt_download_asset", str), only_safe_globals():
            checkpoint, _ = tasks.torch_safe_load(str(path.absolute()), safe_only=True)
        saved = checkpoint.get("ema") or checkpoint["model"]
        weights, names = saved.state_dict(), saved.names
    except LeafError:
        raise
    except Exception as error:  # it raises all kinds
        raise InputError(
            f"{path}: not an Ultralytics model, or one that could run code on loading. "
            "Give a YOLOv8 .pt file or a work directory."
        ) from error
    try:
        scale = _SCALE_BY_STEM_WIDTH[len(weights["model.0.conv.weight"])]
        network = build_yolov8(scale, len(names))
        # A segmentation or pose model is a detector with more branches, which are left out.
        network.load_state_dict({name: weights[name] for name in network.state_dict()})
    except (KeyError, RuntimeError) as error:
        raise InputError(f"{path}: not a YOLOv8 n, s, m, l or x. Give one of those.") from error
    size = int(np.max((checkpoint.get("train_args") or {}).get("imgsz", 640)))
    return network, scale, [str(names[index]) for index in range(len(names))], size
