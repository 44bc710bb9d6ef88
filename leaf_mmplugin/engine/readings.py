"""Reading a training step's numbers without making the GPU wait for the next step."""

from collections import deque
from collections.abc import Iterator, Mapping
from typing import Any

import torch
from torch import Tensor

__all__ = ["Readings"]


class Readings:
    """A GPU's numbers are read one step late, when it already has the next step to work on."""

    def __init__(self) -> None:
        self._steps: deque[tuple[int, dict[str, Any], torch.cuda.Event | None]] = deque()

    def add(self, step: int, values: Mapping[str, Any]) -> None:
        copies, copied = dict(values), None
        for name, value in values.items():
            if isinstance(value, Tensor) and value.is_cuda:
                copies[name] = value.detach().to("cpu", non_blocking=True)
                copied = copied or torch.cuda.Event()
        if copied:
            copied.record()
        self._steps.append((step, copies, copied))

    def take(self, wait: bool = False) -> Iterator[tuple[int, dict[str, Any]]]:
        """Each step once, in order. With `wait`, the latest one too."""
        while self._steps and (wait or len(self._steps) > 1 or self._steps[0][2] is None):
            step, values, copied = self._steps.popleft()
            if copied:
                copied.synchronize()
            yield step, values
