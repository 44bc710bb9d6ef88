"""Writing that never leaves half a file."""

import re
import threading
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from leaf_mmplugin.storage.files import file_digest
from leaf_mmplugin.storage.ledger import Ledger

__all__ = ["atomic_file", "is_part", "patiently", "recorded_in"]

_PART = re.compile(r"\.[0-9a-f]{12}\.part(\.\w+)?")
_PAUSES = 0.05, 0.2, 0.5, 1, 2  # seconds
_ledgers: list[Ledger] = []
_one_at_a_time = threading.Lock()


def is_part(path: Path) -> bool:
    """Whether this is the name that `atomic_file` gives a file until it is whole."""
    return _PART.fullmatch(path.name) is not None


def patiently(step: Callable[[], object]) -> None:
    """A virus scanner or a synchronising program holds each new file for a moment."""
    for pause in _PAUSES:
        try:
            step()
        except PermissionError:
            time.sleep(pause)
        else:
            return
    step()


@contextmanager
def atomic_file(path: Path) -> Iterator[Path]:
    """Yields a path to write to, with the same suffix, which becomes `path` on success."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{uuid.uuid4().hex[:12]}.part{path.suffix}")
    try:
        yield draft
        _record(draft, path.absolute())
        patiently(lambda: draft.replace(path))
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def recorded_in(ledger: Ledger) -> Iterator[None]:
    """Meanwhile `atomic_file` obeys and keeps this ledger, for every file below its folder.

    It is for jobs such as training, which write file after file straight into their folder.
    """
    _ledgers.append(ledger)
    try:
        yield
    finally:
        _ledgers.remove(ledger)


def _record(draft: Path, path: Path) -> None:
    for ledger in reversed(_ledgers):
        if path.is_relative_to(root := ledger.root.absolute()):
            target, digest = ledger.root / path.relative_to(root), file_digest(draft)
            with _one_at_a_time:
                ledger.make_way(target)
                ledger.add({target: digest})
            return
