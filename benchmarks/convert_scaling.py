"""Time and memory of `leafseg convert` on a drawn set, and on one with ten times the photos.

python benchmarks/convert_scaling.py [--photos 40]
"""

import argparse
import tempfile
from dataclasses import astuple
from pathlib import Path

import cv2
import numpy as np
from timing import LEAFSEG, time_command

HEIGHT, WIDTH = 1024, 2048


def draw_set(folder: Path, count: int) -> None:
    """JPEG photos with RGB masks of a leaf and its lesion, each in another place."""
    random = np.random.default_rng(0)
    soil = cv2.resize(random.integers(60, 200, (128, 256, 3), np.uint8), (WIDTH, HEIGHT))
    folder.mkdir()
    for number in range(count):
        x, y = random.integers(-150, 150, 2).tolist()
        centre = WIDTH // 2 + x, HEIGHT // 2 + y
        mask = np.zeros_like(soil)
        cv2.ellipse(mask, centre, (700, 280), x / 10, 0, 360, (0, 176, 0), cv2.FILLED)
        cv2.circle(mask, centre, 60, (0, 0, 255), cv2.FILLED)
        cv2.imwrite(str(folder / f"{number}.jpg"), cv2.addWeighted(soil, 0.6, mask, 0.4, 0))
        cv2.imwrite(str(folder / f"{number}_mask.png"), mask)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--photos", type=int, default=40, help="in the smaller set")
    smaller = parser.parse_args().photos
    print("| Photos | Clock, s | CPU, s | Cores busy | Peak memory, MB |")
    print("| --- | --- | --- | --- | --- |")
    for count in (smaller, 10 * smaller):
        with tempfile.TemporaryDirectory() as scratch:
            draw_set(photos := Path(scratch, "photos"), count)
            cost = time_command(*LEAFSEG, "convert", photos, "--out", Path(scratch, "data"))
        clock, cpu, memory = astuple(cost)
        print(f"| {count} | {clock:.1f} | {cpu:.1f} | {cpu / clock:.1f} | {memory:.0f} |")


if __name__ == "__main__":
    main()
