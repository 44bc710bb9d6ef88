"""What a review's list shows of each photo, without reading its masks."""

from dataclasses import dataclass

from leaf_mmplugin.core.notes import Code, Note
from leaf_mmplugin.results.folder import Entry
from leaf_mmplugin.results.history import History
from leaf_mmplugin.results.rows import scale_set_in_review

__all__ = ["Listed", "listed"]


@dataclass(frozen=True)
class Listed:
    """`excluded` is the reason, and `error` says why a photo has no masks."""

    name: str
    revision: int
    notes: list[Note]
    error: str | None
    reviewed: bool
    corrected: bool
    excluded: str | None
    leaf_count: int
    area_px: int | None
    area_cm2: float | None
    width: int | None
    height: int | None
    scale: str
    can_undo: bool
    can_redo: bool


def listed(entry: Entry, history: History) -> Listed:
    """`entry` is that of the step's masks, but may have been measured at another scale."""
    summary, verdict = entry.summary, history.step.verdict
    notes = entry.notes
    area_px, area_cm2, scale = summary.get("area_px"), summary.get("area_cm2"), summary.get("scale")
    if verdict.px_per_cm != entry.verdict.px_per_cm and not entry.error:
        notes = [note for note in notes if note not in (*entry.scale_doubts, Code.ODD_SCALE())]
        if verdict.px_per_cm:
            scale = scale_set_in_review(verdict.px_per_cm).source
            area_cm2 = area_px and area_px / verdict.px_per_cm**2
        elif own := entry.replaced_scale:
            notes, scale, area_cm2 = [*map(Note, own["doubts"]), *notes], own["source"], None
    leaf_count = summary.get("leaf_count")
    if leaf_count is None:  # cover has a row for each class
        leaf_count = sum(
            key.startswith("cover_") and key != "cover_pct" and bool(value)
            for key, value in summary.items()
        )
    return Listed(
        entry.name,
        history.revision,
        notes,
        entry.error,
        reviewed=verdict.review is not None,
        corrected=verdict.review == "corrected",
        excluded=verdict.excluded,
        leaf_count=leaf_count,
        area_px=area_px,
        area_cm2=area_cm2,
        width=summary.get("image_width_px"),
        height=summary.get("image_height_px"),
        scale=scale or "",
        can_undo=history.place > 0,
        can_redo=history.place + 1 < len(history.steps),
    )
