"""Hooks for a loss that diverges, and for a batch of one."""

from collections import deque
from typing import Any

import torch
from mmengine.hooks import Hook
from mmengine.registry import HOOKS
from mmengine.runner import Runner
from torch import Tensor, nn

from leaf_mmplugin.core.errors import LeafError
from leaf_mmplugin.engine.readings import Readings

__all__ = ["SingleSampleHook", "StopOnNaNHook"]

_MOST_OVERFLOWS, _IN_STEPS = 10, 1000  # each halves the loss scale, which recovers slowly


@HOOKS.register_module()
class StopOnNaNHook(Hook):
    """Looks at the loss of each step, and at the weights before any are stored.

    A loss scaler skips a step that overflows. The run then goes on, with the batch statistics from
    before that step, unless it happens often.
    """

    priority = "HIGHEST"

    def __init__(self) -> None:
        self._readings = Readings()
        self._overflows: deque[int] = deque(maxlen=_MOST_OVERFLOWS)
        self._statistics: list[Tensor] = []

    def before_train(self, runner: Runner) -> None:
        if _has_scaler(runner):
            buffers = runner.model.named_buffers()
            self._statistics = [one.data for name, one in buffers if ".running_" in name]
        if self._statistics:
            self._last_finite = torch.cat(self._statistics)

    def after_train_iter(
        self, runner: Runner, batch_idx: int, data_batch: Any = None, outputs: Any = None
    ) -> None:
        if self._statistics:
            now = torch.cat(self._statistics)
            self._last_finite = now.where(now.isfinite().all(), self._last_finite)
            parts = self._last_finite.split([len(one) for one in self._statistics])
            torch._foreach_copy_(self._statistics, parts)
        self._readings.add(runner.iter, dict(loss=outputs["loss"]))
        self._check_losses(runner)

    def before_save_checkpoint(self, runner: Runner, checkpoint: Any = None) -> None:
        self._check_losses(runner, wait=True)
        finite = [tensor.isfinite().all() for tensor in runner.model.state_dict().values()]
        if not all(finite):
            raise _diverged(runner, "weights", runner.iter)

    before_val_epoch = after_train = before_save_checkpoint

    def _check_losses(self, runner: Runner, wait: bool = False) -> None:
        for step, values in self._readings.take(wait):
            if values["loss"].isfinite():
                continue
            if not _has_scaler(runner):
                raise _diverged(runner, "loss", step)
            self._overflows.append(step)
            if len(self._overflows) == _MOST_OVERFLOWS and step - self._overflows[0] < _IN_STEPS:
                raise LeafError(
                    f"{runner.work_dir}: the loss overflowed {_MOST_OVERFLOWS} times by step "
                    f"{step + 1}; what was stored before is unharmed. Train without --amp."
                )


def _has_scaler(runner: Runner) -> bool:
    return hasattr(runner.optim_wrapper, "loss_scaler")


def _diverged(runner: Runner, what: str, step: int) -> LeafError:
    return LeafError(
        f"{runner.work_dir}: the {what} became NaN at step {step + 1}; what was stored "
        "before is unharmed. Lower the rate with --cfg-options optim_wrapper.optimizer.lr=..."
    )


@HOOKS.register_module()
class SingleSampleHook(Hook):
    """Lets heads that pool over the image, such as PSPNet's, train on a batch of one.

    A batch norm that gets one value a channel has no statistics to take, and PyTorch raises an
    error. For that step it uses its running statistics, as it does in prediction.
    """

    def __init__(self) -> None:
        self._handles: list[Any] = []

    def before_train_iter(self, runner: Runner, batch_idx: int, data_batch: Any = None) -> None:
        if isinstance(data_batch, dict) and len(data_batch["inputs"]) == 1:
            self._norms = [
                layer
                for layer in runner.model.modules()
                if isinstance(layer, nn.modules.batchnorm._BatchNorm)
                and layer.training
                and not isinstance(layer, nn.SyncBatchNorm)
            ]
            self._handles = [one.register_forward_pre_hook(_choose_mode) for one in self._norms]

    def after_train_iter(
        self, runner: Runner, batch_idx: int, data_batch: Any = None, outputs: Any = None
    ) -> None:
        for index, handle in enumerate(self._handles):
            handle.remove()
            self._norms[index].training = True
        self._handles = []


def _choose_mode(norm: nn.Module, inputs: tuple[Tensor, ...]) -> None:
    norm.training = inputs[0].numel() > inputs[0].shape[1]
