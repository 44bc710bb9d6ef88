"""Accuracy against time."""

from collections.abc import Callable
from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from leaf_mmplugin.report.comparison.rows import Run, Section
from leaf_mmplugin.report.comparison.tables import title_of
from leaf_mmplugin.storage.atomic import atomic_file

__all__ = ["plot_section"]

_MARKERS = "os^Dv"
_COSTS: dict[str, Callable[[Run], float | None]] = {
    "ms a photo, in PyTorch fp32": lambda run: run.ms_per_photo,
    "seconds of training steps": lambda run: run.ms_per_step and run.ms_per_step * run.steps / 1e3,
    "the segmenter's GFLOPs": lambda run: run.flops and run.flops / 1e9,
}


def plot_section(section: Section, path: Path) -> None:
    """FLOPs stand in for the times where nothing has been timed."""
    groups = [group for group in section.groups if group.first.mode != "true_boxes"]
    known = [name for name, cost in _COSTS.items() if any(cost(one.first) for one in groups)][:2]
    groups = [one for one in groups if any(_COSTS[name](one.first) for name in known)]
    models = dict.fromkeys(group.first.model for group in groups)
    styles = {
        model: dict(color=f"C{index % 10}", marker=_MARKERS[index // 10 % len(_MARKERS)])
        for index, model in enumerate(models)
    }
    figure = Figure(figsize=(12, 5), layout="constrained")
    panels = figure.subplots(1, max(1, len(known)), sharey=True, squeeze=False)[0]
    for axes, name in zip(panels, known, strict=False):
        for group in groups:
            if cost := _COSTS[name](group.first):
                style = styles[group.first.model]
                fill = style["color"] if group.first.mode == "detector" else "white"
                axes.errorbar(cost, group.mean("mIoU"), group.sd("mIoU"), mfc=fill, **style)
        axes.set(xlabel=name, xlim=(0, 1.03 * axes.get_xlim()[1]))
        axes.grid(alpha=0.3)
    panels[0].set_ylabel("mIoU, %")
    key = "Hollow: whole photos. Filled: behind the detector. Bars: standard deviation over seeds."
    figure.suptitle(f"{title_of(section)}\n{key}", fontsize=10, parse_math=False)
    marks = [Line2D([], [], linestyle="", **style) for style in styles.values()]  # type: ignore[arg-type]
    labels = [f" {model}" for model in models]  # a name that begins with _ would be left out
    for label in figure.legend(marks, labels, loc="outside right center").get_texts():
        label.set_parse_math(False)
    with atomic_file(path) as draft:
        figure.savefig(draft, dpi=110)
