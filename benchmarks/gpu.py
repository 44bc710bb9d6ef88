"""Times us and the stock libraries on one GPU. It draws its data, and trains its networks on them.

    python benchmarks/gpu.py [--profile]

It needs no network. Each side may use all cores, and both compute in the same precision.
"""

import argparse
import cProfile
import os
import pstats
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from unittest.mock import patch

import cv2
import numpy as np
import torch
from comparing import TABLE_HEAD, Row
from drawn_species import write_data
from peers import stock_pipeline
from PIL import Image
from training_steps import time_steps
from widening import widen
from workbench import TWELVE_MP

from leaf_mmplugin import apis
from leaf_mmplugin.core.parallel import core_count
from leaf_mmplugin.deploy.loading import load_pipeline
from leaf_mmplugin.formats.images.photos import Photo
from leaf_mmplugin.formats.model_folder import read_model
from leaf_mmplugin.formats.voc.folder import VocFolder
from leaf_mmplugin.inference.runtimes.pytorch import TorchNetwork
from leaf_mmplugin.models.stored import load_graph
from leaf_mmplugin.sample.scenes import draw_scene

DEVICE = "cuda"
TRAIN_PHOTOS, VAL_PHOTOS = 120, 16
WARM_UP = 40  # more batches than the loaders' queues hold
OUR_STEPS, STOCK_STEPS, DETECTOR_STEPS = 500, 48, 300
OUR_COPIES, STOCK_COPIES = 32, 2  # so that each side runs for some seconds
FRAMES = 100
LEAST_AGREEMENT = 0.9
DIFFERENT = "THE MASKS DIFFER"
QUIET = {"log_level": "ERROR"}


def training(data: Path, work: Path, profile: bool) -> Row:
    ours = time_steps(data, "ours", WARM_UP, OUR_STEPS, work / "segmenter", profile)
    theirs = time_steps(data, "stock", WARM_UP, STOCK_STEPS, work / "stock")
    times = [1000 * side["seconds_a_sample"] for side in (ours, theirs)]
    note = f"waiting for data {ours['waiting']:.0%} and {theirs['waiting']:.0%} of a step"
    title = "Training the paper's segmenter, 12 MP, bf16"
    return Row(title, "MMSeg's pipeline", "ms a sample", times[0], times[1], 8, note=note)


def train_detector(data: Path, work: Path) -> Path:
    """A YOLOv8m, widened from a briefly trained YOLOv8n."""
    loop = dict(type="IterBasedTrainLoop", max_iters=DETECTOR_STEPS, val_interval=DETECTOR_STEPS)
    options = QUIET | {
        "train_cfg": dict(loop, _delete_=True),
        "train_dataloader.batch_size": 8,
        "train_dataloader.dataset.pipeline.1.mosaic": False,
        "optim_wrapper.optimizer": dict(_delete_=True, type="AdamW", lr=0.002, weight_decay=0.01),
        "param_scheduler": [dict(type="PolyLR", by_epoch=False)],
        "custom_hooks": [],
        "env_cfg.cudnn_benchmark": False,
    }
    narrow = work / "narrow"
    apis.train("leaf/yolov8m.py", data, work_dir=narrow, start_from="starter", options=options)
    widen(narrow, (640, 640), work / "detector")
    return work / "detector"


def train_canopy_network(data: Path, work: Path) -> Path:
    """A few steps, so that its batch statistics are those of pictures."""
    options = QUIET | {"train_cfg.max_epochs": 1, "val_dataloader.dataset.indices": 1}
    options["env_cfg.cudnn_benchmark"] = False
    return apis.train("canopy/thelr547v1.py", data, work_dir=work / "canopy", options=options)


def prediction(data: Path, work: Path, model: Path, profile: bool) -> Row:
    photos = [sample.photo for sample in VocFolder(data).samples("val")]
    stock_pipeline.prepare(model, work / "stock_weights")

    def ours(folder: Path, out: Path) -> None:
        apis.predict([folder], model=model, out=out, device=DEVICE)

    def theirs(folder: Path, out: Path) -> None:
        stock_pipeline.run(work / "stock_weights", folder, out)

    us = ms_a_photo(ours, photos, OUR_COPIES, work / "ours")
    them = ms_a_photo(theirs, photos, STOCK_COPIES, work / "theirs")
    if profile:
        profile_prediction(model, photos, work / "profiled")
    folders = work / "ours/0/out/masks", work / "theirs/0/out"
    masks = [[read_mask(folder / f"{one}.png") for one in range(len(photos))] for folder in folders]
    exact = load_pipeline(model, device=DEVICE, runtime="pytorch")(list(map(Photo, photos)))
    with_stock = agreement(masks[0], masks[1])
    with_fp32 = agreement(masks[0], [found.mask for found in exact])
    note = f"our leaf pixels have an IoU of {with_stock:.3f} with theirs, {with_fp32:.4f} with fp32"
    title = "`predict`, the paper's networks, 12 MP, 40 species, fp16"
    if not min(with_stock, with_fp32) >= LEAST_AGREEMENT:
        note = f"{DIFFERENT}: {note}"
    return Row(title, "stock pipeline", "ms a photo", us, them, 10, note=note)


def ms_a_photo(
    predict: Callable[[Path, Path], None], photos: Sequence[Path], copies: int, work: Path
) -> float:
    """The first run warms up. The second has one photo, and its time for loading is taken off."""
    seconds = []
    for run, chosen in enumerate([photos, photos[:1], [*photos] * copies]):
        folder = work / str(run) / "photos"
        folder.mkdir(parents=True)
        for index, photo in enumerate(chosen):
            os.link(photo, folder / f"{index}.jpg")
        start = time.perf_counter()
        predict(folder, folder.with_name("out"))
        seconds.append(time.perf_counter() - start)
    print(f"{work.name}: 1 photo takes {seconds[1]:.1f} s, and {len(chosen)} take {seconds[2]:.1f}")
    return 1000 * (seconds[2] - seconds[1]) / (len(chosen) - 1)


def profile_prediction(model: Path, photos: Sequence[Path], out: Path) -> None:
    """In one thread, as the stages of several would overlap."""
    module = import_module("leaf_mmplugin.apis.predict")
    with patch.object(module, "map_in_threads", lambda work, items, _=1: map(work, items)):
        profile = cProfile.Profile()
        profile.runcall(apis.predict, photos, model=model, out=out, device=DEVICE)
    print(f"The sums of {len(photos)} photos:")
    pstats.Stats(profile).sort_stats("cumtime").print_stats("leaf_mmplugin", 60)


def read_mask(path: Path) -> np.ndarray:
    with Image.open(path) as picture:
        return np.asarray(picture)


def agreement(masks: Sequence[np.ndarray], others: Sequence[np.ndarray]) -> float:
    pairs = [(one > 0, other > 0) for one, other in zip(masks, others, strict=True)]
    both = sum(np.count_nonzero(one & other) for one, other in pairs)
    return both / max(1, sum(np.count_nonzero(one | other) for one, other in pairs))


def frame(model: Path) -> Row:
    """From an RGB array to a mask. Eager PyTorch runs in whichever precision is faster for it."""
    frames = [draw_scene(seed, (240, 240)).rgb for seed in range(10)] * (FRAMES // 10)
    pipeline = load_pipeline(model, device=DEVICE)
    graph = load_graph(read_model(model).stages["segmenter"], "segmenter", DEVICE)
    graph.traceable = False  # which keeps it from being recorded
    networks = {"fp32": TorchNetwork(graph), "fp16": TorchNetwork(graph, half=True)}
    pipelines = {"ours": pipeline} | {
        name: replace(pipeline, outliner=replace(pipeline.outliner, network=network))  # type: ignore[type-var]
        for name, network in networks.items()
    }
    times, masks = {}, {}
    for name, run in pipelines.items():
        seconds = []
        for pixels in frames:
            start = time.perf_counter()
            (found,) = run([Photo(pixels)])
            seconds.append(time.perf_counter() - start)
        times[name], masks[name] = 1000 * statistics.median(seconds), found.mask
    note = f"eager takes {times['fp32']:.1f} ms in fp32 and {times['fp16']:.1f} in fp16; "
    note += f"{np.mean(masks['ours'] == masks['fp32']):.2%} of our pixels equal those of fp32"
    eager = min(times["fp32"], times["fp16"])
    title = "ThelR547v1, a 240 px frame, fp16"
    return Row(title, "PyTorch eager", "ms a frame", times["ours"], eager, 4, note=note)


def measure(work: Path, profile: bool) -> Iterator[Row]:
    data, seeds = work / "data", range(TRAIN_PHOTOS + VAL_PHOTOS)
    write_data(data, TWELVE_MP, dict(train=seeds[:TRAIN_PHOTOS], val=seeds[TRAIN_PHOTOS:]))
    yield training(data, work, profile)
    detector, canopy = train_detector(data, work), train_canopy_network(data, work)
    # MMEngine has changed both of these, and prediction is to run as in a new process.
    cv2.setNumThreads(-1)
    torch.backends.cudnn.benchmark = False
    yield frame(canopy)
    model = apis.pack(work / "segmenter", detector=detector, out=work / "model")
    yield prediction(data, work, model, profile)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--profile", action="store_true", help="also say where our time goes")
    flags = parser.parse_args()
    if not torch.cuda.is_available():
        parser.error("PyTorch finds no CUDA GPU.")
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        os.environ["LEAFSEG_CACHE"] = str(Path(folder, "cache"))
        for row in measure(Path(folder), flags.profile):
            print(row.line(), flush=True)
            rows.append(row)
    print(f"\n{torch.cuda.get_device_name()}, {core_count()} cores, PyTorch {torch.__version__}\n")
    print(TABLE_HEAD, *(row.line() for row in rows), sep="\n")
    if any(row.note.startswith(DIFFERENT) for row in rows):
        raise SystemExit("The masks of the two sides differ, so their times cannot be compared.")


if __name__ == "__main__":
    main()
