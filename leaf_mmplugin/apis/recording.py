"""Fills a result folder: each photo's files as it is measured, then the tables and the report."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path

import cv2
import numpy as np

from leaf_mmplugin.apis.measurer import Measured, Measurer, Scene
from leaf_mmplugin.errors import InputError
from leaf_mmplugin.formats.masks import write_mask, write_objects
from leaf_mmplugin.formats.results import Entry, Header, ResultFolder
from leaf_mmplugin.formats.tables import write_table
from leaf_mmplugin.formats.thermal import draw_temperatures
from leaf_mmplugin.progress import say, track
from leaf_mmplugin.report.overlay import draw_overlay

__all__ = ["Outcome", "Recorder"]

_PLAIN_BACKDROP = np.full((1, 1, 3), 48, np.uint8)


@dataclass
class Outcome:
    """What a job did. `failures` holds a message for each input that could not be used."""

    out: Path
    photos: int = 0
    leaves: int = 0
    doubts: Counter[str] = field(default_factory=Counter)
    failures: list[str] = field(default_factory=list)

    @property
    def report(self) -> Path:
        return self.out / "report.html"


@dataclass(frozen=True)
class Recorder:
    draft: ResultFolder
    out: Path
    measurer: Measurer

    def record(self, name: str, read: Callable[[], Scene]) -> Entry:
        """Safe to call from several threads. Bad input gives an entry that says what is wrong."""
        try:
            measured = self.measurer(read())
        except InputError as error:
            return Entry(name, dict(image=name, notes=f"failed: {error}"), error=str(error))
        self._write_pictures(name, measured)
        return measured.entry

    def finish(self, entries: Iterable[Entry], title: str, total: int) -> Outcome:
        outcome = Outcome(self.out)
        traits, camera = self.measurer.traits, self.measurer.options.camera
        header = Header(list(traits.classes), traits.kind, self.measurer.model, vars(camera))
        self.draft.write_index(
            header, (_tally(one, outcome) for one in track(entries, title, total))
        )
        if not outcome.photos:
            raise InputError(f"Nothing could be measured, so {self.out} was not written.")
        root = self.draft.root
        (root / "class_names.txt").write_text("\n".join(traits.classes) + "\n", "utf-8")
        leaves = (leaf | entry.metadata for entry in self.draft.entries() for leaf in entry.leaves)
        write_table(root / "leaves.csv", self.measurer.leaf_columns, leaves)
        photos = (entry.summary | entry.metadata for entry in self.draft.entries())
        write_table(root / "images.csv", self.measurer.photo_columns, photos)
        return outcome

    def _write_pictures(self, name: str, measured: Measured) -> None:
        found, backdrop = measured.found, measured.pixels
        write_mask(self.draft.file("masks", name), found.mask)
        write_objects(self.draft.file("objects", name), found.objects)
        if backdrop is None:
            celsius = measured.celsius
            backdrop = _PLAIN_BACKDROP if celsius is None else draw_temperatures(celsius)
        overlay = cv2.cvtColor(draw_overlay(backdrop, found.mask, found.objects), cv2.COLOR_RGB2BGR)
        path = self.draft.file("overlays", name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(cv2.imencode(".jpg", overlay, [cv2.IMWRITE_JPEG_QUALITY, 88])[1])


def _tally(entry: Entry, outcome: Outcome) -> Entry:
    if entry.error:
        say(f"Failed: {entry.error}")
        outcome.failures.append(entry.error)
    else:
        outcome.photos += 1
        outcome.leaves += len(entry.leaves)
        outcome.doubts.update(filter(None, (entry.summary["notes"] or "").split("; ")))
    return entry
