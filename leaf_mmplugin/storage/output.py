"""The one rule for every output: replace only what we wrote, and only if it is unchanged since.

A job locks its folder, writes into a draft within it, and moves the files into place at the end.
"""

import errno
import json
import os
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from leaf_mmplugin.core.errors import LeafError, UsageError
from leaf_mmplugin.core.parallel import map_in_threads
from leaf_mmplugin.storage.atomic import atomic_file, is_part, patiently, recorded_in
from leaf_mmplugin.storage.cache import cache_path
from leaf_mmplugin.storage.files import file_digest, read_json
from leaf_mmplugin.storage.ledger import Hashed, Ledger, not_ours

__all__ = [
    "Contents",
    "Output",
    "check_whole",
    "claim",
    "locked",
    "new_file",
    "new_folder",
    "open_ledger",
    "working_folder",
]

_UNFINISHED, _LOCK = ".unfinished", ".leafseg.lock"


@dataclass(frozen=True)
class Contents:
    """What a command keeps in its folder.

    `marker` is a file that each such folder holds, and `patterns` match all that it may write.
    `overwriting` is said to a user who is about to add --overwrite.
    """

    what: str
    marker: str | None = None
    patterns: Sequence[str] = ()
    overwriting: str = ""

    def files_in(self, folder: Path) -> list[Path]:
        patterns = filter(None, (self.marker, *self.patterns))
        found = (path for pattern in patterns for path in folder.glob(pattern))
        return sorted({path for path in found if path.is_file()})


class Output:
    """A folder with a job under way. Only the process that has claimed it may publish."""

    def __init__(self, root: Path, contents: Contents) -> None:
        self.root, self.contents = root, contents
        self.unfinished = root / _UNFINISHED
        self.draft = self.unfinished / "draft"
        self._settings = self.unfinished / "settings.json"
        self._moving = self.unfinished / "moving.json"
        self.hashed: Hashed = {}

    @property
    def is_resumable(self) -> bool:
        return self._settings.is_file()

    @property
    def begun_as(self) -> str:
        """What the stopped job was making."""
        stored = read_json(self._settings)
        return stored["holds"] if isinstance(stored, dict) else self.contents.what

    def begin(self, settings: Any) -> None:
        """Keep the job if it stops. It goes on only with these `settings`, which it depends on."""
        wanted = json.dumps(dict(holds=self.contents.what, settings=settings), default=str)
        if not self.is_resumable:
            with atomic_file(self._settings) as draft:
                draft.write_text(wanted)
        elif self._settings.read_text(errors="replace") != wanted:
            raise UsageError(
                f"{self.root}: was begun with another model, other data or other options. Repeat "
                "those, or start again with --overwrite in place of --resume."
            )

    @property
    def is_half_published(self) -> bool:
        """The earlier files are then gone, and the draft has the only copy of some new ones."""
        return self._moving.is_file()

    def finish_publishing(self) -> None:
        self.publish(self.draft / name for name in json.loads(self._moving.read_text()))

    def discard(self) -> None:
        self._settings.unlink(missing_ok=True)
        shutil.rmtree(self.unfinished, ignore_errors=True)

    def publish(self, files: Iterable[Path] | None = None) -> None:
        """Put the draft's files, or these of them, in the place of the earlier ones.

        After a kill it can be called again, and then also keeps what it had moved already.
        """
        ledger = open_ledger(self.root, self.contents, self.hashed)
        drafts = sorted(filter(Path.is_file, self.draft.rglob("*") if files is None else files))
        drafts = [path for path in drafts if not is_part(path)]
        drafts.sort(key=lambda path: path.name == self.contents.marker)
        names = [path.relative_to(self.draft).as_posix() for path in drafts]
        moved = json.loads(self._moving.read_text()) if self._moving.is_file() else {}
        digests = moved | dict(zip(names, map_in_threads(file_digest, drafts), strict=True))
        new = {self.root / name: digest for name, digest in digests.items()}
        targets = [self.root / name for name in names]
        earlier = [path for path in ledger.files() if path not in new]
        _check_free(ledger, [*earlier, *targets])

        with atomic_file(self._moving) as draft:
            draft.write_text(json.dumps(digests))
        ledger.add(new)
        # The marker goes first and comes last, so that half a folder never passes for a whole one.
        try:
            for path in [*targets[-1:], *earlier, *targets]:
                ledger.make_way(path)
                patiently(partial(path.unlink, missing_ok=True))
            for source, path in zip(drafts, targets, strict=True):
                path.parent.mkdir(parents=True, exist_ok=True)
                patiently(partial(source.replace, path))
        except PermissionError as error:
            raise LeafError(
                f"{path}: another program holds it, such as a virus scanner or OneDrive. The new "
                f"files are safe in {self.draft}. Pause that program, and repeat the command."
            ) from error
        for path in earlier:
            with suppress(OSError):
                os.removedirs(path.parent)  # only those that are empty now
        ledger.keep_only(new)
        self._moving.unlink()


@contextmanager
def claim(
    out: Path,
    contents: Contents,
    *,
    overwrite: bool,
    inputs: Iterable[Path] = (),
    resume: bool | None = None,
) -> Iterator[Output]:
    """Lock `out`, which must be new, empty, or an earlier output that the user wants replaced.

    `resume` is None for a job that cannot go on after a stop.
    """
    for source in inputs:
        if source.resolve().is_relative_to(out.resolve()):
            raise UsageError(f"{out}: holds the input {source}. Choose another --out.")
    with locked(out):
        output = Output(out, contents)
        ledger = open_ledger(out, contents, output.hashed)
        if output.is_resumable and (resume is None or output.begun_as != contents.what):
            raise UsageError(
                f"{out}: holds the stopped job of another command. Finish that with --resume, or "
                "choose another --out."
            )
        if output.is_resumable and not (resume or overwrite):
            raise UsageError(
                f"{out}: holds an unfinished job. Add --resume to go on, or --overwrite."
            )
        if output.is_half_published and ledger.holds == contents.what and not resume:
            output.finish_publishing()
            ledger = open_ledger(out, contents, output.hashed)
        if not output.is_resumable:
            _check_contents(out, contents, ledger, overwrite)
        _check_free(ledger, ledger.files())
        if not (output.is_resumable and resume):
            output.discard()
        _clear_parts(ledger)
        output.draft.mkdir(parents=True, exist_ok=True)
        try:
            yield output
        finally:
            if not (output.is_resumable or output.is_half_published):
                output.discard()


def check_whole(folder: Path) -> None:
    """Refuses an output as an input while only some of its files are in place."""
    if Output(folder, Contents("output")).is_half_published:
        raise UsageError(
            f"{folder}: the command that wrote it was stopped while it moved its files into "
            "place. Repeat that command, with --resume if it has that option."
        )


@contextmanager
def new_folder(
    out: Path, contents: Contents, *, overwrite: bool, inputs: Iterable[Path] = ()
) -> Iterator[Path]:
    """Yields an empty folder, whose files replace the earlier ones in `out` on success."""
    with claim(out, contents, overwrite=overwrite, inputs=inputs) as output:
        yield output.draft
        output.publish()


@contextmanager
def working_folder(folder: Path, contents: Contents, *, lock: bool = True) -> Iterator[Ledger]:
    """For a job that writes straight into `folder`, where the user may keep other files too.

    Of several processes that share a job, one takes the `lock`.
    """
    with ExitStack() as stack:
        if lock:
            stack.enter_context(locked(folder))
        ledger = open_ledger(folder, contents)
        if ledger.holds != contents.what:
            raise _holds_another(folder, ledger)
        if lock:
            _clear_parts(ledger)
        stack.enter_context(recorded_in(ledger))
        yield ledger


@contextmanager
def new_file(out: Path, *, suffixes: Sequence[str], overwrite: bool) -> Iterator[Path]:
    """Yields a path to write a lone file to. The user's cache remembers that we wrote it."""

    def receipt(path: Path) -> Path:
        return cache_path("written", file_digest(path))

    def check() -> None:
        if out.exists() and not overwrite:
            raise UsageError(f"{out}: exists already. Choose another name or add --overwrite.")
        if out.exists() and not (out.is_file() and receipt(out).exists()):
            raise UsageError(
                f"{out}: is not a file that leafseg wrote on this computer and left unchanged, so "
                "it is not replaced. Delete it, or choose another name."
            )

    if out.suffix.lower() not in suffixes:
        raise UsageError(f"{out}: give a name that ends in {' or '.join(suffixes)}.")
    check()
    with atomic_file(out) as draft:
        yield draft
        check()
        with suppress(OSError), atomic_file(receipt(draft)) as note:  # the cache may be read-only
            note.touch()


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """The system frees the lock when a process dies, so a killed job blocks nobody."""
    if folder.exists() and not folder.is_dir():
        raise UsageError(f"{folder}: is a file. Give a folder to write to.")
    is_new = not folder.exists()
    folder.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(folder / _LOCK, thread_local=False).acquire(blocking=False)
    except Timeout:
        raise UsageError(
            f"{folder}: another leafseg command is writing there. Wait for it, or choose another "
            "folder."
        ) from None
    except (NotImplementedError, OSError) as error:
        if isinstance(error, OSError) and error.errno not in (errno.ENOLCK, errno.ENOTSUP):
            raise
        raise UsageError(
            f"{folder}: lies on a share that cannot lock files. Choose a folder on this computer, "
            "and copy it to the share afterwards."
        ) from error
    try:
        with lock:
            try:
                yield
            finally:
                with suppress(OSError):  # on Windows, releasing the lock deletes the file
                    (folder / _LOCK).unlink()
    finally:
        if is_new:
            with suppress(OSError):
                folder.rmdir()  # only if the job has left nothing


def open_ledger(folder: Path, contents: Contents, hashed: Hashed | None = None) -> Ledger:
    """In an output that has no ledger, or has lost it, all files are of unknown origin."""
    ledger = Ledger(folder, hashed)
    if ledger.holds is None or not ledger.has_files():
        ledger.holds = contents.what
        if contents.marker and (folder / contents.marker).exists():
            ledger.inherit(path for path in contents.files_in(folder) if not ledger.knows(path))
    return ledger


def _check_contents(out: Path, contents: Contents, ledger: Ledger, overwrite: bool) -> None:
    if ledger.holds != contents.what:
        raise _holds_another(out, ledger)
    if not ledger.has_files():
        if not ledger.path.exists() and any(out.glob("[!.]*")):
            raise UsageError(f"{out}: holds other files. Give --out a new or empty folder.")
    elif not overwrite:
        raise UsageError(
            f"{out}: holds an earlier {contents.what}. Choose another --out or add --overwrite. "
            f"{contents.overwriting}".strip()
        )


def _holds_another(folder: Path, ledger: Ledger) -> UsageError:
    return UsageError(
        f"{folder}: holds the {ledger.holds} of another command. Choose another folder."
    )


def _check_free(ledger: Ledger, paths: Sequence[Path]) -> None:
    if protected := ledger.protected(paths):
        raise not_ours(protected[0], len(protected) - 1)
    for path in filter(Path.exists, paths):
        try:
            path.rename(path)  # changes nothing, but fails on Windows while the file is open
        except PermissionError as error:
            raise UsageError(
                f"{path}: cannot be replaced. Close it in the program that has it open."
            ) from error


def _clear_parts(ledger: Ledger) -> None:
    for folder in {ledger.root, *(path.parent for path in ledger.files())}:
        for path in filter(is_part, folder.glob(".*.part*")):
            if path.is_file():
                path.unlink()
