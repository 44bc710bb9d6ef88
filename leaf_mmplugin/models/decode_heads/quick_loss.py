"""MMSeg's cross entropy and pixel accuracy, in a form that stays quick with many classes."""

from mmseg.models.decode_heads.decode_head import BaseDecodeHead
from mmseg.models.losses import CrossEntropyLoss, cross_entropy
from mmseg.structures import SegDataSample
from torch import Tensor, nn
from torch.nn.functional import interpolate

__all__ = ["QuickLossHead"]


class QuickLossHead(BaseDecodeHead):
    """Takes each pixel's logits as one row, which is how channels-last holds them anyway.

    It also never waits for a GPU. Any other loss, or a pixel sampler, goes MMSeg's way.
    """

    def loss_by_feat(self, seg_logits: Tensor, batch_data_samples: list[SegDataSample]) -> dict:
        loss = self.loss_decode
        if self.sampler is not None or not _is_plain_mean(loss):
            return super().loss_by_feat(seg_logits, batch_data_samples)
        labels = self._stack_batch_gt(batch_data_samples)
        enlarged = interpolate(
            seg_logits, labels.shape[2:], mode="bilinear", align_corners=self.align_corners
        )
        rows, labels = enlarged.permute(0, 2, 3, 1).flatten(0, 2), labels.flatten()
        counted = labels != self.ignore_index
        count = counted.sum().clamp(min=1)
        total = cross_entropy(rows, labels, reduction="sum", ignore_index=self.ignore_index)
        rows = rows.detach()
        right = rows.gather(1, (labels * counted)[:, None])[:, 0] == rows.amax(dim=1)
        return {
            loss.loss_name: loss.loss_weight * total / count,
            "acc_seg": 100 * (right & counted).sum() / count,
        }


def _is_plain_mean(loss: nn.Module) -> bool:
    return (
        type(loss) is CrossEntropyLoss
        and loss.cls_criterion is cross_entropy
        and (loss.reduction, loss.class_weight, loss.avg_non_ignore) == ("mean", None, True)
    )
