"""A loss for labels of differing detail, such as "some plant" beside "leaf" and "stem"."""

from collections.abc import Sequence

import torch
from mmseg.registry import MODELS
from torch import Tensor, nn

__all__ = ["ClassGroupLoss"]

_TINY = 1e-12
_NEARLY_ONE = 1 - 1e-6
_SMOOTHING = 20  # pixels, so that a picture without the group has a Dice


@MODELS.register_module()
class ClassGroupLoss(nn.Module):
    """Asks for each group of classes whether a pixel is in it: cross entropy plus 1 - Dice.

    Dice is taken for each picture, so that a needle counts as much as a large leaf.

    Args:
        groups: The class ids in each group.
        vague: Pairs of a label and the classes that it may stand for. It counts for those groups
            that hold all of these classes, or none. The network learns never to give that label.
        dice_weights: One for each group.
        rare: The places of groups that most pictures lack. Only those that have one count for its
            Dice, which a network would otherwise raise by never giving the group.
    """

    loss_name = "loss_groups"

    def __init__(
        self,
        groups: Sequence[Sequence[int]],
        vague: Sequence[tuple[int, Sequence[int]]] = (),
        dice_weights: Sequence[float] | None = None,
        rare: Sequence[int] = (),
    ) -> None:
        super().__init__()
        meanings = [set(dict(vague).get(label, [label])) for label in range(256)]
        inside = torch.tensor([[one <= set(group) for one in meanings] for group in groups])
        outside = torch.tensor([[one.isdisjoint(group) for one in meanings] for group in groups])
        self.groups, self.unused = [list(group) for group in groups], [one for one, _ in vague]
        self.register_buffer("inside", inside.float(), persistent=False)
        self.register_buffer("known", (inside | outside).float(), persistent=False)
        weights = torch.tensor(dice_weights or [1.0] * len(groups))
        self.register_buffer("dice_weights", weights, persistent=False)
        is_common = torch.tensor([place not in rare for place in range(len(groups))])
        self.register_buffer("is_common", is_common, persistent=False)

    def forward(
        self, logits: Tensor, labels: Tensor, weight: Tensor | None = None, ignore_index: int = 255
    ) -> Tensor:
        buffers = dict(self.named_buffers())
        with torch.autocast(logits.device.type, enabled=False):
            members = logits.new_zeros(len(self.groups) + 1, logits.shape[1], dtype=torch.float32)
            for row, group in enumerate([*self.groups, self.unused]):
                members[row, group] = 1
            sums = members @ logits.flatten(2).float().contiguous().softmax(dim=1)
            chances, wasted = sums[:, :-1], sums[:, -1]
            labels = labels.flatten(1)
            true = buffers["inside"][:, labels].transpose(0, 1)
            known = (buffers["known"][:, labels] * (labels != ignore_index)).transpose(0, 1)
            right = (1 - true - chances.clamp(max=_NEARLY_ONE)).abs()
            entropy = -((right + _TINY).log() * known).mean(dim=(0, 2))
            shared, both = (chances * true).sum(2), (chances * known).sum(2) + true.sum(2)
            dice = (2 * shared + _SMOOTHING) / (both + _SMOOTHING)
            counts = buffers["is_common"] | (true.sum(2) > _SMOOTHING)
            missed = ((1 - dice) * counts).sum(0) / counts.sum(0).clamp(min=1)
            return (entropy + buffers["dice_weights"] * missed).sum() + wasted.mean()
