import platform
import subprocess
import sys

import pytest

# In its own process, where no earlier test has left free memory in the heap.
COUNT_PAGES = """
import mmap, torch
from pathlib import Path
from types import SimpleNamespace
from leaf_mmplugin.engine import KeepMemoryHook

def megabytes_left_by_a_tensor():
    before = int(Path("/proc/self/statm").read_text().split()[1])
    torch.ones(200 * 2**20, dtype=torch.uint8)
    return (int(Path("/proc/self/statm").read_text().split()[1]) - before) * mmap.PAGESIZE >> 20

hook, runner = KeepMemoryHook(), SimpleNamespace(model=torch.nn.Linear(1, 1))
hook.before_train(runner)
print(megabytes_left_by_a_tensor())
hook.after_train(runner)
print(megabytes_left_by_a_tensor())
"""


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="it tunes glibc's allocator")
def test_memory_is_kept_in_training_and_given_back_after_it():
    printed = subprocess.check_output([sys.executable, "-c", COUNT_PAGES])
    in_training, afterwards = map(int, printed.split())
    assert in_training > 150 and afterwards < 50
