"""Brings a result's masks, overlays, index, tables and report in line with its review."""

import shutil
import threading
import uuid
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from leaf_mmplugin.core.errors import InputError
from leaf_mmplugin.core.notes import Code
from leaf_mmplugin.core.parallel import map_in_threads
from leaf_mmplugin.formats.annotations.labelme_writer import write_labelme
from leaf_mmplugin.formats.masks.png import write_mask, write_objects
from leaf_mmplugin.formats.tables import Row
from leaf_mmplugin.results.editing import measured_state, measurer_of
from leaf_mmplugin.results.folder import Entry, ResultFolder
from leaf_mmplugin.results.groups import Grouping
from leaf_mmplugin.results.history import History
from leaf_mmplugin.results.photo_metadata import PhotoMetadata
from leaf_mmplugin.results.recording import write_overlay
from leaf_mmplugin.results.report import write_report
from leaf_mmplugin.results.rows import Measurer
from leaf_mmplugin.results.saved import SavedResult
from leaf_mmplugin.results.tables import note_odd_scales, write_tables
from leaf_mmplugin.storage.files import read_json

__all__ = ["Refresher"]


class Refresher:
    """`live` is the result that is being edited, and `scratch` a folder within it for drafts."""

    def __init__(self, live: SavedResult, scratch: Path) -> None:
        self._live, self._scratch = live, scratch
        self._placing = threading.Lock()
        self._placed: dict[str, str] = {}

    def place_masks(self, name: str) -> None:
        """Puts the masks of the photo's present step into masks/ and objects/."""
        live, store = self._live, self._live.store
        with self._placing:
            key = live.histories[name].masks
            if key is None or self._placed.get(name) == key:
                return
            self._placed.pop(name, None)
            snapshot = store.snapshot(key)
            mask, objects = self._draft(".png"), self._draft(".png")
            if store.has_ids_of(snapshot, live.header):
                for stored, draft in zip(store.files(key), (mask, objects), strict=True):
                    shutil.copyfile(stored, draft)
            else:
                layers = store.read_masks(snapshot, live.header)
                write_mask(mask, layers[0])
                write_objects(objects, layers[1])
            live.ledger.put(mask, live.folder.file("masks", name))
            live.ledger.put(objects, live.folder.file("objects", name))
            self._placed[name] = key

    def write_all_but_index(self, saved: SavedResult) -> ResultFolder:
        """Gives the draft that holds the new index. Until that is in place, all is done again.

        `saved` is a copy of the live result, which stays as it is while the edits go on.
        """
        draft, header = ResultFolder(self._scratch / "tables"), saved.header
        shutil.rmtree(draft.root, ignore_errors=True)
        measurer, cells = measurer_of(header), {}

        def update(entry: Entry) -> Entry:
            return self._updated(saved, measurer, entry)

        def noted(entry: Entry) -> Entry:
            cells[entry.name] = entry.metadata
            return entry

        draft.write_index(header, map(noted, map_in_threads(update, saved.folder.entries())))
        note_odd_scales(draft)
        metadata, grouping = PhotoMetadata(cells, header.unmeasured), None
        if header.group_by or header.mass:
            grouping = Grouping(header.group_by, header.mass, metadata)
        write_tables(draft, measurer, metadata.columns, grouping)
        root, agreement = saved.folder.root, None
        with suppress(InputError):
            agreement = read_json(root / "agreement.json")
        write_report(draft, root.resolve().name, metadata.columns, agreement)
        for path in sorted(draft.root.iterdir()):
            if path != draft.index:
                saved.ledger.put(path, root / path.name)
        return draft

    def _updated(self, saved: SavedResult, measurer: Measurer, entry: Entry) -> Entry:
        history = saved.history(entry)
        verdict, rows = history.step.verdict, entry
        if not entry.error:
            try:
                rows = _without_measuring(saved, measurer, entry, history) or self._measured(
                    saved, entry, history
                )
            except InputError as error:  # one damaged mask must not hold up the other photos
                rows = replace(entry, summary=entry.summary | dict(notes=Code.FAILED(error)))
                verdict = replace(verdict, px_per_cm=entry.verdict.px_per_cm)
                if history.has_newer_masks(entry):
                    return rows
        return replace(rows, verdict=verdict, revision=history.revision)

    def _measured(self, saved: SavedResult, entry: Entry, history: History) -> Entry:
        state, folder = measured_state(saved.header, saved.segmented(entry)), saved.folder
        if history.has_newer_masks(entry):
            self.place_masks(entry.name)
        elif saved.ledger.is_as_written(folder.file("masks", entry.name)):
            return state.entry
        if state.photo or not entry.photo:
            write_overlay(draft := self._draft(".jpg"), state.measured)
            saved.ledger.put(draft, folder.file("overlays", entry.name))
        outlines = folder.file("labelme", entry.name)
        if state.photo and history.has_newer_masks(entry) and outlines.exists():
            draft = self._draft(".json")
            write_labelme(draft, state.found, saved.header.classes, state.photo, outlines.parent)
            saved.ledger.put(draft, outlines)
        return state.entry

    def _draft(self, suffix: str) -> Path:
        self._scratch.mkdir(exist_ok=True)
        return self._scratch / (uuid.uuid4().hex + suffix)


def _without_measuring(
    saved: SavedResult, measurer: Measurer, entry: Entry, history: History
) -> Entry | None:
    """The entry with today's columns, if those can be told from the ones that it has."""
    verdict = history.step.verdict
    if history.has_newer_masks(entry) or verdict.px_per_cm != entry.verdict.px_per_cm:
        return None
    mask = saved.folder.file("masks", entry.name)
    if verdict.review != entry.verdict.review and not saved.ledger.is_as_written(mask):
        return None
    summary, traits = entry.summary, measurer.traits
    known: Row = dict(cwsi=None)
    for class_id, column in traits.cover_columns.items():
        known[column] = cover = summary.get(column, 0.0)
        if class_id in traits.share_columns and cover in (0, summary["cover_pct"]):
            share = 100.0 * bool(cover) if summary["cover_pct"] else None
            known[traits.share_columns[class_id]] = share
    news = dict(reviewed=verdict.review is not None)

    def completed(row: Row, columns: list[str]) -> Row:
        if list(row) == columns:
            return row | news
        values = known | row | news
        return {column: values[column] for column in columns}

    try:
        columns = measurer.leaf_columns
        leaves = [completed(row, columns) for row in entry.leaves]
        return replace(entry, summary=completed(summary, measurer.photo_columns), leaves=leaves)
    except KeyError:
        return None
