"""ThelR547v1: "An Asymmetric Dilated Convolutional Neural Network for Real-time Semantic
Segmentation of Horticultural Crops", Sensors 2022, doi 10.3390/s22228807.

A reconstruction. The layer counts, parameter count, kernels, strides and the shapes of section
4.2.2 are the paper's; the wiring between them is ours. Sizes in comments are for 240 x 240.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import torch
from mmengine.model import BaseModule
from mmseg.registry import MODELS
from torch import Tensor, nn
from torch.nn.functional import interpolate

from leaf_mmplugin.models.backbones import thelr547_modules as parts
from leaf_mmplugin.models.layers.branches import Chain, Conv, Crop2d, TConv

__all__ = ["ThelR547v1"]

Level = Mapping[str, Sequence[str]]

_PAPER: Level = dict(  # each level is named by its stage, its direction and its stride
    shallow_2=[],
    shallow_4=["asymmetric"],
    shallow_8=["asymmetric", "asymmetric"],
    middle_16=["dilated", "dilated", "gate", "dropout"],
    middle_32=["dilated"],
    middle_64=["dropout"],
    middle_up_32=["transposed"],
    middle_up_16=["transposed"],
    deep_8=["transposed", "gate"],
    deep_4=["transposed"],
)
_AT_2, _AT_4, _AT_8, _WIDE = 32, 48, 96, 128  # channels by stride


def _modules(names: Sequence[str], channels: int) -> list[nn.Module]:
    if unknown := set(names) - parts.MODULES.keys():
        raise ValueError(f"No module is called {unknown}; choose among {list(parts.MODULES)}.")
    return [parts.MODULES[name](channels) for name in names]


class _Up(nn.Module):
    """Enlarges, adds the encoder's features of that size, and runs the level's modules."""

    def __init__(self, enlarge: nn.Module, modules: list[nn.Module], dropout: bool = False) -> None:
        super().__init__()
        self.enlarge, self.crop, self.level = enlarge, Crop2d(), Chain(*modules)
        self.dropout = nn.Dropout(0.2) if dropout else nn.Identity()

    def forward(self, features: Tensor, skip: Tensor) -> Tensor:
        features = self.enlarge(features)
        if features.shape != skip.shape:
            features = self.crop(features, skip.shape[2:])
        return self.level(self.dropout(features) + skip)


@MODELS.register_module()
class ThelR547v1(BaseModule):
    """Gives the shallow, middle and deep features: 96, 128 and 152 channels at strides 8, 16, 1.

    Args:
        in_channels: 3 for colour, 1 for grey or thermal pictures.
        levels: The modules of the levels that are to differ from the paper's network, such as
            `dict(middle_16=["dilated"], deep_4=[])`.
    """

    out_channels = (_AT_8, _WIDE, 152)

    def __init__(
        self, in_channels: int = 3, levels: Level | None = None, init_cfg: Any = None
    ) -> None:
        super().__init__(init_cfg)
        at = {**_PAPER, **(levels or {})}
        if unknown := at.keys() - _PAPER.keys():
            raise ValueError(f"No level is called {unknown}; choose among {list(_PAPER)}.")
        double: dict[str, Any] = dict(stride=(2, 2))

        self.stem = Conv(in_channels, 64)  # 240
        self.shallow = nn.ModuleList(
            [
                Chain(Conv(64, _AT_2, stride=(2, 2)), *_modules(at["shallow_2"], _AT_2)),  # 120
                Chain(parts.pooled_concat(_AT_2, _AT_4), *_modules(at["shallow_4"], _AT_4)),  # 60
                Chain(parts.pooled_concat(_AT_4, _AT_8), *_modules(at["shallow_8"], _AT_8)),  # 30
                parts.split_down(_AT_8),  # 15
            ]
        )
        self.middle_detail = nn.ModuleList(  # 240
            [Conv(64, 16, dilation=2), Conv(16, 16, dilation=3), Conv(16, 16)]
        )
        self.middle = nn.ModuleList(
            [
                Chain(*_modules(at["middle_16"], _WIDE)),  # 15
                Chain(parts.pooled_sum(_WIDE), *_modules(at["middle_32"], _WIDE)),  # 8
                Chain(parts.pooled_sum(_WIDE), *_modules(at["middle_64"], _WIDE)),  # 4
                Chain(parts.bottom(_WIDE), TConv(192, 64, (2, 2), swish=True)),  # 2
            ]
        )
        self.middle_up = nn.ModuleList(
            [
                _Up(TConv(64, _WIDE, (2, 2), **double), []),  # 4
                _Up(TConv(_WIDE, _WIDE, **double), _modules(at["middle_up_32"], _WIDE)),  # 8
                _Up(TConv(_WIDE, _WIDE, **double), _modules(at["middle_up_16"], _WIDE), True),  # 15
            ]
        )
        self.deep_context = parts.context_branch(_WIDE)  # 240
        self.deep = nn.ModuleList(
            [
                _Up(parts.split_up(_WIDE, _AT_8), _modules(at["deep_8"], _AT_8)),  # 30
                _Up(TConv(_AT_8, _AT_4, **double), _modules(at["deep_4"], _AT_4)),  # 60
                TConv(_AT_4, _AT_2, (2, 2), **double),  # 120
                TConv(2 * _AT_2, 32, **double),  # 240
            ]
        )

    def forward(self, images: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        stem = self.stem(images)
        at_2, at_4, at_8, split = _each_output(self.shallow, stem)

        detail = _each_output(self.middle_detail, stem)
        at_16, at_32, at_64, at_128 = _each_output(self.middle, split)
        coarse = self.middle_up[0](at_128, at_64)
        middle = self.middle_up[2](self.middle_up[1](coarse, at_32), at_16)

        height, width = stem.shape[2:]
        context = self.deep_context(coarse)
        if context.shape[2:] != (height, width):  # its strides fit 240 px only
            context = interpolate(context, (height, width), mode="bilinear")
        fine = self.deep[2](self.deep[1](self.deep[0](middle, at_8), at_4))
        fine = self.deep[3](torch.cat([fine[..., : at_2.shape[2], : at_2.shape[3]], at_2], dim=1))
        return at_8, middle, torch.cat([stem, *detail, fine[..., :height, :width], context], dim=1)


def _each_output(layers: nn.ModuleList, features: Tensor) -> list[Tensor]:
    return [features := layer(features) for layer in layers]
