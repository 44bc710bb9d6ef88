"""Epochs for a config's hooks, where the training itself counts steps or seconds."""

import time
from collections.abc import Sequence
from typing import Any

from mmengine.hooks import Hook
from mmengine.registry import HOOKS
from mmengine.runner import Runner

__all__ = ["EpochClockHook"]


@HOOKS.register_module()
class EpochClockHook(Hook):
    """Divides a training into `epochs` equal parts, and tells the hooks of these `types` of each.

    Args:
        seconds: The length of a training that is timed.
    """

    priority = "HIGHEST"

    def __init__(self, epochs: int, types: Sequence[str], seconds: float | None = None) -> None:
        self.epochs, self.types, self.seconds = epochs, types, seconds

    def before_run(self, runner: Runner) -> None:
        if runner._train_loop is not None:
            runner.train_loop._max_epochs = self.epochs

    def before_train(self, runner: Runner) -> None:
        self._start, runner.train_loop._epoch = time.monotonic(), 0

    def before_train_iter(self, runner: Runner, batch_idx: int, data_batch: Any = None) -> None:
        loop, done = runner.train_loop, runner.iter / runner.max_iters
        if self.seconds:
            done = (time.monotonic() - self._start) / self.seconds
        pipeline = getattr(loop.dataloader.dataset, "pipeline", None)
        while loop.epoch < min(int(done * self.epochs), self.epochs - 1):
            hooks = [hook for hook in runner.hooks if type(hook).__name__ in self.types]
            for hook in hooks:
                hook.after_train_epoch(runner)
            loop._epoch += 1
            for hook in hooks:
                hook.before_train_epoch(runner)
        if getattr(loop.dataloader.dataset, "pipeline", None) is not pipeline:
            # The loader's workers hold copies of the old one.
            loop.dataloader_iterator = iter(loop.dataloader)
