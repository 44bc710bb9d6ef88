"""Masks to measure or to score: a result, a data set, LabelMe files or plain pictures."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Literal

import cv2
import numpy as np

from leaf_mmplugin.core.errors import InputError, UsageError
from leaf_mmplugin.core.progress import say
from leaf_mmplugin.core.regions import number_leaves, smallest_leaf
from leaf_mmplugin.core.sampling import spread
from leaf_mmplugin.core.segmentation import IGNORE, Kind, Segmentation
from leaf_mmplugin.formats.annotations.labelme import LabelMeFile
from leaf_mmplugin.formats.annotations.labelme_folders import open_labelme_folders
from leaf_mmplugin.formats.annotations.labelme_writer import labelme_shapes
from leaf_mmplugin.formats.annotations.leaf_numbers import settle_leaves
from leaf_mmplugin.formats.annotations.pairing import PhotoIndex, looks_like_mask
from leaf_mmplugin.formats.images.photos import Photo, find_photos, only_photos
from leaf_mmplugin.formats.masks.kinds import infer_kind
from leaf_mmplugin.formats.masks.meaning import MaskMeaning, MaskOptions, decide_meaning
from leaf_mmplugin.formats.masks.png import (
    check_object_count,
    read_mask,
)
from leaf_mmplugin.formats.masks.sets import MaskSet
from leaf_mmplugin.formats.voc.folder import INFO_FILE, MASKS, VocFolder, VocLayout, find_voc_root
from leaf_mmplugin.measure.traits import Traits
from leaf_mmplugin.results.corrections import follow_outlines
from leaf_mmplugin.results.folder import Entry, Header, ResultFolder
from leaf_mmplugin.results.saved import SavedResult, check_size, checked_classes, leaves_in
from leaf_mmplugin.storage.files import list_files, read_json
from leaf_mmplugin.storage.output import check_whole

__all__ = ["Labels", "MaskSource", "Per", "open_masks"]

Per = Literal["region", "value"]

_FILES_TO_INFER_KIND = 24
_MOST_PART_CLASSES = 10
_JPEG_REACH = np.ones((33, 33), np.uint8)  # how far from an edge compression disturbs a mask
_NOTHING_SAID = MaskOptions()


@dataclass(frozen=True)
class Labels:
    """`objects` holds leaf numbers, where the source tells leaves apart."""

    mask: np.ndarray
    objects: np.ndarray | None = None
    photo: Photo | None = None
    earlier: Entry | None = None
    thermal: Path | None = None


@dataclass(frozen=True)
class MaskSource:
    """`read` takes a key of `files`, and so does `read_classes`, which gives the mask alone.

    `header` is set where the source is an earlier result, and `meaning` where it is not ours.
    """

    classes: list[str]
    kind: Kind
    files: dict[str, Path]
    read: Callable[[str], Labels]
    read_classes: Callable[[str], np.ndarray]
    header: Header | None = None
    meaning: MaskMeaning | None = None

    def segmentation(self, name: str, labels: Labels, per: Per | None = None) -> Segmentation:
        """Specks stay in the mask, and get no leaf number."""
        mask, objects = labels.mask * (labels.mask != IGNORE), labels.objects
        if per == "region" or objects is None:
            by_value = per == "value" or (per is None and self.kind == "cover")
            objects = mask if by_value else number_leaves(mask, smallest_leaf(mask))
        objects = objects * (mask != 0)
        check_object_count(self.files[name], int(objects.max()))
        before = labels.earlier.leaves if labels.earlier and per is None else []
        leaves = leaves_in(mask, objects, Traits(self.classes, self.kind), before)
        return Segmentation(mask, objects, leaves)


def open_masks(
    source: Path,
    skip: Path | None = None,
    per: Per | None = None,
    classes: Sequence[str] = (),
    options: MaskOptions = _NOTHING_SAID,
) -> MaskSource:
    """`classes` names the classes of plain pictures, background first."""
    if not source.exists():
        raise UsageError(f"{source}: no such file or folder.")
    root = source.parent if source.name in ("masks", MASKS) else source
    check_whole(root)
    voc_root = find_voc_root(root) if source.is_dir() else None
    if ResultFolder(root).index.is_file():
        masks = _open_result(SavedResult(ResultFolder(root)))
    elif voc_root and (voc_root / INFO_FILE).is_file():
        masks = _open_data_set(VocFolder(root))
    elif voc_root:
        return _open_voc(VocLayout(voc_root), list(classes), options)
    elif labelme := _open_labelme(source, skip):
        masks = labelme
    else:
        return _open_pictures(_find_masks(source, skip), per, list(classes), options)
    if classes or options.invert:
        option = "--classes" if classes else "--invert"
        raise UsageError(f"{source}: names its own classes. Leave out {option}.")
    return masks


def _open_result(saved: SavedResult) -> MaskSource:
    header, result = saved.header, saved.folder
    entries = {entry.name: entry for entry in saved.entries() if not entry.error}
    files = {name: result.file("masks", name) for name in entries}

    def read(name: str) -> Labels:
        return _with_sources(Labels(*saved.read_masks(entries[name])), result, entries[name])

    def read_classes(name: str) -> np.ndarray:
        return saved.read_classes(entries[name])

    return MaskSource(header.classes, header.kind, files, read, read_classes, header)


def _with_sources(labels: Labels, result: ResultFolder, entry: Entry) -> Labels:
    path, thermal = result.source(entry, "photo"), result.source(entry, "thermal")
    photo = Photo(path, entry.page) if path else labels.photo
    return replace(labels, photo=photo, earlier=entry, thermal=thermal)


def _open_data_set(data: VocFolder) -> MaskSource:
    def read_classes(name: str) -> np.ndarray:
        return checked_classes(files[name], read_mask(files[name]), data.classes)

    files = find_photos([data.root / MASKS])
    read = partial(_read_sample, data, read_classes)
    return MaskSource(data.classes, data.kind, files, read, read_classes)


def _open_voc(layout: VocLayout, names: list[str], options: MaskOptions) -> MaskSource:
    """Another tool's folder in VOC's layout, whose masks are read as `convert` reads them."""
    if not (files := find_photos([layout.root / MASKS])):
        raise UsageError(f"{layout.root / MASKS}: holds no masks.")
    masks = _open_pictures(files, None, names, replace(options, values="classes"))
    read = partial(_read_sample, layout, masks.read_classes)
    return replace(masks, read=read, kind=_kind_of(read, list(files)))


def _read_sample(layout: VocLayout, read_classes: Callable[[str], np.ndarray], name: str) -> Labels:
    sample = layout.sample(name)
    mask, objects = read_classes(name), sample.read_leaf_numbers()
    check_size(sample.mask, mask, objects)
    return Labels(mask, objects, Photo(sample.photo) if sample.photo.is_file() else None)


def _kind_of(read: Callable[[str], Labels], names: list[str]) -> Kind:
    def readable() -> Iterator[tuple[np.ndarray, np.ndarray | None]]:
        for name in spread(names, _FILES_TO_INFER_KIND):
            with suppress(InputError):  # it is named when its turn comes
                labels = read(name)
                yield labels.mask, labels.objects

    return infer_kind(readable())


def _find_masks(source: Path, skip: Path | None) -> dict[str, Path]:
    pictures = find_photos([source], skip)
    # Where photos lie among the masks, only the masks are named as such.
    masks = {name: path for name, path in pictures.items() if looks_like_mask(Path(f"{name}.png"))}
    files = masks or pictures
    if not files:
        raise UsageError(f"{source}: no masks or LabelMe files found.")
    if len(files) < len(pictures):
        say(f"Passing over {len(pictures) - len(files)} pictures that are not named as masks.")
    if _is_photo(first := next(iter(files.values()))):
        raise UsageError(f"{first}: is a photo, not a mask. `leafseg predict` makes its mask.")
    return files


def _is_photo(path: Path) -> bool:
    """A photo has countless colours or, where it passes for a noisy mask, no flat region."""
    try:
        alone = MaskSet([path])
        if alone.encoding == "colours" and len(alone.values) > IGNORE:
            return True
        numbers, green = alone.read_numbers(path), Photo(path).pixels()[..., 1]
    except InputError:  # named when its turn comes
        return False
    inside = cv2.morphologyEx(numbers, cv2.MORPH_GRADIENT, _JPEG_REACH) == 0
    rough = cv2.morphologyEx(green, cv2.MORPH_GRADIENT, None) > 1
    regions = numbers[inside]
    return bool((np.bincount(regions, rough[inside]) > np.bincount(regions) / 2).any())


def _open_pictures(
    files: dict[str, Path], per: Per | None, names: list[str], options: MaskOptions
) -> MaskSource:
    meaning = decide_meaning(list(files.values()), replace(options, name_count=len(names)))
    if names and len(names) != len(meaning.classes):
        raise UsageError(
            f"{next(iter(files.values())).parent}: holds the classes {', '.join(meaning.classes)}. "
            "Give --classes a name for each, in that order."
        )
    if meaning.named and set(names) == set(meaning.classes):
        names = []  # the label map says which is which, in whatever order they were given
    classes = names or meaning.classes
    if not (names or meaning.named) and len(classes) <= 2:
        classes = ["background", "leaf"]

    def read_classes(name: str) -> np.ndarray:
        return meaning.read(files[name])[0]

    def read(name: str) -> Labels:
        mask, objects = meaning.read(files[name])
        if per == "value" and objects is None:
            numbers = meaning.masks.read_numbers(files[name])
            objects = mask if numbers[mask == 0].any() or not numbers[mask > 0].all() else numbers
        return Labels(mask, objects)

    # A few classes may be a leaf's parts, and their shares do no harm if they are not.
    are_parts = 2 < len(classes) <= _MOST_PART_CLASSES and per != "value"
    kind: Kind = "parts" if are_parts else "species"
    return MaskSource(classes, kind, files, read, read_classes, meaning=meaning)


def _open_labelme(source: Path, skip: Path | None) -> MaskSource | None:
    """None where there are no such files. Those of a result keep its classes, scale and sheet."""
    root = source if source.is_dir() else source.parent
    found = list(list_files(source, skip)) if source.is_dir() else [source]
    labels = {path: used for path in found if (used := _labels_in(path)) is not None}
    if not labels:
        return None
    beside = found if source.is_dir() else root.iterdir()
    outlined = open_labelme_folders(PhotoIndex(root, only_photos(beside)), labels, root)
    entries = dict(zip(labels, outlined.entries, strict=True))

    result = _result_above(root)
    saved = SavedResult(result) if result else None
    earlier = _open_result(saved) if saved else None
    top = result.root / "labelme" if result else root.resolve()
    files = {
        (root.resolve() / path.relative_to(root)).relative_to(top).with_suffix("").as_posix(): path
        for path in labels
    }
    known = earlier.classes if earlier else ["background"]
    classes = list(dict.fromkeys(known + outlined.classes[1:]))
    class_ids = np.array([0, *map(classes.index, outlined.classes[1:])], np.uint8)

    def draw(name: str) -> Labels:
        try:
            scene = entries[files[name]].load()
            return Labels(class_ids[scene.mask], scene.objects, scene.photo)
        except InputError:  # outlines can be measured without their photo
            return Labels(*_draw(LabelMeFile(files[name]), classes))

    def read(name: str) -> Labels:
        drawn = draw(name)
        assert drawn.objects is not None
        way = _numbering(kind, saved)
        objects = None if way == "cover" else _leaves_of(drawn.mask, drawn.objects, way)
        return replace(drawn, objects=objects)

    kind: Kind = earlier.kind if earlier else "species"
    if earlier is None and len(classes) > 2:
        kind = _kind_of(draw, list(files))
    elif kind == "species" and (added := set(classes) - set(known)):  # they may be lesions
        edited = [name for name, path in files.items() if added.intersection(labels[path])]
        kind = "parts" if edited and _kind_of(draw, edited) == "parts" else kind
    masks = MaskSource(classes, kind, files, read, lambda name: draw(name).mask)
    return _as_corrections(masks, earlier, saved) if earlier and saved else masks


def _as_corrections(outlined: MaskSource, earlier: MaskSource, saved: SavedResult) -> MaskSource:
    """A result's LabelMe files, in which only what was edited takes the place of its masks."""
    result, kind = saved.folder, _numbering(outlined.kind, saved)
    entries = {entry.name: entry for entry in saved.entries() if not entry.error}

    def read(name: str) -> Labels:
        if name not in entries:
            return outlined.read(name)
        path, stored = result.file("labelme", name), None
        if all(result.file(part, name).is_file() for part in ("masks", "objects")):
            stored = earlier.read(name)
            if saved.ledger.is_as_written(path):
                return stored
        edited = outlined.read(name)
        if stored is None or stored.mask.shape != edited.mask.shape:
            return _with_sources(edited, result, replace(entries[name], leaves=[]))

        found = earlier.segmentation(name, stored)
        file = LabelMeFile(path, dict(shapes=labelme_shapes(found, earlier.classes)))
        mask, shapes = _draw(file, outlined.classes, stored.mask.shape)
        (mask, objects), untouched = follow_outlines(
            (found.mask, _leaves_of(found.mask, None, kind) if kind == "cover" else found.objects),
            (mask, _leaves_of(mask, shapes, kind)),
            (
                edited.mask,
                _leaves_of(edited.mask, None, kind) if edited.objects is None else edited.objects,
            ),
        )
        rows = [row for row in entries[name].leaves if kind == "cover" or row["leaf"] in untouched]
        return replace(
            stored,
            mask=mask,
            objects=None if kind == "cover" else objects,
            photo=stored.photo or edited.photo,
            earlier=replace(entries[name], leaves=rows),
        )

    return replace(
        outlined, read=read, read_classes=lambda name: read(name).mask, header=earlier.header
    )


def _numbering(kind: Kind, saved: SavedResult | None) -> Kind:
    """Plants that stand apart are numbered as leaves are."""
    return "species" if saved and saved.header.per_plant else kind


def _draw(
    file: LabelMeFile, classes: list[str], size: tuple[int, int] | None = None
) -> tuple[np.ndarray, np.ndarray]:
    return file.draw(
        {name: classes.index(name) if name in classes else 0 for name in file.labels}, size
    )


def _leaves_of(mask: np.ndarray, shapes: np.ndarray | None, kind: Kind) -> np.ndarray:
    """Cover has no leaves, so its connected patches stand in for them."""
    if kind == "cover" or shapes is None:
        return number_leaves(mask, smallest=1)
    return settle_leaves(mask, shapes, join_parts=kind == "parts")


def _labels_in(path: Path) -> list[str] | None:
    """None for another sort of file. A damaged one has no labels, and is named when it is read."""
    if path.suffix.lower() != ".json":
        return None
    try:
        content = read_json(path)
        is_labelme = isinstance(content, dict) and "shapes" in content
        return LabelMeFile(path, content).labels if is_labelme else None
    except InputError:
        return []


def _result_above(folder: Path) -> ResultFolder | None:
    folder = folder.resolve()
    results = (
        ResultFolder(one.parent) for one in (folder, *folder.parents) if one.name == "labelme"
    )
    return next((result for result in results if result.index.is_file()), None)
