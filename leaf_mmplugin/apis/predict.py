"""Segment and measure many photos, into a result folder."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, Literal, overload

from leaf_mmplugin.core.errors import UsageError
from leaf_mmplugin.core.parallel import map_in_threads
from leaf_mmplugin.core.processes import share_of_work
from leaf_mmplugin.core.progress import say, track
from leaf_mmplugin.core.shipped import model_path
from leaf_mmplugin.deploy.choice import Background, Find, choose_pipeline, model_folder
from leaf_mmplugin.deploy.loading import Runtime
from leaf_mmplugin.formats.images.pages import find_pages
from leaf_mmplugin.formats.model_folder import LOG_FILE, MODEL
from leaf_mmplugin.formats.thermal.temperatures import is_thermal
from leaf_mmplugin.inference.pipeline import Pipeline
from leaf_mmplugin.results.earlier_job import EarlierJob
from leaf_mmplugin.results.folder import RESULT, REVIEWED_RESULT, Entry, Header, ResultFolder
from leaf_mmplugin.results.kept import KeptWork, secure_review
from leaf_mmplugin.results.options import MeasureOptions
from leaf_mmplugin.results.paired_files import PairedFiles, find_thermal_files
from leaf_mmplugin.results.recording import Outcome, Recorder
from leaf_mmplugin.results.resolution import stated_alike
from leaf_mmplugin.results.review import finish_review
from leaf_mmplugin.results.rows import Measurer, Segmented
from leaf_mmplugin.results.unfinished import UnfinishedJob
from leaf_mmplugin.storage.cache import input_digest, key_digest
from leaf_mmplugin.storage.files import folder_names, list_files
from leaf_mmplugin.storage.ledger import Ledger
from leaf_mmplugin.storage.output import Output, claim

__all__ = ["predict"]

Sources = str | Path | Sequence[str | Path]


@overload
def predict(
    sources: Sources, *, out: Path, shared: Literal[False] = False, **options: Any
) -> Outcome: ...
@overload
def predict(sources: Sources, *, out: Path, shared: bool, **options: Any) -> Outcome | None: ...
def predict(
    sources: Sources,
    *,
    model: Path | None = None,
    out: Path,
    overwrite: bool = False,
    resume: bool = False,
    shared: bool = False,
    find: Find | None = None,
    background: Background = "auto",
    detector: str | Path | None = None,
    device: str | None = None,
    runtime: Runtime = "auto",
    imports: Sequence[str] = (),
    thermal: Path | None = None,
    metadata: Path | None = None,
    group_by: str | Sequence[str] | None = None,
    mass: str | None = None,
    truth: Path | None = None,
    labelme: bool = False,
    **options: Any,
) -> Outcome | None:
    """Returns an `Outcome`, which lists the photos that failed.

    `find` is "leaves" by default, or "plants" for thermal files without a model.
    `group_by` and `mass` name columns of `metadata`. `options` are those of `MeasureOptions`.
    With `overwrite`, the photos that were reviewed in `out` keep their masks, and such a result
    keeps the settings that are not given again.
    With `shared`, the processes that torchrun has started split the photos, and all but the first
    return None.
    """
    paths = [*map(Path, [sources] if isinstance(sources, str | Path) else sources)]
    folder, out = model_folder(model), Path(out)
    given = MeasureOptions(**options)
    for source in paths:
        if not source.exists():
            raise UsageError(f"{source}: no such file or folder.")
    pages = find_pages(paths, skip=out)
    if not pages:
        raise UsageError(f"{', '.join(map(str, paths))}: no photos found.")
    result = ResultFolder(out)
    contents = REVIEWED_RESULT if Ledger(out).holds == REVIEWED_RESULT.what else RESULT
    job = UnfinishedJob(Output(out, contents), pages)
    earlier = EarlierJob.of(result, job.draft) if contents is REVIEWED_RESULT else EarlierJob()
    find, measure_options = find or earlier.find, earlier.completing(given, bool(thermal))
    if find is None:  # single leaves are mostly too few thermal pixels wide
        is_canopy = model is None and all(
            is_thermal(one.path, one.number) for one in pages.values()
        )
        find = "plants" if is_canopy else "leaves"
    thermal_files = find_thermal_files(Path(thermal), out) if thermal else None
    inputs = [Path(path) for path in (*paths, folder, thermal, truth) if path]

    with share_of_work(shared) as share, ExitStack() as held:
        with share.first_goes_first():  # so that a model is converted once
            if not share.rank:
                finish_review(out)
                job.output = held.enter_context(
                    claim(out, contents, overwrite=overwrite, resume=resume, inputs=inputs)
                )
                models = [_model_digest(one) for one in (folder, detector)]
                files = [_files_digest(one, out) for one in (metadata, truth)]
                job.output.begin(
                    [
                        models,
                        files,
                        model is None,
                        background,
                        bool(thermal),
                        runtime,
                        vars(measure_options),
                        labelme,
                        [group_by, mass],
                        find,
                    ]
                )
            with _discarded_if_empty(job, not share.rank):
                if not share.rank:
                    secure_review(result)
                kept = KeptWork(result, pages)
                job.photos = kept.pages
                pipeline = choose_pipeline(
                    model,
                    background,
                    find=find,
                    detector=detector,
                    device=device,
                    runtime=runtime,
                    imports=imports,
                    many=len(pages) > 1,
                )
                header = kept.with_its_classes(
                    Header(list(pipeline.classes), pipeline.kind, per_plant=find == "plants")
                )
                measurer = Measurer(
                    header.traits,
                    measure_options,
                    folder.resolve().name,
                    stated_alike(pages.values()),
                    folder_names(page.path for page in pages.values()),
                )
                recorder = Recorder(
                    job.draft,
                    out,
                    measurer,
                    kept.pages,
                    metadata=metadata,
                    group_by=group_by,
                    mass=mass,
                    truth=truth,
                    labelme=labelme,
                    earlier=earlier.folder,
                    main_leaf=find == "main-leaf",
                )
        with _discarded_if_empty(job, not share.rank):
            finished = job.finished_names(thermal_files)
            names = [
                name for name in list(kept.pages)[share.rank :: share.count] if name not in finished
            ]
            if finished and not share.rank:
                say(f"Going on after {len(finished)} of {len(kept.pages)} photos.")
            if kept and not share.rank:
                say(f"Reviewed photos, which keep their masks: {len(kept)}.")
            entries = _segment(names, kept, header, pipeline, recorder, thermal_files, earlier)
            job.note(entries if share.rank else track(entries, "Predicting", len(names)))
            share.wait_for_all()
            if share.rank:
                return None
            outcome = recorder.finish(job.entries())
            job.publish()
            return outcome


def _model_digest(model: Path | str | None) -> str:
    """Changes with the weights, model.json or an int8 copy, but not when the folder moves."""
    if model in (None, "none"):
        return str(model)
    path = model_path(str(model))
    files = [path] if path.is_file() else MODEL.files_in(path)
    return key_digest([input_digest(file) for file in files if file.name != LOG_FILE])


def _files_digest(source: Path | None, skip: Path) -> str | None:
    if source is None or not (source := Path(source)).exists():
        return None
    files = list_files(source, skip) if source.is_dir() else [source]
    return key_digest(list(map_in_threads(input_digest, files)))


@contextmanager
def _discarded_if_empty(job: UnfinishedJob, is_first: bool) -> Iterator[None]:
    try:
        yield
    except BaseException:
        if is_first and job.has_results():
            say("The photos that are done are kept. Add --resume to go on.")
        elif is_first:
            job.output.discard()
        raise


def _segment(
    names: list[str],
    kept: KeptWork,
    header: Header,
    pipeline: Pipeline,
    recorder: Recorder,
    thermal_files: PairedFiles | None,
    earlier: EarlierJob,
) -> Iterator[Entry]:
    pages = kept.pages

    def read(name: str) -> Segmented:
        if name in kept:
            segmented = kept.read(name, header)
        else:
            photo = pages[name].open()
            segmented = earlier.continued(Segmented(name, pipeline([photo])[0], photo))
        if thermal_files and not kept.is_aside(name):
            segmented = replace(segmented, thermal=thermal_files.of(pages[name].as_file))
        return kept.decided(segmented)

    def work(name: str) -> Entry:
        return kept.completed(recorder.record(name, partial(read, name)))

    return map_in_threads(work, names, pipeline.workers)
