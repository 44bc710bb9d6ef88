"""Measure masks from anywhere, into a result folder like that of `predict`."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from leaf_mmplugin.core.errors import InputError, UsageError
from leaf_mmplugin.core.parallel import map_in_threads
from leaf_mmplugin.core.progress import say, track
from leaf_mmplugin.formats.images.pages import Page
from leaf_mmplugin.formats.images.pictures import same_view
from leaf_mmplugin.formats.masks.meaning import MaskOptions
from leaf_mmplugin.measure.traits import Traits
from leaf_mmplugin.results.folder import RESULT, Entry, ResultFolder
from leaf_mmplugin.results.history import ReviewStore
from leaf_mmplugin.results.mask_sources import MaskSource, Per, open_masks
from leaf_mmplugin.results.matching import legend_of
from leaf_mmplugin.results.options import MeasureOptions
from leaf_mmplugin.results.paired_files import PairedFiles, find_photos_of_masks, find_thermal_files
from leaf_mmplugin.results.recording import Outcome, Recorder
from leaf_mmplugin.results.resolution import stated_alike
from leaf_mmplugin.results.review import finish_review
from leaf_mmplugin.results.rows import Measurer, Segmented
from leaf_mmplugin.storage.files import distinct_names, folder_names
from leaf_mmplugin.storage.output import new_folder

__all__ = ["measure"]


def measure(
    source: Path,
    *,
    out: Path,
    overwrite: bool = False,
    photos: Path | None = None,
    thermal: Path | None = None,
    per: Per | None = None,
    classes: Sequence[str] = (),
    invert: bool | None = None,
    metadata: Path | None = None,
    group_by: str | Sequence[str] | None = None,
    mass: str | None = None,
    truth: Path | None = None,
    **options: Any,
) -> Outcome:
    """`source` is a mask, a LabelMe file, a folder of either, a data set or an earlier result.

    `invert` says whether the plants are black; by default the masks show it.
    `group_by` and `mass` name columns of `metadata`, or of an earlier result's.
    `options` are those of `MeasureOptions`. A mask that fails is listed in the outcome.
    """
    source, out = Path(source), Path(out)
    if per not in (None, "region", "value"):
        raise UsageError(f"--per {per}: give region or value.")
    given = {name: value for name, value in options.items() if value is not None}
    inputs = [Path(path) for path in (source, photos, thermal, truth) if path]

    if ReviewStore(ResultFolder(out)).exists:
        raise UsageError(
            f"{out}: holds a review, which `measure` never replaces. Choose another --out."
        )
    finish_review(source.parent if source.name in ("masks", "labelme") else source)

    with new_folder(out, RESULT, overwrite=overwrite, inputs=inputs) as folder:
        masks = open_masks(source, out, per, classes, MaskOptions(invert=invert))
        _say_how_read(source, masks)
        earlier = masks.header
        result = _result_around(source) if earlier else None
        settings = earlier.camera if earlier and not thermal else {}
        if earlier:
            settings = settings | dict(wet_c=earlier.wet_c, dry_c=earlier.dry_c)
        measure_options = MeasureOptions(**settings | given)
        photo_files = photos and find_photos_of_masks(Path(photos), set(masks.files.values()), out)
        thermal_files = thermal and find_thermal_files(Path(thermal), out)
        frames = _series(masks.files, thermal_files) if thermal_files else {}
        files = frames or masks.files
        specks: dict[str, int] = {}
        lost_photos: list[str] = []

        def read(name: str) -> Segmented:
            mask_name = next(iter(masks.files)) if frames else name
            labels = masks.read(mask_name)
            photo, before = labels.photo, labels.earlier
            embedded = photo is not None and photo.path is None  # the very one that was labelled
            if photo_files and not embedded:
                photo = _given_photo(photo_files, files[name], before).open()
            if photo is None and before and before.photo:
                lost_photos.append(before.photo)
            if photo and not same_view((photo.height, photo.width), labels.mask.shape):
                raise InputError(
                    f"{files[name]}: not the view of the {photo.width} x {photo.height} photo "
                    f"{photo.path}. Give the photo that was labelled."
                )
            grid = thermal_files.of(files[name]) if thermal_files else labels.thermal
            found = masks.segmentation(mask_name, labels, per)
            if unnumbered := np.count_nonzero(found.mask) - np.count_nonzero(found.objects):
                specks[name] = int(unnumbered)
            is_numbered = per == "value" or (per is None and labels.objects is not None)
            if before is None:
                return Segmented(name, found, photo, grid, files[name], None, is_numbered)
            if measure_options.gives_scale:
                before = replace(before, verdict=replace(before.verdict, px_per_cm=None))
            before = replace(before, name=name, marks={} if per else before.marks)
            again = Segmented.again(before, found, photo=photo, thermal=grid, source=files[name])
            return replace(again, keeps_numbers=is_numbered)

        def work(name: str) -> Entry:
            entry = recorder.record(name, partial(read, name))
            if entry.error and (photo_files or result):  # its photo's folder is not known
                return replace(entry, summary=entry.summary | dict(folder=None))
            return entry

        legend = legend_of(masks)
        if classes:
            legend = replace(legend, classes=masks.classes, named=True)
        per_plant = masks.kind == "cover" and (
            per == "region" or bool(earlier and earlier.per_plant and not per)
        )
        traits = Traits(masks.classes, masks.kind, legend, per_plant)
        alike = stated_alike(_photos_of(masks, photo_files or None, result))
        folders = folder_names(photo_files.files if photo_files else files.values())
        measurer = Measurer(
            traits, measure_options, earlier.model if earlier else None, alike, folders
        )
        recorder = Recorder(
            ResultFolder(folder),
            out,
            measurer,
            files,
            metadata=metadata,
            group_by=group_by,
            mass=mass,
            truth=truth,
            earlier=result,
            main_leaf=bool(earlier and earlier.main_leaf),
        )
        outcome = recorder.finish(track(map_in_threads(work, files), "Measuring", len(files)))
    if specks:
        most = max(specks, key=specks.__getitem__)
        say(
            f"Specks have no row in leaves.csv, but count in images.csv: at most {specks[most]} "
            f"pixels a mask, in {most}."
        )
    if lost_photos:
        say(
            f"{len(lost_photos)} of the result's photos were not found or have changed, such as "
            f"{min(lost_photos)}, so their overlays show no photo. Give their folder as --photos."
        )
    return outcome


def _result_around(source: Path) -> ResultFolder | None:
    """The source is a result, or its masks or LabelMe files."""
    folders = map(ResultFolder, (source.absolute(), *source.absolute().parents))
    return next((folder for folder in folders if folder.index.is_file()), None)


def _given_photo(photos: PairedFiles, mask: Path, before: Entry | None) -> Page:
    page = before.page if before else None
    return Page(photos.of(Path(before.photo) if before and before.photo and page else mask), page)


def _photos_of(
    masks: MaskSource, photos: PairedFiles | None, result: ResultFolder | None
) -> Iterator[Page]:
    """The file of each mask's photo, where it has one."""
    entries = {entry.name: entry for entry in result.entries()} if result else {}
    for name, file in masks.files.items():
        with suppress(InputError):
            if photos:
                yield _given_photo(photos, file, entries.get(name))
            elif result and name in entries:
                if path := result.source(entries[name], "photo"):
                    yield Page(path, entries[name].page)
            elif (photo := masks.read(name).photo) and photo.path:
                yield Page(photo.path, photo.page)


def _say_how_read(source: Path, masks: MaskSource) -> None:
    """Only where the masks left it to be worked out."""
    if (meaning := masks.meaning) is None or meaning.class_ids is None:
        return
    if meaning.masks.by_colour and not meaning.named:
        say(f"{source}: its colours, background first, are {', '.join(meaning.classes)}.")
    elif meaning.class_ids.get(0, 0) != 0 or meaning.masks.by_colour:
        say(f"{source}: {meaning.description}.")


def _series(masks: dict[str, Path], thermal: PairedFiles) -> dict[str, Path]:
    """The frames of a fixed camera, where one mask that is named as none of them serves all."""
    first, *others = masks.values()
    if others or thermal.source.is_file() or thermal.index.find(first):
        return {}
    below = [path.relative_to(thermal.source) for path in thermal.files]
    names = distinct_names([[path.with_suffix("").as_posix(), path.as_posix()] for path in below])
    return dict(zip(names, thermal.files, strict=True))
