"""Writes a benchmark's tables for readers, for papers and for programs."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from leaf_mmplugin.formats.tables import Row, write_table
from leaf_mmplugin.measure.intervals import miou_interval
from leaf_mmplugin.report.comparison.markup import markdown_text
from leaf_mmplugin.report.comparison.plot import plot_section
from leaf_mmplugin.report.comparison.rows import Difference, Group, Run, Section, sections_of
from leaf_mmplugin.report.comparison.tables import notes_of, tables_of, title_of
from leaf_mmplugin.storage.atomic import atomic_file

__all__ = ["RESULT_FILES", "write_comparison"]

RESULT_FILES = (
    *(f"results.{suffix}" for suffix in ("md", "tex", "png", "csv")),
    *("differences.csv", "classes.csv", "photos.csv"),
)


def write_comparison(
    runs: Sequence[Run], failures: dict[str, str], baseline: str, out: Path
) -> str:
    """Writes the RESULT_FILES, and returns the Markdown. The plot shows the first section."""
    sections = sections_of(runs, baseline)
    parts, latex = [], []
    for section in sections:
        title, tables = title_of(section), tables_of(section)
        notes = "\n".join(f"- {markdown_text(note)}" for note in notes_of(section))
        parts += [f"## {markdown_text(title)}", *(table.markdown() for table in tables), notes]
        latex += [table.latex(title) for table in tables]
    parts += [markdown_text(f"Failed: {name}: {cause}") for name, cause in failures.items()]
    markdown = "\n\n".join(filter(None, parts)) + "\n"
    for name, text in {"results.md": markdown, "results.tex": "\n\n".join(latex) + "\n"}.items():
        with atomic_file(out / name) as draft:
            draft.write_text(text, "utf-8", errors="backslashreplace")
    makers = dict(results=_results, differences=_differences, classes=_classes, photos=_photos)
    for name, make in makers.items():
        rows = [row for section in sections for row in make(section)]
        write_table(out / f"{name}.csv", list(rows[0]) if rows else ["split", "model"], rows)
    if sections:
        plot_section(sections[0], out / "results.png")
    return markdown


def _row(group: Group, **figures: object) -> Row:
    run = group.first
    origin = dict(setting=run.setting, data=run.data, detector=run.detector)
    return dict(split=group.split, model=run.model, mode=run.mode) | figures | origin


def _ends(name: str, interval: tuple[float, float] | None) -> Row:
    return dict(zip((f"{name}_low", f"{name}_high"), interval or (None, None), strict=True))


def _results(section: Section) -> Iterator[Row]:
    for group in section.groups:
        run = group.first
        scores: Row = {}
        for score in ("mIoU", "mAcc", "mBF", "mBF_matlab", "aAcc"):
            scores |= {score: group.mean(score), f"{score}_sd": group.sd(score)}
        yield _row(
            group,
            seeds=len(group.runs),
            **scores,
            **_ends("mIoU", miou_interval(group.matrices) if len(group.matrices) else None),
            **_lead(section.against_baseline(group)),
            parameters_m=run.parameters / 1e6,
            gflops=run.flops and run.flops / 1e9,
            steps=round(sum(one.steps for one in group.runs) / len(group.runs)),
            batch_size=run.batch_size,
            size=run.size and "{} x {}".format(*run.size),
            ms_per_step=run.ms_per_step,
            ms_per_photo=run.ms_per_photo,
            timed_on=run.timed_on,
            pretrained=all(one.pretrained for one in group.runs),
            changes=" ".join(run.changes),
            folder=run.folder,
        )


def _lead(one: Difference | None) -> Row:
    return dict(
        against=one and one.other.first.model,
        against_mode=one and one.other.first.mode,
        lead=one and one.points,
        **_ends("lead_over_photos", one.over_photos if one else None),
        **_ends("lead_over_seeds", one.over_seeds if one else None),
    )


def _differences(section: Section) -> Iterator[Row]:
    return (_row(one.group, **_lead(one)) for one in section.differences)


def _classes(section: Section) -> Iterator[Row]:
    for group in section.groups:
        for name in group.classes:
            scores = {score: group.mean(score, name) for score in ("IoU", "Acc", "BF")}
            yield _row(group, class_name=name, **scores, IoU_sd=group.sd("IoU", name))


def _photos(section: Section) -> Iterator[Row]:
    for group in section.groups:
        for run in group.runs:
            for name, counts in run.photos.get(group.split, {}).items():
                yield _row(group, seed=run.seed, photo=name, mIoU=_miou(counts))


def _miou(counts: list[list[int]]) -> float | None:
    """Over the classes that either of a photo's two masks has."""
    right: Counter[int] = Counter()
    union: Counter[int] = Counter()
    for true, predicted, pixels in counts:
        right[true] += pixels * (true == predicted)
        union.update(dict.fromkeys({true, predicted}, pixels))
    return 100 * sum(right[one] / union[one] for one in union) / len(union) if union else None
