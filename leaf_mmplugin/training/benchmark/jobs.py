"""Tasks one after another in this process, or side by side in several."""

import multiprocessing
import os
import threading
import traceback
from collections.abc import Callable, Iterable
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from dataclasses import dataclass
from typing import Any

from leaf_mmplugin.core.errors import LeafError
from leaf_mmplugin.core.idle_warnings import without_idle_warnings
from leaf_mmplugin.core.parallel import core_count
from leaf_mmplugin.core.progress import say

__all__ = ["Jobs", "Task"]

_LONGEST_CAUSE = 300


@dataclass(frozen=True)
class Task:
    """`work` must be fit to pickle. `keep` gets its result, in the first process.

    A task waits for those that it `needs`, and is left out if one of them fails.
    """

    name: str
    work: Callable[[], Any]
    keep: Callable[[Any], object]
    needs: tuple[str, ...] = ()


class Jobs:
    """A task that fails is listed in `failures`, and the others go on."""

    def __init__(self, count: int) -> None:
        self.count = count
        self.failures: dict[str, str] = {}
        self._pool: ProcessPoolExecutor | None = None

    def run(self, tasks: Iterable[Task]) -> None:
        """Tasks start in their order, as soon as what they need is done."""
        waiting = list(tasks)
        unfinished, failed = {task.name for task in waiting}, set(self.failures)
        running: dict[Future[tuple[Any, str | None]], Task] = {}
        while waiting or running:
            task = next((one for one in waiting if unfinished.isdisjoint(one.needs)), None)
            if task and len(running) < self.count:
                waiting.remove(task)
                if failed.isdisjoint(task.needs):
                    running[self._start(task)] = task
                else:
                    failed.add(task.name)
                    unfinished.remove(task.name)
                continue
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                task = running.pop(future)
                unfinished.remove(task.name)
                if not self._finish(task, future):
                    failed.add(task.name)

    def run_alone(self, tasks: Iterable[Task]) -> None:
        """From now on there is only this process."""
        self.close()
        self.count = 1
        self.run(tasks)

    def close(self) -> None:
        if self._pool:
            self._pool.shutdown(cancel_futures=True)
        self._pool = None

    def _start(self, task: Task) -> Future[tuple[Any, str | None]]:
        say(f"Started: {task.name}.")
        if self.count == 1:
            done: Future[tuple[Any, str | None]] = Future()
            done.set_result(_attempt(task.work))
            return done
        context = multiprocessing.get_context("spawn")  # a fork cannot use the GPU
        self._pool = self._pool or ProcessPoolExecutor(self.count, context, _join, (self.count,))
        try:
            return self._pool.submit(_attempt, task.work)
        except BrokenProcessPool:
            self.close()
            return self._start(task)

    def _finish(self, task: Task, future: Future[tuple[Any, str | None]]) -> bool:
        try:
            result, cause = future.result()
        except BrokenProcessPool:
            result, cause = None, "A process died, perhaps for lack of memory. Try fewer --jobs."
        if cause is None:
            task.keep(result)
        else:
            self.failures[task.name] = cause
            say(f"Failed: {task.name}: {cause}")
        return cause is None


def _attempt(work: Callable[[], Any]) -> tuple[Any, str | None]:
    try:
        with without_idle_warnings():
            return work(), None
    except Exception as error:  # a zoo model can fail in any way
        place = traceback.extract_tb(error.__traceback__)[-1]
        cause = str(error) or f"{place.line} in {place.filename}"
        cause = cause if isinstance(error, LeafError) else f"{type(error).__name__}: {cause}"
        return None, " ".join(cause.split())[:_LONGEST_CAUSE]


def _join(count: int) -> None:
    """Takes a share of the cores, draws no progress bars, and does not outlive the command."""
    os.environ.update(LOCAL_WORLD_SIZE=str(count), TTY_COMPATIBLE="0")
    os.environ["OMP_NUM_THREADS"] = os.environ["OPENCV_FOR_THREADS_NUM"] = str(core_count())

    multiprocessing.set_start_method(None, force=True)  # a config chooses it for its data loader

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
