"""The photos and models that speed.py times. Each is made once, and kept for later runs."""

import io
import shutil
import sys
from collections.abc import Callable
from contextlib import redirect_stdout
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

    def made(self, name: str, make: Callable[[Path], object]) -> Path:
        path, done = self.folder / name, self.folder / f"{name}.done"
        if not done.exists():
            shutil.rmtree(path, ignore_errors=True)
            self.folder.mkdir(parents=True, exist_ok=True)
            with redirect_stdout(io.StringIO()):
                make(path)
            done.touch()
        return path

    def data(self) -> Path:
        sources = self.bracol / "images", self.bracol / "annotations"
        options = "--classes", "background,leaf,lesion", "--also", "yolo", "--out"
        return self.made(
            "bracol", lambda out: time_command(*LEAFSEG, "convert", *sources, *options, out)
        )

    def fast_model(self, share: float = 1) -> Path:
        call = *LEAFSEG, "fit", self.data(), "--minutes", share * self.minutes, "--out"
        return self.made(f"fast_{share * self.minutes:g}", lambda out: time_command(*call, out))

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
        return self.species_data(TWELVE_MP, train=range(1000, 1010), val=range(1000, 1010))

    def paper_model(self) -> Path:
        from drawn_species import train_paper_networks

        from leaf_mmplugin.apis import pack

        data = self.species_data((800, 600), train=range(240), val=range(240, 256))
        name = f"paper_{self.paper_minutes:g}"
        runs = self.made(
            f"{name}_runs", lambda out: train_paper_networks(data, out, self.paper_minutes)
        )
        return self.made(
            name,
            lambda out: pack(runs / "segmenter", detector=runs / "detector", data=data, out=out),
        )

    def large_bracol(self, count: int = 20) -> Path:
        def enlarge(out: Path) -> None:
            out.mkdir()
            for path in sorted((self.bracol / "images/val").iterdir())[:count]:
                with Image.open(path) as photo:
                    photo.resize((4896, 2448)).save(out / path.name, quality=92)

        return self.made("bracol_12mp", enlarge)

    def drawn_photos(self, size: tuple[int, int], leaves: int, count: int) -> Path:
        """Copies of up to four different photos."""

        def draw(out: Path) -> None:
            from drawn_species import scene_of_size

            out.mkdir()
            for index in range(count):
                if index < 4:
                    rgb = scene_of_size(index, size, leaves).rgb
                    Image.fromarray(rgb).save(out / f"{index}.jpg", quality=92)
                else:
                    shutil.copyfile(out / f"{index % 4}.jpg", out / f"{index}.jpg")

        return self.made(f"drawn_{size[0]}_{leaves}_{count}", draw)
