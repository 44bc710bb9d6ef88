"""The pipeline of inference/ as an MMSeg model, so that a Runner can score it."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import torch
from mmengine.model import BaseModel
from mmengine.structures import PixelData
from mmseg.registry import MODELS
from mmseg.structures import SegDataSample
from torch import Tensor, nn

from leaf_mmplugin.core.regions import leaf_boxes
from leaf_mmplugin.core.segmentation import Kind
from leaf_mmplugin.formats.images.photos import Photo
from leaf_mmplugin.formats.model_folder import Postprocess
from leaf_mmplugin.inference.detector import Detector
from leaf_mmplugin.inference.finding.sam_outliner import SamOutliner
from leaf_mmplugin.inference.geometry import View
from leaf_mmplugin.inference.pipeline import Candidate, Outliner, Pipeline
from leaf_mmplugin.inference.resizing import ResizedView
from leaf_mmplugin.inference.runtimes.pytorch import TorchNetwork
from leaf_mmplugin.inference.segmenter import Segmenter
from leaf_mmplugin.inference.selection import main_leaf_of
from leaf_mmplugin.models.graphs import DetectorGraph, SegmenterGraph
from leaf_mmplugin.models.sam2 import SAM2
from leaf_mmplugin.models.stored import build_network

__all__ = ["TwoStageSegmentor"]

_CUDA_BATCH_SIZE = 8


@MODELS.register_module()
class TwoStageSegmentor(BaseModel):
    """Detects leaves, segments each one's crop and pastes them at the photo's own size.

    Args:
        segmenter: Any MMSeg model or `SAM2`, or its config. Training this model trains that one.
        detector: Any MMDet model, or its config. With none, the photo is segmented whole.
        kind: What the classes mean.
        size: The segmenter's input size, as width and height.
        margin: The rim around a box, as a share of its mean side.
        detector_size: The detector's input size.
        threshold: The lowest detector score that counts as a leaf.
        true_boxes: Take the boxes from the labels, to score a segmenter that has no detector yet.
        mirror: Average the logits of each crop and its mirror image.
        postprocess: `one_species_per_leaf` and `drop_specks`, which are both on by default.
        view: How the segmenter sees photos, in place of `size` and `margin`.
    """

    def __init__(
        self,
        segmenter: Mapping[str, Any] | nn.Module,
        detector: Mapping[str, Any] | nn.Module | None = None,
        kind: Kind = "species",
        size: tuple[int, int] = (512, 512),
        margin: float | None = 0.1,
        detector_size: tuple[int, int] = (640, 640),
        threshold: float = 0.25,
        true_boxes: bool = False,
        mirror: bool = False,
        postprocess: Mapping[str, bool] | None = None,
        view: View | None = None,
    ) -> None:
        super().__init__()
        self.segmenter: Any = (
            build_network(segmenter, "segmenter") if isinstance(segmenter, Mapping) else segmenter
        )
        self.detector = (
            build_network(detector, "detector") if isinstance(detector, Mapping) else detector
        )
        self.true_boxes = true_boxes
        view = view or View(size, margin)
        batch_size = _CUDA_BATCH_SIZE if torch.cuda.is_available() else 1
        first = self.detector and Detector(
            TorchNetwork(DetectorGraph(self.detector)), View(detector_size), threshold, view
        )
        class_count: Any = self.segmenter.num_classes
        class_ids = [str(class_id) for class_id in range(class_count)]
        second: Outliner
        if isinstance(self.segmenter, SAM2):
            second = SamOutliner(self.segmenter.prompted())
        else:
            graph = SegmenterGraph(self.segmenter, mirror, isinstance(view, ResizedView))
            steps = Postprocess(**postprocess or {})
            second = Segmenter(TorchNetwork(graph), view, kind, batch_size, steps)
        only_one = (getattr(self.segmenter, "test_cfg", None) or {}).get("main_leaf")
        finish = main_leaf_of if only_one else None
        self.pipeline = Pipeline(class_ids, kind, second, first or None, finish=finish)

    def forward(
        self,
        inputs: Sequence[Photo | Tensor],
        data_samples: list[SegDataSample] | None = None,
        mode: str = "tensor",
    ) -> Any:
        if mode == "predict":
            return self.predict(inputs, data_samples or [SegDataSample() for _ in inputs])
        batch = dict(inputs=inputs, data_samples=data_samples or [SegDataSample() for _ in inputs])
        return self.segmenter(**self.segmenter.data_preprocessor(batch, mode == "loss"), mode=mode)

    def predict(
        self, inputs: Sequence[Photo | Tensor], data_samples: list[SegDataSample]
    ) -> list[SegDataSample]:
        """Each input is a Photo, or a whole one as MMSeg packs it: BGR x height x width."""
        photos = [one if isinstance(one, Photo) else _as_photo(one) for one in inputs]
        if self.true_boxes:
            boxes = (leaf_boxes(sample.gt_objects).values() for sample in data_samples)
            results = self.pipeline.outliner(photos, [list(map(Candidate, each)) for each in boxes])
        else:
            results = self.pipeline(photos)
        for sample, result in zip(data_samples, results, strict=True):
            sample.pred_sem_seg = PixelData(data=torch.from_numpy(result.mask[None]))
            sample.pred_objects = result.objects
        return data_samples


def _as_photo(image: Tensor) -> Photo:
    return Photo(np.ascontiguousarray(image.flip(0).permute(1, 2, 0).cpu().numpy(), np.uint8))
