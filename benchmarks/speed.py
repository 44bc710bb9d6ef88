"""Times us and the peers in one run, from files on disk to files on disk.

    python benchmarks/speed.py BRACOL WORK [--rows stock limit] [--json FILE]

BRACOL is that data set as published. WORK keeps the models, which take about an hour to train.
Run it on a quiet machine. Any GPU is hidden from it; gpu.py has the rows for one.
"""

import argparse
import json
import os
import shutil
from pathlib import Path

from comparing import TABLE_HEAD
from speed_rows import ROWS
from workbench import Workbench


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bracol", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--rows", nargs="+", choices=list(ROWS), default=list(ROWS))
    parser.add_argument("--minutes", type=float, default=10, help="for `fit` and for each peer")
    parser.add_argument("--paper-minutes", type=float, default=20, help="for the paper's networks")
    parser.add_argument("--fast", type=Path, help="a model that `fit` has made of bracol already")
    parser.add_argument("--json", type=Path, help="also write the rows to this file")
    flags = parser.parse_args()
    bench = Workbench(
        flags.bracol, flags.work.resolve(), flags.minutes, flags.paper_minutes, flags.fast
    )
    if any(flags.work.glob("*")) and not any(flags.work.glob("*.done")):
        parser.error(f"{flags.work}: holds other files; give a new folder")
    shutil.rmtree(bench.scratch, ignore_errors=True)
    bench.scratch.mkdir(parents=True)
    (bench.folder / "scratch.done").touch()

    os.environ["CUDA_VISIBLE_DEVICES"] = ""
    print(TABLE_HEAD)
    rows = []
    for name in flags.rows:
        for row in ROWS[name](bench):
            print(row.line(), flush=True)
            rows.append(vars(row) | dict(ratio=row.ratio))
    if flags.json:
        flags.json.write_text(json.dumps(rows, indent=2) + "\n")


if __name__ == "__main__":
    main()
