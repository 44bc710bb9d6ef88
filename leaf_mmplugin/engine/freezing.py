"""Leaves a trained backbone's first layers as they are: their gradients cost the most time."""

from collections.abc import Sequence

from mmengine.hooks import Hook
from mmengine.registry import HOOKS
from mmengine.runner import Runner

__all__ = ["FreezeHook"]


@HOOKS.register_module()
class FreezeHook(Hook):
    """Freezes the parameters with one of these `prefixes`, where they start from ImageNet."""

    def __init__(self, prefixes: Sequence[str]) -> None:
        self.prefixes = tuple(prefixes)

    def before_run(self, runner: Runner) -> None:
        if runner.cfg.model.backbone.get("pretrained"):
            for name, parameter in runner.model.named_parameters():
                parameter.requires_grad &= not name.startswith(self.prefixes)
