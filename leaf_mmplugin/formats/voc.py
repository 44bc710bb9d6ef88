"""A data set in the VOC2012 layout: the first paper's as published, or what `convert` writes."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np

from leaf_mmplugin.errors import UsageError
from leaf_mmplugin.formats.masks import read_mask, read_objects

__all__ = ["Kind", "Sample", "VocFolder"]

Kind = Literal["species", "parts", "cover"]


@dataclass(frozen=True)
class Sample:
    name: str
    photo: Path
    mask: Path
    objects: Path | None

    def read_labels(self) -> tuple[np.ndarray, np.ndarray | None]:
        """The class mask, and the leaf numbers where the data tells leaves apart."""
        return read_mask(self.mask), read_objects(self.objects) if self.objects else None


class VocFolder:
    def __init__(self, path: Path) -> None:
        if not (path / "class_names.txt").is_file():
            raise UsageError(f"{path}: no data set here.")
        self.root = path
        self.classes: list[str] = (path / "class_names.txt").read_text("utf-8-sig").split()
        self.kind: Kind = "species"

    def samples(self, split: str) -> list[Sample]:
        """The photos of `train`, `val` or `test`; none where the split is absent."""
        raise NotImplementedError
