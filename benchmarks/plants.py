"""`--find plants` beside excess green with Otsu's threshold and Canopeo's rule, in IoU and time.

    python benchmarks/plants.py DATA [--part tuned|other]

DATA holds the folders peanut, wheat and cvppp of docs/plants.md. The method's settings were chosen
on the tuned photos, and nothing was trained on any of them.
"""

import argparse
import time
from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np

from leaf_mmplugin.deploy.starter import starter_pipeline
from leaf_mmplugin.formats.images.photos import Photo
from leaf_mmplugin.inference.pipeline import Pipeline

Method = Callable[[np.ndarray], tuple[np.ndarray, bool]]  # to a mask, and whether it has a note

SETS = {
    "peanut": ("images/*.jpg", "labels/*.png", slice(0, 120, 6)),
    "wheat": ("images/*.jpg", "masks/*.png", slice(0, None, 2)),
    "cvppp": ("*_rgb.png", "*_label.png", slice(0, None, 2)),
}
POOR_IOU = 0.7


def excess_green(rgb: np.ndarray) -> tuple[np.ndarray, bool]:
    """Cut off at zero, which scores better on these sets than the whole or the normalised index."""
    red, green, blue = cv2.split(rgb.astype(np.float32))
    levels = (2 * green - red - blue).clip(0, 255).astype(np.uint8)
    return cv2.threshold(levels, 0, 1, cv2.THRESH_OTSU)[1] > 0, False


def canopeo(rgb: np.ndarray) -> tuple[np.ndarray, bool]:
    """Patrignani and Ochsner, Agronomy Journal 2015, without the app's removal of specks."""
    red, green, blue = cv2.split(rgb.astype(np.float32))
    return (red < 0.95 * green) & (blue < 0.95 * green) & (2 * green - red - blue > 20), False


def ours(pipeline: Pipeline) -> Method:
    def run(rgb: np.ndarray) -> tuple[np.ndarray, bool]:
        (found,) = pipeline([Photo(rgb)])
        return found.mask > 0, not found.leaves or any(row.doubts for row in found.leaves)

    return run


def measure(method: Method, photo: Path, labels: Path) -> tuple[float, ...]:
    rgb, true = Photo(photo).pixels(), cv2.imread(str(labels)).max(axis=2) > 0
    start = time.process_time()
    mask, has_note = method(rgb)
    seconds = time.process_time() - start
    return (mask & true).sum(), (mask | true).sum(), mask.sum(), true.sum(), has_note, seconds


def summary(results: np.ndarray) -> str:
    shared, either, found, true, has_note, seconds = results.T
    is_poor = shared < POOR_IOU * either
    noted = [f"{has_note[some].sum():.0f} of {some.sum()}" for some in (is_poor, ~is_poor)]
    return (
        f"{shared.sum() / either.sum():.3f} | {np.mean(shared / either):.3f} | "
        f"{found.sum() / true.sum() - 1:+.0%} | {' | '.join(noted)} | {np.median(seconds):.2f}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--part", choices=["tuned", "other"])
    flags = parser.parse_args()
    methods = {
        "`--find plants`": ours(starter_pipeline("plants", many=True)),
        "the same offline": ours(starter_pipeline("plants", downloads=False, many=True)),
        "excess green, Otsu": excess_green,
        "Canopeo": canopeo,
    }
    print("| Set | Photos | Method | Pooled IoU | Mean IoU | Area | ", end="")
    print(f"Noted below {POOR_IOU} | Noted above | Core-seconds |")
    for name, (photos, labels, tuned) in SETS.items():
        files = (sorted((flags.data / name).glob(pattern)) for pattern in (photos, labels))
        pairs = list(zip(*files, strict=True))
        parts = dict(tuned=pairs[tuned], other=[one for one in pairs if one not in pairs[tuned]])
        for part in [flags.part] if flags.part else parts:
            for title, method in methods.items():
                results = np.array([measure(method, *pair) for pair in parts[part]])
                print(f"| {name} | {len(results)} {part} | {title} | {summary(results)} |")


if __name__ == "__main__":
    main()
