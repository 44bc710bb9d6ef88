"""Which recipe suits a data set and a time, and how well the starter does on it already."""

import time
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

import numpy as np

from leaf_mmplugin.core.errors import UsageError
from leaf_mmplugin.core.labels import resize_labels
from leaf_mmplugin.core.parallel import core_count, in_batches
from leaf_mmplugin.core.sampling import spread
from leaf_mmplugin.core.shipped import model_path
from leaf_mmplugin.datasets.crops import look_at_leaves
from leaf_mmplugin.deploy.choice import Find
from leaf_mmplugin.deploy.starter import starter_pipeline
from leaf_mmplugin.formats.images.photos import Photo
from leaf_mmplugin.formats.model_folder import read_model
from leaf_mmplugin.formats.voc.folder import Sample, VocFolder
from leaf_mmplugin.formats.voc.origins import model_labelled
from leaf_mmplugin.inference.finding.colours import colour_codes, fit_colours
from leaf_mmplugin.inference.finding.reduction import reduced
from leaf_mmplugin.inference.pipeline import Pipeline
from leaf_mmplugin.storage.hub import DINOV2_SMALL, WeightsUnavailable
from leaf_mmplugin.training.held_out import Division, Judged, judge, leaf_against_background

__all__ = ["Choice", "Recipe", "StarterTrial", "check_request", "choose_recipe"]

Recipe = Literal["auto", "fast", "main-leaf", "species", "canopy", "paper"]

_SHARE_WITH_ONE_LEAF, _LARGE_LEAF = 0.9, 0.25  # the second is a share of the photo's mean side
_PHOTOS_TO_TELL_A_SURFACE, _PLAIN = 8, 0.9
_FEWEST_FOR_THE_STARTER, _MOST_FOR_THE_STARTER, _SHARE_OF_TIME = 4, 24, 0.03
_USUAL_SECONDS_TO_LOAD = 8
_FEW_PHOTOS_A_SPECIES = 40
_PHOTOS_A_CORE_MINUTE = 60  # that the species recipe can take in
_GOOD_OUTLINES = 0.85


@dataclass(frozen=True)
class Choice:
    recipe: Recipe
    reason: str


class StarterTrial:
    """The starter on some of the photos that the model will be scored on, for a small share of
    the time. It is not tried on masks that it drew itself.
    """

    def __init__(
        self, data: VocFolder, division: Division, minutes: float, downloads: bool, device: str
    ) -> None:
        self._data, self._division, self._minutes = data, division, minutes
        self._downloads, self._device = downloads, device
        self.seconds_spent_once = 0.0
        """On downloading and converting its networks."""

    @cached_property
    def find(self) -> Find:
        """What the labels are of. On a plain surface, a single leaf is just one of any number."""
        if self._data.kind == "cover":
            return "plants"
        seen = look_at_leaves(self._data, self._division.train)
        single = [(bounds, *boxes) for bounds, boxes in seen if len(boxes) == 1]
        shares = [np.prod(np.subtract(box[2:], box[:2]) / bounds[2:]) for bounds, box in single]
        if len(single) < _SHARE_WITH_ONE_LEAF * len(seen) or np.median(shares) < _LARGE_LEAF**2:
            return "leaves"
        photos = spread(self._division.train, _PHOTOS_TO_TELL_A_SURFACE)
        return "leaves" if np.median([*map(_iou_by_colour, photos)]) > _PLAIN else "main-leaf"

    @cached_property
    def pipeline(self) -> Pipeline:
        # A network that is used on a few photos is not worth converting.
        runtime = "auto" if self._downloads else "pytorch"
        placing: dict[str, Any] = dict(device=self._device, runtime=runtime, many=True)
        return starter_pipeline(self.find, downloads=self._downloads, **placing)

    def judged(self, scored: list[Sample]) -> Judged:
        drawn = model_labelled(self._data)
        samples = spread([one for one in scored if one.name not in drawn], _MOST_FOR_THE_STARTER)
        samples = [samples[place] for place in np.random.default_rng(0).permutation(len(samples))]
        judged: Judged = {}
        start = time.monotonic()
        for batch in in_batches(samples, min(core_count(), _FEWEST_FOR_THE_STARTER)):
            first = not judged
            judged |= judge(self.pipeline, batch, len(self._data.classes))
            spent = time.monotonic() - start
            if first:
                self.seconds_spent_once = max(0, spent - _USUAL_SECONDS_TO_LOAD)
            late = spent - self.seconds_spent_once > _SHARE_OF_TIME * 60 * self._minutes
            if late and len(judged) >= _FEWEST_FOR_THE_STARTER:
                break
        return judged


def _iou_by_colour(sample: Sample) -> float:
    """How well colour alone gives a photo's own labels: very well on a plain surface."""
    codes = colour_codes(reduced(Photo(sample.photo))[0])
    true = resize_labels(sample.read_labels()[0], codes.shape) > 0
    found = fit_colours(codes, true, ~true).odds(codes) > 0
    return int(np.sum(found & true)) / max(1, int(np.sum(found | true)))


def check_request(
    asked: Recipe, data: VocFolder, pretrained: bool, start_from: Path | str | None
) -> None:
    """Refuses what cannot work, before any time is spent."""
    if asked == "species" and (_species_count(data) < 2 or start_from or not pretrained):
        raise UsageError(
            "--recipe species needs data of two or more species, and takes neither --start-from "
            "nor --no-pretrained."
        )
    if start_from and not (source := model_path(start_from)).is_file():
        read_model(source)


def _species_count(data: VocFolder) -> int:
    return len(data.classes) - 1 if data.kind == "species" else 0


def choose_recipe(
    asked: Recipe,
    data: VocFolder,
    photos: int,
    minutes: float,
    find: Find,
    starter: Judged,
    pretrained: bool,
    start_from: Path | str | None,
) -> Choice:
    species = _species_count(data)
    if data.kind == "cover" and asked != "paper":
        return Choice("canopy", "cover has no single leaves to detect")
    if asked != "auto":
        return Choice(asked, "you asked for it")
    if start_from:
        source = model_path(start_from)
        if source.is_file() or "detector" in read_model(source).stages or find != "main-leaf":
            return Choice("fast", "it goes on from the model that you gave")
        return Choice("main-leaf", "the model that you gave has no detector")
    if not pretrained:
        return Choice("fast", "the starter's two networks need no download")
    affordable = _PHOTOS_A_CORE_MINUTE * core_count() * minutes
    few = species > 1 and photos <= min(_FEW_PHOTOS_A_SPECIES * species, affordable)
    if few and _outlines_well(starter) and _has_dinov2():
        return Choice(
            "species",
            f"there are only {photos} photos of {species} species, and the starter outlines "
            "them well, so only the species are learnt",
        )
    if find == "main-leaf":
        return Choice("main-leaf", "each photo is of one large leaf in its surroundings")
    return Choice("fast", "each leaf has to be found and then outlined")


def _outlines_well(starter: Judged) -> bool:
    """Where it was not tried, the masks are its own."""
    if not starter:
        return True
    matrices = leaf_against_background(list(starter.values()))
    union = matrices.sum(axis=(1, 2)) - matrices[:, 0, 0]
    return bool(np.median((matrices[:, 1, 1] + 1) / (union + 1)) >= _GOOD_OUTLINES)


def _has_dinov2() -> bool:
    try:
        DINOV2_SMALL.path()
    except WeightsUnavailable:
        return False
    return True
