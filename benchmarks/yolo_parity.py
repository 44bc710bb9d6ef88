"""YOLOv8n from scratch, by our Runner or by Ultralytics' trainer, in the same steps.

    leafseg convert PHOTOS LABELS --out DATA --also yolo
    python benchmarks/yolo_parity.py DATA ours|ultralytics [--epochs 150] [--side 256] [--seed 0]

Both take the leaf paper's optimizer and a batch of 8. One evaluator scores their last weights,
on val and on test.
"""

import argparse
import io
import os
import tempfile
import time
from contextlib import redirect_stdout
from pathlib import Path

from leaf_mmplugin import apis
from leaf_mmplugin.report.score_table import score_line

CONFIG, BATCH, EPOCHS_WITHOUT_MOSAIC = "leaf/yolov8m.py", 8, 10


def ours(flags: argparse.Namespace, folder: Path) -> Path:
    options = {
        "model.scale": "n",
        "randomness.seed": flags.seed,
        "train_cfg": dict(max_epochs=flags.epochs, val_interval=flags.epochs),
        "train_dataloader": dict(batch_size=BATCH, dataset=dict(size=(flags.side, flags.side))),
        "default_hooks.checkpoint": None,
        "custom_hooks.1.switch_epoch": flags.epochs - EPOCHS_WITHOUT_MOSAIC,
    }
    return apis.train(CONFIG, flags.data, work_dir=folder, options=options)


def ultralytics(flags: argparse.Namespace, folder: Path) -> Path:
    os.environ.update(YOLO_OFFLINE="1", YOLO_AUTOINSTALL="False", YOLO_VERBOSE="False")
    from ultralytics import YOLO
    from ultralytics.data import utils

    utils.check_font = lambda *_: None  # it would download a font, for plots that are off
    YOLO("yolov8n.yaml").train(
        data=next((flags.data / "yolo").glob("*.yaml")),
        epochs=flags.epochs,
        imgsz=flags.side,
        batch=BATCH,
        nbs=BATCH,  # or it would sum eight batches into each step
        optimizer="SGD",
        close_mosaic=EPOCHS_WITHOUT_MOSAIC,
        seed=flags.seed,
        project=folder,
        name="run",
        **dict.fromkeys(["pretrained", "plots", "val", "save"], False),
    )
    return folder / "run/weights/last.pt"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("trainer", choices=["ours", "ultralytics"])
    parser.add_argument("--epochs", type=int, default=150)
    parser.add_argument("--side", type=int, default=256)
    parser.add_argument("--seed", type=int, default=0)
    flags = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, redirect_stdout(io.StringIO()):
        start = time.process_time()
        weights = (ours if flags.trainer == "ours" else ultralytics)(flags, Path(folder, "train"))
        seconds = time.process_time() - start
        scores = {
            split: apis.test(CONFIG, weights, flags.data, split=split, work_dir=folder)
            for split in ("val", "test")
        }
    for split, figures in scores.items():
        print(f"{flags.trainer}, {seconds:.0f} CPU seconds, {split}: {score_line(figures)}")


if __name__ == "__main__":
    main()
