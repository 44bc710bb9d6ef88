"""smp's U-Net on ResNet-18 with ImageNet weights, at 512 x 256 or a smaller photo's own size. It
predicts in OpenVINO, with a thread a core.

    python benchmarks/peers/unet.py train DATA FOLDER MINUTES [SEED]
    python benchmarks/peers/unet.py run FOLDER PHOTOS OUT
"""

import sys
import time
from pathlib import Path

import cv2
import numpy as np

from leaf_mmplugin.core.labels import resize_labels
from leaf_mmplugin.core.parallel import core_count, map_in_threads
from leaf_mmplugin.formats.masks.png import write_mask
from leaf_mmplugin.formats.voc.folder import Sample, VocFolder
from leaf_mmplugin.inference.runtimes.openvino import OpenVinoNetwork, convert_graph

SIZE, BATCH, RATE, WARM_UP = (512, 256), 4, 0.001, 0.05


def shrunk(photo: np.ndarray) -> np.ndarray:
    return cv2.resize(
        photo, np.minimum(SIZE, photo.shape[1::-1]).tolist(), interpolation=cv2.INTER_AREA
    )


def read(sample: Sample) -> tuple[np.ndarray, np.ndarray]:
    photo = shrunk(cv2.imread(str(sample.photo), cv2.IMREAD_COLOR_RGB))
    return photo, resize_labels(sample.read_labels()[0], photo.shape)


def train(data: Path, folder: Path, minutes: float, seed: int = 0) -> None:
    deadline = time.monotonic() + 60 * minutes
    import segmentation_models_pytorch as smp
    import torch

    class Network(smp.Unet):
        any_size = False

        def forward(self, photos: torch.Tensor) -> torch.Tensor:
            return super().forward((photos.permute(0, 3, 1, 2).float() - 114.5) / 57.6)

    torch.manual_seed(seed)
    source = VocFolder(data)
    pairs = zip(*map_in_threads(read, source.samples("train")), strict=True)
    photos, masks = (torch.from_numpy(np.stack(arrays)) for arrays in pairs)
    network = Network("tu-resnet18", encoder_weights=True, classes=len(source.classes))
    network.to(memory_format=torch.channels_last)
    optimizer = torch.optim.AdamW(network.parameters(), RATE, fused=True)
    dice, start = smp.losses.DiceLoss("multiclass"), time.monotonic()
    while (done := (time.monotonic() - start) / (deadline - start)) < 1:
        optimizer.param_groups[0]["lr"] = RATE * min(0.05 + done / WARM_UP, 1, 1.5 * (1 - done))
        chosen, flips = torch.randint(len(photos), (BATCH,)), torch.rand(2) < 0.5
        axes = [axis for axis, flip in zip((1, 2), flips, strict=True) if flip]
        with torch.autocast("cpu", enabled=torch.cpu._is_avx512_bf16_supported()):
            logits = network(photos[chosen].flip(axes))
        logits, true = logits.float().contiguous(), masks[chosen].flip(axes).long()
        optimizer.zero_grad()
        (torch.nn.functional.cross_entropy(logits, true) + dice(logits, true)).backward()
        optimizer.step()
    convert_graph(network.eval(), (photos.shape[2], photos.shape[1]), folder)


def run(folder: Path, photos: Path, out: Path) -> None:
    network = OpenVinoNetwork(folder, core_count())

    def segment(path: Path) -> None:
        photo = cv2.imread(str(path), cv2.IMREAD_COLOR_RGB)
        logits = network(shrunk(photo)[None])[0].transpose(1, 2, 0)
        mask = cv2.resize(logits, photo.shape[1::-1]).argmax(axis=2)
        write_mask(out / f"{path.stem}.png", mask)

    list(map_in_threads(segment, sorted(photos.iterdir())))


if __name__ == "__main__":
    if sys.argv[1] == "train":
        train(Path(sys.argv[2]), Path(sys.argv[3]), float(sys.argv[4]), *map(int, sys.argv[5:]))
    else:
        run(*map(Path, sys.argv[2:]))
