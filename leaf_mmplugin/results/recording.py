"""Fills a result folder: each photo's files as it is measured, then the tables and the report."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from leaf_mmplugin.core.errors import InputError
from leaf_mmplugin.core.notes import Code, Note
from leaf_mmplugin.core.progress import say
from leaf_mmplugin.formats.annotations.labelme_writer import write_labelme
from leaf_mmplugin.formats.images.pages import Page
from leaf_mmplugin.formats.masks.png import write_mask, write_objects
from leaf_mmplugin.formats.thermal.temperatures import draw_temperatures
from leaf_mmplugin.report.overlay import draw_overlay
from leaf_mmplugin.results.folder import Entry, Header, ResultFolder
from leaf_mmplugin.results.groups import Grouping
from leaf_mmplugin.results.photo_metadata import photo_metadata
from leaf_mmplugin.results.report import write_report
from leaf_mmplugin.results.rows import NO_SCALE, Measured, Measurer, Segmented
from leaf_mmplugin.results.tables import note_odd_scales, write_tables

__all__ = ["Outcome", "Recorder", "write_overlay"]

_PLAIN_BACKDROP = np.full((1, 1, 3), 48, np.uint8)


@dataclass
class Outcome:
    """What a job did. `failures` holds a message for each input that could not be used."""

    out: Path
    photos: int = 0
    leaves: int = 0
    has_no_scale: bool = False
    """No option gave a scale, so the sizes are in pixels alone."""
    doubts: Counter[Note] = field(default_factory=Counter)
    failures: list[str] = field(default_factory=list)
    agreement: dict[str, Any] | None = None
    groups: list[Mapping[str, Any]] = field(default_factory=list)
    """The rows of groups.csv."""

    @property
    def report(self) -> Path:
        return self.out / "report.html"


class Recorder:
    """`inputs` gives the file or page behind each name, to match the sheet and the truth by.

    Without a new sheet, the metadata and the groups of the `earlier` result are kept.
    """

    def __init__(
        self,
        draft: ResultFolder,
        out: Path,
        measurer: Measurer,
        inputs: Mapping[str, Path | Page],
        *,
        metadata: Path | None = None,
        truth: Path | None = None,
        labelme: bool = False,
        group_by: str | Sequence[str] | None = None,
        mass: str | None = None,
        earlier: ResultFolder | None = None,
        main_leaf: bool = False,
    ) -> None:
        self._draft, self._labelme, self._main_leaf = draft, labelme, main_leaf
        self._outcome = Outcome(out)
        pages = {name: one if isinstance(one, Page) else Page(one) for name, one in inputs.items()}
        self._truth = None
        if truth:
            from leaf_mmplugin.results.truth import Truth  # loads Matplotlib, which is slow

            files = {name: page.as_file for name, page in pages.items()}
            self._truth = Truth(Path(truth), files, measurer.traits, out)
        taken = {*measurer.leaf_columns, *measurer.photo_columns}
        self._pages, self._metadata = pages, photo_metadata(metadata, earlier, pages, taken)
        self._measurer = measurer.with_sheet(self._metadata)
        self._sheet_columns: dict[str, None] = {}
        if earlier and not (metadata or group_by):
            header = earlier.header()
            group_by, mass = header.group_by, mass or header.mass
        self._grouping = (
            Grouping(group_by or [], mass, self._metadata) if group_by or mass else None
        )

    def record(self, name: str, read: Callable[[], Segmented]) -> Entry:
        """Safe to call from several threads. Bad input gives an entry that says what is wrong."""
        metadata = self._metadata.by_name.get(name, {})
        try:
            segmented = read()
            if segmented.earlier and not self._metadata.path:
                metadata = segmented.earlier.metadata
            measured = self._measurer(replace(segmented, metadata=metadata))
            agreement = self._truth.compare(measured) if self._truth else None
            self._write_files(segmented, measured)
        except InputError as error:
            return self._failed(name, str(error), metadata)
        except (MemoryError, cv2.error) as error:
            if isinstance(error, cv2.error) and error.code != cv2.Error.StsNoMem:
                raise
            cause = "there is not enough memory for it. Scale it down, or close other programs."
            return self._failed(name, f"{self._pages[name].path}: {cause}", metadata)
        entry = replace(measured.entry, agreement=agreement)
        return ResultFolder(self._outcome.out).with_portable_paths(entry)

    def _failed(self, name: str, cause: str, metadata: dict[str, str]) -> Entry:
        say(f"Failed: {cause}")
        folder = self._measurer.folder_of(self._pages[name].path)
        row = dict(image=name, folder=folder, notes=Code.FAILED(cause))
        return Entry(name, row, metadata=metadata, error=cause)

    def finish(self, entries: Iterable[Entry]) -> Outcome:
        draft, measurer, outcome = self._draft, self._measurer, self._outcome
        classes, camera = list(measurer.traits.classes), vars(measurer.options.camera)
        header = Header(
            classes,
            measurer.traits.kind,
            measurer.model,
            camera,
            unmeasured=self._metadata.unmeasured,
            per_plant=measurer.traits.per_plant,
            main_leaf=self._main_leaf,
            wet_c=measurer.options.wet_c,
            dry_c=measurer.options.dry_c,
        )
        if self._grouping:
            header = replace(header, group_by=self._grouping.columns, mass=self._grouping.mass)
        draft.write_index(header, map(self._tally, entries))
        if not outcome.photos:
            raise InputError(f"Nothing could be measured, so {outcome.out} was not written.")

        if odd := note_odd_scales(draft):
            outcome.doubts[Code.ODD_SCALE()] = odd
        extra = list(self._sheet_columns)
        outcome.groups = write_tables(draft, measurer, extra, self._grouping)
        outcome.agreement = self._truth.finish(draft) if self._truth else None
        write_report(draft, outcome.out.resolve().name, extra, outcome.agreement)
        return outcome

    def _write_files(self, segmented: Segmented, measured: Measured) -> None:
        name, found = segmented.name, measured.found
        if self._labelme and segmented.photo:
            final = ResultFolder(self._outcome.out).file("labelme", name).parent
            classes = self._measurer.traits.classes
            write_labelme(self._draft.file("labelme", name), found, classes, segmented.photo, final)
        write_mask(self._draft.file("masks", name), found.mask)
        write_objects(self._draft.file("objects", name), found.objects)
        write_overlay(self._draft.file("overlays", name), measured)

    def _tally(self, entry: Entry) -> Entry:
        outcome = self._outcome
        if entry.error:
            outcome.failures.append(entry.error)
        elif entry.verdict.excluded:
            outcome.photos += 1
        else:
            outcome.photos += 1
            outcome.leaves += len(entry.leaves)
            outcome.has_no_scale |= entry.summary["scale"] == NO_SCALE.source
            if not entry.verdict.review:
                outcome.doubts.update(map(_without_count, entry.notes))
        self._sheet_columns.update(dict.fromkeys(entry.metadata))
        return entry


def _without_count(note: Note) -> Note:
    return Code.TOO_SMALL("some") if note.code is Code.TOO_SMALL else note


def write_overlay(path: Path, measured: Measured) -> None:
    found, backdrop, celsius = measured.found, measured.pixels, measured.celsius
    if backdrop is None:
        backdrop = _PLAIN_BACKDROP if celsius is None else draw_temperatures(celsius)
    overlay = cv2.cvtColor(draw_overlay(backdrop, found.mask, found.objects), cv2.COLOR_RGB2BGR)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(cv2.imencode(".jpg", overlay, [cv2.IMWRITE_JPEG_QUALITY, 88])[1])
