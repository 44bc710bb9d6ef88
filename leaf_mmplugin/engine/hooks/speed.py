"""Hooks that make a training step faster."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import torch
from mmengine.hooks import Hook
from mmengine.model import is_model_wrapper
from mmengine.registry import HOOKS
from mmengine.runner import Runner
from torch import Tensor, nn
from torch.nn.functional import conv2d

from leaf_mmplugin.core.allocator import keep_freed_memory
from leaf_mmplugin.engine.config.facts import model_of
from leaf_mmplugin.models.memory_layout import takes_channels_last

__all__ = [
    "ChannelsLastHook",
    "FreezeHook",
    "KeepMemoryHook",
    "clamp_in_place",
    "use_channels_last",
]


@HOOKS.register_module()
class KeepMemoryHook(Hook):
    """On a CPU, getting fresh memory for each tensor is two fifths of a step.

    So the process keeps what it frees while training lasts, and MobileNetV2's activations make no
    copy of their input.
    """

    def before_train(self, runner: Runner) -> None:
        if next(runner.model.parameters()).is_cpu:
            keep_freed_memory(all_of_it=True)
            clamp_in_place(runner.model)

    def after_train(self, runner: Runner) -> None:
        if next(runner.model.parameters()).is_cpu:
            keep_freed_memory()


def clamp_in_place(model: nn.Module) -> None:
    for layer in model.modules():
        if type(layer) is nn.ReLU6 and layer.inplace:
            layer.forward = partial(_relu6, layer)  # type: ignore[method-assign]


def _relu6(layer: nn.ReLU6, features: Tensor) -> Tensor:
    return _Clamp.apply(features) if layer.training else nn.ReLU6.forward(layer, features)


class _Clamp(torch.autograd.Function):
    """A ReLU6 that takes its gradient from its output."""

    @staticmethod
    def forward(context: Any, features: Tensor) -> Tensor:
        context.mark_dirty(features.clamp_(0, 6))
        context.save_for_backward(features)
        return features

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> Tensor:
        return torch.ops.aten.hardtanh_backward(gradients[0], *context.saved_tensors, 0, 6)


@HOOKS.register_module()
class ChannelsLastHook(Hook):
    """Lays weights out as oneDNN and cuDNN like them; activations then follow."""

    def before_run(self, runner: Runner) -> None:
        use_channels_last(runner.model)


def use_channels_last(model: nn.Module) -> None:
    """On a CPU this also keeps dilated convolutions in fp32.

    In bf16 and this layout, PyTorch 2.14 gives some of them wrong or NaN weight gradients.
    """
    if next(model.parameters()).is_mps:  # Apple's backward pass fails on this layout
        return
    if not takes_channels_last(model):
        return
    model.to(memory_format=torch.channels_last)  # type: ignore[call-overload]
    for layer in model.modules():
        if isinstance(layer, nn.Conv2d) and max(layer.dilation) > 1 and layer.weight.is_cpu:
            layer._conv_forward = partial(_convolve_in_fp32, layer)  # type: ignore[method-assign]


def _convolve_in_fp32(layer: nn.Conv2d, features: Tensor, *parameters: Any) -> Tensor:
    with torch.autocast("cpu", enabled=False):
        convolve = _convolve_by_phase if _has_phases(layer, features) else nn.Conv2d._conv_forward
        return convolve(layer, features.float(), *parameters).to(features.dtype)


def _has_phases(layer: nn.Conv2d, features: Tensor) -> bool:
    rate = layer.dilation[0]
    return (
        torch.is_grad_enabled()
        and layer.groups == layer.in_channels == layer.out_channels
        and layer.dilation == layer.padding == (rate, rate)
        and (layer.stride, layer.padding_mode) == ((1, 1), "zeros")
        and layer.kernel_size == (3, 3)
        and not any(side % rate for side in features.shape[2:])
    )


def _convolve_by_phase(
    layer: nn.Conv2d, features: Tensor, weight: Tensor, bias: Tensor | None
) -> Tensor:
    """A dilated depthwise convolution is a plain one on each of the interleaved grids.

    oneDNN has a quick gradient for the plain one only.
    """
    rate, (count, channels, height, width) = layer.dilation[0], features.shape
    grids = features.permute(0, 2, 3, 1).reshape(count, -1, rate, width // rate, rate, channels)
    phases = grids.permute(0, 2, 4, 1, 3, 5).flatten(0, 2).permute(0, 3, 1, 2)
    phases = conv2d(phases, weight, bias, padding=1, groups=channels).permute(0, 2, 3, 1)
    grids = phases.unflatten(0, (count, rate, rate)).permute(0, 3, 1, 4, 2, 5)
    return grids.reshape(count, height, width, channels).permute(0, 3, 1, 2)


@HOOKS.register_module()
class FreezeHook(Hook):
    """Freezes the parameters with one of these `prefixes`, where they start from ImageNet.

    The gradients of a backbone's first layers cost the most time.
    """

    def __init__(self, prefixes: Sequence[str]) -> None:
        self.prefixes = tuple(prefixes)

    def before_train(self, runner: Runner) -> None:
        # A resumed run loads no ImageNet weights, so its checkpoint has to say how it began.
        hub = runner.message_hub
        if not (hub.get_info("frozen") or model_of(runner.cfg).backbone.get("pretrained")):
            return
        hub.update_info("frozen", True)
        model = runner.model.module if is_model_wrapper(runner.model) else runner.model
        for name, parameter in model.named_parameters():
            parameter.requires_grad &= not name.startswith(self.prefixes)
        if model is not runner.model:  # the old wrapper would wait for the frozen gradients
            runner.model = runner.wrap_model(runner.cfg.get("model_wrapper_cfg"), model)
