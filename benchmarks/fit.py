"""How good, how honest and how fast the models from `leafseg fit` are.

    python benchmarks/fit.py SETS WORK [--rows ROW ...] [--seeds 3]

SETS holds medplant, bracol and plantvillage. The val photos of the first two are scored, and `fit`
sees neither them nor their copies. It validates on a twentieth of the others. Finished runs in WORK
are kept.
"""

import argparse
import csv
import json
import re
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from timing import LEAFSEG, time_command
from workbench import Workbench, script

from leaf_mmplugin.core.sampling import spread
from leaf_mmplugin.formats.images.copies import copies_among
from leaf_mmplugin.formats.images.photos import only_photos
from leaf_mmplugin.formats.masks.png import read_mask
from leaf_mmplugin.formats.voc.folder import MASKS, OBJECTS, PHOTOS, Sample, VocFolder
from leaf_mmplugin.formats.voc.origins import ORIGINS_FILE
from leaf_mmplugin.formats.voc.writer import write_index
from leaf_mmplugin.measure.agreement import agreement
from leaf_mmplugin.measure.scores import Scores, compare
from leaf_mmplugin.storage.files import list_files

FEW, STRANGERS, LESION, SECONDS_TO_TIME = 20, 40, 2, 6


@dataclass(frozen=True)
class Row:
    data: str
    minutes: float
    few: bool = False
    labelled: bool = True
    busy: bool = False
    peer: bool = False


ROWS = {
    "medplant": Row("medplant", 5),
    "medplant-unet": Row("medplant", 5, peer=True),
    "medplant-busy": Row("medplant", 5, busy=True),
    "medplant-20": Row("medplant", 2, few=True),
    "medplant-no-masks": Row("medplant", 5, labelled=False),
    "bracol-20": Row("bracol", 2, few=True),
    "bracol": Row("bracol", 10),
}


def converted(sets: Path, bench: Workbench, name: str, labelled: bool = True) -> VocFolder:
    if name == "bracol":
        return VocFolder(bench.data())
    source = sets / ("medplant" if labelled else "medplant/photos/train")
    call = *LEAFSEG, "convert", source, "--classes-from-folders", "--out"
    return VocFolder(bench.made(f"{name}_{labelled}", lambda out: time_command(*call, out)))


def given_to_fit(row: Row, whole: VocFolder, scored: list[Sample], seed: int, out: Path) -> None:
    """Without the scored photos or copies of them. The seed also chooses the few photos."""
    splits = ["train"] if row.labelled else ["train", "val", "test"]
    samples = [one for split in splits for one in whole.samples(split)]
    copies = copies_among(*([one.photo for one in some] for some in (samples, scored)))
    samples = [one for one, its in zip(samples, copies, strict=True) if not its]
    samples = [samples[place] for place in np.random.default_rng(seed).permutation(len(samples))]
    if row.few and whole.kind == "species":
        by_species: dict[int, list[Sample]] = {}
        for one in samples:
            by_species.setdefault(int(read_mask(one.mask).max()), []).append(one)
        samples = [one for alike in by_species.values() for one in alike[: FEW // len(by_species)]]
    samples = samples[:FEW] if row.few else samples
    val = [one.name for one in spread(samples, len(samples) // 20)]
    train = [one.name for one in samples if one.name not in val]
    write_index(out, whole.classes, whole.kind, dict(train=train, val=val))
    for name in (PHOTOS, MASKS, OBJECTS, ORIGINS_FILE):
        if (whole.root / name).exists():
            (out / name).symlink_to((whole.root / name).resolve())


@contextmanager
def other_work(busy: bool) -> Iterator[None]:
    spinning = subprocess.Popen([sys.executable, "-c", f"while {busy}: pass"])
    try:
        yield
    finally:
        spinning.kill()


def train(row: Row, data: Path, seed: int, model: Path) -> dict[str, Any]:
    if row.peer:
        cost = time_command(*script("peers/unet"), "train", data, model, row.minutes, seed)
        return dict(seconds=cost.seconds)
    call = *LEAFSEG, "fit", data, "--minutes", row.minutes, "--seed", seed, "--out", model
    with other_work(row.busy):
        start = time.monotonic()
        said = subprocess.check_output(list(map(str, call)), text=True)
        seconds = time.monotonic() - start
    log = (model / "training.log").read_text()
    # The lines before step 50 also hold the start of the training.
    steps = np.array(re.findall(r"[05]0/\d+\].* time: (\S+) +data_time: (\S+).*decode", log), float)
    return dict(
        seconds=seconds,
        printed=[float(one) for one in re.findall(r"(?:mIoU is|expect|(?<=\d) to) ([\d.]+)", said)],
        data_wait=100 * steps[:, 1].sum() / steps[:, 0].sum() if len(steps) else None,
        said=said,
    )


def predict(row: Row, model: Path, photos: Path, out: Path) -> float:
    shutil.rmtree(out, ignore_errors=True)
    if row.peer:
        return time_command(*script("peers/unet"), "run", model, photos, out / "masks").seconds
    return time_command(*LEAFSEG, "predict", photos, "--model", model, "--out", out).seconds


def with_one_species(mask: np.ndarray) -> np.ndarray:
    commonest = 1 + int(np.bincount(mask.ravel(), minlength=2)[1:].argmax())
    return (mask > 0).view(np.uint8) * np.uint8(commonest)


def measure(row: Row, model: Path, truth: VocFolder, bench: Workbench) -> dict[str, Any]:
    def copied(samples: list[Sample], out: Path) -> None:
        out.mkdir()
        for one in samples:
            shutil.copy(one.photo, out)

    val, out = truth.samples("val"), model.with_name("result")
    first = bench.made(f"{row.data}_first", lambda folder: copied(val[:1], folder))
    photos = bench.made(f"{row.data}_val", lambda folder: copied(val, folder))
    predict(row, model, first, out)  # converts the networks
    start, whole = predict(row, model, first, out), predict(row, model, photos, out)
    times = int(SECONDS_TO_TIME / max(whole - start, 0.5))
    if times > 1:
        whole = predict(row, model, bench.copies(photos, times), out)
    pairs = [(read_mask(out / f"masks/{one.name}.png"), read_mask(one.mask)) for one in val]
    if row.peer:  # so that it too gives each leaf one species
        pairs = [(with_one_species(found), true) for found, true in pairs]
    scores = Scores(truth.classes)
    for pair in pairs:
        scores.add(compare(*pair, len(truth.classes)))
    summary = scores.summary()
    figures = dict(mIoU=summary["mIoU"], ms=1000 * (whole - start) / (max(times, 1) * len(val) - 1))
    if truth.kind == "parts":
        shares = [[np.sum(one == LESION) / max(np.sum(one > 0), 1) for one in two] for two in pairs]
        figures["lesion_IoU"] = summary["classes"]["lesion"]["IoU"]
        figures["severity_R2"] = agreement(*np.transpose(shares))["r2"]
    return figures


def unknown_species(sets: Path, model: Path, out: Path) -> None:
    """The share of photos that are noted as unknown: of the model's own species, and of others."""
    others = spread(only_photos(list_files(sets / "plantvillage/color")), STRANGERS)
    time_command(*LEAFSEG, "predict", *others, "--model", model, "--out", out)
    shares = {}
    for name, result in dict(own_unknown=model.with_name("result"), others_unknown=out).items():
        with (result / "images.csv").open(encoding="utf-8") as table:
            rows = [row for row in csv.DictReader(table) if int(row["leaf_count"])]
        shares[name] = 100 * np.mean(["unlike the species" in row["notes"] for row in rows])
    (out / "figures.json").write_text(json.dumps(shares))


def run(sets: Path, bench: Workbench, name: str, seed: int, spin: bool) -> dict[str, Any]:
    row = ROWS[name] if spin else replace(ROWS[name], busy=False)

    def make(folder: Path) -> None:
        truth, whole = (converted(sets, bench, row.data, one) for one in (True, row.labelled))
        given_to_fit(row, whole, truth.samples("val"), seed, folder / "data")
        figures = train(row, folder / "data", seed, folder / "model")
        figures |= measure(row, folder / "model", truth, bench)
        (folder / "figures.json").write_text(json.dumps(figures, indent=2))

    folders = [bench.made(f"fit_{name}_{seed}", make)]
    if name in ("medplant", "medplant-20"):
        strangers = partial(unknown_species, sets, folders[0] / "model")
        folders.append(bench.made(f"strangers_{name}_{seed}", strangers))
    parts = (json.loads((folder / "figures.json").read_text()) for folder in folders)
    return {key: value for part in parts for key, value in part.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--rows", nargs="+", choices=ROWS, default=list(ROWS))
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument(
        "--no-spinning", action="store_true", help="for the busy row, if a core has work already"
    )
    given = parser.parse_args()
    bench = Workbench(given.sets / "bracol", given.work, 0, 0)
    bench.scratch.mkdir(parents=True, exist_ok=True)
    for name in given.rows:
        for seed in range(given.seeds):
            figures = run(given.sets, bench, name, seed, not given.no_spinning)
            figures.pop("said", None)
            shown = (f"{key} {np.round(one, 3)}" for key, one in figures.items() if one is not None)
            print(f"{name}, seed {seed}: {', '.join(shown)}", flush=True)


if __name__ == "__main__":
    main()
