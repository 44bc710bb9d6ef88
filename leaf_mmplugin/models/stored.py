"""Networks to and from a model folder. A stored config can name only registered components."""

import math
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import torch
from mmdet import registry as mmdet_registry
from mmengine import registry as mmengine_registry
from mmengine.config import ConfigDict
from mmengine.model import revert_sync_batchnorm
from mmengine.registry import DefaultScope
from mmseg import registry as mmseg_registry
from safetensors.torch import save
from torch import nn

from leaf_mmplugin.compat import load_checkpoint_safely
from leaf_mmplugin.core.errors import InputError, UsageError
from leaf_mmplugin.core.idle_warnings import without_idle_warnings
from leaf_mmplugin.formats.model_folder import Model, Role, Stage, weights_path, write_model
from leaf_mmplugin.models.detectors.ultralytics_bridge import read_ultralytics_file
from leaf_mmplugin.models.graphs import DetectorGraph, SegmenterGraph
from leaf_mmplugin.storage.atomic import atomic_file

__all__ = [
    "build_network",
    "load_graph",
    "load_network",
    "save_weights",
    "store_ultralytics_file",
    "trusted_config",
    "without_starting_weights",
]

_LIBRARIES = {"mmseg": mmseg_registry, "mmdet": mmdet_registry}
# The last names a folder to write in, which a stored config must not choose.
_STARTING_WEIGHTS = {
    "init_cfg",
    "checkpoint_path",
    "pretrained_cfg",
    "pretrained_cfg_overlay",
    "feature_cache",
}
_WANT_TUPLES = ("CGNet", "JPU")  # they refuse the lists that JSON makes of them
# mmcv passes the type of an `nms` or a RoI layer to eval() or getattr() instead of a registry.
_UNREGISTERED_TYPES = {"nms", "soft_nms", "RoIAlign"}
# Registered, but they eval() an argument or fetch a file by name; none serves a leaf model.
_UNSAFE_MODULES = re.compile(r"^mm(seg|det)\..*(track|\.mot\.|language_models|text_encoder)")


def without_starting_weights(config: Any, keep: str | None = None) -> Any:
    """A model's config as plain data, with nothing left that reads or downloads a file.

    Only a setting called `keep` stays.
    """
    if isinstance(config, list | tuple):
        return [without_starting_weights(item, keep) for item in config]
    if not isinstance(config, Mapping):
        return config
    plain = {
        key: without_starting_weights(value, keep)
        for key, value in config.items()
        if key == keep or (key not in _STARTING_WEIGHTS and key != "pretrained")
    }
    if plain.get("type") in _WANT_TUPLES:
        numbers = (key for key, value in plain.items() if _is_list_of_numbers(value))
        plain |= {key: tuple(plain[key]) for key in numbers}
    return (
        plain | dict(pretrained=False) if str(plain.get("type")).endswith("TIMMBackbone") else plain
    )


def _is_list_of_numbers(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(item, int) for item in value)


def trusted_config(stage: Stage) -> dict[str, Any]:
    """The stage's config, refused if building it would import or fetch anything."""
    if stage.is_species_only:
        raise UsageError(
            f"{stage.weights.parent}: only names the species of the starter's leaves, and has no "
            "network of its own. For one, fit it with --recipe fast or --recipe main-leaf."
        )
    registries = [
        getattr(library, name)
        for library in (mmengine_registry, *_LIBRARIES.values())
        for name in ("MODELS", "TASK_UTILS")
    ]
    known = _UNREGISTERED_TYPES | {
        name
        for registry in registries
        for name, component in registry.module_dict.items()
        if not _UNSAFE_MODULES.search(component.__module__)
    }

    def allowed(key: str, value: Any) -> bool:
        if key == "type" or (key == "norm_layer" and isinstance(value, str)):
            return re.sub(r"^(mmseg|mmdet)\.", "", str(value)) in known
        if key == "model_name":  # timm takes "hf-hub:..." and "local-dir:..." as places to load
            return ":" not in str(value)
        return key != "custom_imports" and (key != "_scope_" or value in _LIBRARIES)

    def check(config: Any) -> None:
        for key, value in config.items() if isinstance(config, dict) else enumerate(config):
            if not allowed(str(key), value):
                raise InputError(
                    f"{stage.weights.parent}: its config has {key}={value!r}, which is no "
                    "registered component. If it is your own, name its module with --import."
                )
            if isinstance(value, dict | list):
                check(value)

    config = without_starting_weights(stage.config)
    check(config)
    return config


def build_network(config: Mapping[str, Any], role: Role) -> Any:
    scope = "mmdet" if role == "detector" else "mmseg"
    with DefaultScope.overwrite_default_scope(scope), without_idle_warnings():
        return _LIBRARIES[scope].MODELS.build(ConfigDict(config))


def load_network(stage: Stage, role: Role) -> Any:
    network = revert_sync_batchnorm(build_network(trusted_config(stage), role))
    try:
        network.load_state_dict(load_checkpoint_safely(str(stage.weights))["state_dict"])
    except RuntimeError as error:
        raise InputError(
            f"{stage.weights}: does not fit the config beside it. Copy the model folder again."
        ) from error
    return network.eval()


def load_graph(stage: Stage, role: Role, device: str = "cpu") -> DetectorGraph | SegmenterGraph:
    if stage.config["type"] == "SAM2":
        raise UsageError(
            f"{stage.weights.parent}: SAM needs prompts, so it cannot be exported or quantised."
        )
    network, pads = load_network(stage, role), stage.test_pipeline is not None
    graph = DetectorGraph(network) if role == "detector" else SegmenterGraph(network, pads=pads)
    channels_last = graph.channels_last and not device.startswith("mps")
    layout = torch.channels_last if channels_last else torch.contiguous_format
    return graph.eval().to(device, memory_format=layout)  # type: ignore[call-overload]


def save_weights(network: nn.Module, path: Path, prefix: str = "") -> None:
    tensors = {
        prefix + name: tensor.detach().to("cpu", copy=True).contiguous()
        for name, tensor in network.state_dict().items()
    }
    with atomic_file(path) as draft:
        draft.write_bytes(save(tensors))  # save_file would make it readable by its owner only


def store_ultralytics_file(source: Path, folder: Path) -> None:
    """Write a user's `.pt` file as a model folder that holds only a detector."""
    network, scale, names, side = read_ultralytics_file(source)
    weights = weights_path(folder, "detector")
    save_weights(network, weights, prefix="net.")
    config = dict(type="YOLOv8Detector", scale=scale, num_classes=len(names))
    side = 32 * math.ceil(side / 32)
    write_model(folder, Model(names, "species", {"detector": Stage(config, weights, (side, side))}))
