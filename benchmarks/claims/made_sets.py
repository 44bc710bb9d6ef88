"""Data sets for the papers' claims, each made from one that `leafseg convert` has written.

    python benchmarks/claims/made_sets.py distinct|cluttered|shrunk DATA OUT

`distinct` leaves out the training photos that are rotated or mirrored copies of scored ones.

`cluttered` makes each leaf a small part of a cluttered photo. It pastes the whole photo, shrunk, on
a patchwork of other photos' backgrounds, so the leaf keeps its real edge and the seams give no hint
of it. A split takes pieces only from its own photos.

`shrunk` scales each photo to 320 px.
"""

import argparse
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from leaf_mmplugin.core.labels import resize_labels
from leaf_mmplugin.core.parallel import map_in_threads
from leaf_mmplugin.formats.images.copies import copies_among
from leaf_mmplugin.formats.images.photos import Photo
from leaf_mmplugin.formats.voc.folder import SPLITS, Sample, VocFolder
from leaf_mmplugin.formats.voc.writer import write_index, write_sample

SIDE, PIECE_SIDE = 512, 48
PASTED_SIDES = 128, 192
PIECE_SHARE = 1 / 4  # of a photo's side, so that the pieces have about the pasted photo's scale
TRIES_A_PHOTO = 12
SHRUNK_SIDE = 320
SEED = 0


def scaled(sample: Sample, long_side: int) -> tuple[np.ndarray, np.ndarray]:
    rgb, (mask, _) = Photo(sample.photo).pixels(), sample.read_labels()
    height, width = (max(1, round(side * long_side / max(mask.shape))) for side in mask.shape)
    rgb = cv2.resize(rgb, (width, height), interpolation=cv2.INTER_AREA)
    return rgb, resize_labels(mask, (height, width))


def distinct(train: list[Sample], scored: list[Sample]) -> list[Sample]:
    copies = copies_among([one.photo for one in scored], [one.photo for one in train])
    print(f"{sum(map(bool, copies))} of {len(scored)} scored photos have a copy in train.")
    left_out = {index for places in copies for index in places}
    return [sample for index, sample in enumerate(train) if index not in left_out]


def leafless_pieces(job: tuple[int, Sample]) -> list[np.ndarray]:
    random = np.random.default_rng([SEED, 0, job[0]])
    rgb, mask = scaled(job[1], round(PIECE_SIDE / PIECE_SHARE))
    corners = random.integers(np.subtract(mask.shape, PIECE_SIDE - 1), size=(TRIES_A_PHOTO, 2))
    windows = (np.s_[top : top + PIECE_SIDE, left : left + PIECE_SIDE] for top, left in corners)
    return [rgb[window] for window in windows if not mask[window].any()]


def cluttered(pieces: list[np.ndarray], job: tuple[int, Sample]) -> tuple[np.ndarray, np.ndarray]:
    random, count = np.random.default_rng([SEED, 1, job[0]]), SIDE // PIECE_SIDE + 2
    rows = (
        np.hstack([np.rot90(pieces[index], int(random.integers(4))) for index in row])
        for row in random.integers(len(pieces), size=(count, count))
    )
    top, left = random.integers(PIECE_SIDE, size=2)
    photo = np.vstack(list(rows))[top : top + SIDE, left : left + SIDE].copy()
    rgb, labels = scaled(job[1], int(random.integers(*PASTED_SIDES, endpoint=True)))
    top, left = random.integers(np.subtract(SIDE + 1, labels.shape))
    window = np.s_[top : top + len(labels), left : left + labels.shape[1]]
    mask = np.zeros((SIDE, SIDE), np.uint8)
    photo[window], mask[window] = rgb, labels
    return photo, mask


def made(how: str, samples: list[Sample]) -> Iterator[tuple[Path | np.ndarray, np.ndarray]]:
    if how == "distinct":
        return ((sample.photo, sample.read_labels()[0]) for sample in samples)
    if how == "shrunk":
        return map_in_threads(partial(scaled, long_side=SHRUNK_SIDE), samples)
    found = map_in_threads(leafless_pieces, enumerate(samples))
    pieces = [piece for some in found for piece in some]
    return map_in_threads(partial(cluttered, pieces), enumerate(samples))


def make(how: str, data: VocFolder, out: Path) -> None:
    out.mkdir(parents=True)
    splits = {split: data.samples(split) for split in SPLITS}
    if how == "distinct":
        splits["train"] = distinct(splits["train"], splits["val"] + splits["test"])

    def write(job: tuple[Sample, tuple[Path | np.ndarray, np.ndarray]]) -> float:
        sample, (photo, mask) = job
        write_sample(out, sample.name, Photo(photo), mask, None)
        return float(np.mean(mask > 0))

    jobs = (job for some in splits.values() for job in zip(some, made(how, some), strict=True))
    shares = list(map_in_threads(write, jobs))
    names = {split: [sample.name for sample in samples] for split, samples in splits.items()}
    write_index(out, data.classes, data.kind, names)
    print(f"{len(shares)} photos, of which the labels cover {np.median(shares):.1%} in the median.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("how", choices=["distinct", "cluttered", "shrunk"])
    parser.add_argument("data", type=Path)
    parser.add_argument("out", type=Path, help="a new folder")
    flags = parser.parse_args()
    make(flags.how, VocFolder(flags.data), flags.out)
