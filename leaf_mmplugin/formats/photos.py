"""Photos as upright 8-bit RGB arrays, decoded no larger than the job needs."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
from PIL import ExifTags, Image, ImageOps

from leaf_mmplugin.errors import InputError

__all__ = ["PHOTO_SUFFIXES", "Photo", "find_photos"]

PHOTO_SUFFIXES = {".jpg", ".jpeg", ".png", ".tif", ".tiff", ".bmp", ".webp"}


class Photo:
    """A photo file or an RGB array. Opening reads the header only; pixels come on demand."""

    def __init__(self, source: Path | np.ndarray) -> None:
        self.path = source if isinstance(source, Path) else None
        self._pixels = source if isinstance(source, np.ndarray) else None
        if isinstance(source, np.ndarray):
            self.height, self.width = source.shape[:2]
            return
        try:
            with Image.open(source) as image:
                turned = image.getexif().get(ExifTags.Base.Orientation) in (5, 6, 7, 8)
                self.width, self.height = image.size[::-1] if turned else image.size
        except OSError as error:
            raise InputError(f"{source}: not a readable photo ({error}).") from error

    def pixels(self, scale: float = 1.0) -> np.ndarray:
        """The whole view, height x width x 3, at `scale` times its size or larger.

        A JPEG decodes faster at 1/2, 1/4 or 1/8. The largest decoding so far is kept.
        """
        scale = min(scale, 1.0)
        if self._pixels is None or self._pixels.shape[1] < int(self.width * scale):
            self._pixels = self._decode(scale)
        return self._pixels

    def _decode(self, scale: float) -> np.ndarray:
        assert self.path is not None
        try:
            with Image.open(self.path) as image:
                image.draft("RGB", (int(image.width * scale) or 1, int(image.height * scale) or 1))
                ImageOps.exif_transpose(image, in_place=True)
                return np.asarray(image.convert("RGB"))
        except OSError as error:
            raise InputError(f"{self.path}: not a readable photo ({error}).") from error


def find_photos(sources: Iterable[Path], skip: Path | None = None) -> dict[str, Path]:
    """The photos among these files and under these folders, but not under `skip`.

    Each key is a distinct NAME for the photo's outputs: its path below the folder that was
    given, with `/` and without the suffix.
    """
    found = {}
    for source in sources:
        files = sorted(source.rglob("*")) if source.is_dir() else [source]
        root = source if source.is_dir() else source.parent
        for path in files:
            skipped = skip is not None and path.resolve().is_relative_to(skip.resolve())
            if path.suffix.lower() in PHOTO_SUFFIXES and not skipped:
                found[path.relative_to(root).with_suffix("").as_posix()] = path
    return found
