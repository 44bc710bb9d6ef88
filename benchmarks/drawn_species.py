"""A stand-in for the leaf paper's data and model: 40 drawn species, one leaf a photo.

python benchmarks/drawn_species.py DATA MINUTES FOLDER    # trains the paper's networks
"""

import itertools
import sys
import time
from pathlib import Path

import cv2
import numpy as np
from widening import widen

from leaf_mmplugin import apis
from leaf_mmplugin.core.labels import resize_labels
from leaf_mmplugin.core.parallel import map_in_threads
from leaf_mmplugin.core.shipped import STARTER, shipped_config
from leaf_mmplugin.formats.images.photos import Photo
from leaf_mmplugin.formats.model_folder import weights_path
from leaf_mmplugin.formats.voc.folder import VocFolder
from leaf_mmplugin.formats.voc.writer import write_index, write_sample
from leaf_mmplugin.sample.leaves import random_species
from leaf_mmplugin.sample.scenes import DrawnScene, draw_scene
from leaf_mmplugin.training.fit_plan import Plan
from leaf_mmplugin.training.timed import timed_config, train_until

SPECIES = [random_species(np.random.default_rng(index), f"species_{index}") for index in range(40)]
CLASSES = ["background", *(species.name for species in SPECIES)]
LONGEST_DRAWN_SIDE = 1000
PLAN = Plan((320, 256), (512, 512), detector_share=0.25, validation_photos=40, window=192)


def scene_of_size(seed: int, size: tuple[int, int], leaves: int = 1) -> DrawnScene:
    """A large one is enlarged, and gets a camera's grain, which decides a JPEG's decoding time."""
    zoom = max(1, size[0] / LONGEST_DRAWN_SIDE)
    scene = draw_scene(seed, (round(size[0] / zoom), round(size[1] / zoom)), leaves, SPECIES)
    if zoom == 1:
        return scene
    grain = np.random.default_rng(seed).integers(0, 7, size[::-1], np.uint8)
    rgb = cv2.add(cv2.resize(scene.rgb, size), cv2.merge([grain] * 3))
    return DrawnScene(rgb, *(resize_labels(one, size[::-1]) for one in (scene.mask, scene.objects)))


def write_data(root: Path, size: tuple[int, int], seeds: dict[str, range]) -> None:
    def write(seed: int) -> str:
        scene = scene_of_size(seed, size)
        write_sample(root, str(seed), Photo(scene.rgb), scene.mask, None)
        return str(seed)

    splits = {split: list(map_in_threads(write, numbers)) for split, numbers in seeds.items()}
    write_index(root, CLASSES, "species", splits)


def write_repeating_data(root: Path, size: tuple[int, int], leaves: int, count: int) -> None:
    """Four different photos in turn, with the starter's classes."""
    scenes = [scene_of_size(seed, size, leaves) for seed in range(4)]
    names = [f"{index:04}" for index in range(count)]
    for name, scene in zip(names, itertools.cycle(scenes)):
        write_sample(root, name, Photo(scene.rgb), np.minimum(scene.mask, 1), scene.objects)
    write_index(root, ["background", "leaf"], "species", dict(train=names, val=names))


def train_detector(data: Path, seconds: float, folder: Path) -> None:
    """YOLOv8m for 320 px, widened from the starter's YOLOv8n after that has trained on the data."""
    cfg = timed_config("detector", "fast", VocFolder(data), PLAN)
    cfg.load_from = str(weights_path(STARTER, "detector"))
    cfg.train_cfg.validate_at, cfg.train_dataloader.batch_size = [1.0], 8
    cfg.train_dataloader.dataset.pipeline[1].scaling_ratio_range = (0.5, 1.5)  # as the paper's
    train_until(cfg, folder / "narrow", time.monotonic() + seconds)
    widen(folder / "narrow", (320, 320), folder / "detector")


def train_segmenter(data: Path, seconds: float, folder: Path) -> None:
    """The paper's, for 512 px. To get anywhere in minutes, it takes AdamW and sees windows."""
    cfg = timed_config("segmenter", "fast", VocFolder(data), PLAN)
    paper = apis.load_config(shipped_config("fit/paper_segmenter.py"), data)
    cfg.model, cfg.custom_hooks, cfg.train_cfg.validate_at = paper.model, [], [1.0]
    cfg.train_dataloader.dataset.margin = paper.train_dataloader.dataset.margin
    cfg.train_dataloader.dataset.pipeline[0].label_stride = 4
    train_until(cfg, folder / "segmenter", time.monotonic() + seconds)


if __name__ == "__main__":
    share_of = {train_detector: PLAN.detector_share, train_segmenter: 1 - PLAN.detector_share}
    for train, share in share_of.items():
        train(Path(sys.argv[1]), 60 * float(sys.argv[2]) * share, Path(sys.argv[3]))
