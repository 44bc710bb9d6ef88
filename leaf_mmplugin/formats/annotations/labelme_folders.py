"""A set of LabelMe files, each with the photo that was labelled."""

from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from leaf_mmplugin.errors import InputError
from leaf_mmplugin.formats.annotations.labelme import LabelMeFile
from leaf_mmplugin.formats.annotations.pairing import PhotoIndex, split_of
from leaf_mmplugin.formats.annotations.shapes import class_ids
from leaf_mmplugin.formats.annotations.source import Entry, Scene, Source, align
from leaf_mmplugin.formats.photos import Photo

__all__ = ["open_labelme_folders"]

_MOST_RECODING_ERROR = 4
"""Grey levels between a photo and LabelMe's JPEG of it, once both are averaged over patches."""
_PATCH = 8


def open_labelme_folders(photos: PhotoIndex, files: Mapping[Path, list[str]], root: Path) -> Source:
    """`files` gives the labels that each file uses."""
    try:
        classes, ids = class_ids(sorted({label for labels in files.values() for label in labels}))
    except ValueError as error:
        raise InputError(f"{root}: {error}. Label by class, not by leaf.") from error
    source = Source("LabelMe", classes)
    for path in files:
        try:
            photo = photos.find(path)
        except InputError:  # `imagePath` will tell which of them
            photo = None
        split = split_of(path.parent.relative_to(root))
        split = split or (split_of(photos.below(photo).parent) if photo else None)
        source.entries.append(Entry(photo or path, split, partial(_load, path, photo, photos, ids)))
    return source


def _load(path: Path, namesake: Path | None, photos: PhotoIndex, ids: Mapping[str, int]) -> Scene:
    file = LabelMeFile(path)
    notes = [f"Skipped {form} shapes, which enclose nothing" for form in file.skipped]
    embedded = file.embedded_photo()
    # Files are often renamed or copied in pairs, which leaves `imagePath` behind.
    photo_path = namesake
    if photo_path is None and file.image_path.name:
        pointed_at = path.parent / file.image_path.as_posix()
        photo_path = pointed_at if pointed_at.is_file() else photos.find(path, file.image_path.name)

    if embedded is None and photo_path is None:
        raise InputError(
            f"{path}: holds no photo, and '{file.image_path.name}' is not under {photos.root}. "
            "Put the photo there."
        )
    photo = Photo(photo_path) if photo_path and embedded is None else None
    if photo_path and embedded is not None:
        photo = _file_if_alike(photo_path, embedded)
        if photo is None:
            notes.append("Took the photo in imageData, as the file of that name differs from it")
    if photo is None:
        assert embedded is not None
        photo = Photo(embedded)
    mask, objects = file.draw(ids, (photo.height, photo.width))
    return Scene(photo, align(mask, photo, path), align(objects, photo, path), tuple(notes))


def _file_if_alike(path: Path, embedded: np.ndarray) -> Photo | None:
    """The file is the better copy, as LabelMe compresses what it embeds."""
    with suppress(InputError):
        photo = Photo(path)
        if (photo.height, photo.width) != embedded.shape[:2]:
            return None
        if photo.is_thermal:  # LabelMe showed the camera's picture of the same view
            return photo
        small = max(1, photo.width // _PATCH), max(1, photo.height // _PATCH)
        ours, theirs = (
            cv2.resize(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY), small, interpolation=cv2.INTER_AREA)
            for rgb in (photo.pixels(), embedded)
        )
        if np.percentile(cv2.absdiff(ours, theirs), 99) <= _MOST_RECODING_ERROR:
            return photo
    return None
