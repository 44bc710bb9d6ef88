"""Blocks that widen what each position sees: Eq. 7-13 of doi 10.3390/plants12193438."""

from collections.abc import Sequence
from typing import Any

import torch
from mmcv.cnn import ConvModule
from torch import Tensor, nn

__all__ = ["ASPP", "DenseASPP", "StripPooling"]


class ASPP(nn.Module):
    """Dilated convolutions side by side, summed (Eq. 7)."""

    def __init__(
        self, in_channels: int, channels: int, dilations: Sequence[int], **layer_cfg: Any
    ) -> None:
        super().__init__()
        self.out_channels = channels
        self.branches = nn.ModuleList(
            ConvModule(in_channels, channels, 3, padding=rate, dilation=rate, **layer_cfg)
            for rate in dilations
        )

    def forward(self, features: Tensor) -> Tensor:
        return torch.stack([branch(features) for branch in self.branches]).sum(dim=0)


class DenseASPP(nn.Module):
    """Dilated convolutions in a chain; each reads the input and all earlier ones (Eq. 8)."""

    def __init__(
        self, in_channels: int, channels: int, dilations: Sequence[int], **layer_cfg: Any
    ) -> None:
        super().__init__()
        squeezed, growth = channels // 2, channels // 4
        self.out_channels = in_channels + growth * len(dilations)
        self.layers = nn.ModuleList(
            nn.Sequential(
                ConvModule(in_channels + growth * depth, squeezed, 1, **layer_cfg),
                ConvModule(squeezed, growth, 3, padding=rate, dilation=rate, **layer_cfg),
            )
            for depth, rate in enumerate(dilations)
        )

    def forward(self, features: Tensor) -> Tensor:
        for layer in self.layers:
            features = torch.cat([layer(features), features], dim=1)
        return features


class StripPooling(nn.Module):
    """Gates each position by the means of its row and its column (Eq. 11-13).

    The strips have no batch norm, so a batch of one trains at any size.
    """

    def __init__(self, channels: int, strip_channels: int) -> None:
        super().__init__()
        self.out_channels = channels
        self.along_height = nn.Conv2d(channels, strip_channels, (3, 1), padding=(1, 0))
        self.along_width = nn.Conv2d(channels, strip_channels, (1, 3), padding=(0, 1))
        self.fuse = nn.Conv2d(strip_channels, channels, 1)

    def forward(self, features: Tensor) -> Tensor:
        rows = self.along_height(features.mean(dim=3, keepdim=True))
        columns = self.along_width(features.mean(dim=2, keepdim=True))
        return features * self.fuse(rows + columns).sigmoid()
