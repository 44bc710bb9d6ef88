"""A head for a transformer that sees a reduced picture, with a small U-Net on the full one."""

from collections.abc import Sequence
from typing import Any

import torch
from mmcv.cnn import ConvModule
from mmseg.models.decode_heads.decode_head import BaseDecodeHead
from mmseg.registry import MODELS
from torch import Tensor, nn
from torch.nn.functional import interpolate

__all__ = ["TokenPyramidHead"]

_SUBCELLS = 3  # along each side of a token


@MODELS.register_module()
class TokenPyramidHead(BaseDecodeHead):
    """Reads the outputs of `DINOv2`. The tokens say what is where, and the picture shows stalks,
    needles and the lines between leaves, which are far finer than a token. Its stride is 2.

    Args:
        in_channels: Channels of all the maps of tokens together.
        width: Channels at the tokens' own stride.
        dilations: Those of the residual blocks there.
        pyramid: Channels at the strides 2, 4, 8 and so on. The tokens join at the last.
        token_dropout: The share of the tokens' channels that each training step drops.
        head_cfg: The other arguments of MMSeg's BaseDecodeHead.
    """

    def __init__(
        self,
        in_channels: int = 1152,
        width: int = 128,
        dilations: Sequence[int] = (1, 2, 4),
        pyramid: Sequence[int] = (16, 32, 64),
        token_dropout: float = 0.1,
        **head_cfg: Any,
    ) -> None:
        super().__init__(in_channels, pyramid[0], **{"dropout_ratio": 0, **head_cfg})

        def conv(before: int, after: int, size: int = 3, **options: int) -> nn.Module:
            options = dict(padding=options.get("dilation", (size - 1) // 2)) | options
            return ConvModule(before, after, size, norm_cfg=self.norm_cfg, **options)

        self.narrow = nn.Sequential(nn.Dropout2d(token_dropout), conv(in_channels, width, 1))
        self.overall = nn.Conv2d(width, width, 1)
        self.blocks = nn.ModuleList(conv(width, width, dilation=rate) for rate in dilations)
        self.spread = nn.Sequential(
            nn.Conv2d(width, pyramid[-1] * _SUBCELLS**2, 1), nn.PixelShuffle(_SUBCELLS)
        )
        steps = list(zip([3, *pyramid], pyramid, strict=False))
        self.downs = nn.ModuleList(conv(*step, size=4, stride=2) for step in steps)
        self.middle = nn.ModuleList(conv(pyramid[-1], pyramid[-1], dilation=r) for r in (1, 2))
        self.laterals = nn.ModuleList(nn.Conv2d(coarse, fine, 1) for fine, coarse in steps[:0:-1])
        self.ups = nn.ModuleList(conv(fine, fine) for fine, _ in steps[:0:-1])

    def forward(self, inputs: Sequence[Tensor]) -> Tensor:
        picture, *tokens = inputs
        features = self.narrow(torch.cat(tokens, dim=1))
        features = features + self.overall(features.mean(dim=(2, 3), keepdim=True))
        for block in self.blocks:
            features = features + block(features)
        details = [picture]
        for down in self.downs:
            details.append(down(details[-1]))
        features = _added(details.pop(), self.spread(features))
        for block in self.middle:
            features = features + block(features)
        for lateral, up in zip(self.laterals, self.ups, strict=True):
            features = up(_added(details.pop(), lateral(features)))
        return self.cls_seg(features)


def _added(fine: Tensor, coarse: Tensor) -> Tensor:
    return fine + interpolate(coarse, fine.shape[2:], mode="bilinear").to(fine.dtype)
