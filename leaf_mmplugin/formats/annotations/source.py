"""What every reader of annotations gives: the classes it found, and a way to load each photo."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from leaf_mmplugin.errors import InputError
from leaf_mmplugin.formats.kinds import Kind
from leaf_mmplugin.formats.photos import Photo
from leaf_mmplugin.formats.pictures import turn_upright
from leaf_mmplugin.formats.thermal import same_view
from leaf_mmplugin.measure.labels import resize_labels

__all__ = ["Entry", "Scene", "Source", "align"]


@dataclass(frozen=True)
class Scene:
    """A photo with its labels at its upright size. `mask` indexes the source's classes."""

    photo: Photo
    mask: np.ndarray
    objects: np.ndarray | None = None
    notes: tuple[str, ...] = ()
    """What was skipped or decided here, in words that are the same from photo to photo."""


@dataclass(frozen=True)
class Entry:
    path: Path
    """The file that gives the photo its name."""
    split: str | None
    load: Callable[[], Scene]


@dataclass
class Source:
    description: str
    classes: list[str]
    """Background first: names or, in masks that have none, numbers and colours."""
    entries: list[Entry] = field(default_factory=list)
    named: bool = True
    kind: Kind | None = None
    notes: list[str] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)


def align(labels: np.ndarray, photo: Photo, path: Path) -> np.ndarray:
    """Labels at the photo's upright size. Those of a tool that ignores EXIF are turned to it."""
    if labels.shape[:2] == (photo.height, photo.width):
        return labels
    if photo.orientation >= 5 and labels.shape[:2] == (photo.width, photo.height):
        return turn_upright(labels, photo.orientation)
    if photo.is_thermal and same_view(labels.shape, (photo.height, photo.width)):
        return resize_labels(labels, (photo.height, photo.width))  # drawn on the coarser grid
    raise InputError(
        f"{path}: labels {labels.shape[1]} x {labels.shape[0]} pixels, but its photo is "
        f"{photo.width} x {photo.height}. Give the photo that was labelled, at that size."
    )
