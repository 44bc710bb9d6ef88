"""DeepLabv3+ with DenseASPP and strip pooling: "An Approach for Plant Leaf Image Segmentation
Based on YOLOV8 and the Improved DEEPLABV3+", Plants 2023, doi 10.3390/plants12193438.

The paper gives no widths. Ours are DeepLabv3+'s: 256 channels, a 48-channel skip and a separable
decoder. ASPP is the paper's Eq. 7, a sum without DeepLab's 1 x 1 and image pooling branches.
"""

from collections.abc import Sequence
from typing import Any, Literal

import torch
from mmcv.cnn import ConvModule, DepthwiseSeparableConvModule
from mmseg.registry import MODELS
from torch import Tensor, nn
from torch.nn.functional import interpolate

from leaf_mmplugin.models.decode_heads.quick_loss import QuickLossHead
from leaf_mmplugin.models.layers.context import ASPP, DenseASPP, StripPooling

__all__ = ["DenseSPHead"]

_PYRAMIDS = {"aspp": (ASPP, (6, 12, 18, 24)), "dense": (DenseASPP, (3, 6, 12, 18))}


@MODELS.register_module()
class DenseSPHead(QuickLossHead):
    """Reads the backbone's output `in_index`, and output `c1_index` for the edges.

    Args:
        c1_in_channels: Channels of the backbone's output `c1_index`.
        c1_channels: What those are reduced to.
        pyramid: DenseASPP or ASPP.
        dilations: The pyramid's rates; by default the paper's.
        strip_pooling: Whether strip pooling runs beside the pyramid.
        head_cfg: The arguments of MMSeg's BaseDecodeHead.
    """

    def __init__(
        self,
        c1_in_channels: int,
        c1_channels: int = 48,
        c1_index: int = 0,
        pyramid: Literal["dense", "aspp"] = "dense",
        dilations: Sequence[int] | None = None,
        strip_pooling: bool = True,
        **head_cfg: Any,
    ) -> None:
        super().__init__(**head_cfg)
        if pyramid not in _PYRAMIDS:
            raise ValueError(f"pyramid is {pyramid!r}; choose 'dense' or 'aspp'.")
        layer_cfg = dict(norm_cfg=self.norm_cfg, act_cfg=self.act_cfg)
        block, paper_rates = _PYRAMIDS[pyramid]
        context: list[Any] = [
            block(self.in_channels, self.channels, dilations or paper_rates, **layer_cfg)
        ]
        if strip_pooling:
            context.append(StripPooling(self.in_channels, self.channels))
        self.c1_index = c1_index
        self.context = nn.ModuleList(context)
        context_channels = sum(branch.out_channels for branch in context)
        self.bottleneck = ConvModule(context_channels, self.channels, 1, **layer_cfg)
        self.skip = ConvModule(c1_in_channels, c1_channels, 1, **layer_cfg)
        self.decoder = nn.Sequential(
            *(
                DepthwiseSeparableConvModule(width, self.channels, 3, padding=1, **layer_cfg)
                for width in (self.channels + c1_channels, self.channels)
            )
        )

    def forward(self, inputs: Sequence[Tensor]) -> Tensor:
        deep, edges = self._transform_inputs(inputs), self.skip(inputs[self.c1_index])
        deep = self.bottleneck(torch.cat([branch(deep) for branch in self.context], dim=1))
        deep = interpolate(deep, edges.shape[2:], mode="bilinear", align_corners=self.align_corners)
        return self.cls_seg(self.decoder(torch.cat([deep, edges], dim=1)))
