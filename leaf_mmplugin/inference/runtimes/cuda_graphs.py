"""Recording a GPU's work once as a CUDA graph, which one call then replays.

A GPU runs a small network's kernels faster than Python can start them one by one.
"""

import gc
import warnings
from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar

import torch

__all__ = ["can_record", "record"]

Output = TypeVar("Output")


def can_record(work: Callable[[], object]) -> bool:
    """Runs `work` twice, which also warms it up for `record`.

    Work that waits for the GPU may take another path next time, so it cannot be recorded. No other
    thread may wait for the GPU meanwhile.
    """
    stream, mode = _side_stream(torch.cuda.current_device()), torch.cuda.get_sync_debug_mode()
    torch.cuda.synchronize()
    try:
        with torch.cuda.stream(stream):
            work()
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")  # that this mode is a prototype
                torch.cuda.set_sync_debug_mode("error")
            work()
    except RuntimeError:  # a fault of any other kind comes again when it runs in the usual way
        return False
    finally:
        torch.cuda.set_sync_debug_mode(mode)
        torch.cuda.synchronize()
    return True


def record(work: Callable[[], Output], pool: Any) -> tuple[torch.cuda.CUDAGraph, Output]:
    """The graph, and the tensors that each replay fills. Graphs of one `pool` share memory."""
    graph, stream = torch.cuda.CUDAGraph(), _side_stream(torch.cuda.current_device())
    collects = gc.isenabled()
    gc.disable()  # freeing an older graph would break the recording
    try:
        with torch.cuda.graph(graph, pool, stream, capture_error_mode="thread_local"):
            return graph, work()
    finally:
        if collects:
            gc.enable()


@cache
def _side_stream(device: int) -> torch.cuda.Stream:
    return torch.cuda.Stream(device)
