"""Finding a user's files, naming them apart, and reading those that hold text."""

import hashlib
import json
import os
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import nullcontext, suppress
from pathlib import Path
from typing import Any

from leaf_mmplugin.core.errors import InputError

__all__ = [
    "distinct_names",
    "file_digest",
    "fold",
    "folder_names",
    "list_files",
    "path_from",
    "read_json",
    "read_lines",
    "read_text",
    "sync",
]

_SYSTEM_FOLDERS = {"__MACOSX", "@eaDir", "$RECYCLE.BIN"}
_MARKS_OF_RESULTS = (
    ("leaves.csv", "images.csv"),
    ("dataset.json", "SegmentationClass"),
    ("class_frequencies.png", "contact_sheet.jpg"),
)


def list_files(folder: Path, skip: Path | None = None) -> Iterator[Path]:
    """The files under `folder` in a stable order.

    Passed over are hidden ones, those under `skip`, and the results of earlier runs within it.
    """
    skipped = skip.resolve() if skip else None

    def walk(folder: Path, above: tuple[Path, ...]) -> Iterator[Path]:
        real = folder.resolve()
        if real == skipped or real in above:  # a link may lead back up
            return
        if above and _is_result(folder):
            return
        for entry in sorted(os.scandir(folder), key=lambda entry: entry.name):
            if entry.name.startswith(".") or entry.name in _SYSTEM_FOLDERS:
                continue
            if entry.is_dir():
                yield from walk(folder / entry.name, (*above, real))
            else:
                yield folder / entry.name

    return walk(folder, ())


def _is_result(folder: Path) -> bool:
    return any(all((folder / name).exists() for name in names) for names in _MARKS_OF_RESULTS)


def fold(name: str) -> str:
    """What is left of a name on a file system that ignores case and how accents are coded."""
    return unicodedata.normalize("NFC", name).casefold()


def distinct_names(choices: Sequence[Sequence[str]]) -> list[str]:
    """For each file, the first of its candidate names that no other file shares, else a number."""
    levels = [0] * len(choices)
    while True:
        names = [candidates[level] for candidates, level in zip(choices, levels, strict=True)]
        uses = Counter(map(fold, names))
        clashing = [index for index, name in enumerate(names) if uses[fold(name)] > 1]
        movable = [index for index in clashing if levels[index] + 1 < len(choices[index])]
        if not movable:
            break
        for index in movable:
            levels[index] += 1
    last_number: Counter[str] = Counter()
    for index in clashing:
        name = names[index]
        while fold(names[index]) in uses:
            last_number[fold(name)] += 1
            names[index] = f"{name}_{last_number[fold(name)]}"
    return names


def folder_names(files: Iterable[Path]) -> dict[Path, str]:
    """For each folder of these files its name, led by as many above it as tell it from others."""
    folders = list(dict.fromkeys(file.absolute().parent for file in files))
    tails = (
        ["/".join(one.parts[start:]) for start in range(len(one.parts) - 1, 0, -1)] or [""]
        for one in folders
    )
    return dict(zip(folders, distinct_names(list(tails)), strict=True))


def path_from(folder: Path, path: Path) -> str:
    """The way from `folder` to `path`, which stays right when both move together."""
    folder, path = folder.resolve(), path.parent.resolve() / path.name
    return Path(os.path.relpath(path, folder) if folder.drive == path.drive else path).as_posix()


def file_digest(path: Path) -> str:
    """SHA-256, in hexadecimal."""
    digest = hashlib.sha256()
    with path.open("rb") as file:
        while block := file.read(2**20):
            digest.update(block)
    return digest.hexdigest()


def sync(*paths: Path) -> None:
    """Returns when these files, or the lists of these folders, would survive a loss of power."""
    for path in paths:
        is_folder = path.is_dir()
        # Windows and some network drives cannot do this for a folder.
        with suppress(OSError) if is_folder else nullcontext():
            descriptor = os.open(path, os.O_RDONLY if is_folder else os.O_RDWR)
            try:
                os.fsync(descriptor)
            finally:
                os.close(descriptor)


def read_text(path: Path) -> str:
    try:
        return path.read_text("utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(f"{path}: not UTF-8 text. Save it as UTF-8.") from error
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror}).") from error


def read_lines(path: Path) -> list[str]:
    """The lines that are not blank, without the space around them."""
    return [line.strip() for line in read_text(path).split("\n") if line.strip()]


def read_json(path: Path) -> Any:
    try:
        return json.loads(read_text(path))
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: not valid JSON ({error}). Save or export it again.") from error
