"""A stand-in for the leaf paper's data and model: 40 drawn species, one leaf a photo."""

import time
from pathlib import Path

import cv2
import numpy as np

from leaf_mmplugin import apis
from leaf_mmplugin.apis.fit_plan import Plan
from leaf_mmplugin.apis.timed_training import timed_config, train_until
from leaf_mmplugin.formats.model_folder import Role
from leaf_mmplugin.formats.photos import Photo
from leaf_mmplugin.formats.voc import VocFolder
from leaf_mmplugin.formats.voc_writer import write_index, write_sample
from leaf_mmplugin.measure.labels import resize_labels
from leaf_mmplugin.parallel import map_in_threads
from leaf_mmplugin.sample.leaves import random_species
from leaf_mmplugin.sample.scenes import DrawnScene, draw_scene
from leaf_mmplugin.shipped import shipped_config

SPECIES = [random_species(np.random.default_rng(index), f"species_{index}") for index in range(40)]
CLASSES = ["background", *(species.name for species in SPECIES)]
LONGEST_DRAWN_SIDE = 1000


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


def train_paper_networks(data: Path, folder: Path, minutes: float) -> None:
    """YOLOv8m for 640 px and the paper's segmenter for 512 px, into folder/ROLE.

    To get anywhere in minutes on a CPU, they take AdamW and see windows of those canvases.
    """
    shares: dict[Role, float] = {"detector": 0.65, "segmenter": 0.35}
    for role, share in shares.items():
        cfg = timed_config(
            role, "fast", VocFolder(data), Plan((640, 640), (512, 512), share, 12, 192)
        )
        paper = apis.load_config(shipped_config(f"fit/paper_{role}.py"), data)
        cfg.train_cfg.validate_at, pipeline = [1.0], cfg.train_dataloader.dataset.pipeline
        if role == "detector":
            cfg.model.scale, cfg.train_dataloader.batch_size = paper.model.scale, 2
            pipeline[0].pad, cfg.optim_wrapper.optimizer.lr = False, 0.0005
            pipeline[1] = dict(type="RandomCrop", crop_size=(352, 352), allow_negative_crop=True)
            pipeline[2].min_gt_bbox_wh = (60, 60)
        else:
            cfg.model, cfg.custom_hooks, pipeline[0].label_stride = paper.model, [], 4
            cfg.train_dataloader.dataset.margin = paper.train_dataloader.dataset.margin
        train_until(cfg, folder / role, time.monotonic() + 60 * minutes * share)
