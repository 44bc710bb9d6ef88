"""Times us and the peers in one run, from files on disk to files on disk.

    python benchmarks/speed.py BRACOL WORK [--rows stock limit] [--json FILE]

BRACOL is that data set as published. WORK keeps the models, which take about an hour to train.
The rows that end in `_gpu` run where there is a GPU; all others have it hidden from them. Run it on
a quiet machine.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from comparing import Row
from speed_rows import CPU_ROWS, GPU_ROWS
from workbench import Workbench


def table_line(row: Row) -> str:
    cells = [
        row.work,
        row.against,
        f"{row.ours:.4g} and {row.theirs:.4g} {row.unit}",
        f"{row.ratio:.2f}",
        f"{row.target:.3g}" if row.target else "",
        "{:.0f} and {:.0f}".format(*row.peak_mb) if row.peak_mb else "",
        row.note,
    ]
    return f"| {' | '.join(cells)} |"


def has_gpu() -> bool:
    """Asked in another process, so that this one can still hide the GPU from itself."""
    code = "import torch; print(torch.cuda.is_available())"
    return subprocess.check_output([sys.executable, "-c", code]).split()[-1] == b"True"


def measure(bench: Workbench, names: list[str]) -> Iterator[Row]:
    for name in filter(names.__contains__, GPU_ROWS):
        if has_gpu():
            yield from GPU_ROWS[name](bench)
        else:
            print(f"{name} is left out: there is no GPU.", file=sys.stderr)
    os.environ["CUDA_VISIBLE_DEVICES"] = ""
    for name in filter(names.__contains__, CPU_ROWS):
        yield from CPU_ROWS[name](bench)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bracol", type=Path)
    parser.add_argument("work", type=Path)
    names = [*GPU_ROWS, *CPU_ROWS]
    parser.add_argument("--rows", nargs="+", choices=names, default=names)
    parser.add_argument("--minutes", type=float, default=10, help="for `fit` and for each peer")
    parser.add_argument("--paper-minutes", type=float, default=20, help="for the paper's networks")
    parser.add_argument("--json", type=Path, help="also write the rows to this file")
    flags = parser.parse_args()
    bench = Workbench(flags.bracol, flags.work.resolve(), flags.minutes, flags.paper_minutes)
    if any(flags.work.glob("*")) and not any(flags.work.glob("*.done")):
        parser.error(f"{flags.work}: holds other files; give a new folder")
    shutil.rmtree(bench.scratch, ignore_errors=True)
    bench.scratch.mkdir(parents=True)
    (bench.folder / "scratch.done").touch()

    print("| Work | Against | Ours and theirs | Ratio | Target | Peak MB | Note |")
    print("| --- " * 7 + "|")
    rows = []
    for row in measure(bench, flags.rows):
        print(table_line(row), flush=True)
        rows.append(vars(row) | dict(ratio=row.ratio))
    if flags.json:
        flags.json.write_text(json.dumps(rows, indent=2) + "\n")


if __name__ == "__main__":
    main()
