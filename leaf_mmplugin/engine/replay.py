"""A module's forward and backward passes as CUDA graphs.

torch.cuda.make_graphed_callables does this for one input shape. But its warm-up moves the batch
statistics, and its gradients are overwritten by the next step, which spoils their accumulation.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn
from torch.func import functional_call
from torch.utils._pytree import tree_flatten, tree_leaves, tree_unflatten

from leaf_mmplugin.inference.runtimes.cuda_graphs import can_record, record

__all__ = ["ReplayedForward"]

_STEPS_BEFORE_RECORDING = 3
_MOST_RECORDINGS = 2
# Other people's layers may count steps or draw random numbers in Python, which a replay skips.
_KNOWN_PACKAGES = {"torch", "timm", "mmengine", "mmcv", "mmseg", "ultralytics", "leaf_mmplugin"}


@dataclass(frozen=True)
class _Recording:
    """The graphs read `inputs` and `output_gradients`, and fill `outputs` and `gradients`."""

    forward: torch.cuda.CUDAGraph
    backward: torch.cuda.CUDAGraph
    inputs: list[Tensor]
    outputs: list[Tensor]
    output_layout: Any
    output_gradients: list[Tensor]
    gradients: list[Tensor | None]


class ReplayedForward:
    """Stands in for a module's `forward`, and replays it for inputs of a shape that recurs."""

    def __init__(self, module: nn.Module) -> None:
        self._module, self._forward = module, module.forward
        self._layers, self._weights = list(module.modules()), dict(module.named_parameters())
        self._steps: Counter[object] = Counter()
        self._recordings: dict[object, _Recording | None] = {}
        self._may_replay = False

    @staticmethod
    def suits(module: nn.Module) -> bool:
        return not isinstance(module, nn.ModuleList) and all(
            type(layer).__module__.split(".")[0] in _KNOWN_PACKAGES and "forward" not in vars(layer)
            for layer in module.modules()
        )

    def begin_step(self) -> None:
        self._may_replay = True

    def __call__(self, *arguments: Any, **named: Any) -> Any:
        # A second replay in one step would overwrite what the first has kept for its backward pass.
        may_replay, self._may_replay = self._may_replay, False
        inputs, layout = tree_flatten(arguments)
        if may_replay and not named and self._is_plain_training(inputs):
            state = (
                *((one.shape, one.dtype, one.requires_grad) for one in inputs),
                *(layer.training for layer in self._layers),
                *(weight.requires_grad for weight in self._weights.values()),
            )
            self._steps[state] += 1
            is_due = self._steps[state] == _STEPS_BEFORE_RECORDING
            if is_due and len(self._recordings) < _MOST_RECORDINGS and _has_spare_memory():
                self._recordings[state] = self._record(inputs, layout)
            if recording := self._recordings.get(state):
                outputs = _Replay.apply(recording, *inputs, *self._weights.values())
                return tree_unflatten(outputs, recording.output_layout)
        return self._forward(*arguments, **named)

    def _is_plain_training(self, inputs: Sequence[Any]) -> bool:
        return (
            self._module.training
            and torch.is_grad_enabled()
            and all(isinstance(one, Tensor) for one in inputs)
            and not any(layer._forward_hooks or layer._forward_pre_hooks for layer in self._layers)
        )

    def _record(self, examples: Sequence[Tensor], layout: Any) -> _Recording | None:
        inputs = [one.detach().clone().requires_grad_(one.requires_grad) for one in examples]
        # These share the weights' memory, but not their place in the last step's autograd graph.
        weights = {
            name: weight.detach().requires_grad_(weight.requires_grad)
            for name, weight in self._weights.items()
        }
        sources = [*inputs, *weights.values()]
        precision = torch.get_autocast_dtype("cuda"), torch.is_autocast_enabled("cuda")

        def forward() -> Any:
            with torch.autocast("cuda", *precision, cache_enabled=False):
                return functional_call(self._module, weights, tree_unflatten(inputs, layout))

        def warm_up() -> None:
            outputs = tree_leaves(forward())
            _gradients(outputs, sources, [torch.zeros_like(one) for one in outputs])

        statistics = [(buffer, buffer.clone()) for buffer in self._module.buffers()]
        with torch.autocast("cuda", enabled=False):
            is_possible = any(one.requires_grad for one in sources) and can_record(warm_up)
            for buffer, before in statistics:
                buffer.data.copy_(before)
            if not is_possible:
                return None
            pool = torch.cuda.graph_pool_handle()
            there, result = record(forward, pool)
            outputs, output_layout = tree_flatten(result)
            slots = [torch.zeros_like(one) for one in outputs]
            back, gradients = record(lambda: _gradients(outputs, sources, slots), pool)
        return _Recording(there, back, inputs, outputs, output_layout, slots, gradients)


def _has_spare_memory() -> bool:
    """A recording keeps its memory, and a batch of another shape needs as much again."""
    return torch.cuda.mem_get_info()[0] > 2 * torch.cuda.max_memory_allocated()


def _gradients(
    outputs: Sequence[Tensor], sources: Sequence[Tensor], output_gradients: Sequence[Tensor]
) -> list[Tensor | None]:
    """One for each source; None where it is frozen or unused."""
    pairs = zip(outputs, output_gradients, strict=True)
    ends, given = zip(*(pair for pair in pairs if pair[0].requires_grad), strict=True)
    wanted = [one for one in sources if one.requires_grad]
    found = iter(torch.autograd.grad(ends, wanted, given, allow_unused=True))
    return [next(found) if one.requires_grad else None for one in sources]


class _Replay(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, recording: _Recording, *sources: Tensor) -> tuple[Tensor, ...]:
        for slot, one in zip(recording.inputs, sources, strict=False):  # the weights follow them
            slot.copy_(one)
        recording.forward.replay()
        context.recording = recording
        return tuple(one.detach() for one in recording.outputs)

    @staticmethod
    def backward(context: Any, *output_gradients: Tensor) -> tuple[Tensor | None, ...]:
        recording = context.recording
        for slot, one in zip(recording.output_gradients, output_gradients, strict=True):
            slot.copy_(one)
        recording.backward.replay()
        copies = iter(torch._foreach_mul([g for g in recording.gradients if g is not None], 1))
        return None, *(None if one is None else next(copies) for one in recording.gradients)
