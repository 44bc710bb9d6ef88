import os
from contextlib import closing
from functools import partial

from leaf_mmplugin.training.benchmark.jobs import Jobs, Task


def test_tasks_wait_for_their_needs_and_outlive_errors_and_dead_processes():
    kept = []
    with closing(Jobs(2)) as jobs:
        jobs.run(
            [
                Task("second", partial(abs, -2), kept.append, needs=("first",)),
                Task("first", partial(abs, -1), kept.append),
                Task("wrong", partial(int, "x"), kept.append),
                Task("left out", partial(abs, -3), kept.append, needs=("wrong",)),
            ]
        )
        jobs.run([Task("killed", partial(os._exit, 9), kept.append)])
        jobs.run([Task("later", os.getpid, kept.append)])
        jobs.run_alone([Task("alone", os.getpid, kept.append)])
    assert kept[:2] == [1, 2] and kept[2] != os.getpid() and kept[3:] == [os.getpid()]
    assert list(jobs.failures) == ["wrong", "killed"]
    assert "ValueError" in jobs.failures["wrong"] and "fewer --jobs" in jobs.failures["killed"]
