"""int8 copies of a model's networks, kept only where the model scores as well with them."""

import shutil
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from leaf_mmplugin.core.errors import UsageError, first_sentence
from leaf_mmplugin.core.progress import say
from leaf_mmplugin.core.sampling import spread
from leaf_mmplugin.deploy.int8_marks import Mark, change_from, marks_of
from leaf_mmplugin.deploy.loading import Runtime, converted, load_pipeline
from leaf_mmplugin.deploy.precision import Trial
from leaf_mmplugin.formats.images.photos import Photo
from leaf_mmplugin.formats.model_folder import Role, Stage, read_model
from leaf_mmplugin.formats.voc.folder import Sample, VocFolder
from leaf_mmplugin.inference.pipeline import Pipeline
from leaf_mmplugin.inference.runtimes import Network
from leaf_mmplugin.inference.runtimes.openvino import OpenVinoNetwork, convert_graph, quantise
from leaf_mmplugin.storage.cache import seal

__all__ = ["Watched", "add_int8", "network_of", "with_networks"]

_SLOTS = {"detector": "finder", "segmenter": "outliner"}
_CHECKED_PHOTOS, _RELIT_PHOTOS, _CALIBRATION_INPUTS = 50, 24, 16
_FEWEST_LESSONS, _MOST_LESSONS, _FEWEST_PHOTOS_A_CLASS = 64, 128, 10
_WORTHWHILE_SHARE_OF_TIME = 0.1
_SECONDS_TO_NARROW = 180


@dataclass
class Watched:
    """A network that keeps its inputs, and the time that it took."""

    network: Network
    inputs: list[np.ndarray] = field(default_factory=list)
    seconds: list[float] = field(default_factory=list)

    def __call__(self, batch: np.ndarray) -> np.ndarray:
        start = time.perf_counter()
        outputs = self.network(batch)
        self.seconds.append(time.perf_counter() - start)
        self.inputs.extend(batch)
        return outputs

    @property
    def cost(self) -> float:
        return float(np.median(self.seconds or [0])) * len(self.seconds)


def add_int8(folder: Path, data: VocFolder, may_narrow: bool = True) -> None:
    """Try the slow stages in turn, the slowest first, and store those that pass in `folder`."""
    model = read_model(folder)
    if model.classes != data.classes:
        raise UsageError(f"{data.root}: has the classes {data.classes}, not {model.classes}.")
    in_openvino = all(converted(stage, role) for role, stage in model.stages.items())
    runtime: Runtime = "openvino" if in_openvino else "auto"  # the reference is in fp32
    pipeline = load_pipeline(folder, device="cpu", many=True, runtime=runtime)
    has_species = model.kind == "species" and len(model.classes) > 2
    checked, lessons = _divided(data)
    reference, relit = marks_of(pipeline, checked), spread(checked, _RELIT_PHOTOS)
    relit_reference = cache(partial(marks_of, pipeline, relit, relit=True))
    # Telling an unknown species takes the very features that narrowing drops.
    narrows = may_narrow and not has_species
    narrows &= len(lessons) >= _FEWEST_LESSONS and _shows_each_class(reference)
    lessons = lessons if narrows else spread(lessons + checked, _CALIBRATION_INPUTS)
    watched = {role: Watched(network_of(pipeline, role)) for role in model.stages}
    watching = with_networks(pipeline, dict(watched))
    for sample in lessons:  # in order, so that the same data gives the same copies
        watching([Photo(sample.photo)])

    def forms_of(role: Role, source: Path) -> Iterator[tuple[str, Path]]:
        if narrows and role == "segmenter":
            with TemporaryDirectory() as scratch:
                stage, inputs = model.stages[role], spread(watched[role].inputs, _MOST_LESSONS)
                if _store_narrowed(stage, inputs, Path(scratch)):
                    yield "narrowed segmenter", Path(scratch)
        yield role, source

    worthwhile = _WORTHWHILE_SHARE_OF_TIME * sum(stage.cost for stage in watched.values())
    for role in sorted(watched, key=lambda role: -watched[role].cost):
        copy = model.stages[role].int8_folder
        if watched[role].cost < worthwhile or not (source := converted(model.stages[role], role)):
            continue
        for title, form in forms_of(role, source):
            kept = False
            try:
                copy.mkdir(parents=True)
                quantise(form, spread(watched[role].inputs, _CALIBRATION_INPUTS), copy)
                seal(copy)
                if fault := Trial(partial(Path, source), role, model.stages[role].size).fault_of(
                    copy
                ):
                    say(f"int8 for the {title}: not kept. It {fault}.")
                    continue
                network = OpenVinoNetwork(copy, pipeline.workers)
                candidate = with_networks(pipeline, {role: network})
                change = change_from(reference, marks_of(candidate, checked), has_species)
                in_other_light = change_from(
                    relit_reference(), marks_of(candidate, relit, relit=True), has_species
                )
                kept = change.is_harmless and in_other_light.is_small
            finally:
                if not kept:
                    shutil.rmtree(copy, ignore_errors=True)
            say(f"int8 for the {title}: {'kept' if kept else 'not kept'}. {change}")
            say(f"Under other light and noise, mIoU moves by {in_other_light.miou:+.2f}.")
            if kept:
                pipeline = candidate
                break


def _divided(data: VocFolder) -> tuple[list[Sample], list[Sample]]:
    """The photos that judge a copy, and others to make it from."""
    checked, train = spread(data.samples("val"), _CHECKED_PHOTOS), data.samples("train")
    checked += spread(train, _CHECKED_PHOTOS - len(checked))
    taken = {sample.name for sample in checked}
    return checked, spread([one for one in train if one.name not in taken], _MOST_LESSONS)


def _shows_each_class(marks: Sequence[Mark]) -> bool:
    photos = np.sum([mark.comparison.confusion.any(axis=1) for mark in marks], axis=0)
    return bool(photos.min() >= _FEWEST_PHOTOS_A_CLASS)


def _store_narrowed(stage: Stage, inputs: list[np.ndarray], folder: Path) -> bool:
    from leaf_mmplugin.deploy.low_rank import narrow
    from leaf_mmplugin.models.stored import load_graph

    graph: Any = load_graph(stage, "segmenter")
    graph.any_size |= stage.test_pipeline is not None
    try:
        # The gradient of any other graph need not be that of its answers.
        if not (inputs and graph.is_plain and narrow(graph, inputs, _SECONDS_TO_NARROW)):
            return False
        convert_graph(graph, stage.size, folder)
    except (AttributeError, RuntimeError) as error:  # a layer may look into its convolutions
        say(f"The segmenter cannot be narrowed ({first_sentence(error)}).")
        return False
    return True


def network_of(pipeline: Pipeline, role: Role) -> Network:
    return getattr(pipeline, _SLOTS[role]).network


def with_networks(pipeline: Pipeline, networks: dict[Role, Network]) -> Pipeline:
    for role, network in networks.items():
        slot = _SLOTS[role]
        pipeline = replace(pipeline, **{slot: replace(getattr(pipeline, slot), network=network)})
    return pipeline
