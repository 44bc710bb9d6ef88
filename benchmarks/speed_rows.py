"""The comparisons of speed.py. Each gives one or more rows of its table."""

import json
import shutil
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from timing import LEAFSEG, Cost, time_command
from workbench import TWELVE_MP, Workbench, script

from leaf_mmplugin.apis import score

REPEATS = 2
Command = Callable[[Path, Path], tuple[object, ...]]
"""From a folder of photos and an output folder to the words of a command."""


@dataclass(frozen=True)
class Row:
    """`ratio` is theirs over ours, so above 1 we are ahead."""

    work: str
    against: str
    unit: str
    ours: float
    theirs: float
    target: float | None
    peak_mb: tuple[float, float] | None = None
    note: str = ""

    @property
    def ratio(self) -> float:
        return self.theirs / self.ours


@dataclass(frozen=True)
class Timed:
    """A command on one photo and on a whole folder; the difference leaves its start out."""

    one: Cost
    whole: Cost
    count: int
    masks: Path

    @property
    def ms_a_photo(self) -> float:
        return 1000 * (self.whole.seconds - self.one.seconds) / (self.count - 1)


def ours(model: Path | str) -> Command:
    return lambda photos, out: (*LEAFSEG, "predict", photos, "--model", model, "--out", out)


def peer(name: str, *words: object) -> Command:
    return lambda photos, out: (*script(f"peers/{name}"), *words, photos, out)


def best_of(command: Command, photos: Path, out: Path, repeats: int = REPEATS) -> Cost:
    costs = []
    for _ in range(repeats):
        shutil.rmtree(out, ignore_errors=True)
        costs.append(time_command(*command(photos, out)))
    return min(costs, key=lambda cost: cost.seconds)


def timed(bench: Workbench, command: Command, photos: Path, repeats: int = REPEATS) -> Timed:
    """The runs on one photo come first, and so also fill the caches."""
    scratch, files = Path(tempfile.mkdtemp(dir=bench.folder / "scratch")), sorted(photos.iterdir())
    (scratch / "one").mkdir()
    shutil.copy(files[0], scratch / "one")
    one = best_of(command, scratch / "one", scratch / "masks")
    whole = best_of(command, photos, scratch / "masks", repeats)
    return Timed(one, whole, len(files), scratch / "masks")


def versus(
    work: str, against: str, us: Timed, them: Timed, target: float, truth: Path | None
) -> Row:
    note = f"{us.count} photos take {us.whole.seconds:.1f} and {them.whole.seconds:.1f} s"
    if truth:
        first, second = (score(one.masks, truth).summary() for one in (us, them))
        for name in ("mIoU", "mBF"):
            note += f"; {name} {first[name]:.2f} and {second[name]:.2f}"
    memory = us.whole.peak_mb, them.whole.peak_mb
    return Row(work, against, "ms a photo", us.ms_a_photo, them.ms_a_photo, target, memory, note)


def paper(bench: Workbench) -> Iterator[Row]:
    model, data = bench.paper_model(), bench.large_species_data()
    stock = peer("stock_pipeline", "run", bench.stock_weights(model))
    us, them = (timed(bench, one, data / "JPEGImages", 1) for one in (ours(model), stock))
    yield versus("`predict`, the paper's networks, 12 MP", "stock pipeline", us, them, 10, data)


def stock(bench: Workbench) -> Iterator[Row]:
    model, photos = bench.fast_model(), bench.bracol / "images/val"
    weights, truth = bench.stock_weights(model), bench.bracol / "annotations/val"
    us = timed(bench, ours(model), photos)
    them = timed(bench, peer("stock_pipeline", "run", weights), photos)
    yield versus("`predict`, `fast`, bracol", "stock pipeline", us, them, 3, truth)
    cold = best_of(peer("one_photo", weights), min(photos.iterdir()), bench.folder / "scratch/cold")
    memory = us.one.peak_mb, cold.peak_mb
    yield Row("First result", "MMSeg on one photo", "s", us.one.seconds, cold.seconds, 3, memory)


def _beside_peer(bench: Workbench, name: str, title: str) -> Iterator[Row]:
    photos, truth = bench.bracol / "images/val", bench.bracol / "annotations/val"
    commands = ours(bench.fast_model()), peer(name, "run", bench.peer_model(name))
    us, them = (timed(bench, command, photos) for command in commands)
    yield versus("`predict`, `fast`, bracol", title, us, them, 2, truth)


def unet(bench: Workbench) -> Iterator[Row]:
    return _beside_peer(bench, "unet", "smp's U-Net")


def yolo(bench: Workbench) -> Iterator[Row]:
    return _beside_peer(bench, "yolo_seg", "YOLOv8n-seg")


def limit(bench: Workbench) -> Iterator[Row]:
    us = timed(bench, ours(bench.fast_model()), bench.large_bracol())
    mask = min((us.masks / "masks").iterdir())
    them = timed(bench, peer("decode_and_write", mask), bench.large_bracol())
    yield versus("`predict`, `fast`, 12 MP", "decoding and writing alone", us, them, 1 / 3, None)


def training(bench: Workbench) -> Iterator[Row]:
    result, costs, figures = bench.folder / "scratch/steps.json", [], []
    for trainer in ("ours", "stock"):
        costs.append(
            time_command(*script("training_steps"), bench.large_species_data(), trainer, result)
        )
        figures.append(json.loads(result.read_text()))
    us, them = (1000 * one["seconds_a_sample"] for one in figures)
    note = "waiting for data {:.0%} and {:.0%} of a step".format(
        *(one["waiting"] for one in figures)
    )
    memory, target = (costs[0].peak_mb, costs[1].peak_mb), 8 if on_gpu() else 2
    yield Row(
        "Training the paper's segmenter, 12 MP",
        "MMSeg's pipeline",
        "ms a sample",
        us,
        them,
        target,
        memory,
        note,
    )


def fit(bench: Workbench) -> Iterator[Row]:
    def scores(command: Command) -> dict[str, float]:
        best_of(command, bench.bracol / "images/val", bench.folder / "scratch/fit", 1)
        return score(bench.folder / "scratch/fit", bench.bracol / "annotations/val").summary()

    them = scores(peer("unet", "run", bench.peer_model("unet")))
    for share, target in ((1, 1.25), (0.5, 1)):
        us = scores(ours(bench.fast_model(share)))
        work, against = (
            f"`fit --minutes {share * bench.minutes:g}`",
            f"U-Net in {bench.minutes:g} minutes",
        )
        note = f"mBF {us['mBF']:.2f} and {them['mBF']:.2f}"
        yield Row(
            work, against, "100 - mIoU", 100 - us["mIoU"], 100 - them["mIoU"], target, None, note
        )


def bf(_: Workbench) -> Iterator[Row]:
    from drawn_species import CLASSES, scene_of_size
    from peers.scipy_bf import scipy_bf_scores

    from leaf_mmplugin.measure.bfscore import bf_scores

    true = scene_of_size(0, TWELVE_MP, leaves=5).mask
    seconds, values = [], []
    for scores in (bf_scores, scipy_bf_scores):
        predicted, start = np.roll(true, 45, axis=1), time.perf_counter()
        values.append(scores(predicted, true, len(CLASSES)))
        seconds.append(time.perf_counter() - start)
    present, difference = np.sum(~np.isnan(values[1])), np.nanmax(np.abs(values[0] - values[1]))
    note = f"{present} of {len(CLASSES)} classes present; values differ by {difference:.1g}"
    yield Row(
        "BF score, 12 MP", "SciPy", "ms", 1000 * seconds[0], 1000 * seconds[1], 20, None, note
    )


def scaling(bench: Workbench) -> Iterator[Row]:
    few, many = (
        timed(bench, ours("starter"), bench.drawn_photos((240, 240), 1, n), 1) for n in (100, 1000)
    )
    note = f"{many.whole.seconds:.1f} and {few.whole.seconds:.1f} s in all"
    memory = many.whole.peak_mb, few.whole.peak_mb
    yield Row(
        "`predict`, starter, 1000 frames",
        "100 frames",
        "ms a photo",
        many.ms_a_photo,
        few.ms_a_photo,
        1,
        memory,
        note,
    )


def interfaces(bench: Workbench) -> Iterator[Row]:
    """`LeafInferencer` keeps its masks in memory, where the command also writes all its files."""
    code = "import sys, leaf_mmplugin.apis as apis; apis.LeafInferencer('starter')(sys.argv[1])"
    for size, leaves, count in (
        ((240, 240), 1, 60),
        ((1632, 1224), 1, 24),
        ((1632, 1224), 50, 6),
        (TWELVE_MP, 1, 12),
        (TWELVE_MP, 50, 6),
    ):
        photos = bench.drawn_photos(size, leaves, count)
        us = timed(bench, ours("starter"), photos, 1)
        them = timed(bench, lambda folder, _: (sys.executable, "-c", code, folder), photos, 1)
        work = f"`predict`, starter, {size[0]} x {size[1]}, up to {leaves} a photo"
        memory = us.whole.peak_mb, them.whole.peak_mb
        yield Row(
            work, "`LeafInferencer`", "ms a photo", us.ms_a_photo, them.ms_a_photo, None, memory
        )


def on_gpu() -> bool:
    import torch

    return torch.cuda.is_available()


ROWS = {
    row.__name__: row
    for row in (paper, stock, unet, yolo, limit, training, fit, bf, scaling, interfaces)
}
