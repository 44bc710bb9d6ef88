"""Compares the traits in a result of `leafseg measure` with PlantCV's, on the same leaves.

Run it in an environment that has PlantCV; it does not import leaf_mmplugin:

    leafseg measure MASKS --out OUT
    python benchmarks/plantcv_traits.py OUT
"""

import argparse
import csv
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np
from PIL import Image
from plantcv import plantcv as pcv

SHARED_TRAITS = [
    ("area_px", "area"),
    ("solidity", "solidity"),
    ("perimeter_px", "perimeter"),
    ("length_px", "width"),
    ("width_px", "height"),
    ("length_px", "longest_path"),
]


def both_values(result: Path, count: int) -> Iterator[tuple[dict[str, str], dict[str, float]]]:
    with (result / "leaves.csv").open(encoding="utf-8", newline="") as file:
        for ours in islice(csv.DictReader(file), count):
            objects = np.asarray(Image.open(result / "objects" / f"{ours['image']}.png"))
            leaf = (objects == int(ours["leaf"])).astype(np.uint8)
            pcv.outputs.clear()
            pcv.analyze.size(img=leaf * 255, labeled_mask=leaf, n_labels=1)
            [theirs] = pcv.outputs.observations.values()
            yield ours, {trait: found["value"] for trait, found in theirs.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("result", type=Path)
    parser.add_argument("--leaves", type=int, default=20)
    arguments = parser.parse_args()
    pairs = list(both_values(arguments.result, arguments.leaves))

    print(f"PlantCV {pcv.__version__}, {len(pairs)} leaves")
    print("| Ours | PlantCV's | Median difference | Range |\n| --- | --- | --- | --- |")
    for column, trait in SHARED_TRAITS:
        percent = [100 * (float(ours[column]) / theirs[trait] - 1) for ours, theirs in pairs]
        spread = f"{min(percent):+.2f}% to {max(percent):+.2f}%"
        print(f"| `{column}` | `{trait}` | {np.median(percent):+.2f}% | {spread} |")
    agreeing = sum(
        (ours["touches_edge"] == "True") != theirs["in_bounds"] for ours, theirs in pairs
    )
    print(f"`touches_edge` is the opposite of `in_bounds` on {agreeing} of {len(pairs)}.")


if __name__ == "__main__":
    main()
