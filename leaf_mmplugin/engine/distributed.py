"""Training in several processes: NCCL on GPUs, and gloo on CPUs."""

import atexit
import gc
from typing import Any

import torch
from mmengine.dist import broadcast, init_dist, is_distributed
from mmengine.hooks import Hook
from mmengine.model import (
    BaseTTAModel,
    MMDistributedDataParallel,
    is_model_wrapper,
    revert_sync_batchnorm,
)
from mmengine.registry import HOOKS, MODEL_WRAPPERS
from mmengine.runner import Runner
from timm.layers import convert_sync_batchnorm
from torch import nn

from leaf_mmplugin.engine.hooks.speed import use_channels_last

__all__ = [
    "GatherResultsHook",
    "LeafDataParallel",
    "SharedBuffersHook",
    "bare_model",
    "join_processes",
]


def bare_model(runner: Runner) -> Any:
    """The Runner's model without its wrappers."""
    model = runner.model
    while is_model_wrapper(model) or isinstance(model, BaseTTAModel):
        model = model.module
    return model


def join_processes(launcher: str, dist_cfg: dict[str, Any]) -> None:
    """MMEngine's own start asks for CUDA even with gloo."""
    if launcher == "none" or is_distributed():
        return
    if torch.cuda.is_available() or launcher != "pytorch":
        init_dist(launcher, **dist_cfg)
    else:
        torch.distributed.init_process_group("gloo")
    atexit.register(_leave_group)


def _leave_group() -> None:
    """Or one of its threads may still want Python as it shuts down, and abort the process."""
    gc.collect()  # a Runner's model holds the group, whose threads end only with it
    if is_distributed():
        torch.distributed.destroy_process_group()


@MODEL_WRAPPERS.register_module()
class LeafDataParallel(MMDistributedDataParallel):
    """MMEngine's wrapper, which also runs on CPUs. SyncBN does not, so they get plain batch norm.

    Args:
        sync_bn: Make every batch norm a SyncBN, where otherwise each is as the config gives it.
            This takes timm's conversion, as MMEngine's drops the activation of timm's norm layers.
    """

    def __init__(
        self, module: nn.Module, device_ids: list[int], sync_bn: bool = False, **ddp_cfg: Any
    ) -> None:
        on_gpu = next(module.parameters()).is_cuda
        if not on_gpu:
            module = revert_sync_batchnorm(module)
        elif sync_bn:
            module = convert_sync_batchnorm(module)
        use_channels_last(module)  # the gradient buckets take the layout that they find
        ddp_cfg.setdefault("broadcast_buffers", False)
        super().__init__(module, device_ids=device_ids if on_gpu else None, **ddp_cfg)


@HOOKS.register_module()
class SharedBuffersHook(Hook):
    """Gives all processes the first one's batch statistics, which are those in the checkpoint."""

    priority = "LOW"  # after EMAHook has swapped its own in

    def before_val_epoch(self, runner: Runner) -> None:
        for buffer in runner.model.buffers():
            broadcast(buffer)

    after_train = before_val_epoch


@HOOKS.register_module()
class GatherResultsHook(Hook):
    """Metrics send their results to the first process, and so need no shared .dist_test folder."""

    def before_val(self, runner: Runner) -> None:
        _gather_by_messages(runner.val_evaluator)

    def before_test(self, runner: Runner) -> None:
        _gather_by_messages(runner.test_evaluator)


def _gather_by_messages(evaluator: Any) -> None:
    for metric in evaluator.metrics:
        if metric.collect_device == "cpu" and metric.collect_dir is None:
            metric.collect_device = "gpu"  # MMEngine's word for the process group, gloo's too
