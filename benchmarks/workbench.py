"""The photos and models that speed.py times. Each is made once, and kept for later runs."""

import itertools
import shutil
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from PIL import Image
from timing import LEAFSEG, time_command

HERE = Path(__file__).parent
TWELVE_MP = (4000, 3000)


def script(name: str) -> tuple[str, Path]:
    return sys.executable, HERE / f"{name}.py"


@dataclass(frozen=True)
class Workbench:
    bracol: Path
    folder: Path
    minutes: float
    paper_minutes: float
    fitted: Path | None = None

    @property
    def scratch(self) -> Path:
        return self.folder / "scratch"

    def made(self, name: str, make: Callable[[Path], object]) -> Path:
        path, done = self.folder / name, self.folder / f"{name}.done"
        if not done.exists():
            shutil.rmtree(path, ignore_errors=True)
            self.folder.mkdir(parents=True, exist_ok=True)
            make(path)
            done.touch()
        return path

    def data(self) -> Path:
        sources = self.bracol / "images", self.bracol / "annotations"
        options = "--classes", "background,leaf,lesion", "--also", "yolo", "--out"
        return self.made(
            "bracol", lambda out: time_command(*LEAFSEG, "convert", *sources, *options, out)
        )

    def fast_model(self) -> Path:
        call = *LEAFSEG, "fit", self.data(), "--minutes", self.minutes, "--out"
        name = f"fast_{self.minutes:g}"
        return self.fitted or self.made(name, lambda out: time_command(*call, out))

    def packed_model(self) -> Path:
        call = *LEAFSEG, "pack", self.fast_model(), "--data", self.data(), "--out"
        return self.made(f"{self.fast_model().name}_packed", lambda out: time_command(*call, out))

    def peer_model(self, peer: str) -> Path:
        call = *script(f"peers/{peer}"), "train", self.data()
        return self.made(
            f"{peer}_{self.minutes:g}", lambda out: time_command(*call, out, self.minutes)
        )

    def stock_weights(self, model: Path) -> Path:
        call = *script("peers/stock_pipeline"), "prepare", model
        return self.made(f"stock_{model.name}", lambda out: time_command(*call, out))

    def species_data(self, size: tuple[int, int], **seeds: range) -> Path:
        from drawn_species import write_data

        return self.made(f"species_{size[0]}", lambda out: write_data(out, size, seeds))

    def large_species_data(self) -> Path:
        return self.species_data(TWELVE_MP, train=range(1000, 1020), val=range(1000, 1020))

    def paper_model(self) -> Path:
        data = self.species_data((800, 600), train=range(400), val=range(400, 440))
        name = f"paper_{self.paper_minutes:g}"
        train = *script("drawn_species"), data, self.paper_minutes
        runs = self.made(f"{name}_runs", lambda out: time_command(*train, out))
        pack = *LEAFSEG, "pack", runs / "segmenter", "--detector", runs / "detector", "--data", data
        return self.made(name, lambda out: time_command(*pack, "--out", out))

    def large_bracol(self, count: int = 20) -> Path:
        def enlarge(out: Path) -> None:
            out.mkdir()
            for path in sorted((self.bracol / "images/val").iterdir())[:count]:
                with Image.open(path) as photo:
                    photo.resize((4896, 2448)).save(out / path.name, quality=92)

        return self.made("bracol_12mp", enlarge)

    def drawn_data(self, size: tuple[int, int], leaves: int, count: int) -> Path:
        from drawn_species import write_repeating_data

        name = f"drawn_{size[0]}_{leaves}_{count}"
        return self.made(name, lambda out: write_repeating_data(out, size, leaves, count))

    def copies(self, photos: Path, times: int) -> Path:
        """Each photo `times` times; once under its own name, by which it is scored."""
        out = Path(tempfile.mkdtemp(dir=self.scratch))
        for path, copy in itertools.product(photos.iterdir(), range(times)):
            shutil.copyfile(path, out / f"{'again' * copy}{path.name}")
        return out
