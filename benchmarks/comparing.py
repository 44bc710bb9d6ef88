"""Timing two commands on the same photos, as one row of speed.py's table."""

import shutil
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from timing import LEAFSEG, Cost, time_command
from workbench import Workbench, script

from leaf_mmplugin.apis import score

REPEATS = 2
TABLE_HEAD = "| Work | Against | Ours and theirs | Ratio | Target | Peak MB | Note |\n"
TABLE_HEAD += "| --- " * 7 + "|"
Command = Callable[[Path, Path], tuple[object, ...]]
"""From a folder of photos and an output folder to the words of a command."""


@dataclass(frozen=True)
class Row:
    """`ratio` is theirs over ours, so above 1 we are ahead."""

    work: str
    against: str
    unit: str
    ours: float
    theirs: float
    target: float | None
    peak_mb: tuple[float, float] | None = None
    note: str = ""

    @property
    def ratio(self) -> float:
        return self.theirs / self.ours

    def line(self) -> str:
        cells = [
            self.work,
            self.against,
            f"{self.ours:.4g} and {self.theirs:.4g} {self.unit}",
            f"{self.ratio:.2f}",
            f"{self.target:.3g}" if self.target else "",
            "{:.0f} and {:.0f}".format(*self.peak_mb) if self.peak_mb else "",
            self.note,
        ]
        return f"| {' | '.join(cells)} |"


@dataclass(frozen=True)
class Timed:
    """A command on one photo and on a whole folder; the difference leaves its start out."""

    one: Cost
    whole: Cost
    count: int
    masks: Path

    @property
    def ms_a_photo(self) -> float:
        return 1000 * (self.whole.seconds - self.one.seconds) / (self.count - 1)


def ours(model: Path | str, *flags: str) -> Command:
    return lambda photos, out: (*LEAFSEG, "predict", photos, "--model", model, "--out", out, *flags)


def peer(name: str, *words: object) -> Command:
    return lambda photos, out: (*script(f"peers/{name}"), *words, photos, out)


def best_of(command: Command, photos: Path, out: Path, repeats: int = REPEATS) -> Cost:
    costs = []
    for _ in range(repeats):
        shutil.rmtree(out, ignore_errors=True)
        costs.append(time_command(*command(photos, out)))
    return min(costs, key=lambda cost: cost.seconds)


def timed(bench: Workbench, command: Command, photos: Path, repeats: int = REPEATS) -> Timed:
    """The runs on one photo come first, and so also fill the caches."""
    scratch, files = Path(tempfile.mkdtemp(dir=bench.scratch)), sorted(photos.iterdir())
    (scratch / "one").mkdir()
    shutil.copy(files[0], scratch / "one")
    one = best_of(command, scratch / "one", scratch / "masks")
    whole = best_of(command, photos, scratch / "masks", repeats)
    return Timed(one, whole, len(files), scratch / "masks")


def versus(
    work: str, against: str, us: Timed, them: Timed, target: float | None, truth: Path | None = None
) -> Row:
    note = f"{us.count} photos take {us.whole.seconds:.1f} and {them.whole.seconds:.1f} s"
    if truth:
        first, second = (score(one.masks, truth).summary() for one in (us, them))
        for name in ("mIoU", "mBF"):
            note += f"; {name} {first[name] or 0:.2f} and {second[name] or 0:.2f}"
    memory = us.whole.peak_mb, them.whole.peak_mb
    return Row(work, against, "ms a photo", us.ms_a_photo, them.ms_a_photo, target, memory, note)
