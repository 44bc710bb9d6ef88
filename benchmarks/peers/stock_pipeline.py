"""A model's own weights in the stock libraries: Ultralytics' `predict`, crop, MMSeg's
`inference_model`, paste and write. Both run on all cores, and write masks only. On a GPU
both compute in fp16.

    python benchmarks/peers/stock_pipeline.py prepare MODEL FOLDER
    python benchmarks/peers/stock_pipeline.py run FOLDER PHOTOS OUT
"""

import os
import sys
from pathlib import Path

import cv2
import numpy as np
import torch
from mmengine.config import Config

from leaf_mmplugin.core.parallel import core_count
from leaf_mmplugin.formats.masks.png import PALETTE, write_mask
from leaf_mmplugin.formats.model_folder import read_model
from leaf_mmplugin.inference.geometry import pad_box
from leaf_mmplugin.models.stored import load_network


def prepare(model_folder: Path, folder: Path) -> None:
    """Write the two stages as the files that the stock libraries open."""
    model = read_model(model_folder)
    first, second = model.stages["detector"], model.stages["segmenter"]
    folder.mkdir(parents=True, exist_ok=True)
    detector = load_network(first, "detector").net
    detector.args = {}
    torch.save(dict(model=detector, train_args=dict(task="detect")), folder / "detector.pt")
    meta = dict(classes=model.classes, palette=PALETTE[: len(model.classes)].tolist())
    weights = load_network(second, "segmenter").state_dict()
    torch.save(dict(state_dict=weights, meta=dict(dataset_meta=meta)), folder / "segmenter.pth")
    second.config["data_preprocessor"]["test_cfg"] = dict(size_divisor=32)
    steps = [
        dict(type="LoadImageFromNDArray"),
        dict(type="Resize", scale=second.size, keep_ratio=True),
        dict(type="PackSegInputs"),
    ]
    detection = dict(imgsz=max(first.size), conf=first.threshold, iou=0.6, verbose=False)
    settings = dict(model=second.config, test_pipeline=steps, detection=detection)
    Config(settings | dict(margin=second.margin)).dump(folder / "config.py")


def run(folder: Path, photos: Path, out: Path) -> None:
    os.environ.update(YOLO_OFFLINE="1", YOLO_AUTOINSTALL="False")
    from mmseg.apis import inference_model, init_model
    from ultralytics import YOLO

    device = "cuda" if torch.cuda.is_available() else "cpu"
    cfg = Config.fromfile(folder / "config.py")
    segmenter = init_model(cfg, str(folder / "segmenter.pth"), device=device)
    detector, half = YOLO(folder / "detector.pt"), device == "cuda"
    cfg.detection.quantize = 16 if half else None
    for path in sorted(photos.iterdir()):
        photo = cv2.imread(str(path))
        height, width = photo.shape[:2]
        (found,) = detector.predict(photo, device=device, **cfg.detection)
        torch.set_num_threads(core_count())  # Ultralytics has turned both down
        cv2.setNumThreads(core_count())
        mask = np.zeros((height, width), np.uint8)
        for box in found.boxes.xyxy.round().int().tolist():
            left, top, right, bottom = pad_box(box, cfg.margin, (0, 0, width, height))
            with torch.autocast(device, torch.float16, half):
                result = inference_model(segmenter, photo[top:bottom, left:right])
            piece = result.pred_sem_seg.data[0].to(torch.uint8).cpu().numpy()
            np.copyto(mask[top:bottom, left:right], piece, where=piece > 0)
        write_mask(out / f"{path.stem}.png", mask)


if __name__ == "__main__":
    command = prepare if sys.argv[1] == "prepare" else run
    command(*map(Path, sys.argv[2:]))
