"""Which trainings, scorings and timings a benchmark's folder still lacks."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import Any

from leaf_mmplugin.deploy.assembly import detector_stage
from leaf_mmplugin.engine.config.facts import role_of
from leaf_mmplugin.formats.model_folder import MODEL_FILE, weights_path
from leaf_mmplugin.formats.voc.folder import VocFolder
from leaf_mmplugin.storage.cache import key_digest
from leaf_mmplugin.storage.files import file_digest
from leaf_mmplugin.training.benchmark.folder import read_record, write_record
from leaf_mmplugin.training.benchmark.identity import machine
from leaf_mmplugin.training.benchmark.jobs import Task
from leaf_mmplugin.training.benchmark.recipes import Recipe
from leaf_mmplugin.training.benchmark.runs import score, time_a_photo, time_a_step, train

__all__ = ["SharedDetector", "Training", "scoring_tasks", "timing_tasks", "training_tasks"]

_MODES_OF = dict(whole=["whole"], crops=["detector", "true_boxes"])


@dataclass(frozen=True)
class Training:
    model: str
    view: str
    seed: int
    recipe: Recipe
    work_dir: Path
    data_digest: str

    @property
    def name(self) -> str:
        return f"{self.model}, {self.view}, seed {self.seed}"

    @property
    def weights(self) -> str | None:
        """The hash of the stored weights, if the training has finished and they are unchanged."""
        record = read_record(self.work_dir, "training") or {}
        path = weights_path(self.work_dir, role_of(self.recipe.cfg))
        is_stored = path.is_file() and (self.work_dir / MODEL_FILE).is_file()
        return (
            record["weights"] if is_stored and record.get("weights") == file_digest(path) else None
        )

    def keep(self, outcome: dict[str, Any]) -> None:
        recipe = self.recipe
        record = dict(
            model=self.model,
            seed=self.seed,
            data=self.data_digest,
            weights=file_digest(weights_path(self.work_dir, role_of(recipe.cfg))),
            batch_size=recipe.cfg.train_dataloader.get("batch_size", 1),
            size=recipe.size,
            pretrained=recipe.pretrained,
            parameters=recipe.parameters,
            flops=recipe.flops,
            changes=recipe.changes,
        )
        write_record(self.work_dir, "training", record | outcome)


@dataclass(frozen=True)
class SharedDetector:
    """`source` holds it once its `training`, if it has one, is done."""

    name: str
    source: Path
    training: Training | None = None

    def describe(self) -> str:
        """The text ends in a hash of all that decides its boxes."""
        stage = detector_stage(self.source)
        words = [f"{self.name} at {stage.size[0]} x {stage.size[1]} px"]
        if self.training:
            recipe = self.training.recipe
            steps = (read_record(self.source, "training") or {})["steps"]
            words += [
                f"{steps} steps from {'pretrained weights' if recipe.pretrained else 'scratch'}"
            ]
            words += [
                f"{recipe.parameters / 1e6:.1f} M parameters",
                f"{recipe.flops / 1e9:.2f} GFLOPs",
            ]
        digest = key_digest(stage.digest, stage.threshold)
        return ", ".join([*words, f"threshold {stage.threshold:g}", f"hash {digest[:12]}"])


def training_tasks(training: Training, out: Path) -> Iterator[Task]:
    if not training.weights:
        work = partial(train, training.recipe.cfg, training.seed, training.work_dir, out)
        yield Task(training.name, work, training.keep)


def scoring_tasks(
    training: Training, data: VocFolder, detector: SharedDetector | None
) -> Iterator[Task]:
    for mode in _MODES_OF[training.view]:
        first = detector if mode == "detector" else None
        needs = tuple(one.name for one in (training, first and first.training) if one)
        if not _scores(training, mode, first):
            work = partial(score, *_inputs(training, data, mode, first))
            keep = partial(_keep_scores, training, mode, first)
            yield Task(f"scoring {training.name}, {mode}", work, keep, needs)


def timing_tasks(
    trainings: Sequence[Training], data: VocFolder, detector: SharedDetector | None
) -> Iterator[Task]:
    """For the first seed of the trainings that are done. Nothing may run beside these tasks."""
    done = [one for one in trainings if one.seed == 0 and one.weights]
    for (model, _), group in groupby(done, lambda one: (one.model, one.recipe.size)):
        alike = list(group)  # a step on crops takes as long as one on photos of that size
        records = [read_record(one.work_dir, "step_time") or {} for one in alike]
        if any(record.get("timed_on") != machine() for record in records):
            work = partial(time_a_step, alike[0].recipe.cfg)
            yield Task(f"timing a step of {model}", work, partial(_keep_step_time, alike))
        for one in alike:
            mode = _MODES_OF[one.view][0]
            first = detector if mode == "detector" else None
            scored = _scores(one, mode, first)
            if scored and scored.get("timed_on") != machine():
                work = partial(time_a_photo, *_inputs(one, data, mode, first))
                keep = partial(_keep_photo_time, one, mode, scored)
                yield Task(f"timing a photo with {model}, {mode}", work, keep)


def _inputs(training: Training, data: VocFolder, mode: str, first: SharedDetector | None) -> tuple:
    imports = list(training.recipe.cfg.custom_imports.imports)
    return training.work_dir, data, mode, first and first.source, imports


def _origin(training: Training, first: SharedDetector | None) -> dict[str, Any]:
    return dict(weights=training.weights, detector=first and first.describe())


def _scores(training: Training, mode: str, first: SharedDetector | None) -> dict[str, Any] | None:
    """The stored scores, if they are those of these weights behind this detector."""
    record = read_record(training.work_dir, f"scores_{mode}")
    if not record or (first and first.training and not first.training.weights):
        return None
    return record if _origin(training, first).items() <= record.items() else None


def _keep_scores(
    training: Training, mode: str, first: SharedDetector | None, found: dict[str, Any]
) -> None:
    write_record(training.work_dir, f"scores_{mode}", _origin(training, first) | found)


def _keep_step_time(trainings: Sequence[Training], ms: float) -> None:
    for one in trainings:
        write_record(one.work_dir, "step_time", dict(ms_per_step=ms, timed_on=machine()))


def _keep_photo_time(training: Training, mode: str, scored: dict[str, Any], ms: float) -> None:
    timed = dict(ms_per_photo=ms, timed_on=machine())
    write_record(training.work_dir, f"scores_{mode}", scored | timed)
