"""What a section of a benchmark says to a reader: its tables, and what lies behind them."""

from collections import defaultdict
from collections.abc import Iterable

from leaf_mmplugin.report.comparison.markup import TextTable
from leaf_mmplugin.report.comparison.rows import MODES, Group, Section

__all__ = ["notes_of", "tables_of", "title_of"]

_SCORES = ("mIoU", "mAcc", "mBF")
_MOST_CLASS_COLUMNS = 8


def title_of(section: Section) -> str:
    group = section.groups[0]
    data = f", data {group.first.data[:12]}" if group.first.data else ""
    return f"{group.split}: {group.first.setting}{data}"


def tables_of(section: Section) -> list[TextTable]:
    tables = [_scores(section), _differences(section), _classes(section), _costs(section)]
    return [table for table in tables if len(table.lines) > 1]


def _scores(section: Section) -> TextTable:
    lines = [["Model", "Input", "Seeds", *_SCORES]]
    for group in section.groups:
        scores = (_with_spread(group, score) for score in _SCORES)
        lines.append([*_labels(group, section), str(len(group.runs)), *scores])
    count = len(section.groups[0].matrices)
    photos = f" on {count} {'photo' if count == 1 else 'photos'}" if count else ""
    caption = f"Scores of the last weights{photos}: mean and standard deviation over seeds."
    return TextTable(caption, lines, 2)


def _differences(section: Section) -> TextTable:
    lines = [["Model", "Input", "Against", "mIoU", "Over photos", "Over seeds"]]
    for one in section.differences:
        intervals = (one.over_photos, one.over_seeds)
        ranges = ("{:+.1f} to {:+.1f}".format(*ends) if ends else "-" for ends in intervals)
        against = ", ".join(_labels(one.other, section))
        lines.append([*_labels(one.group, section), against, f"{one.points:+.1f}", *ranges])
    caption = "Differences in points, with 95% intervals. One that includes zero shows no lead."
    return TextTable(caption, lines, 3)


def _classes(section: Section) -> TextTable:
    classes = section.groups[0].classes
    lines = [["Model", "Input", *classes]]
    for group in section.groups:
        ious = (_with_spread(group, "IoU", name) for name in classes)
        lines.append([*_labels(group, section), *ious])
    if len(classes) <= _MOST_CLASS_COLUMNS:
        return TextTable("IoU by class.", lines, 2)
    named = [[", ".join(line[:2]), *line[2:]] for line in lines]
    named[0][0] = "Class"
    return TextTable("IoU by class.", [list(line) for line in zip(*named, strict=True)], 1)


def _costs(section: Section) -> TextTable:
    headings = ["Pixels", "Batch", "Steps", "Parameters, M", "GFLOPs", "ms a step", "ms a photo"]
    lines = [["Model", "Input", *headings]]
    for group in section.groups:
        if (run := group.first).mode != "true_boxes":
            figures = [
                "{} x {}".format(*run.size) if run.size else "-",
                _figure(run.batch_size, 0),
                _figure(sum(one.steps for one in group.runs) / len(group.runs), 0),
                _figure(run.parameters / 1e6, 1),
                _figure(run.flops and run.flops / 1e9, 2),
                _figure(run.ms_per_step, 1),
                _figure(run.ms_per_photo, 1),
            ]
            lines.append([*_labels(group, section), *figures])
    caption = "The segmenter's cost. The time of a photo includes the detector, in PyTorch fp32."
    return TextTable(caption, lines, 2)


def notes_of(section: Section) -> list[str]:
    """Each fact once, with the models that it holds for unless it holds for all."""
    facts: dict[str, dict[str, None]] = defaultdict(dict)
    for run in (run for group in section.groups for run in group.runs):
        libraries = ", ".join(f"{name} {version}" for name, version in run.versions.items())
        for fact in (
            *run.changes,
            run.detector and f"The detector is {run.detector}.",
            run.machine and f"Trained on {run.machine}, with {libraries}.",
            run.timed_on and f"Timed on {run.timed_on}, after all trainings.",
        ):
            if fact:
                facts[fact][run.model] = None
    everyone = {group.first.model for group in section.groups}
    return [
        f"{'Each model' if len(models) == len(everyone) else ', '.join(models)}: {fact}"
        for fact, models in facts.items()
    ]


def _labels(group: Group, section: Section) -> Iterable[str]:
    run, mode = group.first, MODES[group.first.mode]
    if run.detector and len({one.first.detector for one in section.groups} - {None}) > 1:
        mode += f" {run.detector.split()[-1]}"
    return run.model + ("" if run.pretrained else " (from scratch)"), mode


def _with_spread(group: Group, score: str, class_name: str | None = None) -> str:
    spread = group.sd(score, class_name)
    return _figure(group.mean(score, class_name), 1) + (
        "" if spread is None else f" ± {spread:.1f}"
    )


def _figure(value: float | None, decimals: int) -> str:
    return "-" if value is None else f"{value:.{decimals}f}"
