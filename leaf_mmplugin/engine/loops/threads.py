"""How many threads PyTorch should use on a computer that has other work."""

import time
from collections import deque
from statistics import median
from typing import Any

import torch

__all__ = ["ThreadChooser"]

_SECONDS_A_TRIAL, _SECONDS_BETWEEN_TRIALS = 0.1, 8
_SUDDENLY_SLOW = 2.5  # times the usual step


class ThreadChooser:
    """PyTorch's threads wait for each other in every layer, so one that shares its core can make
    a step many times slower than a single thread would. While this is open, it times small
    matrix products with all threads and with fewer, and keeps the quickest number.
    """

    def __enter__(self) -> "ThreadChooser":
        self._most = torch.get_num_threads()
        self._steps: deque[float] = deque(maxlen=9)
        self._choose()
        return self

    def __exit__(self, *_: Any) -> None:
        torch.set_num_threads(self._most)

    def after_step(self, seconds: float) -> None:
        is_slow = bool(self._steps) and seconds > _SUDDENLY_SLOW * median(self._steps)
        self._steps.append(seconds)
        is_reduced = torch.get_num_threads() < self._most
        wait = _SECONDS_BETWEEN_TRIALS * (1 if is_reduced else 8)
        if (is_slow and not is_reduced) or time.monotonic() - self._chosen_at > wait:
            self._choose()

    def _choose(self) -> None:
        """Halving goes on for as long as it gains."""
        best, fastest = self._most, 0.0
        counts = [self._most, self._most - 1, *(self._most >> shift for shift in range(1, 10))]
        for count in dict.fromkeys(filter(None, counts)) if self._most > 1 else ():
            if (speed := _products_a_second(count, self._most)) > fastest:
                best, fastest = count, speed
            elif count <= self._most // 2:
                break
        torch.set_num_threads(best)
        self._chosen_at = time.monotonic()


def _products_a_second(threads: int, size: int) -> float:
    torch.set_num_threads(threads)
    left, right = torch.ones(128 * size, 256), torch.ones(256, 256)
    start, done = time.monotonic(), 0
    while (seconds := time.monotonic() - start) < _SECONDS_A_TRIAL:
        torch.relu_(left @ right)
        done += 1
    return done / seconds
