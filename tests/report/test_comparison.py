import csv

import pytest
from markdown_it import MarkdownIt
from scipy.stats import ttest_ind

from leaf_mmplugin.report.comparison.files import write_comparison
from leaf_mmplugin.report.comparison.rows import Run

NAME = r"=a|_b_ <i> $\x$ 5% & [c](d)"


def run(model, seed, miou, wrong):
    scores = dict.fromkeys(["mIoU", "mAcc", "aAcc", "mBF", "mBF_matlab"], miou)
    scores["classes"] = {name: dict(IoU=miou, Acc=miou, BF=None) for name in ("soil", NAME)}
    counts = [[0, 0, 50], [1, 0, wrong], [1, 1, 50 - wrong]]
    photos = dict(val=dict.fromkeys(["a", NAME], counts))
    return Run(model, "whole", seed, 9, 5, True, 2.0, dict(val=scores), photos=photos)


def test_differences_follow_their_formulas_and_names_stay_text(tmp_path):
    ours, theirs = [80, 83, 81], [70, 79]
    runs = [run(NAME, seed, miou, 0) for seed, miou in enumerate(ours)]
    runs += [run("base", seed, miou, 25) for seed, miou in enumerate(theirs)]
    markdown = write_comparison(runs, {NAME: NAME}, "base", tmp_path)

    def rows(name):
        with (tmp_path / name).open(encoding="utf-8") as file:
            return list(csv.DictReader(file))

    lead, their_miou = rows("results.csv")[0], 100 * (50 / 75 + 25 / 50) / 2
    assert (lead["model"], lead["against"]) == (f"'{NAME}", "base")
    welch = ttest_ind(ours, theirs, equal_var=False).confidence_interval()
    for end, expected in zip(("low", "high"), welch, strict=True):
        assert float(lead[f"lead_over_seeds_{end}"]) == pytest.approx(expected)
        assert float(lead[f"lead_over_photos_{end}"]) == pytest.approx(100 - their_miou)
    assert float(rows("photos.csv")[-1]["mIoU"]) == pytest.approx(their_miou)

    page = MarkdownIt().enable("table").render(markdown)
    shown = NAME.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    assert f"<td>{shown}</td>" in page and f"<th>{shown}</th>" in page
    escaped = (
        r"=a\textbar{}\_b\_ \textless{}i\textgreater{} \$\textbackslash{}x\$ 5\% \& {[}c](d) &"
    )
    assert escaped in (tmp_path / "results.tex").read_text("utf-8")
