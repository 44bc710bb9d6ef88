"""The `species` recipe: a ridge regression on frozen DINOv2, which has a closed form."""

import time
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from leaf_mmplugin.core.errors import InputError
from leaf_mmplugin.core.parallel import core_count, in_batches, map_in_threads
from leaf_mmplugin.core.progress import track
from leaf_mmplugin.core.regions import leaf_boxes, main_class
from leaf_mmplugin.core.sampling import spread
from leaf_mmplugin.datasets.photos import open_sample
from leaf_mmplugin.deploy.species import species_pipeline
from leaf_mmplugin.formats.voc.folder import Sample, VocFolder
from leaf_mmplugin.inference.pipeline import Pipeline
from leaf_mmplugin.inference.runtimes import Network
from leaf_mmplugin.inference.species import SpeciesTable, portraits, summaries, unit
from leaf_mmplugin.training.held_out import Division, Judged, folds_of, judge

__all__ = ["Example", "learn_species", "train_species"]

_RIDGE = 0.05  # for each view of a leaf
_SHARPNESS = 10  # a lead of 0.3 in the regression then gives odds of 20 to 1
_TIMES_THE_USUAL_DISTANCE = 1.6
_MOST_VIEWS, _MOST_LEAVES_A_PHOTO = 8, 4
_SHARE_FOR_LEARNING = 0.5
_FOLDS, _FEWEST_TO_SCORE = 10, 16


@dataclass(frozen=True)
class Example:
    """One leaf. `summaries` has a row for each view of it."""

    photo: str
    class_id: int
    summaries: np.ndarray


def train_species(
    data: VocFolder, division: Division, starter: Pipeline, summariser: Network, deadline: float
) -> tuple[SpeciesTable, Judged]:
    """With little time it takes fewer views of each leaf, and scores fewer photos."""
    seconds = _SHARE_FOR_LEARNING * (deadline - time.monotonic())
    examples = _examples(data, division.train + division.copies, summariser, seconds)
    species = len(data.classes) - 1
    judged: Judged = {}
    order = np.random.default_rng(0).permutation(len(division.val))
    folds = in_batches([division.val[place] for place in order], _FEWEST_TO_SCORE)
    for fold in folds if division.val else folds_of(division.train, _FOLDS):
        if len(judged) >= _FEWEST_TO_SCORE and time.monotonic() > deadline:
            break
        left_out = {sample.name for sample in (*fold, *division.copies)}
        if others := [one for one in examples if one.photo not in left_out]:
            table = learn_species(others, species)
            pipeline = species_pipeline(data.classes, table, starter, summariser)
            judged |= judge(pipeline, fold, len(data.classes))
    return learn_species(examples, species), judged


def _examples(
    data: VocFolder, samples: list[Sample], summariser: Network, seconds: float
) -> list[Example]:
    def look(sample: Sample, views: int) -> list[Example]:
        photo, mask, objects = open_sample(sample, len(data.classes), data.kind)
        return [
            Example(
                sample.name,
                main_class(mask, objects, *leaf),
                summaries(summariser, portraits(photo, objects, *leaf), views),
            )
            for leaf in spread(list(leaf_boxes(objects).items()), _MOST_LEAVES_A_PHOTO)
        ]

    look(samples[0], 1)  # the first run also compiles the network
    probes, start = spread(samples, 2 * core_count()), time.monotonic()
    list(map_in_threads(lambda sample: look(sample, 1), probes))
    for_one_view = len(samples) * (time.monotonic() - start) / len(probes)
    views = int(np.clip(seconds / max(for_one_view, 1e-9), 1, _MOST_VIEWS))
    looked = map_in_threads(lambda sample: look(sample, views), samples)
    examples = [one for found in track(looked, "Learning species", len(samples)) for one in found]
    if not examples:
        raise InputError(f"{data.root}: its training masks hold no leaves. Run `leafseg check`.")
    return examples


def learn_species(examples: Sequence[Example], species: int) -> SpeciesTable:
    """Each species weighs the same, however many leaves it has. One without any is never named."""
    views = len(examples[0].summaries)
    features = np.vstack([one.summaries for one in examples]).astype(float)
    members = np.eye(species)[[one.class_id - 1 for one in examples]]
    counts = members.sum(axis=0)
    targets = members.repeat(views, axis=0)
    weights = targets @ (counts[counts > 0].mean() / np.maximum(counts, 1))
    centre, usual = (np.average(one, axis=0, weights=weights) for one in (features, targets))
    weighted = (features - centre).T * weights
    gram = weighted @ (features - centre) + _RIDGE * views * np.eye(len(centre))
    slopes = np.linalg.solve(gram, weighted @ (targets - usual)).T
    biases = np.where(counts, usual - slopes @ centre, -np.inf)
    directions, farthest = _neighbourhoods(examples, members)
    parts = _SHARPNESS * slopes, _SHARPNESS * biases, directions, farthest
    return SpeciesTable(*(np.array(part, np.float32, order="C") for part in parts))


def _neighbourhoods(examples: Sequence[Example], members: np.ndarray) -> tuple[np.ndarray, float]:
    """A leaf's usual distance is that from the leaves of its species on the other photos."""
    leaves = unit(np.array([one.summaries.mean(axis=0) for one in examples]))
    photos = np.unique([one.photo for one in examples], return_inverse=True)[1]
    species = members.argmax(axis=1)
    sums = members.T @ leaves
    distances = []
    for leaf, photo, own in zip(leaves, photos, species, strict=True):
        elsewhere = sums[own] - leaves[(photos == photo) & (species == own)].sum(axis=0)
        if np.linalg.norm(elsewhere) > 0.5:
            distances.append(1 - leaf @ unit(elsewhere))
    return unit(sums), _TIMES_THE_USUAL_DISTANCE * float(np.mean(distances or [np.inf]))
