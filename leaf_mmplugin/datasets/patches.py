"""Small copies of what a network trains on, so that no step decodes a whole photo."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from pathlib import Path

import cv2
import numpy as np
from mmengine.dist import barrier, get_rank, get_world_size, is_distributed
from torch.utils.data import get_worker_info

from leaf_mmplugin.core.labels import resize_labels
from leaf_mmplugin.core.parallel import map_in_threads
from leaf_mmplugin.core.progress import track
from leaf_mmplugin.core.regions import leaf_boxes, main_class
from leaf_mmplugin.datasets.photos import open_sample
from leaf_mmplugin.formats.images.photos import Photo
from leaf_mmplugin.formats.voc.folder import Sample, VocFolder
from leaf_mmplugin.inference.geometry import View, pad_box, resized_window
from leaf_mmplugin.storage.atomic import atomic_file
from leaf_mmplugin.storage.cache import cache_path, file_stamp

__all__ = ["Patch", "PatchFile", "cache_patches"]

_LAYOUT_VERSION = 1
_DETAIL = 1.3  # finer than the network input, so that rotating and scaling do not blur it
_SURROUNDINGS = 0.3  # room beyond the margin, for a box that is rotated or off
_SAMPLING = 4
_BYTES_KEPT = 2 << 30  # at most, among all the workers of a loader
_JPEG = [cv2.IMWRITE_JPEG_QUALITY, 97]
_JPEG += [cv2.IMWRITE_JPEG_SAMPLING_FACTOR, cv2.IMWRITE_JPEG_SAMPLING_FACTOR_444]


@dataclass(frozen=True)
class Patch:
    """`bgr` and `mask` show one leaf with its surroundings, or a whole photo.

    Other leaves are background in `mask`; `plants` is 2 on its own leaf and 1 on those.
    """

    bgr: np.ndarray
    mask: np.ndarray
    plants: np.ndarray

    @cached_property
    def hull(self) -> np.ndarray:
        """The corners of its own leaf's convex hull, as x and y; none if it has no leaf."""
        contours, _ = cv2.findContours(
            (self.plants == 2).view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE
        )
        return cv2.convexHull(np.vstack(contours))[:, 0] + 0.5 if contours else np.empty((0, 2))

    @cached_property
    def on_rarest_class(self) -> np.ndarray:
        """Some of the pixels of that class, as x and y."""
        coarse = self.mask[::_SAMPLING, ::_SAMPLING]
        counts = np.bincount(coarse.ravel())
        rarest = np.where(counts, counts, coarse.size + 1).argmin()
        return _SAMPLING * np.argwhere(coarse == rarest)[:, ::-1].astype(np.int32)


@dataclass(frozen=True)
class PatchFile:
    """One photo's patches. `boxes` and `class_ids` describe its leaves, in the photo's pixels."""

    path: Path
    view: View
    count: int
    photo_size: tuple[int, int]
    boxes: np.ndarray
    class_ids: np.ndarray

    def read(self, index: int) -> Patch:
        """The arrays are shared between calls: do not write to them."""
        return _decoder(self.view)(self.path, index)


@lru_cache(maxsize=2)
def _decoder(view: View) -> Callable[[Path, int], Patch]:
    """Decoding takes as long as all the augmentation, so as many patches as fit stay decoded."""
    widening = _DETAIL * (1 if view.margin is None else 1 + 2 * _SURROUNDINGS)
    bytes_a_patch = 5 * math.prod(view.size) * widening**2
    workers = info.num_workers if (info := get_worker_info()) else 1
    return lru_cache(int(_BYTES_KEPT / workers / bytes_a_patch))(_decode)


def _decode(path: Path, index: int) -> Patch:
    with np.load(path) as stored:
        parts = (stored[f"{part}{index}"] for part in ("bgr", "mask", "plants"))
        return Patch(*(cv2.imdecode(part, cv2.IMREAD_UNCHANGED) for part in parts))


def cache_patches(folder: VocFolder, samples: Sequence[Sample], view: View) -> list[PatchFile]:
    """Each process of a distributed run cuts its share, and then reads all."""
    cut = partial(_patch_file, folder, view)
    if is_distributed():
        list(map_in_threads(cut, samples[get_rank() :: get_world_size()]))
        barrier()
    files = map_in_threads(cut, samples)
    return list(track(files, "Reading the data", len(samples)))


def _patch_file(folder: VocFolder, view: View, sample: Sample) -> PatchFile:
    stamps = [file_stamp(path) for path in (sample.photo, sample.mask, sample.objects) if path]
    key = _LAYOUT_VERSION, stamps, view, folder.kind, len(folder.classes)
    path = cache_path("patches", *key, suffix=".npz")
    if not path.is_file():
        arrays = _cut_patches(*open_sample(sample, len(folder.classes), folder.kind), view)
        with atomic_file(path) as draft:
            np.savez(draft, allow_pickle=False, **arrays)
    with np.load(path) as stored:
        boxes, size = stored["boxes"], tuple(stored["photo_size"].tolist())
        count = 1 if view.margin is None else len(boxes)
        return PatchFile(path, view, count, size, boxes, stored["class_ids"])


def _cut_patches(
    photo: Photo, mask: np.ndarray, objects: np.ndarray, view: View
) -> dict[str, np.ndarray]:
    boxes = leaf_boxes(objects)
    arrays = dict(
        photo_size=np.array([photo.width, photo.height]),
        boxes=np.array(list(boxes.values()), np.float32).reshape(-1, 4),
        class_ids=np.array([main_class(mask, objects, *leaf) for leaf in boxes.items()], np.int64),
    )
    bounds = (0, 0, photo.width, photo.height)
    subjects = {0: bounds} if view.margin is None else boxes
    for index, (number, box) in enumerate(subjects.items()):
        left, top, right, bottom = window = pad_box(box, (view.margin or 0) + _SURROUNDINGS, bounds)
        scale = min(1, _DETAIL * view.crop(box, bounds).scale)
        size = max(1, round((right - left) * scale)), max(1, round((bottom - top) * scale))
        labels, numbers = (
            resize_labels(full[top:bottom, left:right], size[::-1]) for full in (mask, objects)
        )
        if number:
            labels[(numbers != 0) & (numbers != number)] = 0
        bgr = cv2.cvtColor(resized_window(photo, window, size), cv2.COLOR_RGB2BGR)
        arrays[f"bgr{index}"] = cv2.imencode(".jpg", bgr, _JPEG)[1]
        arrays[f"mask{index}"] = cv2.imencode(".png", labels)[1]
        arrays[f"plants{index}"] = cv2.imencode(".png", _plants(numbers, number))[1]
    return arrays


def _plants(numbers: np.ndarray, own: int) -> np.ndarray:
    return (numbers > 0).view(np.uint8) + ((numbers == own) & (own > 0))
