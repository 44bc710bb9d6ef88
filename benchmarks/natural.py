"""`predict` without a model on leaves that are still on their plants.

    python benchmarks/natural.py DATA WORK [main-leaf] [leaves] [speed]

DATA holds medplant, cvppp and growth/komatsuna, as docs/benchmarks.md names them. None was trained
on.
"""

import csv
import shutil
import sys
from collections import Counter
from pathlib import Path

import cv2
import numpy as np
import plants
from PIL import Image
from scipy.ndimage import distance_transform_edt
from skimage.feature import peak_local_max
from skimage.segmentation import watershed
from timing import LEAFSEG, Cost, time_command

from leaf_mmplugin.formats.images.photos import Photo
from leaf_mmplugin.measure.leaf_scores import compare_leaves, summarise_leaves

STOCK_SAM = sys.executable, Path(__file__).with_name("peers") / "stock_sam.py"
WAYS = {"Ours": (), "Our small detector and segmenter": ("--model", "starter")}
ROSETTES = {
    "cvppp": ("cvppp/*_rgb.png", "cvppp/*_label.png"),
    "komatsuna": ("growth/komatsuna/photos/*/*", "growth/komatsuna/labels/*/*"),
}
TIMED_PHOTOS, TIMED_FOR_SAM, TWELVE_MP = 40, 10, (4000, 3000)


def read(path: Path) -> np.ndarray:
    return np.asarray(Image.open(path))


def iou(found: np.ndarray, true: np.ndarray) -> float:
    return float(np.sum((found > 0) & (true > 0)) / np.sum((found > 0) | (true > 0)))


def excess_green(photo: Path) -> np.ndarray:
    """With Otsu's threshold: the simplest method that a user could pick instead."""
    return plants.excess_green(Photo(photo).pixels())[0].view(np.uint8)


def largest_piece(mask: np.ndarray) -> np.ndarray:
    _, pieces, stats, _ = cv2.connectedComponentsWithStats(mask)
    return pieces == 1 + stats[1:, cv2.CC_STAT_AREA].argmax()


def watershed_leaves(mask: np.ndarray) -> np.ndarray:
    """As PlantCV's watershed_segmentation parts a plant."""
    depth = distance_transform_edt(mask)
    peaks = peak_local_max(depth, min_distance=10, labels=mask.astype(int))
    seeds = np.zeros(mask.shape, int)
    seeds[tuple(peaks.T)] = np.arange(1, len(peaks) + 1)
    return watershed(-depth, seeds, mask=mask)


def gathered(
    pairs: list[tuple[Path, Path]], folder: Path, size: tuple[int, int] | None = None
) -> Path:
    shutil.rmtree(folder, ignore_errors=True)
    for part, place in (("photos", 0), ("masks", 1)):
        (folder / part).mkdir(parents=True)
        for number, pair in enumerate(pairs):
            target = folder / part / f"{number}{pair[place].suffix}"
            if size:
                how = Image.Resampling.NEAREST if place else Image.Resampling.BICUBIC
                Image.open(pair[place]).resize(size, how).save(target)
            else:
                shutil.copyfile(pair[place], target)
    return folder


def predict(folder: Path, *options: str) -> Cost:
    shutil.rmtree(folder / "out", ignore_errors=True)
    return time_command(*LEAFSEG, "predict", folder / "photos", "--out", folder / "out", *options)


def medplant(data: Path) -> list[tuple[Path, Path]]:
    return [
        (photo, data / "medplant/masks/val" / photo.parent.name / f"{photo.stem}.png")
        for photo in sorted(data.glob("medplant/photos/val/*/*"))
    ]


def main_leaf(data: Path, work: Path) -> None:
    pairs = medplant(data)
    folder, truths = gathered(pairs, work / "medplant"), [read(mask) for _, mask in pairs]
    print("| Method | Mean IoU | Above 0.9 | Flagged under 0.75 | Flagged above 0.9 |")
    for title, options in WAYS.items():
        predict(folder, "--find", "main-leaf", *options)
        ious = np.array([iou(read(folder / f"out/masks/{n}.png"), t) for n, t in enumerate(truths)])
        with (folder / "out/images.csv").open(encoding="utf-8-sig") as table:
            by_name = {row["image"]: row["notes"] for row in csv.DictReader(table)}
        notes = np.array([by_name[str(number)] for number in range(len(pairs))])
        flags = [
            f"{np.sum(notes[some] != '')} of {some.sum()}" for some in (ious < 0.75, ious > 0.9)
        ]
        print(f"| {title} | {ious.mean():.3f} | {np.mean(ious > 0.9):.0%} | {' | '.join(flags)} |")
        print("  Notes above 0.9:", dict(Counter(notes[(ious > 0.9) & (notes != "")].tolist())))
    ious = np.array(
        [iou(largest_piece(excess_green(p)), t) for (p, _), t in zip(pairs, truths, strict=True)]
    )
    print(f"| Excess green, largest piece | {ious.mean():.3f} | {np.mean(ious > 0.9):.0%} | | |")


def numbered(labels: np.ndarray) -> np.ndarray:
    """A number for each index or colour but black."""
    codes = labels if labels.ndim == 2 else labels[..., :3] @ [1, 2**8, 2**16]
    return np.searchsorted(np.union1d(0, codes), codes).astype(np.uint8)


def leaves(data: Path, work: Path) -> None:
    for title, patterns in ROSETTES.items():
        print(title)
        photos, labels = (sorted(data.glob(one)) for one in patterns)
        rosettes(list(zip(photos, labels, strict=True)), work / title)


def rosettes(pairs: list[tuple[Path, Path]], work: Path) -> None:
    folder, truths = gathered(pairs, work), [numbered(read(mask)) for _, mask in pairs]

    def report(title: str, results: list[np.ndarray]) -> None:
        compared = [
            compare_leaves(*(((one > 0).view(np.uint8), one) for one in pair))
            for pair in zip(results, truths, strict=True)
        ]
        whole, unseen = summarise_leaves(compared), summarise_leaves(compared[1::2])
        print(f"| {title} | {whole['SBD']:.1f} | {unseen['SBD']:.1f} | {whole['countError']:.1f} |")

    print("| Method | SBD | SBD of every second photo | Mean error of the count |")
    for title, options in WAYS.items():
        predict(folder, *options)
        report(title, [read(folder / f"out/objects/{number}.png") for number in range(len(pairs))])
    report("Excess green and watershed", [watershed_leaves(excess_green(one)) for one, _ in pairs])


def speed(data: Path, work: Path) -> None:
    """The time a photo is the difference between a run on many photos and a run on two."""

    def ours(folder: Path) -> Cost:
        return predict(folder, "--find", "main-leaf")

    def stock(folder: Path) -> Cost:
        return time_command(*STOCK_SAM, folder / "photos", folder / "masks", folder / "out")

    pairs = medplant(data)
    print("| Photos | Method | Seconds a photo | Seconds for a run on two | Peak MB | Mean IoU |")
    for title, size, share in (("256 px", None, 1), ("Enlarged to 12 MP", TWELVE_MP, 2)):
        seconds = []
        for name, run, count in (("Ours", ours, TIMED_PHOTOS), ("Stock SAM", stock, TIMED_FOR_SAM)):
            some = pairs[:: len(pairs) // TIMED_FOR_SAM][: TIMED_FOR_SAM // share]
            few = run(gathered(some[:2], work / "timed", size))
            timed = some * (count // TIMED_FOR_SAM)
            many = run(folder := gathered(timed + some[:2], work / "timed", size))
            seconds.append((many.seconds - few.seconds) / len(timed))
            ious = [
                iou(read(folder / f"out/masks/{n}.png"), read(folder / f"masks/{n}.png"))
                for n in range(len(some))
            ]
            print(
                f"| {title} | {name} | {seconds[-1]:.3f} | {few.seconds:.1f} "
                f"| {many.peak_mb:.0f} | {np.mean(ious):.3f} |"
            )
        print(f"  Ratio: {seconds[1] / seconds[0]:.1f}", flush=True)


if __name__ == "__main__":
    parts = {"main-leaf": main_leaf, "leaves": leaves, "speed": speed}
    for chosen in sys.argv[3:] or parts:
        parts[chosen](Path(sys.argv[1]), Path(sys.argv[2]))
