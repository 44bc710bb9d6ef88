"""Hooks that keep a GPU busy. On other devices they change nothing."""

from typing import Any

import torch
from mmengine.hooks import Hook, RuntimeInfoHook
from mmengine.registry import HOOKS
from mmengine.runner import Runner
from mmseg.models import EncoderDecoder, SegDataPreProcessor
from torch import Tensor, nn

from leaf_mmplugin.engine.distributed import bare_model
from leaf_mmplugin.engine.readings import Readings
from leaf_mmplugin.engine.replay import ReplayedForward
from leaf_mmplugin.inference.runtimes.pytorch import pinned
from leaf_mmplugin.models.detectors.yolov8 import YOLOv8Detector

__all__ = ["CudaGraphHook", "LaggingRuntimeInfoHook", "QueuedBatchHook"]

_PARTS = {EncoderDecoder: ["backbone", "decode_head", "auxiliary_head"], YOLOv8Detector: ["net"]}


@HOOKS.register_module()
class LaggingRuntimeInfoHook(RuntimeInfoHook):
    """MMEngine's hook waits for each step's losses. This logs a GPU's losses one step later."""

    def __init__(self) -> None:
        self._readings, self._is_first = Readings(), True

    def after_train_iter(
        self, runner: Runner, batch_idx: int, data_batch: Any = None, outputs: Any = None
    ) -> None:
        self._readings.add(runner.iter, outputs or {})
        self._log(runner, wait=self._is_first)  # so that other hooks always find a loss
        self._is_first = False

    def after_train_epoch(self, runner: Runner) -> None:
        self._log(runner, wait=True)

    def _log(self, runner: Runner, wait: bool) -> None:
        for step, values in self._readings.take(wait):
            super().after_train_iter(runner, step, outputs=values)


@HOOKS.register_module()
class QueuedBatchHook(Hook):
    """Queues a segmenter's batch for the GPU, and swaps its channels there.

    MMSeg's preprocessor would wait for the GPU three times for each picture.
    """

    def __init__(self) -> None:
        self._handles: list[Any] = []

    def before_train(self, runner: Runner) -> None:
        preprocessor: Any = getattr(bare_model(runner), "data_preprocessor", None)
        if type(preprocessor) is SegDataPreProcessor and preprocessor.device.type == "cuda":
            self._swaps = preprocessor.channel_conversion
            self._handles = [
                preprocessor.register_forward_pre_hook(self._queue),
                preprocessor.register_forward_hook(self._restore, always_call=True),
            ]

    def after_train(self, runner: Runner) -> None:
        while self._handles:
            self._handles.pop().remove()

    def _queue(self, preprocessor: Any, arguments: tuple[Any, ...]) -> tuple[Any, ...]:
        def queued(tensor: Tensor) -> Tensor:
            tensor = pinned(tensor) if tensor.is_cpu else tensor
            return tensor.to(preprocessor.device, non_blocking=True)

        if not preprocessor.training:
            return arguments
        batch, *others = arguments
        inputs = [queued(picture) for picture in batch["inputs"]]
        if self._swaps and len(inputs[0]) == 3:
            inputs = [picture.flip(0) for picture in inputs]
        preprocessor.channel_conversion = False
        for sample in batch.get("data_samples") or []:
            if "gt_sem_seg" in sample:
                sample.gt_sem_seg.data = queued(sample.gt_sem_seg.data)
        return batch | dict(inputs=inputs), *others

    def _restore(self, preprocessor: Any, *_: Any) -> None:
        preprocessor.channel_conversion = self._swaps


@HOOKS.register_module()
class CudaGraphHook(Hook):
    """Replays the network's forward and backward passes as CUDA graphs, in a run on one GPU."""

    def __init__(self) -> None:
        self._parts: dict[nn.Module, ReplayedForward] = {}

    def before_train(self, runner: Runner) -> None:
        model = runner.model
        if not next(model.parameters()).is_cuda or runner.cfg.get("compile"):
            return
        torch.cuda.reset_peak_memory_stats()
        for name in _PARTS.get(type(model), []):  # a distributed model is of neither type
            part = getattr(model, name, None)
            if part is not None and ReplayedForward.suits(part):
                part.forward = self._parts[part] = ReplayedForward(part)

    def before_train_iter(self, runner: Runner, batch_idx: int, data_batch: Any = None) -> None:
        for forward in self._parts.values():
            forward.begin_step()

    def after_train(self, runner: Runner) -> None:
        while self._parts:
            del self._parts.popitem()[0].forward
