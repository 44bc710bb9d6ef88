"""What the leaf paper's baselines need beyond MMSeg's own heads."""

from collections.abc import Sequence
from typing import Any

import torch
from mmcv.cnn import ConvModule
from mmseg.models.decode_heads import LRASPPHead
from mmseg.models.decode_heads.decode_head import BaseDecodeHead
from mmseg.registry import MODELS
from torch import Tensor, nn
from torch.nn.functional import interpolate

__all__ = ["AnySizeLRASPPHead", "UNetHead"]


@MODELS.register_module()
class AnySizeLRASPPHead(LRASPPHead):
    """LR-ASPP with global pooling, as in torchvision. MMSeg's window fails on small inputs."""

    def __init__(self, **head_cfg: Any) -> None:
        super().__init__(**head_cfg)
        self.image_pool[0] = nn.AdaptiveAvgPool2d(1)


@MODELS.register_module()
class UNetHead(BaseDecodeHead):
    """U-Net's decoder for any backbone; MMSeg's U-Net comes only with its own encoder.

    Args:
        in_channels: Channels of the backbone's outputs, finest first.
        widths: Channels of the decoder at each of them but the coarsest.
    """

    def __init__(self, in_channels: Sequence[int], widths: Sequence[int], **head_cfg: Any) -> None:
        levels = list(range(len(in_channels)))
        super().__init__(
            in_channels, widths[0], in_index=levels, input_transform="multiple_select", **head_cfg
        )
        layer_cfg = dict(padding=1, norm_cfg=self.norm_cfg, act_cfg=self.act_cfg)
        from_below = [*widths[1:], in_channels[-1]]
        self.blocks = nn.ModuleList(
            nn.Sequential(
                ConvModule(skip + below, width, 3, **layer_cfg),
                ConvModule(width, width, 3, **layer_cfg),
            )
            for skip, below, width in zip(in_channels[:-1], from_below, widths, strict=True)
        )

    def forward(self, inputs: Sequence[Tensor]) -> Tensor:
        *skips, features = inputs
        for skip, block in reversed(list(zip(skips, self.blocks, strict=True))):
            features = interpolate(features, skip.shape[2:], mode="bilinear")
            features = block(torch.cat([skip, features], dim=1))
        return self.cls_seg(features)
