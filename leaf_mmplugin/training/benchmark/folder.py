"""A benchmark's folder: a work directory for each training, and which of them are in the tables.

A work directory is named by the hash of its config, so a changed config never meets an old result.
"""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from leaf_mmplugin.core.errors import InputError, UsageError
from leaf_mmplugin.report.comparison.files import RESULT_FILES
from leaf_mmplugin.report.comparison.rows import MODES, Run
from leaf_mmplugin.storage.atomic import atomic_file
from leaf_mmplugin.storage.files import read_json
from leaf_mmplugin.storage.ledger import not_ours
from leaf_mmplugin.storage.output import Contents, working_folder

__all__ = ["BenchmarkFolder", "open_benchmark", "read_record", "write_record"]

_FORMAT = 2
_INDEX = "benchmark.json"
_BENCHMARK = Contents("benchmark", _INDEX, [*RESULT_FILES, "runs/*/*", "detector/*"])


def read_record(work_dir: Path, name: str) -> dict[str, Any] | None:
    """None where the record is absent or damaged, so that its work is done again."""
    try:
        record = read_json(work_dir / f"{name}.json")
    except InputError:
        return None
    return record if isinstance(record, dict) else None


def write_record(work_dir: Path, name: str, record: dict[str, Any]) -> None:
    with atomic_file(work_dir / f"{name}.json") as draft:
        draft.write_text(json.dumps(record) + "\n")


class BenchmarkFolder:
    """`chosen` has a config's hash for each setting, model and view. The latest come first."""

    def __init__(self, root: Path) -> None:
        self.root = root
        index = read_json(root / _INDEX) if (root / _INDEX).is_file() else dict(format=_FORMAT)
        if not isinstance(index, dict) or index.get("format", 1) not in (1, _FORMAT):
            raise InputError(f"{root / _INDEX}: is not in a format that this release reads.")
        self._format_1 = index.get("format_1") if "format" in index else index
        self._chosen: list[list[str]] = index.get("chosen", [])
        self.baseline: str = index.get("baseline", "")

    def work_dir(self, model: str, view: str, seed: int, digest: str) -> Path:
        return self.root / "runs" / f"{model}_{view}_{seed}_{digest[:10]}"

    def choose(self, rows: list[list[str]]) -> None:
        """Each row is a setting, a model, a view and a hash. It replaces one with another hash."""
        replaced = [row[:3] for row in rows]
        self._chosen = [*rows, *(row for row in self._chosen if row[:3] not in replaced)]
        index = dict(baseline=self.baseline, chosen=self._chosen, format_1=self._format_1)
        with atomic_file(self.root / _INDEX) as draft:
            draft.write_text(json.dumps(dict(format=_FORMAT) | index, indent=2) + "\n")

    def runs(self) -> list[Run]:
        folders = sorted(path for path in self.root.glob("runs/*") if path.is_dir())
        trainings = {path: read_record(path, "training") or {} for path in folders}
        runs: list[Run] = []
        for setting, model, view, digest in self._chosen:
            for path, training in trainings.items():
                if path == self.work_dir(model, view, training.get("seed", 0), digest) and training:
                    runs += _runs_in(path, training, setting)
        return runs + self._format_1_runs(folders)

    def _format_1_runs(self, folders: list[Path]) -> list[Run]:
        """They do not say what they were trained on, so they are shown but never reused."""
        if not self._format_1:
            return []
        minutes, (width, height) = self._format_1["minutes"], self._format_1["size"]
        budget = "200 epochs" if minutes is None else f"{minutes:g} min"
        setting = f"{budget} at {width} x {height} px, by an earlier release"
        records = filter(None, (read_record(path, "run") for path in folders))
        return [Run(**record, setting=setting) for record in records]


def _runs_in(work_dir: Path, training: dict[str, Any], setting: str) -> Iterator[Run]:
    facts = {name: value for name, value in training.items() if name != "weights"}
    step = read_record(work_dir, "step_time") or {}
    for mode in MODES:
        scored = read_record(work_dir, f"scores_{mode}")
        if scored and scored.pop("weights") == training["weights"]:
            scored.setdefault("ms_per_photo", None)
            folder = work_dir.relative_to(work_dir.parents[1]).as_posix()
            yield Run(**facts, **step | scored, mode=mode, setting=setting, folder=folder)


@contextmanager
def open_benchmark(out: Path) -> Iterator[BenchmarkFolder]:
    with working_folder(out, _BENCHMARK) as ledger:
        if not (out / _INDEX).is_file() and any(out.glob("[!.]*")):
            raise UsageError(f"{out}: holds other files. Give --out a new or empty folder.")
        if protected := ledger.protected(out / name for name in RESULT_FILES):
            raise not_ours(protected[0], len(protected) - 1)
        records = [out / _INDEX, *out.glob("runs/*/*.json")]
        ledger.inherit(ledger.protected(filter(Path.is_file, records)))
        yield BenchmarkFolder(out)
