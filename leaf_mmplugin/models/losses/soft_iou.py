"""A loss that weighs a rare class, such as a lesion, as much as a common one."""

from mmseg.registry import MODELS
from torch import Tensor, nn

__all__ = ["SoftIoULoss"]


@MODELS.register_module()
class SoftIoULoss(nn.Module):
    """One minus the batch's mean IoU, with probabilities for pixels, over the classes it holds."""

    loss_name = "loss_iou"

    def __init__(self, loss_weight: float = 1.0) -> None:
        super().__init__()
        self.loss_weight = loss_weight

    def forward(
        self, logits: Tensor, labels: Tensor, weight: Tensor | None = None, ignore_index: int = 255
    ) -> Tensor:
        counted = labels != ignore_index
        share = counted.float() if weight is None else counted * weight
        labels = labels * counted
        probabilities = logits.float().softmax(dim=1) * share[:, None]
        right = probabilities.gather(1, labels[:, None]).flatten()
        nothing = right.new_zeros(logits.shape[1])
        overlap = nothing.scatter_add(0, labels.flatten(), right)
        true = nothing.scatter_add(0, labels.flatten(), share.flatten())
        union = true + probabilities.sum(dim=(0, 2, 3)) - overlap
        present = true > 0
        errors = (1 - overlap / union.clamp(min=1)) * present
        return self.loss_weight * errors.sum() / present.sum().clamp(min=1)
