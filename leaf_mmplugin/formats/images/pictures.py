"""Opening any picture file, photo or mask: the size limit, EXIF orientation and plain errors."""

import io
import struct
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Literal
from xml.etree.ElementTree import ParseError

import cv2
import numpy as np
from PIL import (
    BmpImagePlugin,
    ExifTags,
    GifImagePlugin,
    Image,
    JpegImagePlugin,
    PngImagePlugin,
    TiffImagePlugin,
    WebPImagePlugin,
)

from leaf_mmplugin.core.errors import InputError
from leaf_mmplugin.formats.images.levels import to_8_bits

__all__ = [
    "UNREAD_SUFFIXES",
    "check_size",
    "container_of",
    "explained_damage",
    "opaque_in",
    "open_picture",
    "orientation_of",
    "page_index",
    "same_view",
    "to_rgb",
    "turn_upright",
]

UNREAD_SUFFIXES = {
    *(".3fr", ".arw", ".cr2", ".cr3", ".crw", ".dng", ".iiq", ".nef", ".nrw", ".orf", ".pef"),
    *(".raf", ".raw", ".rw2", ".sr2", ".srw", ".x3f"),
    *(".avif", ".exr", ".gif", ".j2k", ".jp2", ".jxl", ".pgm", ".ppm", ".psd", ".tga", ".xcf"),
    *(".csq", ".czi", ".ecw", ".fff", ".is2", ".lif", ".nd2", ".seq"),
}
"""Camera raw files and other pictures that do not count as photos."""

_MAX_PIXELS = 250_000_000
if Image.MAX_IMAGE_PIXELS is not None:  # Pillow's own limit would stop a large scan
    Image.MAX_IMAGE_PIXELS = max(Image.MAX_IMAGE_PIXELS, _MAX_PIXELS)

_DAMAGE = (OSError, SyntaxError, ValueError, EOFError, RuntimeError, struct.error)
_TIFF_STARTS = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
_READERS: dict[bytes, Callable[[IO[bytes]], Image.Image]] = {
    b"\xff\xd8": JpegImagePlugin.JpegImageFile,
    b"\x89P": PngImagePlugin.PngImageFile,
    b"II": TiffImagePlugin.TiffImageFile,
    b"MM": TiffImagePlugin.TiffImageFile,
    b"BM": BmpImagePlugin.BmpImageFile,
    b"RI": WebPImagePlugin.WebPImageFile,
    b"GI": GifImagePlugin.GifImageFile,
}


@contextmanager
def open_picture(path: Path, content: bytes | None = None) -> Iterator[Image.Image]:
    """The picture with its header read. `content` is a picture embedded in the file at `path`."""
    with (
        explained_damage(path),
        path.open("rb") if content is None else io.BytesIO(content) as stream,
    ):
        image = _identify(stream)
        check_size(path, *image.size)
        yield image


@contextmanager
def explained_damage(path: Path, what: str = "picture") -> Iterator[None]:
    """Turns what a decoder raises on a bad file into an error that names the file."""
    try:
        yield
    except FileNotFoundError as error:
        raise InputError(f"{path}: no such file. Check the path.") from error
    except (*_DAMAGE, ParseError, Image.DecompressionBombError) as error:
        raise InputError(
            f"{path}: not a readable {what} ({error}). Copy it again from its source."
        ) from error


def container_of(path: Path) -> Literal["tiff", "pdf"] | None:
    """Which of the formats with pages the file is in, whatever its suffix."""
    with explained_damage(path), path.open("rb", buffering=0) as stream:
        start = stream.read(4)
    if start in _TIFF_STARTS:
        return "tiff"
    return "pdf" if start == b"%PDF" or path.suffix.lower() == ".pdf" else None


def page_index(path: Path, page: int | None, count: int) -> int:
    """The index from 0 of a page, which counts from 1 and may be None in a file of one."""
    if page is None and count > 1:
        raise InputError(
            f"{path}: has {count} pages, where one picture is needed. Save each page as a file; "
            "`leafseg predict` measures them as they are."
        )
    if page is not None and not 1 <= page <= count:
        raise InputError(f"{path}: has no page {page}. Give 1 to {count}.")
    return (page or 1) - 1


def _identify(stream: IO[bytes]) -> Image.Image:
    # Not `Image.open`: Ultralytics replaces it with one that installs packages when it fails.
    start = stream.read(8)
    stream.seek(0)
    if start[4:] == b"ftyp":
        from pillow_heif import HeifImageFile

        return HeifImageFile(stream)
    if start[:2] not in _READERS:
        raise ValueError("not JPEG, PNG, TIFF, BMP, WebP or HEIC" if start else "the file is empty")
    return _READERS[start[:2]](stream)


def check_size(path: Path, width: int, height: int) -> None:
    if width * height > _MAX_PIXELS:
        raise InputError(
            f"{path}: {width} x {height} pixels is above the limit of {_MAX_PIXELS // 10**6} MP. "
            "Scale it down or cut it into parts."
        )


def orientation_of(image: Image.Image) -> int:
    """The EXIF orientation, 1 to 8, that is still to be applied to the decoded pixels."""
    if image.format != "TIFF":  # Pillow turns a TIFF by itself
        with suppress(*_DAMAGE):  # viewers, too, show a photo whose EXIF is broken
            # The base method, because PNG's own decodes the pixels.
            orientation = Image.Image.getexif(image).get(ExifTags.Base.Orientation, 1)
            return int(orientation) if orientation in range(1, 9) else 1
    return 1


def same_view(shape: tuple[int, ...], other: tuple[int, ...]) -> bool:
    """Whether two grids have the same proportions, but for rounding to whole pixels."""
    return abs(shape[0] * other[1] - shape[1] * other[0]) <= max(*shape[:2], *other[:2]) / 2


def to_rgb(image: Image.Image) -> np.ndarray:
    """Any of Pillow's modes as 8-bit RGB. What is transparent becomes white, as viewers show it."""
    if image.mode.startswith(("I", "F")):
        image = Image.fromarray(to_8_bits(np.asarray(image)))
    if image.has_transparency_data:
        white = Image.new("RGBA", image.size, "white")
        image = Image.alpha_composite(white, image.convert("RGBA"))
    return np.asarray(image if image.mode == "RGB" else image.convert("RGB"))


def opaque_in(image: Image.Image) -> np.ndarray | None:
    """False where it is wholly transparent. None for a picture that cannot be."""
    if not image.has_transparency_data or image.mode.startswith(("I", "F")):
        return None
    return np.asarray(image.convert("RGBA").getchannel("A")) > 0


def turn_upright(pixels: np.ndarray, orientation: int) -> np.ndarray:
    if orientation >= 5:
        pixels = cv2.transpose(pixels)
    flip_code = {2: 1, 3: -1, 4: 0, 6: 1, 7: -1, 8: 0}.get(orientation)
    return pixels if flip_code is None else cv2.flip(pixels, flip_code)
