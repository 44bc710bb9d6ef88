"""ThelR547v1's asymmetric multi-branch modules. Kernels and strides are (height, width)."""

from collections.abc import Callable

from torch import nn

from leaf_mmplugin.models.layers.branches import Chain, Concat, Conv, Gate, Residual, Sum, TConv

__all__ = [
    "MODULES",
    "bottom",
    "context_branch",
    "pooled_concat",
    "pooled_sum",
    "split_down",
    "split_up",
]


def asymmetric(channels: int) -> nn.Module:
    width = channels // 2
    return Residual(
        Concat(
            Conv(channels, width, norm="instance"),
            Chain(Conv(channels, width, (1, 3)), Conv(width, width, (3, 1)), Conv(width, width)),
            Chain(
                Conv(channels, width, (3, 1)),
                Conv(width, width, (1, 3)),
                Conv(width, width, (2, 3)),
            ),
            Chain(
                Conv(channels, width),
                Conv(width, width, dilation=2),
                Conv(width, width, (1, 3)),
                Conv(width, width, (3, 1), swish=True),
            ),
        ),
        Conv(4 * width, channels, swish=True),
    )


def dilated(channels: int) -> nn.Module:
    width = channels // 2
    return Residual(
        Concat(
            Conv(channels, width),
            Chain(
                Conv(channels, width),
                Conv(width, width, (3, 2), dilation=2),
                Conv(width, width, (1, 3)),
                Conv(width, width),
            ),
            Chain(
                Conv(channels, width, (1, 3)),
                Conv(width, width, (2, 3), dilation=3),
                Conv(width, width, (3, 2)),
                Conv(width, width, (2, 2)),
            ),
            Chain(
                Conv(channels, width, (2, 3)),
                Conv(width, width, dilation=2),
                Conv(width, width, (2, 2)),
                Conv(width, width, swish=True),
            ),
        ),
        Conv(4 * width, channels, swish=True),
    )


def transposed(channels: int) -> nn.Module:
    width = channels // 4
    return Residual(
        Concat(
            Chain(TConv(channels, width), TConv(width, width), TConv(width, width)),
            Chain(TConv(channels, width, (2, 3)), TConv(width, width), TConv(width, width)),
            Chain(
                TConv(channels, width, (2, 2)),
                TConv(width, width),
                TConv(width, width, swish=True),
            ),
        ),
        TConv(3 * width, channels, norm="group", swish=True),
    )


MODULES: dict[str, Callable[[int], nn.Module]] = {
    "asymmetric": asymmetric,
    "dilated": dilated,
    "transposed": transposed,
    "gate": Gate,
    "dropout": lambda channels: nn.Dropout(0.2),
}
"""These keep the shape of their input, so a config may put any of them at any level."""


def pooled_concat(in_channels: int, out_channels: int) -> nn.Module:
    """Halves the size in the shallow stage (Eq. 7)."""
    half = out_channels // 2
    branches = Concat(Conv(in_channels, half, (1, 3)), Conv(in_channels, half, (3, 1)))
    return Chain(branches, nn.MaxPool2d(3, stride=2, padding=1))


def pooled_sum(channels: int) -> nn.Module:
    """Halves the size in the middle stage (Eq. 8)."""
    branches = Sum(Conv(channels, channels), Conv(channels, channels, (2, 3)))
    return Chain(branches, nn.MaxPool2d(5, stride=2, padding=2))


def split_down(in_channels: int) -> nn.Module:
    """To 128 channels at half the size, by way of 30 x 15 and of 15 x 30."""
    return Concat(
        Chain(
            Conv(in_channels, 32),
            Conv(32, 64, stride=(1, 2)),
            Conv(64, 64, (3, 1), stride=(2, 1), swish=True),
        ),
        Chain(
            Conv(in_channels, 32),
            Conv(32, 64, (2, 3), stride=(2, 1)),
            Conv(64, 64, (1, 3), stride=(1, 2), swish=True),
        ),
    )


def bottom(in_channels: int) -> nn.Module:
    """To 192 channels at half the size, which is 2 x 2."""
    return Concat(
        Chain(Conv(in_channels, 64, (3, 2), stride=(2, 1)), Conv(64, 64, (2, 3), stride=(1, 2))),
        Conv(in_channels, 64, (2, 2), stride=(2, 2)),
        Chain(Conv(in_channels, 32, stride=(2, 2)), Conv(32, 32, (3, 2), dilation=2), Conv(32, 64)),
    )


def split_up(in_channels: int, out_channels: int) -> nn.Module:
    """Doubles the size: one side after the other, and both at once."""
    return Sum(
        Chain(
            TConv(in_channels, out_channels, (3, 1), stride=(2, 1)),
            TConv(out_channels, out_channels, (2, 3), stride=(1, 2)),
        ),
        TConv(in_channels, out_channels, stride=(2, 2)),
    )


def context_branch(in_channels: int) -> nn.Module:
    """From 4 x 4 straight up to 8 channels at 240 x 240, by strides of 2, 3, 5 and 2."""
    return Chain(
        TConv(in_channels, 64, stride=(2, 2)),
        TConv(64, 16, stride=(3, 3), norm="instance"),
        Sum(  # a stride of 5 outruns its kernel, so each branch ends by filling the gaps
            Chain(TConv(16, 8, stride=(5, 5)), TConv(8, 8)),
            Chain(TConv(16, 8, (3, 1), stride=(5, 1)), TConv(8, 8, stride=(1, 5)), TConv(8, 8)),
        ),
        TConv(8, 8, (3, 1), stride=(2, 1)),
        TConv(8, 8, stride=(1, 2)),
    )
