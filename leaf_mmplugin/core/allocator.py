"""glibc gives large arrays back to the kernel, which must then clear them again page by page."""

import ctypes
import platform

__all__ = ["keep_freed_memory"]

_TRIM_THRESHOLD, _MMAP_THRESHOLD, _MMAP_MAX = -1, -3, -4  # settings of mallopt
_ALL = {_MMAP_MAX: 0, _TRIM_THRESHOLD: -1}
# The most that glibc would rise to by itself. It is enough for a few masks of 12 MP.
_SOME = {_MMAP_MAX: 65536, _MMAP_THRESHOLD: 32 << 20, _TRIM_THRESHOLD: 64 << 20}


def keep_freed_memory(all_of_it: bool = False) -> None:
    """For the whole process, from now on."""
    if platform.libc_ver()[0] == "glibc":
        glibc = ctypes.CDLL(None)
        for setting, value in (_ALL if all_of_it else _SOME).items():
            glibc.mallopt(setting, value)
        glibc.malloc_trim(0)
