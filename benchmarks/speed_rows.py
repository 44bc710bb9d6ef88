"""The comparisons of speed.py. Each gives one or more rows of its table."""

import json
import sys
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from comparing import Command, Row, Timed, best_of, ours, peer, timed, versus
from timing import time_command
from workbench import HERE, TWELVE_MP, Workbench, script

from leaf_mmplugin.formats.voc.folder import PHOTOS

# Enough photos that the noise of a command's start does not decide its time a photo.
COPIES_OF_VAL = 4


def paper(bench: Workbench) -> Iterator[Row]:
    model, data = bench.paper_model(), bench.large_species_data()
    stock = peer("stock_pipeline", "run", bench.stock_weights(model))
    us = timed(bench, ours(model), bench.copies(data / PHOTOS, COPIES_OF_VAL))
    them = timed(bench, stock, bench.copies(data / PHOTOS, 1))
    work = "`predict`, the paper's networks, 12 MP, CPU"
    yield versus(work, "stock pipeline", us, them, 10, data)


def stock(bench: Workbench) -> Iterator[Row]:
    model, photos = bench.fast_model(), bench.copies(bench.bracol / "images/val", COPIES_OF_VAL)
    weights, truth = bench.stock_weights(model), bench.bracol / "annotations/val"
    us = timed(bench, ours(model), photos)
    them = timed(bench, peer("stock_pipeline", "run", weights), photos, 1)
    yield versus("`predict`, `fast`, bracol", "stock pipeline", us, them, None, truth)
    cold = best_of(peer("one_photo", weights), min(photos.iterdir()), bench.scratch / "cold")
    memory = us.one.peak_mb, cold.peak_mb
    yield Row("First result", "MMSeg on one photo", "s", us.one.seconds, cold.seconds, 3, memory)


def unet(bench: Workbench) -> Iterator[Row]:
    yield from _against(bench, {"smp's U-Net": peer("unet", "run", bench.peer_model("unet"))})


def yolo(bench: Workbench) -> Iterator[Row]:
    weights = bench.peer_model("yolo_seg") / "weights"
    forms = {
        "YOLOv8n-seg": "last_openvino_model",
        "YOLOv8n-seg in int8": "last_int8_openvino_model",
    }
    yield from _against(
        bench, {title: peer("yolo_seg", "run", weights / form) for title, form in forms.items()}
    )


def _against(bench: Workbench, peers: dict[str, Command]) -> Iterator[Row]:
    """Only a peer in int8 meets our int8 copies."""
    photos = bench.copies(bench.bracol / "images/val", COPIES_OF_VAL)
    for title, command in peers.items():
        runtime = "auto" if "int8" in title else "openvino"
        us = timed(bench, ours(bench.fast_model(), "--runtime", runtime), photos)
        them, truth = timed(bench, command, photos), bench.bracol / "annotations/val"
        yield versus(f"`predict --runtime {runtime}`, `fast`, bracol", title, us, them, 2, truth)
        if runtime == "auto":
            us = timed(bench, ours(bench.packed_model()), photos)
            yield versus("`predict`, `fast` after `pack --data`", title, us, them, 2, truth)


def limit(bench: Workbench) -> Iterator[Row]:
    photos = bench.copies(bench.large_bracol(), COPIES_OF_VAL)
    us = timed(bench, ours(bench.fast_model()), photos)
    them = timed(bench, peer("decode_and_write", min((us.masks / "masks").iterdir())), photos)
    yield versus("`predict`, `fast`, 12 MP", "decoding and writing alone", us, them, 1 / 1.3)


def training(bench: Workbench) -> Iterator[Row]:
    data, result = bench.large_species_data(), bench.scratch / "steps.json"
    peaks, times, waiting = [], [], []
    for trainer in ("ours", "stock"):
        peaks.append(time_command(*script("training_steps"), data, trainer, result).peak_mb)
        figures = json.loads(result.read_text())
        times.append(1000 * figures["seconds_a_sample"])
        waiting.append(figures["waiting"])
    yield Row(
        "Training the paper's segmenter, 12 MP, CPU",
        "MMSeg's pipeline",
        "ms a sample",
        times[0],
        times[1],
        target=5,
        peak_mb=(peaks[0], peaks[1]),
        note="waiting for data {:.0%} and {:.0%} of a step".format(*waiting),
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
    yield Row("BF score, 12 MP", "SciPy", "ms", 1000 * seconds[0], 1000 * seconds[1], 20, note=note)


def scaling(bench: Workbench) -> Iterator[Row]:
    many, few = (
        timed(bench, ours("starter"), bench.drawn_data((240, 240), 1, count) / PHOTOS, 1)
        for count in (1000, 100)
    )
    yield versus("`predict`, starter, 1000 frames", "100 frames", many, few, 1)


def interfaces(bench: Workbench) -> Iterator[Row]:
    """The command also writes all its files, and tools/test.py reads and scores true masks."""
    code = "import sys, leaf_mmplugin.apis as apis; apis.LeafInferencer('starter')(sys.argv[1])"
    for size, leaves, count in (
        ((240, 240), 1, 100),
        ((1632, 1224), 1, 40),
        ((1632, 1224), 50, 12),
        (TWELVE_MP, 1, 20),
        (TWELVE_MP, 50, 12),
    ):
        data = bench.drawn_data(size, leaves, count)
        work = f"`predict`, starter, {size[0]} x {size[1]}, up to {leaves} a photo"
        us = timed(bench, ours("starter"), data / PHOTOS, 1)
        python = timed(bench, lambda one, _: (sys.executable, "-c", code, one), data / PHOTOS, 1)
        yield versus(work, "`LeafInferencer`", us, python, None)
        yield versus(work, "tools/test.py", us, _timed_test(bench, data, count), None)


def _timed_test(bench: Workbench, data: Path, count: int) -> Timed:
    call = sys.executable, HERE.parent / "tools/test.py", "fit/fast_segmenter.py", "starter"
    flags = "--data", data, "--work-dir", bench.scratch / "test", "--cfg-options"
    one, whole = (
        time_command(*call, *flags, f"test_dataloader.dataset.indices={n}") for n in (1, count)
    )
    return Timed(one, whole, count, bench.scratch / "test")


ROWS = {
    row.__name__: row
    for row in (paper, stock, unet, yolo, limit, training, bf, scaling, interfaces)
}
