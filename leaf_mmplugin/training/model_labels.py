"""Masks that the starter draws, for photos that have only a folder's name or boxes."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import groupby
from pathlib import Path

import numpy as np

from leaf_mmplugin.core.errors import InputError
from leaf_mmplugin.core.segmentation import Segmentation
from leaf_mmplugin.deploy.choice import choose_pipeline
from leaf_mmplugin.deploy.large import load_sam
from leaf_mmplugin.deploy.starter import on_first_use
from leaf_mmplugin.formats.annotations.pairing import PhotoIndex
from leaf_mmplugin.formats.annotations.shapes import Shape, stack_shapes
from leaf_mmplugin.formats.annotations.source import LabelledPhoto, Source, SourcePhoto
from leaf_mmplugin.formats.annotations.splits import split_of
from leaf_mmplugin.formats.images.photos import Photo, only_photos
from leaf_mmplugin.inference.finding.edge import clear_edges
from leaf_mmplugin.inference.finding.sam_outliner import SamOutliner
from leaf_mmplugin.inference.pipeline import Candidate, Outliner, Pipeline
from leaf_mmplugin.storage.files import list_files

__all__ = ["main_leaves", "with_boxes_outlined"]


def main_leaves(folder: Path, skip: Path) -> Source:
    """Each photo under the folder, with its main leaf as the one class."""
    photos = PhotoIndex(folder, only_photos(list_files(folder, skip)))
    pipeline = choose_pipeline(None, find="main-leaf", many=True)
    entries = [
        SourcePhoto(path, split_of(photos.below(path).parent), partial(_main_leaf, pipeline, path))
        for path in photos.photos
    ]
    return Source(
        "none, so each photo's main leaf is outlined", pipeline.classes, entries, kind="species"
    )


def _main_leaf(pipeline: Pipeline, path: Path) -> LabelledPhoto:
    [found] = pipeline([photo := Photo(path)])
    if not found.leaves:
        raise InputError(f"{path}: no leaf was found in it. Outline it yourself, or remove it.")
    return LabelledPhoto(photo, found.mask, found.objects, model_doubts=found.leaves[0].doubts)


def with_boxes_outlined(source: Source) -> Source:
    """SAM is loaded for the first photo that has a box without an outline."""
    outliner = on_first_use(lambda: SamOutliner(load_sam(many=True)))
    entries = [replace(one, load=partial(_outlined, outliner, one.load)) for one in source.entries]
    return replace(source, entries=entries)


def _outlined(outliner: Callable[[], Outliner], load: Callable[[], LabelledPhoto]) -> LabelledPhoto:
    labelled = load()
    if not labelled.boxes:
        return labelled
    photo, shapes = labelled.photo, []
    doubts: list[str] = []
    # A class at a time, so that a lesion's box does not lose its pixels to its leaf's.
    for class_id, group in groupby(sorted(labelled.boxes), lambda pair: pair[0]):
        candidates = [Candidate(box) for _, box in group]
        found = clear_edges(photo, outliner()([photo], [candidates])[0])
        shapes += _shapes(found, class_id)
        doubts += [doubt for leaf in found.leaves for doubt in leaf.doubts]
        doubts += ["a box gave no outline of its own"] * (len(found.leaves) < len(candidates))
    mask, objects = stack_shapes(shapes, photo.height, photo.width)
    assert labelled.objects is not None
    is_given = labelled.mask > 0
    numbers = np.where(objects, objects.astype(np.uint16) + labelled.objects.max(), 0)
    return replace(
        labelled,
        mask=np.where(is_given, labelled.mask, mask),
        objects=np.where(is_given, labelled.objects, numbers).astype(np.uint16),
        model_doubts=tuple(dict.fromkeys(doubts)),
    )


def _shapes(found: Segmentation, class_id: int) -> list[Shape]:
    shapes = []
    for leaf in found.leaves:
        left, top, right, bottom = leaf.box
        own = (found.objects[top:bottom, left:right] == leaf.number).view(np.uint8)
        shapes.append(Shape.cut(class_id, (class_id, leaf.number), own, left, top))
    return shapes
