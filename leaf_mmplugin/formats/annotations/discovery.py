"""Recognising the format of a user's labels."""

from pathlib import Path

from leaf_mmplugin.errors import UsageError
from leaf_mmplugin.formats.annotations.mask_folders import open_mask_folders
from leaf_mmplugin.formats.annotations.mask_meaning import Values
from leaf_mmplugin.formats.annotations.pairing import PhotoIndex, looks_like_mask
from leaf_mmplugin.formats.annotations.source import Source
from leaf_mmplugin.formats.files import list_files
from leaf_mmplugin.formats.photos import PHOTO_SUFFIXES

__all__ = ["open_source"]


def open_source(
    photos: Path,
    labels: Path | None,
    skip: Path,
    values: Values | None,
    name_count: int,
    invert: bool,
) -> Source:
    pictures = [p for p in list_files(photos, skip) if p.suffix.lower() in PHOTO_SUFFIXES]
    if labels:
        masks = [p for p in list_files(labels, skip) if p.suffix.lower() in PHOTO_SUFFIXES]
    else:
        masks = [p for p in pictures if looks_like_mask(p.relative_to(photos))]
    if not masks:
        raise UsageError(f"{labels or photos}: no labels found.")
    taken = set(masks)
    index = PhotoIndex(photos, (p for p in pictures if p not in taken))
    return open_mask_folders(index, masks, values, name_count, invert)
