"""Scoring one network from a config, as MMSeg's test script does."""

import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from mmengine.config import Config
from mmengine.dist import is_main_process

from leaf_mmplugin.core.errors import UsageError
from leaf_mmplugin.core.shipped import model_path
from leaf_mmplugin.datasets.photos import samples_of
from leaf_mmplugin.deploy.assembly import with_detector
from leaf_mmplugin.deploy.choice import choose_pipeline
from leaf_mmplugin.deploy.loading import import_modules
from leaf_mmplugin.engine.config.completion import complete
from leaf_mmplugin.engine.config.facts import dataset_of, datasets_in, model_of, role_of
from leaf_mmplugin.engine.distributed import join_processes
from leaf_mmplugin.evaluation import BFScoreMetric
from leaf_mmplugin.formats.model_folder import read_model
from leaf_mmplugin.formats.voc.folder import VocFolder
from leaf_mmplugin.storage.atomic import atomic_file
from leaf_mmplugin.storage.output import Contents, working_folder
from leaf_mmplugin.training.config import read_config
from leaf_mmplugin.training.held_out import judge, summary_of
from leaf_mmplugin.training.runner import open_runner
from leaf_mmplugin.training.weights import config_for, use_weights

__all__ = ["test"]

_PREDICTIONS = Contents("test predictions")


def test(
    config: Path | str | None,
    checkpoint: Path | str,
    data: Path | str | None = None,
    *,
    detector: Path | str | None = None,
    split: str | None = None,
    work_dir: Path | str | None = None,
    out: Path | str | None = None,
    show: bool = False,
    show_dir: Path | str | None = None,
    wait_time: float = 2,
    tta: bool = False,
    launcher: str = "none",
    imports: Sequence[str] = (),
    options: Mapping[str, Any] | None = None,
) -> dict[str, float]:
    """Score a checkpoint, a work directory or a model folder, and return the scores.

    With `config` None, a folder is scored as `predict` runs it.
    """
    import_modules(imports)
    source = model_path(checkpoint)
    stage = read_model(source).stages.get("segmenter") if source.is_dir() and not config else None
    if stage and stage.is_species_only and not (detector or out or show or show_dir or tta):
        return _score_species(source, data, split or "test")
    cfg = read_config(config or config_for(source), data, options)
    default_dir = cfg.work_dir if config else Path("work_dirs", f"test_{source.resolve().name}")
    cfg.work_dir, cfg.launcher = str(work_dir or default_dir), launcher
    for dataset in datasets_in(cfg.test_dataloader) if split else []:
        dataset.split = split
    own_detector = use_weights(cfg, source, options or {}, stored_model=config is None)
    complete(cfg)
    if role_of(cfg) == "detector":
        if detector or tta or out:
            raise UsageError(f"{config}: --detector, --tta and --out are for a segmenter.")
    elif cfg.test_cfg.get("type") == "WholePhotoTestLoop":
        detector = detector or cfg.test_cfg.get("detector")
        stage = with_detector(source, dataset_of(cfg).get("margin"), detector, own_detector)
        cfg.test_cfg.detector = str(stage.weights.parent) if stage else "none"
        cfg.test_cfg.mirror = tta or cfg.test_cfg.get("mirror", False)
    else:
        with_detector(source, None, detector)
        if tta:
            _augment(cfg)
    if show or show_dir:
        drawing = dict(draw=True, show=show, wait_time=wait_time, interval=1)
        given = cfg.default_hooks.get("visualization") or dict(type="SegVisualizationHook")
        cfg.default_hooks.visualization = given | drawing
    join_processes(launcher, cfg.get("env_cfg", {}).get("dist_cfg", {}))
    with ExitStack() as held:
        for folder in {Path(one).resolve() for one in (out, show_dir) if one}:
            held.enter_context(working_folder(folder, _PREDICTIONS, lock=is_main_process()))
        if show_dir:
            cfg.visualizer.save_dir = held.enter_context(_copied_to(Path(show_dir).resolve()))
        runner = held.enter_context(open_runner(cfg, trains=False))
        metrics = runner.test_evaluator.metrics
        ours = [metric for metric in metrics if isinstance(metric, BFScoreMetric)]
        for metric in ours:
            metric.report_dir = metric.report_dir or runner.log_dir
        if out and ours:
            ours[0].output_dir = str(Path(out).resolve())
        elif out:
            writer = next((metric for metric in metrics if hasattr(metric, "output_dir")), None)
            if writer is None:
                raise UsageError("--out needs IoUMetric or BFScoreMetric in the test_evaluator.")
            writer.output_dir = held.enter_context(_copied_to(Path(out).resolve()))
        return runner.test()


test.__test__ = False  # type: ignore[attr-defined]  # keeps users' pytest from collecting it


def _score_species(model: Path, data: Path | str | None, split: str) -> dict[str, float]:
    """Such a model has no network for a Runner."""
    if data is None:
        raise UsageError(f"{model}: give the photos to score it on with --data.")
    folder, pipeline = VocFolder(Path(data)), choose_pipeline(model, many=True)
    if pipeline.classes != folder.classes:
        raise UsageError(
            f"{model}: has the classes {pipeline.classes}, but the data has {folder.classes}."
        )
    judged = judge(pipeline, samples_of(folder, split), len(folder.classes))
    return {key: one for key, one in summary_of(judged, folder.classes).items() if key != "classes"}


@contextmanager
def _copied_to(folder: Path) -> Iterator[str]:
    """MMSeg's writers replace whatever is there, so they get a folder of their own."""
    with TemporaryDirectory() as scratch:
        yield scratch
        for path in filter(Path.is_file, Path(scratch).rglob("*")):
            with atomic_file(folder / path.relative_to(scratch)) as draft:
                shutil.copyfile(path, draft)


def _augment(cfg: Config) -> None:
    if not cfg.get("tta_pipeline"):
        raise UsageError(f"{cfg.filename}: --tta needs a tta_pipeline in the config.")
    for dataset in datasets_in(cfg.test_dataloader):
        dataset.pipeline = cfg.tta_pipeline
    cfg.model = dict(cfg.tta_model, module=model_of(cfg))
