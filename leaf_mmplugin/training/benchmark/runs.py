"""The work of a benchmark: training one network, scoring it, and timing it."""

import copy
import io
import statistics
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import torch
from mmengine.config import Config
from mmengine.device import get_device
from mmengine.runner import Runner

from leaf_mmplugin.core.parallel import core_count
from leaf_mmplugin.core.regions import leaf_boxes
from leaf_mmplugin.core.sampling import spread
from leaf_mmplugin.datasets.photos import open_sample
from leaf_mmplugin.deploy.loading import import_modules, load_pipeline
from leaf_mmplugin.engine.config.facts import splits_of
from leaf_mmplugin.engine.loops.resuming import checkpoints_in
from leaf_mmplugin.formats.images.photos import Photo
from leaf_mmplugin.formats.voc.folder import VocFolder
from leaf_mmplugin.inference.pipeline import Candidate, Pipeline
from leaf_mmplugin.measure.scores import Scores, compare
from leaf_mmplugin.storage.atomic import recorded_in
from leaf_mmplugin.storage.ledger import Ledger
from leaf_mmplugin.training.benchmark.identity import machine, versions
from leaf_mmplugin.training.runner import open_runner

__all__ = ["SCORED_SPLITS", "score", "time_a_photo", "time_a_step", "train"]

SCORED_SPLITS = ("val", "test")
_FEWEST_CALLS, _MOST_CALLS, _ENOUGH_SECONDS = 3, 20, 0.5
_WARM_UP_CALLS = dict(cuda=8)  # its graphs are recorded in these


def train(cfg: Config, seed: int, work_dir: Path, out: Path) -> dict[str, Any]:
    """Goes on from a checkpoint in `work_dir`, which lies in the benchmark's folder `out`."""
    cfg = copy.deepcopy(cfg)
    cfg.randomness = dict(cfg.get("randomness") or {}, seed=seed)
    if checkpoints := checkpoints_in(work_dir):
        cfg.resume, cfg.load_from = True, str(checkpoints[-1])
    ledger = Ledger(out)
    # A run that was cut short must not stop at a file in its folder.
    ledger.inherit(ledger.protected(filter(Path.is_file, work_dir.glob("*"))))
    with recorded_in(ledger), _runner(cfg, work_dir) as runner:
        runner.train()
    if getattr(runner.train_loop, "interrupted", False):
        raise KeyboardInterrupt
    return dict(steps=int(runner.iter), versions=versions(), machine=machine())


def score(
    work_dir: Path, data: VocFolder, mode: str, detector: Path | None, imports: Sequence[str]
) -> dict[str, Any]:
    """For val and test: the `scores`, and each of the `photos` as pixels by pair of classes."""
    pipeline, count = _pipeline(work_dir, mode, detector, imports), len(data.classes)
    found: dict[str, Any] = dict(scores={}, photos={})
    for split in filter(data.samples, SCORED_SPLITS):
        scores, photos = Scores(data.classes), found["photos"].setdefault(split, {})
        for sample in data.samples(split):
            kind = data.kind if mode == "true_boxes" else "cover"
            photo, true, leaves = open_sample(sample, count, kind)
            if mode == "true_boxes":
                boxes = list(map(Candidate, leaf_boxes(leaves).values()))
                (result,) = pipeline.outliner([photo], [boxes])
            else:
                (result,) = pipeline([photo])
            scores.add(comparison := compare(result.mask, true, count))
            pairs, pixels = np.argwhere(comparison.confusion), comparison.confusion
            photos[sample.name] = np.column_stack([pairs, pixels[pixels > 0]]).tolist()
        found["scores"][split] = scores.summary()
    return found


def time_a_photo(
    work_dir: Path, data: VocFolder, mode: str, detector: Path | None, imports: Sequence[str]
) -> float:
    """The median milliseconds from a photo's file to its mask, one photo at a time."""
    pipeline = _pipeline(work_dir, mode, detector, imports)
    samples = cycle(spread(next(filter(None, map(data.samples, SCORED_SPLITS))), _MOST_CALLS))
    return _median_ms(lambda: pipeline([Photo(next(samples).photo)]))


def time_a_step(cfg: Config) -> float:
    """The median milliseconds of a training step with its hooks, once its batch is loaded."""
    cfg = copy.deepcopy(cfg)
    cfg.train_dataloader.num_workers = 0
    cfg.default_hooks.update(checkpoint=None, model_folder=None)
    cfg.train_cfg = dict(type="IterBasedTrainLoop", max_iters=1)
    cfg.val_cfg = cfg.val_dataloader = cfg.val_evaluator = cfg.param_scheduler = None
    with TemporaryDirectory() as scratch, _runner(cfg, Path(scratch)) as runner:
        loop = runner.train_loop
        batches = cycle([next(loop.dataloader_iterator) for _ in range(_FEWEST_CALLS)])
        medians: list[float] = []
        run_iter = loop.run_iter
        # The loop's only step is all of ours, so the Runner prepares for them as for a training.
        loop.run_iter = lambda _: medians.append(_median_ms(lambda: run_iter(next(batches))))
        runner.train()
    return medians[0]


def _pipeline(work_dir: Path, mode: str, detector: Path | None, imports: Sequence[str]) -> Pipeline:
    first_stage = detector if mode == "detector" else "none"
    return load_pipeline(work_dir, detector=first_stage, runtime="pytorch", imports=imports)


@contextmanager
def _runner(cfg: Config, work_dir: Path) -> Iterator[Runner]:
    import_modules(cfg.custom_imports.imports)
    cfg.work_dir = work_dir.as_posix()
    for split in splits_of(cfg):  # other jobs have their own shares of the cores
        loader = cfg[f"{split}_dataloader"]
        loader.num_workers = min(loader.get("num_workers", 0), core_count() - 1)
        loader.persistent_workers = bool(loader.num_workers and loader.get("persistent_workers"))
    with redirect_stdout(io.StringIO()), open_runner(cfg) as runner:  # the work_dir has the log
        yield runner


def _median_ms(call: Callable[[], object]) -> float:
    seconds: list[float] = []
    warm_up = _WARM_UP_CALLS.get(get_device(), 1)
    # On one core, the processor time leaves out what other programs take.
    clock = time.process_time if (get_device(), core_count()) == ("cpu", 1) else time.perf_counter
    for index in range(warm_up + _MOST_CALLS):
        start = clock()
        call()
        if get_device() == "cuda":
            torch.cuda.synchronize()
        if index >= warm_up:
            seconds.append(clock() - start)
        if len(seconds) >= _FEWEST_CALLS and sum(seconds) > _ENOUGH_SECONDS:
            break
    return 1000 * statistics.median(seconds)
