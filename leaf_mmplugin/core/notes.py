"""Why a row may be wrong. docs/notes.md explains each note, and tables store its words."""

import re
from collections.abc import Iterable
from enum import Enum

__all__ = ["Code", "Note", "cell_of", "notes_in", "urgency"]

_BETWEEN = "; "


class Code(Enum):
    """Calling a code gives its note, with a name or a number in place of the braces."""

    FAILED = "failed: {}"
    EXCLUDED = "excluded: {}"
    NO_LEAF = "no leaf"
    TOO_SMALL = "left out as too small: {}"
    LEFT_OUT = "something of the same colours is left out"
    SPECKS = "specks without a row"

    CUT_OFF = "cut off"
    LOW_CONFIDENCE = "low confidence"
    DISAGREEMENT = "two methods disagree on the outline"
    UNSETTLED = "the colours do not settle the outline"
    UNSURE = "the outliner is unsure"
    SMALL_NETWORK = "found by the small network, which is often wrong"
    PARTED = "parted from a leaf that it touches"
    HIDDEN = "partly hidden by another leaf"
    RIVAL = "another leaf may be the main one"
    OTHER_SPECIES = "may be another species"
    UNKNOWN_SPECIES = "unlike the species that the model knows"
    PLANTS_TOUCH = "may be plants that touch"
    WEED = "may be a weed or a piece of a plant"

    NO_DPI = "no dpi in header"
    CAMERA_DPI = "a camera's photo has no dpi"
    OTHER_DPI = "header says {}"
    CONTRARY_DPI = "no area: header says {}"
    NO_MARKER = "no marker"
    SEVERAL_MARKERS = "several markers"
    SKEWED_MARKER = "the red square is skewed, as by a tilted camera"
    PINK_MARKER = "the marker looks pink, and may be something else"
    SMALL_MARKER = "the marker has too few pixels for an exact scale"
    THREE_DOTS = "only three dots"
    SEVERAL_SQUARES = "several squares of dots"
    SKEWED_DOTS = "the four dots make no exact square"
    OTHER_DOTS = "other spots look like the four dots"
    ODD_SCALE = "the scale is far from that of the other photos, so check the marker"
    HUGE_PHOTO = "the photo would be over 2 m across, so check the scale and its unit"
    TINY_LEAVES = "every leaf would be under 0.5 square mm, so check the scale and its unit"

    ASSUMED_STEPS = "steps of 0.01 K assumed"
    MISPLACED = "the outline does not follow the thermal edges"
    PART_OF_VIEW = "the visible picture covers only part of the thermal view"
    FEW_PURE_PIXELS = "few thermal pixels see only leaf"
    NO_PURE_PIXEL = "no temperature: every thermal pixel also sees the background"
    NO_REFERENCE = "no cwsi: a reference temperature is missing"
    SWAPPED_REFERENCES = "no cwsi: the dry reference is not above the wet one"
    NO_TEMPERATURES = "no cwsi: the photo has no temperatures"
    ODD_CWSI = "cwsi is outside 0 to 1, so check the references"

    def __call__(self, detail: object = "") -> "Note":
        return Note(self.value.format(detail))


_PATTERNS = {code.name: ".*".join(map(re.escape, code.value.split("{}"))) for code in Code}
_WORDS = re.compile("|".join(f"(?P<{name}>{one})" for name, one in _PATTERNS.items()), re.DOTALL)


class Note(str):
    """The words that a person reads, and the `code` that a program goes by."""

    __slots__ = ()

    @property
    def code(self) -> Code | None:
        """None for a note that only an earlier release made."""
        match = _WORDS.fullmatch(self)
        return Code[match.lastgroup] if match and match.lastgroup else None


def cell_of(notes: Iterable[str]) -> str | None:
    return _BETWEEN.join(notes) or None


def notes_in(cell: str | None) -> list[Note]:
    """A cause or a reason stands alone in its cell, and may hold semicolons of its own."""
    if not cell:
        return []
    if Note(cell).code in (Code.FAILED, Code.EXCLUDED):
        return [Note(cell)]
    return [Note(words) for words in cell.split(_BETWEEN)]


def urgency(notes: Iterable[Note]) -> int:
    """The order in which photos are shown: failed, no leaf, other notes, only cut off, the rest."""
    ranks = {Code.FAILED: 0, Code.NO_LEAF: 1, Code.CUT_OFF: 3, Code.EXCLUDED: 4}
    return min((ranks.get(note.code, 2) if note.code else 2 for note in notes), default=4)
