"""DINOv2-small: "DINOv2: Learning Robust Visual Features without Supervision", Oquab and others,
TMLR 2024. The network is timm's. Blocks after the last one that is read are dropped.
"""

import hashlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import timm
import torch
from mmengine.model import BaseModule
from mmseg.registry import MODELS
from safetensors.torch import load_file
from timm.data import IMAGENET_DEFAULT_MEAN, IMAGENET_DEFAULT_STD
from torch import Tensor, nn
from torch.nn.functional import avg_pool2d, interpolate

from leaf_mmplugin.storage.atomic import atomic_file
from leaf_mmplugin.storage.hub import DINOV2_SMALL

__all__ = ["DINOv2", "SummaryGraph"]


@MODELS.register_module()
class DINOv2(BaseModule):
    """Gives its input, for a head that wants fine detail, and then 384 channels at a stride of 14
    for each of `out_indices`. It takes any input size.

    Args:
        out_indices: The blocks to read, of 0 to 11.
        frozen: Whether it stays as published. A checkpoint or model folder then leaves it out.
        feature_cache: A folder in which a frozen one keeps its features of each input. Without
            random augmentation, every epoch after the first then costs only the head.
        shrink: The transformer reads a copy of the input that is reduced to this share.
    """

    def __init__(
        self,
        out_indices: Sequence[int] = (5, 8, 11),
        frozen: bool = True,
        feature_cache: str | None = None,
        shrink: float = 1,
    ) -> None:
        super().__init__()
        self.out_indices, self.frozen, self.shrink = list(out_indices), frozen, shrink
        self.feature_cache = Path(feature_cache) if feature_cache and frozen else None
        self.net = _published()
        self.net.prune_intermediate_layers(self.out_indices)
        if frozen:
            _make_constant(self.net)

    def init_weights(self) -> None:
        """They are the published ones already."""

    def forward(self, batch: Tensor) -> list[Tensor]:
        if self.feature_cache is None:
            return [batch, *self._features(batch)]
        return [batch, *torch.stack([self._remembered(one) for one in batch], dim=1)]

    def _features(self, batch: Tensor) -> list[Tensor]:
        if self.shrink != 1:  # the mean stands in for antialiasing, which not every runtime has
            size = [round(int(side) * self.shrink) for side in batch.shape[2:]]
            batch = interpolate(avg_pool2d(batch, 2, stride=1), size, mode="bilinear")
        return self.net.forward_intermediates(
            batch, self.out_indices, norm=True, intermediates_only=True
        )

    def _remembered(self, picture: Tensor) -> Tensor:
        assert self.feature_cache
        key = hashlib.sha1(repr((self.out_indices, self.shrink, picture.shape)).encode())
        key.update(picture.half().contiguous().cpu().numpy().data)
        path = self.feature_cache / f"{key.hexdigest()}.npy"
        if not path.is_file():
            features = torch.cat(self._features(picture[None]))
            path.parent.mkdir(parents=True, exist_ok=True)
            with atomic_file(path) as draft, draft.open("wb") as file:
                np.save(file, features.half().cpu().numpy())
        return torch.from_numpy(np.load(path)).to(picture)


class SummaryGraph(nn.Module):
    """From batch x height x width x RGB in uint8 to DINOv2's class token."""

    any_size = False

    def __init__(self) -> None:
        super().__init__()
        self.net = _published()
        self.mean, self.std = (
            nn.Parameter(255 * torch.tensor(values), requires_grad=False)
            for values in (IMAGENET_DEFAULT_MEAN, IMAGENET_DEFAULT_STD)
        )

    def forward(self, pixels: Tensor) -> Tensor:
        return self.net(((pixels - self.mean) / self.std).permute(0, 3, 1, 2))


def _published() -> Any:
    network = timm.create_model(
        "vit_small_patch14_dinov2", dynamic_img_size=True, dynamic_img_pad=True
    )
    network.load_state_dict(load_file(DINOV2_SMALL.path()))
    return network


def _make_constant(network: nn.Module) -> None:
    """As buffers that are not saved, the weights reach no optimizer and no checkpoint."""
    for layer in network.modules():
        for name, weight in list(layer.named_parameters(recurse=False)):
            delattr(layer, name)
            layer.register_buffer(name, weight.detach(), persistent=False)
