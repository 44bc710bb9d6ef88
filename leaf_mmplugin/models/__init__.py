"""Networks and losses, registered with MMSeg and MMDet."""

import leaf_mmplugin.compat  # noqa: F401  (MMSeg and MMDet do not import without it)
from leaf_mmplugin.models.backbones.by_name import ChannelsLastTIMMBackbone
from leaf_mmplugin.models.backbones.dinov2 import DINOv2
from leaf_mmplugin.models.backbones.thelr547v1 import ThelR547v1
from leaf_mmplugin.models.decode_heads.baselines import AnySizeLRASPPHead, UNetHead
from leaf_mmplugin.models.decode_heads.dense_sp import DenseSPHead
from leaf_mmplugin.models.decode_heads.pyramid_head import TokenPyramidHead
from leaf_mmplugin.models.decode_heads.slim import SlimHead
from leaf_mmplugin.models.decode_heads.thelr547 import ThelR547Head
from leaf_mmplugin.models.decode_heads.token_head import TokenHead
from leaf_mmplugin.models.detectors.yolov8 import YOLOv8Detector
from leaf_mmplugin.models.losses.class_groups import ClassGroupLoss
from leaf_mmplugin.models.losses.edge_weights import EdgePixelSampler
from leaf_mmplugin.models.losses.soft_iou import SoftIoULoss
from leaf_mmplugin.models.losses.weighted import WeightedCrossEntropyLoss
from leaf_mmplugin.models.sam2 import SAM2
from leaf_mmplugin.models.segmentors.two_stage import TwoStageSegmentor

__all__ = [
    "SAM2",
    "AnySizeLRASPPHead",
    "ChannelsLastTIMMBackbone",
    "ClassGroupLoss",
    "DINOv2",
    "DenseSPHead",
    "EdgePixelSampler",
    "SlimHead",
    "SoftIoULoss",
    "ThelR547Head",
    "ThelR547v1",
    "TokenHead",
    "TokenPyramidHead",
    "TwoStageSegmentor",
    "UNetHead",
    "WeightedCrossEntropyLoss",
    "YOLOv8Detector",
]
