"""The folder that `predict` and `measure` write.

Its index, result.jsonl, holds a header line and then a line a photo. The tables and the report
are written from it, so that no job holds all its rows in memory.
"""

import json
import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path, PureWindowsPath
from typing import Any, Literal, get_args

from leaf_mmplugin.core.errors import InputError
from leaf_mmplugin.core.notes import Code, Note, notes_in
from leaf_mmplugin.core.segmentation import Kind
from leaf_mmplugin.formats.tables import Row
from leaf_mmplugin.measure.traits import Traits
from leaf_mmplugin.storage.atomic import atomic_file
from leaf_mmplugin.storage.cache import input_digest
from leaf_mmplugin.storage.files import path_from
from leaf_mmplugin.storage.output import Contents

__all__ = ["RESULT", "REVIEWED_RESULT", "Entry", "Header", "ResultFolder", "Verdict"]

_FORMAT = 3
_READABLE_FORMATS = (1, 2, 3)  # 1 has absolute paths, and no hashes or pages; 2 has no reviews
_COLUMNS_SINCE_3 = ("cwsi", "reviewed")
_KEPT_IF_EXCLUDED = ("image", "folder", "captured", "model", "reviewed")
_INDEX = "result.jsonl"
_PER_PHOTO = {"masks": ".png", "objects": ".png", "overlays": ".jpg", "labelme": ".json"}
_PER_RESULT = [
    *("class_names.txt", "leaves.csv", "images.csv", "groups.csv", "results.xlsx", "report.html"),
    *("agreement.csv", "agreement.json", "agreement.png"),
]
RESULT = Contents(
    "result", _INDEX, [*_PER_RESULT, *(f"{part}/**/*{end}" for part, end in _PER_PHOTO.items())]
)
# Under another name, no release takes it for an earlier result that --overwrite may replace.
REVIEWED_RESULT = replace(
    RESULT, what="reviewed result", overwriting="The reviewed photos are kept."
)

Source = Literal["photo", "thermal"]
_SOURCES: tuple[Source, ...] = get_args(Source)


@dataclass(frozen=True)
class Header:
    classes: list[str]
    kind: Kind
    model: str | None = None
    camera: dict[str, Any] = field(default_factory=dict)
    group_by: list[str] = field(default_factory=list)
    mass: str | None = None
    unmeasured: list[dict[str, str]] = field(default_factory=list)
    """The metadata of photos that have no entry, since a group's mass may include theirs."""
    per_plant: bool = False
    main_leaf: bool = False
    """Each photo is of one leaf, and any others in it are not meant."""
    wet_c: float | str | None = None
    dry_c: float | str | None = None

    @property
    def traits(self) -> Traits:
        return Traits(self.classes, self.kind, per_plant=self.per_plant)


@dataclass(frozen=True)
class Verdict:
    """What a person has decided about a photo. `excluded` is their reason."""

    review: Literal["accepted", "corrected"] | None = None
    excluded: str | None = None
    px_per_cm: float | None = None


@dataclass(frozen=True)
class Entry:
    """One photo: its rows, and what is needed to measure it again.

    In a result, `photo` and `thermal` are paths from its folder, and `digests` holds the SHA-256
    of each. `page` counts from 1, in a file that has several.
    """

    name: str
    summary: Row
    leaves: list[Row] = field(default_factory=list)
    photo: str | None = None
    thermal: str | None = None
    to_cm: list[list[float]] | None = None
    metadata: dict[str, str] = field(default_factory=dict)
    agreement: Row | None = None
    error: str | None = None
    page: int | None = None
    digests: dict[str, str] = field(default_factory=dict)
    doubts: dict[str, list[str]] = field(default_factory=dict)
    """The notes that only the model could make, by leaf number. Those under 0 are the photo's."""
    by_marker: bool = False
    scale_doubts: list[str] = field(default_factory=list)
    """The notes that belong to the scale, and hold for as long as it is kept."""
    verdict: Verdict = Verdict()
    """An excluded photo keeps its rows here, and loses them only in the tables."""
    marks: dict[str, dict[str, Any]] = field(default_factory=dict)
    """The fields of each `Marks`, by leaf number."""
    replaced_scale: dict[str, Any] | None = None
    """The source, `to_cm` and doubts of the scale that the verdict's has taken the place of."""
    revision: int = 0
    """How many of the photo's changes in a review these rows include."""

    @classmethod
    def of(cls, fields: dict[str, Any]) -> "Entry":
        """From its parsed JSON, which is used up."""
        if "verdict" in fields:
            fields["verdict"] = Verdict(**fields["verdict"])
        elif cells := fields.get("metadata"):
            fields["metadata"] = {
                f"sheet_{key}" if key in _COLUMNS_SINCE_3 else key: cells[key] for key in cells
            }
        return cls(**fields)

    @property
    def notes(self) -> list[Note]:
        return notes_in(self.summary["notes"])

    def to_json(self) -> str:
        return json.dumps(vars(self), default=vars)


class ResultFolder:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.index = root / _INDEX
        self.review = root / "review"

    def file(self, folder: str, name: str) -> Path:
        return self.root / folder / (name + _PER_PHOTO[folder])

    def with_portable_paths(self, entry: Entry) -> Entry:
        """The entry as this result stores it, so that it can move together with its photos."""
        paths = {key: Path(path) for key in _SOURCES if (path := getattr(entry, key))}
        stored: dict[str, Any] = {key: path_from(self.root, path) for key, path in paths.items()}
        return replace(entry, **stored, digests={key: input_digest(paths[key]) for key in paths})

    def source(self, entry: Entry, key: Source) -> Path | None:
        """The entry's photo or thermal file, if the very same file can still be found.

        A result that has moved without it may lie in the same project, or be opened from there.
        """
        if (stored := getattr(entry, key)) is None:
            return None
        root, digest = self.root.resolve(), entry.digests.get(key)
        parts = [part for part in PureWindowsPath(stored).parts if part != ".."]
        parts = parts[bool(PureWindowsPath(stored).anchor) :]
        shortest = 1 if digest else 2  # without a hash, a name alone is too little to go by
        tails = [Path(*parts[start:]) for start in range(len(parts) - shortest + 1)]
        nearby = (base / tail for tail in tails for base in (*root.parents[:3], Path.cwd()))
        for path in chain([Path(os.path.normpath(root / stored))], nearby):
            if os.path.isfile(path) and (not digest or digest == input_digest(path)):  # noqa: PTH113
                return path
        return None

    def header(self) -> Header:
        with self.index.open("rb") as file:
            fields = self._parse(file.readline())
        if fields.pop("format", None) not in _READABLE_FORMATS:
            raise InputError(f"{self.index}: written by a later release. Upgrade leaf_mmplugin.")
        return Header(**fields)

    def entries(self) -> Iterator[Entry]:
        return (self._entry(line) for _, line in self._lines())

    def shown(self) -> Iterator[Entry]:
        """The entries as the tables have them, in which an excluded photo has no values."""
        for entry in self.entries():
            if reason := entry.verdict.excluded:
                row = {column: entry.summary.get(column) for column in _KEPT_IF_EXCLUDED}
                entry = replace(entry, summary=row | dict(notes=Code.EXCLUDED(reason)), leaves=[])
            yield entry

    def overview(self) -> Iterator[tuple[int, Entry]]:
        """Each entry's offset, and the entry without its leaves, which take most of the time."""
        for offset, line in self._lines():
            # A quotation mark within a text is escaped, so these can only be keys.
            start, stop = line.find(b'"leaves": ['), line.rfind(b'], "photo": ')
            yield (
                offset,
                self._entry(line[: start + 11] + line[stop:] if 0 < start < stop else line),
            )

    def entry_at(self, offset: int) -> Entry:
        with self.index.open("rb") as file:
            file.seek(offset)
            return self._entry(file.readline())

    def write_index(self, header: Header, entries: Iterable[Entry]) -> None:
        """The entries may be read from the index that they replace."""
        with atomic_file(self.index) as draft, draft.open("w", encoding="utf-8") as file:
            print(json.dumps({"format": _FORMAT, **vars(header)}), file=file)
            for entry in entries:
                print(entry.to_json(), file=file)

    def own_files(self) -> Iterator[Path]:
        """What a job wrote here for the photos in its index."""
        yield self.index
        yield from filter(Path.is_file, (self.root / name for name in _PER_RESULT))
        for entry in self.entries():
            yield from filter(Path.is_file, (self.file(part, entry.name) for part in _PER_PHOTO))

    def _lines(self) -> Iterator[tuple[int, bytes]]:
        self.header()
        with self.index.open("rb") as file:
            offset = len(file.readline())
            for line in file:
                yield offset, line
                offset += len(line)

    def _entry(self, line: bytes) -> Entry:
        entry = Entry.of(self._parse(line))
        if (name := Path(entry.name)).anchor or ".." in name.parts:
            raise InputError(f"{self.index}: names a file outside its folder: {name}.")
        return entry

    def _parse(self, line: bytes) -> dict[str, Any]:
        try:
            return json.loads(line)
        except ValueError as error:
            raise InputError(f"{self.index}: damaged ({error}). Run the job again.") from error
