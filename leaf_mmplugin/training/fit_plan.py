"""Input sizes and time shares that suit a data set, from a look at some of its photos."""

import math
from dataclasses import dataclass

import numpy as np
from mmengine.device import get_device

from leaf_mmplugin.core.errors import InputError
from leaf_mmplugin.core.parallel import core_count
from leaf_mmplugin.datasets.crops import look_at_leaves
from leaf_mmplugin.datasets.photos import samples_of
from leaf_mmplugin.formats.voc.folder import VocFolder

__all__ = ["Plan", "plan_fit"]

_VALIDATION_SHARE = 0.03
_FEWEST_VALIDATION_PHOTOS = 20
_GPU_IN_PAIRS_OF_CORES = 30
_SIDE_IN_TEN_MINUTES, _LARGEST_SIDE = 352, 640
_WINDOW_SHARE, _MAIN_LEAF_SHARE = 0.44, 0.69
_ONE_LEAF_A_PHOTO = 1.3
_SMALL_LEAF_ON_DETECTOR_INPUT = 16  # pixels: two cells of YOLOv8's finest grid


@dataclass(frozen=True)
class Plan:
    detector_size: tuple[int, int]
    segmenter_size: tuple[int, int]
    detector_share: float
    """Of the training time; 0 for one stage."""
    validation_photos: int
    window: int | None
    """The side of the pieces of its input that the segmenter trains on; None for all of it."""
    shallow: bool = False
    """Keep only the first block of each of ResNet-18's stages."""
    seconds_to_score: float = 0.1
    """One photo."""


def plan_fit(data: VocFolder, minutes: float, one_stage: bool, main_leaf: bool = False) -> Plan:
    """More time, more cores or a GPU afford a larger input, and then a deeper network."""
    pairs_of_cores = _GPU_IN_PAIRS_OF_CORES if get_device() == "cuda" else core_count() / 2
    seen = []
    for bounds, found in look_at_leaves(data, samples_of(data, "train")):
        boxes = np.reshape(found, (-1, 4))
        seen.append((bounds[2:], boxes[:, 2:] - boxes[:, :2]))
    photos = np.array([size for size, _ in seen])
    reading = 0.02 * float(np.median(photos.prod(axis=1))) / 1e6
    affordable_side = _SIDE_IN_TEN_MINUTES * (minutes * pairs_of_cores / 10) ** (1 / 3)
    # The second blocks double the time and do not bear int8, so a larger input comes first.
    shallow = affordable_side < _LARGEST_SIDE
    affordable_side = float(np.clip(affordable_side, 128, _LARGEST_SIDE))
    window = 32 * max(3, round(_WINDOW_SHARE * affordable_side / 32))
    if main_leaf:
        side = min(_MAIN_LEAF_SHARE * affordable_side, _mean_side(photos))
        size, seconds = _input_size(photos, max(side, 96), keep_direction=True), reading + 0.03
        return Plan((0, 0), size, 0, _affordable(minutes, seconds), None, False, seconds)
    if one_stage:
        side = min(2 * affordable_side, _mean_side(photos))
        return Plan(
            (0, 0),
            _input_size(photos, side, keep_direction=True),
            0,
            _affordable(minutes, reading + 0.2),
            window,
            shallow,
            reading + 0.2,
        )
    leaves = np.vstack([sizes for _, sizes in seen])
    if not len(leaves):
        raise InputError(f"{data.root}: its training masks hold no leaves. Run `leafseg check`.")
    shares = np.hstack([np.sqrt(sizes.prod(axis=1) / np.prod(photo)) for photo, sizes in seen])
    detector_side = _SMALL_LEAF_ON_DETECTOR_INPUT / np.percentile(shares, 20)
    detector_side = np.clip(detector_side, 160, max(160, 1.3 * affordable_side))
    per_photo = len(leaves) / len(seen)
    # Parts are small, and need the resolution more than a leaf's outline does.
    side = min(affordable_side * (1 if data.kind == "parts" else 0.8), 1.2 * _mean_side(leaves))
    return Plan(
        _input_size(photos, detector_side, keep_direction=True),
        _input_size(leaves, max(side, 96)),
        detector_share=float(
            np.clip(0.12 * detector_side / 160 * math.sqrt(per_photo), 0.12, 0.55)
        ),
        validation_photos=_affordable(minutes, reading + 0.03 * per_photo),
        # Pieces teach parts far faster, but not a species, nor which of several leaves is boxed.
        window=window if data.kind == "parts" and per_photo < _ONE_LEAF_A_PHOTO else None,
        shallow=shallow,
        seconds_to_score=reading + 0.05 * per_photo,
    )


def _affordable(minutes: float, seconds_a_photo: float) -> int:
    """How many photos one validation can take."""
    return max(_FEWEST_VALIDATION_PHOTOS, int(_VALIDATION_SHARE * 60 * minutes / seconds_a_photo))


def _mean_side(sizes: np.ndarray) -> float:
    return float(np.median(np.sqrt(sizes.prod(axis=1))))


def _input_size(sizes: np.ndarray, side: float, keep_direction: bool = False) -> tuple[int, int]:
    """About `side` squared, in the median shape of `sizes`, with sides that divide by 32."""
    stretch = math.sqrt(min(4, np.median(sizes.max(axis=1) / sizes.min(axis=1))))
    long, short = (32 * max(2, round(side * factor / 32)) for factor in (stretch, 1 / stretch))
    upright = keep_direction and np.median(sizes[:, 1] / sizes[:, 0]) > 1
    return (short, long) if upright else (long, short)
