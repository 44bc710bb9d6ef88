"""Number formats and memory layouts that make training faster without changing the recipe."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch
from mmengine.hooks import Hook
from mmengine.optim import OptimWrapper
from mmengine.registry import HOOKS, OPTIM_WRAPPERS
from mmengine.runner import Runner
from torch import nn

__all__ = ["ChannelsLastHook", "MixedPrecisionOptimWrapper"]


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
        runner.model.to(memory_format=torch.channels_last)
