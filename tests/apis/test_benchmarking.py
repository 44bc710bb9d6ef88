import csv
import json
import shutil
import statistics
from urllib.error import URLError

import numpy as np
import pytest
import torch
from mmengine.config import Config

from leaf_mmplugin import apis
from leaf_mmplugin.core.errors import UsageError
from leaf_mmplugin.core.shipped import STARTER
from leaf_mmplugin.deploy.assembly import detector_stage
from leaf_mmplugin.formats.masks.png import read_mask, write_mask
from leaf_mmplugin.sample.scenes import write_scenes
from leaf_mmplugin.training.benchmark import tasks

HOOK = """
from pathlib import Path
from mmengine.hooks import Hook
from mmengine.registry import HOOKS

@HOOKS.register_module(force=True)
class DiaryHook(Hook):
    def before_train_epoch(self, runner):
        with Path(runner.work_dir, "epochs.txt").open("a") as file:
            print(runner.epoch, runner.iter, file=file)
"""
TINY = """
_base_ = ["leaf_mmplugin::_base_/models/segmenter.py", "leaf_mmplugin::_base_/leaf_recipe.py"]
custom_imports = dict(imports=["leaf_mmplugin.register", "diary_hook"])
custom_hooks = [dict(type="DiaryHook")]
stages = dict(num_stages=1, strides=(1,), dilations=(1,), out_indices=(0,))
model = dict(
    backbone=dict(stages, type="ResNet", depth=18, stem_channels=4, base_channels=4),
    decode_head=dict(type="FCNHead", in_channels=4, channels=4),
)
train_cfg = dict(max_epochs=2)
train_dataloader = dict(batch_size=2)
"""


@pytest.fixture
def project(tmp_path, monkeypatch):
    write_scenes(tmp_path / "in", range(8), size=(96, 64))
    photos, masks = tmp_path / "in/photos", tmp_path / "in/masks"
    apis.convert(photos, masks, out=tmp_path / "data", val="0005..0007")
    for name, text in dict(diary_hook=HOOK, one=TINY, two=TINY).items():
        (tmp_path / f"{name}.py").write_text(text)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.chdir(tmp_path)
    return tmp_path


def run(*models, **changes):
    usual = dict(out="out", iters=4, seeds=1, size=(32, 32), detector="none", timing=False)
    return apis.benchmark(changes.pop("data", "data"), models=models, **usual | changes)


def table(project, name):
    with (project / "out" / name).open(encoding="utf-8") as file:
        return [row for row in csv.DictReader(file) if row["split"] == "val"]


def test_a_run_is_reused_only_while_all_that_it_depends_on_is_unchanged(project, monkeypatch):
    trained, train = [], tasks.train
    monkeypatch.setattr(tasks, "train", lambda *given: trained.append(given[2]) or train(*given))

    def trainings(*models, **changes):
        trained.clear()
        assert not run(*models, **changes).failures
        return len(trained)

    assert trainings("one.py") == 1
    assert (trained[0] / "epochs.txt").read_text() == "0 0\n1 2\n"
    shutil.copytree("data", "moved")
    assert trainings("one.py", "two.py", data="moved") == 1

    (project / "one.py").write_text(TINY + "optim_wrapper = dict(optimizer=dict(lr=0.5))")
    assert trainings("one.py") == 1
    rows = table(project, "results.csv")
    assert [row["model"] for row in rows] == ["one", "two"]
    assert Config.fromfile(f"out/{rows[0]['folder']}/one.py").optim_wrapper.optimizer.lr == 0.5

    (project / "diary_hook.py").write_text(HOOK + "CHANGED = True")
    assert trainings("one.py") == 1
    mask = project / "data/SegmentationClass/0000.png"
    write_mask(mask, np.ascontiguousarray(read_mask(mask)[::-1]))
    assert trainings("one.py") == 1
    assert trainings("one.py", iters=2) == 1
    rows = table(project, "results.csv")
    assert [(row["model"], row["steps"]) for row in rows] == [
        ("one", "2"),
        ("one", "4"),
        ("two", "4"),
    ]
    assert rows[0]["data"] == rows[1]["data"] != rows[2]["data"]
    assert not table(project, "differences.csv")


def test_seeds_detectors_and_times_reach_the_tables_and_a_failure_stops_nothing(project):
    done = run("psanet", "one.py", seeds=2, detector="starter", timing=True, pretrained=False)
    assert list(done.failures) == ["psanet"] and "compiled op" in done.markdown
    rows = {row["mode"]: row for row in table(project, "results.csv")}
    assert list(rows) == ["whole", "detector", "true_boxes"]
    scores = [one.scores["val"]["mIoU"] for one in done.runs if one.mode == "whole"]
    assert scores[0] != scores[1]
    assert float(rows["whole"]["mIoU_sd"]) == pytest.approx(statistics.stdev(scores))
    assert rows["detector"]["ms_per_step"] and rows["detector"]["ms_per_photo"]
    tested = apis.test(
        None, f"out/{rows['detector']['folder']}", "data", detector="starter", split="val"
    )
    (first,) = (one for one in done.runs if (one.mode, one.seed) == ("detector", 0))
    assert first.scores["val"]["mIoU"] == pytest.approx(tested["mIoU"], abs=0.01)

    blind = project / "blind"
    blind.mkdir()
    starter = detector_stage(STARTER)
    shutil.copy(starter.weights, blind)
    stored = json.loads((starter.weights.parent / "model.json").read_text())
    del stored["segmenter"]
    stored["detector"]["threshold"] = 1.0
    (blind / "model.json").write_text(json.dumps(stored))
    done = run("one.py", seeds=2, detector=blind, pretrained=False)
    behind = [one.photos["val"] for one in done.runs if one.mode == "detector"]
    assert {pair[1] for photos in behind for counts in photos.values() for pair in counts} == {0}


def test_jobs_give_the_scores_of_one_process(project):
    alone, together = (run("one.py", jobs=jobs, out=f"out{jobs}") for jobs in (1, 2))
    (one,), (other,) = alone.runs, together.runs
    assert one.scores["val"]["mIoU"] == pytest.approx(other.scores["val"]["mIoU"], abs=0.01)
    with pytest.raises(UsageError, match="Use --iters"):
        run("one.py", jobs=2, iters=None, minutes=1)


def test_an_earlier_folder_keeps_its_rows_beside_a_zoo_model(project, monkeypatch):
    def offline(*_):
        raise URLError("no network")

    monkeypatch.setattr(torch.hub, "download_url_to_file", offline)
    settings = dict(data="data", size=[64, 64], minutes=1.0, pretrained=True, detector=None)
    scores = dict.fromkeys(["mIoU", "mAcc", "aAcc", "mBF", "mBF_matlab"], 61.0)
    scores["classes"] = dict(background=dict(IoU=61.0, Acc=61.0, BF=None))
    earlier = dict(model="old", mode="whole", seed=0, parameters=9, steps=5, pretrained=True)
    earlier |= dict(ms_per_photo=3.0, scores=dict(val=scores))
    (project / "out/runs/old_whole_0").mkdir(parents=True)
    (project / "out/benchmark.json").write_text(json.dumps(settings))
    (project / "out/runs/old_whole_0/run.json").write_text(json.dumps(earlier))
    for _ in range(2):
        done = run("segformer", iters=None, minutes=0.002, size=(64, 64))
        assert "segformer (from scratch)" in done.markdown and "earlier release" in done.markdown
        rows = table(project, "results.csv")
        assert [row["model"] for row in rows] == ["segformer", "old"] and rows[1]["mIoU"] == "61.0"
