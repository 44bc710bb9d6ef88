"""Timing a whole command, start-up included."""

import json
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
    """Started by a small process, because a child's peak memory begins at its parent's."""
    command = [str(word) for word in words]
    done = subprocess.run([sys.executable, "-S", __file__, *command], stdout=subprocess.PIPE)
    if done.returncode:
        sys.exit(f"Failed: {' '.join(command)}")
    return Cost(*json.loads(done.stdout))


if __name__ == "__main__":
    start = time.perf_counter()
    _, status, usage = os.wait4(subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL).pid, 0)
    print([time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024])
    sys.exit(bool(status))
