"""A `fit` in progress. What it has trained survives a failure or a kill, for --resume."""

import json
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout
from dataclasses import asdict
from pathlib import Path
from typing import Any, get_args

from leaf_mmplugin.core.progress import say
from leaf_mmplugin.formats.model_folder import LOG_FILE, MODEL_FILE, Model, Role, write_model
from leaf_mmplugin.storage.atomic import atomic_file
from leaf_mmplugin.storage.files import read_json
from leaf_mmplugin.storage.output import Output
from leaf_mmplugin.training.fit_plan import Plan
from leaf_mmplugin.training.fit_recipe import Choice, Recipe

__all__ = ["FitJob"]


class FitJob:
    """The plan, the log and a work directory for each stage, in MODEL/.unfinished."""

    def __init__(self, output: Output) -> None:
        self._output, self._folder = output, output.unfinished
        self._log = self._folder / LOG_FILE

    def choice(self, asked: Recipe, make: Callable[[], Choice]) -> Choice:
        """Unless a recipe is asked for, a later try keeps that of the first."""
        if asked == "auto":
            return Choice(**self._remembered("recipe.json", make))
        choice = make()
        self._remembered("recipe.json", lambda: choice)
        return choice

    def plan(self, make: Callable[[], Plan]) -> Plan:
        """The plan of the first try, whose networks a later one must keep."""
        stored = self._remembered("plan.json", make)
        sizes = {key: tuple(stored[key]) for key in ("detector_size", "segmenter_size")}
        return Plan(**stored | sizes)

    def _remembered(self, name: str, make: Callable[[], Any]) -> Any:
        path = self._folder / name
        if not path.is_file():
            with atomic_file(path) as draft:
                draft.write_text(json.dumps(asdict(make())))
        return read_json(path)

    def fold_dir(self, number: int) -> Path:
        return self._folder / f"fold_{number}"

    def work_dir(self, role: Role) -> Path:
        return self._folder / role

    def has_weights(self, role: Role) -> bool:
        return (self.work_dir(role) / MODEL_FILE).is_file()

    def is_finished(self, role: Role) -> bool:
        return (self.work_dir(role) / "finished").exists()

    def finish(self, role: Role) -> None:
        (self.work_dir(role) / "finished").touch()

    @contextmanager
    def running(self, settings: Any) -> Iterator[None]:
        """Meanwhile MMEngine's output goes to the log. On a failure, says what is kept."""
        self._output.begin(settings)
        try:
            with self._log.open("a", 1, "utf-8", "backslashreplace") as log, redirect_stdout(log):
                yield
        except BaseException:
            if trained := " and the ".join(
                role for role in get_args(Role) if self.has_weights(role)
            ):
                say(f"The {trained} and the log, {self._log}, are kept. Add --resume to go on.")
            elif self._log.is_file() and self._log.stat().st_size:
                say(f"The log is kept as {self._log}. Add --resume to try again.")
            else:
                self._output.discard()
            raise

    @contextmanager
    def publishing(self, model: Model) -> Iterator[Path]:
        """Yields the model's draft to add to. The model is published even if that fails."""
        draft = self._output.draft
        shutil.rmtree(draft)
        write_model(draft, model)
        try:
            yield draft
        finally:
            shutil.copyfile(self._log, draft / LOG_FILE)
            self._output.publish()
