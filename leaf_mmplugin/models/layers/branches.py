"""A small vocabulary for multi-branch networks, with the "same" padding of MATLAB's layers."""

from collections.abc import Callable, Sequence
from functools import reduce
from typing import Literal

import torch
from torch import Tensor, nn
from torch.nn.functional import pad

__all__ = ["Chain", "Concat", "Conv", "Crop2d", "Gate", "Residual", "Sum", "TConv"]

Pair = tuple[int, int]
Norm = Literal["batch", "group", "instance"]

Chain = nn.Sequential

_NORMS: dict[Norm, Callable[[int], nn.Module]] = {
    "batch": nn.BatchNorm2d,
    "group": lambda channels: nn.GroupNorm(8, channels),
    "instance": lambda channels: nn.InstanceNorm2d(channels, affine=True),
}


class Conv(nn.Module):
    """Convolution, normalisation and activation. Each side is divided by its stride, rounded up.

    The convolution has no bias, which the normalisation would cancel.
    """

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel: Pair = (3, 3),
        stride: Pair = (1, 1),
        dilation: int = 1,
        norm: Norm = "batch",
        swish: bool = False,
    ) -> None:
        super().__init__()
        self.conv = self._convolution(in_channels, out_channels, kernel, stride, dilation)
        self.norm = _NORMS[norm](out_channels)
        self.activation = nn.SiLU(inplace=True) if swish else nn.ReLU(inplace=True)

    def forward(self, features: Tensor) -> Tensor:
        return self.activation(self.norm(self._convolve(features)))

    def _convolution(
        self, in_channels: int, out_channels: int, kernel: Pair, stride: Pair, dilation: int
    ) -> nn.Module:
        rows, columns = (dilation * (side - 1) for side in kernel)
        self._odd_padding = (0, columns % 2, 0, rows % 2)
        padding = rows // 2, columns // 2
        return nn.Conv2d(in_channels, out_channels, kernel, stride, padding, dilation, bias=False)

    def _convolve(self, features: Tensor) -> Tensor:
        return self.conv(pad(features, self._odd_padding) if any(self._odd_padding) else features)


class TConv(Conv):
    """The same with a transposed convolution. Each side is multiplied by its stride."""

    def _convolution(
        self, in_channels: int, out_channels: int, kernel: Pair, stride: Pair, dilation: int
    ) -> nn.Module:
        (top, below), (left, right) = map(_transposed_padding, kernel, stride)
        self._stride = stride
        return nn.ConvTranspose2d(
            in_channels, out_channels, kernel, stride, (top, left), (below, right), bias=False
        )

    def _convolve(self, features: Tensor) -> Tensor:
        height, width = features.shape[2:]
        return self.conv(features)[..., : height * self._stride[0], : width * self._stride[1]]


def _transposed_padding(kernel: int, stride: int) -> Pair:
    """PyTorch's `padding` and `output_padding` for an output of at least `stride` times a side."""
    padding = max(kernel - 1, 0) // 2 if kernel > stride else 0
    return padding, max(stride + 2 * padding - kernel, 0)


class Concat(nn.ModuleList):
    """Branches side by side, joined along the channels."""

    def __init__(self, *branches: nn.Module) -> None:
        super().__init__(branches)

    def forward(self, features: Tensor) -> Tensor:
        return torch.cat([branch(features) for branch in self], dim=1)


class Sum(Concat):
    """Branches side by side, added."""

    def forward(self, features: Tensor) -> Tensor:
        return reduce(torch.add, [branch(features) for branch in self])


class Residual(nn.Module):
    """Adds `fuse` of the `branches` to their input. It starts near the identity, to train fast."""

    def __init__(self, branches: Concat, fuse: Conv) -> None:
        super().__init__()
        self.branches, self.fuse = branches, fuse
        nn.init.constant_(fuse.norm.get_parameter("weight"), 0.1)

    def forward(self, features: Tensor) -> Tensor:
        return features + self.fuse(self.branches(features))


class Gate(nn.Module):
    """Multiplies its input by a grouped convolution of it, which starts near one."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.conv = nn.Conv2d(channels, channels, 3, padding=1, groups=4)
        nn.init.normal_(self.conv.weight, std=0.002)
        nn.init.ones_(self.conv.get_parameter("bias"))

    def forward(self, features: Tensor) -> Tensor:
        return features * self.conv(features)


class Crop2d(nn.Module):
    """Takes off the row or column that halving an odd side and doubling it again has added."""

    def forward(self, features: Tensor, size: Sequence[int]) -> Tensor:
        return features[..., : size[0], : size[1]]
