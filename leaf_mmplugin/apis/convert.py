"""Labelled photos, as any common tool saves them, into a data set to train on."""

import os
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from leaf_mmplugin.core.errors import InputError, UsageError
from leaf_mmplugin.core.notes import cell_of
from leaf_mmplugin.core.parallel import map_in_threads
from leaf_mmplugin.core.progress import track
from leaf_mmplugin.core.sampling import spread
from leaf_mmplugin.core.segmentation import IGNORE, KINDS, Kind
from leaf_mmplugin.formats.annotations.class_choice import choose_classes
from leaf_mmplugin.formats.annotations.discovery import open_source
from leaf_mmplugin.formats.annotations.exports import EXPORTS
from leaf_mmplugin.formats.annotations.folder_classes import (
    name_classes_by_folder,
    suggest_folder_classes,
)
from leaf_mmplugin.formats.annotations.leaf_numbers import settle_leaves
from leaf_mmplugin.formats.annotations.source import LabelledPhoto, SourcePhoto
from leaf_mmplugin.formats.annotations.splits import Written, follow_selections, make_split
from leaf_mmplugin.formats.masks.class_names import CLASS_NAMES_FILE
from leaf_mmplugin.formats.masks.codes import find_runs
from leaf_mmplugin.formats.masks.kinds import infer_kind
from leaf_mmplugin.formats.masks.meaning import MaskOptions, Values
from leaf_mmplugin.formats.tables import write_table
from leaf_mmplugin.formats.voc.check import shorten
from leaf_mmplugin.formats.voc.folder import INFO_FILE, LISTS, MASKS, OBJECTS, PHOTOS, VocFolder
from leaf_mmplugin.formats.voc.origins import MODEL_LABELLED, ORIGINS_FILE
from leaf_mmplugin.formats.voc.writer import write_index, write_sample
from leaf_mmplugin.results.folder import ResultFolder
from leaf_mmplugin.results.training_set import open_reviewed
from leaf_mmplugin.storage.files import distinct_names
from leaf_mmplugin.storage.output import Contents, new_folder
from leaf_mmplugin.training.model_labels import main_leaves, with_boxes_outlined

__all__ = ["Conversion", "convert"]

_PHOTOS_TO_INFER_KIND = 48
DATA_SET = Contents(
    "data set",
    INFO_FILE,
    [
        CLASS_NAMES_FILE,
        ORIGINS_FILE,
        *(f"{folder}/**/*" for folder in (PHOTOS, MASKS, OBJECTS, LISTS, *EXPORTS)),
    ],
)


@dataclass(frozen=True)
class Conversion:
    data: VocFolder
    decisions: list[str]
    """How the labels were read, a line each."""
    failures: list[str]
    """The inputs that were left out, each with its cause and fix."""


def convert(
    photos: Path,
    labels: Path | None = None,
    *,
    out: Path,
    classes: Sequence[str] | None = None,
    classes_from_folders: bool = False,
    kind: Kind | None = None,
    values: Values | None = None,
    invert: bool | None = None,
    val: str | None = None,
    test: str | None = None,
    seed: int = 0,
    also: Sequence[str] = (),
    overwrite: bool = False,
) -> Conversion:
    """Write the data set to `out`. The arguments are those of `leafseg convert`."""
    photos, labels, out = Path(photos), Path(labels) if labels else None, Path(out)
    if kind not in (None, *KINDS):
        raise UsageError(f"'{kind}' is no kind of data set. Choose from {', '.join(KINDS)}.")
    if not set(also) <= EXPORTS.keys():
        raise UsageError(f"--also takes {' and '.join(EXPORTS)}, not {', '.join(also)}.")
    inputs = [photos, labels] if labels else [photos]
    result = ResultFolder(inputs[-1])
    if labels and result.index.is_file():
        raise UsageError(
            f"{labels}: is a result. Give it alone for its reviewed photos, or else give "
            f"{labels / 'labelme'} for its corrected outlines or {labels / 'masks'} for its masks."
        )

    with new_folder(out, DATA_SET, overwrite=overwrite, inputs=inputs) as draft:
        by_place = not classes_from_folders and not any("=" in name for name in classes or ())
        options = MaskOptions(values, len(classes) if classes and by_place else 0, invert)
        is_result = result.index.is_file()
        source = open_reviewed(result) if is_result else open_source(photos, labels, out, options)
        if source is None and classes_from_folders and labels is None and photos.is_dir():
            source = main_leaves(photos, out)
        if source is None:
            raise UsageError(
                f"{labels or photos}: no labels found. "
                "Give a folder with LabelMe or COCO files, YOLO labels and their class names, "
                "or masks, as in `leafseg convert PHOTOS LABELS --out DATA`. Photos in a folder "
                "for each species need none with --classes-from-folders."
            )
        source = with_boxes_outlined(source)
        if not source.entries:
            raise InputError("\n".join(["No photo has labels.", *shorten(source.failures)]))
        if is_result:
            inputs = [Path(os.path.commonpath([entry.path.parent for entry in source.entries]))]
        if classes_from_folders:
            source = name_classes_by_folder(source, inputs)
        elif not classes:
            source.notes += suggest_folder_classes(source, inputs)
        choice = choose_classes(source.classes, classes, named=source.named)
        chosen = [entry.with_class_ids(choice.ids) for entry in source.entries]
        entries = follow_selections(_name_entries(chosen), val, test)
        known_kind = kind or source.kind
        kind = known_kind or _infer_kind(chosen)

        written, failures, noted = [], list(source.failures), defaultdict(list)
        by_model: dict[str, tuple[str, ...]] = {}
        outcomes = map_in_threads(partial(_write, draft, kind, not is_result), entries.items())
        for outcome in track(outcomes, "Converting", len(entries)):
            if isinstance(outcome, InputError):
                failures.append(str(outcome))
                continue
            written.append(outcome[0])
            if outcome[2] is not None:
                by_model[outcome[0].name] = outcome[2]
            for note in outcome[1]:
                noted[note].append(outcome[0].name)
        if not written:
            raise InputError("\n".join(["No photo could be converted.", *shorten(failures)]))
        splits, how = make_split(written, seed)
        write_index(draft, choice.names, kind, splits)
        if is_result:
            rows = (dict(image=one.name, labels=entries[one.name].origin) for one in written)
            write_table(draft / ORIGINS_FILE, ["image", "labels"], rows)
        elif by_model:
            source.notes += _record_model_labels(draft, written, by_model)
        for name in set(also):
            EXPORTS[name](VocFolder(draft))

    sizes = ", ".join(f"{len(names)} {split}" for split, names in splits.items())
    decisions = [
        f"Labels: {source.description}",
        f"Classes: {choice.description}",
        f"Kind: {kind}" + ("" if known_kind else " (inferred; --kind sets it)"),
        f"Split: {sizes} ({how})",
        *source.notes,
        *(f"{note}: {len(names)}, in {_some(names)}" for note, names in noted.items()),
    ]
    return Conversion(VocFolder(out), decisions, failures)


def _record_model_labels(
    root: Path, written: list[Written], by_model: dict[str, tuple[str, ...]]
) -> list[str]:
    """`by_model` has the doubts about each mask that a model drew. Gives the lines to print."""
    rows = (
        dict(
            image=one.name,
            labels=MODEL_LABELLED if one.name in by_model else "given",
            notes=cell_of(by_model.get(one.name, ())),
        )
        for one in written
    )
    write_table(root / ORIGINS_FILE, ["image", "labels", "notes"], rows)
    doubtful = [name for name, doubts in by_model.items() if doubts]
    lines = [f"Masks that are {MODEL_LABELLED}: {len(by_model)}, listed in {ORIGINS_FILE}"]
    return lines + [f"Of those, doubtful: {len(doubtful)}, in {_some(doubtful)}"] * bool(doubtful)


def _name_entries(entries: list[SourcePhoto]) -> dict[str, SourcePhoto]:
    """Each keeps its photo's name, led by its folders and followed by its suffix if it must be."""
    choices = []
    for entry in entries:
        path = entry.path.absolute()
        stems = ["_".join([*path.parent.parts[1:][-depth:], path.stem]) for depth in (1, 2, 3)]
        names = [path.stem, stems[0], f"{path.stem}_{path.suffix[1:]}", *stems[1:]]
        choices.append([_as_line(name) for name in names])
    return dict(zip(distinct_names(choices), entries, strict=True))


def _as_line(name: str) -> str:
    """A name must come back unchanged from a line of a UTF-8 list."""
    return re.sub(r"[\r\n\\\ud800-\udfff]", "_", name).strip()


def _load(entry: SourcePhoto) -> LabelledPhoto | InputError:
    try:
        return entry.load()
    except InputError as error:
        return error


def _infer_kind(entries: list[SourcePhoto]) -> Kind:
    loaded = map_in_threads(_load, spread(entries, _PHOTOS_TO_INFER_KIND))
    return infer_kind((one.mask, one.objects) for one in loaded if isinstance(one, LabelledPhoto))


def _write(
    root: Path, kind: Kind, are_shapes: bool, named: tuple[str, SourcePhoto]
) -> tuple[Written, tuple[str, ...], tuple[str, ...] | None] | InputError:
    """Gives the notes and a model's doubts too. With `are_shapes`, parts have their own numbers."""
    name, entry = named
    labelled = _load(entry)
    if isinstance(labelled, InputError):
        return labelled
    objects = None
    if labelled.objects is not None and kind != "cover":
        objects = settle_leaves(
            labelled.mask, labelled.objects, join_parts=are_shapes and kind == "parts"
        )
    try:
        identity = write_sample(root, name, labelled.photo, labelled.mask, objects)
    except InputError as error:
        return error
    class_ids = frozenset(np.unique(find_runs(labelled.mask)[0]).tolist()) - {0, IGNORE}
    notes = (
        labelled.notes if class_ids else (*labelled.notes, "Photos in which no plant is labelled")
    )
    return Written(name, entry.split, identity, class_ids), notes, labelled.model_doubts


def _some(names: list[str]) -> str:
    distinct = list(dict.fromkeys(names))
    return ", ".join(distinct[:3]) + (f" and {len(distinct) - 3} more" if len(distinct) > 3 else "")
