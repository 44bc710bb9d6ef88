"""Comparing segmenters on one data set and budget, with and without the detector."""

from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

from mmengine.config import Config

from leaf_mmplugin.core.errors import UsageError
from leaf_mmplugin.core.shipped import shipped_config
from leaf_mmplugin.deploy.assembly import detector_stage
from leaf_mmplugin.formats.voc.check import quick_check
from leaf_mmplugin.formats.voc.folder import VocFolder
from leaf_mmplugin.report.comparison.files import write_comparison
from leaf_mmplugin.report.comparison.rows import Run
from leaf_mmplugin.storage.files import fold
from leaf_mmplugin.training.benchmark.budget import Budget
from leaf_mmplugin.training.benchmark.folder import BenchmarkFolder, open_benchmark
from leaf_mmplugin.training.benchmark.identity import config_digest, data_digest
from leaf_mmplugin.training.benchmark.jobs import Jobs, Task
from leaf_mmplugin.training.benchmark.recipes import (
    Recipe,
    Terms,
    detector_recipe,
    segmenter_recipes,
)
from leaf_mmplugin.training.benchmark.runs import SCORED_SPLITS
from leaf_mmplugin.training.benchmark.tasks import (
    SharedDetector,
    Training,
    scoring_tasks,
    timing_tasks,
    training_tasks,
)
from leaf_mmplugin.training.zoo import find_config

__all__ = ["Benchmarked", "benchmark"]

_OUR_DETECTORS = ("yolov8m", "yolov8n", "rtmdet_tiny", "faster_rcnn_resnet50")


@dataclass(frozen=True)
class Benchmarked:
    """`runs` are all that the tables hold, those of earlier calls included."""

    markdown: str
    runs: list[Run]
    failures: dict[str, str]


def benchmark(
    data: Path | str,
    *,
    out: Path | str,
    plan: Path | str | None = None,
    models: Sequence[str] = (),
    iters: int | None = None,
    minutes: float | None = None,
    seeds: int | None = None,
    size: tuple[int, int] | None = None,
    detector: Path | str | None = None,
    baseline: str | None = None,
    pretrained: bool = True,
    jobs: int = 1,
    timing: bool = True,
) -> Benchmarked:
    """The arguments override those in the `plan` config. The same call goes on where it stopped.

    With several `jobs`, a script must call this under `if __name__ == "__main__":`.
    """
    folder, out = VocFolder(Path(data).absolute()), Path(out)
    settings = Config.fromfile(shipped_config("zoo/tables.py")).to_dict()
    settings |= Config.fromfile(find_config(str(plan))).to_dict() if plan else {}
    if iters is None and minutes is None:
        iters, minutes = settings["iters"], settings["minutes"]
    size = size or settings["size"]
    budget, size = Budget(iters, minutes), (size[0], size[1]) if size else None
    terms = Terms(folder, budget, size, pretrained, settings["options"], settings["detector_iters"])
    paths = _named_configs(models or settings["models"])
    counts = {name: seeds or settings["seeds_of"].get(name, settings["seeds"]) for name in paths}
    _check(terms, jobs)
    first_stage = _first_stage(str(detector or settings["detector"] or ""), terms)
    with open_benchmark(out) as store, closing(Jobs(jobs)) as pool:
        known = [*paths, *(run.model for run in store.runs())]
        if baseline and _name_of(baseline) not in known:
            raise UsageError(
                f"--baseline {baseline}: is none of {', '.join(dict.fromkeys(known))}."
            )
        store.baseline = _name_of(baseline or settings["baseline"] or store.baseline or known[0])
        store.choose([])
        try:
            _run(store, pool, terms, paths, counts, first_stage, timing)
        finally:  # what has finished is in the tables, also after Ctrl-C
            runs = store.runs()
            markdown = write_comparison(runs, pool.failures, store.baseline, out)
    return Benchmarked(markdown, runs, pool.failures)


def _name_of(model: str) -> str:
    return Path(model.removeprefix("mmseg::")).name.removesuffix(".py")


def _named_configs(models: Sequence[str]) -> dict[str, Path]:
    if len({fold(_name_of(model)) for model in models}) < len(set(models)):
        raise UsageError("Two of the models have one file name. Rename one.")
    return {_name_of(model): find_config(model) for model in models}


def _check(terms: Terms, jobs: int) -> None:
    if jobs < 1 or (terms.size and min(terms.size) < 1):
        raise UsageError("--jobs and --size take numbers above zero.")
    if jobs > 1 and terms.budget.minutes:
        raise UsageError("Jobs slow each other, so their minutes are not equal. Use --iters.")
    if not any(map(terms.data.samples, SCORED_SPLITS)):
        raise UsageError(f"{terms.data.root}: has no val or test photos. Convert it with some.")
    quick_check(terms.data)


def _first_stage(detector: str, terms: Terms) -> SharedDetector | Path | None:
    """A detector that is trained already, or the config of one, or none."""
    if detector == "none" or terms.data.kind == "cover":
        return None
    detector = detector or ("yolov8m" if terms.budget == Budget() else "yolov8n")
    if detector.endswith(".py") or (detector in _OUR_DETECTORS and not Path(detector).exists()):
        return find_config(detector)
    detector_stage(Path(detector))
    return SharedDetector(Path(detector).resolve().name, Path(detector))


def _run(
    store: BenchmarkFolder,
    pool: Jobs,
    terms: Terms,
    paths: Mapping[str, Path],
    seed_counts: Mapping[str, int],
    first_stage: SharedDetector | Path | None,
    timing: bool,
) -> None:
    recipes: dict[str, dict[str, Recipe]] = {}
    pool.run(
        Task(
            name,
            partial(segmenter_recipes, name, path, terms, first_stage is not None),
            partial(recipes.__setitem__, name),
        )
        for name, path in paths.items()
    )
    digest_of = cache(lambda root: data_digest(VocFolder(Path(root))))
    data = digest_of(terms.data.root.as_posix())

    def training(model: str, view: str, seed: int, recipe: Recipe) -> Training:
        digest = config_digest(recipe.cfg, digest_of)
        return Training(model, view, seed, recipe, store.work_dir(model, view, seed, digest), data)

    rows = [(name, *pair) for name in paths for pair in recipes.get(name, {}).items()]
    store.choose(
        [[str(terms), name, view, config_digest(one.cfg, digest_of)] for name, view, one in rows]
    )
    tasks: list[Task] = []
    detector = None if isinstance(first_stage, Path) else first_stage
    if isinstance(first_stage, Path) and rows:
        own = training(first_stage.stem, "boxes", 0, detector_recipe(first_stage, terms))
        detector = SharedDetector(own.model, own.work_dir, own)
        tasks += training_tasks(own, store.root)
    trainings = [
        training(name, view, seed, recipe)
        for seed in range(max(seed_counts.values()))
        for name, view, recipe in rows
        if seed < seed_counts[name]
    ]
    for one in trainings:
        tasks += [*training_tasks(one, store.root), *scoring_tasks(one, terms.data, detector)]
    pool.run(tasks)
    if timing:
        pool.run_alone(timing_tasks(trainings, terms.data, detector))
