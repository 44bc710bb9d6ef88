"""Photos as upright 8-bit RGB arrays, decoded no larger than the job needs."""

import hashlib
from collections.abc import Callable, Iterable
from functools import cached_property
from pathlib import Path

import cv2
import numpy as np
from PIL import Image
from PIL.PngImagePlugin import PngImageFile

from leaf_mmplugin.core.errors import InputError, UsageError
from leaf_mmplugin.core.labels import resize_labels
from leaf_mmplugin.core.segmentation import Box
from leaf_mmplugin.formats.images.jpeg import jpeg_to_rgb
from leaf_mmplugin.formats.images.levels import to_8_bits
from leaf_mmplugin.formats.images.padding import BLACK, within_padding
from leaf_mmplugin.formats.images.pdf import draw_scan, find_scan
from leaf_mmplugin.formats.images.pictures import (
    UNREAD_SUFFIXES,
    container_of,
    explained_damage,
    opaque_in,
    open_picture,
    orientation_of,
    page_index,
    same_view,
    to_rgb,
    turn_upright,
)
from leaf_mmplugin.formats.images.tiff import open_tiff
from leaf_mmplugin.formats.images.tiff_colour import opaque_in_tiff, tiff_to_rgb
from leaf_mmplugin.formats.thermal.jpeg import is_radiometric
from leaf_mmplugin.formats.thermal.temperatures import TEXT_SUFFIXES, is_thermal, thermal_picture
from leaf_mmplugin.storage.files import distinct_names, list_files

__all__ = [
    "PHOTO_SUFFIXES",
    "Photo",
    "align",
    "find_photos",
    "fingerprint",
    "only_photos",
]

PHOTO_SUFFIXES = {
    *(".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".tif", ".tiff", ".bmp", ".webp", ".heic", ".heif")
}
_UNTURNED_RGB = cv2.IMREAD_COLOR_RGB | cv2.IMREAD_IGNORE_ORIENTATION
_JPEG_REDUCTIONS = 8, 4, 2, 1


class Photo:
    """A photo file or an RGB array. Opening reads the header only; pixels come on demand.

    A file of temperatures opens as the picture that is drawn from them. `page` counts from 1,
    and is needed for a TIFF or PDF that has several.
    """

    def __init__(self, source: Path | np.ndarray, page: int | None = None) -> None:
        self.page = page
        self._container: str | None = None
        self.path = None if isinstance(source, np.ndarray) else source
        self.orientation = 1
        self.is_rgb_jpeg = self._is_plain_jpeg = self.is_thermal = False
        self._pixels: np.ndarray | None = None
        self._opaque: np.ndarray | None = None
        if isinstance(source, np.ndarray):
            self._pixels = _array_to_rgb(source)
            self._opaque = source[..., 3] > 0 if source.shape[2:] == (4,) else None
        elif _is_grid(source) or self._read_header(source):
            self._pixels = thermal_picture(source, page)
            self.is_thermal = self._pixels is not None
        if self._pixels is not None:
            self.height, self.width = self._pixels.shape[:2]
            self.is_rgb_jpeg = False

    def _read_header(self, path: Path) -> bool:
        """Whether the file is of a sort that can hold temperatures."""
        self._container = container_of(path)
        if self._container == "pdf":
            scan = find_scan(path, self.page)
            self.width, self.height = scan.width, scan.height
            return False
        if path.suffix.lower() in UNREAD_SUFFIXES - {".gif"}:  # raw files pass for TIFFs
            raise InputError(f"{path}: this type cannot be read. Export it as TIFF or JPEG.")
        if self._container == "tiff":
            with open_tiff(path, self.page) as tiff:
                size = tiff.first.imagewidth, tiff.first.imagelength
                self.width, self.height = size[::-1] if tiff.orientation >= 5 else size
                return tiff.is_one_band
        page_index(path, self.page, 1)
        with open_picture(path) as image:
            self.orientation = orientation_of(image)
            self.is_rgb_jpeg = image.format == "JPEG" and image.mode == "RGB"
            self._is_plain_jpeg = image.format == "JPEG" and image.mode in ("RGB", "L")
            self.width, self.height = image.size[::-1] if self.orientation >= 5 else image.size
            return is_radiometric(image)

    def pixels(self, scale: float = 1.0) -> np.ndarray:
        """The whole view, height x width x 3, at `scale` times its size or larger.

        A JPEG decodes faster at 1/2, 1/4 or 1/8. The largest decoding so far is kept.
        """
        scale = min(scale, 1.0)
        if self._pixels is None or self._pixels.shape[1] < int(self.width * scale):
            self._pixels = turn_upright(self._decode(scale), self.orientation)
        return self._pixels

    @cached_property
    def opaque(self) -> np.ndarray | None:
        """False where the photo is transparent or has no data. None if it is so nowhere."""
        self.pixels(1 / 8)
        if self._opaque is None or self._opaque.all() or not self._opaque.any():
            return None
        return turn_upright(self._opaque.view(np.uint8), self.orientation).view(bool)

    @cached_property
    def frame(self) -> Box:
        """The part within any black padding."""
        has_black_corner = self.pixels(1 / 8)[[0, -1], [0, -1]].max(axis=1).min() <= BLACK
        if has_black_corner and not self.is_thermal:
            return within_padding(self.pixels())
        return 0, 0, self.width, self.height

    @property
    def inside(self) -> np.ndarray | None:
        """True for the pixels that are neither transparent nor padding. None if all are."""
        left, top, right, bottom = self.frame
        if (right - left, bottom - top) == (self.width, self.height):
            return self.opaque
        inside = np.zeros((self.height, self.width), bool)
        inside[top:bottom, left:right] = True
        return inside if self.opaque is None else inside & self.opaque

    def _decode(self, scale: float) -> np.ndarray:
        assert self.path is not None
        if self._container == "pdf":
            return draw_scan(self.path, self.page)
        if self._container == "tiff":
            with open_tiff(self.path, self.page) as tiff:
                self._opaque = opaque_in_tiff(tiff)
                return tiff_to_rgb(tiff)
        reduction = next(factor for factor in _JPEG_REDUCTIONS if factor * scale <= 1)
        if self._is_plain_jpeg:
            with explained_damage(self.path):
                if (rgb := jpeg_to_rgb(self.path.read_bytes(), reduction)) is not None:
                    return rgb
        with open_picture(self.path) as image:
            if isinstance(image, PngImageFile) and image.tile[0][3] == "RGB;16B":
                image.verify()  # Pillow would keep the high bytes, which are dark at 12 bits
                flags = _UNTURNED_RGB | cv2.IMREAD_ANYDEPTH
                if (deep := cv2.imdecode(np.fromfile(self.path, np.uint8), flags)) is not None:
                    return to_8_bits(deep)
                raise ValueError("its pixels are damaged")
            if image.format == "JPEG":
                image.draft("RGB", (image.width // reduction or 1, image.height // reduction or 1))
            self._opaque = opaque_in(image)
            return to_rgb(image)


def _array_to_rgb(array: np.ndarray) -> np.ndarray:
    shaped = array.size > 0 and array.ndim >= 2 and array.shape[2:] in ((), (1,), (3,), (4,))
    if not shaped or array.dtype not in (np.uint8, np.uint16):
        raise UsageError(
            f"An array of shape {array.shape} and type {array.dtype} is not a photo. "
            "Give height x width x 3 in RGB order, as uint8 from 0 to 255."
        )
    if array.dtype == np.uint16:
        array = to_8_bits(array)
    if array.shape[2:] == (3,):
        return np.ascontiguousarray(array)
    return to_rgb(Image.fromarray(array[..., 0] if array.shape[2:] == (1,) else array))


def align(labels: np.ndarray, photo: Photo, path: Path) -> np.ndarray:
    """Labels at the photo's upright size. Those of a tool that ignores EXIF are turned to it."""
    if labels.shape[:2] == (photo.height, photo.width):
        return labels
    if photo.orientation >= 5 and labels.shape[:2] == (photo.width, photo.height):
        return turn_upright(labels, photo.orientation)
    if photo.is_thermal and same_view(labels.shape, (photo.height, photo.width)):
        return resize_labels(labels, (photo.height, photo.width))  # drawn on the coarser grid
    raise InputError(
        f"{path}: labels {labels.shape[1]} x {labels.shape[0]} pixels, but its photo is "
        f"{photo.width} x {photo.height}. Give the photo that was labelled, at that size."
    )


def fingerprint(path: Path) -> bytes:
    """Equal for copies of a photo, whatever their metadata. Fails where the file is cut short."""
    return hashlib.blake2b(Photo(path).pixels(1 / 8).tobytes(), digest_size=16).digest()


def _is_grid(path: Path) -> bool:
    return path.suffix.lower() in TEXT_SUFFIXES and is_thermal(path)


def only_photos(files: Iterable[Path]) -> list[Path]:
    """The pictures among these files or, where there are none, the tables of temperatures."""
    files = list(files)
    pictures = [path for path in files if path.suffix.lower() in PHOTO_SUFFIXES]
    return pictures or [path for path in files if _is_grid(path)]


def find_photos(
    sources: Iterable[Path],
    skip: Path | None = None,
    choose: Callable[[Iterable[Path]], list[Path]] = only_photos,
) -> dict[str, Path]:
    """The photos among these files and under these folders, but not under `skip`.

    Each key is a distinct NAME for the photo's outputs: its path below the folder that was
    given, with `/` and without the suffix. Photos that would share one keep their suffix
    (`a.jpg`, `a.png`), or else are led by the name of their folder (`monday/a`, `friday/a`).
    `choose` picks the photos among a folder's files.
    """
    found: dict[Path, tuple[Path, Path]] = {}
    for source in sources:
        if not source.exists():
            raise InputError(f"{source}: no such file or folder. Check the path.")
        root, paths = source.parent, [source]
        if source.is_dir():
            root, paths = source, choose(list_files(source, skip))
        real_root = root.resolve()
        for path in paths:
            below = path.relative_to(root)
            found.setdefault(real_root / below, (path, below))
    choices = [_name_choices(real, below) for real, (_, below) in found.items()]
    return dict(zip(distinct_names(choices), (path for path, _ in found.values()), strict=True))


def _name_choices(real: Path, below: Path) -> list[str]:
    longer = Path(*real.parts[1:][-len(below.parts) - 1 :])
    return [
        path.as_posix() for path in (below.with_suffix(""), below, longer.with_suffix(""), longer)
    ]
