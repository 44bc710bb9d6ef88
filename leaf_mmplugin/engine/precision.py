"""Number formats and memory layouts that make training faster without changing the recipe."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import torch
from mmengine.hooks import Hook
from mmengine.optim import OptimWrapper
from mmengine.registry import HOOKS, OPTIM_WRAPPERS
from mmengine.runner import Runner
from torch import Tensor, nn

__all__ = ["ChannelsLastHook", "MixedPrecisionOptimWrapper", "use_channels_last"]


def _has_native_bf16(device: torch.device) -> bool:
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()


@OPTIM_WRAPPERS.register_module()
class MixedPrecisionOptimWrapper(OptimWrapper):
    """bf16 where the hardware has it, CPUs too, and fp32 elsewhere. bf16 needs no loss scaling."""

    @contextmanager
    def optim_context(self, model: nn.Module) -> Iterator[None]:
        device = next(model.parameters()).device
        with (
            super().optim_context(model),
            torch.autocast(device.type, torch.bfloat16, enabled=_has_native_bf16(device)),
        ):
            yield


@HOOKS.register_module()
class ChannelsLastHook(Hook):
    """Lays weights out as oneDNN and cuDNN like them; activations then follow."""

    def before_run(self, runner: Runner) -> None:
        use_channels_last(runner.model)


def use_channels_last(model: nn.Module) -> None:
    """On a CPU this also keeps dilated convolutions in fp32.

    In bf16 and this layout, PyTorch 2.14 gives some of them wrong or NaN weight gradients.
    """
    model.to(memory_format=torch.channels_last)  # type: ignore[call-overload]
    for layer in model.modules():
        if isinstance(layer, nn.Conv2d) and max(layer.dilation) > 1 and layer.weight.is_cpu:
            layer._conv_forward = partial(_convolve_in_fp32, layer)  # type: ignore[method-assign]


def _convolve_in_fp32(layer: nn.Conv2d, features: Tensor, *parameters: Any) -> Tensor:
    with torch.autocast("cpu", enabled=False):
        return nn.Conv2d._conv_forward(layer, features.float(), *parameters).to(features.dtype)
