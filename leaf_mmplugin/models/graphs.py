"""Any MMSeg or MMDet model as a plain function of a batch of pixels, which runtimes can run."""

from typing import Any

import torch
from mmdet.structures import DetDataSample
from mmseg.models import EncoderDecoder
from mmseg.models.decode_heads import Mask2FormerHead, MaskFormerHead
from mmseg.models.decode_heads.decode_head import BaseDecodeHead
from mmseg.structures import SegDataSample
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from leaf_mmplugin.models.detectors.yolov8 import YOLOv8Detector
from leaf_mmplugin.models.memory_layout import takes_channels_last

__all__ = ["DetectorGraph", "SegmenterGraph"]

_SEGMENTOR_STEPS = ["forward", "_forward", "inference", "whole_inference", "encode_decode"]
_DECIDING_STEPS = ["predict", "postprocess_result"]
_LEAST_PROBABILITY = 1e-6


def _normalised(pixels: Tensor, preprocessor: Any, wants_rgb: bool, channels_last: bool) -> Tensor:
    """What the model's own preprocessor makes of the same pixels."""
    batch = pixels.permute(0, 3, 1, 2).float()
    if batch.is_mps or not channels_last:  # mps fails on channels last
        batch = batch.contiguous()
    batch = batch if wants_rgb else batch.flip(1)  # the libraries' pipelines load BGR
    if not hasattr(preprocessor, "mean"):
        return batch
    if len(preprocessor.mean) == 1:  # a one-channel network
        batch = batch.mean(dim=1, keepdim=True)
    return (batch - preprocessor.mean) / preprocessor.std


def _with_exact_padding(batch: Tensor, preprocessor: Any) -> Tensor:
    """Bytes can only come near the colour that normalises to `pad_val`. Rows and columns that
    have the nearest colour throughout get the value itself.
    """
    levels = (batch - preprocessor.pad_val).abs() * getattr(preprocessor, "std", 1)
    levels = levels.amax(dim=1, keepdim=True)
    least = torch.minimum(levels.amax(dim=2, keepdim=True), levels.amax(dim=3, keepdim=True))
    return batch.masked_fill(least < 0.501, preprocessor.pad_val)


def _meta(shape: torch.Size) -> dict[str, Any]:
    shapes = ("img_shape", "ori_shape", "pad_shape", "batch_input_shape")
    return dict.fromkeys(shapes, shape) | dict(scale_factor=(1.0, 1.0))


class SegmenterGraph(nn.Module):
    """Gives the logits of the model's own `predict`.

    Where that would only enlarge the head's output, they are left at the head's own stride.
    `pads` says that inputs are padded for the model's preprocessor, as by ResizedView.
    """

    traceable, any_size = True, False

    def __init__(self, model: Any, mirror: bool = False, pads: bool = False) -> None:
        super().__init__()
        self.model, self.mirror = model, mirror or (model.test_cfg or {}).get("mirror", False)
        self.pads = pads and bool(getattr(model.data_preprocessor, "test_cfg", None))
        self.channels_last = takes_channels_last(model)
        self.slides = (model.test_cfg or {}).get("mode") == "slide"
        self.is_plain = (
            _inherits(model, EncoderDecoder, _SEGMENTOR_STEPS + _DECIDING_STEPS)
            and _inherits(model.decode_head, BaseDecodeHead, ["predict", "predict_by_feat"])
            and not (self.slides or model.align_corners)
        )

    def forward(self, pixels: Tensor) -> Tensor:
        preprocessor = self.model.data_preprocessor
        batch = _normalised(
            pixels,
            preprocessor,
            getattr(preprocessor, "channel_conversion", False),
            self.channels_last,
        )
        if self.pads:
            batch = _with_exact_padding(batch, preprocessor)
        logits = self._logits(batch)
        if self.mirror:
            logits = (logits + self._logits(batch.flip(3)).flip(3)) / 2
        return logits

    def _logits(self, batch: Tensor) -> Tensor:
        if self.is_plain:
            return self._with_background(self.model(batch, mode="tensor"))
        if not _inherits(self.model, EncoderDecoder, _DECIDING_STEPS):
            return self._decided_logits(batch)
        logits = self.model.inference(batch, [_meta(batch.shape[2:]) for _ in range(len(batch))])
        if isinstance(self.model.decode_head, MaskFormerHead | Mask2FormerHead):
            return logits.clamp(min=_LEAST_PROBABILITY).log()  # they give probabilities
        return self._with_background(logits)

    def _with_background(self, logits: Tensor) -> Tensor:
        """A sigmoid head has one map, and its threshold stands for the other."""
        if self.model.out_channels > 1:
            return logits
        cut = torch.tensor(self.model.decode_head.threshold).logit().item()
        return torch.cat([torch.full_like(logits, cut), logits], dim=1)

    def _decided_logits(self, batch: Tensor) -> Tensor:
        """A segmentor with its own `predict` may choose other classes than its logits do."""
        # A data sample copies its shapes, which a trace cannot follow, so they are made numbers.
        meta = _meta(torch.Size(map(int, batch.shape[2:])))
        samples = self.model.predict(batch, [SegDataSample(metainfo=meta) for _ in batch])
        logits = torch.stack([sample.seg_logits.data for sample in samples])
        if self.model.out_channels == 1:  # `predict` has applied the sigmoid
            logits = self._with_background(logits.logit(_LEAST_PROBABILITY))
        chosen = torch.stack([sample.pred_sem_seg.data for sample in samples]).long()
        best = logits.amax(dim=1, keepdim=True)
        is_chosen = torch.arange(logits.shape[1], device=logits.device)[:, None, None] == chosen
        return torch.where(is_chosen & (logits < best), best + 1, logits)


def _inherits(component: Any, stock: type, methods: list[str]) -> bool:
    return all(getattr(type(component), name, None) is getattr(stock, name) for name in methods)


class DetectorGraph(nn.Module):
    """Gives batch x candidates x (left, top, right, bottom, score)."""

    any_size = True  # a trace of it holds for other input sizes too

    def __init__(self, model: Any) -> None:
        super().__init__()
        self.model = model
        self.channels_last = takes_channels_last(model)
        self.traceable = isinstance(model, YOLOv8Detector)  # the others suppress boxes inside

    def forward(self, pixels: Tensor) -> Tensor:
        preprocessor = self.model.data_preprocessor
        batch = _normalised(
            pixels, preprocessor, preprocessor._channel_conversion, self.channels_last
        )
        if self.traceable:
            boxes, scores = self.model.candidates(batch)
            return torch.cat([boxes, scores.amax(dim=2, keepdim=True)], dim=2)
        samples = [DetDataSample(metainfo=_meta(batch.shape[2:])) for _ in batch]
        found = [sample.pred_instances for sample in self.model.predict(batch, samples)]
        rows = [torch.cat([one.bboxes, one.scores[:, None]], dim=1) for one in found]
        return pad_sequence(rows, batch_first=True)
