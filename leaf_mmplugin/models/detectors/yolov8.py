"""Ultralytics' YOLOv8 network and loss as an MMDet detector.

The leaf paper names the varifocal loss; Ultralytics' YOLOv8 uses BCE, and so does this.
"""

from typing import Any

import torch
from mmdet.models.detectors import BaseDetector
from mmdet.registry import MODELS
from mmdet.structures import DetDataSample
from mmdet.structures.bbox import bbox_cxcywh_to_xyxy, bbox_xyxy_to_cxcywh
from mmengine.dist import get_world_size
from mmengine.structures import InstanceData
from torch import Tensor
from torchvision.ops import batched_nms

from leaf_mmplugin.models.detectors.ultralytics_bridge import Scale, build_yolov8

__all__ = ["YOLOv8Detector"]

_STRIDES = (8, 16, 32)


@MODELS.register_module()
class YOLOv8Detector(BaseDetector):
    """Takes RGB from 0 to 1, in sides that divide by 32. The defaults are Ultralytics'."""

    def __init__(
        self,
        scale: Scale = "m",
        num_classes: int = 1,
        norm_momentum: float = 0.03,
        score_thr: float = 0.001,
        iou_threshold: float = 0.7,
        max_per_img: int = 300,
        data_preprocessor: dict[str, Any] | None = None,
        init_cfg: dict[str, Any] | None = None,
    ) -> None:
        data_preprocessor = data_preprocessor or dict(
            type="mmdet.DetDataPreprocessor",
            mean=[0, 0, 0],
            std=[255, 255, 255],
            bgr_to_rgb=True,
            pad_size_divisor=32,
        )
        super().__init__(data_preprocessor, init_cfg)
        self.net = build_yolov8(scale, num_classes)
        for layer in self.net.modules():
            if isinstance(layer, torch.nn.BatchNorm2d):
                layer.momentum = norm_momentum
        self.score_thr, self.iou_threshold, self.max_per_img = score_thr, iou_threshold, max_per_img

    def extract_feat(self, batch_inputs: Tensor) -> list[Tensor]:
        return self._forward(batch_inputs)["feats"]

    def _forward(self, batch_inputs: Tensor, batch_data_samples: Any = None) -> dict[str, Any]:
        head = self.net.model[-1]
        head.training = True  # for this module alone, which then leaves the boxes undecoded
        try:
            return self.net(batch_inputs)
        finally:
            head.training = self.training

    def loss(self, batch_inputs: Tensor, batch_data_samples: list[DetDataSample]) -> dict:
        outputs = self._forward(batch_inputs)
        truths = [sample.gt_instances for sample in batch_data_samples]
        height, width = batch_inputs.shape[2:]
        boxes = bbox_xyxy_to_cxcywh(torch.cat([truth.bboxes for truth in truths]))
        boxes[:, 0::2] /= width
        boxes[:, 1::2] /= height
        targets = dict(
            batch_idx=torch.cat([boxes.new_full((len(one),), i) for i, one in enumerate(truths)]),
            cls=torch.cat([truth.labels for truth in truths]).float(),
            bboxes=boxes,
        )
        with torch.autocast(boxes.device.type, enabled=False):  # coordinates need all their bits
            sums, _ = self.net.loss(targets, _in_fp32(outputs))
        # As in Ultralytics' trainer: the loss is a sum over all pictures, but processes average.
        box, label, distribution = sums * get_world_size()
        return dict(loss_box=box, loss_cls=label, loss_dfl=distribution)

    def candidates(self, batch_inputs: Tensor) -> tuple[Tensor, Tensor]:
        """Every anchor's corners and class scores, before suppression."""
        outputs = _in_fp32(self._forward(batch_inputs))
        head, (centres, strides) = self.net.model[-1], _anchors(outputs["feats"])
        with torch.autocast(batch_inputs.device.type, enabled=False):
            boxes = head.decode_bboxes(head.dfl(outputs["boxes"]), centres) * strides
        decoded = torch.cat([boxes, outputs["scores"].sigmoid()], dim=1).transpose(1, 2)
        return bbox_cxcywh_to_xyxy(decoded[..., :4]), decoded[..., 4:]

    def predict(
        self, batch_inputs: Tensor, batch_data_samples: list[DetDataSample], rescale: bool = True
    ) -> list[DetDataSample]:
        results = []
        candidates = zip(*self.candidates(batch_inputs), batch_data_samples, strict=True)
        for boxes, class_scores, sample in candidates:
            scores, labels = class_scores.max(dim=1)
            found = InstanceData(bboxes=boxes, scores=scores, labels=labels)[
                scores > self.score_thr
            ]
            kept = batched_nms(found.bboxes, found.scores, found.labels, self.iou_threshold)
            found = found[kept[: self.max_per_img]]
            height, width = sample.ori_shape[:2] if rescale else sample.img_shape[:2]
            if rescale:
                found.bboxes /= boxes.new_tensor(sample.scale_factor).repeat(2)
            found.bboxes = found.bboxes.clamp(min=0).minimum(boxes.new_tensor([width, height] * 2))
            results.append(found)
        return self.add_pred_to_datasample(batch_data_samples, results)


def _anchors(levels: list[Tensor]) -> tuple[Tensor, Tensor]:
    """Ultralytics' `make_anchors` builds these on the CPU, so a GPU would have to wait for them."""
    centres, strides = [], []
    for level, stride in zip(levels, _STRIDES, strict=True):
        sides = (torch.arange(side, device=level.device).float() for side in level.shape[2:])
        rows, columns = torch.meshgrid(*sides, indexing="ij")
        centres.append(torch.stack([columns, rows]).flatten(1) + 0.5)
        strides.append(torch.full_like(rows, stride).flatten())
    return torch.cat(centres, dim=1)[None], torch.cat(strides)


def _in_fp32(outputs: dict[str, Any]) -> dict[str, Any]:
    return dict(
        boxes=outputs["boxes"].float(),
        scores=outputs["scores"].float(),
        feats=[level.float() for level in outputs["feats"]],
    )
