"""PyTorch: the reference in fp32, and the fast path on CUDA in half precision."""

import threading
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cached_property, partial

import numpy as np
import torch
from torch import Tensor, nn
from torch.func import functional_call

from leaf_mmplugin.core.progress import say
from leaf_mmplugin.inference.runtimes.cuda_graphs import can_record, record

__all__ = ["TorchNetwork", "pinned"]

_CALLS_BEFORE_RECORDING = 3
_MOST_RECORDINGS = 8
_HALF_LAYERS = (nn.Conv2d, nn.ConvTranspose2d, nn.Linear)
_gpu_queue = threading.Lock()  # one for all networks, as `can_record` needs the GPU to itself


def pinned(tensor: Tensor) -> Tensor:
    """A copy that a GPU can fetch by itself.

    PyTorch's own copy waits for a thread on each core, which takes milliseconds when all are busy.
    """
    copy = torch.empty(tensor.shape, dtype=tensor.dtype, pin_memory=True)
    np.copyto(copy.numpy(), tensor.numpy())
    return copy


class TorchNetwork:
    """Runs `graph` on the device that holds it.

    With `half` it computes in fp16, and again in fp32 where that overflows.
    """

    def __init__(self, graph: nn.Module, half: bool = False) -> None:
        self._graph, self._half = graph, half
        self._one_at_a_time = threading.Lock()
        self._has_overflowed = False
        self._replays = half and getattr(graph, "traceable", False)
        self._calls: Counter[object] = Counter()
        self._recordings: dict[object, Callable[[Sequence[Tensor]], list[Tensor]]] = {}

    def __call__(self, batch: np.ndarray) -> np.ndarray:
        if self._replays:  # so one recording serves batches of any length
            return np.concatenate([self.run(one[None])[0] for one in batch])
        return self.run(batch)[0]

    def run(self, *inputs: np.ndarray) -> list[np.ndarray]:
        outputs = self._run(inputs, self._half)
        if not self._half or all(np.isfinite(one).all() for one in outputs):
            return outputs
        if not self._has_overflowed:
            self._has_overflowed = True
            say("A network overflows in fp16, so the photos on which it does are run in fp32.")
        return self._run(inputs, half=False)

    def _run(self, inputs: Sequence[np.ndarray], half: bool) -> list[np.ndarray]:
        device = next(self._graph.parameters()).device
        if device.type != "cuda":
            with self._one_at_a_time:
                outputs = self._compute([torch.from_numpy(one).to(device) for one in inputs], half)
            return [one.cpu().numpy() for one in outputs]
        with torch.cuda.device(device):
            tensors, done = [pinned(torch.from_numpy(one)) for one in inputs], torch.cuda.Event()
            with _gpu_queue:  # other threads may queue their work while this one's runs
                outputs = [one.to("cpu", non_blocking=True) for one in self._queue(tensors, half)]
                done.record()
            done.synchronize()
        return [one.numpy() for one in outputs]

    def _queue(self, inputs: Sequence[Tensor], half: bool) -> list[Tensor]:
        if half and self._replays:
            shapes = tuple(one.shape for one in inputs)
            self._calls[shapes] += 1
            is_due = self._calls[shapes] == _CALLS_BEFORE_RECORDING
            if is_due and len(self._recordings) < _MOST_RECORDINGS:
                self._record(shapes, [one.cuda() for one in inputs])
            if shapes in self._recordings:
                return self._recordings[shapes](inputs)
        return self._compute([one.cuda(non_blocking=True) for one in inputs], half)

    def _record(self, shapes: object, slots: list[Tensor]) -> None:
        work = partial(self._compute, slots, True, self._half_weights)
        self._replays = can_record(work)
        if not self._replays:
            return
        recording, outputs = record(work, self._pool)

        def replay(inputs: Sequence[Tensor]) -> list[Tensor]:
            for slot, one in zip(slots, inputs, strict=True):
                slot.copy_(one, non_blocking=True)
            recording.replay()
            return outputs

        self._recordings[shapes] = replay

    @cached_property
    def _pool(self) -> object:
        return torch.cuda.graph_pool_handle()

    @cached_property
    def _half_weights(self) -> dict[str, Tensor]:
        """Autocast would round them again in each replay."""
        return {
            name: weight.detach().half()
            for prefix, layer in self._graph.named_modules()
            if type(layer) in _HALF_LAYERS
            for name, weight in layer.named_parameters(prefix, recurse=False)
            if weight.requires_grad  # YOLOv8 decodes its boxes with a fixed layer, in fp32
        }

    def _compute(
        self, inputs: Sequence[Tensor], half: bool, weights: dict[str, Tensor] | None = None
    ) -> list[Tensor]:
        kind = inputs[0].device.type
        with torch.no_grad(), torch.autocast(kind, torch.float16, half, cache_enabled=False):
            if weights:
                outputs = functional_call(self._graph, weights, tuple(inputs))
            else:
                outputs = self._graph(*inputs)
        several = outputs if isinstance(outputs, tuple) else [outputs]
        return [one.float().contiguous() for one in several]
