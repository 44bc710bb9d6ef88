"""A TIFF page's samples as the 8-bit RGB picture that they stand for."""

import re
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from leaf_mmplugin.core.errors import InputError
from leaf_mmplugin.core.sampling import spread
from leaf_mmplugin.formats.images.levels import bits_used, to_8_bits
from leaf_mmplugin.formats.images.pictures import open_picture, to_rgb, turn_upright
from leaf_mmplugin.formats.images.tiff import TiffPage, open_tiff
from leaf_mmplugin.storage.cache import file_stamp

__all__ = ["opaque_in_tiff", "tiff_to_rgb"]

_MIN_IS_WHITE, _MIN_IS_BLACK, _RGB, _PALETTE, _CMYK, _YCBCR, _LAB = 0, 1, 2, 3, 5, 6, 8
_FAX_AND_OLD_JPEG, _JPEG = (2, 3, 4, 6), 7
_PREMULTIPLIED = 1
_WHITE_LEVEL = 50717
_COLOURS = ("red", "green", "blue")
_STATED_BITS = re.compile(r'(?:SignificantBits|BitDepth)"?\s*[=:]\s*"?(\d+)')
_NEIGHBOURS_READ = 8


def tiff_to_rgb(page: TiffPage) -> np.ndarray:
    """Upright. What is transparent or has no data becomes white."""
    model, compression = page.first.photometric, page.first.compression
    stays_ycbcr = model == _YCBCR and compression != _JPEG
    if compression in _FAX_AND_OLD_JPEG or model == _LAB or stays_ycbcr:
        with open_picture(page.path) as image:  # Pillow has these decoders, and rotates by itself
            image.seek(page.first.index)
            return to_rgb(image)
    if model == _PALETTE:
        table = page.first.colormap.T
        rgb = to_8_bits(table, 65535 if table.max() > 255 else 255)[
            page.samples[..., 0].astype(int)
        ]
    elif model == _CMYK and page.band_count >= 4:
        inks = to_8_bits(page.samples[..., :4], _top_of_type(page))
        rgb = to_rgb(Image.fromarray(inks, "CMYK"))
    elif model in (_MIN_IS_WHITE, _MIN_IS_BLACK, _RGB, _YCBCR):
        colours = _colour_samples(page)
        rgb = to_8_bits(colours, _white(page, colours))
        # ImageJ marks an inverting look-up table in this way, too, and shows it inverted.
        rgb = 255 - rgb if model == _MIN_IS_WHITE else rgb
        rgb = np.repeat(rgb, 3, axis=2) if rgb.shape[2] == 1 else rgb
    else:
        raise InputError(
            f"{page.path}: holds a sensor's raw values or an unknown colour model. "
            "Export it as an RGB TIFF."
        )
    return turn_upright(np.ascontiguousarray(_on_white(page, rgb)), page.orientation)


def opaque_in_tiff(page: TiffPage) -> np.ndarray | None:
    """Upright, and False where it is transparent or has no data. None if it can be neither."""
    alpha, no_data = _alpha(page), page.no_data()
    masks = [*([] if alpha is None else [alpha > 0]), *([] if no_data is None else [~no_data])]
    if not masks:
        return None
    return turn_upright(np.logical_and.reduce(masks).view(np.uint8), page.orientation).view(bool)


def _alpha(page: TiffPage) -> np.ndarray | None:
    """Near infrared is often marked as alpha, and ArcGIS does not mark its own. So the values
    decide: a true alpha is mostly opaque or transparent, and an unmarked one wholly.
    """
    is_unmarked = page.band_count == 4 and page.first.photometric == _RGB
    if page.alpha_band is None and not is_unmarked:
        return None
    alpha = to_8_bits(page.samples[..., page.alpha_band or 3])
    some = alpha[::4, ::4]
    least = 1 if page.alpha_band is None else 0.5
    return alpha if some.any() and np.mean((some == 0) | (some == 255)) >= least else None


def _on_white(page: TiffPage, rgb: np.ndarray) -> np.ndarray:
    if (alpha := _alpha(page)) is not None:
        mode = "RGBa" if _PREMULTIPLIED in page.first.extrasamples else "RGBA"
        rgb = to_rgb(Image.fromarray(np.dstack([rgb, alpha]), mode).convert("RGBA"))
    no_data = page.no_data()
    return rgb if no_data is None else np.where(no_data[..., None], np.uint8(255), rgb)


def _colour_samples(page: TiffPage) -> np.ndarray:
    bands = _colour_bands(page)
    colours = page.samples if bands == list(range(page.band_count)) else page.samples[..., bands]
    no_data = page.no_data()  # a value such as 65535 must not pass for the brightest pixel
    return colours if no_data is None else np.where(no_data[..., None], 0, colours)


def _colour_bands(page: TiffPage) -> list[int]:
    """The one grey band, or the red, green and blue ones."""
    if page.is_one_band:
        return [0]
    namings = [names for names in _band_names(page) if names]
    for names in namings:
        bands = {_colour_named(name): band for band, name in reversed(names.items())}
        if all(bands.get(colour, page.band_count) < page.band_count for colour in _COLOURS):
            return [bands[colour] for colour in _COLOURS]
    count = page.band_count - (page.alpha_band is not None)
    named = [names for names in namings if any(map(_colour_named, names.values()))]
    if not named and (count == 3 or (count > 3 and page.first.photometric == _RGB)):
        return [0, 1, 2]
    listed = f" ({', '.join(named[0].values())})" if named else ""
    raise InputError(
        f"{page.path}: has {count} bands{listed}, and does not say which are red, green and blue. "
        "Export those three as an RGB TIFF, or name the bands."
    )


def _band_names(page: TiffPage) -> list[dict[int, str]]:
    """What each program that may have written the file calls its bands."""
    imagej = page.file.imagej_metadata or {}
    tables = [table[:, -1] > 0 for table in imagej.get("LUTs", ()) if np.ndim(table) == 2]
    in_xmp = re.search(r"<\w+:BandName>(.*?)</\w+:BandName>", page.xmp, re.DOTALL)
    lists = [
        re.findall(r"<rdf:li>([^<]*)<", in_xmp[1]) if in_xmp else [],
        re.findall(r'<Channel\b[^>]*?\bName="([^"]*)"', page.file.ome_metadata or ""),
        imagej.get("Labels", []) if len(page.planes) > 1 else [],
        [_COLOURS[lit.argmax()] if lit.sum() == 1 else "other" for lit in tables],
    ]
    return [
        page.gdal_items("DESCRIPTION"),
        page.gdal_items("COLORINTERP"),
        *(dict(enumerate(names[: page.band_count])) for names in lists),
    ]


def _colour_named(name: str) -> str | None:
    words = set(re.findall("[a-z]+", name.lower()))
    if words & {"edge", "far", "infra", "coastal"}:
        return None
    return next((colour for colour in _COLOURS if colour in words or words == {colour[0]}), None)


def _top_of_type(page: TiffPage) -> int:
    return 1 if page.first.dtype.kind == "f" else 2 ** int(np.max(page.first.bitspersample)) - 1


def _white(page: TiffPage, colours: np.ndarray) -> float | None:
    """The value of full brightness: as the tags state it, or else by the depth in use."""
    top = _top_of_type(page)
    if colours.dtype.kind == "f" or top > 2**16:
        return None
    if top != 2**16 - 1:
        return top
    brightest = int(colours.max())
    bits = _STATED_BITS.search(page.file.pages.first.description)
    limits = [
        page.tag(_WHITE_LEVEL),
        page.tag("MaxSampleValue"),
        bits and 2 ** min(int(bits[1]), 16) - 1,
        *(2 ** min(int(count), 16) - 1 for count in page.gdal_items("NBITS").values()),
    ]
    for limit in (int(np.max(limit)) for limit in limits if limit):
        if limit >= max(brightest, 1):
            return 2 ** limit.bit_length() - 1
    depth = bits_used(brightest)
    # A dim photo never reaches the top bits, so it takes the depth of the camera's other photos.
    may_be_dim = 8 < depth < 16 and brightest < 2**depth * 255 / 256
    if may_be_dim and (_camera(page), depth + 2) in _depths_beside(page.path):
        depth += 2
    return 2**depth - 1


def _camera(page: TiffPage) -> tuple[Any, ...]:
    size = sorted((page.first.imagewidth, page.first.imagelength))
    return (
        *size,
        page.band_count,
        *(str(page.tag(name)) for name in ("Make", "Model", "Software")),
    )


def _depths_beside(path: Path) -> set[tuple[tuple[Any, ...], int]]:
    return _depths_in(file_stamp(path.parent), path.suffix)


@lru_cache(16)
def _depths_in(folder: tuple[str, int, int], suffix: str) -> set[tuple[tuple[Any, ...], int]]:
    """The cameras and depths of a sample of the folder's 16-bit files."""
    paths = sorted(path for path in Path(folder[0]).iterdir() if path.suffix == suffix)
    found = set()
    for path in spread(paths, _NEIGHBOURS_READ):
        with suppress(InputError), open_tiff(path, 1) as page:
            if page.first.bitspersample == 16:
                found.add((_camera(page), bits_used(_colour_samples(page).max())))
    return found
