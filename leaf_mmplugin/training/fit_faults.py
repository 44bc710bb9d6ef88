"""What is wrong with a fitted model, each with what to do about it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from leaf_mmplugin.measure.intervals import paired_interval
from leaf_mmplugin.training.held_out import Judged, leaf_against_background

__all__ = ["Fault", "against_the_starter", "of_classes", "of_detector", "of_losses"]

_AS_GOOD_AS_NEVER = 0.01  # of a class's pixels
_FEW_FOUND = 90
_CLEARLY_WORSE, _FAR_WORSE = 1, 8  # points of IoU
_STILL_FALLING = 0.8
_FEWEST_STEPS = 40
_NAMES_SHOWN = 8


@dataclass(frozen=True)
class Fault:
    """With a `grave` one, the model is not recommended."""

    text: str
    grave: bool = False


def of_classes(classes: list[str], judged: Judged) -> list[Fault]:
    if not judged:
        return []
    confusion = sum(one.confusion for one in judged.values())
    true, right = np.sum(confusion, axis=1), np.diag(confusion)
    faults = []
    if missed := _listed(classes, (true > 0) & (right <= _AS_GOOD_AS_NEVER * true)):
        text = f"The model never finds {missed}. Label more photos of it, or give more --minutes."
        faults.append(Fault(text, grave=True))
    if unseen := _listed(classes, true == 0):
        text = f"None of the scored photos shows {unseen}, so the score says nothing about it."
        faults.append(Fault(f"{text} Add photos of it to the val list."))
    return faults


def of_detector(scores: dict[str, float]) -> list[Fault]:
    recall, precision = scores.get("recall", 100), scores.get("precision", 100)
    advice = "Give more --minutes, and check that every leaf in your photos is labelled."
    faults = []
    if recall < _FEW_FOUND:
        text = f"The detector misses {100 - recall:.0f}% of the leaves. {advice}"
        faults.append(Fault(text, grave=recall < 50))
    if precision < _FEW_FOUND:
        text = f"Of what the detector finds, {100 - precision:.0f}% is no labelled leaf."
        faults.append(Fault(text if faults else f"{text} {advice}"))
    return faults


def of_losses(losses: Sequence[float]) -> list[Fault]:
    """Any loss falls a little while the learning rate is lowered."""
    if not losses:
        return []
    if len(losses) < _FEWEST_STEPS:
        return [Fault(f"The time allowed only {len(losses)} steps. Give more --minutes.")]
    *_, before, last = (float(np.mean(part)) for part in np.array_split(losses, 4))
    if last >= _STILL_FALLING * before:
        return []
    text = f"The loss was still falling, by {1 - last / before:.0%} in the last quarter."
    return [Fault(f"{text} More --minutes may give a better model.")]


def against_the_starter(model: Judged, starter: Judged) -> list[Fault]:
    """The starter knows no classes, so both are judged on leaf against background.

    A model that tells classes apart is still of use with outlines that are a little worse.
    """
    if not (names := [name for name in starter if name in model]):
        return []
    both = [leaf_against_background([one[name] for name in names]) for one in (model, starter)]
    ours, theirs = (
        100 * one[:, 1, 1].sum() / max(1, (one.sum() - one[:, 0, 0].sum())) for one in both
    )
    beyond_chance = paired_interval(*both)[1] < 0
    if theirs - ours < (_CLEARLY_WORSE if beyond_chance else _FAR_WORSE):
        return []
    text = (
        f"The starter outlines these leaves better: its IoU is {theirs:.1f} and this model's "
        f"{ours:.1f}, on the same {len(names)} photos. Give `fit` more photos or --minutes, or "
        "use `leafseg predict` without --model where only the outlines matter."
    )
    has_classes = len(model[names[0]].confusion) > 2
    return [Fault(text, grave=not has_classes or theirs - ours >= _FAR_WORSE)]


def _listed(classes: list[str], chosen: Iterable[bool]) -> str:
    names = [name for name, is_chosen in zip(classes, chosen, strict=True) if is_chosen]
    more = len(names) - _NAMES_SHOWN
    return ", ".join(names[:_NAMES_SHOWN]) + f" and {more} more" * (more > 0)
