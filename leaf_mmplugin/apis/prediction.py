"""Segment and measure many photos, into a result folder."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

from leaf_mmplugin.apis.companions import find_thermal_files
from leaf_mmplugin.apis.loading import Runtime, load_pipeline
from leaf_mmplugin.apis.measure_options import MeasureOptions
from leaf_mmplugin.apis.measurer import Measurer, Scene
from leaf_mmplugin.apis.recording import Outcome, Recorder
from leaf_mmplugin.errors import InputError, UsageError
from leaf_mmplugin.formats.photos import Photo, find_photos
from leaf_mmplugin.formats.results import Entry, new_result
from leaf_mmplugin.measure.traits import Traits
from leaf_mmplugin.parallel import map_in_threads

__all__ = ["predict"]


def predict(
    sources: Sequence[Path],
    *,
    model: Path,
    out: Path,
    overwrite: bool = False,
    detector: str | Path | None = None,
    device: str | None = None,
    runtime: Runtime = "auto",
    imports: Sequence[str] = (),
    thermal: Path | None = None,
    metadata: Path | None = None,
    truth: Path | None = None,
    labelme: bool = False,
    **options: Any,
) -> Outcome:
    """`options` are those of `MeasureOptions`. A photo that fails is listed in the outcome."""
    sources, model, out = [Path(source) for source in sources], Path(model), Path(out)
    measure_options = MeasureOptions(**options)
    for source in sources:
        if not source.exists():
            raise UsageError(f"{source}: no such file or folder.")
    paths = find_photos(sources, skip=out)
    if not paths:
        raise UsageError(f"{', '.join(map(str, sources))}: no photos found.")
    thermal_files = find_thermal_files(Path(thermal), out) if thermal else None
    inputs = [Path(path) for path in (*sources, model, thermal, truth) if path]

    with new_result(out, overwrite=overwrite, inputs=inputs) as draft:
        pipeline = load_pipeline(
            model,
            detector=detector,
            device=device,
            runtime=runtime,
            imports=imports,
            many=len(paths) > 1,
        )
        traits = Traits(pipeline.classes, pipeline.kind)
        measurer = Measurer(traits, measure_options, model.resolve().name)
        recorder = Recorder(
            draft, out, measurer, paths, metadata=metadata, truth=truth, labelme=labelme
        )

        def segment(names: list[str]) -> dict[str, Scene]:
            photos = [Photo(paths[name]) for name in names]
            results = zip(names, photos, pipeline(photos), strict=True)
            return {name: Scene(name, found, photo) for name, photo, found in results}

        def work(names: list[str]) -> list[Entry]:
            scenes = {}
            if len(names) > 1:
                with suppress(InputError):  # then one by one, to name the photo that fails
                    scenes = segment(names)

            def read(name: str) -> Scene:
                scene = scenes.pop(name, None) or segment([name])[name]
                return (
                    replace(scene, thermal=thermal_files.of(paths[name]))
                    if thermal_files
                    else scene
                )

            return [recorder.record(name, partial(read, name)) for name in names]

        names, size = list(paths), pipeline.batch_size
        batches = (names[start : start + size] for start in range(0, len(names), size))
        done = map_in_threads(work, batches, pipeline.workers)
        return recorder.finish(chain.from_iterable(done), "Predicting")
