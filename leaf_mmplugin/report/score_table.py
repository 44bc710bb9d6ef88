"""Scores as a plain text table."""

from typing import Any

__all__ = ["score_line", "score_table"]


def score_table(summary: dict[str, Any]) -> str:
    """A row for each class, then the scores over all classes."""
    width = max(len(name) for name in ["class", *summary["classes"]])
    lines = [f"{'class':<{width}}" + "".join(f"{title:>8}" for title in ("IoU", "Acc", "BF"))]
    lines += [
        f"{name:<{width}}" + "".join(f"{_number(value):>8}" for value in scores.values())
        for name, scores in summary["classes"].items()
    ]
    return "\n".join([*lines, score_line(summary)])


def score_line(scores: dict[str, Any]) -> str:
    """The scores over all classes."""
    return "  ".join(f"{key} {_number(value)}" for key, value in scores.items() if key != "classes")


def _number(value: float | None) -> str:
    return "-" if value is None else f"{value:.2f}"
