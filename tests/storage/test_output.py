import errno
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from leaf_mmplugin.core.errors import LeafError, UsageError
from leaf_mmplugin.storage import atomic, ledger, output
from leaf_mmplugin.storage.cache import cached_folder
from leaf_mmplugin.storage.files import file_digest
from leaf_mmplugin.storage.ledger import LEDGER_FILE
from leaf_mmplugin.storage.output import Contents, check_whole, claim, new_file, new_folder

THINGS = Contents("things", "index", ["parts/*"])
HOLD = """
import sys, pathlib
from leaf_mmplugin.storage.output import Contents, new_folder
with new_folder(pathlib.Path(sys.argv[1]), Contents("things", "index"), overwrite=True) as draft:
    (draft / "half").touch()
    print("holding", flush=True)
    input()
"""


def write(out, files, contents=THINGS):
    with new_folder(out, contents, overwrite=True) as draft:
        for name, text in files.items():
            (draft / name).parent.mkdir(exist_ok=True)
            (draft / name).write_text(text)


def read(out):
    files = (path for path in out.rglob("*") if path.is_file() and path.name != LEDGER_FILE)
    return {path.relative_to(out).as_posix(): path.read_text() for path in files}


def test_our_earlier_files_go_and_a_stale_part_is_cleared(tmp_path):
    write(tmp_path, {"index": "1", "parts/a": "1", "old/b": "1"})
    (tmp_path / "parts/.0123456789ab.part.png").touch()
    write(tmp_path, {"index": "2", "parts/c": "2"})
    assert read(tmp_path) == {"index": "2", "parts/c": "2"}
    assert not (tmp_path / "old").exists()


def refusing(monkeypatch, name, times):
    """As a virus scanner does, which holds a new file."""
    rename, refusals = Path.replace, iter(range(times))

    def replace(source, target):
        if Path(target).name == name and next(refusals, None) is not None:
            raise PermissionError(errno.EACCES, "in use")
        return rename(source, target)

    monkeypatch.setattr(Path, "replace", replace)
    monkeypatch.setattr(atomic, "_PAUSES", (0, 0, 0))


def test_a_rename_that_is_refused_at_first_is_tried_again(tmp_path, monkeypatch):
    refusing(monkeypatch, "a", 3)
    write(tmp_path, {"index": "1", "parts/a": "1"})
    assert read(tmp_path) == {"index": "1", "parts/a": "1"}


def test_a_rename_that_stays_refused_loses_nothing_even_if_the_next_job_fails(
    tmp_path, monkeypatch
):
    write(tmp_path, {"index": "1", "parts/a": "1"})
    refusing(monkeypatch, "b", 4)
    new = {"index": "2", "parts/a": "2", "parts/b": "2", "parts/c": "2"}
    with pytest.raises(LeafError, match="b: another program holds it"):
        write(tmp_path, new)
    with pytest.raises(UsageError, match="stopped while it moved"):
        check_whole(tmp_path)
    with pytest.raises(ZeroDivisionError), new_folder(tmp_path, THINGS, overwrite=True):
        raise ZeroDivisionError
    assert read(tmp_path) == new


def test_a_share_without_locks_and_a_cache_that_cannot_be_written_say_what_to_do(
    tmp_path, monkeypatch
):
    def no_locks(*_, **__):
        raise OSError(errno.ENOLCK, "No locks available")

    (tmp_path / "file").touch()
    with pytest.raises(LeafError, match="LEAFSEG_CACHE"):
        cached_folder(tmp_path / "file/openvino/a", print)
    monkeypatch.setattr(output.FileLock, "acquire", no_locks)
    with pytest.raises(UsageError, match="cannot lock files"):
        write(tmp_path / "out", {"index": "1"})


def test_a_foreign_file_under_a_name_that_we_want_stops_all(tmp_path):
    write(tmp_path, {"index": "1", "parts/a": "1"})
    (tmp_path / "parts/b").write_text("mine")
    with pytest.raises(UsageError, match="b: was changed or added"):
        write(tmp_path, {"index": "2", "parts/b": "2"})
    assert read(tmp_path) == {"index": "1", "parts/a": "1", "parts/b": "mine"}


def test_an_edit_made_while_the_job_runs_is_kept(tmp_path):
    write(tmp_path, {"index": "1"})
    with pytest.raises(UsageError), new_folder(tmp_path, THINGS, overwrite=True) as draft:
        (draft / "index").write_text("2")
        (tmp_path / "index").write_text("mine")
    assert read(tmp_path) == {"index": "mine"}


def test_without_a_ledger_the_earlier_files_are_moved_aside(tmp_path):
    write(tmp_path, {"index": "1", "parts/a": "1", "notes": "1"})
    (tmp_path / LEDGER_FILE).unlink()
    write(tmp_path, {"index": "2"})
    write(tmp_path, {"index": "3"})
    kept = {"notes": "1", "earlier_1/index": "1", "earlier_1/parts/a": "1"}
    assert read(tmp_path) == {"index": "3"} | kept


def test_a_ledger_cannot_claim_files_outside_its_folder(tmp_path):
    outside = tmp_path / "thesis.txt"
    outside.write_text("mine")
    write(tmp_path / "out", {"index": "1"})
    with (tmp_path / "out" / LEDGER_FILE).open("a") as ledger:
        for name in ("../thesis.txt", str(outside)):
            ledger.write("\n" + json.dumps([name, file_digest(outside)]))
    write(tmp_path / "out", {"index": "2"})
    assert outside.read_text() == "mine"


def test_one_commands_output_or_stopped_job_is_not_replaced_by_another(tmp_path):
    others = Contents("others", "list")
    write(tmp_path / "whole", {"index": "1"})
    with claim(tmp_path / "stopped", THINGS, overwrite=False, resume=False) as output:
        output.begin("settings")
    for out in (tmp_path / "whole", tmp_path / "stopped"):
        with (
            pytest.raises(UsageError, match="another command"),
            claim(out, others, overwrite=True, resume=False),
        ):
            pass


def test_a_second_job_is_refused_and_a_killed_one_leaves_no_trace(tmp_path):
    out, pipes = tmp_path / "out", dict(stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    with subprocess.Popen([sys.executable, "-c", HOLD, out], **pipes) as first:
        assert first.stdout.readline().strip() == b"holding"
        with pytest.raises(UsageError, match="is writing there"):
            write(out, {"index": "2"})
        assert list(out.rglob("half"))
        first.kill()
    write(out, {"index": "2"})
    assert read(out) == {"index": "2"}


def test_a_file_that_is_open_on_windows_is_named_before_anything_changes(tmp_path, monkeypatch):
    def rename(path, _):
        if path.name == "b":
            raise PermissionError(13, "The process cannot access the file")

    write(tmp_path, {"index": "1", "parts/a": "1", "parts/b": "1"})
    monkeypatch.setattr(Path, "rename", rename)
    with pytest.raises(UsageError, match="b: cannot be replaced"):
        write(tmp_path, {"index": "2"})
    assert read(tmp_path) == {"index": "1", "parts/a": "1", "parts/b": "1"}


def test_a_lone_file_is_replaced_only_if_we_wrote_it(tmp_path):
    for text in ("first", "second"):
        with new_file(tmp_path / "a.png", suffixes=[".png"], overwrite=True) as draft:
            draft.write_text(text)
    (tmp_path / "photo.png").write_text("mine")
    with (
        pytest.raises(UsageError),
        new_file(tmp_path / "photo.png", suffixes=[".png"], overwrite=True),
    ):
        pass
    assert read(tmp_path) == {"a.png": "second", "photo.png": "mine"}


def test_a_damaged_folder_of_the_cache_is_made_again(tmp_path):
    made = []

    def make(folder):
        made.append((folder / "weights").write_text("right"))

    weights = cached_folder(tmp_path / "key", make) / "weights"
    cached_folder(tmp_path / "key", make)
    weights.write_text("wrong")
    cached_folder(tmp_path / "key", make)
    assert (len(made), weights.read_text()) == (2, "right")


def test_an_earlier_file_is_hashed_once_unless_it_is_touched(tmp_path, monkeypatch):
    hashed = []
    monkeypatch.setattr(
        ledger, "file_digest", lambda path: hashed.append(path) or file_digest(path)
    )
    write(tmp_path, {"index": "1"})
    os.utime(tmp_path / "index", (0, 0))
    write(tmp_path, {"index": "2"})
    assert hashed == [tmp_path / "index"]

    os.utime(tmp_path / "index", (0, 0))
    with pytest.raises(UsageError), new_folder(tmp_path, THINGS, overwrite=True):
        (tmp_path / "index").write_text("3")
