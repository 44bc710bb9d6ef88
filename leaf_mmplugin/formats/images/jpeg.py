"""Decoding a JPEG so that damage is an error. Most decoders paint over it without a word."""

import re

import numpy as np
from simplejpeg import decode_jpeg, decode_jpeg_header

__all__ = ["jpeg_to_rgb"]

_LOST_DATA = re.compile("premature end|bad (huffman|arithmetic) code|instead of RST", re.IGNORECASE)
_SURPLUS = re.compile(r"(\d+) extraneous bytes before marker 0xd")
_END, _HARMLESS_SURPLUS = b"\xff\xd9", 64


def jpeg_to_rgb(content: bytes, reduction: int) -> np.ndarray | None:
    """None for a form that this decoder lacks. Raises ValueError if picture data are lost."""
    try:
        height, width, *_ = decode_jpeg_header(content, strict=False)
    except (ValueError, KeyError):
        return None
    least = dict(min_height=-(-height // reduction), min_width=-(-width // reduction))
    try:
        return decode_jpeg(content, **least)
    except ValueError as error:
        if _LOST_DATA.search(str(error)) or _ends_early(content, str(error)):
            raise
    return None  # a quirk of the camera, which a lenient decoder takes in its stride


def _ends_early(content: bytes, warning: str) -> bool:
    """Damaged data can fill the picture too soon. Some cameras only pad theirs with one byte."""
    surplus, end = _SURPLUS.search(warning), content.rfind(_END)
    if not surplus or int(surplus[1]) <= _HARMLESS_SURPLUS:
        return False
    return len(set(content[end - _HARMLESS_SURPLUS : end])) > 1
