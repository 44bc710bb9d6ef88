"""The segmenter's geometric augmentation, on the cached copies of LeafCropDataset."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import cv2
import numpy as np
from mmcv.transforms import BaseTransform
from mmengine.dataset import pseudo_collate
from mmengine.registry import FUNCTIONS
from mmengine.structures import PixelData
from mmseg.registry import TRANSFORMS

from leaf_mmplugin.core.segmentation import IGNORE, Box
from leaf_mmplugin.datasets.patches import Patch
from leaf_mmplugin.inference.geometry import PADDING, Crop, View

__all__ = ["LoadCachedCrop", "RandomView", "RandomWarp", "collate_either_way_up"]


@TRANSFORMS.register_module()
class RandomView(BaseTransform):
    """Crops as prediction would, after a random rotation and from an inexact box.

    It loads the cached copy itself, and does all of this in one resampling.

    Args:
        degrees: The largest random rotation.
        quarter_turns: Also rotate by a random multiple of 90 degrees.
        jitter: How far each side of the box may be off, as a share of the box.
        leafless: How often to show a piece without any leaf, as a wrong box would.
        window: Keep only a random piece of the input, of this width and height.
        rare_focus: How often that piece is put on the patch's rarest class, such as a lesion.
        label_stride: Make labels this much coarser than the input, for a head of that stride.
        pad: Fill the rest of the input with grey, which the loss ignores.
        reflect: For whole photos: rotate within the photo's frame, and fill the corners with its
            mirror image. Otherwise the frame grows, and its corners are padding.
    """

    def __init__(
        self,
        degrees: float = 15,
        quarter_turns: bool = True,
        jitter: float = 0.06,
        leafless: float = 0.04,
        window: tuple[int, int] | None = None,
        rare_focus: float = 0,
        label_stride: int = 1,
        pad: bool = True,
        reflect: bool = False,
    ) -> None:
        self.degrees, self.quarter_turns, self.jitter = degrees, quarter_turns, jitter
        self.leafless, self.window, self.label_stride = leafless, window, label_stride
        self.rare_focus, self.pad, self.reflect = rare_focus, pad, reflect

    def transform(self, results: dict[str, Any]) -> dict[str, Any]:
        patch, view = results["patches"].read(results["patch_index"]), results["view"]
        rotation, crop = self._choose_crop(patch, view)
        size = np.minimum(self.window or view.size, view.size if self.pad else crop.content)
        room = np.maximum(crop.content - size, 0)
        corner = np.random.randint(room + 1)
        if self.window and np.random.rand() < self.rare_focus:
            pixel = patch.on_rarest_class[np.random.randint(len(patch.on_rarest_class))]
            spot = (crop.to_input @ rotation @ [*pixel, 1])[:2]
            corner = np.clip(spot - np.random.uniform(0.15, 0.85, 2) * size, 0, room).astype(int)
        to_image = _shift(-corner) @ crop.to_input @ rotation
        content, stride = crop.content - corner, self.label_stride
        reflects = self.reflect and view.margin is None
        warp = partial(_warp, border=cv2.BORDER_REFLECT if reflects else cv2.BORDER_CONSTANT)
        image = warp(patch.bgr, to_image, size, content, cv2.INTER_LINEAR, PADDING)
        to_labels = np.diag([1 / stride, 1 / stride, 1]) @ to_image
        labels = warp(
            patch.mask, to_labels, size // stride, content // stride, cv2.INTER_NEAREST, IGNORE
        )
        shape = image.shape[:2]
        return dict(
            img=image,
            img_path=results["img_path"],
            gt_seg_map=labels,
            seg_fields=["gt_seg_map"],
            img_shape=shape,
            ori_shape=shape,
        )

    def _choose_crop(self, patch: Patch, view: View) -> tuple[np.ndarray, Crop]:
        """A rotation of the patch, and a crop in the rotated coordinates."""
        height, width = patch.mask.shape
        angle = np.random.uniform(-self.degrees, self.degrees)
        quarters = np.random.randint(4) * self.quarter_turns
        angle += 90 * quarters
        rotation = np.vstack([cv2.getRotationMatrix2D((0, 0), angle, 1), [0, 0, 1]])
        bounds = _box_around(np.array([[0, 0], [width, 0], [0, height], [width, height]]), rotation)
        if view.margin is None:
            if self.reflect:
                half = np.array([height, width] if quarters % 2 else [width, height]) / 2
                centre = np.add(bounds[:2], bounds[2:]) / 2
                bounds = _box_around(np.array([centre - half, centre + half]), np.eye(3))
            box = self._jittered(bounds)
            return rotation, view.crop(box, box)
        if np.random.rand() < self.leafless and (empty := _leafless_box(patch)):
            return np.eye(3), view.crop(empty, empty)
        box = _box_around(patch.hull, rotation) if len(patch.hull) else bounds
        return rotation, view.crop(self._jittered(box), bounds)

    def _jittered(self, box: Box) -> Box:
        size = np.tile(np.subtract(box[2:], box[:2]), 2)
        offsets = np.random.uniform(-self.jitter, self.jitter, 4) * size
        left, top, right, bottom = np.round(box + offsets).astype(int).tolist()
        return left, top, max(right, left + 1), max(bottom, top + 1)


def _leafless_box(patch: Patch) -> Box | None:
    """A corner of the patch that no leaf reaches into."""
    height, width = patch.mask.shape
    for _ in range(8):
        across, down = (
            np.ceil(np.random.uniform(0.1, 0.4, 2) * (width, height)).astype(int).tolist()
        )
        left, top = np.random.choice([0, width - across]), np.random.choice([0, height - down])
        if not patch.plants[top : top + down, left : left + across].any():
            return left, top, left + across, top + down
    return None


def _box_around(points: np.ndarray, matrix: np.ndarray) -> Box:
    moved = (points @ matrix[:2, :2].T).round(6)
    left, top = np.floor(moved.min(axis=0)).astype(int).tolist()
    right, bottom = np.ceil(moved.max(axis=0)).astype(int).tolist()
    return left, top, right, bottom


def _shift(offset: Any) -> np.ndarray:
    return np.array([[1, 0, offset[0]], [0, 1, offset[1]], [0, 0, 1]])


def _warp(
    source: np.ndarray,
    matrix: np.ndarray,
    size: Any,
    content: Any,
    flags: int,
    fill: int,
    border: int,
) -> np.ndarray:
    between_centres = _shift((-0.5, -0.5)) @ matrix @ _shift((0.5, 0.5))  # as OpenCV counts
    warped = cv2.warpAffine(
        source,
        between_centres[:2],
        size.tolist(),
        flags=flags,
        borderMode=border,
        borderValue=[fill] * 3,
    )
    warped[content[1] :] = warped[:, content[0] :] = fill
    return warped


@TRANSFORMS.register_module()
class LoadCachedCrop(RandomView):
    """Loads a sample of LeafCropDataset at the input's scale, for MMSeg's transforms to follow."""

    def __init__(self) -> None:
        super().__init__(degrees=0, quarter_turns=False, jitter=0, leafless=0, pad=False)


@TRANSFORMS.register_module()
class RandomWarp(BaseTransform):
    """Scales, shears and shifts each axis by its own random amount, and rotates, about the centre.

    This is the affine part of the canopy paper's Aug2, which MMSeg has no transform for.

    `degrees`, `shear_degrees` and `shift` (in pixels) are the largest amounts either way.
    """

    def __init__(
        self, degrees: float, scale: tuple[float, float], shear_degrees: float, shift: float
    ) -> None:
        self.degrees, self.scale, self.shear_degrees = degrees, scale, shear_degrees
        self.shift = shift

    def transform(self, results: dict[str, Any]) -> dict[str, Any]:
        size = results["img"].shape[1::-1]
        rotation = cv2.getRotationMatrix2D((0, 0), self.degrees * np.random.uniform(-1, 1), 1)[
            :, :2
        ]
        across, down = np.tan(np.radians(self.shear_degrees * np.random.uniform(-1, 1, 2)))
        linear = rotation @ [[1, across], [down, 1]] @ np.diag(np.random.uniform(*self.scale, 2))
        centre = (np.array(size) - 1) / 2
        offset = centre - linear @ centre + self.shift * np.random.uniform(-1, 1, 2)
        matrix = np.column_stack([linear, offset])
        results["img"] = cv2.warpAffine(results["img"], matrix, size, borderValue=[PADDING] * 3)
        for key in results["seg_fields"]:
            results[key] = cv2.warpAffine(
                results[key], matrix, size, flags=cv2.INTER_NEAREST, borderValue=IGNORE
            )
        return results


@FUNCTIONS.register_module()
def collate_either_way_up(samples: Sequence[dict[str, Any]]) -> Any:
    """Transposes every other batch, on average, so that a landscape input teaches portraits too."""
    if np.random.rand() < 0.5:
        for one in samples:
            one["inputs"] = one["inputs"].transpose(1, 2).contiguous()
            packed, shape = one["data_samples"], tuple(one["inputs"].shape[1:])
            packed.gt_sem_seg = PixelData(data=packed.gt_sem_seg.data.transpose(1, 2).contiguous())
            packed.set_metainfo(dict(img_shape=shape, ori_shape=shape))
    return pseudo_collate(samples)
