"""Timing a whole command, start-up included."""

import os
import subprocess
import sys
import time
from dataclasses import dataclass

LEAFSEG = (sys.executable, "-m", "leaf_mmplugin")


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu_seconds: float
    peak_mb: float


def time_command(*words: object) -> Cost:
    start = time.perf_counter()
    process = subprocess.Popen([str(word) for word in words], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"Failed: {' '.join(map(str, words))}")
    seconds = time.perf_counter() - start
    return Cost(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)
