"""The user's cache, and folders that we make from a model. All of it can be made again."""

import hashlib
import json
import os
import shutil
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

from leaf_mmplugin.core.errors import LeafError
from leaf_mmplugin.storage.atomic import atomic_file
from leaf_mmplugin.storage.files import file_digest

__all__ = [
    "CHECKSUMS_FILE",
    "cache_path",
    "cache_root",
    "cached_folder",
    "file_stamp",
    "input_digest",
    "is_intact",
    "key_digest",
    "seal",
]

CHECKSUMS_FILE = "checksums.json"


def cache_root() -> Path:
    return Path(os.environ.get("LEAFSEG_CACHE") or user_cache_path("leaf_mmplugin"))


def cache_path(section: str, *key: object, suffix: str = "") -> Path:
    """The place for whatever is made from exactly `key`."""
    return cache_root() / section / (key_digest(*key) + suffix)


def cached_folder(folder: Path, make: Callable[[Path], None]) -> Path:
    """Have `make` fill this folder of the cache, unless it is there and undamaged."""
    if not is_intact(folder):
        lock = FileLock(folder.with_suffix(".lock"))  # other processes wait for the first
        try:
            folder.parent.mkdir(parents=True, exist_ok=True)
            held = lock.acquire()
        except (OSError, NotImplementedError) as error:
            raise LeafError(
                f"{cache_root()}: the cache cannot be written to or locked. Set the environment "
                "variable LEAFSEG_CACHE to a folder of your own on this computer."
            ) from error
        with held:
            if not is_intact(folder):
                shutil.rmtree(folder, ignore_errors=True)
                folder.mkdir(exist_ok=True)
                make(folder)
                seal(folder)
    return folder


def seal(folder: Path) -> None:
    """Store the hash of each file in the folder, so that `is_intact` can tell damage."""
    digests = {path.name: file_digest(path) for path in sorted(folder.glob("[!.]*"))}
    with atomic_file(folder / CHECKSUMS_FILE) as draft:
        draft.write_text(json.dumps(digests, indent=2) + "\n")


def is_intact(folder: Path) -> bool:
    try:
        digests = json.loads((folder / CHECKSUMS_FILE).read_bytes())
        return bool(digests) and all(file_digest(folder / n) == digests[n] for n in digests)
    except (OSError, ValueError, TypeError):
        return False


def key_digest(*key: object) -> str:
    return hashlib.sha256(repr(key).encode()).hexdigest()[:32]


def input_digest(path: Path) -> str:
    """The hash of an input, which is read once however many pages or rows it serves."""
    return _digest_of(file_stamp(path))


@lru_cache(64)
def _digest_of(stamp: tuple[str, int, int]) -> str:
    return file_digest(Path(stamp[0]))


def file_stamp(path: Path) -> tuple[str, int, int]:
    """Changes when the file does, without reading it."""
    status = path.stat()
    return str(path.resolve()), status.st_size, status.st_mtime_ns
