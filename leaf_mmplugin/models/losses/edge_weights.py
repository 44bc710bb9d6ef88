"""More weight for the pixels along an outline, which are the last that a network gets right."""

from typing import Any

from mmseg.registry import TASK_UTILS
from mmseg.structures import BasePixelSampler
from torch import Tensor
from torch.nn.functional import max_pool2d

__all__ = ["EdgePixelSampler"]


@TASK_UTILS.register_module()
class EdgePixelSampler(BasePixelSampler):
    """A label within `reach` pixels of another class weighs `weight`, and the others weigh 1."""

    def __init__(self, context: Any, weight: float = 4, reach: int = 2) -> None:
        self.ignore_index, self.weight, self.reach = context.ignore_index, weight, reach

    def sample(self, seg_logit: Tensor, seg_label: Tensor) -> Tensor:
        labels, ignored = seg_label.float(), seg_label == self.ignore_index
        highest, lowest = (
            sign * self._widest((sign * labels).masked_fill(ignored, -self.ignore_index))
            for sign in (1, -1)
        )
        return 1 + (self.weight - 1) * (highest > lowest)[:, 0].float()

    def _widest(self, values: Tensor) -> Tensor:
        side = 2 * self.reach + 1
        across = max_pool2d(values, (1, side), 1, (0, self.reach))
        return max_pool2d(across, (side, 1), 1, (self.reach, 0))
