"""A ResNet with half the work, which still starts from ImageNet."""

from typing import Any

import torch
from mmseg.models import TIMMBackbone
from mmseg.registry import MODELS
from timm.models.resnet import BasicBlock
from torch import nn

__all__ = ["NarrowTIMMBackbone"]


@MODELS.register_module()
class NarrowTIMMBackbone(TIMMBackbone):
    """Keeps the weightier half of the channels inside each of a ResNet-18's or -34's blocks.

    Its outputs keep their widths. It takes the arguments of MMSeg's TIMMBackbone.
    """

    def __init__(self, **backbone_cfg: Any) -> None:
        super().__init__(**backbone_cfg)
        for block in self.modules():
            if isinstance(block, BasicBlock):
                _halve(block)


@torch.no_grad()
def _halve(block: Any) -> None:
    first, norm, second = block.conv1, block.bn1, block.conv2
    # A dead channel's variance is below the norm's epsilon, whatever its gain.
    spread = norm.weight.abs() * (norm.running_var / (norm.running_var + norm.eps)).sqrt()
    levels = torch.special.ndtri(torch.linspace(0.005, 0.995, 100))[:, None]
    passed_on = (norm.bias + spread * levels).relu().std(dim=0)
    weights = passed_on * second.weight.transpose(0, 1).flatten(1).norm(dim=1)
    kept = weights.argsort(descending=True, stable=True)[: len(weights) // 2]
    first.weight, second.weight = map(nn.Parameter, (first.weight[kept], second.weight[:, kept]))
    norm.weight, norm.bias = map(nn.Parameter, (norm.weight[kept], norm.bias[kept]))
    norm.running_mean, norm.running_var = norm.running_mean[kept], norm.running_var[kept]
    first.out_channels = norm.num_features = second.in_channels = len(kept)
