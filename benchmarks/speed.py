"""Times us and the peers in one run, from files on disk to files on disk.

    python benchmarks/speed.py BRACOL WORK [--rows stock limit] [--json FILE]

BRACOL is that data set as published. WORK keeps the models, which take most of an hour to train.
The rows `paper` and `training` use a GPU where there is one; hide it with CUDA_VISIBLE_DEVICES= for
the CPU's figures. Run it on a quiet machine.
"""

import argparse
import json
import shutil
from pathlib import Path

from speed_rows import ROWS, Row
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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bracol", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--rows", nargs="+", choices=ROWS, default=list(ROWS))
    parser.add_argument("--minutes", type=float, default=10, help="for `fit` and for each peer")
    parser.add_argument("--paper-minutes", type=float, default=6, help="for the paper's networks")
    parser.add_argument("--json", type=Path, help="also write the rows to this file")
    flags = parser.parse_args()
    bench = Workbench(flags.bracol, flags.work.resolve(), flags.minutes, flags.paper_minutes)
    if any(flags.work.glob("*")) and not any(flags.work.glob("*.done")):
        parser.error(f"{flags.work}: holds other files; give a new folder")
    shutil.rmtree(bench.folder / "scratch", ignore_errors=True)
    (bench.folder / "scratch").mkdir(parents=True)
    (bench.folder / "scratch.done").touch()

    print("| Work | Against | Ours and theirs | Ratio | Target | Peak MB | Note |")
    print("| --- " * 7 + "|")
    rows = []
    for name in flags.rows:
        for row in ROWS[name](bench):
            print(table_line(row), flush=True)
            rows.append(vars(row) | dict(ratio=row.ratio))
    if flags.json:
        flags.json.write_text(json.dumps(rows, indent=2) + "\n")


if __name__ == "__main__":
    main()
