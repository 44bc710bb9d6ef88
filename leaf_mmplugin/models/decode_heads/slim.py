"""The head of the `fast` recipe: narrow, but fine enough for teeth, petioles and small lesions."""

from collections.abc import Sequence
from typing import Any

from mmcv.cnn import ConvModule
from mmseg.models.decode_heads.decode_head import BaseDecodeHead
from mmseg.registry import MODELS
from torch import Tensor, nn
from torch.nn.functional import interpolate

from leaf_mmplugin.models.layers.context import StripPooling
from leaf_mmplugin.models.layers.known_species import KnownSpecies

__all__ = ["SlimHead"]


@MODELS.register_module()
class SlimHead(BaseDecodeHead):
    """A top-down decoder over all of the backbone's outputs, finest first.

    Args:
        in_channels: Channels of each output.
        widths: Channels of the decoder at each of them.
        knows_species: For inputs of one species each. A leaf that is unlike all that it trained on
            then gets nearly even odds, which `predict` notes.
        head_cfg: The other arguments of MMSeg's BaseDecodeHead.
    """

    def __init__(
        self,
        in_channels: Sequence[int],
        widths: Sequence[int],
        knows_species: bool = False,
        **head_cfg: Any,
    ) -> None:
        levels = list(range(len(widths)))
        super().__init__(
            in_channels, widths[0], in_index=levels, input_transform="multiple_select", **head_cfg
        )
        layer_cfg = dict(norm_cfg=self.norm_cfg, act_cfg=self.act_cfg)
        self.laterals = nn.ModuleList(
            ConvModule(channels, width, 1, norm_cfg=self.norm_cfg, act_cfg=None)
            for channels, width in zip(in_channels, widths, strict=True)
        )
        self.context = StripPooling(widths[-1], widths[-1])
        self.narrow = nn.ModuleList(nn.Conv2d(widths[i + 1], widths[i], 1) for i in levels[:-1])
        self.blend = nn.ModuleList(
            ConvModule(width, width, 3, padding=1, **layer_cfg) for width in widths[:-1]
        )
        # The species is a matter of the whole crop, and would not fit through the narrow levels.
        self.crop_classifier = nn.Conv2d(in_channels[-1], self.out_channels, 1)
        self.known = KnownSpecies(self.out_channels - 1, in_channels[-1]) if knows_species else None

    def forward(self, inputs: Sequence[Tensor]) -> Tensor:
        features = self.context(self.laterals[-1](inputs[-1]))
        for level in reversed(range(len(self.blend))):
            finer = self.laterals[level](inputs[level])
            coarser = interpolate(self.narrow[level](features), finer.shape[2:], mode="bilinear")
            features = self.blend[level](finer + coarser)
        summary = inputs[-1].mean(dim=(2, 3), keepdim=True)
        logits = self.cls_seg(features) + self.crop_classifier(summary)
        if self.known is None or self.training:
            return logits
        return self.known(logits, summary.flatten(1))

    def loss(self, inputs: Any, batch_data_samples: Any, train_cfg: Any) -> dict:
        if self.known:
            labels = self._stack_batch_gt(batch_data_samples).flatten(1)
            species = (labels * (labels != self.ignore_index)).amax(dim=1)
            self.known.learn(inputs[-1].mean(dim=(2, 3)), species)
        return super().loss(inputs, batch_data_samples, train_cfg)
