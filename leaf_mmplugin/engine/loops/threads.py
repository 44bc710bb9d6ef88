"""How many threads a step should use on a computer that has other work."""

import time
from statistics import median

import torch

__all__ = ["ThreadChooser"]

_STEPS_A_TRIAL = 3
_SECONDS_BETWEEN_TRIALS = 20
_SHARE_WHEN_ALONE = 0.85


class ThreadChooser:
    """PyTorch's threads wait for each other in every layer, so one that shares its core holds all
    of them up. When the process gets less than its threads ask for, this tries fewer for a few
    steps, and keeps the quicker number. It tries more again now and then.
    """

    def __init__(self) -> None:
        self._most = torch.get_num_threads()
        self._before: tuple[int, float] | None = None  # a trial's rival, and its time for a step
        self._next_trial = 0.0
        self._restart()

    def after_step(self, seconds: float) -> None:
        self._steps.append(seconds)
        if len(self._steps) < _STEPS_A_TRIAL:
            return
        now, threads, step = time.monotonic(), torch.get_num_threads(), median(self._steps)
        cores = (time.process_time() - self._cpu_time) / sum(self._steps)
        if self._before:
            if self._before[1] < step:
                torch.set_num_threads(self._before[0])
            self._before, self._next_trial = None, now + _SECONDS_BETWEEN_TRIALS
        elif now >= self._next_trial:
            is_crowded = threads > 1 and cores < _SHARE_WHEN_ALONE * threads
            other = max(1, min(threads - 1, round(cores))) if is_crowded else self._most
            if other != threads:
                self._before = threads, step
                torch.set_num_threads(other)
        self._restart()

    def restore(self) -> None:
        torch.set_num_threads(self._most)

    def _restart(self) -> None:
        self._steps: list[float] = []
        self._cpu_time = time.process_time()
