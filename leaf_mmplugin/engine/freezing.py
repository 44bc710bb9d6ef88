"""Leaving pretrained layers as they are."""

from collections.abc import Sequence

from mmengine.hooks import Hook
from mmengine.registry import HOOKS
from mmengine.runner import Runner

from leaf_mmplugin.engine.classes_from_data import bare_model

__all__ = ["FreezeHook"]


@HOOKS.register_module()
class FreezeHook(Hook):
    """Gives the named submodules no gradient, which saves their backward pass."""

    def __init__(self, modules: Sequence[str]) -> None:
        self.modules = modules

    def before_train(self, runner: Runner) -> None:
        for name in self.modules:
            bare_model(runner).get_submodule(name).requires_grad_(False)
