"""Keeping one training step's memory for the next."""

import ctypes
import platform

from mmengine.hooks import Hook
from mmengine.registry import HOOKS
from mmengine.runner import Runner

__all__ = ["KeepMemoryHook"]

# Settings of glibc's mallopt, and the values at which it would have left them by itself.
_TRIM_THRESHOLD, _MMAP_THRESHOLD, _MMAP_MAX = -1, -3, -4
_KEEPING = {_MMAP_MAX: 0, _TRIM_THRESHOLD: -1}
_USUAL = {_MMAP_MAX: 65536, _MMAP_THRESHOLD: 32 << 20, _TRIM_THRESHOLD: 64 << 20}


@HOOKS.register_module()
class KeepMemoryHook(Hook):
    """glibc gives each large tensor back to the kernel, which must then clear it again page by
    page. On a CPU that is two fifths of a step, so this turns it off while training lasts.
    """

    def before_train(self, runner: Runner) -> None:
        _tune_allocator(runner, _KEEPING)

    def after_train(self, runner: Runner) -> None:
        _tune_allocator(runner, _USUAL)


def _tune_allocator(runner: Runner, settings: dict[int, int]) -> None:
    if platform.libc_ver()[0] == "glibc" and next(runner.model.parameters()).is_cpu:
        glibc = ctypes.CDLL(None)
        for setting, value in settings.items():
            glibc.mallopt(setting, value)
        glibc.malloc_trim(0)
