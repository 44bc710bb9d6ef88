"""The short way: a model that suits the data, within a time, with a score that can be believed."""

import math
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import get_args

import numpy as np

from leaf_mmplugin.apis.convert import convert
from leaf_mmplugin.core.devices import choose_device
from leaf_mmplugin.core.errors import UsageError
from leaf_mmplugin.core.progress import say
from leaf_mmplugin.core.sampling import spread
from leaf_mmplugin.deploy.assembly import assemble_model
from leaf_mmplugin.deploy.int8 import add_int8
from leaf_mmplugin.deploy.large import load_summariser
from leaf_mmplugin.deploy.species import store_table
from leaf_mmplugin.engine.hooks.model_folder import best_scores
from leaf_mmplugin.formats.model_folder import MODEL, Role, weights_path
from leaf_mmplugin.formats.voc.check import quick_check, shorten
from leaf_mmplugin.formats.voc.folder import INFO_FILE, SPLITS, VocFolder
from leaf_mmplugin.formats.voc.origins import model_labelled
from leaf_mmplugin.formats.voc.writer import write_index
from leaf_mmplugin.measure.intervals import miou_interval
from leaf_mmplugin.results.folder import ResultFolder
from leaf_mmplugin.storage.cache import key_digest
from leaf_mmplugin.storage.output import claim
from leaf_mmplugin.training import fit_faults
from leaf_mmplugin.training.fit_faults import Fault
from leaf_mmplugin.training.fit_job import FitJob
from leaf_mmplugin.training.fit_networks import Networks
from leaf_mmplugin.training.fit_plan import plan_fit
from leaf_mmplugin.training.fit_recipe import Recipe, StarterTrial, check_request, choose_recipe
from leaf_mmplugin.training.fit_species import train_species
from leaf_mmplugin.training.held_out import Division, Judged, divide, summary_of
from leaf_mmplugin.training.runner import training_on

__all__ = ["Fitted", "Recipe", "fit"]

_SECONDS_TO_START_AND_STOP = 12  # importing the libraries, building and storing the networks
_SECONDS_FOR_INT8, _FEWEST_MINUTES_FOR_INT8 = 30, 8


@dataclass(frozen=True)
class Fitted:
    """`scores` holds each stage's scores, and the segmenter's are those of the whole model.

    They are from `photos` photos that were not trained on, and `interval` is that of the mIoU.
    """

    model: Path
    recipe: Recipe
    scores: dict[Role, dict[str, float]]
    classes: dict[str, dict[str, float | None]]
    photos: int
    interval: tuple[float, float] | None
    cross_validated: bool
    warnings: list[str]
    recommended: bool


@dataclass(frozen=True)
class _Trained:
    judged: Judged
    faults: list[Fault]
    is_complete: bool = True
    detector: dict[Role, dict[str, float]] = field(default_factory=dict)


def fit(
    data: Path | str,
    *,
    out: Path | str,
    minutes: float = 10,
    recipe: Recipe = "auto",
    start_from: Path | str | None = None,
    pretrained: bool = True,
    device: str | None = None,
    seed: int = 0,
    overwrite: bool = False,
    resume: bool = False,
) -> Fitted:
    """Train a model on `data` in about `minutes`.

    `data` is a data set, or a result whose reviewed photos are to be one.
    With `resume`, the time goes to the stages that a stopped fit has not finished.
    """
    if not 0 < minutes < math.inf:
        raise UsageError(f"--minutes {minutes}: give a time above zero.")
    if recipe not in get_args(Recipe):
        raise UsageError(f"--recipe {recipe}: give one of {', '.join(get_args(Recipe))}.")
    deadline = time.monotonic() + 60 * minutes - min(_SECONDS_TO_START_AND_STOP, 15 * minutes)
    data, out, device = Path(data), Path(out), choose_device(device)
    data_set = None if ResultFolder(data).index.is_file() else VocFolder(data)
    inputs = [data_set.root if data_set else data, *([Path(start_from)] if start_from else [])]
    with (
        training_on(device),
        claim(out, MODEL, overwrite=overwrite, resume=resume, inputs=inputs) as output,
    ):
        folder = data_set or _reviewed_photos(data, output.unfinished / "data")
        check_request(recipe, folder, pretrained, start_from)
        quick_check(folder)
        job, division = FitJob(output), divide(folder)
        held_out = division.val or division.train
        starter = StarterTrial(folder, division, minutes, pretrained, device)
        rival = starter.judged(held_out)
        deadline += starter.seconds_spent_once
        facts = folder, len(division.train), minutes, starter.find, rival, pretrained, start_from
        choice = job.choice(recipe, lambda: choose_recipe(recipe, *facts))
        say(f"The recipe is {choice.recipe}, because {choice.reason}.")
        names = [[sample.name for sample in folder.samples(split)] for split in ("train", "val")]
        settings = key_digest(folder.classes, folder.kind, names), choice.recipe, pretrained
        if choice.recipe == "species":
            with job.running(settings):
                trained = _species(job, folder, division, starter, device, deadline)
        else:
            one_stage = folder.kind == "cover" or choice.recipe in ("canopy", "main-leaf")
            plan = job.plan(
                lambda: plan_fit(folder, minutes, one_stage, choice.recipe == "main-leaf")
            )
            tried = [one for one in held_out if one.name in rival]
            scored = list(dict.fromkeys(spread(held_out, plan.validation_photos) + tried))
            networks = Networks(job, folder, division, scored, choice.recipe, plan, device, seed)
            networks.choose_starts(start_from, pretrained)
            int8 = choice.recipe in ("fast", "canopy") and minutes >= _FEWEST_MINUTES_FOR_INT8
            with job.running(settings):
                trained = _networks(networks, rival, int8, deadline)
        if trained.is_complete:
            output.discard()
        else:
            say("This model was stopped early. Add --resume to train it further.")
        return _summed_up(out, choice.recipe, folder, trained, not division.val)


def _species(
    job: FitJob,
    data: VocFolder,
    division: Division,
    starter: StarterTrial,
    device: str,
    deadline: float,
) -> _Trained:
    start, summariser = time.monotonic(), load_summariser(device=device, many=True)
    deadline += time.monotonic() - start  # which is long only while it is converted
    table, judged = train_species(data, division, starter.pipeline, summariser, deadline)
    weights = weights_path(job.work_dir("segmenter"), "segmenter")
    with job.publishing(store_table(table, data.classes, starter.find == "main-leaf", weights)):
        return _Trained(judged, fit_faults.of_classes(data.classes, judged))


def _networks(networks: Networks, starter: Judged, int8: bool, deadline: float) -> _Trained:
    job, detector = networks.job, networks.detector
    judged = networks.train(deadline - _SECONDS_FOR_INT8 * int8)
    # A fold may lack a class that the model itself has learnt.
    final = judged if networks.division.val else networks.judge()
    boxes = best_scores(detector) if detector else {}
    faults = [
        *fit_faults.of_classes(networks.data.classes, final),
        *fit_faults.of_detector(boxes),
        *fit_faults.against_the_starter(judged or final, starter),
        *fit_faults.of_losses(networks.losses),
    ]
    with job.publishing(assemble_model(job.work_dir("segmenter"), detector)) as draft:
        if int8 and networks.are_finished:
            add_int8(draft, networks.data, may_narrow=False)
    return _Trained(judged, faults, networks.are_finished, {"detector": boxes} if boxes else {})


def _summed_up(
    out: Path, recipe: Recipe, data: VocFolder, trained: _Trained, cross_validated: bool
) -> Fitted:
    warnings = [fault.text for fault in trained.faults]
    summary = summary_of(trained.judged, data.classes) if trained.judged else dict(classes={})
    classes, matrices = summary.pop("classes"), [one.confusion for one in trained.judged.values()]
    if drawn := len(model_labelled(data) & trained.judged.keys()):
        warnings.append(
            f"{drawn} of the scored masks are model-labelled, so the score tells how well the "
            "outlines agree with the starter's. Look at the overlays of new photos."
        )
    return Fitted(
        out,
        recipe,
        trained.detector | {"segmenter": summary},
        classes,
        len(matrices),
        miou_interval(np.array(matrices), data.kind == "species") if matrices else None,
        cross_validated,
        warnings,
        recommended=not any(fault.grave for fault in trained.faults),
    )


def _reviewed_photos(result: Path, root: Path) -> VocFolder:
    """The data set stays with a stopped job, which goes on with the same photos and masks."""
    if not (root / INFO_FILE).is_file():
        conversion = convert(result, out=root, overwrite=True)
        say(f"{result}: {conversion.decisions[0].removeprefix('Labels: ')}.")
        for failure in shorten(conversion.failures):
            say(f"Left out: {failure}")
    data = VocFolder(root)
    train, val, test = ([one.name for one in data.samples(split)] for split in SPLITS)
    if not (train and val):
        raise UsageError(
            f"{result}: too few photos to train on one and validate on another. Accept or "
            f"correct more with `leafseg review {result}`."
        )
    # Nobody could test on this copy, so those photos are trained on too.
    write_index(root, data.classes, data.kind, dict(train=train + test, val=val, test=[]))
    return data
