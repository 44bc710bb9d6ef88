"""Predicted against true values, and the scores of each class."""

import warnings
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

__all__ = ["plot_agreement"]

_MOST_COLUMNS = 3
_GREEN, _GREY = "#2e7d4f", "#9aa5a0"


def plot_agreement(path: Path, pairs: dict[str, np.ndarray], summary: dict[str, Any]) -> None:
    """`pairs` holds each trait's N x 2 predicted and true values; `summary` is agreement.json."""
    area = "area_cm2" if "area_cm2" in pairs else "area_px"
    varying = [trait for trait in pairs if summary["traits"][trait]["r2"] is not None]
    traits = [area, *(trait for trait in varying if not trait.startswith("area_"))] if pairs else []
    columns = min(max(len(traits), 2), _MOST_COLUMNS)
    rows = -(-len(traits) // columns)
    figure = Figure(figsize=(10, 3.3 * rows + 2.2), layout="constrained")
    grid = figure.add_gridspec(rows + 1, columns, height_ratios=[3.3] * rows + [2.2])
    for index, trait in enumerate(traits):
        axes = figure.add_subplot(grid[divmod(index, columns)])
        _scatter(axes, trait, pairs[trait], summary["traits"][trait])
    _class_bars(figure.add_subplot(grid[rows, :]), summary["scores"]["classes"])
    for axes in figure.axes:
        axes.spines[["top", "right"]].set_visible(False)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")  # the page's table has the names in any script
        figure.savefig(path, dpi=110)


def _scatter(axes: Axes, trait: str, values: np.ndarray, figures: dict[str, Any]) -> None:
    axes.scatter(values[:, 1], values[:, 0], s=14, color=_GREEN, alpha=0.7, linewidths=0)
    axes.axline((values.min(), values.min()), slope=1, color=_GREY, linewidth=1, zorder=0)
    r2 = "undefined" if figures["r2"] is None else f"{figures['r2']:.4f}"
    axes.set_title(f"{trait}\nR² {r2}, bias {figures['bias']:+.6g}", size=10, parse_math=False)
    limits = [*axes.get_xlim(), *axes.get_ylim()]
    span = min(limits), max(limits)
    axes.set(xlabel="true", ylabel="predicted", xlim=span, ylim=span)
    axes.ticklabel_format(scilimits=(-3, 4))


def _class_bars(axes: Axes, classes: dict[str, dict[str, float | None]]) -> None:
    scored = {name: scores for name, scores in classes.items() if scores["IoU"] is not None}
    places = np.arange(len(scored))
    for shift, key, label, colour in (
        (-0.2, "IoU", "IoU", _GREEN),
        (0.2, "Acc", "accuracy", _GREY),
    ):
        heights = [scores[key] or 0 for scores in scored.values()]
        axes.bar(places + shift, heights, 0.4, label=label, color=colour)
    slant: dict[str, Any] = dict(rotation=45, ha="right") if len(scored) > 5 else {}
    axes.set_xticks(places, list(scored), size=9, parse_math=False, **slant)
    axes.set(ylabel="%", ylim=(0, 100))
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
