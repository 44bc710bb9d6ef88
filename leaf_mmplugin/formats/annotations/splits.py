"""Which photos train, validate and test: as given, or dealt out by class."""

import random
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

__all__ = ["Written", "make_split"]

_SHARES = {"train": 8, "val": 1, "test": 1}


@dataclass(frozen=True)
class Written:
    """A photo in the new data set, and what decides its split."""

    name: str
    split: str | None
    fingerprint: bytes
    class_ids: frozenset[int]


def make_split(photos: Sequence[Written], seed: int) -> tuple[dict[str, list[str]], str]:
    """The names in each split, and how it came about."""
    given = {photo.name: photo.split or "train" for photo in photos}
    if set(given.values()) == {"train"} or "train" not in given.values():
        splits, how = _deal(photos, _SHARES, seed), f"8:1:1 by class, seed {seed}"
    elif "val" not in given.values():
        training = [photo for photo in photos if given[photo.name] == "train"]
        splits = given | _deal(training, {"train": 8, "val": 1}, seed)
        how = f"as given, with val drawn from train, seed {seed}"
    else:
        splits, how = given, "as given"
    return {split: [name for name in given if splits[name] == split] for split in _SHARES}, how


def _deal(photos: Sequence[Written], shares: dict[str, int], seed: int) -> dict[str, str]:
    """Deal the photos out class by class, each under its rarest class, with its copies."""
    frequency = Counter(class_id for photo in photos for class_id in photo.class_ids)
    copies = defaultdict(list)
    for photo in sorted(photos, key=lambda photo: photo.name):
        copies[photo.fingerprint].append(photo)
    by_class = defaultdict(list)
    for group in copies.values():
        rarest = min(((frequency[each], each) for each in group[0].class_ids), default=(0, 0))
        by_class[rarest].append(group)

    splits: dict[str, str] = {}
    sizes: Counter[str] = Counter()
    shuffler, total = random.Random(seed), sum(shares.values())
    for _, groups in sorted(by_class.items()):
        shuffler.shuffle(groups)
        for place, group in enumerate(groups):
            due = len(splits) + len(group)
            split = max(shares, key=lambda split: shares[split] * due - sizes[split] * total)
            if place == 0:  # a class that is not trained on cannot be learnt
                split = "train"
            sizes[split] += len(group)
            splits |= {photo.name: split for photo in group}
    if not sizes["val"] and len(copies) > 1:
        last = by_class[max(by_class)][-1]
        splits |= {photo.name: "val" for photo in last}
    return splits
