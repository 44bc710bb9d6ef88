"""Which photo a label file belongs to, and what the folders around it say."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from urllib.parse import unquote

from leaf_mmplugin.core.errors import InputError
from leaf_mmplugin.storage.files import fold

__all__ = ["PhotoIndex", "is_photo_folder", "looks_like_mask", "nearest_by_folder"]

_MASK_WORDS = (
    r"(?:final_)?mask(?:s|ed)?|labels?|labelids|lbl|gt|seg|segmented|segmentations?|"
    r"ann|annot|annotations?|ground[_ -]?truth|fg|instances?|cutouts?"
)
_PHOTO_WORDS = r"rgb|img|imgs|images?|photos?|colou?r|raw|originals?"
_MASK_SUFFIX = re.compile(rf"[_. -](?:{_MASK_WORDS})$")
_MASK_AFFIX = re.compile(rf"{_MASK_SUFFIX.pattern}|^(?:{_MASK_WORDS})[_. -]")
_PHOTO_AFFIX = re.compile(rf"[_. -](?:{_PHOTO_WORDS})$|^(?:{_PHOTO_WORDS})[_. -]")
_UPLOAD_PREFIX = re.compile(r"^[0-9a-f]{8}(?:-|__)")


def _has_word(words: str, name: str) -> bool:
    return re.search(rf"(?<![a-z])(?:{words})(?![a-z])", fold(name)) is not None


def looks_like_mask(below: Path) -> bool:
    """By its name (`a_mask.png`) or by the nearest folder that says (`labels/a.png`)."""
    if _MASK_AFFIX.search(fold(below.stem)) or re.fullmatch(_MASK_WORDS, fold(below.stem)):
        return True
    for folder in reversed(below.parts[:-1]):
        if _has_word(_MASK_WORDS, folder) or _has_word(_PHOTO_WORDS, folder):
            return _has_word(_MASK_WORDS, folder)
    return False


def is_photo_folder(name: str) -> bool:
    """Whether the name says only that the folder holds photos, as `images` and `color` do."""
    return re.fullmatch(rf"{_PHOTO_WORDS}|jpegimages", fold(name)) is not None


class PhotoIndex:
    """The photos under `root`, looked up by the name of a label file."""

    def __init__(self, root: Path, photos: Iterable[Path]) -> None:
        self.root = root
        self.photos = list(photos)
        # Keyed by folder too, so that a name that recurs in every folder is found at once.
        self._by_name: dict[tuple[str, str | None], list[Path]] = defaultdict(list)
        self._by_bare_name: dict[tuple[str, str | None], list[Path]] = defaultdict(list)
        for path in self.photos:
            stem = fold(path.stem)
            for folder in (None, fold(path.parent.name)):
                self._by_name[stem, folder].append(path)
                self._by_name[fold(path.name), folder].append(path)
                self._by_bare_name[_bare(stem, _PHOTO_AFFIX, _PHOTO_WORDS), folder].append(path)

    def below(self, photo: Path) -> Path:
        return photo.relative_to(self.root)

    def find(self, label: Path, name: str | None = None) -> Path | None:
        """The photo called `name`, by default as `label` is; of several, the nearest by folder."""
        name = fold(name or label.stem)
        bare = _bare(name, _MASK_AFFIX, _MASK_WORDS)
        for index, key in (
            (self._by_name, name),
            (self._by_name, _MASK_SUFFIX.sub("", name)),  # seg_1_mask is the mask of seg_1
            (self._by_name, bare),
            (self._by_bare_name, bare),
        ):
            if photos := index.get((key, fold(label.parent.name))) or index.get((key, None)):
                return nearest_by_folder(label, photos)
        return None

    def find_upload(self, label: Path) -> Path | None:
        """The original of a photo that Label Studio renamed, as `a b` to `3f9c01d2-a_b`."""
        name = _UPLOAD_PREFIX.sub("", fold(label.stem))
        photos = self._by_upload_name.get(_upload_name(unquote(name)))
        return nearest_by_folder(label, photos) if photos else None

    @cached_property
    def _by_upload_name(self) -> dict[str, list[Path]]:
        index = defaultdict(list)
        for path in self.photos:
            index[_upload_name(path.stem)].append(path)
        return index


def _upload_name(stem: str) -> str:
    """As Django, on which Label Studio is built, stores an uploaded file."""
    return re.sub(r"[^-\w.]", "", fold(stem).strip().replace(" ", "_"))


def _bare(stem: str, affix: re.Pattern[str], words: str) -> str:
    return "" if re.fullmatch(words, stem) else affix.sub("", stem, count=1)


def nearest_by_folder(label: Path, photos: list[Path]) -> Path:
    folders = set(map(fold, label.parent.parts))
    distances = [len(folders ^ set(map(fold, photo.parent.parts))) for photo in photos]
    least = min(distances)
    nearest = [photo for photo, far in zip(photos, distances, strict=True) if far == least]
    if len(nearest) > 1:
        raise InputError(
            f"{label}: could belong to {nearest[0]} or {nearest[1]}. Rename one photo, or put "
            f"the photo's whole name in the label's, as in {nearest[0].name}{label.suffix}."
        )
    return nearest[0]
