"""YOLOv8's geometric augmentation, from MMDet's transforms."""

from typing import Any

from mmcv.transforms import BaseTransform, Compose, RandomResize
from mmdet.datasets.transforms import CachedMosaic, FilterAnnotations, Pad, RandomCrop
from mmdet.registry import TRANSFORMS

from leaf_mmplugin.inference.geometry import PADDING

__all__ = ["ScaleJitter"]


@TRANSFORMS.register_module()
class ScaleJitter(BaseTransform):
    """Scales a photo, or a `mosaic` of four, by a random ratio and cuts a canvas out of it.

    The canvas is the data set's, so a config has only one size to change.
    """

    def __init__(self, mosaic: bool, ratio_range: tuple[float, float] = (0.5, 1.5)) -> None:
        self.mosaic, self.ratio_range = mosaic, ratio_range
        self._steps: Compose | None = None

    def transform(self, results: dict[str, Any]) -> dict[str, Any]:
        self._steps = self._steps or self._build(results["canvas"])
        return self._steps(results)

    def _build(self, canvas: tuple[int, int]) -> Compose:
        span = tuple(side * (2 if self.mosaic else 1) for side in canvas)
        return Compose(
            [
                *[CachedMosaic(img_scale=canvas, pad_val=PADDING)] * self.mosaic,
                RandomResize(span, self.ratio_range, resize_type="mmdet.Resize", keep_ratio=True),
                RandomCrop(canvas, allow_negative_crop=True),
                FilterAnnotations(min_gt_bbox_wh=(2, 2), keep_empty=False),
                Pad(size=canvas, pad_val=dict(img=(PADDING,) * 3)),
            ]
        )
