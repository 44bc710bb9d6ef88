"""Whether a leaf resembles any species that a network has trained on."""

import torch
from torch import Tensor, nn
from torch.nn.functional import normalize, one_hot

from leaf_mmplugin.inference.species import KEPT_WHEN_UNKNOWN

__all__ = ["KnownSpecies"]

_MEMORY = 0.98  # what is kept of a running mean at each sample
_TIMES_THE_USUAL_DISTANCE = 1.55


class KnownSpecies(nn.Module):
    """Keeps the mean direction of each species' features, and how far from it a leaf usually is."""

    directions: Tensor
    usual_distance: Tensor

    def __init__(self, species: int, channels: int) -> None:
        super().__init__()
        self.register_buffer("directions", torch.zeros(species, channels))
        self.register_buffer("usual_distance", torch.ones(()))

    @torch.no_grad()
    def learn(self, features: Tensor, class_ids: Tensor) -> None:
        """A sample of class 0 holds no leaf, and teaches nothing."""
        with torch.autocast(features.device.type, enabled=False):
            features = normalize(features.float())
            members = one_hot(class_ids, len(self.directions) + 1)[:, 1:].float()
            count = members.sum()
            distance = (self._distances(features) * members).sum() / count.clamp(min=1)
            self.usual_distance.lerp_(distance, 1 - _MEMORY ** (count / 4))
            self.directions.mul_(_MEMORY ** members.sum(dim=0)[:, None]).add_(members.T @ features)

    def forward(self, logits: Tensor, features: Tensor) -> Tensor:
        """The same outline and the same best species, with even odds where the leaf is unknown."""
        nearest = self._distances(normalize(features)).amin(dim=1)
        is_unknown = nearest > _TIMES_THE_USUAL_DISTANCE * self.usual_distance
        kept = torch.where(is_unknown, KEPT_WHEN_UNKNOWN, 1.0)[:, None, None, None]
        species = logits[:, 1:]
        best = species.amax(dim=1, keepdim=True)
        odds = (species - best).exp()
        evened = kept * odds + (1 - kept) * odds.mean(dim=1, keepdim=True)
        return torch.cat([logits[:, :1], best + evened.clamp(min=1e-30).log()], dim=1)

    def _distances(self, features: Tensor) -> Tensor:
        return 1 - features @ normalize(self.directions).T
