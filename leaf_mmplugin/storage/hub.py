"""The large weights that the package does not hold. They come from Hugging Face on first use."""

from dataclasses import dataclass
from pathlib import Path

from leaf_mmplugin.core.errors import InputError, LeafError
from leaf_mmplugin.core.progress import say
from leaf_mmplugin.storage.cache import cache_root, input_digest

__all__ = ["DINOV2_SMALL", "SAM2_TINY", "LargeWeights", "WeightsUnavailable"]

_FILE = "model.safetensors"
_PATIENCE = 4  # seconds


class WeightsUnavailable(LeafError):
    """They are not on this computer, and could not be downloaded."""


@dataclass(frozen=True)
class LargeWeights:
    title: str
    repository: str
    revision: str
    sha256: str
    megabytes: int

    @property
    def own_copy(self) -> Path:
        """Where a user without a connection puts the file."""
        return cache_root() / "weights" / f"{self.repository.split('/')[1]}.safetensors"

    @property
    def by_hand(self) -> str:
        from huggingface_hub import hf_hub_url

        return (
            f"Copy {hf_hub_url(self.repository, _FILE, revision=self.revision)} to {self.own_copy}"
        )

    def path(self) -> Path:
        path = self.own_copy if self.own_copy.is_file() else self._download()
        if input_digest(path) != self.sha256:
            raise InputError(
                f"{path}: is not the file of {self.repository} at revision {self.revision[:7]}, "
                "or is damaged. Delete it, or copy it again."
            )
        return path

    def _download(self) -> Path:
        from huggingface_hub import (
            get_hf_file_metadata,
            hf_hub_download,
            hf_hub_url,
            try_to_load_from_cache,
        )

        kept = try_to_load_from_cache(self.repository, _FILE, revision=self.revision)
        if isinstance(kept, str):
            return Path(kept)
        try:
            # The download itself would try for most of a minute without a connection.
            address = hf_hub_url(self.repository, _FILE, revision=self.revision)
            get_hf_file_metadata(address, token=False, timeout=_PATIENCE)
            say(f"Downloading {self.title} ({self.megabytes} MB); this happens once.")
            return Path(
                hf_hub_download(self.repository, _FILE, revision=self.revision, token=False)
            )
        except Exception as error:  # the hub and its HTTP clients share no base class
            raise WeightsUnavailable(
                f"{self.title} could not be downloaded. {self.by_hand}"
            ) from error


DINOV2_SMALL = LargeWeights(
    "DINOv2",
    "timm/vit_small_patch14_dinov2.lvd142m",
    "4610ca143709d58a633b6397a74412c2c3842454",
    "04d27f3400d059fc0cfd7d17dd1909a75bf3ea8fb3eeb48b97cb99e57ee20081",
    88,
)
SAM2_TINY = LargeWeights(
    "SAM 2.1",
    "facebook/sam2.1-hiera-tiny",
    "de431c4043854a71d8101e17995dfe596bf101a5",
    "48c14467e5cf9e51870511feb72c89688e82dd74523142c0538b663e193ac2a7",
    156,
)
