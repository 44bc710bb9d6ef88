"""ThelR547v1's classification layers (doi 10.3390/s22228807).

As in the paper, a ReLU stands before the softmax. Its gradient is ours: see `_RevivingReLU`.
"""

from collections.abc import Sequence
from typing import Any

import torch
from mmseg.registry import MODELS
from torch import Tensor, nn

from leaf_mmplugin.models.decode_heads.quick_loss import QuickLossHead
from leaf_mmplugin.models.layers.branches import Chain, Conv

__all__ = ["ThelR547Head"]


class _RevivingReLU(torch.autograd.Function):
    """A ReLU that still passes the gradients that would raise a negative input.

    With a plain one, a pixel whose true class has fallen below zero could never recover.
    """

    @staticmethod
    def forward(context: Any, logits: Tensor) -> Tensor:
        context.save_for_backward(logits > 0)
        return torch.relu(logits)

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> Tensor:
        (positive,), (gradient,) = context.saved_tensors, gradients
        return gradient * (positive | (gradient < 0))


@MODELS.register_module()
class ThelR547Head(QuickLossHead):
    """Four 3 x 3 convolutions on the deep features. It takes the arguments of BaseDecodeHead."""

    def __init__(self, in_channels: int = 152, channels: int = 16, **head_cfg: Any) -> None:
        start_positive = dict(type="Normal", std=0.01, bias=1.0, override=dict(name="conv_seg"))
        head_cfg = dict(dropout_ratio=0, init_cfg=start_positive) | head_cfg
        super().__init__(in_channels, channels, **head_cfg)
        self.convs = Chain(Conv(self.in_channels, 64), Conv(64, channels), Conv(channels, channels))
        self.conv_seg = nn.Conv2d(channels, self.out_channels, 3, padding=1)

    def forward(self, inputs: Sequence[Tensor]) -> Tensor:
        logits = self.cls_seg(self.convs(self._transform_inputs(inputs)))
        return _RevivingReLU.apply(logits) if self.training else torch.relu(logits)
