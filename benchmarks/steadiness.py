"""Whether `predict` without a model holds on blighted leaves, and under other light.

    python benchmarks/steadiness.py DATA [--offline]

DATA holds disease/potato and surfaces, as docs/benchmarks.md names them. The peer is Otsu's
threshold on excess green, with each region of some size as a leaf.
"""

import argparse
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import cv2
import numpy as np
from plants import excess_green

from leaf_mmplugin.core.parallel import map_in_threads
from leaf_mmplugin.core.regions import number_leaves
from leaf_mmplugin.deploy.starter import starter_pipeline
from leaf_mmplugin.formats.images.photos import Photo
from leaf_mmplugin.inference.pipeline import Pipeline
from leaf_mmplugin.sample.lights import LIGHTS

CHANGES = LIGHTS | {"a quarter turn": partial(cv2.rotate, rotateCode=cv2.ROTATE_90_CLOCKWISE)}
RIGHT_AREA, SAME_AREA = 0.05, 0.02


@dataclass(frozen=True)
class Answer:
    count: int
    area: int
    has_note: bool = False


Method = Callable[[np.ndarray], Answer]


def ours(pipeline: Pipeline, rgb: np.ndarray) -> Answer:
    (found,) = pipeline([Photo(rgb)])
    has_note = bool(found.doubts) or any(leaf.doubts for leaf in found.leaves)
    return Answer(len(found.leaves), int(np.count_nonzero(found.mask)), has_note)


def threshold(rgb: np.ndarray) -> Answer:
    leaves = number_leaves(excess_green(rgb)[0].view(np.uint8))
    return Answer(int(leaves.max()), int(np.count_nonzero(leaves)))


def potato(method: Method, folder: Path) -> str:
    def judged(mask: Path) -> tuple[bool, bool]:
        answer = method(Photo(next(folder.glob(f"images/{mask.stem}.*"))).pixels())
        true = np.count_nonzero(Photo(mask).pixels().max(axis=2))
        return answer.count == 1 and abs(answer.area / true - 1) <= RIGHT_AREA, answer.has_note

    is_right, has_note = np.transpose([*map_in_threads(judged, sorted(folder.glob("masks/*")))])
    noted = [f"{has_note[some].sum()} of {some.sum()}" for some in (is_right, ~is_right)]
    return (
        f"{is_right.sum()} of {len(is_right)} right; a note on {noted[0]} right, {noted[1]} wrong"
    )


def changed(method: Method, folder: Path) -> str:
    def faults(photo: Path) -> list[str]:
        rgb = Photo(photo).pixels()
        first, others = method(rgb), {name: method(one(rgb)) for name, one in CHANGES.items()}
        return [
            name
            for name, one in others.items()
            if one.count != first.count or abs(one.area - first.area) > SAME_AREA * first.area
        ]

    photos = sorted(folder.glob("*/*.jpg"))
    failed = [
        (photo.parent.name, change)
        for photo, its in zip(photos, map_in_threads(faults, photos), strict=True)
        for change in its
    ]
    tries = len(photos) * len(CHANGES)
    sets, changes = (dict(Counter(one[side] for one in failed)) for side in (0, 1))
    return (
        f"{tries - len(failed)} of {tries} the same; the others by set {sets}, by change {changes}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--offline", action="store_true", help="score the small network")
    flags = parser.parse_args()
    pipeline = starter_pipeline("leaves", downloads=not flags.offline, many=True)
    methods: dict[str, Method] = {"Ours": partial(ours, pipeline), "Excess green": threshold}
    for title, method in methods.items():
        print(f"{title}, potato: {potato(method, flags.data / 'disease/potato')}", flush=True)
        print(f"{title}, surfaces: {changed(method, flags.data / 'surfaces')}", flush=True)


if __name__ == "__main__":
    main()
