"""Any segmenter's config, ours or MMSeg's: finding it, and making its model suit leaf data."""

from collections.abc import Iterator
from importlib.resources import files
from pathlib import Path
from typing import Any

import torch
from mmengine.config import Config, ConfigDict
from mmengine.structures import PixelData
from mmseg.structures import SegDataSample
from torch import nn
from torch.utils.flop_counter import FlopCounterMode

from leaf_mmplugin.core.errors import UsageError
from leaf_mmplugin.core.shipped import CONFIG_PREFIX, shipped_config
from leaf_mmplugin.models.backbones.by_name import fit_to_backbone
from leaf_mmplugin.models.class_count import set_class_count
from leaf_mmplugin.models.stored import build_network

__all__ = [
    "adapted_model",
    "cost_of",
    "find_config",
    "names_starting_weights",
    "parts_of",
    "try_a_step",
]


def find_config(name: str) -> Path:
    """A file; one of our configs; or the first in MMSeg's zoo whose name begins with `name`."""
    ours = (shipped_config(f"{folder}/{name}.py") for folder in ("zoo", "leaf", "canopy"))
    by_path = shipped_config(name.removeprefix(CONFIG_PREFIX).removeprefix("configs/"))
    for path in (Path(name), *ours, by_path):
        if path.is_file():
            return path
    zoo = sorted(Path(str(files("mmseg")), ".mim", "configs").glob("[!_]*/*.py"))
    wanted = name.lower().removeprefix("mmseg::").removesuffix(".py")
    for matches in (
        lambda path: wanted in (path.stem.lower(), f"{path.parent.name}/{path.stem.lower()}"),
        lambda path: path.parent.name == wanted,
        lambda path: path.stem.lower().startswith(wanted) and not name.endswith(".py"),
    ):
        if found := next(filter(matches, zoo), None):
            return found
    raise UsageError(f"{name}: neither a config file, nor one of ours, nor in MMSeg's zoo.")


def parts_of(config: Any) -> Iterator[Any]:
    """Every dict in a config, at any depth."""
    if isinstance(config, dict):
        yield config
        config = list(config.values())
    if isinstance(config, list | tuple):
        for item in config:
            yield from parts_of(item)


def adapted_model(source: Config, class_count: int, changes: list[str] | None = None) -> ConfigDict:
    """The model of `source` for these classes and one process. `changes` gets what that took."""
    model, changes = source.model, [] if changes is None else changes
    for part in parts_of(model):
        if part.get("type") == "SyncBN":  # the same in one process
            part["type"] = "BN"
        if part.get("type") == "LRASPPHead":
            part["type"] = "AnySizeLRASPPHead"
            changes.append("LR-ASPP pools globally, because its window needs a large input.")
        losses = part.get("loss_decode") or []
        for loss in [losses] if isinstance(losses, dict) else losses:
            weights = loss.get("class_weight")
            wanted = 1 if part.get("out_channels") == 1 else class_count
            if isinstance(weights, list | tuple) and len(weights) != wanted:
                loss["class_weight"] = None
                changes.append(
                    f"Its {len(weights)} class weights are left out, because the data has "
                    f"{class_count} classes."
                )
    set_class_count(model, class_count)
    fit_to_backbone(model)
    preprocessor = model.data_preprocessor = model.get("data_preprocessor") or ConfigDict()
    preprocessor.setdefault("type", "SegDataPreProcessor")
    if not (preprocessor.get("size") or preprocessor.get("size_divisor")):
        preprocessor.size_divisor = 1
    return model


def names_starting_weights(model: ConfigDict) -> bool:
    return any(
        part.get("pretrained") or part.get("type") in ("Pretrained", "Pretrained_Part", "DINOv2")
        for part in parts_of(model)
    )


def try_a_step(model: dict[str, Any], size: tuple[int, int]) -> Any:
    """Fail now if the model cannot train at `size`; else return the network."""
    network = build_network(model, "segmenter")
    labels = PixelData(data=torch.zeros(1, size[1], size[0], dtype=torch.long))
    batch = dict(
        inputs=[torch.randint(255, (3, size[1], size[0])) for _ in range(2)],
        data_samples=[SegDataSample(gt_sem_seg=labels, gt_edge_map=labels) for _ in range(2)],
    )
    if len(getattr(network.data_preprocessor, "mean", "rgb")) == 1:
        batch["inputs"] = [image[:1] for image in batch["inputs"]]
    with torch.no_grad():
        network(**network.data_preprocessor(batch, training=True), mode="loss")
    return network


def cost_of(graph: nn.Module, size: tuple[int, int]) -> tuple[int, int]:
    """The parameters that predict, and the FLOPs of one input. A multiply-add is one FLOP."""
    with torch.no_grad(), FlopCounterMode(display=False) as counter:
        graph.eval().requires_grad_(False)(torch.zeros(1, size[1], size[0], 3, dtype=torch.uint8))
    used = (one for name, one in graph.named_parameters() if "auxiliary_head" not in name)
    return sum(one.numel() for one in used), counter.get_total_flops() // 2
