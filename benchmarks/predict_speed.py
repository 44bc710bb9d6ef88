"""`leafseg predict` against the stock pipeline with the same weights, from files to files.

    python benchmarks/predict_speed.py MODEL PHOTOS [--megapixels 12] [--repeats 3]

Each command runs on one photo and on all of them; the difference gives the time a photo.
"""

import argparse
import shutil
import sys
import tempfile
from pathlib import Path

from PIL import Image
from timing import LEAFSEG, Cost, time_command

from leaf_mmplugin.apis import score

STOCK = (sys.executable, Path(__file__).with_name("stock_pipeline.py"))


def copy_photos(photos: list[Path], folder: Path, megapixels: float | None) -> Path:
    folder.mkdir()
    for path in photos:
        if megapixels is None:
            shutil.copy(path, folder)
            continue
        with Image.open(path) as photo:
            zoom = (megapixels * 1e6 / (photo.width * photo.height)) ** 0.5
            size = round(photo.width * zoom), round(photo.height * zoom)
            photo.resize(size, Image.Resampling.BICUBIC).save(folder / path.name, quality=92)
    return folder


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("photos", type=Path)
    parser.add_argument("--megapixels", type=float, help="enlarge the photos to this first")
    parser.add_argument("--repeats", type=int, default=3, help="the best of this many runs counts")
    flags = parser.parse_args()
    photos = sorted(flags.photos.iterdir())

    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        one = copy_photos(photos[:1], scratch / "one", flags.megapixels)
        many = copy_photos(photos, scratch / "many", flags.megapixels)
        time_command(*STOCK, "prepare", flags.model, scratch / "weights")

        def ours(folder: Path) -> Cost:
            options = "--model", flags.model, "--out", scratch / "ours", "--device", "cpu"
            return time_command(*LEAFSEG, "predict", folder, *options, "--overwrite")

        def stock(folder: Path) -> Cost:
            return time_command(*STOCK, "run", scratch / "weights", folder, scratch / "stock")

        ours(one)  # converts the model, which happens once
        print(f"| | One photo, s | {len(photos)} photos, s | Each further, ms | Peak memory, MB |")
        print("| --- | --- | --- | --- | --- |")
        rows = []
        for title, run in (("stock", stock), ("`predict`", ours)):
            first, whole = (
                min((run(folder) for _ in range(flags.repeats)), key=lambda cost: cost.seconds)
                for folder in (one, many)
            )
            each = 1000 * (whole.seconds - first.seconds) / (len(photos) - 1)
            rows.append((first.seconds, whole.seconds, each, whole.peak_mb))
            print("| {} | {:.1f} | {:.1f} | {:.0f} | {:.0f} |".format(title, *rows[-1]))
        print("| ratio |", *(f"{slow / fast:.1f} |" for slow, fast in zip(*rows, strict=True)))
        agreement = score(scratch / "ours", scratch / "stock").summary()["aAcc"]
        print(f"\nThe two sets of masks agree in {agreement:.2f}% of pixels.")


if __name__ == "__main__":
    main()
