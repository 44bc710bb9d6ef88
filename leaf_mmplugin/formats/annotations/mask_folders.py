"""Folders of photos and masks, or of photos and cut-outs."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np

from leaf_mmplugin.errors import InputError
from leaf_mmplugin.formats.annotations.cutouts import is_cutout, read_cutout
from leaf_mmplugin.formats.annotations.mask_meaning import Values, decide_meaning
from leaf_mmplugin.formats.annotations.pairing import PhotoIndex, folder_of_species, split_of
from leaf_mmplugin.formats.annotations.source import Entry, Scene, Source, align
from leaf_mmplugin.formats.kinds import spread
from leaf_mmplugin.formats.mask_sets import open_mask_set
from leaf_mmplugin.formats.masks import IGNORE
from leaf_mmplugin.formats.photos import Photo

__all__ = ["open_mask_folders"]

_PAIRS_TRIED_AS_CUTOUTS = 5

LabelReader = Callable[[Path, Photo], tuple[np.ndarray, np.ndarray | None]]


def open_mask_folders(
    photos: PhotoIndex, masks: list[Path], values: Values | None, name_count: int, invert: bool
) -> Source:
    pairs, failures = _pair(photos, masks)
    if not pairs:
        raise InputError(failures[0])
    paired = list(pairs.values())
    read: LabelReader
    if _are_cutouts(pairs):
        source = Source("cut-outs of the photos", ["background", "leaf"])
        read = lambda path, photo: (read_cutout(path, photo), None)  # noqa: E731
    else:
        meaning = decide_meaning(open_mask_set(paired), paired, values, name_count)
        source = Source(meaning.description, meaning.classes, named=meaning.named)
        read = lambda path, _: meaning.read(path)  # noqa: E731
    source.failures = failures

    folders = {photo: folder_of_species(photos.below(photo)) or "" for photo in pairs}
    species = sorted(set(folders.values()))
    by_folder = len(source.classes) == 2 and all(species) and 1 < len(species) <= len(pairs) / 2
    if by_folder:
        source.description += "; a folder a species (--classes background,leaf if not)"
        source.classes, source.named = ["background", *species], True
    for photo, mask in pairs.items():
        class_id = species.index(folders[photo]) + 1 if by_folder else None
        load = partial(_load, photo, mask, read, class_id, invert)
        source.entries.append(Entry(photo, split_of(photos.below(photo).parent), load))
    return source


def _pair(photos: PhotoIndex, masks: list[Path]) -> tuple[dict[Path, Path], list[str]]:
    pairs: dict[Path, Path] = {}
    failures = []
    for mask in masks:
        try:
            photo = photos.find(mask)
            if photo is None:
                raise InputError(
                    f"{mask}: no photo of this name under {photos.root}. "
                    "Name a mask as its photo, with or without _mask or _label."
                )
            if pairs.setdefault(photo, mask) != mask:
                raise InputError(f"{mask}: {photo} already has the mask {pairs[photo]}. Keep one.")
        except InputError as error:
            failures.append(str(error))
    return pairs, failures


def _are_cutouts(pairs: dict[Path, Path]) -> bool:
    votes = []
    for photo, mask in spread(list(pairs.items()), _PAIRS_TRIED_AS_CUTOUTS):
        with suppress(InputError):
            votes.append(is_cutout(mask, Photo(photo)))
    return sum(votes) > len(votes) / 2


def _load(path: Path, labels: Path, read: LabelReader, class_id: int | None, invert: bool) -> Scene:
    photo = Photo(path)
    mask, objects = read(labels, photo)
    if invert or class_id:
        plant = (mask == 0) if invert else (mask == 1)
        mask = np.where(mask == IGNORE, mask, plant * np.uint8(class_id or 1))
    objects = None if objects is None else align(objects, photo, labels)
    return Scene(photo, align(mask, photo, labels), objects)
