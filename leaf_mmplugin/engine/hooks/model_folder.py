"""Keeps the best network so far in the work directory, in the form that `predict` opens."""

import json
import math
import time
from dataclasses import replace
from pathlib import Path
from typing import Any

from mmengine.dist import master_only
from mmengine.hooks import Hook
from mmengine.registry import HOOKS
from mmengine.runner import Runner

from leaf_mmplugin.engine.config.facts import classes_of, data_of, leaf_datasets, role_of, stage_of
from leaf_mmplugin.engine.distributed import bare_model
from leaf_mmplugin.formats.model_folder import Model, Stage, weights_path, write_model
from leaf_mmplugin.models.stored import save_weights
from leaf_mmplugin.storage.atomic import atomic_file

__all__ = ["SCORES_FILE", "ModelFolderHook", "best_scores", "write_scores"]

SCORES_FILE = "best_scores.json"


def best_scores(work_dir: Path) -> dict[str, float]:
    """The validation scores of the network that is stored there; none if it has none."""
    path = work_dir / SCORES_FILE
    return json.loads(path.read_text()) if path.is_file() else {}


def write_scores(work_dir: Path, scores: dict[str, float]) -> None:
    with atomic_file(work_dir / SCORES_FILE) as draft:
        draft.write_text(json.dumps(scores, indent=2) + "\n")


@HOOKS.register_module()
class ModelFolderHook(Hook):
    """Stores the network with the highest `key` on validation, or the last if none was run.

    Until a validation has run, it also stores the network `every_seconds`.
    """

    priority = "HIGH"  # before EMAHook swaps the averaged weights out again

    def __init__(self, key: str, every_seconds: float = math.inf) -> None:
        self.key, self.every_seconds = key, every_seconds
        self._best: dict[str, float] | None = None  # None outside training

    def before_train(self, runner: Runner) -> None:
        self._best = best_scores(Path(runner.work_dir)) if runner.iter else {}
        self._stored_at = time.monotonic()

    def after_train_iter(self, runner: Runner, *_: Any, **__: Any) -> None:
        if not self._best and time.monotonic() - self._stored_at > self.every_seconds:
            _store(runner, {})
            self._stored_at = time.monotonic()

    def after_val_epoch(self, runner: Runner, metrics: dict[str, float]) -> None:
        if self._best is not None and not self._score(metrics) < self._score(self._best):
            self._best = {name: float(value) for name, value in metrics.items()}
            _store(runner, self._best)

    def _score(self, metrics: dict[str, float]) -> float:
        """The key may have a metric's prefix. Without it all are equal, so the last is stored."""
        return next((metrics[name] for name in metrics if name.split("/")[-1] == self.key), 0)

    def after_train(self, runner: Runner) -> None:
        if not self._best:
            _store(runner, {})
        self._best = None


@master_only
def _store(runner: Runner, scores: dict[str, float]) -> None:
    cfg, folder = runner.cfg, Path(runner.work_dir)
    if not leaf_datasets(cfg):  # the kind of its classes is then unknown
        return
    role, kind = role_of(cfg), data_of(cfg).kind
    weights = weights_path(folder, role)
    save_weights(bare_model(runner), weights)
    threshold = scores.get("threshold", Stage.threshold)
    stage = replace(stage_of(cfg, weights), threshold=threshold)
    write_model(folder, Model(classes_of(cfg), kind, {role: stage}))
    write_scores(folder, scores)
