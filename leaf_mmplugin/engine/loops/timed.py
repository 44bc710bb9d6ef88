"""Training for a time instead of a number of steps."""

import gc
import time
from collections.abc import Sequence
from contextlib import nullcontext
from typing import Any

from mmengine.registry import LOOPS
from mmengine.runner import IterBasedTrainLoop, Runner
from torch import nn

from leaf_mmplugin.core.progress import progress_bar, say
from leaf_mmplugin.engine.loops.threads import ThreadChooser

__all__ = ["TimedTrainLoop"]

_TICKS = 1000


@LOOPS.register_module()
class TimedTrainLoop(IterBasedTrainLoop):
    """Runs the whole schedule, validation included, in `seconds` from when it is built.

    The schedulers count thousandths of the training time, and this loop steps them: the config
    gives their `begin` and `end` from 0 to 1000, and turns ParamSchedulerHook off.

    Args:
        validate_at: The shares of the training time after which to validate.
        title: What the progress bar says.
        from_first_step: Do not count the time that it takes to read the data.

    Ctrl-C ends the training with a last validation, and sets `interrupted`.
    """

    def __init__(
        self,
        runner: Runner,
        dataloader: Any,
        seconds: float,
        validate_at: Sequence[float] = (0.7, 1.0),
        title: str = "Training",
        from_first_step: bool = False,
    ) -> None:
        self.deadline = time.monotonic() + seconds
        if runner.distributed:
            raise ValueError("TimedTrainLoop runs in one process; each would stop at its own step.")
        super().__init__(runner, dataloader, max_iters=10**9)
        self.validate_at, self.title, self.interrupted = list(validate_at), title, False
        if from_first_step:
            self.deadline = time.monotonic() + seconds

    def run(self) -> nn.Module:
        self.runner.call_hook("before_train")
        self.runner.call_hook("before_train_epoch")
        on_cpu = next(self.runner.model.parameters()).is_cpu
        gc.freeze()  # or each full collection would walk through all the libraries again
        try:
            with ThreadChooser() if on_cpu else nullcontext() as threads:
                self._train(threads)
        except KeyboardInterrupt:
            say("Stopping early, to keep what has been learnt. Ctrl-C again discards it.")
            self.interrupted = True
            self._timed_validation()
        finally:
            gc.unfreeze()
        self.runner.call_hook("after_train_epoch")
        self.runner.call_hook("after_train")
        return self.runner.model

    def _train(self, threads: ThreadChooser | None) -> None:
        trained = validation = 0.0  # seconds: of all steps so far, and of one validation
        ticks = 0
        with progress_bar(self.title) as update:
            while self.validate_at:
                trained += (step := self._timed_step())
                if threads:
                    threads.after_step(step)
                left = self.deadline - time.monotonic() - validation * len(self.validate_at)
                done = trained / (trained + max(left, 0))
                while ticks < min(int(done * _TICKS), _TICKS - 1):
                    ticks += 1
                    for scheduler in self.runner.param_schedulers:
                        scheduler.step()
                loss = self.runner.message_hub.get_scalar("train/loss").mean(20)
                update(done, f"step {self._iter}, loss {loss:.3f}")
                if done >= self.validate_at[0]:
                    self.validate_at = [share for share in self.validate_at if share > done]
                    validation = self._timed_validation()

    def _timed_step(self) -> float:
        start = time.monotonic()
        if not self.runner.model.training:
            self.runner.model.train()
        self.run_iter(next(self.dataloader_iterator))
        return time.monotonic() - start

    def _timed_validation(self) -> float:
        start = time.monotonic()
        if self.runner.val_loop is not None:
            for metric in self.runner.val_loop.evaluator.metrics:
                metric.results.clear()  # of a validation that Ctrl-C has cut short
            self.runner.val_loop.run()
        return time.monotonic() - start
